"""Regenerate the figures in docs/figures and the marked tables of docs/results.md."""

import argparse
import bisect
import functools
import itertools
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

import sools
from sools.core.learners import LEARNERS
from sools.definition.notation import deepest_level, threshold
from sools.simulation import (
    Experiment,
    Outcome,
    Results,
    built_in,
    figures,
    read_instance,
    run_many,
    truth_losses,
)
from sools.simulation.outcomes import with_margin
from sools.simulation.workers import worker_pool
from sools.theory import regret_bound
from sools.theory.rates import rate_interval

Column = dict[str, str]  # a cell for each learner

HERE = Path(__file__).resolve().parent
B, DELTA = 0.5, 0.05
SIGMAS = {"0": 0.0, "B/64": B / 64, "B/16": B / 16, "B/4": B / 4, "B/2": B / 2, "B": B}
LADDER, SPHERE = built_in("ladder"), built_in("sphere")


@dataclass
class Study:
    """Plays experiments and fills in the page."""

    executor: Executor
    page: str
    quick: bool

    def play(
        self, experiment: Experiment, names: Iterable[str] | None = None, runs: int = 5
    ) -> Results:
        """Runs of the named learners, or else of all whose assumptions hold."""
        names = names or [n for n in LEARNERS if not experiment.broken_assumption(LEARNERS[n])]
        if self.quick:
            experiment, runs = replace(experiment, horizon=experiment.horizon // 200), 2
        results = run_many(experiment, [LEARNERS[name] for name in names], runs, self.executor)
        if any(run.report.bugs for each in results.values() for run in each):
            raise RuntimeError(f"a sure invariant broke in {experiment}")
        return results

    def table(self, name: str, columns: Mapping[str, Column]) -> None:
        """Replace what stands between `<!-- table: NAME -->` and the next `<!-- end -->`."""
        shown = [n for n in LEARNERS if any(n in column for column in columns.values())]
        rows = [["", *columns], ["---", *["---:"] * len(columns)]]
        rows += [[f"`{n}`", *(column.get(n, "n/a") for column in columns.values())] for n in shown]
        table = "".join(f"| {' | '.join(row)} |\n" for row in rows)
        place = re.compile(f"(?<=<!-- table: {name} -->\n).*?(?=<!-- end -->)", re.DOTALL)
        self.page, found = place.subn(lambda _: table + "\n", self.page, count=1)
        if not found:
            raise ValueError(f"the page has no place for the table {name}")


def mean_regret(runs: Sequence[Outcome]) -> float:
    return float(np.mean([run.regret for run in runs]))


def regrets(results: Results) -> Column:
    return {name: with_margin([run.regret for run in runs]) for name, runs in results.named.items()}


def slope(runs: Sequence[Outcome]) -> str:
    """Of log regret against log T, over the last nine tenths of the rounds."""
    rounds, curve = runs[0].curves.rounds, np.mean([run.curves.regret for run in runs], axis=0)
    return f"{math.log10(curve[-1] / np.interp(rounds[-1] / 10, rounds, curve)):.2f}"


def against_sigma(study: Study, sweep: Mapping[str, Results]) -> None:
    columns = {f"σ = {title}": regrets(results) for title, results in sweep.items()}
    for title in ("0", "B/16", "B/2"):
        columns[f"slope, σ = {title}"] = {n: slope(runs) for n, runs in sweep[title].named.items()}
    study.table("sigma", columns)


def uneven_variance(study: Study, evenly: Results) -> None:
    even = Experiment(LADDER, sigma=B / 4)
    by_action = replace(even, noise="by-action")
    for _ in range(4):  # its Λ depends on what is played
        run = study.play(by_action, ["unknown-variance"], runs=1).named["unknown-variance"][0]
        scale = math.sqrt(even.sigma**2 * run.rounds / run.total_variance)
        by_action = replace(by_action, sigma=by_action.sigma * scale)
    spreads = {"evenly": evenly, "in bursts": study.play(replace(even, noise="bursts"))}
    spreads["by action"] = study.play(by_action)
    columns = {title: regrets(results) for title, results in spreads.items()}
    columns["Λ by action"] = {
        name: f"{np.mean([run.total_variance for run in runs]):.0f}"
        for name, runs in spreads["by action"].named.items()
    }
    study.table("spread", columns)


@functools.cache
def dimension(family: str, depth: int) -> int:
    """dim(τ_q), exactly."""
    found = sools.eluder_dimension(built_in(family).table, threshold(depth, B))
    assert found.exact
    return found.upper


def proved(name: str, family: str, sigma: float, horizon: int) -> float:
    return regret_bound(
        name,
        size=built_in(family).table.size,
        bound=B,
        delta=DELTA,
        horizon=horizon,
        dimension=dimension(family, deepest_level(horizon)),
        variance=sigma**2,
        total_variance=sigma**2 * horizon,
    )


def first_useful_horizon(name: str, family: str, sigma: float) -> int:
    """The least T at which the worst policy's regret is above the bound."""
    widest_gap = float(np.ptp(built_in(family).means))  # these families have one context

    def useful(horizon: int) -> bool:
        return proved(name, family, sigma, horizon) < widest_gap * horizon

    # Between two powers of two, the bound over T falls.
    depth = next(depth for depth in itertools.count(1) if useful(2**depth))
    horizons = range(2 ** (depth - 1) + 1, 2**depth + 1)
    return horizons[bisect.bisect(horizons, False, key=useful)]


def beside_bounds(study: Study, results: Results) -> None:
    sigma, horizon = results.experiment.sigma, results.experiment.horizon
    bounds = {name: proved(name, "ladder", sigma, horizon) for name in LEARNERS}
    columns = {
        "bound": {name: f"{bound:,.0f}" for name, bound in bounds.items()},
        "÷ regret": {n: f"{bounds[n] / mean_regret(results.named[n]):,.0f}" for n in LEARNERS},
    }
    for family, title in itertools.product(["ladder", "tiny"], ["B/16", "B"]):
        horizons = {name: first_useful_horizon(name, family, SIGMAS[title]) for name in LEARNERS}
        columns[f"`{family}`, σ = {title}"] = {name: f"{T:,}" for name, T in horizons.items()}
    study.table("bounds", columns)


def where_each_loses(study: Study, sphere: Results) -> None:
    experiments = {
        "`sphere`, B/2": Experiment(SPHERE, sigma=B / 2),
        "`sphere`, B/4 in bursts": Experiment(SPHERE, "bursts", B / 4),
        "`sphere`, Bernoulli, B = 1": Experiment(replace(SPHERE, bound=1.0), "bernoulli"),
        "`bumps`, B/50": Experiment(built_in("bumps")),
        "`indicator`, 0": Experiment(built_in("indicator"), sigma=0),
        "`indicator`, B": Experiment(built_in("indicator"), sigma=B),
    }
    played = {"`sphere`, B/50": sphere} | {key: study.play(e) for key, e in experiments.items()}
    runs = {n: [run for each in played.values() for run in each.named.get(n, [])] for n in LEARNERS}
    lost = {name: f"{truth_losses(each)} of {len(each)}" for name, each in runs.items()}
    study.table(
        "losses", {key: regrets(each) for key, each in played.items()} | {"lost f\\*": lost}
    )


def outside_the_assumption(study: Study) -> None:
    instance = read_instance(HERE / "quiet-then-loud.json")
    results = study.play(Experiment(instance, "by-action", 0.7, horizon=3000), LEARNERS, runs=100)
    counts = {name: (truth_losses(runs), len(runs)) for name, runs in results.named.items()}
    lost = {name: "{} of {}".format(*count) for name, count in counts.items()}
    rates = {n: "{:.2f} to {:.2f}".format(*rate_interval(*count)) for n, count in counts.items()}
    study.table("failure", {"lost f\\*": lost, "exact 95% interval": rates})


def regenerate(study: Study, pictures: Path) -> None:
    sphere = study.play(Experiment(SPHERE))
    sweep = {title: study.play(Experiment(LADDER, sigma=sigma)) for title, sigma in SIGMAS.items()}
    pictures.mkdir(exist_ok=True)
    figures.overview(sphere).savefig(pictures / "overview.png", dpi=80)
    figures.regret_against_sigma(sweep.values()).savefig(pictures / "regret.png", dpi=90)
    against_sigma(study, sweep)
    uneven_variance(study, sweep["B/4"])
    beside_bounds(study, sweep["B/16"])
    where_each_loses(study, sphere)
    outside_the_assumption(study)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=2, help="worker processes")
    parser.add_argument(
        "--quick",
        type=Path,
        metavar="COPY",
        help="only try the script, on 2 short runs a point, and write to this copy of docs/",
    )
    options = parser.parse_args()
    page = (options.quick or HERE.parent) / "results.md"
    with worker_pool(options.jobs) as pool:
        study = Study(pool, page.read_text("utf-8"), options.quick is not None)
        regenerate(study, page.with_name("figures"))
    page.write_text(study.page, "utf-8")


if __name__ == "__main__":
    main()
