"""All eight learners in plain floats, as a stranger might write them. `variants` edits this."""

import json
import sys
from math import exp, inf, log, log1p, sqrt

ALGORITHM_1 = ("known-variance", "estimated-variance")
real = float


class Level:
    def __init__(self, size):
        self.loss = [0.0] * size
        self.visits = {}
        self.centre = None
        self.distance = [0.0] * size


class Candidate:
    def __init__(self, name, values, bound, delta, variance=0.0, constant=None):
        self.paper, name, self.C = name.startswith("paper-"), name.removeprefix("paper-"), constant
        self.name, self.B, self.delta, self.N = name, real(bound), delta, len(values)
        self.f = [[[real(v) for v in row] for row in function] for function in values]
        self.variance = self.B**2 if name == "estimated-variance" else variance
        self.confidence_set = list(range(self.N))
        self.levels = {}
        self.total = [0.0] * self.N
        self.wealth = [0.0] * self.N
        self.t, self.lazy = 1, False

    def act(self, x):
        G = self.confidence_set
        scores = [max(self.f[g][x][a] for g in G) for a in range(len(self.f[0][x]))]
        return scores.index(max(scores))

    def width(self, x, a):
        seen = [self.f[g][x][a] for g in self.confidence_set]
        return min(real(max(seen) - min(seen)), self.B)

    def admitting(self, width):
        if self.name == "ols":
            return [0]
        if self.name in ALGORITHM_1:
            return [i for i in range(14) if width <= self.B / 2**i]
        return [i for i in range(1, 14) if self.B / 2**i < width <= self.B / 2 ** (i - 1)]

    def update(self, x, a, reward):
        G, column = self.confidence_set, [function[x][a] for function in self.f]
        width, reward = self.width(x, a), real(reward)
        errors = [real((value - reward) ** 2) for value in column]
        if self.name == "betting":
            self.bet(column, reward)
        self.total = [real(loss + error) for loss, error in zip(self.total, errors, strict=True)]
        for i in self.admitting(width):
            level = self.levels.get(i) or self.levels.setdefault(i, Level(self.N))
            level.visits[x, a] = level.visits.get((x, a), 0) + 1
            for g in range(self.N):
                level.loss[g] = real(level.loss[g] + errors[g])
            if level.centre is not None:
                for g in G:
                    gap = column[g] - column[level.centre]
                    level.distance[g] = real(level.distance[g] + gap * gap)
        self.t += 1
        if self.name == "estimated-variance" and self.paper:
            V, ell = min(self.total), log(2 * self.t * self.N / self.delta)
            estimate = real((2 * V + self.C * self.B**2 * ell) / (self.t - 1))
            self.variance = min(estimate, self.variance)
        elif self.name == "estimated-variance":
            least = min(self.total[g] for g in G)
            margin = 4 * self.B**2 * log(2 * self.N / self.delta)
            self.variance = min(self.variance, real(1.6 * (least + margin) / (self.t - 1)))
        self.confidence_set = self.shrunk(G)

    def shrunk(self, G):
        kept = G
        for i in sorted(self.levels):
            if i > (self.t - 1).bit_length():
                continue
            level = self.levels[i]
            centre = min(G, key=level.loss.__getitem__)
            if centre != level.centre:
                level.centre = centre
                level.distance = [self.between(level, g, centre) for g in range(self.N)]
            radius = real(self.radius(i, level.loss[centre]))
            kept = [g for g in kept if level.distance[g] <= radius]
        if self.name == "betting":
            kept = [g for g in kept if self.wealth[g] < log(2 / self.delta)]
        return kept

    def between(self, level, g, h):
        visits = level.visits.items()
        return real(sum(n * (self.f[g][x][a] - self.f[h][x][a]) ** 2 for (x, a), n in visits))

    def radius(self, i, W):
        B, N = self.B, self.N
        if self.paper:
            t, threshold = self.t, B * 0.5**i
            if self.name == "unknown-variance":
                L = log(2 * i**2 * t * N / self.delta)
                return self.C * threshold * (sqrt(W * L) + B * L)
            events = (2 if self.name == "known-variance" else 4) * (i + 1) ** 2
            return (4 * threshold * B + 16 * self.variance) * log(events * t * N / self.delta)
        if self.name == "ols":
            return 8 * B * B * log(N / self.delta)
        delta = self.delta / 2 if self.name in ("estimated-variance", "betting") else self.delta
        if self.name in ALGORITHM_1:
            return (9 * self.variance + B * B / 2**i) * log(N * (i + 1) * (i + 2) / delta)
        tau, best = B / 2 ** (i - 1), inf
        for k in range(60):
            margin = 2 * tau * (2**k * tau + B) * log(N * i * (i + 1) * (k + 1) * (k + 2) / delta)
            if margin >= best:
                break
            best = min(best, W / 2**k + margin)
        return best

    def bet(self, column, reward):
        G, B = self.confidence_set, self.B
        V = min(self.total[g] for g in G)
        v = real((B * B + V) / self.t)
        weights = {g: real(exp((V - self.total[g]) / (2 * v))) for g in G}
        mean = real(sum(w * column[g] for g, w in weights.items()) / sum(weights.values()))
        for g in G:
            stake = real((mean - column[g]) / (v + B * abs(mean - column[g])))
            gain = log1p(stake * max(-B, min(B, reward - column[g])))
            self.wealth[g] = real(self.wealth[g] + gain)


def answers(lines):
    for line in map(json.loads, lines):
        if "format" in line:
            settings = [line[key] for key in ("algorithm", "values", "bound", "delta")]
            learner = Candidate(*settings, line.get("variance", 0.0), line.get("constant"))
            previous = learner.confidence_set
            continue
        answer = {"eliminated": [g for g in previous if g not in learner.confidence_set]}
        previous = learner.confidence_set
        answer["choice"] = learner.act(line["context"]) if previous else None
        answer["width"] = learner.width(line["context"], line["action"]) if previous else None
        if learner.lazy:
            answer["lazy"] = True
        yield json.dumps(answer)
        if previous:
            learner.update(line["context"], line["action"], line["reward"])


if __name__ == "__main__":
    for text in answers(sys.stdin):
        print(text)
