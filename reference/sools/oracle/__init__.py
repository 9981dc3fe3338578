"""Judging other implementations: traces, the judge, hard cases and candidates."""

from sools.oracle.checking import check_trace
from sools.oracle.trace import write_trace

__all__ = ["check_trace", "write_trace"]
