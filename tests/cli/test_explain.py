"""`sools explain`: the numbers that it shows, the rounds that it picks, and its layout."""

import json
import math
import os
import re
import subprocess
from collections import Counter
from pathlib import Path

import pytest

from sools.core.learners import LEARNERS
from tests.cli.test_run import SOOLS, call
from tests.core.transcription import Transcription

TRACES = Path(__file__).resolve().parent.parent / "data" / "traces"
LEGAL = ["high-ties", "random-ties", "rounded-width", "empty-set"]


def explained(*arguments, status=0):
    result = call("explain", "--json", *arguments)
    assert result.exit_code == status, result.output
    return json.loads(result.stdout)


def trace_of(algorithm, values, *rounds):
    header = {"format": "sools-trace", "version": 1, "algorithm": algorithm, "bound": 1}
    path = Path("trace.jsonl")
    path.write_text("\n".join(map(json.dumps, [header | {"values": values}, *rounds])))
    return path


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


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
def test_its_numbers_are_those_of_the_transcription(name, tmp_path):
    path = tmp_path / "t.jsonl"
    options = ["--instance", "tiny", "--algorithm", name, "--sigma", 0.125, "--horizon", 70]
    call("run", *options, "--trace", path)
    steps = explained(path, "--round", "1-70")["steps"]
    assert explained(*options, "--round", "1-70")["steps"] == steps
    assert any(step["dropped"] for step in steps)

    header = json.loads(path.read_text().splitlines()[0])
    plain = Transcription(name, header["values"], 0.5, 0.05, 0.125**2)
    before = plain.G
    for step in steps:
        assert (step["shown"], step["dropped"]) == (before, sorted({*before} - {*plain.G}))
        listed = [level["level"] for level in step["levels"]] + step["idle_levels"]
        assert sorted(listed) == list(plain.active_levels(step["round"]))
        for level in step["levels"]:
            i, centre = level["level"], level["centre"]
            seen = Counter({s: n for s, n in plain.history.items() if plain.admits(i, s.width)})
            assert level["loss"] == plain.loss(centre, seen)
            assert level["loss"] == min(plain.loss(f, seen) for f in before)
            assert level["radius"] == pytest.approx(plain.radius(i, level["loss"]))
            assert level["distances"] == [plain.distance(f, centre, seen) for f in before]
        if name == "betting":
            assert step["log_wealths"] == pytest.approx([plain.log_wealth[f] for f in before])

        play, before = step["play"], plain.G
        assert play["action"] == plain.act(0) and play["width"] == plain.width(0, play["action"])
        assert play["regret"] == 0.5 - header["values"][0][0][play["action"]]
        for offer in play["offers"]:
            assert offer["optimistic"] == max(plain.f[f][0][offer["action"]] for f in plain.G)
        plain.update(0, play["action"], play["reward"])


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
    assert "Drops f0: the trace says so. The trace keeps f1, though at level 0" in text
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
    assert "action 1" not in text and "Plays action 0 (its own choice was 2)" in text


@pytest.mark.parametrize("path", sorted((TRACES / "illegal").iterdir()), ids=lambda p: p.stem)
def test_an_illegal_trace_is_explained_up_to_its_violation(path):
    verdict = json.loads(call("check", path, "--json").stdout)
    result = call("explain", path)
    assert result.exit_code == 1 and "VIOLATION" in result.stdout
    assert rounds_in(result.stdout)[-1] == verdict["round"]
    assert explained(path, status=1)["round"] == verdict["round"]


@pytest.mark.parametrize("name", LEARNERS)
def test_a_large_class_fits_80_columns_with_no_cell_folded(name):
    options = ["explain", "--instance", "grid", "--actions", 30, "--algorithm", name]
    options += ["--sigma", 1e-6, "--show", 7, "--round", "20-22", "--round", 400]
    narrow = call(*options).stdout
    assert max(map(len, narrow.splitlines())) <= 80
    assert call(*options, columns=200).stdout == narrow
    assert "23 actions not shown" in narrow and "functions not shown" in narrow


def test_a_large_drop_shows_the_truth_and_the_dropped_first():
    found = explained("--instance", "sphere", "--algorithm", "betting", "--round", 30)
    (step,) = found["steps"]
    assert len(step["dropped"]) > 4
    assert set(step["shown"]) - set(step["dropped"]) == {found["truth"]["function"]}


def test_a_trace_may_come_on_standard_input():
    path = TRACES / "legal" / "high-ties.jsonl"
    piped = subprocess.check_output([SOOLS, "explain", "-", "--json"], input=path.read_bytes())
    assert json.loads(piped) == explained(path)


def test_a_broken_assumption_is_named():
    text = call("explain", "--algorithm", "estimated-variance", "--noise", "bursts").stdout
    assert "outside the learner's assumption" in text


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--round", 0], "not a round"),
        (["--round", "5-3"], "not a round"),
        (["--round", "x"], "not a round"),
        (["--round", 11, "--horizon", 10], "past the horizon"),
        (["--round", 10**12], "past the limit"),
        (["--tolerance", 2], "tolerance"),
        (["absent.jsonl"], "absent.jsonl"),
        ([os.devnull], "empty"),
        (["-", "--sigma", 0.1], "--sigma does not apply to a trace"),
        ([TRACES / "legal" / "high-ties.jsonl", "--round", 99], "ends in round 24"),
        ([TRACES.parents[2] / "docs/examples/quiet-then-loud.json"], "--instance"),
    ],
)
def test_a_bad_call_exits_2(arguments, cause):
    assert cause in explained(*arguments, status=2)["error"]
