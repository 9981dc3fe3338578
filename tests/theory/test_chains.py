"""The chains against a naive first fit, their witnesses, and the case that fills them."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sools import OptimisticLeastSquares, eluder_dimension
from sools.core.learners import LEARNERS
from sools.definition.notation import threshold
from sools.strategies import Case, Offsets, Phase, hostile_cases
from sools.theory import chains, check_run
from sools.theory.chains import Chains, chains_by_band
from sools.theory.counts import dimensions
from sools.theory.eluder import verify_witness
from tests.theory.broken_learners import SILENCE, TIGHT_CHAINS, WIDE_GAP, at_one_point
from tests.theory.draws import uniforms

kinds = st.sampled_from(list(LEARNERS.values()))


def naive_chains(kind, case):
    """By band, each counted round's (t − 1, chain, chain's length), from the definitions alone."""
    learner, values = case.learner(kind), case.values
    bands, landed = {}, {}
    for t, r in enumerate(case.rounds(learner), 1):
        here = {f: values[f][r.context][r.action] for f in learner.confidence_set}
        high, low = max(here, key=here.get), min(here, key=here.get)
        width = min(here[high] - here[low], case.bound)
        deepest = next(q for q in range(64) if 2**q >= t)
        if band := next((i for i in range(1, deepest + 1) if width > case.bound / 2**i), None):
            tau, its_chains = case.bound / 2**band, bands.setdefault(band, [[]])
            for number, chain in enumerate(its_chains, 1):
                load = 0.0
                for x, a in chain:
                    gap = values[high][x][a] - values[low][x][a]
                    load += gap * gap
                if load <= tau * tau:
                    chain.append((r.context, r.action))
                    landed.setdefault(band, []).append((t - 1, number, len(chain)))
                    break
            if its_chains[-1]:
                its_chains.append([])
        learner.update(r.context, r.action, r.reward)
    return landed


def landings(run):
    return {
        c.band: list(zip(c.entries.tolist(), c.numbers.tolist(), c.lengths.tolist(), strict=True))
        for c in chains_by_band(run)
    }


def short(case):
    """The naive fit takes quadratic time."""
    phases = tuple(replace(phase, rounds=min(phase.rounds, 150)) for phase in case.phases)
    return replace(case, phases=phases)


def crowded(seed):
    """Many pairs, each wide at few points, so that chains grow long and pairs skip among them."""
    values = uniforms(seed, 12, 4, 3) ** 6
    phase = Phase(400, "random", "random", Offsets(0, (0.1, -0.1)))
    return Case(values.tolist(), 1.0, 0.9, 0.0, None, (phase,), seed)


@given(kinds, hostile_cases().map(short))
def test_chains_are_those_of_a_naive_first_fit(kind, case):
    assert landings(case.play(kind)) == naive_chains(kind, case)


@pytest.mark.parametrize("few", [0, chains.FEW_CHAINS])
@pytest.mark.parametrize("name", ["paper-unknown-variance", "known-variance"])
def test_long_chains_are_those_of_a_naive_first_fit(name, few, effort, monkeypatch):
    monkeypatch.setattr(chains, "FEW_CHAINS", few)
    for seed in range(effort):
        run = crowded(seed).play(LEARNERS[name])
        assert landings(run) == naive_chains(LEARNERS[name], crowded(seed))
        witnesses = check_run(run).witnesses
        assert max(map(len, witnesses.values())) >= 3
        for band, witness in witnesses.items():
            assert verify_witness(run.table, threshold(band, 1.0), witness)


@given(kinds, hostile_cases())
def test_witnesses_are_independent_and_no_longer_than_the_dimension(kind, case):
    run = case.play(kind)
    for band in chains_by_band(run):
        tau = threshold(band.band, case.bound)
        assert verify_witness(case.values, tau, band.witness)
        assert len(band.witness) <= eluder_dimension(case.values, tau).upper
        if (run.widths[band.entries] > tau * (1 + 1e-6)).all():
            assert len(band.witness) == band.lengths.max()


@pytest.mark.parametrize("few", [0, chains.FEW_CHAINS])
@pytest.mark.parametrize(("gap", "chain"), [(0.5, 1), (0.5 + 1e-12, 2)])
def test_a_chain_accepts_a_pair_that_is_exactly_a_threshold_apart(few, gap, chain, monkeypatch):
    monkeypatch.setattr(chains, "FEW_CHAINS", few)
    values = (((0.0, 0.0),), ((1.0, 0.0),), ((gap, 1.0),))
    phases = Phase(2, 0, 0, SILENCE), Phase(1, 0, 1, SILENCE)
    run = Case(values, 1.0, 0.05, 0.0, 0, phases).play(OptimisticLeastSquares)
    assert landings(run) == {1: [(1, 1, 1), (2, chain, 3 - chain)]}


def test_the_count_is_bounded_by_the_greatest_limit_and_length_so_far():
    limits, lengths = np.array([2.0, 1.0, 5.0, 3.0]), np.array([1, 2, 1, 3])
    assert Chains(1, None, None, limits, lengths, ()).counts.tolist() == [2, 4, 10, 15]


def test_the_papers_dimension_is_the_longest_chain_of_this_band_or_a_wider_one():
    lengths = {1: [1, 2, 1], 2: [1], 4: [1, 2, 3]}
    bands = [Chains(i, None, None, None, np.array(lengths[i]), ()) for i in lengths]
    assert dimensions(bands) == {1: 2, 2: 2, 4: 3}


def test_a_radius_of_zero_allows_one_chain():
    run = WIDE_GAP.play(OptimisticLeastSquares)
    (band,) = chains_by_band(replace(run, radii=0 * run.radii))
    assert set(band.limits) == {1}


@pytest.mark.parametrize("values", [(0.3, 0.55), (0.0, 0.25 * (1 + 1e-9))])
def test_a_width_on_a_threshold_counts_in_the_band_but_is_no_witness(values):
    case = at_one_point(values, SILENCE, 10, truth=0)
    run = case.play(OptimisticLeastSquares)
    assert run.widths[0] > 0.25
    report = check_run(run)
    assert [check.band for check in report.named("chain")] == [2]
    assert not report.bugs
    assert report.witnesses == {2: ()}


@pytest.mark.parametrize("name", [name for name in LEARNERS if name != "betting"])
def test_three_constants_come_within_two_percent_of_the_limit_by_the_first_drop(name):
    run = TIGHT_CHAINS.play(LEARNERS[name])
    (chain,) = check_run(run).named("chain")
    assert run.changes[0].dropped.tolist() == [0, 2]
    assert chain.broken_at is None
    assert 0.98 <= chain.ratio <= 1


def test_two_constants_reach_about_a_quarter_of_the_limit():
    case = at_one_point((0.0, 1 / 2 + 2**-11), SILENCE, 1000, truth=0)
    (chain,) = check_run(case.play(OptimisticLeastSquares)).named("chain")
    assert chain.ratio == pytest.approx(1 / 4, abs=0.01)
