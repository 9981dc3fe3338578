"""Seeded runs on which the engine must agree with the definition, round by round.

All data lie on a dyadic grid, so that sums of doubles are exact and ties are real.
"""

import copy
import math
import random
from contextlib import ExitStack
from functools import cache
from unittest import mock

import numpy as np

import sools
from sools.core.learners import LEARNERS, takes

FORMS = ["table", "linear", "callables"]
# With these sizes a short run takes the paths of a long one on a large class.
SMALL = {
    "loop.FULLNESS": 0.4,
    "loop.LONGEST_WAIT": 16,
    "level.BATCH": 3,
    "estimate.BATCH": 3,
    "wealth.BATCH": 2,
    "past.PARKED": 2,
    "past.LONGEST_LOG": 8,
    "past.CHEAP_REPLAY": 0,
    "past.CHUNK": 16,
}


@cache
def narrowed(name, factor, edge=None):
    """The learner with a smaller radius, so that much happens in a few rounds.

    With an `edge`, the radius is on the grid of the distances, or that far below it.
    """
    parent = LEARNERS[name].definition

    def radius(self, i, t, W, variance):
        beta, step = parent.radius(self, i, t, W, variance) * factor, self.tau(i + 1) ** 2
        return beta if edge is None else math.ceil(beta / step) * step * (1 - edge)

    rules = type("Narrow", (parent,), {"radius": radius, "steady": True})
    return type("Narrow", (sools.Learner,), {"definition": rules})


class Run:
    """A class in three forms, and phases whose truths and noises differ, so that centres move."""

    def __init__(self, name, seed, edge):
        draw = random.Random(f"{name} {seed}")
        self.bound, size = draw.choice([1, 1, 0.25, 3]), draw.choice([4, 8, 12, 20])
        self.weights = np.array([[draw.randint(0, 8) / 8 for _ in "xy"] + [1] for _ in range(size)])
        directions = [(1, 0), (0, 1), (0.5, 0.5), (0.5, -0.5), (0.25, 0.75), (0, 0)]
        scales = [1, 1, 0.5, 0.25, 0.125]
        points = [
            [*np.multiply(draw.choice(directions), draw.choice(scales)), draw.randint(-2, 2) / 8]
            for _ in range(6)
        ]
        points[0][:2] = 1, 0
        self.features = self.bound * np.reshape(points, (3, 2, 3))
        self.table = np.einsum("fd,xad->fxa", self.weights, self.features)
        self.kind = narrowed(name, draw.choice([1, 1 / 8, 1 / 32, 1 / 128]), edge)
        self.settings = {"delta": draw.choice([0.97, 0.61, 0.13])}
        if takes(self.kind, "variance"):
            self.settings["variance"] = self.bound**2 * draw.choice([0, 1 / 64, 1 / 4])
        self.rounds = []
        for _ in range(6):
            truths = draw.sample(range(size), draw.choice([1, 1, 2]))
            points = [divmod(draw.randrange(6), 2) for _ in range(draw.choice([1, 2, 4]))]
            noise, lazy = self.bound * draw.choice([0, 1 / 8, 1 / 2]), draw.random() < 0.15
            for _ in range(draw.choice([3, 10, 40])):
                x, action = draw.choice(points)
                reward = self.table[draw.choice(truths), x, action] + draw.choice([-noise, noise])
                # The judge gives widths of its own. Looking settles the sums, so it is rare.
                width = self.bound / 2 ** draw.randrange(4) if draw.random() < 0.03 else None
                self.rounds.append((x, action, float(reward), width, lazy, draw.random() < 0.02))

    def learner(self, form):
        functions = {
            "table": lambda: self.table,
            "linear": lambda: sools.FunctionClass.linear(self.weights, actions=2),
            "callables": lambda: sools.FunctionClass.from_vectorised(
                lambda x: self.table[:, x], len(self.table), 2
            ),
        }[form]()
        return self.kind(functions, self.bound, **self.settings)

    def play(self, learner):
        """For each round, what must be equal and what must be close."""
        for x, action, reward, width, lazy, look in self.rounds:
            context = x if learner.functions.weights is None else self.features[x]
            seen = learner.act(context), learner.optimistic_values(context)
            seen += (learner.width(context, action),)
            learner.record(context, action, reward, width)
            if not lazy:
                seen += (learner.rejected(),)
                learner.drop(seen[-1])
            elif width and len(learner.members) > 2:  # and drops of its own
                learner.drop(learner.members[[learner.round % 3]])
            G = learner.confidence_set
            ends = len(G) < 2 or learner.round > len(self.rounds)
            yield (*seen, G), sums(learner) if G and (look or ends) else []
            if ends:
                break


def sums(learner):
    levels, last = learner.rules.levels(learner.round), learner.confidence_set[-1]
    balls = [learner.ball(i, centre) for i in levels for centre in (None, last)]
    wealth = learner.log_wealth() if learner.rules.bets else []
    return np.hstack([learner.variance, wealth, *(part for ball in balls for part in ball)])


@cache
def by_definition(name, seed, edge):
    run = Run(name, seed, edge)
    return run, list(run.play(run.learner("table").plain()))


def check_bounds(engine, past):
    """The bounds on which a level skips its work are true, whether or not a drop hangs on them."""
    live, numbers = engine.survivors.members, engine.survivors.numbers
    values, rewards, widths = map(np.array, zip(*past, strict=True))
    for i, level in engine.levels.items():
        admitted = engine.rules.admits(i, widths) & (widths > 0)
        rows, centre = values[admitted], numbers[level.centre]
        distances = np.square(rows[:, live, None] - rows[:, None, live]).sum(axis=0)
        losses = np.square(rows[:, live] - rewards[admitted, None]).sum(axis=0)
        assert distances[live == centre].max() <= level.mass - level.discount + 1e-9
        assert distances.max() <= level.mass - level.any_discount + 1e-9
        assert all(losses[live != centre] - losses[live == centre] >= level.lead)
    if bets := engine.wealth:
        settled = copy.copy(bets)
        vars(settled).update({key: vars(bets)[key].copy() for key in ("logs", "losses", "waiting")})
        assert settled.settle().max(initial=-math.inf) <= bets.limit - bets.room


def compare(name, seed, form, small, edge=None):
    run, expected = by_definition(name, seed, edge)
    with ExitStack() as stack:
        for key, size in SMALL.items() if small else ():
            stack.enter_context(mock.patch(f"sools.engine.{key}", size))
        learner, past = run.learner(form), []
        for ours, theirs, played in zip(run.play(learner), expected, run.rounds, strict=False):
            assert ours[0] == theirs[0]
            assert len(ours[1]) == len(theirs[1])
            assert not len(ours[1]) or np.allclose(ours[1], theirs[1], 1e-9, 1e-9)
            x, action, reward, width, *_ = played
            past.append((run.table[:, x, action], reward, width or ours[0][2]))
            if form == "table" and len(past) % 4 == 0:
                check_bounds(learner._engine, past)
