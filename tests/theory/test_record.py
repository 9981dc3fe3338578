"""What `Recorder` keeps, for every kind of class and player."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

from sools import (
    EstimatedVariance,
    FunctionClass,
    KnownVariance,
    Learner,
    OptimisticLeastSquares,
    UnknownVariance,
    paper,
)
from sools.core.learners import LEARNERS, build
from sools.theory import Recorder, check_run, guarantees
from sools.theory.eluder import linear_bound
from sools.theory.points import Points
from tests.theory.broken_learners import (
    SILENCE,
    WIDE_GAP,
    Forgetful,
    GrowingBonus,
    at_one_point,
    lazy,
    sieved,
)
from tests.theory.draws import uniforms, wholes

VALUES = [[[0.5, 0.0, 0.75]], [[0.5, 1.0, 0.25]]]


@pytest.mark.parametrize("name", LEARNERS)
def test_a_round_counts_down_to_the_deepest_level_and_no_further(name):
    """The width 1/8 is on a threshold, and so in band 4, which becomes active in round 9."""
    run = at_one_point((0.0, 0.125), SILENCE, 12, truth=0).play(LEARNERS[name])
    assert run.bands.tolist() == [0] * 8 + [4] * 4
    assert (run.radii > 0).tolist() == [False] * 8 + [True] * 4


@pytest.mark.parametrize("name", LEARNERS)
def test_the_radii_are_those_of_the_governing_level_as_each_round_begins(name):
    values = uniforms(1, 6, 1, 3) ** 2
    recorder, stated = Recorder(build(LEARNERS[name], values, 1.0, 0.9, 0.0)), []
    witness = build(LEARNERS[name], values, 1.0, 0.9, 0.0)
    for t, noise in enumerate(uniforms(2, 400) / 5 - 0.1):
        band = 1 + int(-np.log2(witness.width(0, t % 3) or 1))
        stated.append(witness.radius(witness.rules.governing_level(band)))
        for player in witness, recorder:
            player.update(0, t % 3, values[0, 0, t % 3] + noise)
    run = recorder.finish()
    counted = run.bands > 0
    assert counted.sum() >= 10
    assert run.radii[counted] == pytest.approx(np.array(stated)[counted], rel=1e-12)


def test_changes_of_the_set_in_both_directions():
    run = replace(WIDE_GAP, truth=1, phases=(replace(WIDE_GAP.phases[0], rounds=60),))
    run = run.play(Forgetful)
    drop, return_ = run.changes
    assert (drop.dropped.tolist(), drop.regained.tolist()) == ([0], [])
    assert (return_.round, return_.dropped.tolist(), return_.regained.tolist()) == (50, [], [0])
    sizes = [2] * (drop.round - 1) + [1] * (50 - drop.round) + [2] * 12
    assert run.set_sizes().tolist() == sizes
    assert replace(run, truth=0).covered().tolist() == [size == 2 for size in sizes]


def test_the_estimate_is_read_in_every_round():
    case = at_one_point((0.0, 1.0), SILENCE, 40, truth=0)
    expected = [1] + [min(1, 6.4 * np.log(80) / n) for n in range(1, 41)]
    assert case.play(EstimatedVariance).estimates.tolist() == pytest.approx(expected)


def test_a_lazy_round_keeps_the_radius_of_the_last_full_step():
    case = at_one_point((0.0, 1.0), SILENCE, 7, truth=0)
    run, eager = case.play(lazy(paper.KnownVariance, 3)), case.play(paper.KnownVariance)
    assert run.lags.tolist() == [0, 1, 2, 0, 1, 2, 0]
    assert run.stale().tolist() == [False, True, True, False, True, True, False]
    assert run.radii.tolist() == eager.radii[[0, 1, 2, 3, 3, 3, 6]].tolist()


def test_a_width_beyond_the_bound_is_counted_in_no_band():
    class Uncapped(OptimisticLeastSquares):
        def width(self, context, action):
            return 3.0 if self.round % 2 else 1.5

    run = WIDE_GAP.play(Uncapped)
    assert not run.bands.any()
    assert not run.radii.any()
    assert [bug.name for bug in check_run(run).bugs] == ["widths", "remainder"]


def test_a_choice_that_is_given_is_not_asked_for():
    recorder = Recorder(UnknownVariance(VALUES, 1.0))
    recorder.update(0, 0, 0.5)
    recorder.update(0, 0, 0.5, available=[0, 2])
    recorder.update(0, 0, 0.5, choice=0)
    recorder.update(0, 0, 0.5, choice=2)
    assert recorder.finish().choices.tolist() == [1, 2, 0, 2]
    with pytest.raises(ValueError, match="choice"):
        recorder.update(0, 0, 0.5, choice=3)


def test_a_sieved_run_names_the_learner_that_keeps_the_set():
    run = WIDE_GAP.play(sieved(UnknownVariance))
    assert (run.sieved, type(run.learner)) == (True, UnknownVariance)
    assert not WIDE_GAP.play(UnknownVariance).sieved


def test_a_player_with_no_level_is_not_blamed_for_its_choices():
    class Bystander(Learner):
        class definition(UnknownVariance.definition):
            def levels(self, t):
                return range(0)

    recorder = Recorder(Bystander(VALUES, 1.0), truth=1)
    for action in [0, 1, 2] * 50:
        recorder.update(0, action, VALUES[1][0][action], choice=action)
    report = check_run(recorder.finish())
    assert [check.name for check in report.checks] == ["nesting", "widths", "coverage", "regret"]
    assert report.caveat
    assert not report.bugs


def with_means(functions, means):
    recorder = Recorder(KnownVariance(functions, 2.0, variance=0.0), means=means)
    recorder.update(0, 1, 0.5)
    recorder.update(0, 2, 0.5, available=[1, 2])
    return recorder.finish()


def test_means_outside_the_class_give_regret_and_a_misfit_but_no_guarantee():
    run = with_means(VALUES, [[1.0, 0.625, 0.5]])
    assert (run.truth, run.misfit) == (None, 0.5)
    assert (run.regrets().tolist(), run.worst_regret()) == ([0.375, 0.125], 0.625)
    report = check_run(run)
    assert "the closest function misses by 0.5" in report.caveat
    assert not any(check.cases for check in report.checks if not check.sure)


def test_means_in_the_class_are_its_truth():
    run = with_means(VALUES, np.array(VALUES[1]) + 1.5e-9)
    assert (run.truth, run.misfit, run.means.tolist()) == (1, 0, VALUES[1])
    assert with_means(VALUES, [[0.5, 2e-9, 0.75]]).truth == 0
    assert with_means(VALUES, np.array(VALUES[1]) + 1e-8).truth is None


def test_unusable_means_are_refused():
    linear = FunctionClass.linear([[0.0], [1.0]], actions=3)
    with pytest.raises(ValueError, match=r"means must have shape \(1, 3\)"):
        with_means(VALUES, [0.0, 0.0, 0.0])
    with pytest.raises(TypeError, match="a class that is a table"):
        with_means(linear, [[0.0, 0.0, 0.0]])
    with pytest.raises(ValueError, match="not both"):
        Recorder(UnknownVariance(VALUES, 1.0), 0, means=VALUES[0])


def test_regret_and_coverage_need_the_truth():
    run = replace(WIDE_GAP.play(UnknownVariance), truth=None, means=None)
    for question in run.regrets, run.worst_regret, run.covered:
        with pytest.raises(ValueError, match="index of the true function"):
            question()


def on_features(functions, contexts, means):
    recorder = Recorder(KnownVariance(functions, 1.0, 0.5, variance=0.0), truth=0)
    for context, mean in zip(contexts, means, strict=True):
        action = recorder.learner.act(context)
        recorder.update(context, action, mean[action], 0.0)
    return recorder.finish()


def test_a_linear_class_keeps_its_features_and_gets_the_report_of_its_table(monkeypatch):
    monkeypatch.setattr(guarantees, "BLOCK", 8 * 5 * 3)  # the table just fits
    weights, features = wholes(0, 16, 8, 2) / 32, wholes(1, 16, 5, 3, 2) / 16
    table, order = np.einsum("fd,xad->fxa", weights, features), np.arange(300) % 5
    run = on_features(FunctionClass.linear(weights, 3), features[order], table[0, order])
    tabled = on_features(table, order, table[0, order])
    assert np.array_equal(run.features, features)
    assert np.array_equal(run.table.values, table)
    assert tabled.features is None
    assert run.changes
    ours, theirs = check_run(run), check_run(tabled)
    assert ours.witnesses == theirs.witnesses
    assert [(c.name, c.cases, c.broken_at) for c in ours.checks] == [
        (c.name, c.cases, c.broken_at) for c in theirs.checks
    ]
    assert ours.named("regret") == theirs.named("regret")


def test_values_are_formed_a_block_at_a_time():
    rows, weights = uniforms(0, 700, 2), uniforms(1, 1000, 2)
    blocks = [values for _, values in Points(rows, weights).blocks(np.arange(700), np.arange(1000))]
    assert len(blocks) == 3
    assert np.allclose(np.vstack(blocks), rows @ weights.T)


def test_rounding_is_a_few_last_bits_of_the_largest_value():
    rows = np.array([[1.0, -4.0], [0.0, 0.0]])
    assert Points(rows).rounding() == Points(-rows).rounding() == 2 * np.spacing(4.0)
    assert Points(rows, np.array([[0.0, 0.0], [-1.0, 2.0]])).rounding() == 16 * np.spacing(9.0)


def test_fresh_features_are_checked_without_their_table():
    weights, features = uniforms(0, 2000, 2) / 2, uniforms(1, 1000, 4, 2)
    run = on_features(FunctionClass.linear(weights, 4), features, features @ weights[0])
    tracemalloc.start()
    report = check_run(run)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2000 * 4000 * 8 / 4
    assert not report.bugs + report.events
    dimension = linear_bound(weights, features, 2**-10)
    assert dimension < 100
    assert f"upper bound {dimension} " in report.named("regret")[0].note


@pytest.mark.parametrize("kind", [*LEARNERS.values(), GrowingBonus])
def test_callables_get_the_report_of_their_table(kind):
    values = uniforms(0, 5, 2, 3) ** 2
    functions = [lambda name, action, f=f: f["ab".index(name), action] for f in values]

    def report(given, contexts):
        recorder = Recorder(build(kind, given, 1.0, 0.5, 0.0), truth=0)
        for t in range(200):
            action = recorder.learner.act(contexts[t % 2])
            recorder.update(contexts[t % 2], action, values[0, t % 2, action], 0.0)
        return check_run(recorder.finish())

    from_callables = report(FunctionClass.from_callables(functions, actions=3), "ab")
    assert from_callables == report(values, [0, 1])
    assert from_callables.named("widths")[0].cases > 190


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ({"context": 1}, "context"),
        ({"action": -1}, "action"),
        ({"reward": 9.0}, "reward"),
        ({"variance": -1.0}, "variance"),
        ({"variance": np.inf}, "variance"),
        ({"available": []}, "available"),
        ({"available": [1, 2]}, "not among the available"),
    ],
)
def test_a_refused_round_changes_nothing(bad, cause):
    recorder = Recorder(UnknownVariance(VALUES, 1.0))
    good = {"context": 0, "action": 0, "reward": 0.5}
    with pytest.raises(ValueError, match=cause):
        recorder.update(**good | bad)
    recorder.update(**good)
    run = recorder.finish()
    assert (run.rounds, recorder.learner.round, run.available) == (1, 2, {})


def test_a_record_must_hold_every_round():
    learner = UnknownVariance(VALUES, 1.0)
    recorder = Recorder(learner)
    with pytest.raises(ValueError, match="no rounds"):
        recorder.finish()
    learner.update(0, 0, 0.5)
    with pytest.raises(ValueError, match="without the recorder"):
        recorder.update(0, 0, 0.5)
    with pytest.raises(ValueError, match="before the learner's first update"):
        Recorder(learner)
    with pytest.raises(TypeError, match="sools learner"):
        Recorder(UnknownVariance)
    with pytest.raises(ValueError, match="truth"):
        Recorder(UnknownVariance(VALUES, 1.0), truth=2)
