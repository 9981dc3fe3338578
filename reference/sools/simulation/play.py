"""One seeded run of one learner."""

from collections.abc import Callable, Iterator
from itertools import chain, cycle, islice, repeat

import numpy as np

from sools.core.learner import Learner
from sools.simulation.experiment import Experiment
from sools.theory.record import Recorder, Run

BLOCK = 1000  # draws come in blocks of a fixed size, so a longer run extends a shorter one


def simulate(
    experiment: Experiment,
    kind: type[Learner],
    run: int = 0,
    progress: Callable[[int], object] = lambda rounds: None,
) -> Run:
    """Play run number `run`, until the horizon or an empty set.

    All learners get the same random draws in the same run. `progress` is told of rounds played.
    """
    learner = experiment.learner(kind)
    recorder = Recorder(learner, experiment.instance.truth)
    random = np.random.default_rng(np.random.SeedSequence(experiment.seed, spawn_key=(run,)))
    means = experiment.instance.means.tolist()
    laws = [repeat((p.up.tolist(), p.down.tolist()), p.rounds) for p in experiment.phases]
    rounds = zip(
        _contexts(experiment, learner, random),
        cycle(chain(*laws)),
        chain.from_iterable(random.random(BLOCK).tolist() for _ in repeat(None)),
    )
    for start in range(0, experiment.horizon, BLOCK):
        block = min(BLOCK, experiment.horizon - start)
        for context, (ups, downs), uniform in islice(rounds, block):
            action = learner.act(context)
            up, down = ups[context][action], downs[context][action]
            noise = up if uniform * (up + down) < down else -down
            recorder.update(context, action, means[context][action] + noise, up * down)
            if not len(learner.survivors.indices):
                progress(experiment.horizon - start)
                return recorder.finish()
        progress(block)
    return recorder.finish()


def _contexts(
    experiment: Experiment, learner: Learner, random: np.random.Generator
) -> Iterator[int]:
    contexts = range(experiment.instance.table.contexts)
    while True:
        if experiment.contexts == "iid":
            yield from random.integers(len(contexts), size=BLOCK).tolist()
        elif experiment.contexts == "cyclic":
            yield from contexts
        else:
            # The adversary offers the context where the learner's own choice is widest.
            survivors = learner.survivors
            widest = max(contexts, key=lambda x: learner.width(x, learner.act(x)))
            while learner.survivors is survivors:
                yield widest
