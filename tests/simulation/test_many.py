"""Many runs: what is kept of each, what they add up to, and where they are played."""

import pickle
import signal
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace
from functools import partial

import numpy as np
import pytest
from scipy import stats

from sools import Betting, KnownVariance, OptimisticLeastSquares
from sools.core.learners import LEARNERS
from sools.simulation import (
    Experiment,
    Outcome,
    Results,
    built_in,
    mean_and_margin,
    run_many,
    simulate,
    tallies,
)
from sools.simulation.outcomes import checkpoints
from sools.simulation.workers import worker_pool
from sools.theory import Check, Report

SMALL = Experiment(built_in("sphere", functions=40), sigma=0.1, horizon=400)


def assert_same_as_here(executor):
    def plain(outcomes):
        return [(kind, [asdict(run) for run in runs]) for kind, runs in outcomes.items()]

    told = []
    there = run_many(SMALL, LEARNERS.values(), 3, executor, told.append)
    np.testing.assert_equal(plain(there), plain(run_many(SMALL, LEARNERS.values(), 3)))
    assert len({run.regret for run in there[Betting]}) == 3
    assert sum(told) == 8 * 3 * SMALL.horizon


@pytest.mark.parametrize("pool", [ThreadPoolExecutor, worker_pool])
def test_an_executor_changes_no_result(pool):
    with pool(2) as executor:
        assert_same_as_here(executor)


@pytest.mark.thorough
def test_dask_changes_no_result(tmp_path):
    from distributed import Client, LocalCluster

    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
            local_directory=tmp_path,
        ) as cluster,
        Client(cluster) as client,
    ):
        assert_same_as_here(client.get_executor(pure=False))


class Crashes(Betting):
    def act(self, context, available=None):
        raise ZeroDivisionError("mine")


def test_an_error_in_a_worker_reaches_the_caller():
    with pytest.raises(ZeroDivisionError, match="mine"), worker_pool(1) as pool:
        run_many(SMALL, [Crashes], 20, pool)


def test_workers_take_classes_and_factories_that_no_module_holds():
    class Local(Betting):
        def radius(self, level):
            return 2 * super().radius(level)

    kinds = [Local, partial(Local), lambda values, bound, delta: Local(values, bound, delta)]
    with worker_pool(1) as pool:
        there = run_many(SMALL, kinds, 1, pool)
        # Blocked from birth, or Ctrl-C during a worker's start would print a traceback.
        assert signal.SIGINT in pool.submit(signal.pthread_sigmask, signal.SIG_BLOCK, []).result()
    assert list(there) == kinds and list(there.named) == ["Local", "Local()", "<lambda>"]
    assert {run.regret for (run,) in there.values()} == {run_many(SMALL, [Local])[Local][0].regret}


def test_results_are_a_dict_and_everything_shows_itself_briefly():
    experiment = replace(SMALL, instance=replace(SMALL.instance, name="<b>"), noise="bursts")
    results = run_many(experiment, LEARNERS.values(), 2)
    assert isinstance(results, dict) and list(results) == list(LEARNERS.values())
    assert repr(pickle.loads(pickle.dumps(results))) == repr(results)
    outside = results[LEARNERS["estimated-variance"]][0]
    assert len(repr(results)) < 1800 and len(repr(outside)) < 250
    assert len(repr(experiment)) < 200 and len(repr(experiment.instance)) < 99
    assert max(map(len, repr(results).splitlines())) <= 80
    for thing in results, outside:
        assert "<table>" in thing._repr_html_() and "<b>" not in thing._repr_html_()
        assert "assumes the same variance" in " ".join(repr(thing).split())


def test_two_learners_of_one_name_are_told_apart():
    kinds = [lambda *given, **rest: Betting(*given, **rest) for _ in range(2)]
    assert list(run_many(SMALL, kinds).named) == ["<lambda>", "<lambda> #2"]


@pytest.mark.parametrize(
    ("failures", "runs", "words"),
    [
        (0, 15, "0 to 0.22 (exact 95% interval), so these runs cannot show"),
        (5, 15, "0.12 to 0.62 (exact 95% interval), above the 0.05 allowed"),
        (0, 100, "interval), within the 0.05 allowed"),
        (15, 15, "far above the 0.05 allowed"),
    ],
)
def test_a_failure_rate_is_told_with_what_the_sample_can_show(failures, runs, words):
    outcome = Outcome.of(simulate(replace(SMALL, horizon=1), Betting))
    checks = [Check("coverage", 0, 0, 5 if n < failures else None, 1, 0.05) for n in range(runs)]
    outcomes = [replace(outcome, report=Report((check,), {})) for check in checks]
    (finding,) = Results(SMALL, {Betting: outcomes}).findings()
    assert f"failed in {failures} of {runs} runs" in finding and words in finding


@pytest.mark.parametrize("runs", [0, 1.5, 10_001])
def test_a_bad_number_of_runs_is_refused(runs):
    with pytest.raises(ValueError, match="runs"):
        run_many(SMALL, [Betting], runs)


def test_an_outcome_does_not_grow_with_the_horizon():
    def size(horizon):
        experiment = Experiment(built_in("tiny"), horizon=horizon)
        outcome = Outcome.of(simulate(experiment, KnownVariance))
        assert all(curve.base is None for curve in vars(outcome.curves).values())  # no view
        return len(pickle.dumps(outcome))

    assert size(30_000) < 1.2 * size(3000) < 12_000


@pytest.mark.parametrize("horizon", [1, 2, 9, 15, 1001, 10**7])
def test_checkpoints_run_from_the_first_round_to_the_last(horizon):
    rounds = checkpoints(horizon)
    assert (rounds[0], rounds[-1]) == (1, horizon) and len(rounds) <= 200
    assert (np.diff(rounds) > 0).all() and (np.diff(rounds) <= horizon / 50 + 1).all()


def test_the_curves_are_the_run_at_its_checkpoints():
    run = simulate(SMALL, KnownVariance)
    curves, before = Outcome.of(run).curves, 0
    for place, t in enumerate(curves.rounds):
        assert curves.regret[place] == pytest.approx(run.regrets()[:t].sum())
        assert curves.survivors[place] == run.set_sizes()[t]
        assert curves.widest[place] == max(run.widths[before:t])
        before = t


def test_band_counts_on_the_tiny_class():
    run = simulate(Experiment(built_in("tiny"), horizon=200), OptimisticLeastSquares)
    # The radius is 2 ln 80 = 8.764, each chain has one point, and round 1 is in no band.
    expected = {1: (35, 561), 2: (141, 2244), 3: (23, 8975)}
    assert Outcome.of(run).report.band_counts == expected


def test_the_interval_is_students():
    samples = [3.0, 4.5, 1.0, 7.25]
    mean, margin = mean_and_margin(samples)
    interval = stats.ttest_1samp(samples, 0).confidence_interval()
    assert (mean - margin, mean + margin) == pytest.approx(interval)
    assert mean_and_margin([0.1] * 7)[1] == 0
    assert np.isnan(mean_and_margin([1.0])[1])


@pytest.mark.parametrize(
    ("allowed", "failures", "violated"),
    [(0, 0, False), (0, 1, True), (0.05, 18, False), (0.05, 19, True)],
)
def test_a_tally_tells_bugs_from_bad_luck(allowed, failures, violated):
    # Of 100 runs at a rate of 0.05, 19 is the first count that is rarer than 1e-6.
    assert stats.binom.sf(18, 100, 0.05) < 1e-6 < stats.binom.sf(17, 100, 0.05)
    outcome = Outcome.of(simulate(replace(SMALL, horizon=1), Betting))
    checks = [
        Check("it", run, 100, 5 if run < failures else None, 1, allowed) for run in range(100)
    ]
    (tally,) = tallies([replace(outcome, report=Report((check,), {})) for check in checks])
    assert (tally.failures, tally.violated) == (failures, violated)
    assert tally.tightest.observed == (0 if failures else 99)
