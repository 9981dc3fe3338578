"""Situations for the wealth test alone."""

from collections.abc import Iterator
from functools import partial

from sools.definition import wealth
from sools.oracle.hard.script import Script, Situation, at


def situations(doubles: bool) -> Iterator[Situation]:
    wealthy = partial(Situation, gap=1 / 2, by_wealth=True)
    yield wealthy(uneven_weights, "cfegh")
    yield wealthy(uneven_weights, "cfegh", gap=1)
    yield wealthy(everyone_is_exposed, "cg", gap=1)
    yield wealthy(long_quiet, gap=1 / 16)
    yield wealthy(long_noise)
    yield wealthy(ruin_and_recovery, "cfeg", delta=1e-60 if doubles else 1e-20)


def uneven_weights(s: Script) -> None:
    """The bets follow a mean of several functions, whose weights differ greatly."""
    s.play(at(g=s.gap / 4, h=-s.gap / 2), 1 / 16, -1 / 8)
    s.edge(1 / 16, -1 / 8, g=s.gap / 8, h=s.gap / 4)


def everyone_is_exposed(s: Script) -> None:
    """The rewards lie halfway between two functions, and the wealth test drops both."""
    s.until("g", at(g=s.gap), s.gap / 2)


def long_quiet(s: Script) -> None:
    """The guess at the variance is tiny, so the stakes are near their limit."""
    s.play(at(), 0, rounds=1_400)
    s.edge()


def long_noise(s: Script) -> None:
    """The losses are so large that a weight underflows, unless the least is taken off first."""
    s.play(at(), 1, -1, rounds=1_600 if s.tolerance < 1e-7 else 400)
    s.edge()


def ruin_and_recovery(s: Script) -> None:
    """A wealth falls under the least number that can be stored, and then reaches its limit."""
    quiet, depth = (1_800, 750) if s.tolerance < 1e-7 else (300, 110)
    s.play(at(), 0, rounds=quiet)
    s.play(at(f=1), -1)
    s.play(at(f=1, g=1), 1 / 8)
    # `c` and `g` take the lead in turn, and the bettor who follows it is always wrong.
    while s.log_wealth("f") + wealth.limit(s.rules) > -depth:
        s.play(at(f=1 / 4, g=1), 5 / 4)
        s.play(at(f=1 / 4, c=1), 5 / 4)
    s.play(at(f=1), 0, rounds=int(0.9 * s.room("f", at(f=1), 0)))
    s.edge(-1 / 2)
