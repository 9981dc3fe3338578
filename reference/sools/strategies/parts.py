"""Strategies for the parts of a case: constants, classes, noise and the rules of a phase."""

from collections.abc import Sequence

from hypothesis import strategies as st

from sools.core import checks
from sools.core.checks import LARGEST_BOUND, SMALLEST_BOUND
from sools.definition.notation import threshold
from sools.strategies.case import ActionRule, Between, ContextRule, Noise, Offsets, Values


def bounds() -> st.SearchStrategy[float]:
    """Scales B: round ones, ones whose multiples round, and the extremes that a learner accepts."""
    return st.one_of(
        st.sampled_from([1.0, 0.5, 4.0, 0.3, 10.0]),
        st.floats(1e-3, 1e3),
        st.sampled_from([1e-6, 1e6, SMALLEST_BOUND, LARGEST_BOUND]),
    )


def deltas() -> st.SearchStrategy[float]:
    """δ from 1e-6 to almost 1. Large ones are common, since they shrink sets soonest."""
    return st.one_of(st.sampled_from([0.5, 0.05, 0.9, 0.999, 0.25, 1e-6]), st.floats(0.01, 0.99))


def _shares() -> st.SearchStrategy[float]:
    """Numbers in [0, 1]. The round ones make ties, and widths that fall on a threshold."""
    return st.sampled_from([0.0, 1.0, 0.5, 0.25, 0.75, 0.125]) | st.floats(2**-20, 1)


@st.composite
def tables(
    draw: st.DrawFn,
    bound: float = 1.0,
    *,
    max_functions: int = 6,
    max_contexts: int = 3,
    max_actions: int = 3,
) -> Values:
    """Classes `[function][context][action]` of two functions or more, with spread at most `bound`.

    Each point has a band of its own, and a pair of functions that spans it. |values| ≤ 10B.
    """
    bound = checks.bound(bound)
    if checks.count(max_functions, "max_functions") < 2:
        raise ValueError("max_functions must be at least 2: one function leaves nothing to learn")
    size = draw(st.integers(2, max_functions))
    contexts = draw(st.integers(1, checks.count(max_contexts, "max_contexts")))
    actions = draw(st.integers(1, checks.count(max_actions, "max_actions")))
    offset = bound * draw(st.sampled_from([0.0, -1.0, 0.1, 8.0]))
    top_level = draw(st.sampled_from([0, 1, 2, 3]))
    anchor = draw(st.integers(0, contexts * actions - 1))
    columns = []
    for point in range(contexts * actions):
        # The anchor keeps the class within reach of a drop. Others may be flat or very narrow.
        level = top_level + (0 if point == anchor else draw(st.sampled_from([0, 1, 0, 2, 8, 100])))
        spread = threshold(level, bound) * draw(st.sampled_from([1.0, 0.75, 0.9, 0.5 + 2**-12]))
        lowest = offset + threshold(top_level, bound) * draw(st.sampled_from([0.0, 0.5, 0.25]))
        shares = [draw(_shares()) for _ in range(size - 2)]
        shares.insert(draw(st.integers(0, size - 2)), 1.0)
        shares.insert(draw(st.integers(0, size - 1)), 0.0)
        columns.append([lowest + spread * share for share in shares])
    return tuple(
        tuple(row[start : start + actions] for start in range(0, len(row), actions))
        for row in zip(*columns, strict=True)
    )


@st.composite
def noises(draw: st.DrawFn, bound: float = 1.0) -> Noise:
    """Two-point laws within ±`bound`: silent, faint or as loud as allowed; even or skewed."""
    sizes = st.sampled_from([0.0, 0.01, 0.1, 0.25, 1.0]) | st.floats(1e-3, 1)
    up = draw(sizes)
    return Noise(bound * up, bound * draw(st.just(up) | sizes))


def context_rules(contexts: int) -> st.SearchStrategy[ContextRule]:
    """How a phase picks among `contexts` contexts: against the learner, in turn, or otherwise."""
    rules: list[ContextRule] = ["widest", "cyclic", "random", *range(contexts)]
    return st.sampled_from(rules)


def action_rules(offered: Sequence[int]) -> st.SearchStrategy[ActionRule]:
    """How a phase picks among the `offered` actions: as the learner would, or regardless of it."""
    rules: list[ActionRule] = ["widest", "own", "random", *offered]
    return st.sampled_from(rules)


def reward_rules(size: int, bound: float = 1.0) -> st.SearchStrategy[Offsets | Between]:
    """Rewards that no function of `size` need explain, though each is within `bound` of one."""
    functions = st.integers(0, size - 1)
    offsets = st.sampled_from([0.0, 1.0, -1.0, 0.125, -0.125]) | st.floats(-1, 1)
    cycles = st.lists(offsets.map(lambda share: share * bound), min_size=1, max_size=4).map(tuple)
    return st.builds(Between, functions, functions, _shares()) | st.builds(
        Offsets, functions, cycles
    )
