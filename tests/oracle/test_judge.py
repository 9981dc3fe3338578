import io
import json
import math
from pathlib import Path

import pytest

import sools
from sools.core.learners import LEARNERS
from sools.oracle import legality
from sools.oracle.checking import check_trace, open_trace
from sools.oracle.trace import write_trace
from sools.oracle.verdict import Undecided
from sools.simulation import Experiment, built_in, simulate
from sools.theory import Recorder

TRACES = Path(__file__).parents[1] / "data/traces"
EXPECTED = json.loads((TRACES / "expected.json").read_text())


def judged(lines, tolerance=1e-9, **options):
    return check_trace(io.StringIO("\n".join(map(json.dumps, lines))), tolerance, **options)


def stored(name, without=None):
    lines = map(json.loads, (TRACES / name).read_text().splitlines())
    return [{key: value for key, value in line.items() if key != without} for line in lines]


def header(values, algorithm="known-variance", **rest):
    settings = {"algorithm": algorithm, "bound": 1, "delta": 0.9, "variance": 0, "values": values}
    return {"format": "sools-trace", "version": 1} | settings | rest


def played(reward, *eliminated, context=0, action=0, **rest):
    line = {"context": context, "action": action, "reward": reward}
    return line | {"eliminated": eliminated} | rest


def traced(run):
    file = io.BytesIO()
    write_trace(run, file)
    return list(map(json.loads, file.getvalue().splitlines()))


@pytest.mark.parametrize("name", EXPECTED)
def test_verdicts_agree_with_a_separate_implementation(name):
    with open_trace(TRACES / name) as file:
        verdict = check_trace(file, EXPECTED[name]["tolerance"])
    assert verdict.ok == EXPECTED[name]["ok"]
    assert (verdict.violation and verdict.violation.round) == EXPECTED[name].get("round")


def test_single_precision_needs_its_tolerance():
    assert "use tolerance 1e-4" in judged(stored("legal/float32.jsonl")).violation.describe()
    assert judged(stored("legal/float32.jsonl"), 1e-4).reach.by_tolerance > 0


@pytest.mark.parametrize("kind", LEARNERS.values(), ids=LEARNERS)
def test_the_references_own_traces_pass_at_tolerance_zero(kind):
    run = simulate(Experiment(built_in("bumps", functions=60), horizon=1500), kind)
    verdict = judged(traced(run), 0)
    assert verdict.ok
    assert verdict.reach.drops == 60 - run.set_sizes()[-2] > 0
    assert verdict.truth.regret == pytest.approx(run.regrets().sum())


def test_a_trace_keeps_choices_offers_and_the_emptying_round():
    recorder = Recorder(sools.KnownVariance([[[0, 0]], [[0.75, 0.5]]], 1, variance=0), truth=1)
    for action, reward in 3 * [(0, 0)] + 11 * [(1, 0.375)]:
        recorder.update(0, action, reward, available=[action] if action else None)
    lines = traced(recorder.finish())
    verdict = judged([*lines, "not judged"])
    assert (verdict.ok, verdict.reach.empty_sets, verdict.unjudged_lines) == (True, 1, 1)
    assert (verdict.truth.lost_in, verdict.truth.regret) == (15, 0)


def test_a_swapped_radius_is_judged_by_its_own_learner():
    class Narrow(sools.OptimisticLeastSquares):
        def radius(self, level):
            return super().radius(level) / 2

    lines = traced(simulate(Experiment(built_in("bumps", functions=9), horizon=900), Narrow))
    assert judged(lines, reference=Narrow).ok
    assert judged(lines).violation.rule == "drop"


def test_a_violation_gives_the_numbers_that_decide_it():
    violation = judged([header([[[0]], [[1]]]), *3 * [played(0)]]).violation
    assert (violation.round, violation.rule) == (3, "radius")
    assert violation.numbers == {
        "function": 1,
        "level": 0,
        "centre": 0,
        "distance": 2,
        "radius": pytest.approx(math.log(4 / 0.9)),
    }


@pytest.mark.parametrize(
    ("rounds", "rule"),
    [
        ([played(0, 1)], "drop"),
        ([played(0, width=0.999)], "width"),
        ([played(0, action=1)], "choice"),
        ([played(0, choice=1)], "choice"),
        ([played(0, available=[1])], "choice"),
        ([played(0), played(0), played(0, 1), played(0, 1)], "nesting"),
    ],
)
def test_each_rule_can_be_broken(rounds, rule):
    violation = judged([header([[[0, 0]], [[1, 0.5]]]), *rounds]).violation
    assert (violation.round, violation.rule) == (len(rounds), rule)


def test_an_action_judged_as_the_choice_names_the_key():
    lines = [header([[[0, 0]], [[1, 0.5]]]), played(0, action=1)]
    assert 'record "choice"' in judged(lines).violation.describe()


def test_a_radius_that_overflows_excuses_no_drop():
    assert judged([header([[[0]], [[1]]], variance=1e308), played(0, 1)]).violation.rule == "drop"


def test_the_choice_is_judged_among_the_available_actions():
    assert judged([header([[[0, 0]], [[1, 0.5]]]), played(0, action=1, available=[1])]).ok


@pytest.mark.parametrize(
    ("dropped", "ok"), [([0], True), ([1], True), ([], False), ([0, 1], False)]
)
def test_either_tied_centre_is_legal_but_not_both(dropped, ok):
    verdict = judged([header([[[0]], [[1]]]), played(0.5), played(0.5), played(0.5, *dropped)])
    assert verdict.ok == ok
    assert verdict.reach.centre_ties == ok


@pytest.mark.parametrize(("dropped", "ok"), [([0], True), ([3], True), ([0, 3], False)])
def test_one_centre_must_explain_all_of_a_levels_drops(dropped, ok):
    # Functions 1 and 2 tie as centres. Each puts only the far end outside its ball.
    settings = header([[[0]], [[0.375]], [[0.625]], [[1]]])
    verdict = judged([settings, *6 * [played(0.5)], played(0.5, *dropped)])
    assert verdict.ok == ok
    assert ok or (verdict.violation.round, verdict.violation.rule) == (7, "centre")


def test_too_many_ties_are_undecided_and_no_violation(monkeypatch):
    monkeypatch.setattr(legality, "MOST_BRANCHES", 0)
    with pytest.raises(Undecided, match="line 4: undecided"):
        judged([header([[[0]], [[1]]]), played(0.5), played(0.5), played(0.5, 0)])


@pytest.mark.parametrize(("excess", "ok"), [(0.9e-4, True), (1.1e-4, False)])
@pytest.mark.parametrize("sign", [1, -1])
def test_the_tolerance_on_a_radius_is_as_stated(excess, ok, sign):
    radius = (2 + sign * excess) / (1 - sign * excess)  # |2 − β| = excess · (1 + β)
    settings = header([[[0]], [[1]]], delta=4 / math.exp(radius))
    verdict = judged([settings, played(0), played(0), played(0, *[1] * (sign > 0))], 1e-4)
    assert (verdict.ok, verdict.reach.by_tolerance) == (ok, ok)


def test_a_violation_that_a_missing_width_could_explain_names_the_key():
    violation = judged(stored("legal/rounded-width.jsonl", without="width")).violation
    assert 'record "width"' in violation.describe()


def test_a_violation_that_an_unreported_tie_could_explain_names_the_key():
    start = [header([[[0, 0.5]], [[1, 0.5]]]), played(0.5), played(0.5)]
    assert judged([*start, played(0.5, 0)]).ok
    violation = judged([*start, {"context": 0, "action": 0, "reward": 0.5}]).violation
    assert 'record "eliminated"' in violation.describe()


def test_an_action_on_an_empty_set_is_illegal_unless_the_choice_is_null():
    lines = stored("illegal/never-empty.jsonl")
    bare = [{key: line[key] for key in ("context", "action", "reward")} for line in lines[1:]]
    violation = judged([lines[0], *bare]).violation
    assert (violation.round, violation.rule) == (15, "empty set")
    assert judged([lines[0], *bare[:14], bare[14] | {"choice": None}]).ok


def test_playing_an_action_that_is_not_on_offer_is_unusable():
    with pytest.raises(ValueError, match="line 2: action 1 was played, but is not available"):
        judged([header([[[0, 0]], [[1, 0.5]]]), played(0, action=1, choice=0, available=[0])])


def test_missing_keys_are_filled_in_and_counted():
    verdict = judged(stored("legal/plain-betting-2.jsonl", without="eliminated"))
    assert verdict.ok
    assert (verdict.reach.reported_eliminated, verdict.reach.reported_width) == (0, 200)
    assert verdict.reach.drops == 9
    assert judged(stored("illegal/greedy.jsonl", without="eliminated")).violation.hints == []
    assert judged(stored("illegal/never-empty.jsonl", "eliminated")).violation.rule == "empty set"
