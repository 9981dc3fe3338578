import json
import os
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
from sools.engine.loop import Engine
from tests.oracle.variants import BUGS, LEGAL, edited, lazy

EXAMPLE = Path(__file__).parents[2] / "docs" / "examples" / "candidate.py"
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


def only(*names):
    """The edit that makes the candidate lack every other learner."""
    name = "'paper-' * learner.paper + learner.name"
    return (
        "json.dumps(answer)",
        f"json.dumps(answer if {name} in {names} else dict(unsupported=True))",
    )


def dump(name="v"):
    """The options that replay one short case, with one drop."""
    rounds = [{"context": 0, "action": 0, "reward": 0}] * 20
    header = {"format": "sools-trace", "version": 1, "algorithm": "ols", "bound": 1, "delta": 0.5}
    lines = [header | {"values": [[[0]], [[1]]]}, *rounds]
    Path(name).write_text("".join(f"{json.dumps(line)}\n" for line in lines))
    return "--replay", name


def test_each_learner_gets_its_own_result():
    """One is wrong, one crashes, two are right, one is always lazy, and the rest are absent."""
    crashes = "    for line in map(json.loads, lines):\n"
    source = edited(
        *BUGS["t counts rewards"][1:],
        *(crashes, crashes + "        assert line.get('algorithm') != 'betting'\n"),
        *lazy("self.name == 'unknown-variance'"),
        *only("paper-known-variance", "known-variance", "unknown-variance", "ols"),
        *("in answers(sys.stdin):", "in list(answers(sys.stdin)):"),  # all at the end
    )
    result = conform(source, "--json")
    report = json.loads(result.stdout)
    assert (result.exit_code, report["ok"], report["algorithm"]) == (1, False, next(iter(LEARNERS)))
    assert {name: r["verdict"] for name, r in report["results"].items()} == dict.fromkeys(
        LEARNERS, "unsupported"
    ) | {
        "paper-known-variance": "violation",
        "known-variance": "ok",
        "unknown-variance": "inconclusive",
        "ols": "ok",
        "betting": "violation",
    }
    assert report["results"]["betting"]["rule"] == "crash"
    assert report["tested"]["unknown-variance"]["lazy_share"] > 0.99
    assert len(list(Path("sools-failures").glob("*.case.jsonl"))) == 2


def test_the_example_passes_and_its_other_learners_are_named():
    result = conform(EXAMPLE.read_text(encoding="utf-8"))
    assert result.exit_code == 0
    assert "does not support it: paper-known-variance, " in result.stdout
    assert max(map(len, result.stdout.splitlines()[:4])) <= 80
    assert not Path("sools-failures").exists()


WIDE = """import sools
class Wide(sools.OptimisticLeastSquares):
    def radius(self, level):
        return {} * super().radius(level)
"""


def test_a_reference_judges_another_language_and_the_repeat_keeps_it():
    Path("wide.py").write_text(WIDE.format(10))
    result = conform(edited("8 * B * B", "80.8 * B * B"), "--reference", "wide.py:Wide", "--json")
    report = json.loads(result.stdout)
    assert (result.exit_code, list(report["results"]), report["rule"]) == (1, ["ols"], "radius")
    Path("my candidate.py").write_text(edited("8 * B * B", "80 * B * B"), encoding="utf-8")
    assert invoke(*shlex.split(report["repeat"])[1:]).exit_code == 0


def test_reaching_too_little_is_status_2():
    Path("wide.py").write_text(WIDE.format(1e6))
    result = conform(edited("8 * B * B", "inf * B"), "--reference", "wide.py:Wide")
    assert (result.exit_code, "INCONCLUSIVE for ols" in result.stdout) == (2, True)
    assert "OK" not in result.stdout
    result = conform(edited(*lazy("True")), *dump())
    assert (result.exit_code, "95% of the rounds were lazy" in result.stdout) == (2, True)


def test_plain_does_not_use_the_engine(monkeypatch):
    monkeypatch.setattr(Engine, "rejected", lambda self, override: [])
    monkeypatch.setattr(Engine, "ball", None)
    assert conform(edited(), "--plain", *dump()).exit_code == 0
    assert conform(edited("8 * B * B", "9 * B * B"), "--plain", *dump()).exit_code == 1


@pytest.mark.parametrize(
    "edits",
    [
        ("real = float", "real = float\nsys.stdout.reconfigure(encoding='utf-8-sig')"),
        (
            "real = float",
            "real = float\nsys.stdout.reconfigure(encoding='utf-16', newline='\\r\\n')",
        ),
        ("json.dumps(answer)", "json.dumps(answer | {'radius': inf, 'lazy': False}) + '\\n'"),
        ("json.dumps(answer)", "json.dumps(answer).replace('[]', 'null')"),
    ],
)
def test_ordinary_spellings_of_an_answer_change_nothing(edits):
    assert conform(edited(*edits), *dump()).exit_code == 0


@pytest.mark.parametrize(
    ("edits", "advice"),
    [
        (LEGAL["single precision"][2:], "use tolerance 1e-4"),
        (('["action"]) if previous', '["action"]).__round__(6) if previous'), "too few digits"),
    ],
)
def test_rounded_answers_cannot_be_judged(edits, advice):
    result = conform(edited(*edits), "--json")
    assert (result.exit_code, advice in json.loads(result.stdout)["error"]) == (2, True)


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
        ("print(json.dumps(dict(level='info', msg='starting')))", '"msg": "starting"'),
        ("print(json.dumps(dict(Eliminated=[], choice=0, width=0)))", "lower case"),
        ("print(json.dumps(dict(eliminated=[0, 0], choice=0, width=0)))", "mask"),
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
    result = conform(edited(PRINTING, PRINTING + "    sys.exit(4)\n"), *dump())
    assert (result.exit_code, "exit status 4" in result.stdout) == (1, True)


def test_a_violation_stands_when_it_cannot_be_saved():
    Path("file").touch()
    result = conform("print(1)", "--algorithm", "ols", "--save", "file/folder")
    assert (result.exit_code, "could not be saved" in result.stdout) == (1, True)


SPAWNS = (
    "import subprocess, time; child = subprocess.Popen(['sleep', '99'], start_new_session=True)\n"
    "print(child.pid, file=open('pids', 'a'), flush=True)\n"
)


@pytest.mark.parametrize(
    ("source", "status"),
    [
        (SPAWNS + "time.sleep(99)", 1),
        (SPAWNS.replace("start_new_session=True", "env={}") + "time.sleep(99)", 1),
        (SPAWNS + "raise SystemExit(3)", 1),
        (SPAWNS + edited(), 0),
    ],
    ids=["hang", "hang, with no environment", "crash", "pass"],
)
def test_no_process_is_left_behind_and_no_posix_call_is_needed(source, status, monkeypatch):
    for module, name in (os, "killpg"), (os, "setsid"), (os, "getpgid"), (os, "set_blocking"):
        monkeypatch.delattr(module, name)
    timeout = "2" if "time.sleep" in source else "30"
    assert conform(source, *dump(), "--timeout", timeout).exit_code == status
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


def test_an_unsupported_learner_never_passes_for_tested():
    assert conform(edited(*only("ols")), "--algorithm", "betting").exit_code == 2
    assert conform(edited(*only())).exit_code == 2


def test_a_learner_cannot_be_unsupported_in_only_some_cases():
    source = edited(*only("ols")).replace("learner.name in ('ols',)", "'' or learner.N < 3")
    result = conform(source, "--algorithm", "ols")
    assert (result.exit_code, "only some ols rounds" in result.stdout) == (1, True)


def test_state_that_leaks_from_one_learner_to_another_is_caught():
    paper = 'name.startswith("paper-")'
    source = edited(paper, f"vars(Level.__init__).setdefault('paper', {paper})")
    names = "--algorithm", "unknown-variance", "--algorithm", "paper-unknown-variance"
    result = conform(source, *names)
    assert (result.exit_code, "case 2 of 2" in result.stdout) == (1, True)


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["--", "./absent"],
        ["--forced", "--", "true"],
        ["--replay", "", "--", "true"],
        ["--algorithm", "OLS", "--", "true"],
        ["--reference", "absent.py:X", "--", "true"],
        ["--reference", "builtins:dict", "--", "true"],
        ["--reference", "ols", "--algorithm", "ols", "--algorithm", "betting", "--", "true"],
        ["--timeout", "0", "--", "true"],
        ["--replay", "absent", "--", "true"],
    ],
)
def test_an_unusable_call_exits_2(arguments):
    assert invoke("conform", *arguments).exit_code == 2


@pytest.mark.parametrize("options", [["--forced"], []])
def test_dumped_cases_can_be_replayed(options):
    result = invoke("conform", "--algorithm", "known-variance", "--dump-cases", "-", *options)
    assert result.exit_code == 0 and result.stderr.startswith("Wrote")
    Path("v").write_text(result.stdout, encoding="utf-8")
    rounds = [line for line in map(json.loads, result.stdout.splitlines()) if "format" not in line]
    keys = {"context", "action", "reward", "eliminated", "choice", "width"}
    assert all(line.keys() == keys for line in rounds)
    assert any(line["choice"] is None for line in rounds)
    assert conform(edited(), "--replay", "v").exit_code == 0
