"""`sools run`: simulate learners, check the guarantees, report."""

import contextlib
import io
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

import click

from sools.cli import entry, run_report
from sools.cli.curves import write_curves
from sools.cli.files import OUTPUT, is_stream, refuse_shared_files, whole_file
from sools.cli.options import experiment_from, experiment_options
from sools.cli.output import json_option, printable, progress_bar, say_json
from sools.core.learners import LEARNERS, takes
from sools.loading import load
from sools.simulation import Experiment, Outcome, Results, run_many, simulate
from sools.simulation.families import FAMILIES
from sools.simulation.many import MOST_RUNS
from sools.simulation.players import BASELINES, Factory, learner_in
from sools.simulation.results import names_of

MOST_JOBS = 256
PLOT_FORMATS = ("png", "svg", "pdf")


@click.command()
@click.option(
    "--algorithm",
    "specs",
    metavar="SPEC",
    multiple=True,
    help=f"{', '.join([*LEARNERS, *BASELINES])}, or your own as file.py:Name or module:Name. "
    f"May be repeated.  [default: the first {len(LEARNERS)}]",
)
@experiment_options(instance="sphere", horizon=20_000)
@click.option(
    "--show-failure",
    is_flag=True,
    help="Keep learners whose assumption is broken, and hold those with no guarantee to delta.",
)
@click.option("--checks", is_flag=True, help="Print each learner's table of guarantees.")
@click.option("--bands", is_flag=True, help="As --checks, with every band.")
@click.option("--runs", type=click.IntRange(1, MOST_RUNS), default=1, help="Runs of each learner.")
@click.option("--jobs", type=click.IntRange(1, MOST_JOBS), default=1, help="Worker processes.")
@click.option("--plot", type=OUTPUT, help="Draw the runs in a PNG, SVG or PDF file.")
@click.option("--csv", type=OUTPUT, help="Write the curves as CSV.")
@click.option("--trace", type=OUTPUT, help="Write the run of one --algorithm as a trace.")
@json_option
def run(
    specs: tuple[str, ...],
    show_failure: bool,
    checks: bool,
    bands: bool,
    runs: int,
    jobs: int,
    plot: str | None,
    csv: str | None,
    trace: str | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Simulate learners and check their guarantees.

    An output FILE may be - for standard output, and the report then goes to standard error.
    """
    given = {"--csv": csv, "--trace": trace, "--plot": plot}
    outputs = {option: name for option, name in given.items() if name is not None}
    refuse_shared_files(outputs, _inputs(options["instance"], specs))
    writers: dict[str, Callable[[Results, BinaryIO], object]] = {"--csv": write_curves}
    if plot is not None:
        writers["--plot"] = partial(_write_plot, _plot_format(plot))
    experiment = experiment_from(**options)

    with contextlib.ExitStack() as stack:
        with contextlib.redirect_stdout(sys.stderr):  # a user's learner may print
            kinds, broken = _choose(experiment, specs, show_failure)
            if trace is not None:
                _check_traceable(experiment, kinds, runs)
        # Opened first, so that a path that cannot be written is refused before the work.
        closers = {option: stack.enter_context(contextlib.ExitStack()) for option in outputs}
        files = {key: closers[key].enter_context(whole_file(name)) for key, name in outputs.items()}
        rounds = len(kinds) * runs * experiment.horizon
        with contextlib.redirect_stdout(sys.stderr), progress_bar("Running", rounds) as advance:
            if trace is not None:
                from sools.oracle import write_trace

                record = simulate(experiment, kinds[0], progress=advance)
                results = Results(experiment, {kinds[0]: [Outcome.of(record, experiment.horizon)]})
                writers["--trace"] = lambda _, file: write_trace(record, file)
            elif (jobs := min(jobs, len(kinds) * runs)) > 1:
                from sools.simulation.workers import worker_pool  # slow to import

                with worker_pool(jobs, [spec for spec in specs if ":" in spec]) as pool:
                    results = run_many(experiment, kinds, runs, pool, advance)
            else:
                results = run_many(experiment, kinds, runs, progress=advance)
        errors = {}
        for option, name in outputs.items():
            try:
                with closers[option]:
                    writers[option](results, files[option])
            except Exception as error:  # the other outputs and the report still go out
                errors[f"{option} {name} was not written: {entry.cause(error)}"] = error

    violations = results.violations(unpromised=show_failure)
    if as_json:
        failure = {"ok": False, "error": "; ".join(errors)} if errors else {}
        say_json({"ok": not violations, **run_report.as_json(results, broken), **failure})
    else:
        run_report.show(results, broken, violations, checks or bands, bands)
    if any(isinstance(error, BrokenPipeError) for error in errors.values()) and len(errors) == 1:
        raise BrokenPipeError
    for text in errors:
        click.echo(f"Error: {printable(text)}", err=True)
    entry.finish(1 if violations else 2 if errors else 0)


def _inputs(instance: str, specs: tuple[str, ...]) -> list[tuple[str, str]]:
    files = [("--algorithm", spec.rpartition(":")[0]) for spec in specs if ".py:" in spec]
    return files if instance in FAMILIES else [("--instance", instance), *files]


def _choose(
    experiment: Experiment, specs: tuple[str, ...], show_failure: bool
) -> tuple[list[Factory], dict[str, str]]:
    """Who plays, our own first; and how the noise breaks the assumptions of some, by name."""
    ours: dict[str, Factory] = LEARNERS | BASELINES
    if unknown := [spec for spec in specs if spec not in ours and ":" not in spec]:
        raise ValueError(
            f"unknown algorithm {unknown[0]!r:.60}: choose from {', '.join(ours)}, "
            "or give file.py:Name or module:Name"
        )
    kinds = [kind for name, kind in ours.items() if name in (specs or LEARNERS)]
    names = names_of(kinds + [load(spec) for spec in specs if spec not in ours])
    if experiment.constant is not None and not any(takes(kind, "constant") for kind in names):
        raise ValueError("--constant applies to none of these learners")
    broken = {name: why for k, name in names.items() if (why := experiment.broken_assumption(k))}
    kinds = [kind for kind, name in names.items() if show_failure or name not in broken]
    if not kinds:
        reasons = "; ".join(f"{name} is left out: {why}" for name, why in broken.items())
        raise ValueError(f"{reasons}. --show-failure runs it all the same")
    return kinds, broken


def _check_traceable(experiment: Experiment, kinds: list[Factory], runs: int) -> None:
    if len(kinds) > 1:
        raise ValueError("a trace holds one learner: choose it with --algorithm")
    if runs > 1:
        raise ValueError("a trace holds one run: leave out --runs")
    if not learner_in(experiment.learner(kinds[0])):
        raise ValueError("a trace holds a learner's sets, and this player is no sools.Learner")


def _plot_format(name: str) -> str:
    suffix = Path(name).suffix[1:].lower()
    if suffix not in PLOT_FORMATS and not is_stream(name):
        raise ValueError(f"--plot needs a name that ends in .png, .svg or .pdf, not {name}")
    return suffix if suffix in PLOT_FORMATS else "png"


def _write_plot(kind: str, results: Results, file: BinaryIO) -> None:
    from sools.simulation.figures import overview  # slow to import

    overview(results).savefig(drawn := io.BytesIO(), format=kind)  # a PDF wants to seek
    file.write(drawn.getvalue())
