"""Situations about what goes into one test's sums. On an edge, any mistake with them shows.

A program's docstring is the reason that reports and test vectors give for its case.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace

from sools.definition.rules import Rules
from sools.oracle.hard.script import LONGEST, Script, Situation, TooLong, at, require

CROWD = 260  # past a byte, a word and the last full vector


def situations(rules: Rules, doubles: bool) -> Iterator[Situation]:
    everywhere = [
        *map(Situation, (plain_drop, widths_on_thresholds, other_widths, width_zero, far_rewards)),
        *[Situation(widths_by_a_hair, bound=2**-10)] * doubles,
        Situation(dropped_function_fits_best, "gcfe", ordered=True),
        Situation(several_drop, "cfegh"),
    ]
    centres = [
        Situation(narrow_lead, "gcfe", ordered=True),
        Situation(centre_moves_after_a_drop, "hgcfe" + 12 * "h", ordered=True),
        *(Situation(p, "cfeg") for p in (one_large_error, repeated_reward, centre_returns)),
        Situation(centre_jumps, "cfeg"),
    ]
    for situation in everywhere + centres:
        yield situation
        # With a large δ, one wider round would be enough for the level above.
        wider = situation.program in (widths_on_thresholds, other_widths)
        yield replace(situation, gap=1 / 2, delta=0.02 if wider else None)
    if rules.bets:
        yield from (replace(situation, gap=1 / 2, by_wealth=True) for situation in everywhere)
    yield Situation(narrow_lead, "cfeg", ordered=True)
    yield Situation(tied_centres, "cfeg")
    yield Situation(other_level_favours_a_rival, "cfeg", gap=1 / 2, delta=0.02)
    yield Situation(noise_at_other_levels, "cfegh", gap=1 / 2)
    yield from map(Situation, (faint_noise, loud_noise))
    yield Situation(loud_noise, gap=1 / 2)
    yield Situation(usual_settings, delta=0.05, constant=1)
    if hasattr(rules, "constant"):
        yield Situation(large_constant, constant=1.3)
    if hasattr(rules, "constant") and not rules.estimates:
        yield Situation(level_awakes, gap=1 / 8, constant=0.01)
    yield from [Situation(spread_over_the_bound)] * doubles
    yield Situation(width_after_a_drop, "cfeg", gap=1 / 2, delta=0.02)
    for delta in (0.9, 0.8, 0.7, 0.6, 0.4, 0.3) * doubles:
        yield Situation(fine_edge, delta=delta, margin=1e-8)
    yield Situation(tiny_delta, delta=1e-13)
    yield Situation(large_variance, variance=1.5)
    for bound, gap in [(0.3, 3 / 4), (1.1e-6, 3 / 4), (7e5, 3 / 8)] * doubles:
        yield Situation(awkward_bound, "gcfe", gap, bound=bound, ordered=True)
        if rules.bets:
            yield Situation(awkward_bound, "gcfe", gap, by_wealth=True, bound=bound)
    yield Situation(late_move, "cfeg", layout=(300, 2), cold=True)
    yield Situation(crowd_of_rivals, "g" * CROWD + "cfe", ordered=True)
    yield Situation(crowd_strays, "fe" * (CROWD // 2) + "c", ordered=True)
    if rules.bets:
        yield Situation(crowd_strays, "c" * CROWD + "fe", by_wealth=True, ordered=True)
    for size, gap in (90, 1), (130, 1 / 2), (100, 1 / 4):
        yield Situation(staircase, ["c", *map(str, range(1, size))], gap)
    if rules.bets:
        yield Situation(staircase, ["c", *map(str, range(1, 70))], by_wealth=True, delta=1e-6)


def noisy_situations(rules: Rules) -> Iterator[Situation]:
    """For a radius that reads the least loss: that loss from small to very large."""
    level = rules.levels(LONGEST)[0]
    if rules.radius(level, 2, 0, 0) != rules.radius(level, 2, rules.B**2, 0):
        yield Situation(centre_jumps, "cfeg", gap=1 / 16, delta=0.9, constant=1 / 4)
        for gap in 1 / 2, 1 / 4, 1 / 8:
            for program in some_noise, much_noise:
                yield Situation(program, gap=gap, delta=0.9, constant=1 / 4)


def plain_drop(s: Script) -> None:
    """Two functions stray from the best one: one ends just outside the test, one just inside."""
    s.edge()


def usual_settings(s: Script) -> None:
    """δ and any constant have their default values."""
    s.edge(-1 / 4, 1 / 4)


def large_constant(s: Script) -> None:
    """The constant is above its default, and no whole number."""
    s.edge()


def level_awakes(s: Script) -> None:
    """The constant is so small that a function may be outside a level that is not yet active."""
    s.until("f", at(f=s.gap), 0)


def early_drop(s: Script) -> None:
    """A deep level drops a function within a few doublings of t after it became active."""
    s.play(at(f=s.gap), 0, rounds=int(5.75 / s.gap))
    if s.deciding_test() not in s.objections("f"):
        raise TooLong


def fine_edge(s: Script) -> None:
    """The edge is finer than single precision."""
    s.edge()


def width_after_a_drop(s: Script) -> None:
    """A round is narrow only because of the drop that came just before it."""
    s.until("g", at(g=1), 0)
    s.play(at(g=1, f=s.gap), 0)
    s.edge()


def tiny_delta(s: Script) -> None:
    """δ is far smaller than usual."""
    s.edge()


def large_variance(s: Script) -> None:
    """A variance that is given is above B²."""
    s.edge()


def awkward_bound(s: Script) -> None:
    """B is far from 1, and no power of two."""
    _contest(s, 1 / 16, -1 / 8)
    s.edge(-1 / 8, 1 / 8)


def crowd_strays(s: Script) -> None:
    """The class has hundreds of functions, and the last ones matter."""
    s.edge()


def several_drop(s: Script) -> None:
    """Several functions go in one step."""
    s.edge(g=s.gap, h=s.gap)


def faint_noise(s: Script) -> None:
    """Every round adds a little to the least loss, the last round too."""
    s.edge(-1 / 8, 1 / 8)


def some_noise(s: Script) -> None:
    """The least loss makes up much of the radius."""
    s.edge(-5 / 8, 5 / 8)


def much_noise(s: Script) -> None:
    """The least loss makes up most of the radius."""
    s.edge(-7 / 8, 7 / 8)


def loud_noise(s: Script) -> None:
    """The noise is as large as it may be, so an estimate of the variance does not fall."""
    s.edge(-1, 1)


def _widths(s: Script, *shares: float) -> None:
    for share in shares:
        if s.gap * share <= 1:
            s.play(at(f=s.gap * share), 0)
    s.edge()


def widths_on_thresholds(s: Script) -> None:
    """Widths lie exactly on the level's threshold, and on those beside it."""
    _widths(s, 1, 1 / 2, 2)


def widths_by_a_hair(s: Script) -> None:
    """Widths lie a hair to either side of thresholds."""
    _widths(s, 1 + 2**-40, 1 / 2 + 2**-41, 1 / 2 - 2**-41, 1 - 2**-40)


def spread_over_the_bound(s: Script) -> None:
    """Rounding has put two functions a hair more than B apart."""
    s.play(at(f=1 + 2**-40), 0)
    s.edge()


def other_widths(s: Script) -> None:
    """Some rounds are wider than the level's threshold, and some far narrower."""
    _widths(s, 1 / 128, 3 / 2, 3 / 8)


def width_zero(s: Script) -> None:
    """In some rounds all functions agree, with and without an error."""
    s.play(at(f=s.gap), 0)
    s.play(at(), 0, 1, -1 / 2)
    s.edge()


def far_rewards(s: Script) -> None:
    """Rewards lie more than B above and below some functions, the centre among them."""
    s.play(at(f=s.gap), -1, s.gap + 1)
    s.play(at(f=-s.gap), 1)
    s.edge()


def dropped_function_fits_best(s: Script) -> None:
    """A function is dropped, and later rewards would have made it the best fit."""
    first = s.learner.round
    s.until("g", at(g=1), 7 / 16)
    deficit = (s.learner.round - first) / 8
    s.play(at(g=1), 3 / 2)
    s.play(at(f=5 / 8 * s.gap, g=-3 / 8), -1, rounds=int(deficit / 0.6) + 1)
    s.edge()


def _contest(s: Script, *leanings: float, twins: float = -1 / 4) -> None:
    """Rounds that tell `c` from its rival `g`. A positive leaning favours `g`."""
    middle = 3 / 8 * s.gap
    s.play(at(g=2 * middle, f=twins * s.gap), *(middle + leaning for leaning in leanings))


def narrow_lead(s: Script) -> None:
    """The centre's loss has just become less than a rival's, by very little."""
    _contest(s, 1 / 16, -1 / 16 - max(2**-22, 64 * s.tolerance))
    s.edge()


def tied_centres(s: Script) -> None:
    """Two centres tie, and drop different functions."""
    _contest(s, 0)
    s.edge()


def crowd_of_rivals(s: Script) -> None:
    """The centre comes after hundreds of functions that fit nearly as well."""
    _contest(s, -1 / 8)
    s.edge()


def one_large_error(s: Script) -> None:
    """One large error picks the centre. Absolute or clipped errors would pick another."""
    _contest(s, 3 / 8 * s.gap, 3 / 8 * s.gap, -1 - 3 / 8 * s.gap)
    s.edge()


def repeated_reward(s: Script) -> None:
    """A round that happens twice picks the centre."""
    _contest(s, -1 / 8, 3 / 16, -1 / 8)
    s.edge()


def centre_returns(s: Script) -> None:
    """The centre moves away, and then back."""
    _contest(s, -1 / 16, 1 / 8, -1 / 8)
    s.edge()


def other_level_favours_a_rival(s: Script) -> None:
    """On all the rounds together, a rival fits better than the level's centre."""
    _contest(s, -1 / 32)
    s.play(at(g=1), 1)
    s.edge()


def noise_at_other_levels(s: Script) -> None:
    """The levels above and below have large losses, and this one's own rounds have none."""
    s.play(at(h=s.gap / 4), -1, 1, rounds=8)
    s.play(at(g=9 / 16), -3 / 4, 1, rounds=48)
    s.edge()


def centre_moves_after_a_drop(s: Script) -> None:
    """Most functions go, and the next centre has the old one's place among the survivors."""
    _contest(s, 1 / 8)
    s.until("h", at(h=1), 0)
    _contest(s, -1 / 4)
    s.edge()


def centre_jumps(s: Script) -> None:
    """One loud round moves the centre and raises the least loss, and decides a drop at once."""
    point = at(g=s.gap / 2, f=s.gap)
    s.play(point, s.gap / 4 + 1 / 8)
    block = s.play(point, s.gap / 4, rounds=int(0.6 * s.room("f", point, s.gap / 4)))
    s.play(point, -1)
    s.sharpen(block)


def _move_after(s: Script, rounds: Callable[[], int]) -> int:
    _contest(s, s.gap / 8, twins=1)
    s.warm_up()
    block = s.play(at(f=s.gap), 0, rounds=max(rounds(), 1))
    _contest(s, -s.gap / 4, twins=1)
    return block


def late_move(s: Script) -> None:
    """The centre moves just before a drop, so every round counts anew, the very first too."""
    block = _move_after(s, lambda: s.room("f", at(f=s.gap), 0) - 2)
    s.until("f", at(f=s.gap), 0)
    s.sharpen(block)


def longest_run(s: Script) -> None:
    """The centre moves after more than 4,096 rounds, and every one of them counts anew."""
    block = _move_after(s, lambda: 4_300 - s.learner.round)
    s.play(at(f=s.gap), 0, rounds=40)
    s.sharpen(block)


def late_level(s: Script) -> None:
    """A level becomes active after a drop has changed the widths of the rounds in its past."""
    waiting = s.room("g", at(g=1), 0) + 3
    while s.level(s.gap) in s.rules.levels(waiting):
        require(s.gap > 1 / LONGEST)
        s.gap /= 2
    s.play(at(g=s.gap, h=3 / 4 * s.gap, f=s.gap / 4), 0)
    s.until("g", at(g=1, f=3 / 4 * s.gap), 0)
    s.warm_up()
    s.edge()


def staircase(s: Script) -> None:
    """Functions at finely spaced gaps go one after another, so any full step is near an edge."""
    roles = s.situation.cast[1:]
    point = {role: s.gap * 0.7 ** (place / len(roles)) for place, role in enumerate(roles)}
    s.until(roles[len(roles) // 2], point, 0)
    require(s.deciding_test() in s.objections(roles[len(roles) // 2]))
    # A lazy candidate's next full step may be many rounds off, or wait for a power of two.
    t = s.learner.round
    s.play(at(), 0, rounds=max(128, 2 ** t.bit_length() - t))
    if s.situation.cast.index(roles[-1]) in s.learner.confidence_set:
        s.until(roles[-1], point, 0)
