"""The exact probability that a learner ever drops the true function.

Sampling cannot see a failure probability of 10^−6. With noise of finite support, every path can
be followed through the real learner, and paths that reach the same state can be merged.
"""

import copy
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice
from typing import Any, TypeAlias

from proofs_check.states import fingerprint
from sools.core import checks
from sools.core.learner import Learner

Noise: TypeAlias = Mapping[float, Fraction | int]
"""Each value of the noise, with its exact probability."""

MAX_STATES = 20_000
MAX_ROUNDS = 100_000


class TooManyStates(RuntimeError):
    """The paths have reached more distinct states than the limit."""


@dataclass(frozen=True)
class Round:
    """One round's context and noise. Without an `action`, the learner chooses its own.

    `noise` is one distribution, or a sequence with one for each action.
    """

    context: Any
    noise: Noise | Sequence[Noise]
    action: int | None = None


@dataclass(frozen=True)
class Coverage:
    """`lost_after[k]` is the probability that f* is gone after k rewards: not in G_{k+1}."""

    lost_after: tuple[Fraction, ...]
    states: int  # the most that were held after any one round

    @property
    def lost(self) -> Fraction:
        """The probability that f* is lost by the end."""
        return self.lost_after[-1]


def two_point(up: float, down: float) -> dict[float, Fraction]:
    """The noise of mean 0 with these two values. They are read as decimals: 0.1 is one tenth."""
    up, down = checks.real(up, "up"), checks.real(down, "down")
    if not down < 0 < up:
        raise ValueError(f"up must be positive and down negative, not {up} and {down}")
    rise, fall = Fraction(repr(up)), Fraction(repr(-down))
    return {up: fall / (rise + fall), down: rise / (rise + fall)}


def exact_coverage(
    learner: Learner, truth: int, rounds: Iterable[Round], *, max_states: int = MAX_STATES
) -> Coverage:
    """Follow every path of the noise, with rewards from function number `truth` of the class.

    The learner is not changed. It may be a subclass with state of its own, which `copy.deepcopy`
    must copy. Raises `TooManyStates` as soon as one round leaves more than `max_states` states.
    """
    if not isinstance(learner, Learner):
        raise TypeError(f"learner must be a built sools.Learner, not {learner!r:.60}")
    truth = checks.index(truth, learner.functions.size, "truth")
    max_states = checks.count(max_states, "max_states")
    if truth not in learner.confidence_set:
        raise ValueError(f"truth {truth} has already left the learner's confidence set")
    rounds = list(islice(rounds, MAX_ROUNDS + 1))
    if len(rounds) > MAX_ROUNDS:
        raise ValueError(f"there are more than {MAX_ROUNDS} rounds, which is the limit")
    plan = [(round_, _rewards(learner, truth, round_)) for round_ in rounds]

    states = [(copy.deepcopy(learner), Fraction(1))]
    lost_after, most = [Fraction(0)], 1
    for number, (round_, rewards) in enumerate(plan, start=1):
        merged: dict[Hashable, tuple[Learner, Fraction]] = {}
        lost = lost_after[-1]
        for state, probability in states:
            action = state.act(round_.context) if round_.action is None else int(round_.action)
            outcomes = rewards[action]
            copies = [copy.deepcopy(state) for _ in outcomes[1:]]
            for after, (reward, chance) in zip([state, *copies], outcomes, strict=True):
                after.update(round_.context, action, reward)
                if truth not in after.confidence_set:
                    lost += probability * chance
                    continue
                key = fingerprint(after)
                first, earlier = merged.get(key, (after, 0))
                merged[key] = first, earlier + probability * chance
                if len(merged) > max_states:
                    raise TooManyStates(
                        f"round {number} of {len(plan)} passes the limit of {max_states} states. "
                        "Use fewer rounds, noise with few values that are multiples of one power "
                        "of 1/2, or a larger max_states"
                    )
        states = list(merged.values())
        lost_after.append(lost)
        most = max(most, len(states))
    return Coverage(tuple(lost_after), most)


def _rewards(learner: Learner, truth: int, round_: Round) -> list[list[tuple[float, Fraction]]]:
    """For each action, the round's possible rewards and their probabilities."""
    if not isinstance(round_, Round):
        raise TypeError(f"each round must be a Round, not {round_!r:.60}")
    actions = learner.functions.actions
    if round_.action is not None:
        checks.index(round_.action, actions, "action")
    noises = round_.noise if isinstance(round_.noise, Sequence) else [round_.noise] * actions
    if len(noises) != actions:
        raise ValueError(f"there are {len(noises)} noise distributions for {actions} actions")
    means = learner.functions.at(round_.context)[:, truth].tolist()
    return [
        [(mean + value, chance) for value, chance in _outcomes(noise, learner.bound)]
        for mean, noise in zip(means, noises, strict=True)
    ]


def _outcomes(noise: Noise, bound: float) -> list[tuple[float, Fraction]]:
    """A distribution's possible values, if it meets the assumptions that all learners share."""
    if not isinstance(noise, Mapping):
        raise TypeError(f"noise must map each value to its probability, not be {noise!r:.60}")
    if not all(type(chance) in (int, Fraction) for chance in noise.values()):
        raise TypeError("the noise's probabilities must be exact: use fractions.Fraction")
    if sum(noise.values()) != 1 or min(noise.values()) < 0:
        raise ValueError("the noise's probabilities must be at least 0 and add up to 1")
    outcomes = [(checks.real(x, "a noise value"), Fraction(p)) for x, p in noise.items() if p]
    if (largest := max(abs(value) for value, _ in outcomes)) > bound:
        raise ValueError(f"the noise reaches {largest}, beyond the bound {bound}")
    if abs(mean := sum(value * chance for value, chance in outcomes)) > checks.ROUNDING * largest:
        raise ValueError(f"the noise must have mean 0, not {mean}")
    return outcomes
