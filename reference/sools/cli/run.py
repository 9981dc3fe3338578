"""`sools run`: simulate learners, check the guarantees, report."""

import contextlib
import sys
from pathlib import Path
from typing import Any

import click

from sools.cli import run_report
from sools.cli.options import experiment_from, experiment_options
from sools.cli.output import json_option, progress_bar, say_json, whole_file
from sools.core.learners import LEARNERS
from sools.oracle.trace import write_trace
from sools.simulation.outcomes import Outcome, tallies
from sools.simulation.play import simulate


@click.command()
@click.option(
    "--algorithm",
    "algorithms",
    type=click.Choice(list(LEARNERS)),
    multiple=True,
    help="May be repeated.  [default: all]",
)
@experiment_options(instance="sphere", horizon=20_000)
@click.option(
    "--show-failure", is_flag=True, help="Also run learners whose assumptions are broken."
)
@click.option("--bands", is_flag=True, help="Show every band, not only the tightest.")
@click.option(
    "--trace",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write the run of one --algorithm as a trace.",
)
@json_option
def run(
    algorithms: tuple[str, ...],
    show_failure: bool,
    bands: bool,
    trace: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Simulate learners and check their guarantees."""
    experiment = experiment_from(**options)
    names = [name for name in LEARNERS if name in algorithms or not algorithms]
    broken = {name: why for name in names if (why := experiment.broken_assumption(LEARNERS[name]))}
    names = [name for name in names if show_failure or name not in broken]
    if not names:
        reasons = "; ".join(f"{name} is left out: {why}" for name, why in broken.items())
        raise ValueError(f"{reasons}. --show-failure runs it all the same")
    if trace and len(names) > 1:
        raise ValueError("a trace holds one learner: choose it with --algorithm")

    outcomes: dict[str, list[Outcome]] = {}
    with contextlib.ExitStack() as stack:
        trace_file = stack.enter_context(whole_file(trace)) if trace else None
        advance = stack.enter_context(progress_bar("Running", len(names) * experiment.horizon))
        for name in names:
            record = simulate(experiment, LEARNERS[name], progress=advance)
            outcomes[name] = [Outcome.of(record)]
            if trace_file:
                write_trace(record, trace_file)

    ok = not any(tally.violated for runs in outcomes.values() for tally in tallies(runs))
    if as_json:
        say_json({"ok": ok, **run_report.as_json(experiment, outcomes, broken)})
    else:
        run_report.show(experiment, outcomes, broken, bands)
    sys.exit(0 if ok else 1)
