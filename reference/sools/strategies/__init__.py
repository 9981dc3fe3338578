"""Hypothesis strategies for whole runs and their parts. They construct and never filter."""

from dataclasses import replace

import numpy as np
from hypothesis import strategies as st

from sools.core.learners import Factory
from sools.definition.notation import threshold
from sools.strategies.case import Between, Case, Noise, Offsets, Phase, Values
from sools.strategies.parts import (
    action_rules,
    bounds,
    context_rules,
    deltas,
    noises,
    reward_rules,
    tables,
)
from sools.theory.regret import bound_of

__all__ = [
    "Between", "Case", "Noise", "Offsets", "Phase", "action_rules", "biting_cases", "bounds",
    "context_rules", "deltas", "hostile_cases", "noises", "realizable_cases", "reward_rules",
    "tables", "tight_cases",
]  # fmt: skip

LONGEST_PHASE = 2500
"""Enough rounds for `ols` to drop a function that is B/8 away, at δ = 0.05."""

_SEEDS = st.integers(0, 2**16)


@st.composite
def _phases(
    draw: st.DrawFn,
    values: Values,
    rewards: st.SearchStrategy[Noise | Offsets | Between],
    own_actions: bool,
    restrict_actions: bool,
) -> tuple[Phase, ...]:
    """A few free phases, and among them one that presses on the widest point until a drop."""
    contexts, actions = len(values[0]), range(len(values[0][0]))
    phases = []
    for _ in range(draw(st.integers(0, 4))):
        available = None
        if restrict_actions and draw(st.booleans()):
            order = draw(st.permutations(actions))
            available = tuple(sorted(order[: draw(st.integers(1, len(order)))]))
        rule = "own" if own_actions else draw(action_rules(available or actions))
        rounds = draw(st.integers(1, 20) | st.integers(21, 300))
        context = draw(context_rules(contexts))
        phases.append(Phase(rounds, context, rule, draw(rewards), draw(st.booleans()), available))
    rule = "own" if own_actions else "widest"
    press = Phase(LONGEST_PHASE, "widest", rule, draw(rewards), until_drop=True)
    phases.insert(draw(st.integers(0, len(phases))), press)
    return tuple(phases)


@st.composite
def realizable_cases(
    draw: st.DrawFn,
    *,
    same_variance: bool = False,
    own_actions: bool = False,
    restrict_actions: bool = False,
) -> Case:
    """Cases whose rewards are a function of the class plus noise of mean 0.

    `same_variance` keeps the assumption of a learner that estimates σ². `own_actions` plays only
    the learner's choices, as the regret bounds require. `restrict_actions` uses `available`.
    """
    bound = draw(bounds())
    values = draw(tables(bound))
    # Noise as loud as B hides a narrow class for longer than a case lasts.
    spread = float(np.ptp(values, axis=0).max())
    laws = noises(draw(st.sampled_from([spread / 4, spread / 2, bound])))
    laws = st.just(draw(laws)) if same_variance else laws
    phases = draw(_phases(values, laws, own_actions, restrict_actions))
    variance = max(phase.rewards.variance for phase in phases if isinstance(phase.rewards, Noise))
    truth, constant = draw(st.integers(0, len(values) - 1)), draw(st.sampled_from([None, 9.0]))
    return Case(values, bound, draw(deltas()), variance, truth, phases, draw(_SEEDS), constant)


@st.composite
def hostile_cases(draw: st.DrawFn, *, restrict_actions: bool = False) -> Case:
    """Cases with no true function, arbitrary actions, and any variance and constant."""
    bound = draw(bounds())
    values = draw(tables(bound))
    phases = draw(_phases(values, reward_rules(len(values), bound), False, restrict_actions))
    variance, constant = draw(noises(bound)).variance, draw(st.sampled_from([None, 0.5, 9.0]))
    return Case(values, bound, draw(deltas()), variance, None, phases, draw(_SEEDS), constant)


@st.composite
def tight_cases(draw: st.DrawFn) -> Case:
    """Cases that fill a band to the limit of its chains, for every learner but `betting`.

    The true function lies midway between two others, which are as far apart as a ball allows and
    barely inside their band.
    """
    bound = draw(bounds())
    gap = threshold(draw(st.integers(2, 3)), bound) * (1 + draw(st.floats(2**-20, 2**-6)))
    steps = draw(st.permutations([0, 1, 2]))
    values = tuple(((step * gap,),) for step in steps)
    press = Phase(LONGEST_PHASE, 0, "own", Noise(0.0, 0.0), until_drop=True)
    return Case(values, bound, draw(deltas()), 0.0, steps.index(1), (press,))


@st.composite
def biting_cases(draw: st.DrawFn, factory: Factory) -> Case:
    """Cases long enough for this learner's regret bound not to be trivial: up to 200,000 rounds.

    The functions agree on a good action. On the other, the true one is poor and its rivals tempt.
    """
    bound, good = draw(bounds()), draw(st.floats(0.875, 0.99))
    heights = draw(st.permutations([0.0, 1.0, *draw(st.lists(st.floats(0.5, 1), max_size=1))]))
    values = tuple(((good * bound, height * bound),) for height in heights)
    noise = draw(noises(bound / 50))
    case = Case(values, bound, draw(st.floats(0.05, 0.45)), noise.variance, heights.index(0), ())
    rules, T = case.learner(factory).rules, 1000
    while bound_of(rules, T, 1, noise.variance, T * noise.variance) >= good * bound * T:
        T += T // 16
    return replace(case, phases=(Phase(T, 0, "own", noise),), seed=draw(_SEEDS))
