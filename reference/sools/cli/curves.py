"""The curves of `sools run` as CSV. It holds only numbers and the learners' own names."""

import csv
import io
import math
from typing import BinaryIO

from sools.simulation.outcomes import Outcome, mean_and_margin

CURVES = ("regret", "survivors", "widest")


def write_curves(outcomes: dict[str, list[Outcome]], file: BinaryIO) -> None:
    """A row for each learner and checkpoint: each curve's mean, and its interval if it has one."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    headings = [curve + end for curve in CURVES for end in ("", "_low", "_high")]
    writer.writerow(["learner", "round", *headings])
    for name, runs in outcomes.items():
        columns = [runs[0].curves.rounds.tolist()]
        for curve in CURVES:
            mean, margin = mean_and_margin([getattr(run.curves, curve) for run in runs])
            columns += [mean.tolist(), (mean - margin).tolist(), (mean + margin).tolist()]
        for row in zip(*columns, strict=True):
            writer.writerow([name, *("" if math.isnan(cell) else cell for cell in row)])
    file.write(text.getvalue().encode())
