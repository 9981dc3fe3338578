"""Seeded instances, noise and runs. `sools.simulation.figures` draws them."""

from sools.simulation.experiment import Experiment as Experiment
from sools.simulation.families import built_in as built_in
from sools.simulation.instances import Instance as Instance
from sools.simulation.instances import read_instance as read_instance
from sools.simulation.outcomes import Outcome as Outcome
from sools.simulation.outcomes import mean_and_margin as mean_and_margin
from sools.simulation.outcomes import tallies as tallies
from sools.simulation.outcomes import truth_losses as truth_losses
from sools.simulation.play import run_many as run_many
from sools.simulation.play import simulate as simulate
from sools.simulation.players import Greedy as Greedy
from sools.simulation.players import Uniform as Uniform
from sools.simulation.results import Results as Results
