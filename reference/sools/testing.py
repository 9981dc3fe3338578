"""For other projects' test suites: hold a Python implementation to the reference.

def test_my_learner():
    sools.testing.check(MyLearner, "paper-unknown-variance")
"""

from collections.abc import Callable

from sools import strategies
from sools.core.learner import Player
from sools.core.learners import Factory
from sools.oracle.answers import in_process
from sools.oracle.conformance import conform
from sools.oracle.judge import DEFAULT_TOLERANCE
from sools.oracle.trial import Trial
from sools.oracle.verdict import Reach

__all__ = ["check", "strategies"]


def check(
    factory: Callable[..., Player],
    algorithm: str,
    *,
    tolerance: float = DEFAULT_TOLERANCE,
    seed: int = 0,
    reference: Factory | None = None,
    plain: bool = False,
) -> Reach:
    """Raise AssertionError if the factory's learners take an illegal step, or show too little.

    The factory is called as `factory(values, bound=..., delta=...)`, with `variance=` or
    `constant=` too if the algorithm has one. `reference` is a learner's class or factory to judge
    by, if the constants are your own. `plain` judges with the definition alone, which is slow.
    """
    __tracebackhide__ = True
    if not callable(factory):
        raise TypeError("factory must be callable: pass the class, not an instance")
    trial = Trial(in_process(factory, reference), tolerance, reference, plain)
    result = conform(trial, [algorithm], seed)[algorithm]
    if failure := result.failure:
        cause = failure.breakdown.__cause__ if failure.breakdown else None
        raise AssertionError(f"{algorithm}: {failure.describe()}") from cause
    if result.doubt:
        raise AssertionError(f"{algorithm} is inconclusive: {result.doubt}")
    return result.reach
