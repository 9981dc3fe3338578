"""The report of `sools conform`, and the files that go with a failure."""

import hashlib
import shlex
from dataclasses import asdict
from pathlib import Path
from typing import Any

from sools.cli.output import say, say_json, say_table, whole_file
from sools.oracle.trial import Failure, Findings

LONGEST_REPORT_LINE, MOST_REPORT_LINES = 600, 40


def report_failure(failure: Failure, folder: Path, options: list[str], as_json: bool) -> None:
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


def report_pass(findings: Findings, tested: list[str], untested: list[str], as_json: bool) -> None:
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
    say(f"\nOK: every answer is legal. Steps that used the tolerance: {tolerated:,}.")
    if untested:
        say(f"Untested, since the candidate does not support it: {', '.join(untested)}.")
