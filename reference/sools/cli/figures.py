"""The figure of `sools run --plot`. It uses no pyplot, and so needs no display."""

import math
from collections.abc import Sequence
from typing import Any, BinaryIO

import numpy as np
from matplotlib import font_manager, style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from sools.cli.labels import describe, label
from sools.core.levels import LEVELS, band, threshold
from sools.simulation.experiment import Experiment
from sools.simulation.outcomes import Outcome, mean_and_margin

# Okabe and Ito's colours, safe for the colour-blind. The dashes tell the lines apart in grey too.
LINES: dict[str, dict[str, Any]] = {
    "known-variance": {"color": "#0072B2", "linestyle": "-"},
    "estimated-variance": {"color": "#56B4E9", "linestyle": "-."},
    "unknown-variance": {"color": "#D55E00", "linestyle": (0, (6, 1))},
    "ols": {"color": "#000000", "linestyle": ":"},
    "betting": {"color": "#009E73", "linestyle": (0, (2.5, 2))},
}
# Starting from the defaults keeps a user's matplotlibrc from sending their file's name to TeX.
STYLE: list[Any] = [
    "default",
    {"axes.spines.top": False, "axes.spines.right": False, "legend.frameon": False},
]
LONGEST_TITLE = 110


def write_overview(
    experiment: Experiment, outcomes: dict[str, list[Outcome]], file: BinaryIO, kind: str
) -> None:
    with style.context(STYLE):
        overview(experiment, outcomes).savefig(file, format=kind, dpi=100)


def overview(experiment: Experiment, outcomes: dict[str, list[Outcome]]) -> Figure:
    """Regret, survivors, widths and band counts."""
    figure = Figure(figsize=(11, 8), layout="constrained")
    regret, survivors, widths, bands = figure.subplots(2, 2).flat
    count = len(next(iter(outcomes.values())))
    over, first = (": mean and 95% interval", ", first run") if count > 1 else ("", "")
    for name, runs in outcomes.items():
        rounds = runs[0].curves.rounds
        draw_mean(regret, name, rounds, [run.curves.regret for run in runs])
        draw_mean(survivors, name, rounds, [run.curves.survivors for run in runs])
    regret.set(title=f"Regret{over}", xlabel="round", ylabel="regret so far", ylim=(0, None))
    regret.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    regret.xaxis.set_major_formatter("{x:,.0f}")
    size = experiment.instance.table.size
    if size > 50:
        survivors.set_yscale("symlog", linthresh=1, linscale=0.3)
    else:
        survivors.yaxis.set_major_locator(MaxNLocator(integer=True))
    survivors.set(title=f"Survivors{over}", xlabel="round", ylabel="functions in the set")
    survivors.set(xscale="log", ylim=(0, 1.3 * size))
    survivors.yaxis.set_major_formatter("{x:,.0f}")

    firsts = {name: runs[0] for name, runs in outcomes.items()}
    _draw_widths(widths, firsts, experiment)
    widths.set_title(rf"Widths and thresholds $\tau_i = B/2^i${first}")
    _draw_bands(bands, firsts)
    bands.set_title(f"Each band's count (dot) and bound (bar){first}")

    title = "\n".join(_drawable(line) for line in describe(experiment, count))
    figure.suptitle(title, parse_math=False)
    add_legend(figure, list(outcomes))
    return figure


def draw_mean(axes: Axes, name: str, places: ArrayLike, samples: ArrayLike) -> None:
    """A learner's mean over `samples[run][place]`, in a band that is its 95% interval."""
    mean, margin = mean_and_margin(samples)
    axes.plot(places, mean, label=name, marker="o" if len(mean) < 12 else "", ms=4, **LINES[name])
    colour = LINES[name]["color"]
    axes.fill_between(places, mean - margin, mean + margin, color=colour, alpha=0.2, linewidth=0)


def add_legend(figure: Figure, names: Sequence[str]) -> None:
    lines = [Line2D([], [], label=label(name), **LINES[name]) for name in names]
    figure.legend(handles=lines, loc="outside lower center", ncols=3, handlelength=3)


def _draw_widths(axes: Axes, outcomes: dict[str, Outcome], experiment: Experiment) -> None:
    bound, deepest = experiment.instance.bound, 2
    for name, outcome in outcomes.items():
        widest = outcome.curves.widest
        shown = np.where(widest > 0, widest, np.nan)
        axes.plot(outcome.curves.rounds, shown, marker=".", ms=2, label=name, **LINES[name])
        narrowest = float(widest.min(where=widest > 0, initial=bound))
        deepest = max(deepest, min(band(narrowest, bound), LEVELS))
    thresholds = [threshold(level, bound) for level in range(deepest + 1)]
    for tau in thresholds:
        axes.axhline(tau, color="0.85", linewidth=0.7, zorder=0)
    axes.set(xlim=(0.8, 1.25 * experiment.horizon), ylim=(thresholds[-1] / 1.2, bound * 1.2))
    axes.set(xscale="log", yscale="log", xlabel="round (a line ends where the widths reach 0)")
    axes.set_ylabel("greatest recent width")
    levels = range(0, deepest + 1, math.ceil(deepest / 12))
    axes.set_yticks([thresholds[i] for i in levels], [rf"$\tau_{{{i}}}$" for i in levels])
    axes.set_yticks([], minor=True)


def _draw_bands(axes: Axes, outcomes: dict[str, Outcome]) -> None:
    step, deepest, highest = 0.7 / len(outcomes), 1, 10.0
    for place, (name, outcome) in enumerate(outcomes.items()):
        shift, colour = (place - (len(outcomes) - 1) / 2) * step, LINES[name]["color"]
        places = [each.band + shift for each in outcome.bands]
        counts = [each.count for each in outcome.bands]
        bounds = [float(each.bound) for each in outcome.bands]
        axes.vlines(places, counts, bounds, color=colour, linewidth=1)
        axes.plot(places, counts, "o", color=colour, ms=4, label=f"{name} count")
        axes.plot(places, bounds, "_", color=colour, ms=7, mew=2, label=f"{name} bound")
        deepest = max([deepest, *(each.band for each in outcome.bands)])
        highest = max([highest, *counts, *bounds])
    axes.set(xlim=(0.5, deepest + 0.5), ylim=(0.7, 2 * highest))
    axes.set(yscale="log", xlabel="band", ylabel="rounds counted in the band")
    axes.set_xticks(range(1, deepest + 1))


def _drawable(text: str) -> str:
    """The text with escapes for what the font lacks, and cut to fit."""
    font = font_manager.get_font(font_manager.findfont("DejaVu Sans"))
    text = "".join(c if font.get_char_index(ord(c)) else ascii(c)[1:-1] for c in text)
    return text if len(text) <= LONGEST_TITLE else "…" + text[-LONGEST_TITLE:]
