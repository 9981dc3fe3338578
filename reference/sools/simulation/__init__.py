"""Seeded instances, noise and runs. `sools.simulation.figures` draws them."""

from sools.simulation.experiment import Experiment
from sools.simulation.families import built_in
from sools.simulation.instances import Instance, read_instance
from sools.simulation.many import run_many
from sools.simulation.outcomes import Outcome, mean_and_margin, tallies, truth_losses
from sools.simulation.play import simulate
from sools.simulation.players import Greedy, Uniform
from sools.simulation.results import Results

__all__ = [
    "Experiment",
    "Greedy",
    "Instance",
    "Outcome",
    "Results",
    "Uniform",
    "built_in",
    "mean_and_margin",
    "read_instance",
    "run_many",
    "simulate",
    "tallies",
    "truth_losses",
]
