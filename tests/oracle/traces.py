"""Traces for the judge's tests: stored, written by hand, or from a program that rounds."""

import io
import json
from pathlib import Path
from random import Random

import numpy as np

from sools.formats.trace import as_header
from sools.oracle import check_trace
from sools.oracle.verdict import Undecided

DATA = Path(__file__).parents[1] / "data"


def header(values, algorithm="known-variance", **rest):
    settings = {"algorithm": algorithm, "bound": 1, "delta": 0.9, "variance": 0, "values": values}
    return {"format": "sools-trace", "version": 1} | settings | rest


def played(reward, *eliminated, context=0, action=0, **rest):
    line = {"context": context, "action": action, "reward": reward}
    return line | {"eliminated": eliminated} | rest


def text(lines):
    return "".join(json.dumps(line) + "\n" for line in lines)


def judged(lines, tolerance=1e-9, **options):
    return check_trace(io.StringIO(text(lines)), tolerance, **options)


class Pipe(io.StringIO):
    def seekable(self):
        return False


def piped(lines, tolerance=1e-9, **options):
    return check_trace(Pipe(text(lines)), tolerance, **options)


def without(key, lines):
    return [{name: value for name, value in line.items() if name != key} for line in lines]


def stored(name):
    return list(map(json.loads, (DATA / "traces" / name).read_text().splitlines()))


def printed(lines, spell):
    """The lines, with every float passed through `spell`."""
    return json.loads(json.dumps(lines), parse_float=lambda digits: float(spell(float(digits))))


def problem(algorithm, seed, bound=0.3, offset=0.0, size=12, grid=None, sigma=0.1):
    """A header whose functions lie at many distances from the first."""
    random = Random(seed).random
    snap = (lambda x: round(x * grid) / grid) if grid else (lambda x: x)
    truth = [[random() / 4, random() / 4] for _ in range(3)]
    values = [
        [
            [bound * (offset + snap(v + (f > 0) * (random() - 0.5) / 1.4**f)) for v in row]
            for row in truth
        ]
        for f in range(size)
    ]
    return header(values, algorithm, bound=bound, delta=0.05, variance=(sigma * bound) ** 2)


def program(settings, rounds, real=np.float64, seed=0, stretch=1.0, limit=1.0):
    """The trace of a learner that keeps every number as a `real`.

    `stretch` and `limit` are errors: factors on its radii and on its limit of wealth.
    """
    rules = as_header(settings).learner().rules
    values, B = np.array(settings["values"], dtype=real), real(settings["bound"])
    G, N, random = np.arange(rules.N), rules.N, Random(seed).random
    single = type(rules)(**vars(rules) | {"B": B})  # so that the thresholds are rounded too
    losses, gaps = np.zeros((20, N), real), np.zeros((20, N, N), real)
    total, wealth, variance = np.zeros(N, real), np.zeros(N, real), rules.first_variance()
    lines, used = [settings], set()
    for t in range(1, rounds + 1):
        outside = wealth[G] >= limit * np.log(2 / rules.delta)
        for i in used.intersection(rules.levels(t)):
            centre = G[losses[i, G].argmin()]
            radius = stretch * rules.radius(i, t, float(losses[i, centre]), variance)
            outside |= gaps[i, centre, G] > real(radius)
        eliminated, G = G[outside].tolist(), G[~outside]
        if not len(G):
            return [*lines, {"eliminated": eliminated}]
        context = int(3 * random())
        action = int(values[G, context].max(axis=0).argmax())
        column = values[:, context, action]
        noise = settings["variance"] ** 0.5 * (1 if random() < 0.5 else -1)
        reward = settings["values"][0][context][action] + noise
        width, errors = min(np.ptp(column[G]), B), real(reward) - column
        lines.append(
            played(reward, *eliminated, context=context, action=action, width=float(width))
        )
        if rules.bets:
            v = (B * B + total[G].min()) / real(t)
            weights = np.exp((total[G].min() - total[G]) / (2 * v))
            edges = weights @ column[G] / weights.sum() - column[G]
            wealth[G] += np.log1p(edges / (v + B * abs(edges)) * errors[G].clip(-B, B))
        admitting = [i for i in range(20) if single.admits(i, width)]
        used.update(admitting)
        total += errors**2
        losses[admitting] += errors**2
        gaps[admitting] += np.subtract.outer(column, column) ** 2
        if rules.estimates:
            variance = min(variance, rules.estimate(t + 1, float(total[rules.fitted(G)].min())))
    return lines


PRINTERS = {
    "%g": lambda x: f"{x:g}",
    "15 digits": lambda x: f"{x:.15g}",
    "ten decimals": lambda x: f"{x:.10f}",
    "shortest single": lambda x: str(np.float32(x)),
}


def outcome(lines, tolerance=1e-9, judge=judged):
    try:
        return "ok" if judge(lines, tolerance).ok else "violation"
    except Undecided:
        return "undecided"
