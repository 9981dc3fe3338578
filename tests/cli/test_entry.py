"""Status 1 means a failed guarantee or proof, and nothing else."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from sools.cli.main import SUMMARIES
from tests.cli.test_run import SOOLS, TINY, call, scratch  # noqa: F401

RUN = f"{SOOLS} run --instance tiny --horizon 5 --algorithm ols"


def shell(line, **streams):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    return subprocess.run(["bash", "-c", line], timeout=120, **streams)


@pytest.mark.parametrize(
    ("line", "status"),
    [
        (f"{RUN} 2>&-", 0),
        (f"{RUN} --runs 2 --jobs 2 <&- >&- 2>&-", 0),
        (f"{RUN} --csv - >&-", 2),
        (f"{RUN} 2>/dev/full", 0),
        (f"{RUN} --json >/dev/full", 2),
        (f"{RUN} --sigma 9 --json >/dev/full 2>/dev/full", 2),
        (f"{SOOLS} --help >/dev/full", 2),
        (f"{SOOLS} nothing 2>/dev/full", 2),
        (f"{SOOLS} check nothing 2>/dev/full", 2),
        (f"{SOOLS} check - <&-", 2),
        (f"PYTHONIOENCODING=cp1252 {RUN} --checks", 0),
        (f"PYTHONIOENCODING=cp437 {SOOLS} run --instance 漢", 2),
    ],
    ids=lambda value: str(value).replace(RUN, "RUN").replace(SOOLS, "sools"),
)
def test_no_stream_or_code_page_gives_status_1(line, status):
    result = shell(line)
    assert result.returncode == status
    assert b"Traceback" not in result.stderr and b"Exception" not in result.stderr


def test_a_table_fits_the_screen_in_a_narrow_code_page():
    lines = shell(f"PYTHONIOENCODING=cp1252 {RUN}").stdout.decode("cp1252").splitlines()
    assert set(lines[4]) == {"-"} and max(map(len, lines)) <= 80


@pytest.mark.parametrize("line", [f"{RUN} --csv c.csv", f"{RUN} --csv c.csv --trace -"])
def test_a_closed_pipe_ends_the_command_quietly_and_costs_no_file(line):
    reader, writer = os.pipe()
    os.close(reader)
    result = shell(line, stdout=writer)
    os.close(writer)
    assert result.returncode == 141 and b"Error" not in result.stderr
    assert os.listdir() == ["c.csv"]


@pytest.mark.parametrize(
    ("fault", "status", "cause"),
    [
        ("1 / 0", 2, "ZeroDivisionError: division by zero (in Mine, at "),
        ("assert False", 2, "mine.py, line 4"),
        ("sys.exit(1)", 2, "SystemExit: 1"),
        ("sys.exit(0)", 2, "SystemExit: 0"),
        ("raise EOFError('\\x1b[2J')", 2, "EOFError: \\x1b[2J"),
        ("self.act(context)", 2, "RecursionError"),
        ("return -1", 2, "action -1 is negative"),
        ("return 9", 2, "action 9 is too large"),
        ("raise KeyboardInterrupt", 130, ""),
    ],
)
def test_a_fault_in_a_users_learner_is_no_violation(fault, status, cause):
    Path("mine.py").write_text(
        f"import sys, sools\nclass Mine(sools.Betting):\n def act(self, context):\n  {fault}"
    )
    result = call("run", *TINY, "--algorithm", "mine.py:Mine", "--json")
    assert result.exit_code == status and cause in result.stderr
    if status == 2:
        assert result.stderr.count("\n") == 1 and cause in json.loads(result.stdout)["error"]


@pytest.mark.parametrize("name", SUMMARIES)
def test_every_listed_command_exists(name):
    assert call(name, "--help").stdout.startswith("Usage:")


def test_ctrl_c_is_handled_before_numpy_is_loaded():
    code = "import sys, sools.cli.main; assert 'numpy' not in sys.modules; from sools import *"
    subprocess.run([sys.executable, "-c", code + "; definition.tight.Betting"], check=True)


@pytest.mark.parametrize("unbuffered", ["", "1"])
@pytest.mark.parametrize(
    "line",
    [
        f"{RUN} --horizon 500 --csv - >out",
        f"{RUN} --algorithm betting --json >out",
        f"{RUN} --algorithm betting --json --csv - 2>out",
    ],
    ids=["file", "report", "report aside"],
)
def test_a_write_that_is_cut_short_is_an_error(line, unbuffered):
    assert shell(f"ulimit -f 1; PYTHONUNBUFFERED={unbuffered} {line}").returncode == 2


def test_our_symbols_are_spelt_in_a_code_page_that_lacks_them():
    text = shell(f"export PYTHONIOENCODING=cp1252; {RUN}; {SOOLS} explain --round 9").stdout
    assert b"sum  survivors" in text and b"delta = 0.05." in text and b"\\u" not in text


@pytest.mark.parametrize(
    "words",
    [
        ["run", *TINY, "--algorithm"],
        ["explain", "--algorithm"],
        ["check", "t.jsonl", "--reference"],
        ["conform", "--replay", "t.jsonl", "--reference"],
    ],
    ids=lambda words: words[0],
)
def test_what_a_users_learner_prints_stays_out_of_the_report(words):
    call("run", *TINY, "--algorithm", "ols", "--trace", "t.jsonl")
    Path("loud.py").write_text(
        "import sools\nclass Loud(sools.OptimisticLeastSquares):\n"
        " def drop(self, functions):\n  print('hello')\n  super().drop(functions)\nprint('hello')"
    )
    candidate = ["--", sys.executable, "-c", ""] * (words[0] == "conform")
    result = call(*words, "loud.py:Loud", "--json", *candidate)
    assert "hello" in result.stderr and "error" not in json.loads(result.stdout)
