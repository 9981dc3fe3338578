"""Regenerate the figures in docs/figures and the marked tables of docs/results.md."""

import argparse
import bisect
import functools
import io
import itertools
import math
import re
from collections.abc import Iterable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from PIL import Image

import sools
from sools.cli.figures import STYLE, add_legend, draw_mean, overview
from sools.cli.output import number, whole_file
from sools.cli.run_report import with_margin
from sools.core.learners import LEARNERS
from sools.core.levels import deepest_level, threshold
from sools.simulation import Experiment, Instance, Outcome, built_in, read_instance, run_many
from sools.simulation import truth_losses as lost
from sools.simulation.workers import worker_pool
from sools.theory import regret_bound
from sools.theory.rates import rate_interval

Results = dict[str, list[Outcome]]

HERE = Path(__file__).resolve().parent
B, DELTA = 0.5, 0.05
SIGMAS = {"0": 0.0, "B/64": B / 64, "B/16": B / 16, "B/4": B / 4, "B/2": B / 2, "B": B}
LADDER, SPHERE = built_in("ladder"), built_in("sphere")
HEADINGS = [f"`{name}`" + (" (extension)" if name == "betting" else "") for name in LEARNERS]


@dataclass
class Study:
    """Plays experiments, saves figures and collects tables."""

    executor: Executor
    docs: Path
    quick: bool
    tables: dict[str, str] = field(default_factory=dict)

    def play(
        self, experiment: Experiment, names: Iterable[str] = LEARNERS, runs: int = 10
    ) -> Results:
        if self.quick:
            experiment, runs = replace(experiment, horizon=experiment.horizon // 200), 2
        outcomes = run_many(experiment, [LEARNERS[name] for name in names], runs, self.executor)
        if any(run.report.bugs for each in outcomes.values() for run in each):
            raise RuntimeError(f"a sure invariant broke in {experiment}")
        return {kind.name: each for kind, each in outcomes.items()}

    def table(self, name: str, headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
        rule = ["---", *["---:"] * (len(headings) - 1)]
        self.tables[name] = "".join(f"| {' | '.join(row)} |\n" for row in (headings, rule, *rows))

    def save(self, name: str, figure: Figure, dpi: int = 100) -> None:
        drawn = io.BytesIO()
        figure.savefig(drawn, format="png", dpi=dpi)
        small = Image.open(drawn).convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE)
        with whole_file(self.docs / "figures" / f"{name}.png") as file:
            small.save(file, "png", optimize=True)

    def write_tables(self) -> None:
        """Replace what stands between `<!-- table: NAME -->` and the next `<!-- end -->`."""
        page = self.docs / "results.md"
        text = page.read_text(encoding="utf-8")
        for name, table in self.tables.items():
            match = re.search(f"<!-- table: {name} -->\n(.*?)<!-- end -->", text, re.DOTALL)
            if not match:
                raise ValueError(f"{page} has no place for the table {name}")
            text = f"{text[: match.start(1)]}{table}\n{text[match.end(1) :]}"
        with whole_file(page) as file:
            file.write(text.encode())


def regrets(runs: list[Outcome]) -> list[float]:
    return [run.regret for run in runs]


def mean_regret(runs: list[Outcome]) -> float:
    return float(np.mean(regrets(runs)))


def panels(count: int, names: Iterable[str] = LEARNERS) -> tuple[Figure, list[Axes]]:
    figure = Figure(figsize=(9.6, 4), layout="constrained")
    add_legend(figure, list(names))
    return figure, list(figure.subplots(1, count))


def draw_curves(axes: Axes, results: Results) -> None:
    for name, runs in results.items():
        draw_mean(axes, name, runs[0].curves.rounds, [run.curves.regret for run in runs])
    axes.set(xlabel="round", ylabel="regret so far")


def against_sigma(study: Study, sweep: dict[str, Results], sphere: Results) -> None:
    horizon = sweep["0"]["ols"][0].rounds
    rows = []
    for title, results in sweep.items():
        scale = SIGMAS[title] * math.sqrt(horizon)
        ratio = f"{mean_regret(results['known-variance']) / scale:.1f}" if scale else ""
        rows.append([title, *(with_margin(regrets(runs)) for runs in results.values()), ratio])
    study.table("sigma", ["σ", *HEADINGS, "`known-variance` ÷ σ√T"], rows)

    figure, (left, right) = panels(2)
    draw_curves(left, sphere)
    left.set(title="Low noise: 1,000 linear functions, σ = B/50", ylim=(0, None))
    left.locator_params("x", nbins=5)
    left.xaxis.set_major_formatter("{x:,.0f}")
    for name in LEARNERS:
        samples = np.transpose([regrets(results[name]) for results in sweep.values()])
        draw_mean(right, name, [sigma / B for sigma in SIGMAS.values()], samples)
    right.set(title="From no noise to the most: the ladder class", ylim=(0, None))
    right.set(xlabel="noise σ, as a share of the bound B", ylabel=f"regret in {horizon:,} rounds")
    study.save("regret", figure)


def against_horizon(study: Study, sweep: dict[str, Results]) -> None:
    def slope(runs: list[Outcome]) -> str:
        rounds, curve = runs[0].curves.rounds, np.mean([run.curves.regret for run in runs], axis=0)
        return f"{math.log10(curve[-1] / np.interp(rounds[-1] / 10, rounds, curve)):.2f}"

    rows = [[title, *map(slope, results.values())] for title, results in sweep.items()]
    study.table("slopes", ["σ", *HEADINGS], rows)

    figure, axes = panels(3)
    for panel, title in zip(axes, ("0", "B/16", "B/2"), strict=True):
        draw_curves(panel, sweep[title])
        horizon = sweep[title]["ols"][0].rounds
        ends = np.array([horizon / 100, horizon])
        panel.plot(ends, 11 * np.sqrt(ends), color="0.6", linewidth=1)
        panel.text(horizon / 12, 14 * math.sqrt(horizon / 12), "√T", color="0.4", ha="right")
        panel.set(title=f"σ = {title}", xscale="log", yscale="log")
        panel.set(xlim=(horizon / 1000, horizon), ylim=(4, 4000))
        panel.label_outer()
    study.save("horizon", figure)


def with_total(noise: str, sigma: float, study: Study) -> Experiment:
    """An experiment in which Algorithm 2 collects a total variance of about σ²T."""
    experiment = Experiment(LADDER, noise, sigma, horizon=20_000)
    for _ in range(4 if noise == "by-action" else 0):  # the total depends on what is played
        run = study.play(experiment, ["unknown-variance"], runs=1)["unknown-variance"][0]
        scale = math.sqrt(sigma**2 * run.rounds / run.total_variance)
        experiment = replace(experiment, sigma=experiment.sigma * scale)
    return experiment


def spread_of_variance(study: Study) -> None:
    names, titles = ["known-variance", "unknown-variance", "ols"], ["B/16", "B/8", "B/4"]
    noises = {"two-point": "evenly", "bursts": "in bursts", "by-action": "by action"}
    figure, axes = panels(3, names)
    rows = {}
    for panel, (noise, words) in zip(axes, noises.items(), strict=True):
        sweep = [study.play(with_total(noise, B / share, study), names) for share in (16, 8, 4)]
        for name in names:
            totals = [np.mean([run.total_variance for run in each[name]]) for each in sweep]
            samples = np.transpose([regrets(each[name]) for each in sweep])
            draw_mean(panel, name, np.sqrt(totals), samples)
        panel.set(title=f"Variance spread {words}", xlabel="√Λ, the root of the total variance")
        panel.set(ylabel="regret", xlim=(0, 21), ylim=(0, 720))
        panel.label_outer()
        for place, (title, each) in enumerate(zip(titles, sweep, strict=True)):
            total = float(np.mean([run.total_variance for run in each["unknown-variance"]]))
            cells = [with_margin(regrets(runs)) for runs in each.values()]
            rows[place, len(rows)] = [f"{title}, {words}", number(total), *cells]
    headings = ["σ", "Λ of `unknown-variance`", *(f"`{name}`" for name in names)]
    study.table("spread", headings, (rows[key] for key in sorted(rows)))
    study.save("spread", figure)


@functools.cache
def dimension(family: str, depth: int) -> int:
    """dim(τ_q), exactly."""
    found = sools.eluder_dimension(built_in(family).table, threshold(depth, B))
    assert found.exact
    return found.upper


def proved(name: str, instance: Instance, sigma: float, horizon: int) -> float:
    return regret_bound(
        name,
        size=instance.table.size,
        bound=B,
        delta=DELTA,
        horizon=horizon,
        dimension=dimension(instance.name, deepest_level(horizon)),
        variance=sigma**2,
        total_variance=sigma**2 * horizon,
    )


def first_useful_horizon(name: str, instance: Instance, sigma: float) -> int:
    """The least T with bound < BT. Between two powers of two, the bound over T falls."""

    def useful(horizon: int) -> bool:
        return proved(name, instance, sigma, horizon) < B * horizon

    depth = next(depth for depth in itertools.count(1) if useful(2**depth))
    horizons = range(2 ** (depth - 1) + 1, 2**depth + 1)
    return horizons[bisect.bisect(horizons, False, key=useful)]


def beside_bounds(study: Study, sweep: dict[str, Results]) -> None:
    sigma, rows, crossings = SIGMAS["B/16"], [], []
    for heading, (name, runs) in zip(HEADINGS, sweep["B/16"].items(), strict=True):
        horizon = runs[0].rounds
        bound, regret = proved(name, LADDER, sigma, horizon), mean_regret(runs)
        figures = [number(regret), number(bound), f"{bound / regret:,.0f}"]
        rows.append([heading, *figures, f"{bound / (B * horizon):.1f}"])
        cases = itertools.product([LADDER, built_in("tiny")], [sigma, B])
        crossings.append([heading, *(f"{first_useful_horizon(name, *case):,}" for case in cases)])
    study.table("bounds", ["learner", "regret", "bound", "bound ÷ regret", "bound ÷ BT"], rows)
    headings = [f"`{name}`, σ = {title}" for name in ("ladder", "tiny") for title in ("B/16", "B")]
    study.table("crossings", ["learner", *headings], crossings)


def where_each_loses(study: Study, sphere: Results) -> None:
    experiments = {
        "`sphere`, σ = B/2": Experiment(SPHERE, sigma=B / 2),
        "`sphere`, σ = B/4 in bursts": Experiment(SPHERE, "bursts", B / 4),
        "`sphere`, Bernoulli, B = 1": Experiment(replace(SPHERE, bound=1.0), "bernoulli"),
        "`bumps`, σ = B/50": Experiment(built_in("bumps")),
        "`indicator`, σ = 0": Experiment(built_in("indicator"), sigma=0),
        "`indicator`, σ = B": Experiment(built_in("indicator"), sigma=B),
    }
    everything = {"`sphere`, σ = B/50": sphere}
    for title, experiment in experiments.items():
        names = [name for name, kind in LEARNERS.items() if not experiment.broken_assumption(kind)]
        everything[title] = study.play(experiment, names)
    rows = []
    for title, results in everything.items():
        cells = [with_margin(regrets(results[n])) if n in results else "n/a" for n in LEARNERS]
        ratio = mean_regret(results["unknown-variance"]) / mean_regret(results["ols"])
        rows.append([title, *cells, f"{ratio:.2f}"])
    study.table("losses", ["instance", *HEADINGS, "Algorithm 2 ÷ `ols`"], rows)

    rates = []
    for heading, name in zip(HEADINGS, LEARNERS, strict=True):
        runs = [run for results in everything.values() for run in results.get(name, [])]
        rates.append([heading, f"{lost(runs)} of {len(runs)}"])
    study.table("coverage", ["learner", "runs above that lost f\\*"], rates)


def outside_the_assumption(study: Study) -> None:
    instance = read_instance(HERE / "quiet-then-loud.json")
    results = study.play(Experiment(instance, "by-action", 0.7, horizon=3000), runs=200)
    rows = []
    for heading, runs in zip(HEADINGS, results.values(), strict=True):
        interval = "{:.3f} to {:.3f}".format(*rate_interval(lost(runs), len(runs)))
        rows.append([heading, f"{lost(runs)} of {len(runs)}", interval])
    study.table("failure", ["learner", "runs that lost f\\*", "exact 95% interval"], rows)


def regenerate(study: Study) -> None:
    (study.docs / "figures").mkdir(exist_ok=True)
    with style.context(STYLE):
        default = Experiment(SPHERE)
        sphere = study.play(default)
        study.save("overview", overview(default, sphere), dpi=80)
        sweep = {
            title: study.play(Experiment(LADDER, sigma=sigma, horizon=50_000))
            for title, sigma in SIGMAS.items()
        }
        against_sigma(study, sweep, sphere)
        against_horizon(study, sweep)
        spread_of_variance(study)
        beside_bounds(study, sweep)
        where_each_loses(study, sphere)
        outside_the_assumption(study)
    study.write_tables()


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
    with worker_pool(options.jobs) as pool:
        regenerate(Study(pool, options.quick or HERE.parent, options.quick is not None))


if __name__ == "__main__":
    main()
