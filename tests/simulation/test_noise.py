"""Each noise has mean 0 and the variance that it states."""

import numpy as np
import pytest

from sools import OptimisticLeastSquares
from sools.simulation import Experiment, Instance, simulate
from sools.simulation.noise import NOISES, laws_of

MEANS = np.array([[0.25, 0.5, 0.0], [0.125, 0.75, 0.5], [0.0, 0.25, 1.0]])
SIGMA, ROUNDS = 0.125, 8000


@pytest.mark.parametrize("name", NOISES)
def test_the_rewards_have_the_stated_mean_and_variance(name, effort):
    experiment = Experiment(Instance.of([MEANS], 1, 0), name, SIGMA, horizon=ROUNDS * effort)
    run = simulate(experiment, OptimisticLeastSquares)
    means = MEANS[run.contexts, run.actions]
    noise, variances = run.rewards - means, run.noise_variances
    exact = {
        "two-point": SIGMA**2,
        "skewed": SIGMA**2,
        "bernoulli": means * (1 - means),
        "bursts": 16 * SIGMA**2 * (np.arange(run.rounds) % 400 < 25),
        "by-action": 1.5 * SIGMA**2 * (run.actions != 1),
    }[name]
    np.testing.assert_allclose(variances, exact, rtol=1e-12)
    assert not noise[variances == 0].any()
    for context in range(3):  # five standard errors, at each point played
        here = run.contexts == context
        assert abs(noise[here].sum()) <= 5 * np.sqrt(variances[here].sum())
        excess = noise[here] ** 2 - variances[here]
        assert abs(excess.sum()) <= 5 * np.sqrt(np.square(excess).sum()) + 1e-9
    assert (variances.min(), variances.max()) == experiment.variance_range


@pytest.mark.parametrize("name", sorted(set(NOISES) - {"bernoulli"}))
@pytest.mark.parametrize("actions", [1, 2, 5])
def test_sigma_squared_is_the_average_variance(name, actions):
    laws = laws_of(name, np.zeros((2, actions)), SIGMA)
    variances = [(law.up * law.down).mean() for law in laws]
    average = np.average(variances, weights=[law.rounds for law in laws])
    assert average == pytest.approx(SIGMA**2, rel=1e-12)


@pytest.mark.parametrize(
    ("name", "rewards"),
    [("two-point", {0.1, 0.7}), ("skewed", {0.3, 1.3}), ("bernoulli", {0, 1})],
)
def test_the_values_that_a_reward_can_take(name, rewards):
    experiment = Experiment(Instance.of([[[0.4]]], 1, 0), name, 0.3, horizon=200)
    assert set(simulate(experiment, OptimisticLeastSquares).rewards.round(12)) == rewards


@pytest.mark.parametrize(
    ("mean", "name", "sigma", "cause"),
    [
        (0.5, "gaussian", 0.1, "unknown noise"),
        (0.5, "two-point", -0.1, "negative"),
        (0.5, "two-point", float("inf"), "finite"),
        (0.5, "skewed", 0.4, "beyond the bound"),
        (0.5, "bursts", 0.3, "beyond the bound"),
        (1.5, "bernoulli", 0.1, r"in \[0, 1\]"),
    ],
)
def test_impossible_noise_is_refused(mean, name, sigma, cause):
    with pytest.raises(ValueError, match=cause):
        Experiment(Instance.of([[[mean]]], 1, 0), name, sigma)
