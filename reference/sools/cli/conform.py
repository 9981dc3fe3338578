"""`sools conform`: test another implementation."""

import sys
from pathlib import Path

import click
from msgspec import to_builtins

from sools.cli.options import algorithms_option, tolerance_option
from sools.cli.output import (
    json_option,
    plural,
    progress_bar,
    say,
    say_json,
    whole_file,
)
from sools.core.learners import LEARNERS

FILE = click.Path(dir_okay=False, path_type=Path)


@click.command(context_settings={"allow_interspersed_args": False})
@algorithms_option
@tolerance_option
@click.option("--seed", type=int, default=0, help="Of the cases.")
@click.option("--timeout", default=30.0, help="Seconds to wait for the next answer.")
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
    from sools.cli.conform_report import report_failure, report_pass
    from sools.oracle import conformance
    from sools.oracle.cases import read_cases
    from sools.oracle.checking import open_trace
    from sools.oracle.process import program
    from sools.oracle.trial import Examiner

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
        report_failure(failure, save, options, as_json)
        sys.exit(1)
    untested = [name for name in names if name in result.findings.unsupported]
    if untested == names or (algorithms and untested):
        raise ValueError(
            f"untested, since the candidate does not support it: {', '.join(untested)}"
        )
    report_pass(result.findings, [n for n in names if n not in untested], untested, as_json)


def _dump(path: Path, names: list[str], seed: int, tolerance: float) -> int:
    from sools.oracle import conformance
    from sools.oracle.answers import answers_of
    from sools.oracle.trace import Round, encode

    cases = [case for batch in conformance.batches(names, seed, tolerance) for case in batch]
    with whole_file(path) as file:
        for case in cases:
            answers = answers_of(case.header.learner(), case)
            file.write(encode([case.header]))
            for play, answer in zip(case.rounds, answers, strict=True):
                file.write(encode([to_builtins(Round(*play)) | to_builtins(answer)]))
    return len(cases)
