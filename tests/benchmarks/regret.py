"""Regret beside the peers."""

import numpy as np

from sools.core.functions import Table
from sools.simulation import Experiment, Instance, built_in
from tests.benchmarks.players import OURS, PEERS, Greedy, play

SEEDS = range(20)


def trap():
    """Two actions with unrelated values. One unlucky reward, and greedy play never looks back."""
    grid = np.linspace(-1, 1, 33)
    weights = np.array([(first, second) for first in grid for second in grid])
    truth = weights.tolist().index([0, 0.5])
    table = Table(0.5 + 0.25 * weights[:, None, :])
    return Instance("trap", table, 0.5, truth, features=np.eye(2)[None])


def regret():
    settings = [
        [Experiment(built_in("sphere", seed), sigma=sigma, seed=seed) for seed in SEEDS]
        for sigma in (0.01, 0.05, 0.25)
    ]
    settings.append([Experiment(trap(), sigma=0.25, seed=seed) for seed in SEEDS])
    yield ["", "σ = 0.01", "σ = 0.05", "σ = 0.25", "trap, σ = 0.25"]
    for name, make in (OURS | PEERS | {"greedy": Greedy}).items():
        regrets = np.array([[play(make, e)[1] for e in experiments] for experiments in settings])
        errors = regrets.std(axis=1, ddof=1) / np.sqrt(len(SEEDS))
        yield [name, *(f"{m:.1f} ± {e:.1f}" for m, e in zip(regrets.mean(1), errors, strict=True))]
