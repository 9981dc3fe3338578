"""The paper's symbols. A function is its number in the class F."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from functools import singledispatch
from typing import NamedTuple

Values = Sequence[float]  # f(z) at one point z, for each f of F


class Sample(NamedTuple):
    """A past round s."""

    values: tuple[float, ...]  # f(z_s)
    reward: float  # r_s
    width: float  # ω_s, settled when the round was played


History = Counter[Sample]  # each round, and how often it happened


class Ball(NamedTuple):
    """One level's test of G_{t−1}. The last three fields run in step."""

    level: int
    rounds: int  # that its filter admits
    centre: int
    least_loss: float
    radius: float
    functions: Collection[int]
    losses: Collection[float]
    distances: Collection[float]

    def outside(self) -> list[int]:
        pairs = zip(self.functions, self.distances, strict=True)
        return [int(f) for f, distance in pairs if distance > self.radius]


def threshold(i: int, B: float) -> float:
    """τ_i = B / 2^i."""
    scale: int = 2**i
    return B / scale


def deepest_level(t: int) -> int:
    """q_t = ⌈log₂ t⌉, so that τ_{q_t} ≤ B/t."""
    return (t - 1).bit_length()


def loss(f: int, rounds: History) -> float:
    return sum(n * (s.values[f] - s.reward) ** 2 for s, n in rounds.items())


def distance(f: int, g: int, rounds: History) -> float:
    return sum(n * (s.values[f] - s.values[g]) ** 2 for s, n in rounds.items())


# The proofs register symbols with these two, and so run the very formulas that the learners do.
@singledispatch
def ln(x: float) -> float:
    return math.log(x)


@singledispatch
def sqrt(x: float) -> float:
    return math.sqrt(x)
