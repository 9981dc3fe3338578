"""For other projects' test suites: hold a Python implementation to the reference.

def test_my_learner():
    sools.testing.check(MyLearner, "unknown-variance")
"""

from sools import strategies
from sools.core.learner import Learner
from sools.oracle.answers import Factory, in_process
from sools.oracle.conformance import conform
from sools.oracle.judge import DEFAULT_TOLERANCE
from sools.oracle.trial import Examiner
from sools.oracle.verdict import Reach

__all__ = ["check", "strategies"]


def check(
    factory: Factory,
    algorithm: str,
    *,
    tolerance: float = DEFAULT_TOLERANCE,
    seed: int = 0,
    reference: type[Learner] | None = None,
) -> Reach:
    """Raise AssertionError with a shrunk case if the factory's learners take an illegal step.

    The factory is called as `factory(values, bound=..., delta=...)`, with `variance=` too for
    known-variance. `reference` is a subclass to judge by, if the constants are your own.
    """
    __tracebackhide__ = True
    if not callable(factory):
        raise TypeError("factory must be callable: pass the class, not an instance")
    result = conform(Examiner(in_process(factory), tolerance, reference), [algorithm], seed)
    if failure := result.failure:
        cause = failure.breakdown.__cause__ if failure.breakdown else None
        raise AssertionError(f"{algorithm}: {failure.describe()}") from cause
    return result.findings.reach[algorithm]
