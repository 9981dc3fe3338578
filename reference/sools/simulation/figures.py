"""Figures of results. Each function returns a matplotlib `Figure`, to show, change or save."""

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from sools.bands import LEVELS, band
from sools.core.learners import LEARNERS
from sools.definition.notation import threshold
from sools.simulation.canvas import Canvas, drawable, styled
from sools.simulation.outcomes import Outcome, mean_and_margin
from sools.simulation.results import Results

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Line = dict[str, Any]
# Okabe and Ito's colours, safe for the colour-blind, and grey.
COLOURS = ("#0072B2", "#CC79A7", "#D55E00", "#000000", "#009E73", "#E69F00", "#56B4E9", "#888888")


def lines(results: Results) -> dict[str, Line]:
    """Each learner's line. Ours keep theirs in every figure, and the paper's are dashed."""
    hues = list(dict.fromkeys(name.removeprefix("paper-") for name in [*LEARNERS, *results.named]))
    styles = {}
    for name, (first, *_) in results.named.items():
        turn, place = divmod(hues.index(name.removeprefix("paper-")), len(COLOURS))
        dashes = "--" if name.startswith("paper-") else ("-", ":", "-.")[turn % 3]
        label = drawable(name + (first.label and f" ({first.label})"), 60)
        styles[name] = {"color": COLOURS[place], "linestyle": dashes, "label": label}
    return styles


@styled()
def overview(results: Results) -> Canvas:
    """Regret and survivors over all runs; widths and band counts in the first."""
    experiment, styles, firsts = results.experiment, lines(results), []
    figure = Canvas(figsize=(11, 8.5), layout="constrained")
    regret, survivors, widths, bands = figure.subplots(2, 2).flat
    for name, runs in results.named.items():
        rounds = runs[0].curves.rounds
        _draw_mean(regret, rounds, [run.curves.regret for run in runs], styles[name])
        if runs[0].keeps_set:
            _draw_mean(survivors, rounds, [run.curves.survivors for run in runs], styles[name])
            firsts.append((runs[0], styles[name]))
    _draw_widths(widths, firsts, experiment.instance.bound)
    _draw_bands(bands, firsts)

    over, first = (": mean and 95% interval", ", first run") if results.runs > 1 else ("", "")
    size, span = experiment.instance.table.size, (0.8, 1.25 * experiment.horizon)
    regret.set(title=f"Regret{over}", xlabel="round", ylabel="regret so far", ylim=(0, None))
    regret.locator_params("x", nbins=5, integer=True)
    survivors.set_yscale("symlog", base=10 if size > 50 else 2, linthresh=1, linscale=0.3)
    survivors.set(title=f"Survivors{over}", xlabel="round", ylabel="functions in the set")
    survivors.set(xlim=span, xscale="log", ylim=(0, 1.3 * size))
    survivors.yaxis.set_major_formatter("{x:,.0f}")
    widths.set(title=rf"Widths and thresholds $\tau_i = B/2^i${first}", xlim=span, xscale="log")
    bands.set_title(f"Each band's count (dot) and bound (bar){first}")
    figure.suptitle("\n".join(drawable(line, 110) for line in experiment.describe(results.runs)))
    figure.legend(handles=regret.get_lines(), loc="outside lower center", ncols=2)
    return figure


@styled()
def regret_against_sigma(sweep: Iterable[Results]) -> Canvas:
    """The final regret of each learner, from one `Results` for each σ."""
    sweep = sorted(sweep, key=lambda results: results.experiment.sigma)
    if len({(frozenset(results.named), results.runs) for results in sweep}) != 1:
        raise ValueError("a sweep needs results of the same learners and runs at each sigma")
    sigmas, experiment = [results.experiment.sigma for results in sweep], sweep[0].experiment
    figure = Canvas(figsize=(8.5, 5.5), layout="constrained")
    axes = figure.subplots()
    for name, line in lines(sweep[0]).items():
        regrets = [[run.regret for run in results.named[name]] for results in sweep]
        _draw_mean(axes, sigmas, np.transpose(regrets), line)
    if sigmas[0] > 0:
        axes.set(xscale="log", xticks=sigmas, xticklabels=[f"{sigma:.3g}" for sigma in sigmas])
        axes.minorticks_off()
    axes.set(xlabel="σ", ylabel=f"regret after {experiment.horizon:,} rounds", ylim=(0, None))
    axes.set_title("Regret against the noise" + ": mean and 95% interval" * (sweep[0].runs > 1))
    figure.suptitle(drawable(experiment.describe()[0], 80))
    figure.legend(handles=axes.get_lines(), loc="outside lower center", ncols=2)
    return figure


def _draw_mean(axes: "Axes", places: ArrayLike, samples: ArrayLike, line: Line) -> None:
    """A learner's mean over `samples[run][place]`, in a band that is its 95% interval."""
    mean, margin = mean_and_margin(samples)
    axes.plot(places, mean, marker="o" if len(mean) < 12 else "", ms=4, **line)
    axes.fill_between(places, mean - margin, mean + margin, color=line["color"], alpha=0.13, lw=0)


def _draw_widths(axes: "Axes", runs: list[tuple[Outcome, Line]], B: float) -> None:
    deepest = 2
    for outcome, line in runs:
        widest = np.where(outcome.curves.widest > 0, outcome.curves.widest, np.nan)
        axes.plot(outcome.curves.rounds, widest, marker=".", ms=2, **line)
        deepest = max(deepest, min(band(np.nanmin([*widest, B]), B), LEVELS))
    axes.set(ylim=(threshold(deepest, B) / 1.2, B * 1.2), ylabel="greatest recent width")
    axes.set(yscale="log", xlabel="round (a line ends where the widths reach 0)")
    levels = range(0, deepest + 1, math.ceil(deepest / 12))
    axes.set_yticks([threshold(i, B) for i in levels], [rf"$\tau_{{{i}}}$" for i in levels])
    axes.set_yticks([], minor=True)
    axes.grid(axis="y", color="0.85")


def _draw_bands(axes: "Axes", runs: list[tuple[Outcome, Line]]) -> None:
    deepest = max((i for outcome, _ in runs for i in outcome.report.band_counts), default=1)
    axes.set(yscale="log", xlabel="band", ylabel="rounds counted in the band")
    axes.set(xlim=(0.5, deepest + 0.5), xticks=range(1, deepest + 1))
    for place, (outcome, line) in enumerate(runs):
        found = outcome.report.band_counts
        places = [i + 0.7 * ((place + 0.5) / len(runs) - 0.5) for i in found]
        counts, bounds = np.reshape(list(found.values()), (-1, 2)).T
        axes.vlines(places, counts, bounds, color=line["color"], ls=line["linestyle"], lw=1)
        axes.plot(places, counts, "o", color=line["color"], ms=4)
        axes.plot(places, bounds, "_", color=line["color"], ms=7, mew=2)
