"""Situations in which the tests of one step bear on each other."""

from collections.abc import Iterator

from sools.definition.rules import Rules
from sools.oracle.hard.script import LONGEST, WEALTH, Script, Situation, at, require

SHARE = 0.4  # of the radius: safe around a centre in the middle, and too much from one side


def situations(rules: Rules) -> Iterator[Situation]:
    levels = rules.levels(LONGEST)
    if len(levels) > 2:
        # A level that also sees the other's rounds needs a radius well above the other's.
        narrow = 1 / 4 if rules.admits(levels[0], rules.B / 4) else 1 / 2
        for gap, other in (narrow, 1), (1, narrow):
            yield Situation(centre_is_dropped, "gcfeh", gap, other_gap=other, ordered=True)
            yield Situation(set_empties, gap=gap, other_gap=other)
    if rules.bets:
        yield Situation(centre_is_exposed, "gcfeh", 1 / 2, other_gap=1 / 8)
    if rules.estimates:
        yield from (Situation(estimate_falls, "cfeg", gap, constant=1) for gap in (1, 1 / 2))
        yield Situation(estimate_is_held, constant=1)


def _shelter(s: Script, reward: float, test: int) -> None:
    point = at(g=s.gap / 2, f=s.gap, h=s.gap)
    rounds = int(SHARE * s.room("h", point, 5 / 16 * s.gap))
    block = s.play(point, 5 / 16 * s.gap, rounds=rounds)
    s.until("g", at(g=s.situation.other_gap), reward)
    require(s.objections("g") == {test} and not s.objections("h") and not s.objections("c"))
    # The next round has width 0, or else is too wide for the level.
    s.play(at(h=s.situation.other_gap * (s.situation.other_gap > s.gap)), 0)
    require(s.level(s.gap) in s.objections("f"))
    if test != WEALTH:  # to move the twins would change the bets
        s.sharpen(block)


def centre_is_dropped(s: Script) -> None:
    """One level drops another's centre. Those that it sheltered go a round later."""
    _shelter(s, 7 / 16 * s.situation.other_gap, s.level(s.situation.other_gap))


def centre_is_exposed(s: Script) -> None:
    """The wealth test drops a level's centre. Those that it sheltered go a round later."""
    _shelter(s, -1, WEALTH)


def set_empties(s: Script) -> None:
    """Two levels drop each other's centres in one step, and leave no function."""
    other, point = s.situation.other_gap, {"f": s.gap / 2, "c": s.gap}
    s.play(point, 5 / 16 * s.gap, rounds=int(SHARE * s.room("c", point, 5 / 16 * s.gap)))
    s.sharpen(s.until("f", at(f=other), -1 / 2), other)
    require(not s.objections("c"))
    s.play({"e": other}, 0)
    require(s.number("c") in s.learner.ball(s.level(s.gap), s.number("e")).outside())


def estimate_falls(s: Script) -> None:
    """Rounds that add no distance lower the estimate of the variance, until one is outside."""
    point = at(f=s.gap)
    block = s.play(point, 0, rounds=int(0.8 * s.room("f", point, 0)))
    s.play(at(), 0, rounds=s.room("f", at(), 0) - 1)
    s.until("f", at(g=9 / 16 * (s.gap < 1)), 0)  # with a gap under 1, too wide for the level
    s.sharpen(block)


def estimate_is_held(s: Script) -> None:
    """Quiet rounds and then loud ones: the estimate of the variance stays at its lowest."""
    s.play(at(), 0, rounds=s.room("f", at(f=s.gap), 0) * 2)
    s.edge(-1, 1)
