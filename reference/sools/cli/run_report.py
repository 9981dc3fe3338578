"""The report of `sools run`, as text, as JSON and as CSV."""

import csv
import io
import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from statistics import mean
from typing import Any, BinaryIO

from sools.display import Block, number, plural, printable
from sools.simulation import Outcome, Results, mean_and_margin, tallies, truth_losses
from sools.simulation.outcomes import Tally
from sools.theory.rates import rate_interval

CURVES = ("regret", "survivors", "widest")


def guarantees(results: Results, every_band: bool) -> Iterator[Block]:
    """Each learner's table of checks. Of a check's bands, it has all or else the tightest."""
    if results.runs > 1:
        yield "Each check is shown in the first run that broke it, or else the closest."
    headings = ["check", "holds", "cases", "observed", "bound", "ratio", "broken in"]
    for runs in (runs for runs in results.values() if runs[0].keeps_set):
        shown = tallies(runs)
        if not every_band:
            ranked = sorted(shown, key=lambda tally: (tally.failures, tally.tightest.ratio))
            tightest = {tally.tightest.name: tally for tally in ranked}.values()
            shown = [tally for tally in shown if tally in tightest]
        yield from ["", runs[0].name + (runs[0].label and f" ({runs[0].label})")]
        yield [headings, *map(_row, shown)]
        for tally in shown:
            if tally.tightest.note and tally.tightest.promised:
                yield f"  {tally.name}: {tally.tightest.note}."
        if any(tally.tightest.trivial for tally in shown):
            yield "  * The bound is trivial, since the worst policy meets it."


def _row(tally: Tally) -> list[str]:
    check = tally.tightest
    holds = "surely" if check.sure else f"1 - {check.allowed:g}" if check.promised else "no claim"
    if not check.cases:
        return [tally.name, holds, "0", "", "", "", "unchecked"]
    broken = "never" if check.broken_at is None else f"round {check.broken_at:,}"
    if tally.failures and tally.runs > 1:
        broken = plural(tally.failures, "run")
    figures = number(check.cases), number(check.observed), "*" * check.trivial + number(check.bound)
    return [tally.name, holds, *figures, f"{check.ratio:.2g}", broken]


def as_json(results: Results) -> dict[str, Any]:
    experiment, instance = results.experiment, results.experiment.instance
    sizes = ("functions", "context_count", "actions")
    settings = ("noise", "contexts", "horizon", "delta", "seed", "constant", "sieve")
    return {
        "instance": printable(instance.name),
        **dict(zip(sizes, instance.table.values.shape, strict=True)),
        **{key: getattr(instance, key) for key in ("bound", "truth", "misfit")},
        **{key: getattr(experiment, key) for key in settings},
        "sigma": None if experiment.noise == "bernoulli" else experiment.sigma,
        "learners": {printable(name): _learner_json(runs) for name, runs in results.named.items()},
    }


def _learner_json(runs: list[Outcome]) -> dict[str, Any]:
    regrets, survivors = [run.regret for run in runs], [run.survivors for run in runs]
    lost, caveat = truth_losses(runs), max(run.caveat for run in runs)
    of_truth = {
        "truth_survived": not lost,
        "truth_lost": lost,
        "truth_lost_interval": rate_interval(lost, len(runs)) if len(runs) > 1 else None,
    }
    of_sets = {
        "width_sum": mean(run.width_sum for run in runs),
        "survivors": mean(survivors),
        "survivors_interval": _interval(survivors),
        "lazy_share": mean(run.report.lazy_share for run in runs),
        "empty_sets": survivors.count(0),
        **(dict.fromkeys(of_truth) if runs[0].truth_survived is None else of_truth),
    }
    return {
        "runs": len(runs),
        "rounds": min(run.rounds for run in runs),
        "regret": mean(regrets),
        "regret_interval": _interval(regrets),
        "total_variance": mean(run.total_variance for run in runs),
        **(of_sets if runs[0].keeps_set else dict.fromkeys(of_sets)),
        "guaranteed": not caveat,
        "caveat": caveat or None,
        "guarantees": [
            asdict(tally.tightest)
            | {"sure": tally.tightest.sure, "ratio": tally.tightest.ratio}
            | {"failures": tally.failures, "violated": tally.violated}
            for tally in tallies(runs)
        ],
    }


def _interval(samples: Sequence[float]) -> tuple[float, float] | None:
    centre, margin = map(float, mean_and_margin(samples))
    return (centre - margin, centre + margin) if len(samples) > 1 else None


def write_curves(results: Results, file: BinaryIO) -> None:
    """A row for each learner and checkpoint: each curve's mean, and its interval if it has one."""
    writer = csv.writer(text := io.StringIO(), lineterminator="\n")
    writer.writerow(
        ["learner", "round", *(c + end for c in CURVES for end in ("", "_low", "_high"))]
    )
    for name, runs in results.named.items():
        # A spreadsheet would take some names for formulas.
        name = "'" * name.lstrip().startswith(("=", "+", "-", "@")) + printable(name)
        columns = [runs[0].curves.rounds.tolist()]
        for curve in CURVES:
            centre, margin = mean_and_margin([getattr(run.curves, curve) for run in runs])
            centre *= 1 if curve == "regret" or runs[0].keeps_set else math.nan
            columns += [(centre + offset).tolist() for offset in (0, -margin, margin)]
        for row in zip(*columns, strict=True):
            writer.writerow([name, *("" if math.isnan(cell) else cell for cell in row)])
    file.write(text.getvalue().encode())
