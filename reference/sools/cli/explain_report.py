"""The rounds of `sools explain`, as text of at most 80 columns."""

import math

from sools.cli.labels import COLUMNS, say_wrapped
from sools.cli.output import number, plural, say, say_table
from sools.cli.walk import Play, Shrink, Step
from sools.core.levels import LEVELS, threshold

MOST_NAMED = 30  # dropped functions listed in one round


def show_step(step: Step, bound: float, truth: int | None) -> None:
    shrink = step.shrink
    left = shrink.survivors - len(shrink.dropped)
    change = f", then {left:,}" if shrink.dropped else ""
    say()
    say(f"== Round {step.round:,}: {plural(shrink.survivors, 'function')}{change} ==")
    _show_levels(shrink)
    if step.violation:
        for line in f"VIOLATION: {step.violation.describe()}".splitlines():
            say_wrapped(line)
        return
    _show_drops(shrink, truth)
    if step.play:
        say()
        _show_play(step.play, bound)
    else:
        say("The set is empty: the rewards contradict the learner's assumptions.")


def _show_levels(shrink: Shrink) -> None:
    rows = [
        [
            str(level.level),
            f"{level.rounds:,}",
            f"f{level.centre}",
            number(level.loss),
            number(level.radius),
            *(_marked(distance, distance > level.radius) for distance in level.distances),
        ]
        for level in shrink.levels
    ]
    if shrink.log_wealths is not None and shrink.wealth_limit is not None:
        limit = shrink.wealth_limit
        logs = [_marked(log, log >= limit) for log in shrink.log_wealths]
        rows.append(["ln K", "", "", "", number(limit), *logs])
    if rows:
        headings = ["level", "rounds", "centre", "loss", "radius"]
        _say_in_parts([[*headings, *(f"D(f{function})" for function in shrink.shown)], *rows])

    notes = []
    if rows and len(shrink.shown) < shrink.survivors:
        notes.append(f"{plural(shrink.survivors - len(shrink.shown), 'function')} not shown.")
    if shrink.idle_levels:
        notes.append(f"Active, but with no round to go on: {_levels(shrink.idle_levels)}.")
    elif not shrink.levels:
        notes.append("No level is active yet.")
    if shrink.levels and shrink.variance is not None:
        notes.append(f"The radii use the variance {number(shrink.variance)}.")
    if notes:
        say_wrapped(" ".join(notes))


def _marked(value: float, rejected: bool) -> str:
    return ("!" if rejected else "") + number(value)


def _say_in_parts(rows: list[list[str]]) -> None:
    """A table of levels. Columns that do not fit go on below, beside the level and its radius."""
    widths = [max(map(len, column)) + 2 for column in zip(*rows, strict=True)]
    parts = [[0, 1, 2, 3, 4]]
    for column in range(5, len(widths)):
        if sum(widths[place] for place in (*parts[-1], column)) - 2 > COLUMNS:
            parts.append([0, 4])
        parts[-1].append(column)
    for part in parts:
        headings, *body = ([row[place] for place in part] for row in rows)
        say_table(headings, body)


def _levels(levels: list[int]) -> str:
    """Such as "levels 1, 4-7"."""
    starts = [level for level in levels if level - 1 not in levels]
    ends = [level for level in levels if level + 1 not in levels]
    spans = [f"{a}" if a == b else f"{a}-{b}" for a, b in zip(starts, ends, strict=True)]
    return f"level{'s' if len(levels) > 1 else ''} {', '.join(spans)}"


def _show_drops(shrink: Shrink, truth: int | None) -> None:
    for place, function in enumerate(shrink.shown):
        name = f"f{function}" + (", the true function" if function == truth else "")
        reasons = _reasons(shrink, place)
        if function in shrink.dropped:
            say_wrapped(f"Drops {name}: {reasons or 'the trace says so'}.")
        elif reasons:
            say_wrapped(f"The trace keeps {name}, though {reasons}.")
    if others := sorted(set(shrink.dropped) - set(shrink.shown)):
        names = ", ".join(f"f{function}" for function in others[:MOST_NAMED])
        rest = f" and {len(others) - MOST_NAMED:,} more" if len(others) > MOST_NAMED else ""
        say_wrapped(f"Also drops {names}{rest}.")
        outside = [
            f"{each.outside:,} at level {each.level}" for each in shrink.levels if each.outside
        ]
        if outside:
            say_wrapped(f"Beyond the radius in all: {', '.join(outside)}.")
    if not shrink.as_reference:
        say_wrapped(
            "The table has the reference's centres. The trace's step differs, and is legal "
            "with another centre of the same loss, or within the tolerance."
        )


def _reasons(shrink: Shrink, place: int) -> str:
    """Why the reference drops the function shown at this place; empty if it keeps it."""
    reasons = []
    if against := [level for level in shrink.levels if level.distances[place] > level.radius]:
        first, *others = against
        reasons.append(
            f"at level {first.level}, its distance {number(first.distances[place])} from "
            f"f{first.centre} exceeds the radius {number(first.radius)}"
        )
        if others:
            reasons.append(f"likewise at {_levels([level.level for level in others])}")
    logs, limit = shrink.log_wealths, shrink.wealth_limit
    if logs is not None and limit is not None and logs[place] >= limit:
        reasons.append(
            f"the bet against it has reached ln K = {number(logs[place])}, "
            f"and the limit is {number(limit)}"
        )
    return "; ".join(reasons)


def _value(value: float, bound: float) -> str:
    """A value or a reward, to about B/10^5 however far from 0 it is."""
    return f"{round(value, 5 - math.floor(math.log10(bound))):.15g}"


def _show_play(play: Play, bound: float) -> None:
    rows = [
        [
            f"action {each.action}",
            _value(each.optimistic, bound),
            f"f{each.function}",
            number(each.width),
        ]
        for each in play.offers
    ]
    say_table([f"context {play.context}", "optimistic value", "claimed by", "width"], rows)
    words = []
    if (hidden := play.offered - len(play.offers)) > 0:
        words.append(f"{plural(hidden, 'action')} not shown, and no higher.")
    words.append(f"Plays action {play.action}")
    if play.choice != play.action:
        words.append(f"(its own choice was {play.choice})")
    regret = "" if play.regret is None else f", at regret {number(play.regret)}"
    words.append(f"and sees reward {_value(play.reward, bound)}{regret}.")
    say_wrapped(" ".join(words))

    place = "no band"
    if play.band is not None:
        low, high = (number(threshold(level, bound)) for level in (play.band, play.band - 1))
        place = f"band {play.band}, ({low}, {high}]"
    levels = "no level"
    if play.admitted_by:
        first, last = play.admitted_by
        levels = _levels(list(range(first, last + 1)))
        if (first, last) == (0, LEVELS - 1):
            levels = "every level"
    say_wrapped(f"Width {number(play.width)} is in {place}; the round goes to {levels}.")
