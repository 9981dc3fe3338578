"""Checking the ledger: the kernel on each proved step, and the running code against the proofs."""

import math
from collections.abc import Iterable, Iterator

from proofs_check.kernel import Rejected, check
from proofs_check.latex import typeset_fact
from proofs_check.ledger import Proved, Step, Tested, dependency_faults
from sools import EmptyConfidenceSet

ROUNDING = 1e-12


def fault(step: Step) -> str | None:
    """Why a step fails, if it does. A cited step cannot, and named tests are left to pytest."""
    try:
        if isinstance(step, Proved):
            check(step)
        elif isinstance(step, Tested) and step.comparison:
            for label, running, proved in step.comparison():
                if not math.isclose(running, proved, rel_tol=ROUNDING):
                    return f"{label} is {running}, but the proofs are about {proved}"
    except Rejected as rejection:
        return f"{rejection} {typeset_fact(rejection.fact)}"
    except (ArithmeticError, ValueError, EmptyConfidenceSet) as error:  # from the running code
        return f"{type(error).__name__}: {error}"
    return None


def faults(steps: Iterable[Step]) -> Iterator[tuple[Step, str]]:
    """Each failing step, with the reason."""
    steps = list(steps)
    yield from dependency_faults(steps)
    yield from ((step, reason) for step in steps if (reason := fault(step)))
