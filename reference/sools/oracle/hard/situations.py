"""What is special about a drop, read from the reference's own state.

A mistake in one rule changes an answer only when that rule decides a drop. Each name here is a
way for a rule to matter. Names that start with "after" speak of the sums behind the drop, and are
of use on a knife's edge; the others speak of the step itself. Names that start with "towards" are
near misses, which the search uses as stepping stones.
"""

import copy
import math
from collections import Counter
from collections.abc import Iterator

import numpy as np

from sools.core import radii
from sools.core.checks import Floats
from sools.core.learners import Betting, EstimatedVariance
from sools.core.levels import deepest_level, threshold
from sools.core.optimism import Learner
from sools.oracle.cases import Case
from sools.theory.reading import WEALTH, best_k, deciders, objections, read_level

Past = Counter[tuple[int, float, float]]  # rounds, by point, reward and width


def situations(case: Case) -> Iterator[tuple[int, set[str]]]:
    """For each drop of a script's case, the updates before it and the names that describe it."""
    learner, values = case.header.learner(), np.array(case.header.values)[:, :, 0]
    past: Past = Counter()
    poorest = np.zeros(len(values))  # the least ln K so far
    for point_number, _, reward in case.rounds:
        point = learner.survivors.at(point_number, 0)
        past[point_number, reward, point.width] += 1
        learner.record(point, reward, point.width)
        if isinstance(learner, Betting):
            indices = learner.survivors.indices
            poorest[indices] = np.minimum(poorest[indices], learner.wealth.logs)
        if rejected := learner.rejected():
            found = objections(learner)
            names = set(_step(learner, found))
            for level in deciders(found):
                others = [p for other in found if other != level for p in found[other]]
                function = int(learner.survivors.indices[min(set(found[level]) - set(others))])
                if level == WEALTH:
                    sums = [*_stakes(learner, values, past, poorest[function])]
                else:
                    names.update(_centre(learner, level, values, past))
                    sums = [
                        *_radius(learner, level),
                        *_filter(learner, level, values, past, function),
                    ]
                sums += _history(learner, values, past, function)
                names.update(f"after {name}, by {_test(level)}" for name in sums)
                if level == learner.active_levels().start:  # where stray rounds tend to land
                    names.update(f"after {name}, at the top" for name in sums if "width" in name)
            yield learner.round - 1, names
            learner.drop(rejected)
            if len(learner.survivors.indices) <= 1:
                return


def _test(level: int) -> str:
    return "wealth" if level == WEALTH else "a radius"


def _towards(name: str, ratio: float) -> str:
    """A near miss: the situation would arise if this distance over its radius passed 1."""
    return f"towards {int(ratio * 25) / 25:.2f}: {name}"


def _losses(values: Floats, past: Past) -> Floats:
    losses = np.zeros(len(values))
    for (point, reward, _), rounds in past.items():
        losses += rounds * (values[:, point] - reward) ** 2
    return losses


def _admitted(learner: Learner, level: int, past: Past) -> Past:
    return Counter({key: rounds for key, rounds in past.items() if level in learner.filter(key[2])})


def _step(learner: Learner, found: dict[int, list[int]]) -> Iterator[str]:
    """How the tests of one step bear on each other."""
    indices = learner.survivors.indices
    dropped = {int(indices[p]) for positions in found.values() for p in positions}
    tests = " and ".join(sorted({_test(level) for level in found}))
    if len(dropped) == len(indices):
        yield f"{min(len(dropped), 3)} functions leave an empty set, by {tests}"
    else:
        readings = [read_level(learner, level) for level in learner.active_levels()]
        safest = np.max([r.distances / r.radius for r in readings], axis=0).min()
        yield _towards(f"{min(len(indices), 3)} functions leave an empty set, by a radius", safest)
    if 1 < len(dropped) < len(indices):
        yield f"several drop at once, by {min(len(deciders(found)), 2)} deciders: {tests}"
    for first, positions in found.items():
        if len(positions) == len(indices):
            continue
        # What if this test had its way before the others were asked?
        twin = copy.deepcopy(learner)
        twin.drop(positions)
        for level in learner.regressions.by_level.keys() & set(learner.active_levels()) - {first}:
            before, after = read_level(learner, level), read_level(twin, level)
            if before.centre not in positions:
                continue
            who = (
                "wealth"
                if first == WEALTH
                else "a shallower level"
                if first < level
                else "a deeper level"
            )
            safe = np.ones(len(indices), dtype=bool)
            safe[[p for other in found if other != level for p in found[other]]] = False
            old = before.distances[safe] / before.radius
            new = after.distances[np.delete(safe, positions)] / after.radius
            for effect, low, high in (("protects", old, new), ("condemns", new, old)):
                if ratio := high[(low <= 1) & (low < high)].max(initial=0):
                    name = f"{who} drops a centre that {effect} a third function"
                    yield name if ratio > 1 else _towards(name, ratio)


def _centre(learner: Learner, level: int, values: Floats, past: Past) -> Iterator[str]:
    """Which other function could be taken for the centre, and would judge otherwise."""
    reading, indices = read_level(learner, level), learner.survivors.indices
    admitted = _admitted(learner, level, past)
    losses, centre = _losses(values, admitted), indices[reading.centre]
    runner_up = min(set(indices) - {centre}, key=losses.__getitem__)
    lead = losses[runner_up] - losses[centre]
    errors = sum(n * abs(values[:, point] - reward) for (point, reward, _), n in admitted.items())
    rivals = {
        "a dropped function fits better than the centre": losses.argmin(),
        "all rounds favour another centre": indices[_losses(values, past)[indices].argmin()],
        "absolute errors favour another centre": indices[np.asarray(errors)[indices].argmin()],
        "the distinct rounds favour another centre": indices[
            _losses(values, Counter(set(admitted)))[indices].argmin()
        ],
        "centres tie"
        if lead == 0
        else f"the centre leads by under 1e{math.ceil(min(math.log10(lead), 0))}": runner_up,
    }
    for name, rival in rivals.items():
        distances = np.zeros(len(indices))
        for (point, _, _), rounds in admitted.items():
            distances += rounds * (values[indices, point] - values[rival, point]) ** 2
        if ((distances > reading.radius) != (reading.distances > reading.radius)).any():
            yield name
    if reading.distances.max() > 1.5 * reading.radius:
        yield "a change of centre puts a function far outside"


def _radius(learner: Learner, level: int) -> Iterator[str]:
    yield f"level {level}"
    if k := best_k(learner, level):
        yield f"k = {k}"
    if isinstance(learner, EstimatedVariance):
        loss = "a" if learner.regressions.least_loss(0) > 1 else "little"
        yield f"an estimate {_estimate(learner)} at level {min(level, 2)}, with {loss} loss"


def _estimate(learner: EstimatedVariance) -> str:
    least_loss, log = learner.regressions.least_loss(0), learner.estimate_log
    latest = radii.variance_estimate(least_loss, learner.round - 1, 1.0, log)
    if learner.variance == 1:
        return "at its start"
    if latest == learner.variance:
        return "falling"
    return "held" if latest > 1.1 * learner.variance else "nearly level"


def _filter(
    learner: Learner, level: int, values: Floats, past: Past, function: int
) -> Iterator[str]:
    """The kinds of round, admitted or not, that tell the function from the centre."""
    reading = read_level(learner, level)
    centre = learner.survivors.indices[reading.centre]
    for point, reward, width in past:
        if values[function, point] == values[centre, point]:
            continue
        admitted = level in learner.filter(width)
        side = (
            "an admitted"
            if admitted
            else "a wider"
            if width > threshold(level, 1)
            else "a narrower"
        )
        exact = width == threshold(deepest_level(math.ceil(1 / width)), 1)
        yield f"{side} round {'on' if exact else 'off'} a threshold"
        if admitted and width == 1:
            yield "an admitted round of width B"
        if admitted != (level in learner.filter(learner.width(point, 0))):
            yield f"{side} round whose width has since crossed a threshold"
        if admitted and abs(reward - values[centre, point]) > 1:
            yield "a reward more than B from the centre"
    losses = _losses(values, _admitted(learner, level, past))
    if losses.min() < 0.8 * losses[centre]:
        yield f"a dropped function that fits level {min(level, 1)} or deeper better"


def _stakes(learner: Learner, values: Floats, past: Past, poorest: float) -> Iterator[str]:
    if poorest < -0.5:
        yield f"a wealth once under e^-{3 ** int(max(math.log(-poorest, 3), 0))}"
    if len(learner.survivors.indices) > 2:
        yield "bets among three or more"
    if any(0 < width <= 1 / learner.round for _, _, width in past):
        yield "bets in a band that is not active"


def _history(learner: Learner, values: Floats, past: Past, function: int) -> Iterator[str]:
    indices = learner.survivors.indices
    yield f"at least {4 ** int(math.log(learner.round, 4))} rounds"
    if learner.round > 2048:
        yield "more than 2048 rounds"
    if len(indices) < len(values):
        yield f"{min(len(values) - len(indices), 2)} earlier drops"
    losses = _losses(values, past)
    if losses.min() + 0.25 < 0.8 * losses[indices].min():
        yield "a dropped function that fits all rounds better"
        if isinstance(learner, EstimatedVariance) and _estimate(learner) == "falling":
            yield "an estimate falling while a dropped function fits better"
    for (point, reward, width), rounds in past.items():
        error = reward - values[function, point]
        if width == 0 and rounds > 1:
            yield f"rounds of width 0 {'with' if abs(error) > 0.25 else 'without much'} loss"
        elif width and abs(error) > 1.1:
            yield f"a reward more than B {'above' if error > 0 else 'below'} the function"
