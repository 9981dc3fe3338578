"""Seeded instances, noise and runs."""

from sools.simulation.experiment import Experiment
from sools.simulation.families import built_in
from sools.simulation.files import read_instance
from sools.simulation.instances import Instance
from sools.simulation.many import run_many
from sools.simulation.outcomes import Outcome, mean_and_margin, tallies, truth_losses
from sools.simulation.play import simulate

__all__ = [
    "Experiment",
    "Instance",
    "Outcome",
    "built_in",
    "mean_and_margin",
    "read_instance",
    "run_many",
    "simulate",
    "tallies",
    "truth_losses",
]
