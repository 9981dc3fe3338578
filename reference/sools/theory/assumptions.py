"""Whether a run is one of which the probable guarantees speak."""

from typing import TYPE_CHECKING

import numpy as np

from sools.core.checks import ROUNDING, Floats
from sools.core.functions import FunctionClass
from sools.definition.rules import Rules
from sools.theory.points import Points

if TYPE_CHECKING:
    from sools.theory.run import Run


def closest(functions: FunctionClass, means: Floats, bound: float) -> tuple[int | None, float]:
    """The function that has these means up to rounding, and 0; or else None, and the misfit."""
    if functions.rows is None:
        raise TypeError("means need a class that is a table")
    points = Points(functions.rows)
    if means.shape != (shape := (len(points.rows) // functions.actions, functions.actions)):
        raise ValueError(f"means must have shape {shape}, [context][action], not {means.shape}")
    misfits = np.zeros(functions.size)
    for gaps in points.gaps(means):
        np.maximum(misfits, gaps.max(axis=0), out=misfits)
    if misfits.min() <= ROUNDING * bound + points.rounding():
        return int(misfits.argmin()), 0.0
    return None, float(misfits.min())


def broken_variances(rules: Rules, least: float, greatest: float) -> str:
    """How noise whose variances span this range breaks the rules' assumption, if it does."""
    floor, told = greatest * (1 - ROUNDING), rules.first_variance()
    if rules.assumption == "bounded" and told < floor:
        return f"it is told a variance of {told:g}, but the noise reaches {greatest:g}"
    if rules.assumption == "constant" and least < floor:
        return (
            "it assumes the same variance in every round, "
            f"but here it ranges from {least:g} to {greatest:g}"
        )
    return ""


def broken_assumption(run: "Run") -> str:
    """What the record shows to be outside the learner's assumptions, if anything."""
    if run.misfit:
        return f"the true means are not in the class: the closest function misses by {run.misfit:g}"
    if run.means is not None:
        noise, B = np.abs(run.rewards - run.means.flat[run.played()]).max(), run.learner.bound
        if noise > B * (1 + ROUNDING) + run.points.rounding():
            return f"the noise reaches {noise:g}, beyond the bound {B:g}"
    given = run.noise_variances[~np.isnan(run.noise_variances)]
    return broken_variances(run.learner.rules, given.min(), given.max()) if len(given) else ""


def caveat(run: "Run") -> str:
    """Why nothing probable is promised of this run; empty if it is."""
    unproved = "" if run.learner.guaranteed else "no guarantee is proved for this learner"
    return "; ".join(filter(None, [unproved, broken_assumption(run)]))
