"""Our learners, the peers and greedy play behind one interface, and the loop that drives them."""

import time
from functools import partial
from random import Random

import numpy as np
import vowpalwabbit
from coba.learners import LinUCBLearner

from sools.core.learners import LEARNERS


class VowpalWabbit:
    """SquareCB at its default settings, on the features. Prediction examples are parsed once."""

    def __init__(self, experiment):
        self.workspace = vowpalwabbit.Workspace("--cb_explore_adf --squarecb --quiet")
        self.lines = [
            ["| " + " ".join(f"f{i}:{x:.6f}" for i, x in enumerate(phi)) for phi in context]
            for context in experiment.instance.features
        ]
        self.examples = [self.workspace.parse(lines) for lines in self.lines]
        self.uniform = Random(experiment.seed).random

    def act(self, context):
        left = self.uniform()
        for action, self.probability in enumerate(self.workspace.predict(self.examples[context])):  # noqa: B007, B020
            left -= self.probability
            if left < 0:
                break
        return action

    def update(self, context, action, reward):
        lines = self.lines[context].copy()
        lines[action] = f"0:{-reward}:{self.probability} {lines[action]}"
        self.workspace.learn(lines)


class LinUCB:
    """coba's, at its default alpha of 1, on the features and a constant."""

    def __init__(self, experiment):
        self.learner = LinUCBLearner(features=[1, "a"], seed=experiment.seed)
        self.actions = [list(map(tuple, c)) for c in experiment.instance.features.tolist()]

    def act(self, context):
        chosen, self.probability = self.learner.predict(None, self.actions[context])
        return self.actions[context].index(chosen)

    def update(self, context, action, reward):
        self.learner.learn(None, self.actions[context][action], reward, self.probability)


class Greedy:
    """Tries each action once, then always trusts the function with the least loss."""

    def __init__(self, experiment):
        self.values = experiment.instance.table.values
        self.losses = np.zeros(len(self.values))
        self.rounds = 0

    def act(self, context):
        if self.rounds < self.values.shape[2]:
            return self.rounds
        return int(self.values[self.losses.argmin(), context].argmax())

    def update(self, context, action, reward):
        self.losses += (self.values[:, context, action] - reward) ** 2
        self.rounds += 1


def ours(kind, experiment):
    return experiment.learner(kind)


def label(name):
    return f"`{name}`" + " (extension)" * (name == "betting")


OURS = {label(name): partial(ours, kind) for name, kind in LEARNERS.items()}
PEERS = {"Vowpal Wabbit": VowpalWabbit, "coba LinUCB": LinUCB}


def play(make, experiment):
    """Rounds a second and regret, under noise ±σ. Set-up and random draws are not timed."""
    random = np.random.default_rng([experiment.seed, 1])
    means = experiment.instance.means
    contexts = random.integers(len(means), size=experiment.horizon)
    noises = random.choice([-experiment.sigma, experiment.sigma], experiment.horizon)
    rounds = list(zip(contexts.tolist(), noises.tolist(), strict=True))
    player, rows, actions = make(experiment), means.tolist(), []
    start = time.perf_counter()
    for context, noise in rounds:
        action = player.act(context)
        player.update(context, action, rows[context][action] + noise)
        actions.append(action)
    rate = experiment.horizon / (time.perf_counter() - start)
    return rate, float((means.max(axis=1)[contexts] - means[contexts, actions]).sum())
