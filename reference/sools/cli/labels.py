"""The words that the reports and figures of simulations share."""

import textwrap

from sools.cli.output import plural, printable, say
from sools.simulation.experiment import Experiment

COLUMNS = 80

ROLES = {
    "known-variance": "Algorithm 1",
    "estimated-variance": "Algorithm 1",
    "unknown-variance": "Algorithm 2",
    "ols": "baseline",
    "betting": "extension",
}


def label(name: str) -> str:
    """A learner's name with its role."""
    return f"{name} ({ROLES[name]})"


def describe(experiment: Experiment, runs: int = 1) -> tuple[str, str]:
    """Two lines: the instance, and how it is played."""
    instance, table = experiment.instance, experiment.instance.table
    name = printable(instance.name).replace("\n", "\\n")
    sigma = "" if experiment.noise == "bernoulli" else f" (sigma {experiment.sigma:g})"
    return (
        f"{name}: {plural(table.size, 'function')}, {plural(table.contexts, 'context')} "
        f"({experiment.contexts}), {plural(table.actions, 'action')}, B = {instance.bound:g}",
        f"{experiment.noise} noise{sigma}, T = {experiment.horizon:,}, "
        f"delta = {experiment.delta:g}, seed {experiment.seed}"
        + (f", {runs:,} runs" if runs > 1 else ""),
    )


def say_wrapped(text: str, indent: str = "") -> None:
    """A paragraph, in lines that fit an 80-column terminal."""
    wrapper = textwrap.TextWrapper(COLUMNS, indent, indent, break_on_hyphens=False)
    say(wrapper.fill(printable(text)))
