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

import numpy as np
import psutil
import pytest
from click.testing import CliRunner
from scipy import stats

from sools.cli.main import sools
from sools.core.learners import LEARNERS

SOOLS = str(Path(sys.executable).with_name("sools"))
TINY = ("--instance", "tiny", "--horizon", 300)
INSTANCE = {"values": [[[0.5, 0.25]], [[0.5, 0.75]]], "bound": 0.5, "truth": 0}
MINE = """
import functools, sys
import sools
from sools.definition.paper import Algorithm2

class MyRules(Algorithm2):
    name = "=mine"
    def radius(self, i, t, W, variance):
        return self.tau(i) * self.B * self.L(i, t)

class Mine(sools.Learner):
    definition = MyRules

class Wider(sools.UnknownVariance):
    def radius(self, level):
        return 2 * super().radius(level)

class NeverDrops(sools.KnownVariance):
    def rejected(self):
        return []

class Hasty(sools.OptimisticLeastSquares):
    def rejected(self):
        return [0] if self.round == 3 and self.last > 0.25 else []
    def record(self, context, action, reward, width=None):
        super().record(context, action, reward)
        self.last = reward

class First:
    def __init__(self, values, bound, delta):
        print("hello")
    def act(self, context):
        return 0
    def update(self, context, action, reward):
        pass

def sieved(values, bound, delta):
    return sools.Sieved(sools.Betting(values.values.copy(), bound, delta))

bold = functools.partial(sools.paper.UnknownVariance, constant=0.5)
backwards = lambda values, bound, delta: sools.Betting(values.values[::-1], bound)
nothing = lambda values, bound, delta: None
"""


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
def mine():
    Path("mine.py").write_text(MINE)


def prose(*arguments):
    return " ".join(call("run", *arguments).stdout.split())


@pytest.fixture
def no_work(monkeypatch):
    def refuse(*arguments, **keywords):
        raise AssertionError("the work began")

    monkeypatch.setattr("sools.cli.run.run_many", refuse)
    monkeypatch.setattr("sools.cli.run.simulate", refuse)


def test_the_default_run_is_one_screen_and_shows_the_gain_from_low_noise():
    lines = call("run", "--horizon", 4000).stdout.splitlines()
    assert len(lines) <= 25 and max(map(len, lines)) <= 80
    rows = {row[0]: row[1:] for row in map(str.split, lines[5:13])}
    assert list(rows) == list(LEARNERS) and next(iter(rows)) == "paper-known-variance"
    regret = {name: float(row[0]) for name, row in rows.items()}
    assert regret["betting"] < regret["paper-known-variance"] < regret["ols"]
    for name, (_, width_sum, _, lost, guarantees) in rows.items():
        assert regret[name] < float(width_sum.replace(",", ""))
        assert regret[name] <= regret.get(f"paper-{name}", regret[name])
        assert (lost, guarantees) == ("no", "held")


@pytest.mark.parametrize("more", [(), ("--runs", 3), ("--bands",), ("--noise", "bursts")])
def test_the_checks_fit_a_terminal_and_keep_the_order(more):
    chosen = [word for name in reversed(LEARNERS) for word in ("--algorithm", name)]
    text = call("run", *TINY, *chosen, "--show-failure", "--checks", *more).stdout
    assert max(map(len, text.splitlines())) <= 80
    assert sorted(LEARNERS, key=lambda name: text.index(f"\n{name} (")) == list(LEARNERS)
    assert "betting (our extension)" in text and "trivial" in text
    assert (text.count("\ncount (band") > len(LEARNERS)) == ("--bands" in more)


def test_the_text_and_the_json_agree():
    found = report(*TINY, "--algorithm", "ols")["learners"]["ols"]
    regret = 36 * 0.25 + 141 * 0.125 + 123 * 0.0625
    assert (found["regret"], found["width_sum"]) == (regret, 2 * regret)
    rows = [line.split() for line in call("run", *TINY).stdout.splitlines()]
    assert ["ols", f"{regret:.4g}", f"{2 * regret:.4g}", "2", "no", "held"] in rows


def test_the_seed_decides_everything():
    small = ("--functions", 30, "--horizon", 200, "--algorithm", "betting")
    assert report(*small, "--seed", 1) == report(*small, "--seed", 1)
    assert report(*small, "--seed", 1)["learners"] != report(*small, "--seed", 2)["learners"]


def test_a_learner_outside_its_assumption_is_left_out_unless_asked_for():
    noisy = (*TINY, "--noise", "bernoulli")
    found = report(*noisy)
    assert found["bound"] == 1
    assert list(found["broken_assumptions"]) == ["paper-estimated-variance", "estimated-variance"]
    assert "estimated-variance" not in found["learners"]
    kept = report(*noisy, "--show-failure")["learners"]["estimated-variance"]
    assert not kept["guaranteed"] and "same variance" in kept["caveat"]
    assert "estimated-variance: left out, as it assumes" in prose(*noisy)


def test_a_broken_learner_exits_1(mine):
    options = (*TINY, "--algorithm", "mine.py:NeverDrops")
    assert report(*options, status=1)["ok"] is False
    assert call("run", *options).exit_code == 1
    assert "VIOLATED NeverDrops: chain (band 1), which holds surely, broke" in prose(*options)


def test_one_lost_truth_is_an_event_but_many_are_a_violation(mine):
    risky = ("--instance", "tiny", "--horizon", 5, "--algorithm", "mine.py:Hasty")
    singles = [report(*risky, "--seed", seed)["learners"]["Hasty"] for seed in range(8)]
    unlucky = [each["truth_survived"] for each in singles].index(False)
    assert "yes one failed Hasty: coverage failed in round 3" in prose(*risky, "--seed", unlucky)

    found = report(*risky, "--runs", 60, status=1)["learners"]["Hasty"]
    assert [each["name"] for each in found["guarantees"] if each["violated"]] == ["coverage"]
    exact = stats.binomtest(found["truth_lost"], 60).proportion_ci()
    assert found["truth_lost_interval"] == pytest.approx([exact.low, exact.high])
    assert f"{found['truth_lost']} of 60" in prose(*risky, "--runs", 60)


def test_a_learner_with_no_guarantee_is_held_to_delta_only_on_request():
    bold = ("--algorithm", "paper-unknown-variance", "--constant", 0.1, "--sigma", 0.5)
    options = ("--instance", "tiny", "--horizon", 30, "--runs", 30, *bold)
    assert report(*options)["ok"] and "far above the 0.05 allowed" in prose(*options)
    assert not report(*options, "--show-failure", status=1)["ok"]
    assert "VIOLATED: paper-unknown-variance (coverage)." in prose(*options, "--show-failure")


@pytest.mark.parametrize(("constant", "proved"), [(1, [0, 0]), (7, [1, 0]), (16, [1, 1])])
def test_a_constant_under_the_proved_one_runs_with_no_guarantee(constant, proved):
    usual, found = report(*TINY)["learners"], report(*TINY, "--constant", constant)["learners"]
    assert [each["guaranteed"] for each in found.values()] == [1, *proved, 1, 1, 1, 1, 1]
    changed = {name for name in LEARNERS if found[name] != usual[name]}
    assert changed == {"paper-estimated-variance", "paper-unknown-variance"}
    assert ("no guarantee" in prose(*TINY, "--constant", constant)) == (not all(proved))


def test_users_own_learners_run_on_any_number_of_jobs(mine):
    specs = [
        "greedy",
        *(f"mine.py:{name}" for name in ("Mine", "Wider", "sieved", "bold", "First")),
    ]
    options = (*TINY, *(word for spec in specs for word in ("--algorithm", spec)))
    found = report(*options, "--csv", "c.csv", "--plot", "p.png")
    assert report(*options, "--jobs", 2) == found
    names = ["greedy", "=mine", "Wider", "sieved", "paper-unknown-variance(constant=0.5)", "First"]
    assert list(found["learners"]) == names
    for name, each in found["learners"].items():
        bounded = any(check["cases"] for check in each["guarantees"] if check["name"] == "regret")
        assert each["guaranteed"] == bounded == (name == "sieved")
        assert (each["survivors"] is None) == (name in ("greedy", "First"))
    assert "\n'=mine,1," in Path("c.csv").read_text()


def test_the_sieve_changes_the_play_and_keeps_the_guarantees():
    options = ("--functions", 100, "--horizon", 300)
    usual, sieved = report(*options)["learners"], report(*options, "--sieve")["learners"]
    for name, found in sieved.items():
        assert found["guaranteed"] and found["regret"] < usual[name]["regret"]
        assert "sieve" in [check["name"] for check in found["guarantees"]]


def test_means_outside_the_class_give_a_finding_and_no_guarantee():
    np.savez("off.npz", values=[[[0.5, 0.5]], [[0.75, 0.5]]], bound=0.5, means=[[0.625, 0.875]])
    options = ("--instance", "off.npz", "--horizon", 300)
    found = report(*options)
    assert (found["ok"], found["truth"], found["misfit"]) == (True, None, 0.375)
    assert found["learners"]["ols"]["regret"] == 300 * 0.25
    assert not any(
        each["guaranteed"] or each["truth_survived"] for each in found["learners"].values()
    )
    assert "misses by 0.375" in prose(*options) and "held" not in prose(*options)


def test_an_emptied_set_is_a_finding(mine):
    Path("off.json").write_text('{"values": [[[0]], [[1]]], "bound": 1, "means": [[0.5]]}')
    Path("all.py").write_text(
        "import sools\nclass All(sools.Betting):\n"
        "    def rejected(self): return list(self.confidence_set) * (self.round == 8)"
    )
    options = ("--instance", "off.json", "--horizon", 50, "--algorithm", "all.py:All")
    assert report(*options)["learners"]["All"]["empty_sets"] == 1
    assert "its set emptied after round 7" in prose(*options)


@pytest.mark.parametrize("offset", [1e7, -1e7, 1e12])
def test_values_far_from_zero_run(offset):
    values = [[[offset + 0.2, offset + 0.1]], [[offset + 0.2, offset + 0.1]]]
    Path("far.json").write_text(json.dumps({"values": values, "bound": 0.3, "truth": 0}))
    found = report("--instance", "far.json", "--sigma", 0.3, "--horizon", 100)["learners"]
    assert all(each["guaranteed"] and each["rounds"] == 100 for each in found.values())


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
        ("--constant 0", "positive"),
        ("--constant inf", "finite"),
        ("--constant 3 --algorithm ols", "none of these"),
        ("--algorithm osl", "choose from"),
        ("--algorithm absent.py:Name", "cannot load"),
        ("--algorithm mine.py:Absent", "no class or function"),
        ("--algorithm mine.py:backwards", "the class that it is given"),
        ("--algorithm mine.py:nothing", "act and update"),
        ("--algorithm mine.py:Mine --csv mine.py", "same file"),
        ("--algorithm uniform --trace t.jsonl", "a sools.Learner"),
        ("--algorithm ols --trace - --csv -", "same file"),
        ("--csv /dev/fd/987", "not open"),
        ("--csv absent/", "absent/"),
        ("--csv=", "not the name of a file"),
        ("--csv mine.json/c.csv", "Not a directory"),
        pytest.param("--csv " + "c" * 300, "too long", id="long-name"),
        ("--runs 0", "--runs"),
        ("--runs 10001", "--runs"),
        ("--jobs 0", "--jobs"),
        ("--trace t.jsonl", "one --algorithm"),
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
def test_a_bad_call_exits_2_before_any_work(arguments, cause, no_work, mine):
    Path("mine.json").write_text(json.dumps(INSTANCE))
    Path("link.json").symlink_to("mine.json")
    refusal = report(*arguments.split(), status=2)
    assert refusal["ok"] is False and cause in refusal["error"]
    assert {*os.listdir()} - {"__pycache__"} == {"link.json", "mine.json", "mine.py"}
    assert json.loads(Path("mine.json").read_text()) == INSTANCE


def test_a_file_name_stays_text():
    name = "=1+1 [red]\x1b[2J\n.json"
    Path(name).write_text(json.dumps(INSTANCE))
    text = call("run", "--instance", name, "--horizon", 9, "--csv", "c.csv").stdout
    assert text.startswith("=1+1 [red]\\x1b[2J\\n.json: 2 functions")
    assert "=" not in Path("c.csv").read_text()


def test_the_commands_load_nothing_slow_until_it_is_used():
    slow = {"matplotlib", "scipy", "rich", "multiprocessing", "sympy", "hypothesis"}
    code = f"import sys, sools.cli.run; print(sorted({slow} & sys.modules.keys()))"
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
    # A shell's background job ignores Ctrl-C, and its children would inherit that.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    command = psutil.Popen(
        [SOOLS, "run", *options.split()], stderr=subprocess.PIPE, text=True, start_new_session=True
    )
    signal.signal(signal.SIGINT, before)

    def workers():
        return [each for each in command.children() if "popen_loky" in " ".join(each.cmdline())]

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


def test_the_report_gives_the_share_of_lazy_rounds():
    Path("lazy.py").write_text(
        "import sools\nclass Lazy(sools.UnknownVariance):\n def rejected(self):\n"
        "  self.lazy = self.round % 2 == 0\n  return [] if self.lazy else super().rejected()"
    )
    options = *TINY, "--algorithm", "lazy.py:Lazy", "--algorithm", "ols"
    assert [each["lazy_share"] for each in report(*options)["learners"].values()] == [0, 0.5]
    assert "\nLazy: the shrinking step was skipped in 50% of" in call("run", *options).stdout


def test_no_output_replaces_a_learners_module(monkeypatch):
    Path("only_here.py").write_text(source := "from sools import Betting")
    monkeypatch.syspath_prepend(Path.cwd())
    refusal = report("--algorithm", "only_here:Betting", "--csv", "only_here.py", status=2)
    assert "same file" in refusal["error"] and Path("only_here.py").read_text() == source
