"""Whole runs: stored ones, and those that `write_trace` writes."""

import io
import json
import math
import tracemalloc
from random import Random

import numpy as np
import pytest

import sools
from sools.core.learners import LEARNERS
from sools.oracle import check_trace, write_trace
from sools.simulation import Experiment, built_in, simulate
from sools.theory import Recorder
from tests.oracle.traces import DATA, header, judged, played, stored, without

EXPECTED = json.loads((DATA / "traces/expected.json").read_text())


def traced(run):
    file = io.BytesIO()
    write_trace(run, file)
    return list(map(json.loads, file.getvalue().splitlines()))


@pytest.mark.parametrize("plain", [False, True], ids=["engine", "plain"])
@pytest.mark.parametrize("name", EXPECTED)
def test_verdicts_agree_with_a_separate_implementation(name, plain):
    expected, lines = EXPECTED[name], stored(name)
    verdict = judged(lines, expected.get("tolerance", 1e-9), plain=plain)
    assert verdict.ok == expected["ok"]
    assert (verdict.violation and verdict.violation.round) == expected.get("round")


@pytest.mark.parametrize("kind", LEARNERS.values(), ids=LEARNERS)
def test_the_references_own_traces_pass_at_tolerance_zero(kind):
    run = simulate(Experiment(built_in("bumps", functions=20), horizon=1200), kind)
    verdict = judged(traced(run), 0)
    assert (verdict.ok, verdict.caveat, verdict.reach.by_tolerance) == (True, "", 0)
    assert verdict.reach.drops == 20 - run.set_sizes()[-2] > 0
    assert verdict.truth.regret == pytest.approx(run.regrets().sum())


def test_a_trace_keeps_choices_offers_and_the_emptying_round():
    recorder = Recorder(sools.KnownVariance([[[0, 0]], [[0.75, 0.5]]], 1, variance=0), truth=1)
    for action, reward in 3 * [(0, 0)] + 11 * [(1, 0.375)]:
        recorder.update(0, action, reward, available=[action] if action else None)
    verdict = judged(traced(recorder.finish()))
    assert (verdict.ok, verdict.reach.empty_sets, verdict.reach.rounds) == (True, 1, 15)
    assert (verdict.truth.lost_in, verdict.truth.regret) == (15, 0)


def test_a_sieved_run_records_the_optimistic_choice():
    experiment = Experiment(built_in("sphere", functions=30), horizon=200, sieve=True)
    lines = traced(simulate(experiment, sools.UnknownVariance))
    assert judged(lines, 0).ok
    assert judged(without("choice", lines)).violation.rule == "choice"


def test_a_small_constant_is_written_judged_and_said_to_have_no_guarantee():
    experiment = Experiment(built_in("bumps", functions=9), horizon=200, constant=0.5)
    lines = traced(simulate(experiment, sools.paper.UnknownVariance))
    verdict = judged(lines)
    assert verdict.ok
    assert "no guarantee" in verdict.caveat
    assert judged(without("constant", lines)).violation.rule == "drop"


def test_a_swapped_radius_is_judged_by_its_own_learner():
    class Narrow(sools.OptimisticLeastSquares):
        name = "narrow"

        def radius(self, level):
            return super().radius(level) / 2

    lines = traced(simulate(Experiment(built_in("bumps", functions=9), horizon=900), Narrow))
    assert judged(lines, reference=Narrow).ok
    assert judged(lines, reference=sools.OptimisticLeastSquares).violation.rule == "drop"
    with pytest.raises(ValueError, match="unknown algorithm 'narrow'"):
        judged(lines)
    with pytest.raises(ValueError, match="a reference must be a sools learner, not 7"):
        judged(lines, reference=lambda values, bound, delta: 7)


def test_a_lazy_learners_run_is_written_with_its_lazy_rounds():
    class Lazy(sools.KnownVariance):
        def update(self, context, action, reward):
            self.lazy = self.round % 10 != 0
            (self.record if self.lazy else super().update)(context, action, reward)

    lines = traced(simulate(Experiment(built_in("bumps", functions=9), horizon=300), Lazy))
    assert judged(lines).ok
    assert judged(lines).reach.lazy == 270
    assert judged(without("lazy", lines)).violation.rule == "radius"


def linear_run(kind, rounds, size=25, actions=3):
    random = Random(0).random
    angles = np.arange(size) * 2 * math.pi / size
    weights = np.column_stack([np.cos(angles), np.sin(angles)]) / 4
    recorder = Recorder(kind(sools.FunctionClass.linear(weights, actions), 0.5), truth=0)
    for _ in range(rounds):
        angles = np.array([2 * math.pi * random() for _ in range(actions)])
        features = np.column_stack([np.cos(angles), np.sin(angles)])
        action = recorder.learner.act(features)
        recorder.update(features, action, features[action] @ weights[0] + (random() - 0.5) / 5)
    return recorder.finish()


@pytest.mark.parametrize("kind", [sools.UnknownVariance, sools.Betting])
def test_a_linear_run_is_written_with_features_and_judged_as_its_table(kind):
    run = linear_run(kind, 200)
    first, *rounds = traced(run)
    assert ("values" in first, "context" in rounds[0]) == (False, False)
    table = [first | {"values": run.table.values.tolist()}]
    table += [line | {"context": t} for t, line in enumerate(without("features", rounds))]
    linear, tabular = judged([first, *rounds]), judged(without("weights", table))
    assert (linear.ok, tabular.ok, linear.reach.drops) == (True, True, tabular.reach.drops)
    assert linear.truth.regret == pytest.approx(run.regrets().sum())
    t = run.changes[0].round
    rounds[t - 1]["eliminated"] = []
    assert judged([first, *rounds]).violation.round == t


@pytest.mark.parametrize("linear", [False, True])
def test_memory_does_not_grow_with_the_trace(tmp_path, linear):
    random, peaks = Random(0).random, []
    first = header([[[0]], [[2**-10]]], "unknown-variance")
    if linear:
        first = without("values", [first | {"weights": [[0], [2**-10]]}])[0]
    for rounds in (5000, 8000):
        with open(tmp_path / "trace", "w") as file:
            print(json.dumps(first), file=file)
            for _ in range(rounds):
                print(json.dumps(played(random(), features=[[0.5 + random() / 2]])), file=file)
        tracemalloc.start()
        assert check_trace(tmp_path / "trace").reach.rounds == rounds
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < peaks[0] + 30_000
