"""`sools check`: judge a recorded trace."""

import sys
from dataclasses import asdict

import click

from sools.cli.options import tolerance_option
from sools.cli.output import json_option, number, plural, progress_bar, say, say_json
from sools.oracle.checking import check_trace, open_trace
from sools.oracle.verdict import Verdict


@click.command()
@click.argument("trace")
@tolerance_option
@json_option
def check(trace: str, tolerance: float, as_json: bool) -> None:
    """Judge a recorded trace.

    TRACE is a file of JSON Lines, or - for standard input.
    """
    with open_trace(0 if trace == "-" else trace) as file, progress_bar("Judging", None) as advance:
        verdict = check_trace(file, tolerance, progress=advance)
    if as_json:
        say_json(
            {"ok": verdict.ok, "algorithm": verdict.algorithm, "tolerance": tolerance}
            | (verdict.violation.as_json() if verdict.violation else {})
            | asdict(verdict.reach)
            | {"unjudged_lines": verdict.unjudged_lines, "truth": verdict.truth}
        )
    else:
        _show(verdict, tolerance)
    sys.exit(0 if verdict.ok else 1)


def _show(verdict: Verdict, tolerance: float) -> None:
    reach = verdict.reach
    if verdict.violation:
        say(f"VIOLATION: {verdict.violation.describe()}")
    else:
        say(f"OK: every step is legal for {verdict.algorithm}, at tolerance {tolerance:g}.")
    say(
        f"Judged {plural(reach.rounds, 'round')}: {reach.reported_eliminated:,} reported "
        f'"eliminated" and {reach.reported_width:,} reported "width".\n'
        f"{plural(reach.drops, 'drop')}, {plural(reach.choice_ties, 'tie')} of actions, "
        f"{reach.centre_ties:,} of centres, "
        f"{plural(reach.by_tolerance, 'step')} passed only by the tolerance."
    )
    if verdict.ok and not reach.drops:
        say("No function was dropped, so this says little about the radii.")
    if verdict.ok and reach.empty_sets:
        say(
            f"The set is empty in round {reach.rounds:,}, which ends the run; "
            f"{plural(verdict.unjudged_lines, 'later line')} not judged."
        )
    if truth := verdict.truth:
        fate = "survived"
        if truth.lost_in is not None:
            fate = f"was lost in round {truth.lost_in:,}, which is in itself no violation"
        say(f"Regret {number(truth.regret)}. The true function {fate}.")
