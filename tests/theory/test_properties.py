"""The invariants on generated runs. Each test also fails if its examples stop mattering."""

import math
from collections import defaultdict
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from sools import eluder_dimension, paper
from sools.bands import LEVELS, band
from sools.core.learners import LEARNERS
from sools.definition.notation import deepest_level, threshold
from sools.strategies import biting_cases, hostile_cases, realizable_cases, tight_cases
from sools.theory import check_run
from tests.theory.broken_learners import HIDDEN_ARM, WIDE_GAP, lazy, sieved

every_learner = pytest.mark.parametrize("name", LEARNERS)
kinds = st.sampled_from(list(LEARNERS.values()))
any_case = hostile_cases(restrict_actions=True) | realizable_cases(restrict_actions=True)
own_cases = realizable_cases(own_actions=True, restrict_actions=True)


class Reach:
    """What a test's examples came to."""

    def __init__(self):
        self.shrank = defaultdict(list)
        self.bands = set()

    def add(self, run):
        self.shrank[run.learner.name].append(bool(run.changes))
        for change in run.changes:
            self.bands.add(band(run.widths[change.round - 2], run.learner.bound))

    def assert_sets_shrank(self):
        for name, shrank in self.shrank.items():
            print(f"{name} dropped a function in {sum(shrank)} of {len(shrank)} examples")
            # Under loud noise, the paper's radii take longer than a case to drop a close function.
            least = 1 / 3 if name.startswith("paper") else 1 / 2
            assert np.mean(shrank) >= least, f"too many examples of {name} dropped nothing"

    def assert_four_bands(self):
        assert len(self.bands - {LEVELS}) >= 4, f"drops came only in the bands {self.bands}"


def test_sure_invariants_hold_on_hostile_data():
    reach = Reach()

    @given(hostile_cases(restrict_actions=True))
    def holds(case):
        for kind in LEARNERS.values():
            run = case.play(kind)
            assert not check_run(run).bugs
            reach.add(run)

    holds()
    reach.assert_sets_shrank()
    reach.assert_four_bands()


def test_every_check_holds_on_realizable_data(effort):
    """But for coverage, which may fail, and what rests on it."""
    reach = Reach()

    @settings(max_examples=30 * effort)
    @given(st.booleans(), st.data())
    def holds(same_variance, data):
        case = data.draw(realizable_cases(same_variance=same_variance, own_actions=True))
        for kind in LEARNERS.values():
            run = case.play(kind)
            report = check_run(run)
            assert not report.bugs
            reach.add(run)
            if same_variance or kind.definition.assumption != "constant":
                (regret,) = report.named("regret")
                assert (report.caveat, regret.cases) == ("", run.rounds - 1)
                assert regret.broken_at is None or not run.covered().all()

    holds()
    reach.assert_sets_shrank()


def test_the_truth_survives_when_delta_is_tiny(effort):
    reach = Reach()

    @settings(max_examples=15 * effort)
    @given(realizable_cases(same_variance=True, restrict_actions=True))
    def holds(case):
        for kind in LEARNERS.values():
            run = replace(case, delta=1e-9).play(kind)
            assert run.covered().all()
            reach.add(run)

    holds()
    assert all(map(any, reach.shrank.values()))


@every_learner
def test_the_regret_bound_holds_where_it_bites(name, effort):
    bites = []

    @settings(max_examples=2 * effort)
    @given(biting_cases(LEARNERS[name]))
    def holds(case):
        run = case.play(LEARNERS[name])
        report = check_run(run)
        (regret,) = report.named("regret")
        assert not report.bugs
        assert regret.broken_at is None or not run.covered().all()
        bites.append(regret.observed > 0 and not regret.trivial)

    holds()
    assert np.mean(bites) >= 0.9, "the worst policy would meet the bound"


def papers_cases(kind, effort):
    """Short cases of every shape, and a few so long that the paper's counts are not trivial."""
    for cases, examples in (realizable_cases(), 25), (biting_cases(kind), 2):
        yield lambda test, cases=cases, examples=examples: settings(max_examples=examples * effort)(
            given(cases, st.floats(0, 1))(test)
        )


def dimension(case, tau):
    """dim(τ), taken just under τ since a width within rounding of τ can still exceed it."""
    found = eluder_dimension(case.values, tau * (1 - 1e-6))
    assert found.exact
    return found.lower


def test_the_papers_count_above_any_threshold(effort):
    bites = []

    def holds(case, share):
        run, B = case.play(paper.KnownVariance), case.bound
        L = math.log(run.rounds * len(case.values) / case.delta)
        for tau in B / 2 ** (share * deepest_level(run.rounds)), B / 2:
            limit = 3 * dimension(case, tau) * (64 * (B / tau + case.variance / tau**2) * L + 1)
            assert (run.widths > tau).sum() <= limit
            bites.append(0 < limit < run.rounds)

    for on_cases in papers_cases(paper.KnownVariance, effort):
        on_cases(holds)()
    assert sum(bites) >= 2 * effort


def test_the_papers_count_in_each_band(effort):
    """It may fail with probability 2δ, but its constant is so wide that no case comes near."""
    bites = []

    def holds(case, _):
        run, B = case.play(paper.UnknownVariance), case.bound
        for i in range(1, deepest_level(run.rounds) + 1):
            tau, L = B / 2**i, math.log(i * run.rounds * len(case.values) / case.delta)
            if (inside := (tau < run.widths) & (run.widths <= 2 * tau)).any():
                root = math.sqrt(run.noise_variances[inside].sum() * L)
                limit = (
                    16 * (case.constant or 8) * dimension(case, tau) * ((root + B * L) / tau + 1)
                )
                assert inside.sum() <= limit
                bites.append(limit < run.rounds)

    for on_cases in papers_cases(paper.UnknownVariance, effort):
        on_cases(holds)()
    assert sum(bites) >= 2 * effort


def test_the_sieve_keeps_every_invariant(effort):
    ratios = []

    @settings(max_examples=20 * effort)
    @given(kinds, own_cases)
    @example(paper.UnknownVariance, replace(HIDDEN_ARM, truth=0))
    def holds(kind, case):
        run = case.play(sieved(kind))
        report = check_run(run)
        assert not report.bugs
        assert (run.actions == run.choices).all()
        ratios.append(report.named("sieve")[0].ratio)

    holds()
    assert max(ratios) > 0


def test_laziness_costs_at_most_a_chain_for_each_step_skipped_in_a_row():
    stale_widths = []

    @given(kinds, st.sampled_from([2, 7, 500]), any_case | tight_cases())
    def holds(kind, period, case):
        run = case.play(lazy(kind, period))
        assert not check_run(run).bugs
        stale_widths.append(run.widths[run.stale()].sum())
        for i in set(run.bands.tolist()) - {0}:
            tau, inside = threshold(i, case.bound), run.bands == i
            chains = max(1, math.ceil(4 * run.radii[inside].max() / tau**2))
            assert inside.sum() <= dimension(case, tau) * (chains + period - 1)

    holds()
    assert np.mean(np.array(stale_widths) > 0) >= 1 / 2


def test_runs_that_are_too_short_fail_as_vacuous():
    reach = Reach()

    @settings(max_examples=10)
    @given(hostile_cases())
    def collect(case):
        phases = tuple(replace(phase, rounds=1) for phase in case.phases)
        reach.add(replace(case, phases=phases).play(LEARNERS["ols"]))

    collect()
    with pytest.raises(AssertionError, match="dropped nothing"):
        reach.assert_sets_shrank()
    reach.bands = {1, 2, 3, LEVELS}
    with pytest.raises(AssertionError, match="only in the bands"):
        reach.assert_four_bands()


@pytest.mark.parametrize("name", [name for name in LEARNERS if name != "betting"])
def test_chain_check_comes_within_a_tenth_of_its_limit(name, effort):
    ratios = []

    @settings(max_examples=5 * effort)
    @given(tight_cases())
    def holds(case):
        report = check_run(case.play(LEARNERS[name]))
        assert not report.bugs
        ratios.append(report.named("chain")[0].ratio)

    holds()
    assert max(ratios) >= 0.9


@pytest.mark.parametrize("widths", [1, 2], ids=["optimism", "sieve"])
def test_a_choice_is_within_its_width_of_the_best_for_every_survivor(widths):
    """This needs no noise model, so each survivor in turn plays the truth, on any data."""
    ratios = []

    @given(kinds, any_case)
    @example(paper.KnownVariance, HIDDEN_ARM)
    def holds(kind, case):
        learner, values = case.learner(sieved(kind) if widths == 2 else kind), np.array(case.values)
        seen = set()
        for r in case.rounds(learner):
            choice = learner.act(r.context, r.available)
            if (state := (learner.confidence_set, r.context, r.available, choice)) not in seen:
                seen.add(state)
                width = learner.width(r.context, choice)
                means = values[list(learner.confidence_set), r.context]
                offered = list(r.available or range(means.shape[1]))
                regret = means[:, offered].max() - means[:, choice].min()
                assert regret <= widths * width * (1 + 1e-9)
                ratios.append(regret / width if width else 0)
            learner.update(r.context, r.action, r.reward)

    holds()
    assert max(ratios) > 0


@pytest.mark.parametrize("name", [name for name in LEARNERS if LEARNERS[name].definition.estimates])
def test_count_bound_holds_on_the_last_half_of_a_band(name, effort):
    """The step of an estimating learner's bound that lets early, wide radii be ignored."""
    gains = []

    @settings(max_examples=15 * effort)
    @given(any_case)
    @example(WIDE_GAP)
    def holds(case):
        run = case.play(LEARNERS[name])
        late_bands = np.zeros_like(run.bands)
        for i in set(run.bands.tolist()) - {0}:
            entries = np.flatnonzero(run.bands == i)
            late = entries[len(entries) // 2 :]
            late_bands[late] = i
            assert late[0] >= len(entries) / 2  # entry t − 1 is round t

            tau = threshold(i, case.bound)
            chains = max(1, math.ceil(4 * run.radii[late].max() / tau**2))
            assert len(late) <= dimension(case, tau) * chains
            gains.append(run.radii[late].max() < run.radii[entries].max())

        # The sharper form: the late rounds alone, sorted into chains of their own.
        report = check_run(replace(run, bands=late_bands))
        assert [bug for bug in report.bugs if bug.band] == []

    holds()
    assert any(gains)
