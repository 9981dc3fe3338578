"""What went into the sums behind a drop. On a knife's edge, a mistake with any of it shows."""

import math
from collections import Counter
from collections.abc import Iterator

from sools.core import radii
from sools.core.learners import EstimatedVariance
from sools.core.levels import band, threshold
from sools.oracle.hard.history import History
from sools.theory.reading import WEALTH, best_k


def ingredients(history: History, level: int, function: int) -> Iterator[str]:
    """Names for the past of a drop that this level, or the wealth test, alone decides."""
    if level == WEALTH:
        yield from _stakes(history, function)
    else:
        yield from _radius(history, level, function)
        yield from _filter(history, level, function)
    yield from _rounds(history, function)


def _power_below(value: float, base: int) -> int:
    return int(base ** int(math.log(max(value, 1), base)))


def _radius(history: History, level: int, function: int) -> Iterator[str]:
    learner = history.learner
    yield f"level {level}"
    if k := best_k(learner, level):
        yield f"k = {k}"
    if isinstance(learner, EstimatedVariance):
        loss = "a" if learner.regressions.least_loss(0) > 1 else "little"
        yield f"an estimate {_estimate(learner)} at level {min(level, 2)}, with {loss} loss"
    centre, since = history.centres[level]
    gaps = abs(history.values[function] - history.values[centre])
    # Every round counts, the oldest too, so a rebuild that forgets any of them shows.
    if since > 70 and all(
        level in learner.filter(w) and gaps[z] > w / 4 for z, _, w in history.past
    ):
        yield f"a centre that moved after {_power_below(since / 1.1, 4)} rounds"


def _estimate(learner: EstimatedVariance) -> str:
    least_loss, log = learner.regressions.least_loss(0), learner.estimate_log
    latest = radii.variance_estimate(least_loss, learner.round - 1, 1.0, log)
    if learner.variance == 1:
        return "at its start"
    if latest == learner.variance:
        return "falling"
    return "held" if latest > 1.1 * learner.variance else "nearly level"


def _filter(history: History, level: int, function: int) -> Iterator[str]:
    """The kinds of round, admitted or not, that tell the function from the centre."""
    learner, values, centre = history.learner, history.values, history.centres[level][0]
    for point, reward, width in history.past:
        if values[function, point] == values[centre, point]:
            continue
        admitted = level in learner.filter(width)
        side = "a wider" if width > threshold(level, 1) else "a narrower"
        side = "an admitted" if admitted else side
        exact = width == threshold(band(width, 1) - 1, 1)
        yield f"{side} round {'on' if exact else 'off'} a threshold"
        if admitted != (level in learner.filter(learner.width(point, 0))):
            yield f"{side} round whose width has since crossed a threshold"
        if admitted and width == 1:
            yield "an admitted round of width B"
        if admitted and abs(reward - values[centre, point]) > 1:
            yield "a reward more than B from the centre"
        if admitted and abs(reward - values[learner.survivors.indices, point]).min() > 1.1:
            yield "a reward more than B from every survivor"
    admitted_past = history.admitted(level)
    widest = max(width for _, _, width in admitted_past)
    faint = Counter({key: n for key, n in admitted_past.items() if key[2] <= widest / 128})
    if history.distances(faint, centre)[function] > 1e-4 * widest:
        yield "admitted rounds 128 times narrower than others"
    losses = history.losses(admitted_past)
    if losses.min() < 0.8 * losses[centre]:
        yield f"a dropped function that fits level {min(level, 1)} or deeper better"


def _stakes(history: History, function: int) -> Iterator[str]:
    learner = history.learner
    if history.poorest[function] < -0.5:
        yield f"a wealth once under e^-{_power_below(-history.poorest[function], 3)}"
    if any(0 < width <= 1 / learner.round for _, _, width in history.past):
        yield "bets in a band that is not active"
    losses = history.losses(history.past)[learner.survivors.indices]
    variance = (1 + losses.min()) / learner.round
    if len(losses) > 2:
        lightest = min((losses.max() - losses.min()) / (2 * variance), 20)
        yield f"bets among three or more, with weights down to e^-{_power_below(lightest, 4)}"
    if history.last_width > 8 * variance:
        yield f"a width {_power_below(history.last_width / variance, 4)} times the variance"
    if variance < 1 / 32:
        yield f"a variance under 1/{_power_below(1 / variance, 6)}"


def _rounds(history: History, function: int) -> Iterator[str]:
    learner, values = history.learner, history.values
    indices = learner.survivors.indices
    yield f"at least {_power_below(learner.round, 4)} rounds"
    if learner.round > 2048:
        yield "more than 2048 rounds"
    if len(indices) < len(values):
        yield f"{min(len(values) - len(indices), 2)} earlier drops"
    if history.best_was_dropped:
        yield "the drop of the function that then fitted best"
    losses = history.losses(history.past)
    if losses.min() + 0.25 < 0.8 * losses[indices].min():
        yield "a dropped function that fits all rounds better"
        if isinstance(learner, EstimatedVariance) and _estimate(learner) == "falling":
            yield "an estimate falling while a dropped function fits better"
    for (point, reward, width), rounds in history.past.items():
        error = reward - values[function, point]
        if width == 0 and rounds > 1:
            yield f"rounds of width 0 {'with' if abs(error) > 0.25 else 'without much'} loss"
        elif width and abs(error) > 1.1:
            yield f"a reward more than B {'above' if error > 0 else 'below'} the function"
