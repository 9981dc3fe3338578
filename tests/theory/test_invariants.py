"""What `Recorder` keeps and `check_run` reports, on runs small enough to work out by hand."""

import math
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
)
from sools.core.checks import LARGEST_BOUND, SMALLEST_BOUND
from sools.core.learners import LEARNERS, build
from sools.strategies import Case, Noise, Offsets, Phase
from sools.theory import Recorder, check_run
from sools.theory.report import compare
from tests.theory.broken_learners import (
    LOUD,
    SILENCE,
    TEMPTING_ARM,
    WIDE_GAP,
    GrowingBonus,
    SmallRadius,
    at_one_point,
    scaled,
)

every_kind = pytest.mark.parametrize("kind", LEARNERS.values(), ids=list(LEARNERS))
VALUES = [[[0.5, 0.0, 0.75]], [[0.5, 1.0, 0.25]]]


def only(run, name):
    (check,) = check_run(run).named(name)
    return check


def test_compare_reports_the_tightest_place_and_the_first_break():
    check = compare("x", [7, 3, 5, 9], [3.0, 1.0, 2.5, 0.0], [1.0, 2.0, 2.0, 0.0])
    assert (check.observed, check.bound, check.ratio) == (3, 1, 3)
    assert (check.broken_at, check.cases) == (5, 4)


@pytest.mark.parametrize(
    ("observed", "bound", "broken"),
    [(1 + 1e-10, 1, False), (1 + 1e-8, 1, True), (1e-300, 0, True), (0, 0, False),
     (math.nan, 1, True), (1, math.nan, True), (1, math.inf, False)],
)  # fmt: skip
def test_compare_forgives_rounding_and_nothing_else(observed, bound, broken):
    assert (compare("x", [1], observed, bound).broken_at is not None) == broken


def test_a_run_worked_out_by_hand():
    run = TEMPTING_ARM.play(OptimisticLeastSquares)
    # D = t − 1 first passes β = 8 ln 40 = 29.5 in round 31.
    assert [(change.round, change.dropped.tolist()) for change in run.changes] == [(31, [1])]
    assert run.set_sizes().tolist() == [2] * 30 + [1] * 4971
    assert run.bands[:32].tolist() == [0] + [1] * 29 + [0, 0]

    limit = math.ceil(16 * 8 * math.log(40))
    regret = 32 * math.sqrt(math.log(40) * 5000) + 2 + 1 + math.log(5000)
    assert {check.name: (check.observed, check.bound) for check in check_run(run).checks} == {
        "nesting": (0, 0),
        "widths": (1, 1),
        "optimism": (0.5, 1),
        "chain": (29, limit),
        "count": (29, limit),
        "width sum": (29, limit),
        "remainder": (1, 1),
        "coverage": (0, 0),
        "regret": (15, pytest.approx(regret)),
    }


def test_a_regret_bound_is_marked_only_while_it_exceeds_the_trivial_one():
    assert not only(TEMPTING_ARM.play(KnownVariance), "regret").trivial
    early = replace(TEMPTING_ARM, phases=(Phase(100, 0, "own", SILENCE),))
    regret = only(early.play(KnownVariance), "regret")
    assert regret.trivial
    assert regret.bound > 100
    assert "upper bound 1 on the eluder dimension" in regret.note


@every_kind
@pytest.mark.parametrize("rounds", [1, 2])
@pytest.mark.parametrize("values", [(0.0,), (0.0, 0.0), (0.0, 1.0)])
def test_the_smallest_runs_pass_and_say_what_went_unchecked(kind, rounds, values):
    report = check_run(at_one_point(values, SILENCE, rounds, truth=0).play(kind))
    assert not report.bugs + report.events
    assert all(check.cases or check.note for check in report.checks)
    assert report.named("regret")[0].cases == rounds - 1


@every_kind
@pytest.mark.parametrize("bound", [SMALLEST_BOUND, 2.0**-40, LARGEST_BOUND])
def test_the_report_does_not_depend_on_the_scale(kind, bound):
    def ratios(bound):
        values = (np.array(VALUES) * 0.9 * bound).tolist()
        noise = Noise(bound / 8, bound / 8)
        case = Case(values, bound, 0.05, noise.variance, 0, (Phase(300, 0, "own", noise),))
        return [(check.name, check.ratio) for check in check_run(case.play(kind)).checks]

    assert ratios(bound) == [(name, pytest.approx(ratio)) for name, ratio in ratios(1.0)]


def test_allowed_failure_rates_are_probabilities():
    def allowed(delta):
        report = check_run(replace(WIDE_GAP, delta=delta).play(EstimatedVariance))
        return {check.name: check.allowed for check in report.checks if not check.sure}

    assert allowed(0.25) == {"estimate covers": 0.125, "coverage": 0.25, "regret": 0.5}
    assert allowed(0.75) == {"estimate covers": 0.375, "coverage": 0.75, "regret": 1}


@pytest.mark.parametrize("variance", [1e305, 1e308])
def test_an_enormous_radius_promises_nothing(variance):
    assert not check_run(replace(WIDE_GAP, variance=variance).play(KnownVariance)).bugs


def test_a_radius_that_is_nan_is_a_bug():
    assert only(WIDE_GAP.play(scaled(KnownVariance, math.nan)), "chain").broken_at == 2


def test_a_run_that_empties_the_set_loses_the_truth_but_has_no_bug():
    phases = Phase(3, 0, 0, Offsets(0, (0.0,))), Phase(99, 0, 1, Offsets(0, (0.375,)))
    run = Case((((0.0, 0.0),), ((0.75, 0.5),)), 1.0, 0.05, 0.0, 0, phases).play(KnownVariance)
    assert (run.rounds, run.set_sizes()[-1]) == (14, 0)
    report = check_run(run)
    assert not report.bugs
    assert [(event.name, event.broken_at) for event in report.events] == [("coverage", 15)]


def test_optimism_is_not_asked_of_rounds_without_the_truth():
    run = LOUD.play(SmallRadius)
    assert only(run, "optimism").cases == only(run, "coverage").broken_at - 1 < run.rounds


def test_checks_that_need_the_truth_say_so():
    report = check_run(at_one_point((0.0, 1.0), Offsets(0, (0.0,)), 9).play(EstimatedVariance))
    skipped = {check.name for check in report.checks if not check.cases and "true" in check.note}
    assert skipped == {"optimism", "estimate covers", "coverage", "regret"}


def test_regret_is_against_the_best_available_action():
    recorder = Recorder(UnknownVariance(VALUES, 1.0), truth=0)
    recorder.update(0, 1, 0.0)
    recorder.update(0, 1, 0.0, available=iter([1, 0]))
    recorder.update(0, 0, 0.5, available=[0])
    run = recorder.finish()
    assert run.regrets().tolist() == [0.75, 0.5, 0]
    assert (only(run, "optimism").cases, only(run, "regret").cases) == (3, 2)


def test_a_late_reward_for_a_stale_choice_is_exempt_from_optimism_and_regret():
    learner = KnownVariance(VALUES, 1.0, variance=0.0)
    recorder = Recorder(learner, truth=0)
    for action in [learner.act(0) for _ in range(20)]:
        recorder.update(0, action, VALUES[0][0][action], 0.0)
    run = recorder.finish()
    assert run.regrets()[-1] > run.widths[-1]
    assert not check_run(run).bugs
    assert 0 < only(run, "optimism").cases < 20
    assert "learner's choice" in only(run, "regret").note


@pytest.mark.parametrize("kind", [*LEARNERS.values(), GrowingBonus])
def test_callables_get_the_report_of_their_table(kind):
    values = np.random.default_rng(0).random((5, 2, 3)) ** 2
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


def test_a_learner_of_no_known_family_has_no_regret_bound():
    class Own(Learner):
        active_levels = OptimisticLeastSquares.active_levels
        filter = OptimisticLeastSquares.filter
        governing_level = OptimisticLeastSquares.governing_level

        def radius(self, level):
            return 4.0

    run = WIDE_GAP.play(Own)
    assert only(run, "chain").bound == 64
    assert only(run, "regret").note == "no bound is proved for this learner"


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ({"context": 1}, "context"),
        ({"action": -1}, "action"),
        ({"reward": 9.0}, "reward"),
        ({"variance": -1.0}, "variance"),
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
