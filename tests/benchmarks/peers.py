"""Other learners. Each sees the features, and rewards less the constant that our classes know."""

from random import Random

import numpy as np
import pylibvw
import vowpalwabbit
from coba.learners import LinUCBLearner
from scipy.special import ndtri

from sools.simulation.draws import uniforms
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

    def __del__(self):
        # Examples that are not handed back are never freed.
        for examples in (*self.unlabelled, *self.labelled.values()):
            self.workspace.finish_example(examples)
        self.workspace.finish()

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


def linear_regrets(problems, sampling, explorations, ridges):
    """Regret [setting, problem] of LinUCB, or with `sampling` of linear Thompson sampling.

    Every setting and problem advances in one array, which makes tuning cheap. With a ridge of 1,
    LinUCB is coba's.
    """
    features = np.stack([problem.features for problem in problems])
    means = np.stack([problem.means for problem in problems])
    gaps, each = means.max(axis=2, keepdims=True) - means, np.arange(len(problems))
    alpha, size = np.reshape(explorations, (-1, 1, 1)), features.shape[-1]
    # S Sᵀ is the inverse of the Gram matrix, kept by Potter's square-root update.
    S = np.eye(size) / np.sqrt(np.reshape(ridges, (-1, 1, 1, 1))) * np.ones((len(problems), 1, 1))
    theta, regrets = np.zeros((*S.shape[:-1], 1)), np.zeros(S.shape[:2])
    shape = (len(problems[0].noises), *theta.shape[1:])
    normals = ndtri(uniforms(Random(problems[0].seed), *shape))
    contexts = np.transpose([problem.contexts for problem in problems])
    noises = np.transpose([problem.noises for problem in problems])
    for context, noise, z in zip(contexts, noises, normals, strict=True):
        phis = features[each, context]
        estimates, spreads = (phis @ theta)[..., 0], phis @ S
        bonus = (spreads @ z)[..., 0] if sampling else np.linalg.norm(spreads, axis=-1)
        action = (estimates + alpha * bonus).argmax(axis=-1)
        regrets += gaps[each, context, action]
        phi = phis[each, action][..., None, :]
        error = (means[each, context, action] + noise - MIDDLE)[..., None, None] - phi @ theta
        u = phi @ S
        gain, scale = S @ u.mT, 1 + u @ u.mT
        theta += gain * error / scale
        S -= gain * u / (scale + np.sqrt(scale))
    return regrets
