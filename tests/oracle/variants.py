"""Edits of `candidate.py`: bugs that `conform` must catch, and variants that it must accept."""

# One bug a line reads best.
# ruff: noqa: E501

from functools import partial
from pathlib import Path

SOURCE = Path(__file__).with_name("candidate.py").read_text(encoding="utf-8")

KNOWN, ESTIMATED, UNKNOWN = "known-variance", "estimated-variance", "unknown-variance"
PAPER = P_KNOWN, P_ESTIMATED, P_UNKNOWN = tuple(f"paper-{n}" for n in (KNOWN, ESTIMATED, UNKNOWN))
OUR_FIRST, OUR_SECOND, P_FIRST = (KNOWN, ESTIMATED), (UNKNOWN, "betting"), (P_KNOWN, P_ESTIMATED)
FIRST, SECOND = OUR_FIRST + P_FIRST, (*OUR_SECOND, P_UNKNOWN)
LEVELLED = FIRST + SECOND
ALL = (*LEVELLED, "ols")
BETTING = ("betting",)

CENTRE = "min(G, key=level.loss.__getitem__)"
CHOICE = "scores.index(max(scores))"
ACTIVE = "i > (self.t - 1).bit_length()"
LEVELS = "for i in sorted(self.levels):"
STEP = "        self.confidence_set = self.shrunk(G)\n"
TICK = "        self.t += 1\n"
START = "        self.levels = {}\n"
RADIUS = "real(self.radius(i, level.loss[centre]))"
SEARCH = "for k in range(60):"
BEST = "            best = min(best, W / 2**k + margin)\n"
NOTED = "            if W / 2**k + margin < best:\n                best, self.k[{}] = W / 2**k + margin, k\n"
KS = START + "        self.k = [0] * 20\n"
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
        (KNOWN, UNKNOWN, P_KNOWN, P_UNKNOWN), CENTRE, CENTRE.replace("G", "kept or G"),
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
    "only touched levels are tested": ((ESTIMATED, P_ESTIMATED), ACTIVE, "i not in self.last", "        self.t += 1\n", "        self.t += 1\n        self.last = self.admitting(width) if width else []\n"),
    "centre among the first 256": (ALL, CENTRE, CENTRE.replace("G", "G[:256]")),
    "points numbered in a byte": (ALL, "level.visits[x, a] = level.visits.get((x, a), 0)", "level.visits[x % 256, a] = level.visits.get((x % 256, a), 0)"),
    "visits counted up to 255": (ALL, "= level.visits.get((x, a), 0) + 1", "= min(level.visits.get((x, a), 0) + 1, 255)"),
    "no step after width 0": (LEVELLED, "= self.shrunk(G)", "= self.shrunk(G) if width else G"),
    "absolute epsilon": (ALL, "<= radius]", "<= radius + 1e-9]"),
    "mean for maximum": (ALL, "[max(self.f[g][x][a] for g in G)", "[sum(self.f[g][x][a] for g in G)"),
    "optimism over the class": (ALL, "[x][a] for g in G) for a", "[x][a] for g in range(self.N)) for a"),
    "maximum starts at zero": (ALL, "[max(self.f[g][x][a] for g in G)", "[max(0, *(self.f[g][x][a] for g in G))"),
    "choice up to an epsilon": (ALL, CHOICE, "[s >= max(scores) - 1e-5 * self.B for s in scores].index(True)"),
    "only 256 actions": (ALL, CHOICE, "scores.index(max(scores[:256]))"),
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
    "natural logarithm for depth": ((KNOWN, P_UNKNOWN), ACTIVE, "i > log(self.t) + 1"),
    "seven levels at most": ((KNOWN, ESTIMATED, UNKNOWN, P_UNKNOWN), ACTIVE, "i > 6"),
    "eight levels at most": ((KNOWN, UNKNOWN, P_UNKNOWN), ACTIVE, "i > 7"),
    # Radii
    "size of the set for N": (ALL, "B, N = self.B, self.N", "B, N = self.B, len(self.confidence_set)"),
    "a floor on delta": (ALL, "real(bound), delta,", "real(bound), max(delta, 1e-9),"),
    "ols 1% wide": (("ols",), "8 * B * B", "8.08 * B * B"),
    "ols 1% narrow": (("ols",), "8 * B * B", "7.92 * B * B"),
    "ols bound unsquared": (("ols",), "8 * B * B", "8 * B"),
    "variance term 1% wide": (OUR_FIRST, "9 * self.variance", "9.09 * self.variance"),
    "threshold term 1% narrow": (OUR_FIRST, "+ B * B / 2**i", "+ 0.99 * B * B / 2**i"),
    "variance capped": ((KNOWN, P_KNOWN), "else variance", "else min(variance, bound**2)"),
    "level share off by one": (OUR_FIRST, "N * (i + 1) * (i + 2)", "N * (i + 1) * (i + 1)"),
    "delta not halved": ((ESTIMATED, "betting"), "self.delta / 2 if", "self.delta if"),
    "tau of the wrong level": (OUR_SECOND, "= B / 2 ** (i - 1), inf", "= B / 2**i, inf"),
    "margin 1% wide": (OUR_SECOND, "margin = 2 * tau", "margin = 2.02 * tau"),
    "loss term 1% narrow": (OUR_SECOND, "W / 2**k", "0.99 * W / 2**k"),
    "k from 1": (OUR_SECOND, "range(60)", "range(1, 60)"),
    "k under 3": (OUR_SECOND, "range(60)", "range(3)"),
    "k under 6": ((UNKNOWN,), "range(60)", "range(6)"),
    "k under the level": (OUR_SECOND, "range(60)", "range(i + 1)"),
    "no share for k": (OUR_SECOND, "(k + 1) * (k + 2)", "2"),
    "W over the class": (SECOND, "(i, level.loss[centre])", "(i, min(level.loss))"),
    "W from all rounds": (SECOND, "(i, level.loss[centre])", "(i, self.total[centre])"),
    # The variance estimate
    "estimate may rise": ((ESTIMATED,), "min(self.variance, real", "min(self.B**2, real"),
    "estimate starts unbounded": ((ESTIMATED, P_ESTIMATED), "self.B**2 if name", "inf if name"),
    "estimate divides by t": ((ESTIMATED,), "margin) / (self.t - 1)", "margin) / self.t"),
    "estimate over the class": ((ESTIMATED,), "least = min(self.total[g] for g in G)", "least = min(self.total)"),
    "estimate 1% low": ((ESTIMATED,), "1.6 * (least", "1.584 * (least"),
    "estimate with N for 2N": ((ESTIMATED,), "log(2 * self.N /", "log(self.N /"),
    "estimate a round late": ((ESTIMATED,), "min(self.total[g] for g in G)\n            margin", "min(self.total[g] - errors[g] for g in G)\n            margin"),
    "rounds of width 0 skipped": ((ESTIMATED, P_ESTIMATED, "betting"), "real(loss + error)", "loss + error * (width > 0)"),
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
    "wealth as a product": (BETTING, "real(self.wealth[g] + gain)", "log(K) if (K := exp(self.wealth[g]) * exp(gain)) else -inf"),
    "wealth as a single-precision product": (BETTING, "real(self.wealth[g] + gain)", "-inf if self.wealth[g] < -103 else self.wealth[g] + gain"),
    "stakes capped": (BETTING, "log1p(stake *", "log1p(max(-0.99 / B, min(0.99 / B, stake)) *"),
    "a factor has a floor": (BETTING, "real(self.wealth[g] + gain)", "self.wealth[g] + max(gain, log(0.01))"),
    "light weights ignored": (BETTING, "(2 * v))) for g in G}", "(2 * v))) for g in G if self.total[g] - V < 16 * v}"),
    "v is capped": (BETTING, "real((B * B + V) / self.t)", "min(B * B, (B * B + V) / self.t)"),
    "v has a floor": (BETTING, "real((B * B + V) / self.t)", "max(B * B / 1000, (B * B + V) / self.t)"),
    "wealth restarts after a drop": (BETTING, STEP, STEP + "        if self.confidence_set != G:\n            self.wealth = [0.0] * self.N\n"),
    "wealth never empties the set": (BETTING, "< log(2 / self.delta)]", "< log(2 / self.delta)] or kept[:1]"),
    "the best fit is safe from the wealth test": (BETTING, "< log(2 / self.delta)]", "< log(2 / self.delta) or self.total[g] == min(self.total[h] for h in G)]"),
    # Shortcuts of fast programs
    "backfill with today's widths": (
        LEVELLED, START, START + "        self.past = []\n",
        "in self.admitting(width):", "in [i for i in self.admitting(width) if i <= (self.t - 1).bit_length()]:",
        TICK, """        self.past.append((x, a, reward))
        if (new := self.t.bit_length()) > (self.t - 1).bit_length():
            level = self.levels[new] = Level(self.N)
            for y, b, r in self.past:
                if new in self.admitting(self.width(y, b)):
                    level.visits[y, b] = level.visits.get((y, b), 0) + 1
                    level.loss = [loss + (f[y][b] - r) ** 2 for loss, f in zip(level.loss, self.f)]
""" + TICK,
    ),
    "centre known by its position": (ALL, "if centre != level.centre:", "if G.index(centre) != vars(level).get('place'):\n                level.place = G.index(centre)"),
    "centre's position not remapped": (
        ALL, STEP, STEP + """        for level in self.levels.values():
            if level.centre in G and G.index(level.centre) < len(self.confidence_set):
                level.centre = self.confidence_set[G.index(level.centre)]
            else:
                level.centre = None
""",
    ),
    "position not remapped, compacting at half": (
        ALL, START, START + "        self.slots = list(range(self.N))\n",
        STEP, STEP + """        if 2 * len(G := self.confidence_set) <= len(self.slots):
            for level in self.levels.values():
                place = self.slots.index(level.centre) if level.centre in self.slots else len(G)
                level.centre = G[place] if place < len(G) else None
            self.slots = G
""",
    ),
    "a dropped centre stays until its level's next round": (LEVELLED, CENTRE, f"{CENTRE} if level.centre is None or i in self.last else level.centre", TICK, TICK + "        self.last = self.admitting(width)\n"),
    "centre moves only for a clear lead": (ALL, CENTRE, "min(G, key=lambda g: level.loss[g] - 1e-6 * self.B**2 * (g == level.centre))"),
    "distances kept for a centre that returns": (ALL, "level.distance = [self.between(level, g, centre) for g in range(self.N)]", "level.distance = vars(level).setdefault(centre, [self.between(level, g, centre) for g in range(self.N)])"),
    "visits counted up to 4,096": (ALL, "= level.visits.get((x, a), 0) + 1", "= min(level.visits.get((x, a), 0) + 1, 4096)"),
    "only the deepest admitting level": (FIRST, "in self.admitting(width):", "in self.admitting(width)[-1:]:"),
    "band by a rounded logarithm": (SECOND, "self.B / 2**i < width <= self.B / 2 ** (i - 1)", "width and i == 1 + int(1e-9 - log(width / self.B, 2))"),
    "levels from 2 down ignored": (LEVELLED, ACTIVE, "i > 1"),
    "five levels at most": (LEVELLED, ACTIVE, "i > 4"),
    "k starts from any level's last": (OUR_SECOND, START, KS, SEARCH, "for k in range(self.k[0], 60):", BEST, NOTED.format(0)),
    "k starts from the level above": (OUR_SECOND, START, KS, SEARCH, "for k in range(self.k[i - 1], 60):", BEST, NOTED.format("i")),
    "k rises by one a round": (OUR_SECOND, START, KS, SEARCH, "for k in range(self.k[i] + 2):", BEST, NOTED.format("i")),
    "k of the round before": (OUR_SECOND, RADIUS, "self.radius(i, level.loss[centre], vars(level).get('k', 0))\n            self.radius(i, level.loss[centre])\n            level.k = self.k[i]", "def radius(self, i, W):", "def radius(self, i, W, only=None):", START, KS, SEARCH, "for k in range(60) if only is None else [only]:", BEST, NOTED.format("i")),
    "radius kept until the level's next round": (
        (*PAPER, ESTIMATED, *OUR_SECOND), TICK, TICK + "        self.last = self.admitting(width) if width else []\n",
        RADIUS, f"level.beta = {RADIUS} if i in self.last or 'beta' not in vars(level) else level.beta",
    ),
    "radius kept until the level admits a round": (
        (*P_FIRST, ESTIMATED), TICK, TICK + "        self.last = self.admitting(width)\n",
        RADIUS, f"level.beta = {RADIUS} if i in self.last or 'beta' not in vars(level) else level.beta",
    ),
    "absolute epsilon in the centre": (ALL, CENTRE, "min(G, key=lambda g: level.loss[g] - 1e-12 * (g == level.centre))"),
    "absolute epsilon in the choice": (ALL, CHOICE, "[s >= max(scores) - 1e-12 for s in scores].index(True)"),
    "absolute epsilon in the stake": (BETTING, "(v + B * abs", "(v + 1e-14 + B * abs"),
    "logarithm in single precision": (ALL, "real = float", "import array, math\nreal, log = float, lambda x: array.array('f', [math.log(x)])[0]"),
    "threshold with an absolute epsilon": (FIRST, "if width <= self.B / 2**i]", "if width <= self.B / 2**i + 1e-14]"),
    "filter by the width before the drops": (
        LEVELLED, "        self.t, self.lazy", "        self.before = self.confidence_set\n        self.t, self.lazy", TICK, TICK + "        self.before = G\n",
        "self.admitting(width):", "self.admitting(min(max(seen := [column[g] for g in self.before]) - min(seen), self.B)):",
    ),
    "inactive levels not compacted": (
        LEVELLED, STEP, STEP + """        for i, level in self.levels.items():
            if i > (self.t - 1).bit_length():
                for g, loss in zip(self.confidence_set, [level.loss[g] for g in G]):
                    level.loss[g] = loss
""",
    ),
    # Misreadings of the paper
    "t counts rewards": (PAPER, "t, threshold = self.t,", "t, threshold = self.t - 1,"),
    "t is a round ahead": (PAPER, "t, threshold = self.t,", "t, threshold = self.t + 1,"),
    "t counts the level's rounds": (PAPER, "t, threshold = self.t,", "t, threshold = 1 + sum(self.levels[i].visits.values()),"),
    "t rounded up to a power of two": (PAPER, "t, threshold = self.t,", "t, threshold = 2 ** (self.t - 1).bit_length(),"),
    "t left out": (PAPER, "t, threshold = self.t,", "t, threshold = 1,"),
    "upper threshold": (PAPER, "B * 0.5**i", "B * 0.5 ** (i - 1)"),
    "threshold without B": (PAPER, "B * 0.5**i", "0.5**i"),
    "logarithms to base 2": (PAPER, "real = float", "from math import log2 as log\nreal = float"),
    "constant ignored": ((P_ESTIMATED, P_UNKNOWN), '"paper-"), constant', '"paper-"), 8 if "unknown" in name else 6.4'),
    "constant at least the proved one": ((P_ESTIMATED, P_UNKNOWN), '"paper-"), constant', '"paper-"), max(constant, 8 if "unknown" in name else 6.4)'),
    "constant at most the proved one": ((P_ESTIMATED, P_UNKNOWN), '"paper-"), constant', '"paper-"), min(constant, 8 if "unknown" in name else 6.4)'),
    "constant read as an integer": ((P_ESTIMATED, P_UNKNOWN), '"paper-"), constant', '"paper-"), int(constant)'),
    "i + 1 unsquared": (P_FIRST, "* (i + 1) ** 2", "* (i + 1)"),
    "our share of a level": (P_FIRST, "* (i + 1) ** 2", "* (i + 1) * max(1, i)"),
    "2 and 4 swapped": (P_FIRST, '(2 if self.name == "known-variance" else 4)', '(4 if self.name == "known-variance" else 2)'),
    "sigma for its square": (P_FIRST, "16 * self.variance", "16 * B * sqrt(self.variance)"),
    "the paper's variance term 1% wide": (P_FIRST, "16 * self.variance", "16.16 * self.variance"),
    "the paper's threshold term 1% narrow": (P_FIRST, "(4 * threshold", "(3.96 * threshold"),
    "the paper's estimate over the survivors": ((P_ESTIMATED,), "V, ell = min(self.total)", "V, ell = min(self.total[g] for g in G)"),
    "dropped functions' losses frozen": ((P_ESTIMATED,), "for loss, error in zip(self.total, errors, strict=True)]", "if g in G else loss for g, (loss, error) in enumerate(zip(self.total, errors))]"),
    "the paper's estimate may rise": ((P_ESTIMATED,), "min(estimate, self.variance)", "min(estimate, self.B**2)"),
    "the paper's estimate divides by t": ((P_ESTIMATED,), "ell) / (self.t - 1)", "ell) / self.t"),
    "the paper's estimate with t − 1": ((P_ESTIMATED,), "log(2 * self.t *", "log(2 * (self.t - 1) *"),
    "the paper's estimate with the survivors for N": ((P_ESTIMATED,), "self.t * self.N /", "self.t * len(G) /"),
    "the paper's estimate without the 2": ((P_ESTIMATED,), "(2 * V +", "(V +"),
    "the paper's estimate with B unsquared": ((P_ESTIMATED,), "self.B**2 * ell", "self.B * ell"),
    "the paper's estimate a round late": ((P_ESTIMATED,), "V, ell = min(self.total)", "V, ell = min(a - b for a, b in zip(self.total, errors))"),
    "every level active from the start": ((P_UNKNOWN,), ACTIVE, "False"),
    "depth rounded down": ((P_UNKNOWN,), ACTIVE, "i >= self.t.bit_length()"),
    "depth a round early": ((P_UNKNOWN,), ACTIVE, "i > self.t.bit_length()"),
    "i + 1 for i": ((P_UNKNOWN,), "2 * i**2", "2 * (i + 1) ** 2"),
    "i unsquared": ((P_UNKNOWN,), "2 * i**2", "2 * i"),
    "L outside the root": ((P_UNKNOWN,), "sqrt(W * L)", "sqrt(W) * L"),
    "root 1% narrow": ((P_UNKNOWN,), "sqrt(W * L)", "0.99 * sqrt(W * L)"),
    "constant on the root alone": ((P_UNKNOWN,), "+ B * L)", "+ 8 / self.C * B * L)"),
    "the misprinted distance": (
        SECOND, "level.distance[g] <= radius",
        "sum(self.between(self.levels[j], g, centre) for j in self.levels if j > i) <= radius",
    ),
    "distance over the band and all below": (
        SECOND, "level.distance[g] <= radius",
        "level.distance[g] + sum(self.between(self.levels[j], g, centre) for j in self.levels if j > i) <= radius",
    ),
    # State that outlives a case
    "radius cached across cases": (("ols",), "return 8 * B * B * log(N / self.delta)", "return Level.__init__.__dict__.setdefault((B, N), 8 * B * B * log(N / self.delta))"),
}  # fmt: skip

# name: (learners, tolerance, old text, new text, …)
LEGAL = {
    "highest ties": (
        ALL, 1e-9, CENTRE, CENTRE.replace("G", "G[::-1]"),
        CHOICE, "len(scores) - 1 - scores[::-1].index(max(scores))",
    ),
    "random ties": (
        ALL, 1e-9, CENTRE, "min(G, key=lambda g: (level.loss[g], chance()))",
        CHOICE, "max(range(len(scores)), key=lambda a: (scores[a], chance()))",
        "real = float", "import random\nreal, chance = float, random.Random(0).random",
    ),
    "single precision": (
        ALL, 1e-4, "real = float",
        "import array\ncell = array.array('f', [0])\ndef real(x):\n    cell[0] = x\n    return cell[0]",
    ),
    "expanded squares, summed backwards": (
        ALL, 1e-9, "real((value - reward) ** 2)", "value * value - 2 * value * reward + reward * reward",
        "visits = level.visits.items()", "visits = reversed(level.visits.items())",
    ),
    "levels kept from their first round, deepest first": (
        tuple(name for name in ALL if name != P_UNKNOWN), 1e-9, ACTIVE, "False", LEVELS, "for i in sorted(self.levels, reverse=True):",
    ),
    "k starts from the level's last": (OUR_SECOND, 1e-9, START, KS, SEARCH, "for k in range(self.k[i], 60):", BEST, NOTED.format("i")),
}  # fmt: skip


def lazy(condition):
    """The edit that skips the step of each round t that meets the condition."""
    return (
        STEP,
        f"        t = self.t\n        self.lazy = {condition}\n        if not self.lazy:\n    {STEP}",
    )


def edited(*edits):
    source = SOURCE
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        if source.count(old) != 1:
            raise LookupError(f"{old!r} occurs {source.count(old)} times")
        source = source.replace(old, new)
    return source


def _module(edits):
    namespace = {"__name__": "variant"}
    exec(edited(*edits), namespace)
    return namespace


def factory(algorithm, *edits):
    return partial(_module(edits)["Candidate"], algorithm)


def program(*edits):
    """From the lines of cases to the lines of answers."""
    return _module(edits)["answers"]
