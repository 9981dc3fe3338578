import json
import os
import subprocess
import sys

import pytest
from click.testing import CliRunner

from sools.cli.main import sools
from tests.oracle.traces import DATA, header, played, stored, text

LEGAL, ILLEGAL = DATA / "traces/legal/high-ties.jsonl", DATA / "traces/illegal/log2.jsonl"
RELEASE = json.loads((DATA / "release/expected.json").read_text())
COMMAND = [sys.executable, "-c", "from sools.cli.main import main; main()", "check"]


def check(*arguments):
    return CliRunner().invoke(sools, ["check", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture
def saved(tmp_path):
    def save(lines, name="trace"):
        (tmp_path / name).write_text(text(lines))
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    ("name", "options", "status", "words"),
    [
        ("second-header", [], 2, "line 17: a second header"),
        ("acts-on-empty-set", [], 1, "round 15 breaks the empty set rule"),
        ("null-eliminated", [], 1, "round 6 breaks the radius rule"),
        ("six-digits", [], 2, "too few digits for tolerance 1e-09. Print them in full"),
        ("six-digits", ["--tolerance", "1e-4"], 0, "OK"),
        ("capital-delta", [], 2, 'write "delta" for "Delta"'),
        ("action-mask", [], 2, "may be a mask"),
        ("utf-16", [], 0, "OK"),
        ("infinity-in-extra-key", [], 0, "OK"),
        ("float32-spread", [], 2, "single precision, so use tolerance 1e-4"),
        ("float32-spread", ["--tolerance", "1e-4"], 0, "OK"),
    ],
)
def test_files_that_are_easy_to_misjudge(name, options, status, words):
    result = check(DATA / f"inputs/{name}.jsonl", *options)
    assert (result.exit_code, words in result.output) == (status, True)
    report = json.loads(check(DATA / f"inputs/{name}.jsonl", *options, "--json").stdout)
    assert (report["ok"], "error" in report) == (status == 0, status == 2)


@pytest.mark.parametrize("name", RELEASE)
def test_a_trace_of_the_first_release_gets_the_same_report(name):
    report, expected = json.loads(check(DATA / "release" / name, "--json").stdout), RELEASE[name]
    del expected["unjudged_lines"]  # every line is judged, so the key is gone
    assert report["truth"] == pytest.approx(expected["truth"])
    assert (report | {"truth": None}).items() >= (expected | {"truth": None}).items()


def test_a_pass_says_what_was_judged(tmp_path):
    (tmp_path / "trace").write_text(LEGAL.read_text().replace('"width"', '"widht"'))
    result = check(tmp_path / "trace")
    assert result.exit_code == 0
    assert '24 rounds: 24 reported "eliminated" and 0 reported "width"' in result.stdout
    assert "1 drop, 0 ties of actions, 1 of centres, 0 steps" in result.stdout
    assert "The set is empty in round" in check(DATA / "traces/legal/empty-set.jsonl").stdout
    assert "Regret 10.73. The true function survived" in check(DATA / "release/ols.jsonl").stdout


@pytest.mark.parametrize("options", [[], ["--plain"]])
def test_a_violation_exits_1_with_its_round(options):
    result = check(ILLEGAL, "--json", *options)
    report = json.loads(result.stdout)
    assert (result.exit_code, report["ok"], report["round"]) == (1, False, 3)
    assert report["numbers"]["distance"] > report["numbers"]["radius"]


def test_plain_does_not_ask_the_engine(monkeypatch):
    monkeypatch.setattr("sools.engine.loop.Engine.rejected", lambda *_: [])
    assert "VIOLATION: round 3 " not in check(ILLEGAL).stdout
    assert "VIOLATION: round 3 " in check(ILLEGAL, "--plain").stdout


def test_the_verdict_names_the_twin(saved):
    first, *rounds = stored("legal/paper-unknown-variance.jsonl")
    path = saved([first | {"algorithm": "unknown-variance"}, *rounds])
    assert 'put "algorithm": "paper-unknown-variance" in the header' in check(path).stdout
    assert json.loads(check(path, "--json").stdout)["twin"] == "paper-unknown-variance"


def test_the_share_of_lazy_rounds_is_reported(saved):
    path = saved([header([[[0]], [[1]]]), *3 * [played(0, lazy=True)], played(0, 1)])
    assert "skipped in 3 lazy rounds: 75% of all" in check(path).stdout
    assert json.loads(check(path, "--json").stdout)["lazy_share"] == 0.75
    path = saved([header([[[0]], [[1]]]), *9 * [played(0, lazy=True)]])
    assert "says little about the radii" in check(path).stdout


def test_each_of_many_files_gets_a_verdict_and_the_worst_status_counts(tmp_path):
    absent = tmp_path / "absent\x1b[2J"
    assert check(LEGAL, LEGAL).exit_code == 0
    assert check(ILLEGAL, LEGAL).exit_code == 1
    result = check(absent, tmp_path, ILLEGAL, LEGAL)
    verdicts = [line.split(":")[0] for line in result.stdout.splitlines()]
    assert [v for v in verdicts if v.isupper()] == [*2 * ["  NO VERDICT"], "  VIOLATION", "  OK"]
    assert (result.exit_code, "\x1b" in result.output) == (2, False)
    reports = list(map(json.loads, check(ILLEGAL, absent, LEGAL, "--json").stdout.splitlines()))
    assert [report["ok"] for report in reports] == [False, False, True]
    assert (reports[0]["file"], "No such file" in reports[1]["error"]) == (str(ILLEGAL), True)


def test_a_reference_is_named_on_the_command_line_and_never_by_the_file(saved, tmp_path):
    (tmp_path / "wide.py").write_text(
        "import sools\n"
        "class Wide(sools.KnownVariance):\n"
        "    def radius(self, level):\n"
        "        return 2 * super().radius(level)\n"
    )
    spec, rounds = f"{tmp_path}/wide.py:Wide", [*3 * [played(0)], played(0, 1)]
    path = saved([header([[[0]], [[1]]]), *rounds])
    assert check(path).exit_code == 1
    result = check(path, "--reference", spec)
    assert (result.exit_code, "no guarantee" in result.stdout) == (0, True)
    assert check(path, "--reference", spec, "--plain").exit_code == 0
    assert (
        "legal for ols" in check(saved([header([[[0]]]), played(0)]), "--reference", "ols").stdout
    )
    assert "unknown algorithm" in check(saved([header([[[0]], [[1]]], spec), *rounds])).stderr
    assert "cannot load" in check(LEGAL, "--reference", "absent.py:Wide").stderr


@pytest.mark.parametrize("tolerance", ["-1", "nan", "inf", "1"])
def test_a_bad_tolerance_exits_2(tolerance):
    result = check(ILLEGAL, LEGAL, "--tolerance", tolerance)
    assert (result.exit_code, result.stdout, "tolerance must" in result.stderr) == (2, "", True)


def test_standard_input():
    result = subprocess.run(
        [*COMMAND, "-"], input=ILLEGAL.read_text().encode("utf-16"), capture_output=True
    )
    assert (result.returncode, result.stdout[:19]) == (1, b"VIOLATION: round 3 ")


def test_a_closed_pipe_is_no_violation():
    reading, writing = os.pipe()
    os.close(reading)
    result = subprocess.run([*COMMAND, LEGAL, LEGAL], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (result.returncode, result.stderr) == (141, b"")
