"""Many seeded runs, here or on any executor."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING

from sools.core import checks
from sools.core.learner import Learner
from sools.simulation.experiment import Experiment
from sools.simulation.outcomes import Outcome
from sools.simulation.play import simulate

if TYPE_CHECKING:
    from concurrent.futures import Executor

MOST_RUNS = 10_000


def run_many(
    experiment: Experiment,
    kinds: Iterable[type[Learner]],
    runs: int,
    executor: "Executor | None" = None,
    progress: Callable[[int], object] = lambda rounds: None,
) -> dict[type[Learner], list[Outcome]]:
    """Play and check runs 0 … runs − 1 of each kind of learner.

    A run's draws follow from the seed and its number alone, so the executor changes no result.
    `progress` is told of rounds played.
    """
    runs = checks.count(runs, "runs")
    if runs > MOST_RUNS:
        raise ValueError(f"{runs:,} runs are past the limit of {MOST_RUNS:,}")
    outcomes: dict[type[Learner], list[Outcome]] = {kind: [] for kind in kinds}
    tasks = [(kind, run) for kind in outcomes for run in range(runs)]
    if executor is None:
        for kind, run in tasks:
            outcomes[kind].append(_outcome(experiment, (kind, run), progress))
    else:
        results = executor.map(partial(_outcome, experiment), tasks)
        for (kind, _), outcome in zip(tasks, results, strict=True):
            outcomes[kind].append(outcome)
            progress(experiment.horizon)
    return outcomes


def _outcome(
    experiment: Experiment,
    task: tuple[type[Learner], int],
    progress: Callable[[int], object] = lambda rounds: None,
) -> Outcome:
    return Outcome.of(simulate(experiment, *task, progress), experiment.horizon)
