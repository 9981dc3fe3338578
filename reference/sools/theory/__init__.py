"""What is guaranteed, and checks of a finished run against it."""

from sools.theory.checking import check_run
from sools.theory.record import Recorder
from sools.theory.regret import regret_bound
from sools.theory.report import Check, Report
from sools.theory.run import Run

__all__ = ["Check", "Recorder", "Report", "Run", "check_run", "regret_bound"]
