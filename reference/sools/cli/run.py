"""`sools run`: simulate learners, check the guarantees, report."""

import contextlib
import itertools
import os
import sys
from pathlib import Path
from typing import Any

import click

from sools.cli import run_report
from sools.cli.curves import write_curves
from sools.cli.options import algorithms_option, experiment_from, experiment_options
from sools.cli.output import json_option, progress_bar, say_json, whole_file
from sools.core.learners import LEARNERS
from sools.oracle.trace import write_trace
from sools.simulation.families import FAMILIES
from sools.simulation.many import MOST_RUNS, run_many
from sools.simulation.outcomes import Outcome, tallies
from sools.simulation.play import simulate

MOST_JOBS = 256
PLOT_FORMATS = ("png", "svg", "pdf")
OUTPUT = click.Path(dir_okay=False, readable=False, writable=True, path_type=Path)


@click.command()
@algorithms_option
@experiment_options(instance="sphere", horizon=20_000)
@click.option(
    "--show-failure", is_flag=True, help="Also run learners whose assumptions are broken."
)
@click.option("--bands", is_flag=True, help="Show every band, not only the tightest.")
@click.option("--runs", type=click.IntRange(1, MOST_RUNS), default=1, help="Runs of each learner.")
@click.option("--jobs", type=click.IntRange(1, MOST_JOBS), default=1, help="Worker processes.")
@click.option("--plot", type=OUTPUT, help="Draw the runs in a PNG, SVG or PDF file.")
@click.option("--csv", type=OUTPUT, help="Write the curves as CSV.")
@click.option("--trace", type=OUTPUT, help="Write the run of one --algorithm as a trace.")
@json_option
def run(
    algorithms: tuple[str, ...],
    show_failure: bool,
    bands: bool,
    runs: int,
    jobs: int,
    plot: Path | None,
    csv: Path | None,
    trace: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Simulate learners and check their guarantees."""
    outputs = {"--plot": plot, "--csv": csv, "--trace": trace}
    source = None if options["instance"] in FAMILIES else Path(options["instance"])
    _refuse_shared_files({"--instance": source, **outputs})
    plot_format = plot.suffix[1:].lower() if plot else ""
    if plot and plot_format not in PLOT_FORMATS:
        raise ValueError(f"--plot needs a name that ends in .png, .svg or .pdf, not {plot}")
    experiment = experiment_from(**options)
    names = [name for name in LEARNERS if name in algorithms or not algorithms]
    broken = {name: why for name in names if (why := experiment.broken_assumption(LEARNERS[name]))}
    names = [name for name in names if show_failure or name not in broken]
    if not names:
        reasons = "; ".join(f"{name} is left out: {why}" for name, why in broken.items())
        raise ValueError(f"{reasons}. --show-failure runs it all the same")
    if trace and len(names) > 1:
        raise ValueError("a trace holds one learner: choose it with --algorithm")
    if trace and runs > 1:
        raise ValueError("a trace holds one run: leave out --runs")
    kinds, tasks = [LEARNERS[name] for name in names], len(names) * runs

    with contextlib.ExitStack() as stack:
        # Opened first, so that a path that cannot be written is refused before the work.
        plot_file, csv_file, trace_file = (
            stack.enter_context(whole_file(path)) if path else None for path in outputs.values()
        )
        advance = stack.enter_context(progress_bar("Running", tasks * experiment.horizon))
        if trace_file:
            record = simulate(experiment, kinds[0], progress=advance)
            write_trace(record, trace_file)
            results = {kinds[0]: [Outcome.of(record, experiment.horizon)]}
        elif min(jobs, tasks) > 1:
            from sools.simulation.workers import worker_pool  # slow to import

            with worker_pool(min(jobs, tasks)) as pool:
                results = run_many(experiment, kinds, runs, pool, advance)
        else:
            results = run_many(experiment, kinds, runs, progress=advance)
        outcomes = dict(zip(names, results.values(), strict=True))
        if csv_file:
            write_curves(outcomes, csv_file)
        if plot_file:
            from sools.cli.figures import write_overview  # slow to import

            write_overview(experiment, outcomes, plot_file, plot_format)

    ok = not any(tally.violated for each in outcomes.values() for tally in tallies(each))
    if as_json:
        say_json({"ok": ok, **run_report.as_json(experiment, outcomes, broken)})
    else:
        run_report.show(experiment, outcomes, broken, bands)
    sys.exit(0 if ok else 1)


def _refuse_shared_files(paths: dict[str, Path | None]) -> None:
    given = {option: path for option, path in paths.items() if path}
    for (one, first), (other, second) in itertools.combinations(given.items(), 2):
        same = os.path.realpath(first) == os.path.realpath(second)
        if same or (first.exists() and second.exists() and first.samefile(second)):
            raise ValueError(f"{one} and {other} name the same file, {second}")
