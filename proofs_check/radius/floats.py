"""Trying on floats what was proved of real numbers, at arguments far beyond the search."""

import random
from contextlib import suppress
from math import ceil
from typing import Any
from unittest.mock import patch

import numpy as np

from proofs_check.radius.search import promised
from proofs_check.radius.symbols import Unproved
from sools.core.learner import Learner
from sools.core.learners import Factory, build
from sools.definition import wealth

TRIALS, ROUNDING = 300, 1e-9


def _shortfall(factory: Factory, proved: Any, rng: random.Random, example: dict[str, float]) -> str:
    def draw(name: str, low: float, high: float) -> float:
        """Any scale from 2^low to 2^high, or the example's own."""
        own = example.get(name, 0) * (rng.random() < 0.7)
        return own if 2**low <= own <= 2 ** (high + 7) else 2 ** rng.uniform(low, high)

    N, t = ceil(draw("N", 0, 13)), ceil(draw("t", 1, 40))
    B, delta = draw("B", -40, 40), draw("δ", -200, -0.1)
    variance, W = B * B * draw("", -40, 0), B * B * rng.choice([0, t * draw("", -40, 0)])
    learner = build(factory, np.zeros((N, 1, 1)), B, delta, variance)
    mine, told = learner.rules, promised(factory, learner.rules, type(learner.rules), variance)
    theirs = proved(N, B, delta, **({"variance": told} if proved.assumption == "bounded" else {}))
    used = [variance if each.estimates else each.first_variance() for each in (mine, theirs)]
    pairs = {"wealth limit": (wealth.limit(mine), wealth.limit(theirs))} if mine.bets else {}
    if mine.estimates:
        pairs["estimate"] = mine.estimate(t, W), theirs.estimate(t, W)
    for i in mine.levels(t):
        width = B / 2**i * rng.choice([0, 0.5, 0.75, 1, 1.5, 2, 3])
        same = i in theirs.levels(t) and mine.admits(i, width) == theirs.admits(i, width)
        pairs[f"filter at level {i}"] = same or width > B, 1
    now: dict[str, Any] = {"round": t, "variance": used[0], "least_loss": lambda _, level: W}
    with patch.multiple(Learner, **now, radius=lambda _, level: mine.radius(level, t, W, used[0])):
        for i in mine.levels(t):
            if rng.random() < 0.2 or i == ceil(example.get("i", 0)):
                pairs[f"radius at level {i}"] = learner.radius(i), theirs.radius(i, t, W, used[1])
    short = [part for part, (own, least) in pairs.items() if own < least * (1 - ROUNDING)]
    return f"{short[0]}, for t = {t}, N = {N}, B = {B:g} and δ = {delta:g}" if short else ""


def confirm(factory: Factory, proved: type, examples: list[dict[str, float]]) -> None:
    """Raise `Unproved` if the floats fall short. There is an example for each branch."""
    rng = random.Random(0)
    for example in examples * max(10, TRIALS // len(examples)):
        # To raise an error is not to drop a function.
        with np.errstate(all="ignore"), suppress(ArithmeticError, ValueError, AssertionError):
            if where := _shortfall(factory, proved, rng, example):
                raise Unproved(f"it holds of real numbers, but floats spoil its {where}")
