"""Rates, scaling and start-up, through the interfaces that users call."""

import subprocess
import sys
import tempfile
import time
import tracemalloc
from pathlib import Path
from statistics import median

import numpy as np

from sools import FunctionClass
from sools.core.learners import LEARNERS, build
from sools.simulation import Experiment, built_in, simulate
from tests.benchmarks.players import OURS, PEERS, label, play

SOOLS = str(Path(sys.executable).with_name("sools"))
SEEDS = (11, 12, 13, 14, 15)
SIGMA = 0.25

# A child inherits its parent's peak memory, so a small process stands between.
MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1000)
"""


def command(*arguments, repeats=3):
    """The least seconds, and the peak megabytes, of a `sools` command."""
    call = [sys.executable, "-c", MEASURE, SOOLS, *map(str, arguments)]
    return min(tuple(map(float, subprocess.check_output(call).split())) for _ in range(repeats))


def learners():
    """act + update beside the peers, on the benchmark class and on a finer one."""
    yield ["", *2 * ["rounds/s", "× VW", "median set"]]
    classes = [
        [Experiment(built_in(family, seed), sigma=SIGMA, seed=seed) for seed in SEEDS]
        for family in ("sphere", "grid")
    ]
    rates = {
        name: [median(play(make, e)[0] for e in experiments) for experiments in classes]
        for name, make in (OURS | PEERS).items()
    }
    kinds = {label(name): kind for name, kind in LEARNERS.items()}
    for name in rates:
        row = [name]
        for rate, peer, experiments in zip(
            rates[name], rates["Vowpal Wabbit"], classes, strict=True
        ):
            row += [f"{round(rate, -3):,.0f}", f"{rate / peer:.1f}", ""]
            if name in kinds:
                sizes = [simulate(e, kinds[name]).set_sizes() for e in experiments]
                row[-1] = f"{np.median(sizes):,.0f}"
        yield row


def commands():
    """`run` and `check` as shares of the learner's rate, less the same command on two rounds."""
    yield ["", "`sools run`, rounds/s", "share", "`sools check`, rounds/s", "share"]
    with tempfile.TemporaryDirectory() as folder:
        for name in LEARNERS:
            rates = []
            for seed in SEEDS[:3]:
                experiment = Experiment(built_in("sphere", seed), sigma=SIGMA, seed=seed)
                run = ["run", "--algorithm", name, "--sigma", SIGMA, "--seed", seed, "--horizon"]
                seconds = []
                for horizon in (experiment.horizon, 2):
                    command(*run, horizon, "--trace", f"{folder}/trace", repeats=1)
                    checking = command("check", f"{folder}/trace", repeats=5)[0]
                    seconds.append([command(*run, horizon, repeats=5)[0], checking])
                own = max(play(OURS[label(name)], experiment)[0] for _ in range(5))
                rate = experiment.horizon / np.subtract(*seconds)
                rates.append([rate[0], rate[0] / own, rate[1], rate[1] / own])
            run_rate, run_share, check_rate, check_share = np.median(rates, axis=0)
            yield [
                label(name),
                *(f"{round(run_rate, -3):,.0f}", f"{run_share:.2f}"),
                *(f"{round(check_rate, -3):,.0f}", f"{check_share:.2f}"),
            ]


def traced_megabytes(work):
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def scale():
    """Ten times the rounds or the functions. Times of commands include start-up."""
    yield ["", "N", "T", "learner, s", "learner, MB", "`run`, s", "`check`, s", "`check`, MB"]
    sizes = [(10**3, 10**5), (10**3, 10**6), (10**4, 20_000), (10**5, 20_000)]
    for name in LEARNERS:
        for functions, horizon in sizes:
            instance = built_in("sphere", SEEDS[0], functions=functions)
            experiment = Experiment(instance, sigma=SIGMA, horizon=horizon, seed=SEEDS[0])
            seconds = horizon / play(OURS[label(name)], experiment)[0]
            memory = traced_megabytes(lambda e=experiment, n=name: drive(e, LEARNERS[n]))
            run = ["run", "--algorithm", name, "--sigma", SIGMA, "--seed", SEEDS[0]]
            run += ["--functions", functions, "--horizon", horizon]
            with tempfile.TemporaryDirectory() as folder:
                command(*run, "--trace", f"{folder}/trace", repeats=1)
                checking = command("check", f"{folder}/trace", repeats=1)
            figures = [
                f"{x:.2f}" for x in (seconds, memory, command(*run, repeats=1)[0], checking[0])
            ]
            yield [label(name), f"{functions:,}", f"{horizon:,}", *figures, f"{checking[1]:.0f}"]


def drive(experiment, kind):
    """A run that keeps nothing but the learner."""
    learner, means = experiment.learner(kind), experiment.instance.means.tolist()
    random = np.random.default_rng(experiment.seed)
    for _ in range(experiment.horizon // 100):
        for context, sign in random.integers([len(means), 2], size=(100, 2)).tolist():
            action = learner.act(context)
            learner.update(context, action, means[context][action] + SIGMA * (2 * sign - 1))


def callables():
    """A vectorised class of 1,000 linear functions, on contexts that never repeat."""
    yield ["", *(f"{what}, T = {t:,}" for what in ("µs a round", "MB") for t in (10**3, 10**4))]
    weights = np.random.default_rng(SEEDS[0]).normal(size=(1000, 4))
    weights /= np.linalg.norm(weights, axis=1, keepdims=True)
    functions = FunctionClass.from_vectorised(lambda x: 0.5 + 0.25 * weights @ x.T, 1000, 5)

    def run(kind, horizon):
        learner, random = build(kind, functions, 0.5, 0.05, SIGMA**2), np.random.default_rng(0)
        contexts = random.normal(size=(horizon, 5, 4))
        contexts /= np.linalg.norm(contexts, axis=2, keepdims=True)
        noises = random.choice([-SIGMA, SIGMA], horizon)
        start = time.perf_counter()
        for context, noise in zip(contexts, noises, strict=True):
            action = learner.act(context)
            learner.update(context, action, 0.5 + 0.25 * weights[0] @ context[action] + noise)
        return (time.perf_counter() - start) / horizon * 1e6

    for name, kind in LEARNERS.items():
        times = [run(kind, t) for t in (10**3, 10**4)]
        memory = [traced_megabytes(lambda k=kind, t=t: run(k, t)) for t in (10**3, 10**4)]
        yield [label(name), *(f"{figure:.0f}" for figure in times + memory)]


def start_up():
    yield ["command", "seconds"]
    root = Path(__file__).parents[2]
    for name, arguments in {
        "`sools --help`": ["--help"],
        "`sools check`, 24 rounds": ["check", root / "tests/data/traces/legal/high-ties.jsonl"],
        "`sools run`": ["run"],
        "`sools eluder sphere --epsilon 0.05`": ["eluder", "sphere", "--epsilon", 0.05],
        "`sools conform`, five learners in plain Python": [
            *("conform", "--", sys.executable, root / "tests/oracle/candidate.py")
        ],
    }.items():
        yield [name, f"{command(*arguments)[0]:.2f}"]
