"""An explained round in words: a list of paragraphs and tables."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import fields
from itertools import groupby

from sools.bands import LEVELS
from sools.core.learner import Learner
from sools.definition.rules import Rules
from sools.display import Block, number, plural
from sools.explanation.walk import ExplainedRound, Play
from sools.oracle.verdict import Truth

MOST_NAMED = 30  # dropped functions listed in one round
MOST_ROWS = 25  # of the summary


def legend(learner: Learner) -> list[Block]:
    rules = learner.rules
    radius = f"A level's radius is {rules.formula}" + ", with σ² estimated" * rules.estimates
    if learner.overridden:
        radius = "Its `radius` is overridden, so the radii have no terms to show"
    elif not rules.formula:
        radius = "Its rules give no `formula`, so the radii have no terms to show"
    symbols = {"delta": "δ", "variance": "σ²", "constant": "C′" if "C′" in rules.formula else "C"}
    settings = [
        f"{symbols.get(field.name, field.name)} = {value:{'g' * isinstance(value, float)}}"
        for field in fields(rules)
        if field.repr and (value := getattr(rules, field.name)) is not None
    ]
    distance = "D(f) is the distance of f from a level's centre, and ! marks one too large."
    return [f"Settings: {', '.join(settings)}.", f"{radius}.", distance]


def drops_table(steps: Sequence[ExplainedRound]) -> Block:
    """A row for each round with a drop, or for several where they are many."""
    steps, rows = [step for step in steps if step.dropped], [["rounds", "dropped", "left", "by"]]
    size = len(steps) // MOST_ROWS + 1
    for group in (steps[start : start + size] for start in range(0, len(steps), size)):
        rounds = "-".join(dict.fromkeys(str(step.round) for step in (group[0], group[-1])))
        levels = sorted({each.level for step in group for each in step.levels if each.outside})
        left = group[-1].survivors - len(group[-1].dropped)
        bets = any(x >= (step.wealth_limit or 0) for step in group for x in step.log_wealths or ())
        causes = ", ".join([_levels(levels)] * bool(levels) + ["wealth"] * bets)
        rows.append([rounds, f"{group[0].survivors - left:,}", f"{left:,}", causes])
    return rows


def blocks_of(step: ExplainedRound, rules: Rules, truth: Truth | None) -> Iterator[Block]:
    left = step.survivors - len(step.dropped)
    change = f", then {left:,}" if step.dropped else ""
    yield from ["", f"== Round {step.round:,}: {plural(step.survivors, 'function')}{change} =="]
    yield from _level_blocks(step)
    yield from _drop_blocks(step, truth.function if truth else None)
    if step.play:
        yield from ["", *_play_blocks(step.play, rules)]


def _level_blocks(step: ExplainedRound) -> Iterator[Block]:
    def marked(value: float, rejected: bool) -> str:
        return "!" * rejected + number(value)

    names = list(dict.fromkeys(name for each in step.levels for name in each.terms if name != "W"))
    terms, distances = [], []
    for each in step.levels:
        i, radius = str(each.level), number(each.radius)
        values = [number(each.terms[name]) if name in each.terms else "" for name in names]
        terms.append([i, f"{each.rounds:,}", f"f{each.centre}", number(each.loss), *values, radius])
        distances.append([i, radius, *(marked(D, each.radius < D) for D in each.distances)])
    if step.log_wealths is not None and (limit := step.wealth_limit) is not None:
        wealths = (marked(x, x >= limit) for x in step.log_wealths)
        distances.append(["ln K", number(limit), *wealths])
    if terms:
        yield from [[["level", "rounds", "centre", "loss W", *names, "radius"], *terms], ""]
    if distances:
        yield [["level", "radius", *(f"D(f{f})" for f in step.shown)], *distances]
    if distances and (hidden := step.survivors - len(step.shown)):
        yield f"{plural(hidden, 'function')} not shown."
    if step.idle_levels:
        yield f"Active, but with no round to go on: {_levels(step.idle_levels)}."
    elif not step.levels:
        yield "No level is active."
    if step.lazy:
        yield "This round is lazy: it skips the step, so nothing is dropped."


def _levels(levels: Sequence[int]) -> str:
    """Such as "levels 1, 4-7"."""
    runs = [[i for _, i in run] for _, run in groupby(enumerate(levels), lambda p: p[1] - p[0])]
    spans = ", ".join(f"{run[0]}" + f"-{run[-1]}" * (len(run) > 1) for run in runs)
    return f"level{'s' * (len(levels) > 1)} {spans}" if levels else "no level"


def _drop_blocks(step: ExplainedRound, truth: int | None) -> Iterator[Block]:
    for place, f in enumerate(step.shown):
        name, reasons = f"f{f}" + ", the true function" * (f == truth), _reasons(step, place)
        if f in step.dropped:
            yield f"Drops {name}: {reasons or 'the run says so'}."
        elif reasons:
            yield f"Keeps {name}, though {reasons}."
    if others := sorted(set(step.dropped) - set(step.shown)):
        rest = f" and {len(others) - MOST_NAMED:,} more" * (len(others) > MOST_NAMED)
        yield f"Also drops {', '.join(f'f{f}' for f in others[:MOST_NAMED])}{rest}."
    if not step.as_reference:
        yield "This is not the step that these numbers give."
        yield "It can be legal only with another centre of the same loss, or within the tolerance."


def _reasons(step: ExplainedRound, place: int) -> str:
    """Why the rules drop the function shown at this place; empty if they keep it."""
    reasons, logs, limit = [], step.log_wealths, step.wealth_limit
    if against := [each for each in step.levels if each.distances[place] > each.radius]:
        first, others = against[0], [each.level for each in against[1:]]
        distance, radius = _apart(first.distances[place], first.radius)
        beyond = f"its distance {distance} from f{first.centre} exceeds the radius {radius}"
        reasons += [f"at level {first.level}, {beyond}"]
        reasons += [f"likewise at {_levels(others)}"] * bool(others)
    if logs is not None and limit is not None and logs[place] >= limit:
        reached = f"ln K = {number(logs[place])}, and the limit is {number(limit)}"
        reasons.append(f"the bet against it has reached {reached}")
    return "; ".join(reasons)


def _apart(*values: float) -> list[str]:
    """Two numbers, with enough digits to differ."""
    spellings = ([f"{value:.{digits}g}" for value in values] for digits in range(4, 18))
    return next(pair for pair in spellings if pair[0] != pair[1])


def _play_blocks(play: Play, rules: Rules) -> Iterator[Block]:
    def value(x: float) -> str:  # to about B/10^5, however far from 0 it is
        return f"{round(x, 5 - math.floor(math.log10(rules.B))):.15g}"

    context = "its features" if play.context is None else f"context {play.context}"
    yield [[context, "optimistic value", "claimed by", "width"]] + [
        [f"action {each.action}", value(each.optimistic), f"f{each.function}", number(each.width)]
        for each in play.offers
    ]
    hidden = play.offered - len(play.offers)
    unseen = f"{plural(hidden, 'action')} not shown, and no higher. " * (hidden > 0)
    own = f" (the optimistic choice was {play.choice})" * (play.choice != play.action)
    regret = "" if play.regret is None else f", at regret {number(play.regret)}"
    yield f"{unseen}Plays action {play.action}{own} and sees reward {value(play.reward)}{regret}."
    i, place = play.band, "no band"
    if i is not None:
        place = f"band {i}, ({number(rules.tau(i))}, {number(rules.tau(i - 1))}]"
    levels = [level for level in range(LEVELS) if rules.admits(level, play.width)]
    goal = "every level" if len(levels) == LEVELS else _levels(levels)
    yield f"Width {number(play.width)} is in {place}; the round goes to {goal}."
