"""Figures of results. Each function returns a matplotlib `Figure`, to show, change or save."""

import math
from collections.abc import Iterable
from itertools import count
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from sools.core.learners import LEARNERS
from sools.core.levels import LEVELS, band, threshold
from sools.simulation.canvas import canvas, drawable, styled
from sools.simulation.outcomes import Outcome, mean_and_margin
from sools.simulation.results import Results

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Line = dict[str, Any]
# Okabe and Ito's colours, safe for the colour-blind, and grey.
COLOURS = ("#0072B2", "#CC79A7", "#D55E00", "#000000", "#009E73", "#E69F00", "#56B4E9", "#888888")
DASHES = ((0, (5, 2)), "-", ":", "-.")


def lines(results: Results) -> dict[str, Line]:
    """Each learner's line. Ours keep theirs in every figure, and twins differ only in dashes."""
    groups = [{name, kind.definition.twin} for name, kind in LEARNERS.items()]
    distinct = [group for place, group in enumerate(groups) if group not in groups[:place]]
    others, styles = count(), {}
    for name, (first, *_) in results.named.items():
        if name in LEARNERS:
            place = list(LEARNERS).index(name)
            colour = COLOURS[distinct.index(groups[place])]
            dashes = DASHES[groups[place] in groups[:place] or not LEARNERS[name].definition.twin]
        else:
            turn, place = divmod(len(distinct) + next(others), len(COLOURS))
            colour, dashes = COLOURS[place], DASHES[2 + turn % 2]
        label = drawable(name + (first.label and f" ({first.label})"), 60)
        styles[name] = {"color": colour, "linestyle": dashes, "label": label}
    return styles


def overview(results: Results) -> "Figure":
    """Regret and survivors over all runs; widths and band counts in the first."""
    experiment, styles = results.experiment, lines(results)
    over, first = (": mean and 95% interval", ", first run") if results.runs > 1 else ("", "")
    firsts = [(runs[0], styles[name]) for name, runs in results.named.items() if runs[0].keeps_set]
    with styled():
        figure = canvas(11, 8.5)
        regret, survivors, widths, bands = figure.subplots(2, 2).flat
        for name, runs in results.named.items():
            rounds = runs[0].curves.rounds
            draw_mean(regret, rounds, [run.curves.regret for run in runs], styles[name])
            if runs[0].keeps_set:
                draw_mean(survivors, rounds, [run.curves.survivors for run in runs], styles[name])
        regret.set(title=f"Regret{over}", xlabel="round", ylabel="regret so far", ylim=(0, None))
        regret.locator_params("x", nbins=5, integer=True)
        regret.xaxis.set_major_formatter("{x:,.0f}")

        size = experiment.instance.table.size
        if size > 50:
            survivors.set_yscale("symlog", linthresh=1, linscale=0.3)
        else:
            survivors.locator_params("y", integer=True)
        survivors.set(title=f"Survivors{over}", xlabel="round", ylabel="functions in the set")
        survivors.set(xlim=(0.8, 1.25 * experiment.horizon), xscale="log", ylim=(0, 1.3 * size))
        survivors.yaxis.set_major_formatter("{x:,.0f}")

        _draw_widths(widths, firsts, experiment.instance.bound, experiment.horizon)
        widths.set_title(rf"Widths and thresholds $\tau_i = B/2^i${first}")
        _draw_bands(bands, firsts)
        bands.set_title(f"Each band's count (dot) and bound (bar){first}")
        figure.suptitle(
            "\n".join(drawable(line, 110) for line in experiment.describe(results.runs))
        )
        add_legend(figure, styles)
    return figure


def regret_against_sigma(sweep: Iterable[Results]) -> "Figure":
    """The final regret of each learner, from one `Results` for each σ."""
    sweep = sorted(sweep, key=lambda results: results.experiment.sigma)
    if not sweep or any(results.named.keys() != sweep[0].named.keys() for results in sweep):
        raise ValueError("a sweep needs results for at least one sigma, all of the same learners")
    if len({results.runs for results in sweep}) > 1:
        raise ValueError("a sweep needs the same number of runs at each sigma")
    sigmas, styles = [results.experiment.sigma for results in sweep], lines(sweep[0])
    experiment, over = sweep[0].experiment, ": mean and 95% interval" * (sweep[0].runs > 1)
    with styled():
        figure = canvas(8.5, 5.5)
        axes = figure.subplots()
        for name, line in styles.items():
            regrets = [[run.regret for run in results.named[name]] for results in sweep]
            draw_mean(axes, sigmas, np.transpose(regrets), line)
        if sigmas[0] > 0:
            axes.set_xscale("log")
            axes.set_xticks(sigmas, [f"{sigma:.3g}" for sigma in sigmas])
            axes.set_xticks([], minor=True)
        axes.set(xlabel="σ", ylabel=f"regret after {experiment.horizon:,} rounds", ylim=(0, None))
        axes.set_title(f"Regret against the noise{over}")
        figure.suptitle(drawable(experiment.describe()[0], 80))
        add_legend(figure, styles)
    return figure


def draw_mean(axes: "Axes", places: ArrayLike, samples: ArrayLike, line: Line) -> None:
    """A learner's mean over `samples[run][place]`, in a band that is its 95% interval."""
    mean, margin = mean_and_margin(samples)
    axes.plot(places, mean, marker="o" if len(mean) < 12 else "", ms=4, **line)
    axes.fill_between(places, mean - margin, mean + margin, color=line["color"], alpha=0.13, lw=0)


def add_legend(figure: "Figure", styles: dict[str, Line]) -> None:
    from matplotlib.lines import Line2D  # not before `canvas` has loaded matplotlib

    handles = [Line2D([], [], **line) for line in styles.values()]
    figure.legend(handles=handles, loc="outside lower center", ncols=2, handlelength=3)


def _draw_widths(axes: "Axes", runs: list[tuple[Outcome, Line]], B: float, horizon: int) -> None:
    deepest = 2
    for outcome, line in runs:
        widest = outcome.curves.widest
        shown = np.where(widest > 0, widest, np.nan)
        axes.plot(outcome.curves.rounds, shown, marker=".", ms=2, **line)
        narrowest = float(widest.min(where=widest > 0, initial=B))
        deepest = max(deepest, min(band(narrowest, B), LEVELS))
    thresholds = [threshold(level, B) for level in range(deepest + 1)]
    for tau in thresholds:
        axes.axhline(tau, color="0.85", linewidth=0.7, zorder=0)
    axes.set(xlim=(0.8, 1.25 * horizon), ylim=(thresholds[-1] / 1.2, B * 1.2))
    axes.set(xscale="log", yscale="log", xlabel="round (a line ends where the widths reach 0)")
    axes.set_ylabel("greatest recent width")
    levels = range(0, deepest + 1, math.ceil(deepest / 12))
    axes.set_yticks([thresholds[i] for i in levels], [rf"$\tau_{{{i}}}$" for i in levels])
    axes.set_yticks([], minor=True)


def _draw_bands(axes: "Axes", runs: list[tuple[Outcome, Line]]) -> None:
    deepest, highest = 1, 10.0
    for place, (outcome, line) in enumerate(runs):
        found = outcome.report.band_counts
        places = [each + 0.7 * ((place + 0.5) / len(runs) - 0.5) for each in found]
        counts, bounds = np.reshape(list(found.values()), (-1, 2)).T
        axes.vlines(places, counts, bounds, color=line["color"], ls=line["linestyle"], lw=1)
        axes.plot(places, counts, "o", color=line["color"], ms=4)
        axes.plot(places, bounds, "_", color=line["color"], ms=7, mew=2)
        deepest = max([deepest, *found])
        highest = max([highest, *counts, *bounds[np.isfinite(bounds)]])
    axes.set(xlim=(0.5, deepest + 0.5), ylim=(0.7, 2 * highest))
    axes.set(yscale="log", xlabel="band", ylabel="rounds counted in the band")
    axes.set_xticks(range(1, deepest + 1))
