"""The curves of `sools run` as CSV."""

import csv
import io
import math
from typing import BinaryIO

from sools.simulation import Results, mean_and_margin
from sools.theory.display import printable

CURVES = ("regret", "survivors", "widest")


def write_curves(results: Results, file: BinaryIO) -> None:
    """A row for each learner and checkpoint: each curve's mean, and its interval if it has one."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    headings = [curve + end for curve in CURVES for end in ("", "_low", "_high")]
    writer.writerow(["learner", "round", *headings])
    for name, runs in results.named.items():
        # A spreadsheet would take some names for formulas.
        name = "'" * name.lstrip().startswith(("=", "+", "-", "@")) + printable(name)
        columns = [runs[0].curves.rounds.tolist()]
        for curve in CURVES:
            mean, margin = mean_and_margin([getattr(run.curves, curve) for run in runs])
            if curve != "regret" and not runs[0].keeps_set:
                mean *= math.nan
            columns += [mean.tolist(), (mean - margin).tolist(), (mean + margin).tolist()]
        for row in zip(*columns, strict=True):
            writer.writerow([name, *("" if math.isnan(cell) else cell for cell in row)])
    file.write(text.getvalue().encode())
