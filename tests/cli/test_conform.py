import json
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from click.testing import CliRunner

from sools.cli.main import sools
from sools.core.learners import LEARNERS
from tests.oracle.variants import BUGS, LEGAL, edited

PRINTING = "        print(text)\n"


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def invoke(*arguments):
    return CliRunner().invoke(sools, arguments, catch_exceptions=False)


def conform(source, *options):
    Path("my candidate.py").write_text(source, encoding="utf-8")
    return invoke("conform", *options, "--", sys.executable, "-S", "my candidate.py")


def ends(pid):
    """Whether the process is gone; a killed one may take a moment."""
    for _ in range(500):
        try:
            if psutil.Process(pid).status() == psutil.STATUS_ZOMBIE:
                return True
        except psutil.NoSuchProcess:
            return True
        time.sleep(0.01)
    return False


def test_a_candidate_that_answers_at_the_end_passes_for_every_learner():
    result = conform(edited(*LEGAL["answers all at the end"][1:]), "--json")
    report = json.loads(result.stdout)
    assert (result.exit_code, report["ok"], report["untested"]) == (0, True, [])
    assert list(report["tested"]) == list(LEARNERS)
    assert all(reach["drops"] > 100 for reach in report["tested"].values())
    assert not Path("sools-failures").exists()


@pytest.mark.parametrize("bug", ["ols 1% wide", "radius cached across cases"])
def test_a_failure_is_shrunk_saved_and_repeatable(bug):
    result = conform(edited(*BUGS[bug][1:]), "--algorithm", "ols", "--json")
    report = json.loads(result.stdout)
    assert result.exit_code == 1
    assert report["round"] < 30
    assert Path(report["case"]).read_text().count("format") == (2 if "cached" in bug else 1)
    assert json.loads(invoke("check", report["trace"], "--json").stdout)["round"] == report["round"]
    repeat = shlex.split(report["repeat"])[1:]
    assert f"round {report['round']} breaks" in invoke(*repeat).stdout
    Path("my candidate.py").write_text(edited(), encoding="utf-8")
    assert invoke(*repeat).exit_code == 0


@pytest.mark.parametrize(
    ("source", "phrase"),
    [
        ("sys.exit(3)", "exit status 3"),
        ("os.abort()", "signal 6"),
        ("pass", "too few lines"),
        ("print('ready')", "not valid JSON"),
        ("sys.stdout.buffer.write(bytes([255, 10]))", "not valid JSON"),
        ("print('{}')", "lacks eliminated and choice and width"),
        ("print(json.dumps(dict(eliminated=[], choice=None, width=None)))", "null"),
        ("print(json.dumps(dict(eliminated=[], choice=99, width=0)))", "choice 99 is too large"),
        ("print(json.dumps(dict(eliminated=[], choice=0, width=float('nan'))))", "NaN"),
        ("while True: print('x' * 999, end='')", "no whole answer"),
        ("while True: print(999 * chr(10))", "no whole answer"),
        ("while True: print(json.dumps(dict(unsupported=True)))", "more than"),
        ("time.sleep(99)", "timeout of 1 s"),
        ("os.close(1); time.sleep(99)", "timeout of 1 s"),
        ("while True: print('last \\x1b[2Jwords', file=sys.stderr)", "timeout of 1 s"),
    ],
)
def test_a_candidate_that_misbehaves_is_a_violation(source, phrase):
    start = "import json, os, sys, time; print('last \\x1b[2Jwords', file=sys.stderr)\n"
    timeout = "1" if "timeout" in phrase else "30"
    result = conform(start + source, "--algorithm", "ols", "--timeout", timeout)
    assert result.exit_code == 1
    assert phrase in result.stdout
    assert "last \\x1b[2Jwords" in result.stdout
    assert len(result.stdout.splitlines()) < 70


def test_right_answers_do_not_excuse_a_bad_exit():
    result = conform(edited(PRINTING, PRINTING + "    sys.exit(4)\n"), "--algorithm", "ols")
    assert (result.exit_code, "exit status 4" in result.stdout) == (1, True)


def test_a_violation_stands_when_it_cannot_be_saved():
    Path("file").touch()
    result = conform("print(1)", "--algorithm", "ols", "--save", "file/folder")
    assert (result.exit_code, "could not be saved" in result.stdout) == (1, True)


SPAWNS = (
    "import subprocess, time; child = subprocess.Popen(['sleep', '99'])\n"
    "print(child.pid, file=open('pids', 'a'), flush=True)\n"
)


@pytest.mark.parametrize(
    ("rest", "status"), [("time.sleep(99)", 1), (edited(), 0)], ids=["hang", "pass"]
)
def test_no_process_is_left_behind(rest, status):
    timeout = "1" if status else "30"
    assert conform(SPAWNS + rest, "--algorithm", "ols", "--timeout", timeout).exit_code == status
    pids = Path("pids").read_text().split()
    assert pids
    assert all(ends(int(pid)) for pid in pids)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interruption_leaves_no_process_behind(stop):
    command = [Path(sys.executable).with_name("sools"), "conform", "--", sys.executable, "-c"]
    with subprocess.Popen(
        [*command, SPAWNS + "time.sleep(99)"],
        preexec_fn=lambda: signal.signal(stop, signal.SIG_DFL),
    ) as process:
        while process.poll() is None and not (Path("pids").exists() and Path("pids").read_text()):
            time.sleep(0.02)
        process.send_signal(stop)
    assert process.returncode == 128 + stop
    assert ends(int(Path("pids").read_text()))


def only(name):
    answer = f"answer if learner.name == {name!r} else dict(unsupported=True)"
    return edited("json.dumps(answer)", f"json.dumps({answer})")


def test_unsupported_learners_are_named_and_never_pass_for_tested():
    result = conform(only("ols"))
    assert result.exit_code == 0
    assert "Untested, since the candidate does not support it: known-variance, " in result.stdout
    assert conform(only("ols"), "--algorithm", "ols", "--algorithm", "betting").exit_code == 2
    assert conform(only("none")).exit_code == 2


def test_a_learner_cannot_be_unsupported_in_only_some_cases():
    source = only("ols").replace("learner.name == 'ols'", "learner.N < 3")
    result = conform(source, "--algorithm", "ols")
    assert (result.exit_code, "only some ols rounds" in result.stdout) == (1, True)


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["--", "./absent"],
        ["--timeout", "0", "--", "true"],
        ["--replay", "absent", "--", "true"],
    ],
)
def test_an_unusable_call_exits_2(arguments):
    assert invoke("conform", *arguments).exit_code == 2


def test_dumped_cases_are_test_vectors():
    assert invoke("conform", "--algorithm", "known-variance", "--dump-cases", "v").exit_code == 0
    rounds = [
        line for line in map(json.loads, Path("v").read_text().splitlines()) if "reward" in line
    ]
    with Path("v").open() as file:
        output = subprocess.check_output([sys.executable, "-c", edited()], stdin=file)
    answers = list(map(json.loads, output.splitlines()))
    assert [line["width"] for line in rounds[:200]] == [line["width"] for line in answers[:200]]
    assert len(answers) == len(rounds)
    assert all(line.keys() == {"context", "action", "reward", *answers[0]} for line in rounds)
    assert any(line["choice"] is None for line in rounds)
    assert conform(edited(), "--replay", "v").exit_code == 0
