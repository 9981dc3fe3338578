"""The strategies keep what they promise."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sools import KnownVariance, strategies
from sools.strategies import Case, Noise, Phase


@given(st.data(), strategies.bounds())
def test_tables_keep_their_limits(data, bound):
    limits = {"max_functions": 3, "max_contexts": 1, "max_actions": 4}
    values = np.array(data.draw(strategies.tables(bound, **limits)))
    assert (np.array(values.shape) <= list(limits.values())).all()
    assert bound / 16 < np.ptp(values, axis=0).max() <= bound * (1 + 1e-9)
    assert np.abs(values).max() <= 10 * bound


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ({"bound": 0.0}, "bound"),
        ({"max_functions": 1}, "max_functions"),
        ({"max_contexts": 0}, "max_contexts"),
        ({"max_actions": 0}, "max_actions"),
    ],
)
def test_tables_refuse_impossible_limits(bad, cause):
    @given(strategies.tables(**bad))
    def draw(values):
        pytest.fail(f"drew {values}")

    with pytest.raises(ValueError, match=cause):
        draw()


@given(strategies.noises())
def test_noise_has_mean_zero_and_its_stated_variance(noise):
    samples = np.array([noise.sample((k + 0.5) / 1000) for k in range(1000)])
    assert np.abs(samples).max() <= 1
    assert samples.mean() == pytest.approx(0, abs=2e-3)
    assert np.square(samples).mean() == pytest.approx(noise.variance, abs=2e-3)


@given(strategies.realizable_cases(same_variance=True, own_actions=True, restrict_actions=True))
def test_realizable_cases_keep_every_assumption(case):
    run = case.play(KnownVariance)
    noise = run.rewards - run.table.values[case.truth, run.contexts, run.actions]
    assert np.abs(noise).max() <= case.bound * (1 + 1e-9)
    assert (run.noise_variances == case.variance).all()
    assert (run.actions == run.choices).all()
    assert (run.rewards == case.play(KnownVariance).rewards).all()


def test_the_widest_context_follows_the_learner():
    values = (((0.0,), (0.0,), (0.0,)), ((0.0,), (1.0,), (0.0,)), ((0.0,), (0.0,), (0.75,)))
    case = Case(values, 1.0, 0.05, 0.0, 0, (Phase(100, "widest", "own", Noise(0.0, 0.0)),))
    run = case.play(KnownVariance)
    assert [run.contexts[stretch][0] for stretch, _ in run.sets()] == [1, 2, 0]
