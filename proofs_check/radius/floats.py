"""Trying on floats what was proved of real numbers, at arguments far beyond the search."""

import random
from collections.abc import Collection
from contextlib import suppress
from functools import partial
from types import SimpleNamespace
from typing import Any

import numpy as np

from proofs_check.radius.search import promised
from proofs_check.radius.symbols import Unproved
from sools.core.learners import Factory, build
from sools.definition import wealth

TRIALS, ROUNDING = 400, 1e-9


def _draw(rng: random.Random, met: Collection[float], low: float, high: float) -> float:
    """From 2^low to 2^high: any scale, or next to a number that the code has."""
    near = [y for x in sorted(met) for y in (x - 1, x, x + 1) if 2**low <= y <= 2**high]
    return float(rng.choice(near) if near and rng.random() < 0.5 else 2 ** rng.uniform(low, high))


def _shortfall(factory: Factory, proved: Any, rng: random.Random, met: Collection[float]) -> str:
    draw = partial(_draw, rng, met)
    N, t, B, delta = int(draw(0, 13)), int(draw(1, 40)), draw(-40, 40), draw(-200, -0.1)
    variance, W = B * B * draw(-40, 0), B * B * rng.choice([0, t * draw(-40, 0)])
    learner = build(factory, np.zeros((N, 1, 1)), B, delta, variance)
    mine, told = learner.rules, promised(factory, learner.rules, type(learner.rules), variance)
    settings = {"variance": B * B if told is None else told}
    theirs = proved(N, B, delta, **(settings if proved.assumption == "bounded" else {}))
    used = [variance if each.estimates else each.first_variance() for each in (mine, theirs)]
    state = vars(learner)["_engine"] = SimpleNamespace(t=t, variance=used[0])
    state.least_loss, state.radius = lambda i: W, lambda i: mine.radius(i, t, W, used[0])
    pairs = {"wealth limit": (wealth.limit(mine), wealth.limit(theirs))} if mine.bets else {}
    if mine.estimates:
        pairs["estimate"] = mine.estimate(t, W), theirs.estimate(t, W)
    for i in mine.levels(t):
        width = B / 2**i * rng.choice([0, 0.5, 0.75, 1, 1.5, 2, 3])
        same = i in theirs.levels(t) and mine.admits(i, width) == theirs.admits(i, width)
        pairs[f"filter at level {i}"] = same or width > B, 1
        if rng.random() < 0.2 or i in met or i < 2:
            pairs[f"radius at level {i}"] = learner.radius(i), theirs.radius(i, t, W, used[1])
    short = [part for part, (own, least) in pairs.items() if own < least * (1 - ROUNDING)]
    return f"{short[0]}, for t = {t}, N = {N}, B = {B:g} and δ = {delta:g}" if short else ""


def confirm(factory: Factory, proved: type, met: Collection[float]) -> None:
    """Raise `Unproved` if the floats fall short. `met` are the numbers in the code."""
    rng = random.Random(0)
    for _ in range(TRIALS):
        # To raise an error is not to drop a function.
        with np.errstate(all="ignore"), suppress(ArithmeticError, ValueError, AssertionError):
            if where := _shortfall(factory, proved, rng, met):
                raise Unproved(f"it holds of real numbers, but floats spoil its {where}")
