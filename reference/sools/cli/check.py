"""`sools check`: judge recorded traces."""

from dataclasses import asdict
from textwrap import indent

import click

from sools.cli import entry
from sools.cli.judging import plain_option, reference_option, tolerance_option
from sools.cli.output import json_option, progress_bar, say, say_json
from sools.display import number, plural, printable
from sools.loading import load
from sools.oracle.checking import check_trace
from sools.oracle.judge import checked_tolerance
from sools.oracle.verdict import Verdict


@click.command(cls=entry.Command)
@click.argument("traces", metavar="TRACE...", nargs=-1, required=True)
@tolerance_option
@reference_option
@plain_option
@json_option
def check(
    traces: tuple[str, ...], tolerance: float, reference: str | None, plain: bool, as_json: bool
) -> None:
    """Judge recorded traces.

    A TRACE is a file of JSON Lines, or - for standard input. Each gets its own verdict, and with
    --json its own line. The exit status is the highest.
    """
    checked_tolerance(tolerance)
    factory = None if reference is None else load(reference)
    several, status = len(traces) > 1, 0
    for trace in traces:
        report: dict[str, object]
        try:
            with progress_bar("Judging", None):
                source = 0 if trace == "-" else trace
                verdict = check_trace(source, tolerance, factory, plain=plain)
        except (ValueError, OSError, MemoryError) as error:
            if not several:
                raise
            status, cause = 2, entry.cause(error)
            report, text = {"ok": False, "error": cause}, f"NO VERDICT: {cause}"
        else:
            status = max(status, int(not verdict.ok))
            report, text = _as_json(verdict, tolerance), _text(verdict, tolerance, reference)
        if as_json:
            say_json(report | {"file": printable(trace)})
        else:
            say(trace.replace("\n", "\\n") + ":\n" + indent(text, "  ") if several else text)
    entry.finish(status)


def _as_json(verdict: Verdict, tolerance: float) -> dict[str, object]:
    return (
        {"ok": verdict.ok, "algorithm": verdict.algorithm, "tolerance": tolerance}
        | (verdict.violation.as_json() if verdict.violation else {})
        | asdict(verdict.reach)
        | {"lazy_share": verdict.reach.lazy_share, "truth": verdict.truth}
        | {"guaranteed": not verdict.caveat, "twin": verdict.twin}
    )


def _text(verdict: Verdict, tolerance: float, reference: str | None) -> str:
    reach, name = verdict.reach, reference or verdict.algorithm
    lines = [
        f"VIOLATION: {verdict.violation.describe()}"
        if verdict.violation
        else f"OK: every step is legal for {name}, at tolerance {tolerance:g}.",
        f"Judged {plural(reach.rounds, 'round')}: {reach.reported_eliminated:,} reported "
        f'"eliminated" and {reach.reported_width:,} reported "width".',
        f"{plural(reach.drops, 'drop')}, {plural(reach.choice_ties, 'tie')} of actions, "
        f"{reach.centre_ties:,} of centres, "
        f"{plural(reach.by_tolerance, 'step')} passed only by the tolerance.",
    ]
    if reach.lazy:
        rounds, share = plural(reach.lazy, "lazy round"), number(100 * reach.lazy_share)
        lines.append(f"The step was skipped in {rounds}: {share}% of all.")
    if verdict.ok and not reach.drops:
        lines.append("No function was dropped, so this says little about the radii.")
    if verdict.ok and reach.empty_sets:
        later = plural(reach.rounds_after_empty, "later round")
        lines.append(f"The set is empty in round {reach.rounds:,}, and in {later}.")
    if verdict.caveat:
        lines.append(f"{name}: {verdict.caveat}.")
    if truth := verdict.truth:
        fate = "survived"
        if truth.lost_in is not None:
            fate = f"was lost in round {truth.lost_in:,}, which is in itself no violation"
        lines.append(f"Regret {number(truth.regret)}. The true function {fate}.")
    return "\n".join(lines)
