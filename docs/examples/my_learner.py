"""A new learner: Algorithm 2's levels and filter, with a radius of its own."""

import sools
from sools.definition import paper


class RootLossRules(paper.Algorithm2):
    name = "root-loss"

    def radius(self, i, t, W, variance):
        return 6 * self.tau(i) * (W + self.B**2) ** 0.5 * self.L(i, t)


class RootLoss(sools.Learner):
    definition = RootLossRules
