"""Output options: nothing is lost, replaced in error, or exposed."""

import json
import os
import stat
from pathlib import Path

import pytest

from tests.cli.test_entry import RUN, shell
from tests.cli.test_run import TINY, call, report, scratch  # noqa: F401

HEADER = "learner,round,regret,"
OLS = (*TINY, "--algorithm", "ols")


@pytest.mark.parametrize(
    "output",
    [
        "/dev/stdout >> log",
        "/dev/stderr 2>> log",
        "/dev/fd/7 7>> log",
        "/proc/self/fd/1 >> log",
        "link >> log",
        "log >> log",
        "- >> log",
    ],
)
def test_a_descriptor_is_appended_to(output):
    Path("log").write_text("old\n")
    Path("link").symlink_to("/dev/stdout")
    before = os.stat("log").st_ino
    assert shell(f"{RUN} --csv {output}").returncode == 0
    text = Path("log").read_text()
    assert text.startswith("old\n" + HEADER) and text.count("\n") == 7
    assert os.stat("log").st_ino == before and Path("link").is_symlink()


def test_a_descriptor_for_reading_is_not_written():
    Path("data").write_text("old")
    assert shell(f"{RUN} --csv /dev/stdin < data").returncode == 2
    assert Path("data").read_text() == "old"


def test_a_pipe_and_a_device_stay_what_they_are():
    os.mkfifo("pipe")
    reader = os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)
    report(*OLS, "--csv", "pipe")
    assert os.read(reader, 100).startswith(HEADER.encode()) and Path("pipe").is_fifo()
    os.close(reader)
    report(*OLS, "--csv", os.devnull, "--trace", os.devnull)


@pytest.mark.parametrize("mode", [0o600, 0o640, 0o666, 0o755])
def test_a_replaced_file_keeps_its_mode_and_its_links(mode):
    Path("real").write_text("old")
    os.chmod("real", mode)
    Path("link").symlink_to("real")
    report(*OLS, "--csv", "link")
    assert Path("real").read_text().startswith(HEADER) and Path("link").is_symlink()
    assert stat.S_IMODE(os.stat("real").st_mode) == mode


def test_a_file_is_private_while_it_is_written_and_a_new_one_is_ordinary(monkeypatch):
    modes = []

    def look(results, file):
        modes.append(stat.S_IMODE(Path(file.name).parent.stat().st_mode))

    monkeypatch.setattr("sools.cli.run_report.write_curves", look)
    Path("ordinary").touch()
    report(*OLS, "--csv", "new")
    assert modes == [0o700] and os.stat("new").st_mode == os.stat("ordinary").st_mode
    assert sorted(os.listdir()) == ["new", "ordinary"]


@pytest.mark.parametrize(
    ("option", "start"), [("--csv", b"learner,"), ("--trace", b'{"format"'), ("--plot", b"\x89PNG")]
)
def test_a_dash_is_standard_output_and_the_report_steps_aside(option, start):
    result = call("run", *OLS, option, "-", "--json")
    assert result.stdout_bytes.startswith(start) and b'"learners"' not in result.stdout_bytes
    assert json.loads(result.stderr)["ok"] and os.listdir() == []


def test_a_file_may_be_named_dash():
    report(*OLS, "--csv", "./-")
    assert Path("-").read_text().startswith(HEADER)


def test_a_figure_needs_no_backend():
    assert shell(f"MPLBACKEND=not-installed {RUN} --csv a.csv --plot a.png").returncode == 0
    assert sorted(os.listdir()) == ["a.csv", "a.png"]


@pytest.mark.parametrize(("full", "other"), [("--csv", "--trace"), ("--trace", "--csv")])
def test_a_full_device_costs_neither_the_other_output_nor_the_report(full, other):
    found = report(*OLS, full, "/dev/full", other, "kept", status=2)
    assert not found["ok"] and f"{full} /dev/full" in found["error"] and "ols" in found["learners"]
    assert Path("kept").stat().st_size > 1000


def test_an_output_that_fails_leaves_its_old_file(monkeypatch):
    def fill_the_disk(results, file):
        file.write(b"half")
        raise OSError("no space left")

    monkeypatch.setattr("sools.cli.run_report.write_curves", fill_the_disk)
    Path("c.csv").write_text("old")
    report(*OLS, "--csv", "c.csv", "--trace", "t.jsonl", status=2)
    assert sorted(os.listdir()) == ["c.csv", "t.jsonl"] and Path("c.csv").read_text() == "old"


def test_a_lost_report_costs_no_file():
    assert shell(f"{RUN} --csv c.csv > /dev/full").returncode == 2
    assert Path("c.csv").read_text().startswith(HEADER)
