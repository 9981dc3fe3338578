"""Regret beside the tuned peers, and with and without the sieve: a mean ± one standard error."""

import numpy as np

from sools import Sieved
from sools.core.learners import LEARNERS
from sools.simulation import Greedy
from tests.benchmarks.peers import linear_regrets
from tests.benchmarks.problems import DELTA, B, family, ours, play
from tests.benchmarks.tuning import PEERS, PROBLEMS, tuned_regrets

SIEVED = ("known-variance", "unknown-variance", "betting")


def cell(regrets):
    mean, error = np.mean(regrets), np.std(regrets, ddof=1) / np.sqrt(len(regrets))
    digits = 2 if mean < 2 else 1 if mean < 100 else 0
    return f"{mean:,.{digits}f} ± {error:,.{digits}f}"


def ratio(regrets, peer):
    """A ratio of means on the same problems, with its error by the delta method."""
    share = np.mean(regrets) / peer.mean()
    return cell(share + (regrets - share * peer) / peer.mean())


def regret():
    """The learners that come close to one another get 100 seeds, and the others the first 10."""
    rows = {}
    for title, draw in PROBLEMS.items():
        problems = [draw(seed) for seed in range(100)]
        plain = {name: [play(ours(name, p), p)[1] for p in problems[:10]] for name in LEARNERS}
        sieved = {name: [play(Sieved(ours(name, p)), p)[1] for p in problems] for name in SIEVED}
        peers = {peer: tuned_regrets(peer, title, problems) for peer in PEERS}
        greedy = [play(Greedy(p.functions, B, DELTA, p.seed), p)[1] for p in problems]
        best = min(peers.values(), key=np.mean)
        column = {f"`{name}`": cell(each) for name, each in plain.items()}
        column |= {f"`{name}`, sieved": cell(each) for name, each in sieved.items()}
        column |= {name: cell(each) for name, each in (peers | {"greedy": greedy}).items()}
        column["LinUCB, untuned"] = cell(linear_regrets(problems, False, [1], [1])[0])
        column |= {f"`{name}`, sieved ÷ best peer": ratio(sieved[name], best) for name in SIEVED}
        for name, text in column.items():
            rows.setdefault(name, [name]).append(text)
    yield from (["", *PROBLEMS], *rows.values())


def sieve():
    """Classes that the sieve's ranking was not tuned on, over 5 seeds."""
    yield ["", *(heading for name in SIEVED for heading in (f"`{name}`", "sieved"))]
    for kind in ("bumps", "ladder", "indicator"):
        for sigma in (0.01, 0.25):
            problems, row = [family(kind, sigma, s) for s in range(5)], [f"`{kind}`, σ = {sigma}"]
            for name in SIEVED:
                row.append(cell([play(ours(name, p), p)[1] for p in problems]))
                row.append(cell([play(Sieved(ours(name, p)), p)[1] for p in problems]))
            yield row
