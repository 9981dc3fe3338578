"""Edits of `candidate.py`: bugs that `conform` must catch, and variants that it must accept."""

# One bug a line reads best.
# ruff: noqa: E501

from functools import partial
from pathlib import Path

SOURCE = Path(__file__).with_name("candidate.py").read_text(encoding="utf-8")

KNOWN, ESTIMATED, UNKNOWN = "known-variance", "estimated-variance", "unknown-variance"
FIRST, SECOND = (KNOWN, ESTIMATED), (UNKNOWN, "betting")
LEVELLED = FIRST + SECOND
ALL = (*LEVELLED, "ols")
BETTING = ("betting",)

CENTRE = "min(G, key=level.loss.__getitem__)"
CHOICE = "scores.index(max(scores))"
ACTIVE = "i > (self.t - 1).bit_length()"
LEVELS = "for i in sorted(self.levels):"
CLIP = "max(-B, min(B, reward - column[g]))"

# name: (the learners in which it must be caught, old text, new text, …)
BUGS = {
    # The loop
    "centre over the class": (ALL, CENTRE, CENTRE.replace("G", "range(self.N)")),
    "centre from all rounds": (LEVELLED, CENTRE, "min(G, key=self.total.__getitem__)"),
    "centre never moves": (ALL, CENTRE, f"level.centre if level.centre in G else {CENTRE}"),
    "absolute loss": (ALL, "real((value - reward) ** 2)", "self.B * abs(value - reward)"),
    "clipped loss": (ALL, "real((value - reward) ** 2)", "min((value - reward) ** 2, self.B**2)"),
    "stale distances": (ALL, "level.distance = [self", "level.distance = level.distance if any(level.distance) else [self"),
    "rebuild forgets repeats": (ALL, "sum(n * (self", "sum(1 * (self"),
    "excess loss for distance": (ALL, "level.distance[g] <=", "level.loss[g] - level.loss[centre] <="),
    "levels in sequence": (LEVELLED, CENTRE, CENTRE.replace("G", "kept or G")),
    "levels in reverse sequence": (
        (KNOWN, UNKNOWN), CENTRE, CENTRE.replace("G", "kept or G"),
        LEVELS, "for i in sorted(self.levels, reverse=True):",
    ),
    "step repeated": (LEVELLED, "= self.shrunk(G)", "= (S := self.shrunk(G)) and self.shrunk(S)"),
    "never empty": ((*LEVELLED,), "= self.shrunk(G)", "= self.shrunk(G) or G"),
    "a centre is never dropped": (
        LEVELLED, "        return kept\n",
        "        return [g for g in G if g in kept or any(g == v.centre for v in self.levels.values())]\n",
    ),
    "one drop a round": (ALL, "        return kept\n", "        return sorted(kept + [g for g in G if g not in kept][1:])\n"),
    "only the first 64 are tested": (ALL, "if level.distance[g] <=", "if g >= 64 or level.distance[g] <="),
    "only touched levels are tested": ((ESTIMATED,), ACTIVE, "i not in self.last", "        self.t += 1\n", "        self.t += 1\n        self.last = self.admitting(width) if width else []\n"),
    "centre among the first 256": (ALL, CENTRE, CENTRE.replace("G", "G[:256]")),
    "points numbered in a byte": (ALL, "level.visits[x, a] = level.visits.get((x, a), 0)", "level.visits[x % 256, a] = level.visits.get((x % 256, a), 0)"),
    "visits counted up to 255": (ALL, "= level.visits.get((x, a), 0) + 1", "= min(level.visits.get((x, a), 0) + 1, 255)"),
    "no step after width 0": (LEVELLED, "= self.shrunk(G)", "= self.shrunk(G) if width else G"),
    "absolute epsilon": (ALL, "<= radius]", "<= radius + 1e-9]"),
    "mean for maximum": (ALL, "[max(self.f[g][x][a] for g in G)", "[sum(self.f[g][x][a] for g in G)"),
    "optimism over the class": (ALL, "[x][a] for g in G) for a", "[x][a] for g in range(self.N)) for a"),
    "maximum starts at zero": (ALL, "[max(self.f[g][x][a] for g in G)", "[max(0, *(self.f[g][x][a] for g in G))"),
    "choice up to an epsilon": (ALL, CHOICE, "[s >= max(scores) - 1e-5 * self.B for s in scores].index(True)"),
    "width over the class": (ALL, "for g in self.confidence_set]", "for g in range(self.N)]"),
    "learns from its own choice": (ALL, "        G, column =", "        a = self.act(x)\n        G, column ="),
    # Levels and filters
    "uncapped width": (LEVELLED, "min(real(max(seen) - min(seen)), self.B)", "max(seen) - min(seen)"),
    "filter by the chosen action": (LEVELLED, "= self.width(x, a), real", "= self.width(x, self.act(x)), real"),
    "filter by the class's width": (LEVELLED, "self.admitting(width):", "self.admitting(min(max(column) - min(column), self.B)):"),
    "strict threshold": (FIRST, "if width <= self.B / 2**i]", "if width < self.B / 2**i or not i]"),
    "threshold with an epsilon": (FIRST, "if width <= self.B / 2**i]", "if width <= self.B / 2**i * (1 + 1e-9)]"),
    "bands for thresholds": (FIRST, "if width <= self.B / 2**i]", "if self.B / 2**(i + 1) < width <= self.B / 2**i]"),
    "no level 0": (FIRST, "for i in range(14)", "for i in range(1, 14)"),
    "bands closed below": (SECOND, "/ 2**i < width <= self.B", "/ 2**i <= width <= self.B"),
    "bands with no lower edge": (SECOND, "self.B / 2**i < width <=", "width <="),
    "width 0 falls in band 1": (SECOND, "        return [i for i in range(1, 14)", "        return [1] if not width else [i for i in range(1, 14)"),
    "thresholds ignore the bound": (SECOND, "self.B / 2**i < width <= self.B /", "1 / 2**i < width <= 1 /"),
    "no backfill": (LEVELLED, "in self.admitting(width):", "in [i for i in self.admitting(width) if i <= (self.t - 1).bit_length()]:"),
    "natural logarithm for depth": ((KNOWN,), ACTIVE, "i > log(self.t) + 1"),
    "seven levels at most": ((KNOWN, ESTIMATED, UNKNOWN), ACTIVE, "i > 6"),
    "eight levels at most": ((KNOWN, UNKNOWN), ACTIVE, "i > 7"),
    # Radii
    "size of the set for N": (ALL, "B, N = self.B, self.N", "B, N = self.B, len(self.confidence_set)"),
    "a floor on delta": (ALL, "real(bound), delta,", "real(bound), max(delta, 1e-9),"),
    "ols 1% wide": (("ols",), "8 * B * B", "8.08 * B * B"),
    "ols 1% narrow": (("ols",), "8 * B * B", "7.92 * B * B"),
    "ols bound unsquared": (("ols",), "8 * B * B", "8 * B"),
    "variance term 1% wide": (FIRST, "9 * self.variance", "9.09 * self.variance"),
    "threshold term 1% narrow": (FIRST, "+ B * B / 2**i", "+ 0.99 * B * B / 2**i"),
    "variance capped": ((KNOWN,), "else variance", "else min(variance, bound**2)"),
    "level share off by one": (FIRST, "N * (i + 1) * (i + 2)", "N * (i + 1) * (i + 1)"),
    "delta not halved": ((ESTIMATED, "betting"), "self.delta / 2 if", "self.delta if"),
    "tau of the wrong level": (SECOND, "= B / 2 ** (i - 1), inf", "= B / 2**i, inf"),
    "margin 1% wide": (SECOND, "margin = 2 * tau", "margin = 2.02 * tau"),
    "loss term 1% narrow": (SECOND, "W / 2**k", "0.99 * W / 2**k"),
    "k from 1": (SECOND, "range(60)", "range(1, 60)"),
    "k under 3": (SECOND, "range(60)", "range(3)"),
    "k under 6": ((UNKNOWN,), "range(60)", "range(6)"),
    "k under the level": (SECOND, "range(60)", "range(i + 1)"),
    "no share for k": (SECOND, "(k + 1) * (k + 2)", "2"),
    "W over the class": (SECOND, "(i, level.loss[centre])", "(i, min(level.loss))"),
    "W from all rounds": (SECOND, "(i, level.loss[centre])", "(i, self.total[centre])"),
    # The variance estimate
    "estimate may rise": ((ESTIMATED,), "min(self.variance, real", "min(self.B**2, real"),
    "estimate starts unbounded": ((ESTIMATED,), "self.B**2 if name", "inf if name"),
    "estimate divides by t": ((ESTIMATED,), "margin) / (self.t - 1)", "margin) / self.t"),
    "estimate over the class": ((ESTIMATED,), "least = min(self.total[g] for g in G)", "least = min(self.total)"),
    "estimate 1% low": ((ESTIMATED,), "1.6 * (least", "1.584 * (least"),
    "estimate with N for 2N": ((ESTIMATED,), "log(2 * self.N /", "log(self.N /"),
    "estimate a round late": ((ESTIMATED,), "min(self.total[g] for g in G)\n            margin", "min(self.total[g] - errors[g] for g in G)\n            margin"),
    "rounds of width 0 skipped": ((ESTIMATED, "betting"), "real(loss + error)", "loss + error * (width > 0)"),
    # The wealth test
    "wealth limit 1% high": (BETTING, "< log(2 / self.delta)", "< 1.01 * log(2 / self.delta)"),
    "wealth drops before centres": (BETTING, "        kept = G\n", "        kept = G = [g for g in G if self.wealth[g] < log(2 / self.delta)]\n        if not G:\n            return G\n"),
    "no clip above": (BETTING, CLIP, "max(-B, reward - column[g])"),
    "no clip below": (BETTING, CLIP, "min(B, reward - column[g])"),
    "V over the class": (BETTING, "(B * B + V)", "(B * B + min(self.total))"),
    "v divides by t + 1": (BETTING, "V) / self.t)", "V) / (self.t + 1))"),
    "weights divide by v": (BETTING, "/ (2 * v)", "/ v"),
    "weights over the class": (BETTING, "(2 * v))) for g in G}", "(2 * v))) for g in range(self.N)}"),
    "weights underflow": (BETTING, "real(exp((V - self.total[g]) / (2 * v)))", "exp(-self.total[g] / (2 * v)) or 1e-320"),
    "stake without the bound": (BETTING, "v + B * abs", "v + max(B, 1) * abs"),
    "wealth has a floor": (BETTING, "real(self.wealth[g] + gain)", "max(self.wealth[g] + gain, -3)"),
    "bets with the reward known": (BETTING, "            self.bet(column, reward)\n", "            kept = self.total\n            self.total = [a + b for a, b in zip(kept, errors)]\n            self.bet(column, reward)\n            self.total = kept\n"),
    # State that outlives a case
    "radius cached across cases": (("ols",), "return 8 * B * B * log(N / self.delta)", "return Level.__init__.__dict__.setdefault((B, N), 8 * B * B * log(N / self.delta))"),
}  # fmt: skip

# name: (tolerance, old text, new text, …)
LEGAL = {
    "highest ties": (
        1e-9, CENTRE, CENTRE.replace("G", "G[::-1]"),
        CHOICE, "len(scores) - 1 - scores[::-1].index(max(scores))",
    ),
    "random ties": (
        1e-9, CENTRE, "min(G, key=lambda g: (level.loss[g], chance()))",
        CHOICE, "max(range(len(scores)), key=lambda a: (scores[a], chance()))",
        "real = float", "import random\nreal, chance = float, random.Random(0).random",
    ),
    "single precision": (
        1e-4, "real = float",
        "import array\ncell = array.array('f', [0])\ndef real(x):\n    cell[0] = x\n    return cell[0]",
    ),
    "expanded squares, summed backwards": (
        1e-9, "real((value - reward) ** 2)", "value * value - 2 * value * reward + reward * reward",
        "visits = level.visits.items()", "visits = reversed(level.visits.items())",
    ),
    "levels kept from their first round, deepest first": (
        1e-9, ACTIVE, "False", LEVELS, "for i in sorted(self.levels, reverse=True):",
    ),
    "answers all at the end": (1e-9, "in answers(sys.stdin):", "in list(answers(sys.stdin)):"),
}  # fmt: skip


def edited(*edits):
    source = SOURCE
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        if source.count(old) != 1:
            raise LookupError(f"{old!r} occurs {source.count(old)} times")
        source = source.replace(old, new)
    return source


def factory(algorithm, *edits):
    namespace = {"__name__": "variant"}
    exec(edited(*edits), namespace)
    return partial(namespace["Candidate"], algorithm)
