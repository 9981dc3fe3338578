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

from sools.core.learner import Learner
from sools.oracle.hard.history import History
from sools.oracle.hard.scripts import Script
from sools.oracle.hard.sums import ingredients
from sools.theory.reading import WEALTH, deciders, objections, read_level


def situations(script: Script) -> Iterator[tuple[int, set[str]]]:
    """For each drop of a script, the updates before it and the names that describe it."""
    case = script.case()
    history = History(case)
    learner = history.learner
    for point, _, reward in case.rounds:
        history.record(point, reward)
        if rejected := learner.rejected():
            yield learner.round - 1, set(_crowd(history) if script.crowd else _all(history))
            history.drop(rejected)
            if len(learner.survivors.indices) <= 1:
                return


def _all(history: History) -> Iterator[str]:
    learner = history.learner
    found = objections(learner)
    yield from _step(learner, found)
    for level, position in deciders(found).items():
        if level != WEALTH:
            yield from _centre(history, level)
        for name in ingredients(history, level, int(learner.survivors.indices[position])):
            yield f"after {name}, by {_test(level)}"
            if level == learner.active_levels().start and "width" in name:
                yield f"after {name}, at the top"  # where stray rounds tend to land


def _crowd(history: History) -> Iterator[str]:
    """Who drops whom, when function 0 has hundreds of copies ahead of the others."""
    learner = history.learner
    indices, values = learner.survivors.indices, history.values
    for level, position in deciders(objections(learner)).items():
        if indices[0] == 0:
            who = "a late function" if (values[indices[position]] != values[0]).any() else "a crowd"
            late = level != WEALTH and history.centres[level][0] > 0
            yield f"after {who} strays{' from a late centre' * late}, by {_test(level)}"


def _test(level: int) -> str:
    return "wealth" if level == WEALTH else "a radius"


def _towards(name: str, ratio: float) -> str:
    """A near miss: the situation would arise if this distance over its radius passed 1."""
    return f"towards {int(ratio * 25) / 25:.2f}: {name}"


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
            who = "a shallower level" if first < level else "a deeper level"
            who = "wealth" if first == WEALTH else who
            safe = np.ones(len(indices), dtype=bool)
            safe[[p for other in found if other != level for p in found[other]]] = False
            old = before.distances[safe] / before.radius
            new = after.distances[np.delete(safe, positions)] / after.radius
            for effect, low, high in (("protects", old, new), ("condemns", new, old)):
                if ratio := high[(low <= 1) & (low < high)].max(initial=0):
                    name = f"{who} drops a centre that {effect} a third function"
                    yield name if ratio > 1 else _towards(name, ratio)


def _centre(history: History, level: int) -> Iterator[str]:
    """Which other function could be taken for the centre, and would judge otherwise."""
    learner, admitted = history.learner, history.admitted(level)
    reading, indices = read_level(learner, level), learner.survivors.indices
    losses, centre = history.losses(admitted), indices[reading.centre]
    runner_up = min(set(indices) - {centre}, key=losses.__getitem__)
    lead = losses[runner_up] - losses[centre]
    closeness = "centres tie"
    if lead:
        closeness = f"the centre leads by under 1e{math.ceil(min(math.log10(lead), 0))}"
    rivals = {
        closeness: runner_up,
        "a dropped function fits better than the centre": losses.argmin(),
    }
    for measure, scores in {
        "all rounds": history.losses(history.past),
        "the distinct rounds": history.losses(Counter(set(admitted))),
        "absolute errors": sum(
            n * abs(history.values[:, z] - r) for (z, r, _), n in admitted.items()
        ),
    }.items():
        rivals[f"{measure} favour another centre"] = indices[np.asarray(scores)[indices].argmin()]
    for name, rival in rivals.items():
        distances = history.distances(admitted, rival)[indices]
        if ((distances > reading.radius) != (reading.distances > reading.radius)).any():
            yield name
    if reading.distances.max() > 1.5 * reading.radius:
        yield "a change of centre puts a function far outside"
    if history.last_width == 0:
        yield "a level drops on a round of width 0"
    elif level not in learner.filter(history.last_width):
        yield "a level drops on a round that it does not admit"
