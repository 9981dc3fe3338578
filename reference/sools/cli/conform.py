"""`sools conform`: test another implementation."""

import hashlib
import shlex
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click
from msgspec import to_builtins

from sools.cli.check import tolerance_option
from sools.cli.output import (
    json_option,
    plural,
    progress_bar,
    say,
    say_json,
    say_table,
    whole_file,
)
from sools.core.learners import LEARNERS
from sools.oracle import conformance
from sools.oracle.answers import answers_of
from sools.oracle.cases import read_cases
from sools.oracle.checking import open_trace
from sools.oracle.process import DEFAULT_TIMEOUT, program
from sools.oracle.trace import Round, encode
from sools.oracle.trial import Examiner, Failure, Findings

FILE = click.Path(dir_okay=False, path_type=Path)
LONGEST_REPORT_LINE, MOST_REPORT_LINES = 600, 40


@click.command(context_settings={"allow_interspersed_args": False})
@click.option(
    "--algorithm",
    "algorithms",
    type=click.Choice(list(LEARNERS)),
    multiple=True,
    help="May be repeated.  [default: all that the candidate supports]",
)
@tolerance_option
@click.option("--seed", type=int, default=0, help="Of the cases.")
@click.option("--timeout", default=DEFAULT_TIMEOUT, help="Seconds to wait for the next answer.")
@click.option(
    "--save",
    type=click.Path(file_okay=False, path_type=Path),
    default="sools-failures",
    help="The folder for a failure's case and trace.",
)
@click.option("--replay", type=FILE, help="Send the cases in this file, in place of new ones.")
@click.option("--dump-cases", type=FILE, help="Write the cases with the reference's answers.")
@json_option
@click.argument("command", nargs=-1, metavar="-- COMMAND...")
def conform(
    algorithms: tuple[str, ...],
    tolerance: float,
    seed: int,
    timeout: float,
    save: Path,
    replay: Path | None,
    dump_cases: Path | None,
    as_json: bool,
    command: tuple[str, ...],
) -> None:
    """Test another implementation, in any language.

    COMMAND reads cases from standard input and prints one answer a round.
    """
    names = [name for name in LEARNERS if name in algorithms or not algorithms]
    if replay and (algorithms or dump_cases):
        raise click.UsageError("--replay goes with neither --algorithm nor --dump-cases")
    if not command and not dump_cases:
        raise click.UsageError("give the candidate's command after --")
    examiner = Examiner(program(command, timeout), tolerance)
    if dump_cases:
        count = _dump(dump_cases, names, seed, tolerance)
        if not as_json:
            say(f"Wrote {plural(count, 'case')} to {dump_cases}.")
        elif not command:
            say_json({"ok": True, "cases": count})
        if not command:
            return
    cases = None
    if replay:
        with open_trace(replay) as file:
            cases = read_cases(file)
        names = [name for name in names if any(case.header.algorithm == name for case in cases)]
    with progress_bar("Testing", None) as advance:
        result = conformance.conform(examiner, names, seed, cases, advance)

    if failure := result.failure:
        options = ["--tolerance", str(tolerance), "--timeout", f"{timeout:g}", "--", *command]
        _report_failure(failure, save, options, as_json)
        sys.exit(1)
    untested = [name for name in names if name in result.findings.unsupported]
    if untested == names or (algorithms and untested):
        raise ValueError(
            f"untested, since the candidate does not support it: {', '.join(untested)}"
        )
    _report_pass(result.findings, [n for n in names if n not in untested], untested, as_json)


def _dump(path: Path, names: list[str], seed: int, tolerance: float) -> int:
    cases = [case for batch in conformance.batches(names, seed, tolerance) for case in batch]
    with whole_file(path) as file:
        for case in cases:
            answers = answers_of(case.header.learner(), case)
            file.write(encode([case.header]))
            for play, answer in zip(case.rounds, answers, strict=True):
                file.write(encode([to_builtins(Round(*play)) | to_builtins(answer)]))
    return len(cases)


def _report_failure(failure: Failure, folder: Path, options: list[str], as_json: bool) -> None:
    report: dict[str, Any] = {"ok": False, "algorithm": failure.case.header.algorithm}
    report |= failure.violation.as_json()
    if failure.breakdown:
        report["standard_error"] = failure.breakdown.standard_error
    try:
        report |= _save(failure, folder)
        report["repeat"] = shlex.join(["sools", "conform", "--replay", report["case"], *options])
    except OSError as error:  # the verdict stands all the same
        report["not_saved"] = str(error)
    if as_json:
        say_json(report)
        return
    lines = f"VIOLATION in {report['algorithm']}: {failure.describe()}".splitlines()
    if len(lines) > MOST_REPORT_LINES:
        lines[MOST_REPORT_LINES - 4 : -3] = ["  ..."]
    for line in lines:
        say(line if len(line) <= LONGEST_REPORT_LINE else f"{line[:LONGEST_REPORT_LINE]} ...")
    if report.get("standard_error"):
        say("The end of its standard error:")
        for line in report["standard_error"].splitlines()[-20:]:
            say(f"  | {line.expandtabs()}")
    for key, label in [
        ("case", "Saved case"),
        ("trace", "Saved trace"),
        ("repeat", "Repeat with"),
        ("not_saved", "The case could not be saved"),
    ]:
        if key in report:
            say(f"{label}: {report[key]}")


def _save(failure: Failure, folder: Path) -> dict[str, str]:
    """Write the case and the trace, named by their content so that no other failure is replaced."""
    contents = {"case": b"".join(case.encoded() for case in failure.cases)}
    if not failure.breakdown:
        contents["trace"] = failure.trace()
    stem = hashlib.sha256(b"".join(contents.values())).hexdigest()[:8]
    folder.mkdir(parents=True, exist_ok=True)
    paths = {kind: folder / f"{stem}.{kind}.jsonl" for kind in contents}
    for kind, path in paths.items():
        with whole_file(path) as file:
            file.write(contents[kind])
    return {kind: str(path) for kind, path in paths.items()}


def _report_pass(findings: Findings, tested: list[str], untested: list[str], as_json: bool) -> None:
    if as_json:
        reaches = {n: {"cases": findings.cases[n]} | asdict(findings.reach[n]) for n in tested}
        say_json({"ok": True, "tested": reaches, "untested": untested})
        return
    rows = []
    for name in tested:
        reach = findings.reach[name]
        figures = [findings.cases[name], reach.rounds, reach.drops]
        figures += [reach.choice_ties + reach.centre_ties, reach.empty_sets]
        depths = ["-" if d is None else str(d) for d in (reach.deepest_level, reach.largest_k)]
        rows.append([name, *(f"{figure:,}" for figure in figures), *depths])
    headings = ["learner", "cases", "rounds", "drops", "ties", "empty\nsets", "deepest\nlevel"]
    say_table([*headings, "largest\nk"], rows)
    tolerated = sum(findings.reach[name].by_tolerance for name in tested)
    say(f"\nOK: every answer is legal. {plural(tolerated, 'step')} passed only by the tolerance.")
    if untested:
        say(f"Untested, since the candidate does not support it: {', '.join(untested)}.")
