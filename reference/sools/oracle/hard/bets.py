"""Situations for the wealth test alone."""

from collections.abc import Iterator
from functools import partial

from sools.oracle.hard.script import Script, Situation, at, require


def situations(doubles: bool) -> Iterator[Situation]:
    wealthy = partial(Situation, gap=1 / 2, by_wealth=True)
    yield wealthy(uneven_weights, "cfegh")
    yield wealthy(uneven_weights, "cfegh", gap=1)
    yield wealthy(everyone_is_exposed, "cg", gap=1)
    yield wealthy(long_quiet, gap=1 / 16)
    yield wealthy(long_noise)
    yield wealthy(ruin_and_recovery, gap=3 / 4, delta=1e-100 if doubles else 1e-30)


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
    s.play(at(), 1, -1, rounds=4_200 if s.tolerance < 1e-7 else 1_400)
    s.edge()


def ruin_and_recovery(s: Script) -> None:
    """A wealth falls under the least number of single precision, and then reaches its limit."""
    depth = 240 if s.tolerance < 1e-7 else 110
    s.play(at(), 0, rounds=8 * depth)
    while (logs := s.learner.log_wealth()) is not None and logs[s.number("f")] > -depth:
        # One wide round keeps `c` in the lead, while the bettor who follows it loses four.
        s.play(at(f=1), 0)
        s.play(at(f=1 / 8), 9 / 8, rounds=3)
        require(len(s.blocks) < depth)
    s.edge(-1 / 4)
