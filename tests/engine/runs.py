"""Seeded runs on which the engine must agree with the definition, round by round.

All data lie on a dyadic grid, so that sums of doubles are exact and ties are real.
"""

import random
from contextlib import ExitStack
from functools import cache
from unittest import mock

import numpy as np
import pytest

import sools
from sools.core.learners import LEARNERS, takes

FORMS = ["table", "linear", "callables"]
# With these sizes a short run takes the paths of a long one on a large class.
SMALL = {
    "loop.FULLNESS": 0.4,
    "loop.LONGEST_WAIT": 16,
    "level.BATCH": 3,
    "estimate.BATCH": 3,
    "past.PARKED": 2,
    "past.LONGEST_LOG": 8,
    "past.CHEAP_REPLAY": 0,
    "past.CHUNK": 16,
}


@cache
def narrowed(name, factor):
    """The learner with a smaller radius, so that much happens in a few rounds."""
    parent = LEARNERS[name].definition

    def radius(self, i, t, W, variance):
        return parent.radius(self, i, t, W, variance) * factor

    rules = type("Narrow", (parent,), {"radius": radius, "steady": True})
    return type("Narrow", (sools.Learner,), {"definition": rules})


class Run:
    def __init__(self, name, form, seed):
        self.random = draw = random.Random(seed)
        self.form, self.bound = form, draw.choice([1, 1, 0.25, 3])
        size, scales = draw.choice([4, 8, 12, 20]), [1, 1, 0.5, 0.25, 0.125]
        weights = np.array([[draw.randint(0, 8) / 8 for _ in "xy"] + [1] for _ in range(size)])
        directions = [(1, 0), (0, 1), (0.5, 0.5), (0.5, -0.5), (0.25, 0.75), (0, 0)]
        points = [
            [*np.multiply(draw.choice(directions), draw.choice(scales)), draw.randint(-2, 2) / 8]
            for _ in range(6)
        ]
        points[0][:2] = 1, 0
        self.features = self.bound * np.reshape(points, (3, 2, 3))
        self.table = table = np.einsum("fd,xad->fxa", weights, self.features)
        self.functions = {
            "table": table,
            "linear": sools.FunctionClass.linear(weights, actions=2),
            "callables": sools.FunctionClass.from_vectorised(lambda x: table[:, x], size, 2),
        }[form]
        self.kind = narrowed(name, draw.choice([1, 1 / 8, 1 / 32, 1 / 128]))
        self.settings = {"delta": draw.choice([0.97, 0.61, 0.13])}
        if takes(self.kind, "variance"):
            self.settings["variance"] = self.bound**2 * draw.choice([0, 1 / 64, 1 / 4])

    def learner(self):
        return self.kind(self.functions, self.bound, **self.settings)

    def rounds(self):
        """Phases, each with its own true function and noise, so that centres move."""
        draw = self.random
        for _ in range(6):
            truths = draw.sample(range(len(self.table)), draw.choice([1, 1, 2]))
            points = [divmod(draw.randrange(6), 2) for _ in range(draw.choice([1, 2, 4]))]
            noise, lazy = self.bound * draw.choice([0, 1 / 8, 1 / 2]), draw.random() < 0.15
            for _ in range(draw.choice([3, 10, 40])):
                x, action = draw.choice(points)
                reward = self.table[draw.choice(truths), x, action] + draw.choice([-noise, noise])
                yield self.features[x] if self.form == "linear" else x, action, reward, lazy


def same_state(fast, plain):
    assert fast.variance == pytest.approx(plain.variance, rel=1e-12)
    if plain.rules.bets:
        assert fast.log_wealth() == pytest.approx(plain.log_wealth(), abs=1e-9)
    for i in plain.rules.levels(plain.round):
        for centre in (None, plain.confidence_set[-1]):
            ours, theirs = fast.ball(i, centre), plain.ball(i, centre)
            assert ours[:3] == theirs[:3]
            assert np.allclose(np.hstack(ours[3:]), np.hstack(theirs[3:]), 1e-12, 1e-12)


def compare(name, form, seed):
    """Gives the number of rounds with a drop. Odd seeds use the small sizes."""
    run, drops = Run(name, form, seed), 0
    with ExitStack() as stack:
        for key, size in SMALL.items() if seed % 2 else ():
            stack.enter_context(mock.patch(f"sools.engine.{key}", size))
        fast, plain = run.learner(), run.learner().plain()
        for context, action, reward, lazy in run.rounds():
            assert fast.act(context) == plain.act(context)
            assert fast.optimistic_values(context) == plain.optimistic_values(context)
            assert fast.width(context, action) == plain.width(context, action)
            before = plain.confidence_set
            for learner in (fast, plain):
                (learner.record if lazy else learner.update)(context, action, reward)
            assert fast.confidence_set == plain.confidence_set
            drops += plain.confidence_set != before
            if len(plain.confidence_set) < 2:
                break
            if run.random.random() < 0.02:  # looking brings the sums up to date, so it is rare
                same_state(fast, plain)
        if plain.confidence_set:
            same_state(fast, plain)
    return drops
