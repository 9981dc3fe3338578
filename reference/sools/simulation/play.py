"""Playing an experiment: one seeded run, or many, here or on any executor."""

import traceback
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor
from functools import partial
from itertools import chain, cycle, islice, repeat
from random import Random

from sools.core import checks
from sools.core.learner import Learner
from sools.simulation.experiment import Experiment
from sools.simulation.outcomes import Outcome
from sools.simulation.players import Bystander, Factory, learner_in, name_of
from sools.simulation.results import Results
from sools.theory import Recorder, Run
from sools.theory.noise import two_point_draw

Progress = Callable[[int], object]  # is told of rounds played
STRIDE = 1000  # rounds between two reports of progress
MOST_RUNS = 10_000


def silent(rounds: int) -> None:
    pass


def simulate(
    experiment: Experiment, kind: Factory, run: int = 0, progress: Progress = silent
) -> Run:
    """Play run number `run`, until the horizon or an empty set. All kinds get the same draws."""
    instance, player = experiment.instance, experiment.learner(kind, run)
    learner = learner_in(player) or Bystander(instance.table, instance.bound, experiment.delta)
    outsider = isinstance(learner, Bystander)
    recorded = learner if outsider else player
    recorder = Recorder(recorded, instance.truth, means=instance.outside_means)
    means, actions = instance.means.tolist(), instance.table.actions
    laws = [repeat((law.up.tolist(), law.down.tolist()), law.rounds) for law in experiment.laws]
    rounds = zip(
        _contexts(experiment, learner, player.act, experiment.draws("contexts", run)),
        cycle(chain(*laws)),
        iter(experiment.draws("noise", run).random, None),
    )
    for start in range(0, experiment.horizon, STRIDE):
        stride = min(STRIDE, experiment.horizon - start)
        for context, (ups, downs), uniform in islice(rounds, stride):
            action = player.act(context)
            if type(action) is not int or not 0 <= action < actions:
                action = checks.index(action, actions, "action")
            up, down = ups[context][action], downs[context][action]
            reward = means[context][action] + two_point_draw(up, down, uniform)
            recorder.update(context, action, reward, up * down, None, action)
            if outsider:
                player.update(context, action, reward)
            elif not len(learner.members):
                progress(experiment.horizon - start)
                return recorder.finish()
        progress(stride)
    return recorder.finish()


def _contexts(
    experiment: Experiment, learner: Learner, act: Callable[[int], int], random: Random
) -> Iterator[int]:
    count = experiment.instance.table.contexts
    if experiment.contexts == "cyclic":
        yield from cycle(range(count))
    while experiment.contexts == "iid":
        yield int(random.random() * count)
    while True:
        # The adversary offers the context where the choice is widest, until the set changes.
        members = learner.members
        widest = max(range(count), key=lambda x: learner.width(x, act(x)))
        while learner.members is members:
            yield widest


def run_many(
    experiment: Experiment,
    kinds: Iterable[Factory],
    runs: int = 1,
    executor: Executor | None = None,
    progress: Progress = silent,
) -> Results:
    """Play and check runs 0 … runs − 1 of each class or factory. The executor changes no result."""
    if (runs := checks.count(runs, "runs")) > MOST_RUNS:
        raise ValueError(f"{runs:,} runs are past the limit of {MOST_RUNS:,}")
    outcomes: dict[Factory, list[Outcome]] = {kind: [] for kind in kinds}
    tasks = [(kind, run) for kind in outcomes for run in range(runs)]
    play = partial(_outcome, experiment, silent if executor else progress)
    played = executor.map(play, tasks) if executor else (play(task) for task in tasks)
    for (kind, _), outcome in zip(tasks, played, strict=True):
        outcomes[kind].append(outcome)
        if executor:
            progress(experiment.horizon)
    return Results(experiment, outcomes)


def _outcome(experiment: Experiment, progress: Progress, task: tuple[Factory, int]) -> Outcome:
    try:
        return Outcome.of(simulate(experiment, *task, progress), experiment.horizon)
    except (Exception, SystemExit) as error:  # a note, unlike a traceback, outlives a worker
        place = traceback.extract_tb(error.__traceback__)[-1]
        error.add_note(f"in {name_of(task[0])}, at {place.filename}, line {place.lineno}")
        raise
