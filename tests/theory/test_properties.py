"""The invariants on generated runs. Each test also fails if its examples stop mattering."""

import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings, target

from sools import eluder_dimension
from sools.core.learners import LEARNERS
from sools.core.levels import LEVELS, band, threshold
from sools.strategies import hostile_cases, realizable_cases, tight_cases
from sools.theory import check_run

every_learner = pytest.mark.parametrize("name", LEARNERS)
any_case = hostile_cases(restrict_actions=True) | realizable_cases(restrict_actions=True)


class Reach:
    """What a test's examples came to."""

    def __init__(self):
        self.shrank = []
        self.bands = set()

    def add(self, run):
        self.shrank.append(bool(run.set_sizes()[-1] < run.table.size))
        for change in run.changes:
            self.bands.add(band(run.widths[change.round - 2], run.learner.bound))

    def assert_most_sets_shrank(self):
        assert np.mean(self.shrank) >= 1 / 2, "most examples dropped nothing"

    def assert_four_bands(self):
        assert len(self.bands - {LEVELS}) >= 4, f"drops came only in the bands {self.bands}"


def chain_ratio(report):
    return max((check.ratio for check in report.named("chain")), default=0.0)


@every_learner
def test_sure_invariants_hold_on_hostile_data(name):
    reach = Reach()

    @settings(max_examples=4 * settings().max_examples)  # so that no band is missed by chance
    @given(hostile_cases(restrict_actions=True))
    def holds(case):
        run = case.play(LEARNERS[name])
        assert not check_run(run).bugs
        reach.add(run)

    holds()
    reach.assert_most_sets_shrank()
    reach.assert_four_bands()


@every_learner
def test_sure_invariants_and_the_regret_bound_hold_on_realizable_data(name):
    reach, regrets = Reach(), []
    same_variance = name == "estimated-variance"

    @given(realizable_cases(same_variance=same_variance, own_actions=True, restrict_actions=True))
    def holds(case):
        run = case.play(LEARNERS[name])
        report = check_run(run)
        assert not report.bugs
        reach.add(run)
        if run.covered().all():
            (regret,) = report.named("regret")
            assert regret.cases == run.rounds - 1
            assert regret.broken_at is None
            regrets.append(regret.observed)

    holds()
    reach.assert_most_sets_shrank()
    assert max(regrets) > 0


def test_runs_that_are_too_short_fail_as_vacuous():
    reach = Reach()

    @given(hostile_cases())
    def collect(case):
        phases = tuple(replace(phase, rounds=1) for phase in case.phases)
        reach.add(replace(case, phases=phases).play(LEARNERS["ols"]))

    collect()
    with pytest.raises(AssertionError, match="dropped nothing"):
        reach.assert_most_sets_shrank()
    reach.bands = {1, 2, 3, LEVELS}
    with pytest.raises(AssertionError, match="only in the bands"):
        reach.assert_four_bands()


@pytest.mark.parametrize("name", [name for name in LEARNERS if name != "betting"])
def test_chain_check_comes_within_a_tenth_of_its_limit(name):
    ratios = []

    @given(tight_cases())
    def holds(case):
        report = check_run(case.play(LEARNERS[name]))
        assert not report.bugs
        ratios.append(target(chain_ratio(report)))

    holds()
    assert max(ratios) >= 0.9


@every_learner
def test_optimism_holds_while_the_truth_survives(name):
    """Optimism needs no noise model, so each function in turn plays the truth, on any data."""
    ratios = []

    @given(any_case)
    def holds(case):
        learner, values = case.learner(LEARNERS[name]), np.array(case.values)
        seen = set()
        for r in case.rounds(learner):
            if (state := (learner.confidence_set, r.context, r.available)) not in seen:
                seen.add(state)
                choice = learner.act(r.context, r.available)
                width = learner.width(r.context, choice)
                means = values[list(learner.confidence_set), r.context]
                offered = list(r.available or range(means.shape[1]))
                regret = (means[:, offered].max(axis=1) - means[:, choice]).max()
                assert regret <= width * (1 + 1e-9)
                ratios.append(regret / width if width else 0)
            learner.update(r.context, r.action, r.reward)

    holds()
    assert max(ratios) > 0


@every_learner
def test_count_bound_holds_on_the_last_half_of_a_band(name):
    """The step of the `estimated-variance` bound that lets early, wide radii be ignored."""
    gains = []

    @given(any_case)
    def holds(case):
        run = case.play(LEARNERS[name])
        late_bands = np.zeros_like(run.bands)
        for i in set(run.bands.tolist()) - {0}:
            entries = np.flatnonzero(run.bands == i)
            late = entries[len(entries) // 2 :]
            late_bands[late] = i
            assert late[0] >= len(entries) / 2  # entry t − 1 is round t

            tau = threshold(i, case.bound)
            # Just under τ_i, since a width within rounding of τ_i can still be in the band.
            dimension = eluder_dimension(case.values, tau * (1 - 1e-6)).upper
            assert len(late) <= dimension * max(1, math.ceil(4 * run.radii[late].max() / tau**2))
            gains.append(run.radii[late].max() < run.radii[entries].max())

        # The sharper form: the late rounds alone, sorted into chains of their own.
        report = check_run(replace(run, bands=late_bands))
        assert [bug for bug in report.bugs if bug.band] == []

    holds()
    assert any(gains) if name == "estimated-variance" else gains
