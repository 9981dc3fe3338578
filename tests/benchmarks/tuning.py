"""Each peer's best settings for each problem, found on seeds that no table reports."""

import json
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np

from tests.benchmarks.peers import BareVowpalWabbit, linear_regrets
from tests.benchmarks.problems import family, play

RECORD = Path(__file__).with_name("tuned.json")
PROBLEMS = {
    "σ = 0.01": partial(family, "sphere", 0.01),
    "σ = 0.05": partial(family, "sphere", 0.05),
    "σ = 0.25": partial(family, "sphere", 0.25),
    "`grid`, σ = 0.25": partial(family, "grid", 0.25),
    "one context, σ = 0.25": partial(family, "sphere", 0.25, contexts=1),
}


def linear(sampling, problems, settings):
    """Exploration is in units of σ, and the ridge in units of σ²."""
    sigma, (explorations, ridges) = problems[0].sigma, np.transpose(settings)
    return linear_regrets(problems, sampling, sigma * explorations, sigma**2 * ridges)


def vowpal_wabbit(problems, settings):
    return np.array(
        [[play(BareVowpalWabbit(p, each), p)[1] for p in problems] for each in settings]
    )


LINEAR = list(product([0, 0.5, 1, 2, 4], [4, 16, 64, 256]))
SQUARECB = [
    f"--noconstant --gamma_scale {10**power} {learning}"
    for power, learning in product([2, 3, 4, 5, 7], ["-l 0.03", "-l 0.1", "-l 0.3", "--coin"])
]
# Each has a function from problems and settings to regrets, its settings, and how many seeds.
PEERS = {
    "LinUCB": (partial(linear, False), LINEAR, 30),
    "Thompson sampling": (partial(linear, True), LINEAR, 30),
    "Vowpal Wabbit": (vowpal_wabbit, SQUARECB, 8),
}


def tuned_regrets(peer, title, problems):
    setting = json.loads(RECORD.read_text("utf-8"))[title][peer]
    return PEERS[peer][0](problems, [setting])[0]


def tune():
    """Rewrites tuned.json. The regrets shown flatter the peers, being the least of many."""
    yield ["", *PEERS]
    record = {}
    for title, draw in PROBLEMS.items():
        problems, row, record[title] = [draw(seed) for seed in range(1000, 1030)], [title], {}
        for peer, (regrets, settings, seeds) in PEERS.items():
            means = regrets(problems[:seeds], settings).mean(axis=1)
            record[title][peer] = settings[means.argmin()]
            row.append(f"{means.min():.2f} with `{record[title][peer]}`")
        yield row
    RECORD.write_text(
        json.dumps(record, ensure_ascii=False).replace("}, ", "},\n ") + "\n", "utf-8"
    )
