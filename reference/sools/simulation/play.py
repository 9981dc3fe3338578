"""One seeded run of one learner."""

from collections.abc import Callable, Iterator
from itertools import chain, cycle, islice, repeat
from random import Random

from sools.core import checks
from sools.core.learner import Learner
from sools.simulation.experiment import Experiment
from sools.simulation.players import Bystander, Factory, learner_in
from sools.theory import Recorder, Run
from sools.theory.noise import two_point_draw

STRIDE = 1000  # rounds between two reports of progress


def simulate(
    experiment: Experiment,
    kind: Factory,
    run: int = 0,
    progress: Callable[[int], object] = lambda rounds: None,
) -> Run:
    """Play run number `run`, until the horizon or an empty set.

    All learners get the same random draws in the same run. `progress` is told of rounds played.
    """
    instance, player = experiment.instance, experiment.learner(kind, run)
    learner = learner_in(player) or Bystander(instance.table, instance.bound, experiment.delta)
    outsider = isinstance(learner, Bystander)
    unrealized = instance.means if instance.truth is None else None
    recorder = Recorder(learner if outsider else player, instance.truth, means=unrealized)
    means, actions = instance.means.tolist(), instance.table.actions
    laws = [repeat((p.up.tolist(), p.down.tolist()), p.rounds) for p in experiment.laws]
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
