"""Problems drawn in advance, and the loop that every player is timed in."""

import time
from dataclasses import dataclass, replace
from random import Random

import numpy as np

from sools import FunctionClass
from sools.core.learners import LEARNERS, build
from sools.simulation import built_in

B, DELTA, HORIZON = 0.5, 0.05, 20_000
MIDDLE = 0.5  # the constant term of the built-in classes


@dataclass(frozen=True)
class Problem:
    functions: FunctionClass
    means: np.ndarray  # [context, action]
    features: np.ndarray | None  # [context, action, feature], which is all that a peer sees
    sigma: float
    seed: int
    contexts: list[int]  # one a round
    noises: list[float]

    def regret(self, actions):
        means = self.means[self.contexts]
        return float((means.max(axis=1) - means[np.arange(len(means)), actions]).sum())


def drawn(functions, means, features, sigma, seed, horizon=HORIZON):
    """Uniform contexts and noise ±σ."""
    uniform = Random(f"benchmark {seed}").random
    contexts = [int(uniform() * len(means)) for _ in range(horizon)]
    noises = [sigma if uniform() < 0.5 else -sigma for _ in range(horizon)]
    return Problem(functions, means, features, sigma, seed, contexts, noises)


def family(name, sigma, seed, horizon=HORIZON, **sizes):
    """A built-in class. Each seed has its own."""
    instance = built_in(name, seed, **sizes)
    return drawn(instance.table, instance.means, instance.features, sigma, seed, horizon)


def on_circle(turns):
    return np.stack([np.cos(2 * np.pi * turns), np.sin(2 * np.pi * turns)], axis=-1)


def circle(seed, horizon):
    """1,000 linear functions on a circle of radius 1/4, and 5 new unit vectors in every round."""
    uniform = Random(seed).random
    weights = on_circle(np.arange(1000) / 1000) / 4
    features = on_circle(np.array([[uniform() for _ in range(5)] for _ in range(horizon)]))
    means = features @ weights[int(uniform() * 1000)]
    problem = drawn(FunctionClass.linear(weights, 5), means, features, 0.25, seed, horizon)
    return replace(problem, contexts=list(range(horizon)))


def ours(name, problem):
    return build(LEARNERS[name], problem.functions, B, DELTA, problem.sigma**2)


def play(player, problem, shown=None):
    """CPU seconds and regret. The player sees a context's number, or its entry in `shown`."""
    means, actions = problem.means.tolist(), []
    rounds = [
        (context if shown is None else shown[context], means[context], noise)
        for context, noise in zip(problem.contexts, problem.noises, strict=True)
    ]
    act, update = player.act, player.update
    start = time.process_time()
    for context, rewards, noise in rounds:
        action = act(context)
        update(context, action, rewards[action] + noise)
        actions.append(action)
    return time.process_time() - start, problem.regret(actions)
