"""The rate of act + update beside the peers, on tables and on contexts that never repeat."""

import tracemalloc
from dataclasses import replace
from functools import partial

import numpy as np

from sools import FunctionClass, Sieved
from sools.core.learners import LEARNERS
from tests.benchmarks.peers import BareVowpalWabbit, CobaLinUCB, VowpalWabbit
from tests.benchmarks.problems import circle, family, ours, play

SEEDS = range(11, 16)
SIGMA = 0.25
OPTIONS = "--noconstant --gamma_scale 10000 -l 0.1"


def learners():
    """Each seed plays everyone in turn, so a slow spell of the machine falls on all alike."""
    players = {f"`{name}`": partial(ours, name) for name in LEARNERS}
    players["`unknown-variance`, sieved"] = lambda p: Sieved(ours("unknown-variance", p))
    peers = {
        "Vowpal Wabbit, `Workspace`": partial(VowpalWabbit, options=OPTIONS),
        "Vowpal Wabbit, binding": partial(BareVowpalWabbit, options=OPTIONS),
    }
    players |= peers
    rows = {name: [name] for name in players}
    heading = [""]
    for name in ("sphere", "grid"):
        heading += [f"`{name}`, rounds/s", "× `Workspace`", "× binding"]
        rates = {player: [] for player in players}
        for problem in (family(name, SIGMA, seed) for seed in SEEDS):
            for player, make in players.items():
                rates[player].append(len(problem.contexts) / play(make(problem), problem)[0])
        for player, rate in rates.items():
            ratios = [f"{np.median(np.divide(rate, rates[peer])):.1f}" for peer in peers]
            rows[player] += [f"{round(np.median(rate), -3):,.0f}", *ratios]
    yield from (heading, *rows.values())


def peak_megabytes(name, problem):
    """What a learner allocates in a run, the class and the contexts aside."""
    learner = ours(name, problem)
    tracemalloc.start()
    for context, noise in zip(problem.contexts, problem.noises, strict=True):
        features = problem.features[context]
        action = learner.act(features)
        learner.update(features, action, problem.means.item(context, action) + noise)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def as_callable(problem):
    weights = problem.functions.weights
    functions = FunctionClass.from_vectorised(lambda x: weights @ x.T, len(weights), 5)
    return replace(problem, functions=functions)


def fresh():
    """No context repeats. Memory is traced in runs of its own, since tracing is slow."""
    yield ["", "rounds/s", "× LinUCB", "cost of 10× the rounds", "MB, T = 2,000", "MB, T = 20,000"]
    linear = [circle(SEEDS[0], horizon) for horizon in (2000, 20_000)]
    for kind, problems in {"linear": linear, "callable": list(map(as_callable, linear))}.items():
        peer = play(CobaLinUCB(linear[1]), linear[1])[0]
        for name in ("paper-known-variance", "paper-unknown-variance", "unknown-variance"):
            short, long = (play(ours(name, p), p, p.features)[0] for p in problems)
            times = [
                f"{round(20_000 / long, -2):,.0f}",
                f"{peer / long:.1f}",
                f"{long / short:.1f}",
            ]
            memory = [f"{peak_megabytes(name, problem):.1f}" for problem in problems]
            yield [f"`{name}`, {kind}", *times, *memory]
