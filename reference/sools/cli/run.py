"""`sools run`: simulate learners, check the guarantees, report."""

import io
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

import click

from sools.cli import entry, run_report
from sools.cli.files import OUTPUT, is_stream, refuse_shared_files, whole_file
from sools.cli.options import experiment_from, experiment_options
from sools.cli.output import json_option, progress_bar, say, say_blocks, say_json
from sools.core.learners import LEARNERS, takes
from sools.display import printable
from sools.loading import file_of
from sools.oracle.trace import write_trace
from sools.simulation import Experiment, Outcome, Results, run_many, simulate
from sools.simulation.families import FAMILIES
from sools.simulation.play import MOST_RUNS
from sools.simulation.players import OURS, Factory, learner_in, player_named
from sools.simulation.results import names_of

SPECS = f"{', '.join(OURS)}, file.py:Name or module:Name. May be repeated.  [default: the first 8]"
FAILURE = "Keep learners whose assumption is broken, and hold those with no guarantee to delta."


@click.command(cls=entry.Command)
@click.option("--algorithm", "specs", metavar="SPEC", multiple=True, help=SPECS)
@experiment_options(instance="sphere", horizon=20_000)
@click.option("--show-failure", is_flag=True, help=FAILURE)
@click.option("--checks", is_flag=True, help="Print each learner's table of guarantees.")
@click.option("--bands", is_flag=True, help="As --checks, with every band.")
@click.option("--runs", type=click.IntRange(1, MOST_RUNS), default=1, help="Runs of each learner.")
@click.option("--jobs", type=click.IntRange(1, 256), default=1, help="Worker processes.")
@click.option("--plot", type=OUTPUT, help="Draw the runs in a PNG, SVG or PDF file.")
@click.option("--csv", type=OUTPUT, help="Write the curves as CSV.")
@click.option("--trace", type=OUTPUT, help="Write the run of one --algorithm as a trace.")
@json_option
def run(specs: tuple[str, ...], show_failure: bool, runs: int, jobs: int, **options: Any) -> None:
    """Simulate learners and check their guarantees.

    An output FILE may be - for standard output, and the report then goes to standard error.
    """
    outputs = {f"--{key}": options[key] for key in ("csv", "trace", "plot") if options[key]}
    inputs = [("--algorithm", file_of(spec)) for spec in specs if ":" in spec]
    inputs += [("--instance", options["instance"])] * (options["instance"] not in FAMILIES)
    refuse_shared_files(outputs, inputs)
    writers: dict[str, Any] = {"--csv": run_report.write_curves}
    if options["plot"]:
        writers["--plot"] = partial(_write_plot, _plot_format(options["plot"]))
    experiment = experiment_from(options)

    kinds, broken = _choose(experiment, specs, show_failure)
    with progress_bar("Running", len(kinds) * runs * experiment.horizon) as advance:
        if options["trace"]:
            if len(kinds) * runs > 1 or not learner_in(experiment.learner(kinds[0])):
                raise ValueError("a trace holds one run of one --algorithm, a sools.Learner")
            record = simulate(experiment, kinds[0], progress=advance)
            results = Results(experiment, {kinds[0]: [Outcome.of(record, experiment.horizon)]})
            writers["--trace"] = lambda _, file: write_trace(record, file)
        elif (jobs := min(jobs, len(kinds) * runs)) > 1:
            from sools.simulation.workers import worker_pool  # slow to import

            with worker_pool(jobs, specs) as pool:
                results = run_many(experiment, kinds, runs, pool, advance)
        else:
            results = run_many(experiment, kinds, runs, progress=advance)

    errors = {}
    for option, name in outputs.items():
        try:
            with whole_file(name) as file:
                writers[option](results, file)
        except Exception as error:  # the other outputs and the report still go out
            errors[f"{option} {name} was not written: {entry.cause(error)}"] = error
    violations = results.violations(unpromised=show_failure)
    if options["as_json"]:
        report = {"ok": not violations, **run_report.as_json(results), "broken_assumptions": broken}
        say_json(report | ({"ok": False, "error": "; ".join(errors)} if errors else {}))
    else:
        _say_report(results, broken, violations, options["checks"], options["bands"])
    if list(map(type, errors.values())) == [BrokenPipeError]:
        raise BrokenPipeError
    for text in errors:
        click.echo(f"Error: {printable(text)}", err=True)
    entry.finish(1 if violations else 2 if errors else 0)


def _say_report(
    results: Results, broken: dict[str, str], violations: list[str], checks: bool, bands: bool
) -> None:
    say(str(results))
    absent = {name: why for name, why in broken.items() if name not in results.named}
    for why in dict.fromkeys(absent.values()):
        names = ", ".join(name for name in absent if absent[name] == why)
        say_blocks(f"{names}: left out, as {why}. --show-failure runs it.")
    fine = "No violation was found." + " --checks shows each guarantee." * (not (checks or bands))
    verdict = f"VIOLATED: {', '.join(violations)}." if violations else fine
    say_blocks(verdict, *(run_report.guarantees(results, bands) if checks or bands else ()), left=2)


def _choose(
    experiment: Experiment, specs: tuple[str, ...], show_failure: bool
) -> tuple[list[Factory], dict[str, str]]:
    """Who plays, our own first; and how the noise breaks the assumptions of some, by name."""
    ours = [name for name in OURS if name in (specs or LEARNERS)]
    names = names_of(map(player_named, [*ours, *specs]))
    if experiment.constant is not None and not any(takes(kind, "constant") for kind in names):
        raise ValueError("--constant applies to none of these learners")
    broken = {name: why for k, name in names.items() if (why := experiment.broken_assumption(k))}
    kinds = [kind for kind, name in names.items() if show_failure or name not in broken]
    if not kinds:
        reasons = "; ".join(f"{name} is left out: {why}" for name, why in broken.items())
        raise ValueError(f"{reasons}. --show-failure runs it all the same")
    return kinds, broken


def _plot_format(name: str) -> str:
    if (suffix := Path(name).suffix.lower()) in (".png", ".svg", ".pdf"):
        return suffix[1:]
    if not is_stream(name):
        raise ValueError(f"--plot needs a name that ends in .png, .svg or .pdf, not {name}")
    return "png"


def _write_plot(kind: str, results: Results, file: BinaryIO) -> None:
    from sools.simulation.figures import overview  # slow to import

    overview(results).savefig(drawn := io.BytesIO(), format=kind)  # a PDF wants to seek
    file.write(drawn.getvalue())
