"""Seeded instances, noise and runs."""

from sools.simulation.experiment import Experiment
from sools.simulation.families import built_in
from sools.simulation.files import read_instance
from sools.simulation.instances import Instance
from sools.simulation.play import simulate

__all__ = ["Experiment", "Instance", "built_in", "read_instance", "simulate"]
