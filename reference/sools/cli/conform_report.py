"""The report of `sools conform`, and the files that go with a failure."""

import hashlib
import shlex
from dataclasses import asdict
from pathlib import Path
from typing import Any

from sools.cli.files import whole_file
from sools.cli.output import say, say_blocks, say_json
from sools.display import number
from sools.oracle.trial import Failure, Result

LONGEST_LINE, MOST_LINES = 600, 40
HEADINGS = "learner", "result", "cases", "rounds", "drops", "ties", "level", "k"
LABELS = {
    "case": "Saved case",
    "trace": "Saved trace",
    "repeat": "Repeat with",
    "not_saved": "The case could not be saved",
}


def report(
    results: dict[str, Result], all_needed: bool, folder: Path, options: list[str], as_json: bool
) -> int:
    """Print the results, and return the exit status."""
    untested = [name for name in results if results[name].verdict == "unsupported"]
    tested = {name: results[name] for name in results if name not in untested}
    failures = {name: r.failure for name, r in tested.items() if r.failure}
    saved = {name: _saved(failure, folder, options) for name, failure in failures.items()}
    doubts = {name: r.doubt for name, r in tested.items() if r.verdict == "inconclusive"}
    lack = f"since the candidate does not support it: {', '.join(untested)}"
    errors = [f"{name} is inconclusive: {doubt}" for name, doubt in doubts.items()]
    errors += [f"untested, {lack}"] if untested and (all_needed or not tested) else []
    status = 1 if failures else 2 if errors else 0
    if as_json:
        content: dict[str, Any] = {"ok": not status} | next(iter(saved.values()), {})
        content |= {"error": " ".join(errors)} if status == 2 else {}
        content["results"] = {
            name: {"verdict": r.verdict, "doubt": doubts.get(name)} | saved.get(name, {})
            for name, r in results.items()
        }
        content["tested"] = {
            name: {"cases": r.cases, "lazy_share": r.reach.lazy_share} | asdict(r.reach)
            for name, r in tested.items()
        }
        say_json(content | {"untested": untested})
        return status
    if not tested:
        raise ValueError(errors[0])

    for place, name in enumerate(failures):
        _say_failure(failures[name], saved[name], in_full=not place)
    say_blocks([HEADINGS, *(_row(name, result) for name, result in tested.items())], "", left=2)
    for name, result in tested.items():
        if result.reach.lazy:
            say(f"{name}: {number(100 * result.reach.lazy_share)}% of the rounds were lazy.")
        if name in doubts:
            say_blocks(f"INCONCLUSIVE for {name}: {doubts[name]}")
    if not status:
        tolerated = sum(result.reach.by_tolerance for result in tested.values())
        say(f"OK: every answer is legal. Steps that used the tolerance: {tolerated:,}.")
    if untested:
        say(f"Untested, {lack}.")
    return status


def _row(name: str, result: Result) -> list[str]:
    reach, ties = result.reach, result.reach.choice_ties + result.reach.centre_ties
    figures = result.cases, reach.rounds, reach.drops, ties, reach.deepest_level, reach.largest_k
    return [name, result.verdict, *("-" if x is None else f"{x:,}" for x in figures)]


def _say_failure(failure: Failure, saved: dict[str, Any], in_full: bool) -> None:
    lines = f"VIOLATION in {saved['algorithm']}: {failure.describe()}".splitlines()
    if len(lines) > MOST_LINES:
        lines[MOST_LINES - 4 : -3] = ["  ..."]
    if errors := saved.get("standard_error"):
        lines.append("The end of its standard error:")
        lines += [f"  | {line.expandtabs()}" for line in errors.splitlines()[-20:]]
    for line in lines if in_full else lines[:1]:
        say(line if len(line) <= LONGEST_LINE else f"{line[:LONGEST_LINE]} ...")
    for key, label in LABELS.items():
        if key in saved and (in_full or key in ("repeat", "not_saved")):
            say(f"{label}: {saved[key]}")
    say()


def _saved(failure: Failure, folder: Path, options: list[str]) -> dict[str, Any]:
    """Write the case and the trace, named by their content so that no other failure is replaced."""
    facts = {"algorithm": failure.case.header.algorithm} | failure.violation.as_json()
    contents = {"case": b"".join(case.encoded() for case in failure.cases)}
    if failure.breakdown:
        facts["standard_error"] = failure.breakdown.standard_error
    else:
        contents["trace"] = failure.trace()
    stem = hashlib.sha256(b"".join(contents.values())).hexdigest()[:8]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for kind, content in contents.items():
            with whole_file(path := folder / f"{stem}.{kind}.jsonl") as file:
                file.write(content)
            facts[kind] = str(path)
        facts["repeat"] = shlex.join(["sools", "conform", "--replay", facts["case"], *options])
    except OSError as error:  # the verdict stands all the same
        facts["not_saved"] = str(error)
    return facts
