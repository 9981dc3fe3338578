"""Other learners. Each sees the features, and rewards less the constant that our classes know."""

from random import Random

import numpy as np
import pylibvw
import vowpalwabbit
from coba.learners import LinUCBLearner

from tests.benchmarks.problems import MIDDLE


class VowpalWabbit:
    """SquareCB through `Workspace`, with no text parsed on the clock.

    The noise takes two values, so every labelled example can be made in advance. A label's
    probability is 1, since SquareCB's regression is unweighted.
    """

    def __init__(self, problem, options):
        self.workspace = vowpalwabbit.Workspace(f"--cb_explore_adf --squarecb --quiet {options}")
        self.uniform = Random(problem.seed).random
        self.unlabelled, self.labelled = [], {}
        for context, features in enumerate(problem.features.tolist()):
            lines = ["| " + " ".join(f"f{i}:{x}" for i, x in enumerate(phi)) for phi in features]
            self.unlabelled.append(self.workspace.parse(lines))
            for action, mean in enumerate(problem.means[context].tolist()):
                for reward in (mean - problem.sigma, mean + problem.sigma):
                    text = lines.copy()
                    text[action] = f"0:{MIDDLE - reward}:1 {lines[action]}"
                    self.labelled[context, action, reward] = self.workspace.parse(text)

    def sample(self, probabilities):
        left, action = self.uniform(), 0
        for probability in probabilities[:-1]:
            left -= probability
            if left < 0:
                break
            action += 1
        return action

    def act(self, context):
        return self.sample(self.workspace.predict(self.unlabelled[context]))

    def update(self, context, action, reward):
        self.workspace.learn(self.labelled[context, action, reward])


class BareVowpalWabbit(VowpalWabbit):
    """The same choices through the C++ binding, past the checks that `Workspace` makes."""

    def act(self, context):
        examples = self.unlabelled[context]
        pylibvw.vw.predict_multi(self.workspace, examples)
        return self.sample(examples[0].get_action_scores())

    def update(self, context, action, reward):
        pylibvw.vw.learn_multi(self.workspace, self.labelled[context, action, reward])


class CobaLinUCB:
    """coba's LinUCB, for its speed, which no setting changes."""

    def __init__(self, problem):
        self.learner = LinUCBLearner(features=["a"], seed=problem.seed)
        self.actions = [list(map(tuple, context)) for context in problem.features.tolist()]

    def act(self, context):
        chosen, self.probability = self.learner.predict(None, self.actions[context])
        return self.actions[context].index(chosen)

    def update(self, context, action, reward):
        self.learner.learn(None, self.actions[context][action], reward, self.probability)
