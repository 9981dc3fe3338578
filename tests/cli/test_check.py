import codecs
import json
import os
import subprocess
import sys
import tracemalloc
from pathlib import Path

import jsonschema
import pytest
from click.testing import CliRunner

from sools.cli.main import sools
from sools.oracle import trace
from sools.oracle.checking import check_trace, open_trace
from sools.oracle.schema import json_schema

ROOT = Path(__file__).parents[2]
TRACES = ROOT / "tests/data/traces"
LEGAL = (TRACES / "legal/high-ties.jsonl").read_bytes()
ILLEGAL = (TRACES / "illegal/log2.jsonl").read_bytes()
HEADER = LEGAL.splitlines(keepends=True)[0]


@pytest.fixture
def check(tmp_path):
    def run(data, *options):
        (tmp_path / "trace").write_bytes(data)
        arguments = ["check", str(tmp_path / "trace"), *options]
        return CliRunner().invoke(sools, arguments, catch_exceptions=False)

    return run


def test_a_pass_says_what_was_judged(check):
    result = check(LEGAL.replace(b'"width"', b'"widht"'))
    assert result.exit_code == 0
    assert '24 rounds: 24 reported "eliminated" and 0 reported "width"' in result.stdout
    assert "1 drop, 0 ties of actions, 1 of centres, 0 steps" in result.stdout


def test_a_violation_exits_1_with_its_round(check):
    result = check(ILLEGAL, "--json")
    report = json.loads(result.stdout)
    assert (result.exit_code, report["ok"], report["round"]) == (1, False, 3)
    assert report["numbers"]["distance"] > report["numbers"]["radius"]


def test_standard_input():
    command = [Path(sys.executable).with_name("sools"), "check", "-"]
    assert subprocess.run(command, input=codecs.BOM_UTF8 + LEGAL).returncode == 0
    assert subprocess.run(command, input=ILLEGAL).returncode == 1


@pytest.mark.parametrize("data", [LEGAL, ILLEGAL], ids=["legal", "illegal"])
@pytest.mark.parametrize(
    "save",
    [
        lambda data: codecs.BOM_UTF8 + data,
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: data.replace(b"\n", b"\r"),
        lambda data: b"\n" + data.replace(b"\n", b" \n\t\n"),
        lambda data: data.rstrip(),
        lambda data: data.replace(b'"action": 0', b'"action": 0.0').replace(b'n": 1,', b'n": 1.0,'),
        lambda data: data.replace(b"[0]}", b"[0.0]}").replace(b'd": [0]', b'd": [0.0]'),
        lambda data: data.replace(b"{", '{"note": ["café", {"format": 1}], '.encode("cp1252")),
    ],
)
def test_a_trace_reads_the_same_however_it_was_saved(check, data, save):
    assert check(save(data), "--json").stdout == check(data, "--json").stdout


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "empty"),
        (HEADER, "line 1: the trace has a header but no rounds"),
        (LEGAL[:-9], "line 25: not valid JSON: it is cut off"),
        (HEADER + b'{"info": "nan", "rew', "line 2: not valid JSON: it is cut off"),
        (LEGAL + LEGAL, "line 26: a second header"),
        (LEGAL[len(HEADER) :], "line 1: Object missing required field `format`"),
        (LEGAL.decode().encode("utf-16"), "not UTF-8"),
        (LEGAL.replace(b'n": 1,', b'n": 2,'), "line 1: unknown version 2"),
        (LEGAL.replace(b"known-variance", b"\\u001b[2J"), "line 1: unknown algorithm '\\x1b[2J'"),
        (LEGAL.replace(b', "variance": 0', b""), "line 1: known-variance needs a variance"),
        (LEGAL.replace(b"[[1], [0], [0.5]]", b"[[1]]"), "line 1: the table of values is ragged"),
        (LEGAL.replace(b'"bound"', b'"truth": 2, "bound"'), "line 1: truth 2 is too large"),
        (LEGAL.replace(b'"delta": 0.5', b'"delta": null'), "got `null` - at `$.delta`"),
        (HEADER + b"\n[1]", "line 3: Expected `object`"),
        (HEADER + b'{"x": ' + b"[" * 10**5, "line 2: not valid JSON"),
        *[
            (HEADER + b'{"context": 0, "action": 0, "reward": 0, %s}' % key, f"line 2: {cause}")
            for key, cause in [
                (b'"reward": NaN', "not valid JSON: numbers must be finite, not NaN"),
                (b'"width": 1e999', "Number out of range"),
                (b'"reward": null', "the round lacks reward"),
                (b'"reward": "0"', "Expected `float | null`, got `str` - at `$.reward`"),
                (b'"reward": 9', "reward 9.0 is 8.0 from the nearest function"),
                (b'"context": -1', "context -1 is negative"),
                (b'"action": 0.5', "action must be an integer"),
                (b'"choice": 1', "choice 1 is too large"),
                (b'"eliminated": [2]', "eliminated function 2 is too large"),
                (b'"available": []', "available is empty"),
            ]
        ],
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unusable_trace_exits_2_with_the_line_and_the_cause(check, data, message):
    result = check(data)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr
    assert json.loads(check(data, "--json").stdout)["ok"] is False


@pytest.mark.parametrize("tolerance", ["-1", "nan", "inf", "1"])
def test_a_bad_tolerance_exits_2(check, tolerance):
    assert check(ILLEGAL, "--tolerance", tolerance).exit_code == 2


def test_a_missing_file_exits_2(tmp_path):
    result = CliRunner().invoke(sools, ["check", str(tmp_path / "absent")])
    assert result.exit_code == 2
    assert "No such file" in result.stderr


def test_the_limits_are_enforced(check, monkeypatch):
    huge = HEADER.replace(b"[[[0.5]", b"[[[" + b"0," * 12_100_000 + b"0]")
    assert "past the limit of 12,000,000" in check(huge).stderr
    monkeypatch.setattr(trace, "LONGEST_TEXT", 500)
    assert "line 2 is past the limit of 500" in check(HEADER + b"x" * 10_000).stderr


def test_memory_does_not_grow_with_the_trace(tmp_path):
    peaks = []
    for rounds in (1000, 10_000):
        path = tmp_path / "trace"
        path.write_bytes(HEADER + b'{"context": 0, "action": 0, "reward": 0.5}\n' * rounds)
        tracemalloc.start()
        with open_trace(path) as file:
            assert check_trace(file).reach.rounds == rounds
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < peaks[0] + 20_000


def test_the_published_schema_is_current_and_tells_good_lines_from_bad():
    schema = json.loads((ROOT / "docs/trace.schema.json").read_text())
    assert schema == json_schema(), "run: python -m sools.oracle.schema"
    validator = jsonschema.Draft202012Validator(schema)
    for line in (TRACES / "legal/empty-set.jsonl").read_text().splitlines():
        validator.validate(json.loads(line))
    assert validator.is_valid({"eliminated": [1.0]})
    for bad in ({}, {"eliminated": [0.5]}, json.loads(HEADER) | {"version": 2}):
        assert not validator.is_valid(bad)


@pytest.mark.parametrize("arguments", [["check", TRACES / "legal/high-ties.jsonl"], ["explain"]])
def test_a_closed_pipe_is_no_violation(arguments):
    reading, writing = os.pipe()
    os.close(reading)
    command = [Path(sys.executable).with_name("sools"), *arguments]
    result = subprocess.run(command, stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (result.returncode, result.stderr) == (141, b"")
