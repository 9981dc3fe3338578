"""`sools explain` and `sools.explain`: their numbers, rounds, verdict and layout."""

import io
import json
import math
import os
import re
import subprocess
from functools import partial
from pathlib import Path

import pytest

import sools
from sools.core.learners import LEARNERS
from sools.definition.paper import Loop
from sools.simulation import Experiment, Instance, built_in, simulate
from tests.cli.test_run import SOOLS, call

TRACES = Path(__file__).resolve().parent.parent / "data" / "traces"
LEGAL = ["high-ties", "random-ties", "rounded-width", "empty-set"]
TINY = Experiment(built_in("tiny"), horizon=400)
MINE = """
import sys
import sools
from sools.definition.paper import Algorithm2

class MyRules(Algorithm2):
    name = "mine"
    def radius(self, i, t, W, variance):
        return 3 * self.tau(i)

class Mine(sools.Learner):
    definition = MyRules

class Wider(sools.UnknownVariance):
    def radius(self, level):
        return 2 * super().radius(level)

class Cautious(sools.UnknownVariance):
    def act(self, context, available=None):
        print("hello")
        return 0

class Lazy(sools.UnknownVariance):
    def update(self, context, action, reward):
        self.record(context, action, reward)
        self.lazy = self.round % 10 != 0
        self.drop([] if self.lazy else self.rejected())

class Hoarder(sools.UnknownVariance):
    update = sools.Learner.record

class Quitter(sools.UnknownVariance):
    def act(self, context, available=None):
        sys.exit(1)
"""


def explained(*arguments, status=0):
    result = call("explain", "--json", *arguments)
    assert result.exit_code == status, result.output
    return json.loads(result.stdout)


def words(*arguments, status=0):
    result = call("explain", *arguments)
    assert result.exit_code == status, result.output
    return " ".join(result.stdout.split())


def trace_of(algorithm, values, *rounds, key="values", **more):
    header = {"format": "sools-trace", "version": 1, "algorithm": algorithm, "bound": 1, **more}
    path = Path("trace.jsonl")
    path.write_text("\n".join(map(json.dumps, [header | {key: values}, *rounds])))
    return path


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text(MINE)


def rounds_in(text):
    return [int(each.replace(",", "")) for each in re.findall(r"== Round ([\d,]+)", text)]


def test_by_default_it_shows_the_first_round_and_the_drops():
    radius = 8 * 0.5**2 * math.log(4 / 0.05)
    first, second, third = (int(radius / width**2) + 1 for width in (0.5, 0.25, 0.125))
    text = call("explain", "--algorithm", "ols").stdout
    assert rounds_in(text) == [1, 1 + first, 1 + first + second, 1 + first + second + third]
    assert f"Drops f1: at level 0, its distance 9 from f0 exceeds the radius {radius:.4g}." in text
    assert "Width 0.25 is in band 2, (0.125, 0.25]; the round goes to level 0." in text


def test_any_round_can_be_asked_for():
    text = call("explain", "--round", 1200, "--round", "3-5", "--round", 4).stdout
    assert rounds_in(text) == [3, 4, 5, 1200]


@pytest.mark.parametrize("name", LEARNERS)
def test_its_numbers_are_those_of_the_definition(name):
    options = ["--instance", "tiny", "--algorithm", name, "--sigma", 0.0625, "--horizon", 140]
    call("run", *options, "--trace", "t.jsonl")
    steps = explained("t.jsonl", "--round", "1-140")["steps"]
    assert explained(*options, "--round", "1-140")["steps"] == steps
    assert len(steps) == 140 and any(step["dropped"] for step in steps)

    rules = Experiment(TINY.instance, sigma=0.0625).learner(LEARNERS[name]).rules
    loop, context = Loop(rules), TINY.instance.table.at(0).tolist()
    for step in steps:
        before, balls = loop.G, [loop.ball(i) for i in rules.levels(loop.t)]
        assert step["idle_levels"] == [ball.level for ball in balls if not ball.rounds]
        for level, ball in zip(step["levels"], [x for x in balls if x.rounds], strict=True):
            assert (level["level"], level["rounds"], level["centre"], level["loss"]) == ball[:4]
            assert level["radius"] == pytest.approx(ball.radius)
            assert level["distances"] == ball.distances
        if rules.bets:
            assert step["log_wealths"] == pytest.approx([loop.log_wealth[f] for f in before])
        assert step["variance"] == (pytest.approx(loop.variance) if rules.assumption else None)
        loop.shrink()
        assert (step["shown"], step["dropped"]) == (before, sorted({*before} - {*loop.G}))
        play, values = step["play"], context[loop.act(context)]
        assert (play["action"], play["width"]) == (loop.act(context), loop.width(values))
        assert play["regret"] == 0.5 - values[0]
        assert [each["optimistic"] for each in play["offers"]] == loop.optimistic_values(context)
        loop.record(values, play["reward"], play["width"])


BY_HAND = {
    "(4τB + 16σ²)L": lambda x: (4 * x["τ"] * x["B"] + 16 * x["σ²"]) * x["L"],
    "C′τ(√(WL) + BL)": lambda x: x["C′"] * x["τ"] * ((x["W"] * x["L"]) ** 0.5 + x["B"] * x["L"]),
    "(9σ² + τB)L": lambda x: (9 * x["σ²"] + x["τ"] * x["B"]) * x["L"],
    "W/2^k + 2τ(2^k τ + B)L": lambda x: (
        x["W"] / 2 ** x["k"] + 2 * x["τ"] * (2 ** x["k"] * x["τ"] + x["B"]) * x["L"]
    ),
    "8B²L": lambda x: 8 * x["B"] ** 2 * x["L"],
}


@pytest.mark.parametrize("name", LEARNERS)
def test_the_text_alone_is_enough_to_work_out_each_radius(name):
    text = call("explain", "--algorithm", name, "--sigma", 0.5, "--round", 400).stdout
    formula = re.search(r"radius is ([^,.]*)", text)[1]
    settings = {key: float(x) for key, x in re.findall(r"(\S+) = ([\d.]*\d)", text)}
    headings, _, *rows = text.split("==\n")[1].split("\n\n")[0].replace("loss W", "W").splitlines()
    assert rows
    for row in rows:
        cells = (float(cell.lstrip("f")) for cell in row.split())
        terms = settings | dict(zip(headings.split(), cells, strict=True))
        assert BY_HAND[formula](terms) == pytest.approx(terms["radius"], rel=2e-3)


def test_a_noisy_band_shows_its_k():
    level, *_ = explained("--sigma", 0.5, "--round", 80)["steps"][0]["levels"]
    assert level["k"] == level["terms"]["k"] == 1  # W = 19.75: 25.5, 20.2 and 23.8 for k = 0, 1, 2


def test_a_distance_is_spelt_so_that_it_is_seen_to_exceed_its_radius():
    gap = math.sqrt(8 * math.log(2 / 0.05) / 30) + 1e-8
    trace = trace_of("ols", [[[0]], [[gap]]], *[{"context": 0, "action": 0, "reward": 0}] * 31)
    distance, radius = re.search(r"distance (\S+) from f0 .* radius (\S+)\.", words(trace)).groups()
    assert float(distance) > float(radius)


@pytest.mark.parametrize(
    ("name", "said", "rounds"),
    [
        ("Mine", "give no `formula`", [1, 5, 12, 25]),
        ("Wider", "`radius` is overridden", [1, 48, 131, 285]),
        ("Cautious", "Plays action 0", [1]),
        ("Lazy", "Lazy rounds: 899 of 1,000", [1, 30, 80, 160]),
        ("Hoarder", "Keeps f1, though", [1, 25]),
    ],
)
def test_a_users_learner_is_explained_and_not_blamed(name, said, rounds):
    text = words("--algorithm", f"mine.py:{name}")
    assert said in text and rounds_in(text) == rounds
    assert "our tighter" not in text and "hello" not in text
    if name in ("Mine", "Wider"):
        assert "no guarantee" in text and "radius is" not in text


def test_a_radius_that_depends_on_the_learners_own_state_is_shown_as_it_was():
    class Counting(sools.UnknownVariance):
        seen = 0

        def update(self, context, action, reward):
            self.seen += 1
            super().update(context, action, reward)

        def radius(self, level):
            return 1 + self.seen / 8

    step = sools.explain(TINY, Counting).steps[1]
    assert (step.round, step.levels[0].radius, step.as_reference) == (10, 1 + 9 / 8, True)


@pytest.mark.parametrize("options", [["--algorithm", "greedy"], ["--sieve"]])
def test_play_that_is_not_optimistic_is_no_violation(options):
    assert "Up to round 1,000" in (text := words(*options))
    assert ("keeps no set" in text) == ("greedy" in options) == ("survived" not in text)


def test_a_small_constant_has_no_guarantee():
    options = ["--algorithm", "paper-unknown-variance", "--round", 1, "--constant"]
    assert "no guarantee" not in words(*options, 8)
    assert "no guarantee" in (text := words(*options, 7.5)) and "C′ = 7.5" in text
    line = {"context": 0, "action": 0, "reward": 0}
    assert "no guarantee" in words(trace_of("paper-unknown-variance", [[[0]]], line, constant=1))


def test_a_reference_judges_a_trace_or_a_simulation():
    call("run", "--instance", "tiny", "--algorithm", "mine.py:Wider", "--trace", "t.jsonl")
    for source in ["t.jsonl"], ["--algorithm", "mine.py:Wider"]:
        assert "overridden" in words(*source, "--reference", "mine.py:Wider")
        assert explained(*source, "--reference", "unknown-variance", status=1)["round"] == 25
    assert explained("--algorithm", "ols", "--reference", "known-variance", status=1)["round"] == 7


def test_a_lazy_round_drops_nothing_and_says_so():
    line = {"context": 0, "action": 0, "reward": 0}
    trace = trace_of("ols", [[[0]], [[1]]], *[line | {"lazy": True}] * 40, line)
    assert rounds_in(words(trace)) == [1, 41] and "Lazy rounds: 40 of 41" in words(trace)
    assert "Keeps f1, though" in (text := words(trace, "--round", 35)) and "is lazy" in text


def test_a_linear_trace_is_explained_as_its_table_is():
    weights, features = [[0.25, 0], [0, 1], [0.5, 0.5]], [[1, 0], [0, 1], [0.5, 0.25]]
    table = [[[u * x + v * y for x, y in features]] for u, v in weights]
    lines = [{"action": 1, "reward": 0}] * 34
    trace = trace_of("ols", table, *(line | {"context": 0} for line in lines[:33]), truth=0)
    expected = explained(trace, "--round", "32-33")["steps"]
    lines = [line | {"features": features} for line in lines[:33]]
    lines.append({"features": features[:2], "action": 1, "reward": 0})
    trace = trace_of("ols", weights, *lines, key="weights", truth=0)
    *steps, last = explained(trace, "--round", "32-34")["steps"]
    assert steps == [step | {"play": step["play"] | {"context": None}} for step in expected]
    assert last["dropped"] == [1] and last["play"]["offered"] == 2


@pytest.mark.parametrize("name", LEGAL)
def test_it_follows_the_sets_and_widths_of_a_trace(name):
    path = TRACES / "legal" / f"{name}.jsonl"
    lines = [json.loads(line) for line in path.read_text().splitlines()[1:]]
    found = explained(path)
    drops = {t: sorted(line.get("eliminated", [])) for t, line in enumerate(lines, 1)}
    shown = {step["round"]: step["dropped"] for step in found["steps"]}
    assert shown == {t: each for t, each in drops.items() if each or t in shown}
    for step in found["steps"][1:]:  # with no drop, it is shown because the reference has one
        assert step["dropped"] or not step["as_reference"]
    for step in found["steps"]:
        assert not step["play"] or step["play"]["width"] == lines[step["round"] - 1]["width"]
    assert ("The set is empty" in call("explain", path).stdout) == (name == "empty-set")


def test_a_step_around_another_tied_centre_is_said_to_be_one():
    midway = {"context": 0, "action": 0, "reward": 0.5}
    trace = trace_of("ols", [[[0]], [[1]]], *[midway] * 30, midway | {"eliminated": [0]})
    text = " ".join(call("explain", trace).stdout.split())
    assert "Drops f0: the run says so. Keeps f1, though at level 0" in text
    assert "another centre of the same loss" in text


def test_a_width_on_a_threshold_goes_to_the_band_that_the_trace_says():
    line = {"context": 0, "action": 0, "reward": 0.3}
    for more, band in (({}, 2), ({"width": 0.25}, 3)):
        trace = trace_of("unknown-variance", [[[0.3]], [[0.55]]], line | more)
        play = explained(trace)["steps"][0]["play"]
        assert (play["band"], play["admitted_by"]) == (band, [band, band])


def test_only_the_available_actions_are_offered():
    line = {"context": 0, "action": 0, "choice": 2, "reward": 0, "available": [2, 0]}
    text = call("explain", trace_of("ols", [[[0, 1, 0.5]]], line)).stdout
    assert "action 1" not in text and "Plays action 0 (the optimistic choice was 2)" in text


@pytest.mark.parametrize("path", sorted(TRACES.glob("*/*.jsonl")), ids=lambda path: path.stem)
def test_the_verdict_is_that_of_check_whichever_round_is_asked_for(path):
    check, result = call("check", path, "--json"), call("explain", path, "--json", "--round", 1)
    verdict, found = json.loads(check.stdout), json.loads(result.stdout)
    assert result.exit_code == check.exit_code
    for key in ("ok", "round", "rule", "reason", "hints", "rounds", "truth"):
        assert found.get(key) == verdict.get(key)
    if path.parent.name == "illegal":
        text = words(path, status=1)
        assert "VIOLATION" in text and rounds_in(text)[-1] == verdict["round"]


@pytest.mark.parametrize("eliminated", [[10**400], [0.5], [-1], [0, 0], "x"])
def test_an_unusable_line_after_the_rounds_asked_for_is_refused(eliminated):
    line = {"context": 0, "action": 0, "reward": 0}
    trace = trace_of("ols", [[[0]], [[1]]], line, line | {"eliminated": eliminated})
    assert explained(trace, "--round", 1, status=2)["error"].startswith("line 3: ")


def test_an_emptied_set_ends_the_run():
    empty = TRACES / "legal" / "empty-set.jsonl"
    assert "with an empty set" in explained(empty, "--round", 99, status=2)["error"]
    misfit = Instance.of([[[0, 0]], [[0.75, 0.5]]], 1, means=[[0, 0.375]])

    class Scripted(sools.KnownVariance):
        def act(self, context):
            return int(self.round > 3)

    text = str(sools.explain(Experiment(misfit, sigma=0), Scripted))
    assert rounds_in(text)[-1] == 15 and "The set is empty" in text and "not in the class" in text


@pytest.mark.parametrize("name", LEARNERS)
def test_a_long_run_is_summarised_and_the_summary_adds_up(name):
    found = sools.explain(Experiment(built_in("sphere"), horizon=2000), name)
    text = str(found)
    assert 200 < len(text.splitlines()) <= 300 and "--round N" in text
    rows = [line.split() for line in text.split("dropped")[-1].split("\n\n")[0].splitlines()[2:]]
    left = int(re.search(r"(\d+) functions? left", text)[1])
    assert sum(int(row[1]) for row in rows) == 1000 - left == 1000 - int(rows[-1][2])
    assert sum(len(step.dropped) for step in found.steps) == 1000 - left
    assert {1, found.steps[1].round, found.steps[-1].round} < set(rounds_in(text))
    assert len(repr(found)) < 100 and len(found._repr_html_()) < 30_000


def test_the_summary_opens_the_round_that_loses_the_truth():
    experiment = Experiment(built_in("sphere"), sigma=0.2, horizon=300)
    found = sools.explain(experiment, partial(sools.paper.UnknownVariance, constant=0.05))
    lost_in = found.as_json()["truth"].lost_in
    assert len(found.steps) > 20 and found.steps[2].round < lost_in < found.steps[-1].round
    assert lost_in in rounds_in(str(found)) and "--round N" in str(found)


def test_wide_tables_and_long_reports_stay_within_300_lines():
    assert len(call("explain", "--instance", "sphere", "--show", 1000).stdout.splitlines()) <= 300
    trace = trace_of(
        "ols", [[[a / 9999 for a in range(9999)]]], {"context": 0, "action": 0, "reward": 0}
    )
    result = call("explain", trace)
    assert result.exit_code == 1 and len(result.stdout.splitlines()) <= 300


def test_users_text_stays_text():
    class Rules(sools.UnknownVariance.definition):
        name = label = formula = "<b>\x1b[2J"

    class Odd(sools.Learner):
        definition = Rules

    odd = Instance.of(TINY.instance.table, 0.5, 0, name="<i>\x1b]0;x\x07")
    found = sools.explain(Experiment(odd, horizon=30), Odd)
    assert "\x1b" not in str(found) + repr(found) and "<b>\\x1b[2J" in str(found)
    html = found._repr_html_()
    assert "<b>" not in html and "<i>" not in html and "&lt;b&gt;" in html and "<table>" in html


def test_python_explains_a_run_and_its_trace_alike():
    found = sools.explain(TINY, sools.paper.KnownVariance, rounds=[36, range(127, 129)])
    assert [(step.round, step.dropped) for step in found.steps] == [
        (36, [1]),
        (127, [2]),
        (128, []),
    ]
    sools.oracle.write_trace(run := simulate(TINY, sools.paper.KnownVariance), file := io.BytesIO())
    traced = sools.explain(io.BytesIO(file.getvalue()), rounds=[36, 127, 128])
    assert traced.ok and traced.steps == found.steps
    for arguments in [run], [TINY], ["t.jsonl", "ols"]:
        with pytest.raises(TypeError, match="an experiment and an algorithm"):
            sools.explain(*arguments)
    for rounds in [0], [1.5], [range(3)]:
        with pytest.raises(ValueError, match="a round"):
            sools.explain(TINY, "ols", rounds=rounds)


@pytest.mark.parametrize("name", LEARNERS)
def test_a_large_class_fits_80_columns(name):
    options = ["explain", "--instance", "grid", "--actions", 30, "--algorithm", name]
    options += ["--sigma", 1e-6, "--round", "20-22", "--round", 400]
    narrow = call(*options).stdout
    assert max(map(len, narrow.splitlines())) <= 80
    assert "26 actions not shown" in narrow and "functions not shown" in narrow


def test_a_large_drop_shows_the_truth_and_the_dropped_first():
    found = explained("--instance", "sphere", "--algorithm", "betting", "--round", 23)
    (step,) = found["steps"]
    assert len(step["dropped"]) > 4
    assert set(step["shown"]) - set(step["dropped"]) == {found["truth"]["function"]}


def test_a_trace_may_come_on_standard_input():
    path = TRACES / "legal" / "high-ties.jsonl"
    piped = subprocess.check_output([SOOLS, "explain", "-", "--json"], input=path.read_bytes())
    assert json.loads(piped) == explained(path)


def test_a_broken_assumption_is_named():
    text = call("explain", "--algorithm", "estimated-variance", "--noise", "bursts").stdout
    assert "Nothing is promised: it assumes the same variance" in text


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--round", 0], "not a round"),
        (["--round", "5-3"], "not a round"),
        (["--round", "x"], "not a round"),
        (["--round", 11, "--horizon", 10], "past the horizon"),
        (["--round", 10**12], "past the limit"),
        (["--tolerance", 2], "tolerance"),
        (["--algorithm", "mine.py:Absent"], "Absent"),
        (["--algorithm", "mine.py:Quitter"], "exit"),
        (["--constant", 2], "--constant does not apply"),
        (["absent.jsonl"], "absent.jsonl"),
        ([os.devnull], "empty"),
        (["-", "--sigma", 0.1], "--sigma does not apply to a trace"),
        ([TRACES / "legal" / "high-ties.jsonl", "--round", 99], "ends in round 24"),
        ([TRACES.parents[2] / "docs/examples/quiet-then-loud.json"], "--instance"),
    ],
)
def test_a_bad_call_exits_2(arguments, cause):
    assert cause in explained(*arguments, status=2)["error"]


def test_a_bad_header_is_not_taken_for_an_instance():
    Path("t.jsonl").write_text('{"format": "sools-trace", "version": 1, "Delta": 0.5}')
    assert "--instance" not in explained("t.jsonl", status=2)["error"]
