"""Many seeded runs, here or on any executor."""

import traceback
from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING

from sools.core import checks
from sools.simulation.experiment import Experiment
from sools.simulation.outcomes import Outcome
from sools.simulation.play import simulate
from sools.simulation.players import Factory, name_of
from sools.simulation.results import Results

if TYPE_CHECKING:
    from concurrent.futures import Executor

MOST_RUNS = 10_000


def run_many(
    experiment: Experiment,
    kinds: Iterable[Factory],
    runs: int = 1,
    executor: "Executor | None" = None,
    progress: Callable[[int], object] = lambda rounds: None,
) -> Results:
    """Play and check runs 0 … runs − 1 of each class or factory.

    A run's draws follow from the seed and its number alone, so the executor changes no result.
    `progress` is told of rounds played.
    """
    runs = checks.count(runs, "runs")
    if runs > MOST_RUNS:
        raise ValueError(f"{runs:,} runs are past the limit of {MOST_RUNS:,}")
    outcomes: dict[Factory, list[Outcome]] = {kind: [] for kind in kinds}
    tasks = [(kind, run) for kind in outcomes for run in range(runs)]
    if executor is None:
        for kind, run in tasks:
            outcomes[kind].append(_outcome(experiment, (kind, run), progress))
    else:
        results = executor.map(partial(_outcome, experiment), tasks)
        for (kind, _), outcome in zip(tasks, results, strict=True):
            outcomes[kind].append(outcome)
            progress(experiment.horizon)
    return Results(experiment, outcomes)


def _outcome(
    experiment: Experiment,
    task: tuple[Factory, int],
    progress: Callable[[int], object] = lambda rounds: None,
) -> Outcome:
    try:
        return Outcome.of(simulate(experiment, *task, progress), experiment.horizon)
    except (Exception, SystemExit) as error:  # a note, unlike a traceback, outlives a worker
        place = traceback.extract_tb(error.__traceback__)[-1]
        error.add_note(f"in {name_of(task[0])}, at {place.filename}, line {place.lineno}")
        raise
