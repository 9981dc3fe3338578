"""`sools conform`: test another implementation."""

from pathlib import Path

import click

from sools.cli import entry
from sools.cli.conform_report import report
from sools.cli.files import OUTPUT, refuse_shared_files, whole_file
from sools.cli.judging import plain_option, reference_option, tolerance_option
from sools.cli.output import json_option, progress_bar, say, say_json
from sools.core.learners import LEARNERS, named
from sools.display import plural
from sools.loading import file_of, load
from sools.oracle import conformance, vectors
from sools.oracle.cases import read_cases
from sools.oracle.hard.plan import Workshop, specimen
from sools.oracle.judge import checked_tolerance
from sools.oracle.process import program
from sools.oracle.trial import Trial


@click.command(cls=entry.Command, context_settings={"allow_interspersed_args": False})
@click.option(
    "--algorithm",
    "algorithms",
    metavar="NAME",
    multiple=True,
    help=f"{', '.join(LEARNERS)}. May be repeated.  [default: all, or the reference's]",
)
@reference_option
@plain_option
@tolerance_option
@click.option("--seed", default=0, help="Of the cases that are added to the named ones.")
@click.option("--timeout", default=30.0, help="Seconds to wait for the next answer.")
@click.option(
    "--save",
    type=click.Path(file_okay=False, path_type=Path),
    default="sools-failures",
    help="The folder for a failure's case and trace.",
)
@click.option("--replay", metavar="FILE", help="Send the cases in this file, in place of new ones.")
@click.option("--dump-cases", type=OUTPUT, help="Write the cases with the reference's answers.")
@click.option("--forced", is_flag=True, help="Dump under 1 MB, with only one legal answer a round.")
@json_option
@click.argument("command", nargs=-1, metavar="-- COMMAND...")
def conform(
    algorithms: tuple[str, ...],
    reference: str | None,
    plain: bool,
    tolerance: float,
    seed: int,
    timeout: float,
    save: Path,
    replay: str | None,
    dump_cases: str | None,
    forced: bool,
    as_json: bool,
    command: tuple[str, ...],
) -> None:
    """Test another implementation, in any language.

    COMMAND reads cases from standard input and prints one answer a round.
    """
    if replay == "":  # as from a variable that is not set
        raise click.UsageError("--replay needs the name of a file")
    if replay and (algorithms or dump_cases):
        raise click.UsageError("--replay goes with neither --algorithm nor --dump-cases")
    if forced and not dump_cases:
        raise click.UsageError("--forced goes with --dump-cases")
    if not command and not dump_cases:
        raise click.UsageError("give the candidate's command after --")
    if reference and len(set(algorithms)) > 1:
        raise click.UsageError("--reference stands for one learner: give one --algorithm at most")
    if str(save) == "-":
        raise click.UsageError("--save needs a folder, not standard output")
    factory = None if reference is None else load(reference)
    trial = Trial(program(command, timeout), checked_tolerance(tolerance), factory, plain)
    names = [name if factory else named(name).name for name in dict.fromkeys(algorithms)]
    names = names or ([specimen(factory).name] if factory else list(LEARNERS))

    if dump_cases:
        inputs = [*command, file_of(reference or "")]
        refuse_shared_files({"--dump-cases": dump_cases}, [("an input", name) for name in inputs])
        shops = [Workshop(name, tolerance, factory, plain, terse=forced) for name in names]
        texts = list(vectors.forced_vectors(shops) if forced else vectors.every_vector(shops, seed))
        with whole_file(dump_cases) as file:
            file.writelines(texts)
        if not as_json:
            say(f"Wrote {plural(len(texts), 'case')} to {dump_cases}.")
        elif not command:
            say_json({"ok": True, "cases": len(texts)})
        if not command:
            return

    cases = read_cases(0 if replay == "-" else replay, tolerance) if replay else None
    with progress_bar("Testing", None):
        results = (
            conformance.replay(trial, cases) if cases else conformance.conform(trial, names, seed)
        )
    options = ["--reference", reference] if reference else []
    options += ["--plain"] * plain + ["--tolerance", str(tolerance), "--timeout", f"{timeout:g}"]
    entry.finish(report(results, bool(algorithms), save, [*options, "--", *command], as_json))
