"""`sools run`: its report, its files, its exit statuses and its workers."""

import contextlib
import csv
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from click.testing import CliRunner
from scipy import stats

from sools.cli.main import sools
from sools.core.learners import LEARNERS, UnknownVariance
from tests.theory.broken_learners import NeverDrops, scaled

SOOLS = str(Path(sys.executable).with_name("sools"))
TINY = ("--instance", "tiny", "--horizon", 300)
INSTANCE = {"values": [[[0.5, 0.25]], [[0.5, 0.75]]], "bound": 0.5, "truth": 0}


def call(*arguments, columns=80):
    words, environment = list(map(str, arguments)), {"COLUMNS": str(columns), "FORCE_COLOR": None}
    return CliRunner().invoke(sools, words, env=environment, catch_exceptions=False)


def report(*arguments, status=0):
    result = call("run", "--json", *arguments)
    assert result.exit_code == status, result.output
    return json.loads(result.stdout)


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def no_work(monkeypatch):
    def refuse(*arguments, **keywords):
        raise AssertionError("the work began")

    monkeypatch.setattr("sools.cli.run.run_many", refuse)
    monkeypatch.setattr("sools.cli.run.simulate", refuse)


def test_the_default_run_shows_the_gain_from_low_noise():
    learners = report()["learners"]
    assert list(learners) == list(LEARNERS)
    ranking = sorted(learners, key=lambda name: learners[name]["regret"])
    assert ranking == ["betting", "known-variance", "estimated-variance", "unknown-variance", "ols"]
    assert all(each["truth_survived"] and each["survivors"] < 10 for each in learners.values())


@pytest.mark.parametrize("more", [(), ("--runs", 3), ("--bands",), ("--noise", "bursts")])
def test_the_report_fits_a_terminal_and_keeps_the_order(more):
    chosen = [word for name in reversed(LEARNERS) for word in ("--algorithm", name)]
    text = call("run", *TINY, *chosen, "--show-failure", *more).stdout
    assert max(map(len, text.splitlines())) <= 80
    assert sorted(LEARNERS, key=lambda name: text.index(f"\n{name} ")) == list(LEARNERS)
    assert any(line.split()[:2] == ["betting", "extension"] for line in text.splitlines())
    assert "trivial" in text
    assert (text.count("count, band") > len(LEARNERS)) == ("--bands" in more)


def test_the_text_and_the_json_agree():
    regret = report(*TINY, "--algorithm", "ols")["learners"]["ols"]["regret"]
    assert regret == 36 * 0.25 + 141 * 0.125 + 123 * 0.0625
    rows = [line.split() for line in call("run", *TINY).stdout.splitlines()]
    assert ["ols", "baseline", f"{regret:.4g}", "2", "yes"] in rows


def test_the_seed_decides_everything():
    small = ("--functions", 30, "--horizon", 200, "--algorithm", "betting")
    assert report(*small, "--seed", 1) == report(*small, "--seed", 1)
    assert report(*small, "--seed", 1)["learners"] != report(*small, "--seed", 2)["learners"]


def test_a_learner_outside_its_assumption_is_left_out_unless_asked_for():
    noisy = (*TINY, "--noise", "bernoulli")
    found = report(*noisy)
    assert found["bound"] == 1
    assert list(found["broken_assumptions"]) == ["estimated-variance"]
    assert "estimated-variance" not in found["learners"]
    assert "estimated-variance" in report(*noisy, "--show-failure")["learners"]
    assert "estimated-variance is left out: it assumes" in call("run", *noisy).stdout


def test_a_broken_learner_exits_1(monkeypatch):
    monkeypatch.setitem(LEARNERS, "known-variance", NeverDrops)
    assert report(*TINY, status=1)["ok"] is False
    result = call("run", *TINY)
    assert result.exit_code == 1
    assert "VIOLATED: known-variance (chain)" in result.stdout


def test_one_lost_truth_is_an_event_but_many_are_a_violation(monkeypatch):
    monkeypatch.setitem(LEARNERS, "unknown-variance", scaled(UnknownVariance, 1 / 500))
    risky = (*TINY, "--algorithm", "unknown-variance", "--sigma", 0.5)
    singles = [report(*risky, "--seed", seed)["learners"] for seed in range(5)]
    assert not all(each["unknown-variance"]["truth_survived"] for each in singles)

    found = report(*risky, "--runs", 30, status=1)["learners"]["unknown-variance"]
    assert [each["name"] for each in found["guarantees"] if each["violated"]] == ["coverage"]
    exact = stats.binomtest(found["truth_lost"], 30).proportion_ci()
    assert found["truth_lost_interval"] == pytest.approx([exact.low, exact.high])
    assert f"{found['truth_lost']} of 30" in call("run", *risky, "--runs", 30).stdout


@pytest.mark.parametrize("name", LEARNERS)
def test_a_trace_passes_sools_check(name):
    options = ("--functions", 40, "--horizon", 800, "--algorithm", name, "--trace", "t.jsonl")
    ran = report(*options)["learners"][name]
    judged = json.loads(call("check", "t.jsonl", "--json").stdout)
    assert judged["ok"] and judged["drops"] > 0 and judged["reported_width"] == 800
    assert judged["truth"]["regret"] == pytest.approx(ran["regret"])
    assert report(*options[:-2])["learners"][name] == ran


@pytest.mark.parametrize("runs", [1, 3])
def test_the_csv_ends_on_the_reported_figures(runs):
    learners = report(*TINY, "--sigma", 0.25, "--runs", runs, "--csv", "c.csv")["learners"]
    rows = list(csv.DictReader(Path("c.csv").read_text().splitlines()))
    assert list(dict.fromkeys(row["learner"] for row in rows)) == list(LEARNERS)
    for name, found in learners.items():
        first, *_, last = (row for row in rows if row["learner"] == name)
        assert (first["round"], first["regret"], first["widest"]) == ("1", "0.25", "0.5")
        assert last["round"] == "300"
        assert float(last["regret"]) == pytest.approx(found["regret"])
        assert float(last["survivors"]) == pytest.approx(found["survivors"])
        ends = [last["regret_low"], last["regret_high"]]
        if runs == 1:
            assert ends == ["", ""] and found["regret_interval"] is None
        else:
            assert list(map(float, ends)) == pytest.approx(found["regret_interval"])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--instance nowhere", "neither a file nor a built-in"),
        ("--instance .", "directory"),
        ("--instance mine.json --functions 3", "only to built-in"),
        ("--instance mine.json --bound 0.1", "beyond the bound"),
        ("--instance tiny --actions 9", "fixed size"),
        ("--functions 1000000000", "past the limit"),
        ("--horizon 0", "at least 1"),
        ("--horizon 100000000", "past the limit"),
        ("--delta 1", "between 0 and 1"),
        ("--sigma nan", "finite"),
        ("--sigma 0.6", "beyond the bound"),
        ("--noise bernoulli --sigma 0.1", "does not apply"),
        ("--noise bursts --algorithm estimated-variance", "--show-failure"),
        ("--runs 0", "--runs"),
        ("--runs 10001", "--runs"),
        ("--jobs 0", "--jobs"),
        ("--trace t.jsonl", "one learner"),
        ("--trace t.jsonl --algorithm ols --runs 2", "one run"),
        ("--plot p.jpeg", ".png, .svg or .pdf"),
        ("--plot p", ".png, .svg or .pdf"),
        ("--plot p.png --csv absent/c.csv", "absent/c.csv"),
        ("--plot absent/p.png", "absent/p.png"),
        ("--csv .", "directory"),
        ("--plot p.png --csv ./p.png", "same file"),
        ("--algorithm ols --trace out --csv out", "same file"),
        ("--instance mine.json --csv mine.json", "same file"),
        ("--instance mine.json --algorithm ols --trace link.json", "same file"),
    ],
)
def test_a_bad_call_exits_2_before_any_work(arguments, cause, no_work):
    Path("mine.json").write_text(json.dumps(INSTANCE))
    Path("link.json").symlink_to("mine.json")
    refusal = report(*arguments.split(), status=2)
    assert refusal["ok"] is False and cause in refusal["error"]
    assert sorted(os.listdir()) == ["link.json", "mine.json"]
    assert json.loads(Path("mine.json").read_text()) == INSTANCE


def test_a_failure_at_the_end_leaves_old_files_as_they_were(monkeypatch):
    def fill_the_disk(experiment, outcomes, file, kind):
        file.write(b"half")
        raise OSError("no space left")

    monkeypatch.setattr("sools.cli.figures.write_overview", fill_the_disk)
    Path("c.csv").write_text("old")
    report(*TINY, "--csv", "c.csv", "--plot", "p.png", status=2)
    assert os.listdir() == ["c.csv"] and Path("c.csv").read_text() == "old"


def test_a_file_name_stays_text():
    name = "=1+1 [red]\x1b[2J\n.json"
    Path(name).write_text(json.dumps(INSTANCE))
    text = call("run", "--instance", name, "--horizon", 9, "--csv", "c.csv").stdout
    assert text.startswith("=1+1 [red]\\x1b[2J\\n.json: 2 functions")
    assert "=" not in Path("c.csv").read_text()


def test_the_commands_load_nothing_slow_until_it_is_used():
    slow = {"matplotlib", "scipy", "rich", "multiprocessing", "sympy", "hypothesis"}
    code = f"import sys, sools.cli.main; print(sorted({slow} & sys.modules.keys()))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"


def test_the_results_are_the_same_for_any_number_of_jobs():
    options = ("--functions", 50, "--horizon", 300, "--sigma", 0.1, "--runs", 3)
    alone = report(*options, "--csv", "1.csv")
    assert report(*options, "--csv", "2.csv", "--jobs", 2) == alone
    assert Path("1.csv").read_bytes() == Path("2.csv").read_bytes()
    low, high = alone["learners"]["betting"]["regret_interval"]
    assert low < high


def wait_for(condition):
    for _ in range(6000):
        if condition():
            return
        time.sleep(0.01)
    pytest.fail("waited in vain")


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@contextlib.contextmanager
def long_run(busy):
    """Hours of work on two workers. Yields once they exist, or if `busy`, once they are at it."""
    options = "--instance ladder --horizon 5000000 --runs 50 --jobs 2 --csv c.csv"
    command = psutil.Popen(
        [SOOLS, "run", *options.split()], stderr=subprocess.PIPE, text=True, start_new_session=True
    )

    def workers():
        return [each for each in command.children() if "spawn_main" in " ".join(each.cmdline())]

    children = []
    try:
        wait_for(lambda: len(workers()) == 2)
        children = command.children()
        if busy:
            wait_for(lambda: all(each.cpu_times().user > 0.5 for each in workers()))
        yield command, workers()
        wait_for(lambda: all(map(is_gone, children)))
    finally:
        for process in (command, *children):
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
        command.communicate()


@pytest.mark.parametrize(
    ("number", "busy"), [(signal.SIGINT, False), (signal.SIGINT, True), (signal.SIGTERM, True)]
)
def test_a_signal_leaves_no_worker_and_no_file(number, busy):
    with long_run(busy) as (command, workers):
        # A terminal sends Ctrl-C to the whole group, and `kill` reaches the command alone.
        (os.killpg if number == signal.SIGINT else os.kill)(command.pid, number)
        assert command.communicate(timeout=30)[1] == ""
        assert command.returncode == 128 + number
        assert all(map(is_gone, workers))
    assert os.listdir() == []


def test_workers_end_when_the_command_is_killed_outright():
    with long_run(busy=False) as (command, workers):
        command.kill()
        wait_for(lambda: all(map(is_gone, workers)))


def test_a_dead_worker_is_an_error_and_no_violation():
    with long_run(busy=True) as (command, workers):
        workers[0].kill()
        assert "Error: a worker died" in command.communicate(timeout=30)[1]
        assert command.returncode == 2
    assert os.listdir() == []


def test_a_radius_too_large_to_count_chains_is_no_crash(tmp_path):
    path = tmp_path / "small.json"
    path.write_text('{"values": [[[0]], [[1e-130]]], "bound": 1e-130, "truth": 0}')
    options = "--horizon 20 --variance 1e100 --algorithm known-variance"
    assert subprocess.run([SOOLS, "run", "--instance", path, *options.split()]).returncode == 0
