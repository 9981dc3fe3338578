"""The enumeration itself: merging changes no probability, and bad input is refused."""

import copy
import re
from collections import deque
from fractions import Fraction
from itertools import repeat
from math import comb, log
from pathlib import Path

import numpy as np
import pytest

from proofs_check import Round, TooManyStates, exact_coverage, two_point
from sools import FunctionClass, OptimisticLeastSquares
from sools.core.learners import LEARNERS, build

COIN = two_point(1, -1)
PAIR = [[[0.0]], [[1.0]]]
# Of the radius, so that some paths lose the truth within seven rounds and some do not.
DIVISORS = {
    "paper-known-variance": 100,
    "paper-estimated-variance": 100,
    "paper-unknown-variance": 48,
}


def every_path(learner, truth, rounds):
    """The probability of losing the truth, with no merging."""
    if truth not in learner.confidence_set:
        return 1
    if not rounds:
        return 0
    context, action = rounds[0].context, rounds[0].action
    action = learner.act(context) if action is None else action
    noise = rounds[0].noise if isinstance(rounds[0].noise, dict) else rounds[0].noise[action]
    lost = 0
    for value, chance in noise.items():
        after = copy.deepcopy(learner)
        after.update(context, action, learner.functions.column(context, action)[truth] + value)
        lost += chance * every_path(after, truth, rounds[1:])
    return lost


@pytest.mark.parametrize("name", LEARNERS)
def test_merging_changes_no_probability(name):
    class Tight(LEARNERS[name]):
        def radius(self, level):
            return super().radius(level) / DIVISORS.get(name, 24)

    table = [[[0.0, 0.5], [0.25, 0.0]], [[0.5, 0.25], [0.5, 0.25]], [[1.0, 0.0], [0.0, 0.75]]]
    three = {-1.0: Fraction(1, 4), 0.0: Fraction(1, 2), 1.0: Fraction(1, 4)}
    rounds = [Round(0, [COIN, two_point(1, -0.5)]), Round(1, COIN, action=1)] * 3 + [
        Round(1, three)
    ]
    learner = build(Tight, table, 1.0, 0.5, 1.0)
    coverage = exact_coverage(learner, 1, rounds)
    assert 0 < coverage.lost < 1
    assert coverage.lost == every_path(learner, 1, rounds)
    assert coverage.lost_after[4] == every_path(learner, 1, rounds[:4])
    assert (learner.round, learner.confidence_set) == (1, (0, 1, 2))


def test_matches_the_binomial_tail():
    # The distance is the number of rounds, and first passes the radius in round 12. The other
    # function is then the centre if at least 10 rewards were +1.
    assert 11 < 8 * log(2 / 0.5) < 12
    learner = OptimisticLeastSquares(PAIR, 1.0, 0.5)
    coverage = exact_coverage(learner, 0, [Round(0, COIN)] * 12)
    assert coverage.lost_after[:12] == (0,) * 12
    assert coverage.lost == Fraction(sum(comb(12, ups) for ups in (10, 11, 12)), 2**12)
    assert coverage.states == 12


class Remembering(OptimisticLeastSquares):
    """Its radius depends on the order of the rewards, which no running sum records."""

    def __init__(self, name, wrap):
        super().__init__(PAIR, 1.0, 0.5)
        self.attribute, self.wrap = name, wrap
        setattr(self, name, wrap([0.0, 0.0]))

    def record(self, context, action, reward, width=None):
        super().record(context, action, reward, width)
        setattr(self, self.attribute, self.wrap([getattr(self, self.attribute)[1], reward]))

    def radius(self, level):
        return 0.0 if self.round > 6 and getattr(self, self.attribute)[0] > 0 else 100.0


class Slotted(Remembering):
    __slots__ = ("slot",)


@pytest.mark.parametrize(
    "learner",
    [
        Remembering("last", list),
        Remembering("_last", deque),
        Remembering("_radii", np.array),
        Remembering("last", lambda pair: dict(enumerate(pair))),
        Slotted("slot", tuple),
    ],
)
def test_a_subclass_keeps_its_own_state(learner):
    rounds = [Round(0, COIN)] * 8
    coverage = exact_coverage(learner, 0, rounds)
    assert 0 < coverage.lost == every_path(learner, 0, rounds)
    assert coverage.states <= 32  # of 256 paths


def test_a_class_of_callables_gives_the_same():
    functions = FunctionClass.from_callables([lambda x, a: 0.0, lambda x, a: len(x)], actions=1)
    table, callables = (OptimisticLeastSquares(each, 1.0, 0.5) for each in (PAIR, functions))
    expected = exact_coverage(table, 0, [Round(0, COIN)] * 13)
    assert exact_coverage(callables, 0, [Round("x", COIN)] * 13) == expected


def test_it_stops_on_passing_the_limit():
    learner = OptimisticLeastSquares(PAIR, 1.0)
    assert exact_coverage(learner, 0, [Round(0, COIN)] * 4, max_states=5).states == 5
    with pytest.raises(TooManyStates, match="round 5 of 1000 passes the limit of 5 states"):
        exact_coverage(learner, 0, [Round(0, COIN)] * 1000, max_states=5)


def test_two_point_reads_decimals():
    assert two_point(1, -0.1) == {1.0: Fraction(1, 11), -0.1: Fraction(10, 11)}
    with pytest.raises(ValueError, match="down negative"):
        two_point(1, 0.1)


HALF = Fraction(1, 2)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"learner": OptimisticLeastSquares}, "built sools.Learner"),
        ({"truth": 2}, "truth 2 is too large"),
        ({"max_states": 0}, "max_states must be at least 1"),
        ({"rounds": repeat(Round(0, COIN))}, "more than 100000 rounds"),
        ({"rounds": [(0, COIN)]}, "must be a Round"),
        ({"rounds": [Round(1, COIN)]}, "context 1 is too large"),
        ({"rounds": [Round(0, COIN, action=-1)]}, "action -1 is negative"),
        ({"rounds": [Round(0, [COIN, COIN])]}, "2 noise distributions for 1 actions"),
        ({"rounds": [Round(0, 0.5)]}, "must map each value"),
        ({"rounds": [Round(0, {1: 0.5, -1: 0.5})]}, "must be exact"),
        ({"rounds": [Round(0, {})]}, "add up to 1"),
        ({"rounds": [Round(0, {1: HALF})]}, "add up to 1"),
        ({"rounds": [Round(0, {1: 2, 2: -1})]}, "at least 0"),
        ({"rounds": [Round(0, {float("nan"): 1})]}, "must be finite"),
        ({"rounds": [Round(0, {2: HALF, -2: HALF})]}, "beyond the bound"),
        ({"rounds": [Round(0, {1: HALF, 0: HALF})]}, "mean 0, not 0.5"),
    ],
)
def test_bad_input_names_its_cause(change, cause):
    arguments = {"learner": OptimisticLeastSquares(PAIR, 1.0), "truth": 0, "rounds": []}
    with pytest.raises((TypeError, ValueError), match=cause):
        exact_coverage(**arguments | change)


def test_a_truth_that_is_already_lost_is_refused():
    learner = OptimisticLeastSquares(PAIR, 1.0)
    learner.drop([0])
    with pytest.raises(ValueError, match="already left"):
        exact_coverage(learner, 0, [])


def test_the_manuals_example_prints_what_it_says(capsys):
    manual = (Path(__file__).parents[2] / "docs/radius.md").read_text(encoding="utf-8")
    code = re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1]
    exec(code, {})
    assert code.endswith(f"  # {capsys.readouterr().out}")
