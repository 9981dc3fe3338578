"""Rounding is never blamed and never passed, and it hides no real error."""

import math

import numpy as np
import pytest

from sools.core.learners import LEARNERS
from sools.oracle.verdict import Undecided
from tests.oracle.traces import (
    PRINTERS,
    header,
    judged,
    outcome,
    played,
    printed,
    problem,
    program,
    stored,
)


@pytest.mark.parametrize("real", [np.float64, np.float32])
@pytest.mark.parametrize("algorithm", LEARNERS)
def test_a_correct_program_is_never_blamed(algorithm, real, effort):
    for seed in range(effort):
        bound, grid = [0.3, 1 / 3, 1.234567e-4][(seed + len(algorithm)) % 3], [48, None][seed % 2]
        lines = program(problem(algorithm, seed, bound, grid=grid), 200, real, seed)
        assert outcome(lines) == ("ok" if real is np.float64 else "undecided")
        assert outcome(lines, 1e-4) == "ok"
        for name, spell in PRINTERS.items():
            assert outcome(printed(lines, spell)) != "violation", name


@pytest.mark.parametrize("printer", PRINTERS)
@pytest.mark.parametrize("stretch", [0.97, 1.03])
@pytest.mark.parametrize("algorithm", ["known-variance", "unknown-variance"])
def test_a_real_error_in_a_rounded_file_is_a_violation(algorithm, stretch, printer):
    lines = program(problem(algorithm, 1, sigma=0.02), 300, stretch=stretch)
    exact = judged(lines).violation
    rounded = judged(printed(lines, PRINTERS[printer])).violation
    assert (rounded.round, rounded.rule) == (exact.round, exact.rule)


@pytest.mark.parametrize(
    ("printer", "bound", "tolerance"), [("%g", 1, 1e-4), ("ten decimals", 1e-7, 0.01)]
)
def test_too_few_digits_are_named_and_a_larger_tolerance_passes(printer, bound, tolerance):
    lines = printed(program(problem("ols", 0, bound), 30), PRINTERS[printer])
    advice = r"too few digits for tolerance 1e-09. Print them in full.* exact as they stand"
    with pytest.raises(Undecided, match=advice):
        judged(lines)
    assert judged(lines, tolerance).ok


def test_single_precision_is_recognised_at_the_default_tolerance():
    lines = program(problem("ols", 0), 30, np.float32)
    with pytest.raises(Undecided, match="numbers are in single precision, so use tolerance 1e-4"):
        judged(lines)
    assert outcome(stored("legal/float32.jsonl")) == "undecided"


def test_ten_decimals_lose_a_small_variance():
    settings = problem("known-variance", 3, bound=3.21e-5, sigma=0.2)
    lines = printed(program(settings, 400), PRINTERS["ten decimals"])
    assert (lines[0]["variance"], outcome(lines)) == (0, "undecided")


def test_accumulated_rounding_in_a_long_single_precision_run():
    gap, rounds = float(np.float32(0.0125)), 45_000
    distances = np.full(rounds, gap * gap, np.float32).cumsum()
    drift = distances[-1] / (rounds * gap * gap) - 1
    assert abs(drift) > 2e-4

    def lines(radius):
        first = header([[[0]], [[gap]]], "ols", delta=2 / math.exp(radius / 8))
        skipped = [played(0, lazy=True)] * rounds
        return [first, *skipped, played(0, *[1] * int(distances[-1] > radius))]

    with pytest.raises(Undecided, match=r"round 45001.*accumulated rounding"):
        judged(lines(float(distances[-1]) * (1 - drift / 100)), 1e-4)


def test_betting_in_single_precision_is_not_blamed_late_in_a_run():
    lines = program(problem("betting", 5, sigma=0.7, size=16), 1500, np.float32)
    assert outcome(lines, 1e-4) != "violation"
    assert (
        outcome(program(problem("betting", 5, sigma=0.7), 300, np.float32, limit=1.1), 1e-4)
        == "violation"
    )
