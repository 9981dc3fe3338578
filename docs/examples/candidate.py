"""Algorithm 2 as a candidate for `sools conform`. It needs nothing but Python."""

import json
import sys
from collections import Counter, defaultdict
from math import inf, log


def radius(i, least_loss, size, bound, delta):
    tau, best, k = bound / 2 ** (i - 1), inf, 0
    while True:
        events = size * i * (i + 1) * (k + 1) * (k + 2)
        margin = 2 * tau * (2**k * tau + bound) * log(events / delta)
        if margin >= best:
            return best
        best, k = min(best, least_loss / 2**k + margin), k + 1


class Learner:
    def __init__(self, values, bound, delta):
        self.values, self.bound, self.delta = values, bound, delta
        self.confidence_set = list(range(len(values)))
        self.t = 1
        self.losses = defaultdict(Counter)  # by level, then function
        self.visits = defaultdict(Counter)  # by level, then point

    def act(self, x):
        actions = range(len(self.values[0][x]))
        return max(actions, key=lambda a: max(self.values[f][x][a] for f in self.confidence_set))

    def width(self, x, a):
        seen = [self.values[f][x][a] for f in self.confidence_set]
        return min(max(seen) - min(seen), self.bound)

    def update(self, x, a, reward):
        values, survivors, width = self.values, self.confidence_set, self.width(x, a)
        if width > 0:
            band = 1
            while width <= self.bound / 2**band:
                band += 1
            self.visits[band][x, a] += 1
            for f in survivors:
                self.losses[band][f] += (values[f][x][a] - reward) ** 2
        self.t += 1

        dropped = set()
        for i, visits in self.visits.items():
            if i <= (self.t - 1).bit_length():  # the deepest active level is ceil(log2 t)
                centre = min(survivors, key=self.losses[i].get)
                beta = radius(i, self.losses[i][centre], len(values), self.bound, self.delta)
                for f in survivors:
                    g, h = values[f], values[centre]
                    if sum(n * (g[y][b] - h[y][b]) ** 2 for (y, b), n in visits.items()) > beta:
                        dropped.add(f)
        self.confidence_set = [f for f in survivors if f not in dropped]


def main():
    for line in map(json.loads, sys.stdin):
        if "format" in line:
            supported = line["algorithm"] == "unknown-variance"
            learner = Learner(line["values"], line["bound"], line["delta"])
            previous = learner.confidence_set
        elif not supported:
            print(json.dumps({"unsupported": True}))
        else:
            eliminated = [f for f in previous if f not in learner.confidence_set]
            previous = learner.confidence_set
            choice = width = None
            if previous:
                choice = learner.act(line["context"])
                width = learner.width(line["context"], line["action"])
                learner.update(line["context"], line["action"], line["reward"])
            print(json.dumps({"eliminated": eliminated, "choice": choice, "width": width}))


if __name__ == "__main__":
    main()
