"""What `check_run` reports, on runs small enough to work out by hand."""

import math
from dataclasses import FrozenInstanceError, replace
from functools import partial

import numpy as np
import pytest

from sools import (
    EstimatedVariance,
    KnownVariance,
    OptimisticLeastSquares,
    UnknownVariance,
    paper,
)
from sools.core.checks import LARGEST_BOUND, SMALLEST_BOUND
from sools.core.learners import LEARNERS
from sools.strategies import Case, Noise, Offsets, Phase
from sools.theory import Check, Recorder, Report, check_run, guarantees, regret_bound
from sools.theory.chains import chains_by_band
from sools.theory.report import compare
from tests.theory.broken_learners import (
    LOUD,
    SILENCE,
    TEMPTING_ARM,
    TIGHT_CHAINS,
    WIDE_GAP,
    NeverDrops,
    OneLevel,
    at_one_point,
    lazy,
    never_drops,
    scaled,
    sieved,
    untrue,
)

every_kind = pytest.mark.parametrize("kind", LEARNERS.values(), ids=list(LEARNERS))
LOUDEST = 1 + 1e-9 + 2 * math.ulp(1)  # that rounding explains, with B = 1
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


def test_an_empty_check_claims_nothing():
    check = Check("x")
    assert (check.observed, check.bound, check.ratio, check.trivial) == (0, 0, 0, False)
    assert (check.sure, check.outcome) == (True, "not checked")
    assert (Check("x", 0.5, 0).ratio, Check("x", 0.25, 0.5).ratio) == (math.inf, 0.5)
    assert repr(Report((check,), {})) == "<Report: 1 check; bugs: none; events: none>"


def test_a_bound_is_trivial_if_it_ever_reaches_the_worst_case():
    assert [compare("x", [1, 2], 0, [1, 5], worst=w).trivial for w in (5, 6)] == [True, False]


def test_results_cannot_be_edited():
    run = WIDE_GAP.play(KnownVariance)
    report = check_run(run)
    for result in run, run.points, run.changes[0], report, report.checks[0], *chains_by_band(run):
        with pytest.raises(FrozenInstanceError):
            result.note = ""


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
    assert only(run, "remainder").cases == 1


def test_a_regret_bound_is_trivial_while_the_worst_policy_meets_it():
    def regret(rounds):
        case = replace(TEMPTING_ARM, phases=(Phase(rounds, 0, "own", SILENCE),))
        return only(case.play(KnownVariance), "regret")

    # The worst policy loses a half in each round, and not B.
    early, late = regret(2000), regret(4000)
    assert 1000 < early.bound < late.bound < 2000
    assert (early.trivial, late.trivial) == (True, False)
    assert (early.outcome, late.outcome) == ("held, trivially", "held")
    assert "upper bound 1 on the eluder dimension" in early.note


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


@pytest.mark.parametrize(
    ("name", "delta", "expected"),
    [
        ("estimated-variance", 0.25, {"estimate covers": 0.125, "coverage": 0.25, "regret": 0.5}),
        ("estimated-variance", 0.75, {"estimate covers": 0.375, "coverage": 0.75, "regret": 1}),
        ("paper-known-variance", 0.25, {"coverage": 0.25, "regret": 0.25}),
        ("paper-unknown-variance", 0.25, {"count in band": 0.5, "coverage": 0.25, "regret": 0.5}),
        ("paper-unknown-variance", 0.75, {"count in band": 1, "coverage": 0.75, "regret": 1}),
    ],
)
def test_allowed_failure_rates(name, delta, expected):
    report = check_run(replace(WIDE_GAP, delta=delta).play(LEARNERS[name]))
    assert {check.name: check.allowed for check in report.checks if not check.sure} == expected


@pytest.mark.parametrize("variance", [1e305, 1e308])
def test_an_enormous_radius_promises_nothing(variance):
    assert not check_run(replace(WIDE_GAP, variance=variance).play(KnownVariance)).bugs


def test_a_radius_that_is_nan_is_a_bug():
    run = WIDE_GAP.play(KnownVariance)
    assert only(replace(run, radii=run.radii * math.nan), "chain").broken_at == 2


def test_a_run_that_empties_the_set_loses_the_truth_but_has_no_bug():
    phases = Phase(3, 0, 0, Offsets(0, (0.0,))), Phase(99, 0, 1, Offsets(0, (0.375,)))
    run = Case((((0.0, 0.0),), ((0.75, 0.5),)), 1.0, 0.05, 0.0, 0, phases).play(KnownVariance)
    assert (run.rounds, run.set_sizes()[-1]) == (14, 0)
    report = check_run(run)
    assert not report.bugs
    assert [(event.name, event.broken_at) for event in report.events] == [("coverage", 15)]


def test_optimism_is_not_asked_of_rounds_without_the_truth():
    run = LOUD.play(scaled(UnknownVariance, 1 / 16))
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


def in_phases(*noises, rounds=100):
    """`TEMPTING_ARM` under each noise in turn."""
    phases = tuple(Phase(rounds, 0, "own", Noise(size, size)) for size in noises)
    return replace(TEMPTING_ARM, phases=phases, variance=max(noises) ** 2)


def bound_for(kind, T, variance=0.0, total=0.0):
    sizes = {"size": 2, "bound": 1, "delta": 0.05, "horizon": T, "dimension": 1}
    return regret_bound(kind, **sizes, variance=variance, total_variance=total)


def test_the_regret_bound_uses_the_variances_that_its_theorem_names():
    case = in_phases(0.5, 0.25)
    total = 100 / 4 + 100 / 16
    assert only(case.play(UnknownVariance), "regret").bound == bound_for(
        UnknownVariance, 200, total=total
    )
    told = replace(case, variance=0.5).play(KnownVariance)
    assert only(told, "regret").bound == bound_for(KnownVariance, 200, variance=0.5)


def test_a_variance_that_is_not_given_counts_as_the_greatest_possible():
    silent = Phase(100, 0, "own", Offsets(0, (0.0,)))
    case = replace(TEMPTING_ARM, bound=2.0, phases=(silent, Phase(100, 0, "own", SILENCE)))
    sizes = {"size": 2, "bound": 2, "delta": 0.05, "horizon": 200, "dimension": 1}
    for kind in EstimatedVariance, UnknownVariance:
        expected = regret_bound(kind, **sizes, variance=4, total_variance=400)
        assert only(case.play(kind), "regret").bound == expected


def test_the_regret_bound_of_an_early_round_knows_nothing_of_later_noise():
    """Regret passes the bound while all is quiet. The final Λ would excuse it."""
    run = in_phases(0.0, rounds=10).play(UnknownVariance)
    quiet, T = 40_000, 50_000
    tempted = {"actions": np.ones(T, int), "choices": np.ones(T, int), "rewards": np.zeros(T)}
    zeros = {key: np.zeros(T, int) for key in ("contexts", "bands", "widths", "radii", "lags")}
    noise = np.arange(T) >= quiet
    run = replace(run, **tempted, **zeros, noise_variances=noise * 1.0)
    regret = only(run, "regret")
    assert regret.observed == T / 2 < regret.bound
    t = regret.broken_at
    assert t < quiet
    assert t / 2 > bound_for(UnknownVariance, t)
    assert (t - 1) / 2 <= bound_for(UnknownVariance, t - 1)


def test_the_eluder_dimension_is_taken_at_the_deepest_threshold():
    def note(gap):
        run = at_one_point((0.0, gap), SILENCE, 16, truth=0).play(UnknownVariance)
        return only(run, "regret").note

    assert "upper bound 0 " in note(1 / 16)
    assert "upper bound 1 " in note(1.01 / 16)


def test_the_sieve_doubles_both_limits():
    run = TEMPTING_ARM.play(sieved(KnownVariance))
    assert only(run, "regret").bound == 2 * bound_for(KnownVariance, 5000)

    # Action 1 has the width 1/4, and passes the sieve while the best value is at most 1/2.
    def check(best):
        run = Case((((best, 0.0),), ((best, 0.25),)), 1.0, 0.05, 0.0, 0, (Phase(1, 0, 1, SILENCE),))
        run = run.play(sieved(UnknownVariance))
        return only(replace(run, choices=run.actions), "sieve")

    assert (check(0.5).ratio, check(0.5).broken_at, check(0.51).broken_at) == (1, None, 1)


def two_bands(kind, variance=0.0):
    """100 rounds each of the widths 1, 3/4 and 1/2, at points that make a chain of two, and one."""
    values = (((0.0, 0.0, 0.0),), ((1.0, 0.0, 0.0),), ((0.0, 0.75, 0.0),), ((0.0, 0.0, 0.5),))
    laws = Noise(0.5, 0.5), Noise(0.25, 0.25), SILENCE
    phases = tuple(Phase(100, 0, action, law) for action, law in enumerate(laws))
    return check_run(Case(values, 1.0, 0.05, variance, 0, phases).play(never_drops(kind)))


def test_the_papers_count_above_by_hand():
    L = math.log(300 * 4 / 0.05)
    found = two_bands(paper.KnownVariance, 0.25).named("count above")
    assert [(c.band, c.observed, c.bound, c.trivial) for c in found] == [
        (1, 200, pytest.approx(3 * 2 * (128 * L + 64 * L + 1)), True),
        (2, 300, pytest.approx(3 * 2 * (256 * L + 256 * L + 1)), True),
    ]


def test_the_papers_count_in_a_band_by_hand():
    L = math.log(300 * 4 / 0.05)
    found = two_bands(paper.UnknownVariance).named("count in band")
    assert [(c.band, c.observed, c.bound) for c in found] == [
        (1, 200, pytest.approx(128 * 2 * (2 * math.sqrt(31.25 * L) + 2 * L + 1))),
        (2, 100, pytest.approx(128 * 2 * (4 * (L + math.log(2)) + 1))),
    ]


@pytest.mark.parametrize(
    "factory",
    [
        partial(paper.UnknownVariance, constant=0.25),
        partial(paper.EstimatedVariance, constant=6),
        scaled(paper.KnownVariance, 2),
        OneLevel,
    ],
)
def test_a_learner_with_no_proof_inherits_no_guarantee(factory):
    report = check_run(replace(LOUD, variance=1.0).play(factory))
    assert report.caveat == "no guarantee is proved for this learner"
    assert report.named("nesting")[0].cases
    assert not report.named("count above") + report.named("count in band")
    (regret,) = report.named("regret")
    assert (regret.cases, regret.bound, regret.allowed) == (0, 0, 1)
    for check in report.checks:
        assert check.promised == check.sure
        assert (check.note == report.caveat) != check.sure


def test_losing_the_truth_is_reported_with_or_without_a_guarantee():
    claimed, unclaimed = (
        check_run(LOUD.play(f(UnknownVariance, 1 / 16))) for f in (untrue, scaled)
    )
    assert [event.name for event in claimed.events] == ["coverage"]
    assert unclaimed.events == [replace(claimed.events[0], promised=False, note=unclaimed.caveat)]


@pytest.mark.parametrize(
    ("kind", "case", "caveat"),
    [
        (KnownVariance, in_phases(0.25, 0.5), ""),
        (KnownVariance, replace(in_phases(0.0, 0.5), variance=0.25 * (1 - 1e-12)), ""),
        (KnownVariance, replace(in_phases(0.0, 0.5), variance=0.2), "0.2, but the noise"),
        (paper.KnownVariance, LOUD, "told a variance of 0,"),
        (EstimatedVariance, in_phases(0.5, 0.5), ""),
        (EstimatedVariance, in_phases(0.5, 0.25), "ranges from 0.0625 to 0.25"),
        (paper.EstimatedVariance, in_phases(0.0, 0.25), "ranges from 0 to 0.0625"),
        (UnknownVariance, replace(in_phases(0.0, 1.0), variance=0.0), ""),
        (UnknownVariance, at_one_point((0.0, 1.0), Offsets(1, (-1, 0.5)), 9, truth=0), "1.5,"),
        (UnknownVariance, at_one_point((0.0, 1.0), Offsets(0, (LOUDEST,)), 9, truth=0), ""),
        (UnknownVariance, at_one_point((0.0, 1.0), Offsets(1, (0.01,)), 9, truth=0), "1.01,"),
        (UnknownVariance, at_one_point((1.0, 0.0), Offsets(1, (-0.5,)), 9, truth=0), "reaches 1.5"),
    ],
)  # fmt: skip
def test_a_run_outside_the_assumptions_says_so(kind, case, caveat):
    report = check_run(case.play(kind))
    assert caveat in report.caveat
    assert report.caveat in repr(case.play(kind))
    assert bool(caveat) == bool(report.caveat)
    assert not report.bugs
    assert all(check.promised == (check.sure or not caveat) for check in report.checks)


@every_kind
def test_a_lazy_learner_is_blamed_only_if_it_does_not_say_so(kind):
    case = at_one_point((0.0, 1.0), SILENCE, 3000, truth=0)
    assert check_run(case.play(lazy(kind, 2500, admits=False))).bugs
    report = check_run(case.play(lazy(kind, 2500)))
    assert not report.bugs + report.events
    assert report.lazy_share == 2998 / 3000


@pytest.mark.parametrize("period", [1, 7, 100, 900])
def test_each_skipped_step_may_cost_one_more_chain(period):
    report = check_run(TIGHT_CHAINS.play(lazy(OptimisticLeastSquares, period)))
    eager = check_run(TIGHT_CHAINS.play(OptimisticLeastSquares))
    (rounds, bound), (eager_rounds, eager_bound) = report.band_counts[1], eager.band_counts[1]
    assert not report.bugs
    assert eager_rounds <= rounds <= bound <= eager_bound + period - 1
    assert rounds > period - 3


@pytest.mark.parametrize(("kind", "factor"), [(KnownVariance, 2), (EstimatedVariance, 8)])
def test_laziness_adds_to_the_regret_bound(kind, factor):
    values = (((1.0, 0.0, 0.0),), ((1.0, 2.0, 0.0),), ((1.0, 0.0, 2.0),))
    case = Case(values, 2.0, 0.05, 0.0, 0, (Phase(150, 0, "own", SILENCE),))
    run = case.play(lazy(kind, 100))
    added = only(run, "regret").bound - only(case.play(kind), "regret").bound
    assert added == pytest.approx(factor * 2 * 2 * 99)
    assert "98.7% of rounds were lazy" in repr(check_run(run))


def test_the_regret_bound_of_a_round_follows_the_longest_laziness_so_far(monkeypatch):
    """With the rest of the bound set to 3, a regret of t/2 is held to 3 + 2g."""
    monkeypatch.setattr(guarantees, "bound_of", lambda *_: 3.0)
    run = in_phases(0.0, rounds=40).play(NeverDrops)

    def broken_at(start, length):
        given = np.zeros(40, int)
        given[start - 1 :][:length] = np.arange(length) + 1
        return only(replace(run, lags=given), "regret").broken_at

    assert broken_at(start=2, length=2) == 15
    assert broken_at(start=7, length=1) == 11
    assert broken_at(start=8, length=30) == 7


def test_laziness_excuses_only_the_steps_that_were_skipped():
    class Idle(NeverDrops):
        lazy = property(lambda self: self.round % 2)

    idle, never = (only(WIDE_GAP.play(kind), "chain") for kind in (Idle, NeverDrops))
    assert idle.cases == never.cases == 199
    assert never.broken_at <= idle.broken_at <= never.broken_at + 1


@pytest.mark.parametrize("kind", [paper.KnownVariance, paper.UnknownVariance])
def test_the_papers_counts_leave_out_lazy_rounds(kind):
    report = check_run(WIDE_GAP.play(lazy(kind, 200)))
    assert [check.observed for check in report.named(kind.definition.lemma)] == [1]


def test_a_count_is_trivial_if_a_run_spent_in_its_band_would_meet_it():
    """The limit of `ols` is 473 chains here."""
    for rounds, trivial in (473, True), (474, False):
        case = at_one_point((0.0, 4.0), SILENCE, rounds, truth=0)
        report = check_run(replace(case, bound=4.0).play(OptimisticLeastSquares))
        assert [check.trivial for check in report.checks if check.band] == [trivial] * 3


def test_the_estimate_must_cover_the_greatest_variance():
    covers = only(in_phases(0.0, 0.5).play(EstimatedVariance), "estimate covers")
    assert covers.observed == 0.25


def test_one_known_variance_is_enough_to_check_the_estimate():
    phases = Phase(5, 0, 0, Offsets(0, (0.0,))), Phase(1, 0, 0, Noise(0.5, 0.5))
    covers = only(replace(WIDE_GAP, phases=phases).play(EstimatedVariance), "estimate covers")
    assert (covers.observed, covers.cases) == (0.25, 7)


def test_a_regret_bound_that_the_worst_policy_just_meets_is_trivial(monkeypatch):
    monkeypatch.setattr(guarantees, "bound_of", lambda *_: 50.0)
    assert only(in_phases(0.0).play(KnownVariance), "regret").trivial


def test_the_last_bits_of_large_values_are_no_bug_and_break_no_assumption():
    low = 1e9 + 0.1
    high = np.nextafter(low + 0.3, math.inf)
    assert high - low > 0.3 * (1 + 1e-7)
    recorder = Recorder(UnknownVariance([[[high, low]], [[high, high]]], 0.3), truth=0)
    recorder.update(0, 1, high, choice=1)
    report = check_run(recorder.finish())
    assert (report.bugs, report.caveat, report.named("optimism")[0].cases) == ([], "", 1)


def test_results_are_short_to_show_and_keep_text_as_text():
    class Named(NeverDrops):
        name = "<b>"

    run = TEMPTING_ARM.play(Named)
    assert repr(run) == "<Run: learner <b>; rounds 5,000; Σω 5,000; survivors 2 of 2; regret 2,500>"
    assert "<td>&lt;b&gt;</td>" in run._repr_html_()
    report = check_run(run)
    assert repr(report) == "<Report: 9 checks; bugs: chain, count, width sum; events: regret>"
    assert report._repr_html_().count("<tr>") == 10
    assert "<td>chain</td><td>1</td>" in report._repr_html_()
    assert f"failed in round {report.events[0].broken_at:,}" in report._repr_html_()
