"""`--radius`: above all, no wrong `covered` and no wrong `refuted`."""

import io
import json
import math
import os
import random
import subprocess
import sys
from contextlib import redirect_stdout, suppress
from fractions import Fraction
from functools import lru_cache, partial
from pathlib import Path

import numpy as np
import pytest
import z3
from hypothesis import given, settings
from hypothesis import strategies as st

import sools
from proofs_check import Round, TooManyStates, exact_coverage, radius, two_point
from proofs_check.radius import proof, symbols
from proofs_check.radius.search import Trial, suspects
from proofs_check.radius.symbols import Unproved
from sools.core.learners import LEARNERS
from sools.definition import paper, tight
from sools.definition.notation import Ball
from tests.proofs import radii
from tests.proofs.radii import Known, Ols, Unknown, changed, ruled

ROOT = Path(__file__).parents[2]


def spec(name):
    return f"{radii.__file__}:{name}"


def prove(factory):
    return proof.prove(factory, Trial(1.0, 0.05, 1.0, 1.0, -1.0).learner(factory).rules)


def run_here(program):
    with redirect_stdout(io.StringIO()) as printed, suppress(TooManyStates):
        exec(program, {})
    return printed.getvalue()


@pytest.fixture
def in_process(monkeypatch):
    """Spares each exact computation the start of a new process."""
    monkeypatch.setattr(radius, "_run", run_here)


@pytest.mark.parametrize("name", LEARNERS)
def test_each_learner_rests_on_its_own_theorem(name):
    assert prove(LEARNERS[name]) == name


@pytest.mark.parametrize(
    ("name", "by"),
    [
        ("Doubled", "unknown-variance"),
        ("DoubledBetting", "betting"),
        ("Rewritten", "known-variance"),
        ("Growing", "estimated-variance"),
        ("Branching", "known-variance"),
        ("Floored", "unknown-variance"),
        ("OnlyLevelOne", "unknown-variance"),
        ("SmallWhereInactive", "unknown-variance"),
        ("LargerC", "paper-estimated-variance"),
        ("LargerCPrime", "paper-unknown-variance"),
        ("FixedVariance", "known-variance"),
        ("Cautious", "estimated-variance"),
        ("Scaled", "ols"),
        ("OneK", "unknown-variance"),
        ("Anytime", "known-variance"),
        ("half_delta", "unknown-variance"),
    ],
)
def test_a_radius_that_is_never_smaller_is_proved(name, by):
    assert prove(getattr(radii, name)) == by


SCALE = [1.0]

# Each is under the usual radius somewhere, mostly where no search of small instances would look.
DIPS = {
    "a hair": lambda self, i, r: r * (1 - 1e-12),
    "one round": lambda self, i, r: 0 if self.round == 10**6 else r,
    "one level": lambda self, i, r: 0 if i in (17,) else r,
    "the last level": lambda self, i, r: r if 2**i < self.round else 0,
    "a set of levels": lambda self, i, r: 0 if i in {17, 18} else r,
    "a range of levels": lambda self, i, r: 0 if i in range(17, 19) else r,
    "an empty range": lambda self, i, r: r if range(i - 1) else 0,
    "a table": lambda self, i, r: r * (1, 1, 0.5)[min(i, 2)],
    "a tiny δ": lambda self, i, r: r if self.delta > 1e-200 else 0,
    "a large class": lambda self, i, r: r if self.functions.size < 10**5 else r / 2,
    "a small bound": lambda self, i, r: r * self.bound,
    "no loss": lambda self, i, r: r if self.least_loss(i) else 0,
    "another level's loss": lambda self, i, r: r + self.least_loss(i + 1) - self.least_loss(i),
    "a logarithm": lambda self, i, r: r * math.log(self.round),
    "numpy": lambda self, i, r: np.minimum(r, 1e12),
    "np.where": lambda self, i, r: np.where(self.round > 10**6, 0, r),
    "a long min": lambda self, i, r: min(2 * r, 3 * r, r, 1e9, 4 * r),
    "rounding": lambda self, i, r: round(r, 6),
    "int": lambda self, i, r: int(r),
    "float32": lambda self, i, r: np.float32(r),
    "modulo": lambda self, i, r: r if self.round % 1000 else 0,
    "a type": lambda self, i, r: 0 if isinstance(i, int) else r,
    "an attribute": lambda self, i, r: 0 if hasattr(i, "bit_length") else r,
    "text": lambda self, i, r: 0 if f"{i}" == "17" else r,
    "the survivors": lambda self, i, r: r if len(self.confidence_set) < 99 else 0,
    "a list that may change": lambda self, i, r: r * SCALE[0],
    "the environment": lambda self, i, r: r * float(os.environ.get("SCALE", "1")),
}


@pytest.mark.parametrize("dip", DIPS)
def test_a_radius_that_dips_anywhere_is_not_proved(dip, monkeypatch):
    monkeypatch.setattr(proof, "_PROVED", [tight.KnownVariance])  # the paper's is larger still
    with pytest.raises(Unproved):
        prove(changed(Known, DIPS[dip]))


# Each is at least the usual radius over the reals, and goes wrong only where the search never is.
SPOILT = {
    "cancellation": lambda self, i, r: r + self.round**5 - self.round**5,
    "in one round": lambda self, i, r: r + 1e30 - 1e30 if 2 * self.round == 5000 else r,
    "in a large class": lambda self, i, r: r if self.functions.size < 10**5 else r + 1e30 - 1e30,
    "underflow": lambda self, i, r: r * 1e-200 * 1e-200 * 1e200 * 1e200 if self.round > 999 else r,
    "numpy's integers": lambda self, i, r: r * np.maximum(self.round, 2) ** 6,
    "a tie": lambda self, i, r: r if self.round < 999 or self.round * 0.1 * 10 <= self.round else 0,
}


@pytest.mark.parametrize("fault", SPOILT)
def test_a_radius_that_floats_spoil_is_not_proved(fault):
    with pytest.raises(Unproved, match="floats spoil its radius"):
        prove(changed(Ols, SPOILT[fault]))


def test_an_estimate_that_runs_on_arrays_is_not_proved():
    def estimate(self, t, V):
        mean = V
        mean /= t - 1  # and so V too, if it is an array
        return tight.EstimatedVariance.estimate(self, t, V)

    with pytest.raises(Unproved, match="arrays"):
        prove(ruled(tight.EstimatedVariance, estimate=estimate, steady=True))


def test_the_clock_gives_no_verdict(monkeypatch):
    monkeypatch.setattr(z3.Solver, "check", lambda solver: z3.unknown)
    monkeypatch.setattr(z3.Solver, "reason_unknown", lambda solver: "timeout")
    with pytest.raises(TimeoutError):
        prove(radii.Rewritten)


def test_the_search_keeps_to_the_variance_of_the_rules():
    assert not list(suspects(radii.Quiet))


def test_a_learner_with_a_coin_is_not_refuted():
    for seed in range(3):
        random.seed(seed)
        assert not list(suspects(radii.Gambler))


class Swallowing(Ols):
    def radius(self, level):
        try:
            return math.floor(super().radius(level)) / 2
        except Exception:
            return super().radius(level)


class Frozen(Unknown):
    @lru_cache  # noqa: B019
    def radius(self, level):
        return super().radius(level)


class Fading(Ols):
    scale = 2

    def radius(self, level):
        Fading.scale *= 0.9999
        return self.scale * super().radius(level)


class OtherBall(Ols):
    def rejected(self):
        return self.ball(0)._replace(radius=0).outside()


class Replaced(Ols):
    def __init__(self, values, bound, delta):
        super().__init__(values, bound, delta)
        self.radius = lambda level: 0


class OldestLevel(Unknown):
    def least_loss(self, level):
        return 0.0


def wider_noise(values, bound, delta, variance):
    return Known(values, bound, delta, variance=0.99 * variance)


CHANGES = [
    *(Swallowing, Frozen, Fading, OtherBall, Replaced, OldestLevel, wider_noise),
    *(radii.Unfiltered, radii.Counting, radii.Greedy, radii.Hasty, radii.ignores_delta),
    *(radii.SlightlySmallerC, radii.SlightlySmallerCPrime, partial(radii.Scaled, scale=0.99)),
    ruled(tight.UnknownVariance, admits=lambda self, i, width: width > self.tau(i)),
    ruled(tight.UnknownVariance, admits=lambda s, i, w: s.tau(i) <= w <= s.tau(i - 1)),
    ruled(tight.OptimisticLeastSquares, levels=lambda self, t: range(2)),
    ruled(tight.EstimatedVariance, first_variance=lambda self: self.B**2 / 2),
    ruled(tight.EstimatedVariance, estimate=lambda s, t, V: 1.6 * (V + 4 * s.log(2 * s.N)) / t),
    ruled(tight.EstimatedVariance, assumption=""),
    ruled(tight.EstimatedVariance, fitted=lambda self, G: G[:1]),
    ruled(tight.UnknownVariance, bets=True),  # which spends δ twice
    ruled(tight.UnknownVariance, L_k=lambda self, i, k: self.log(self.N * i * (i + 1) * 2)),
    ruled(paper.UnknownVariance, L=lambda self, i, t: self.log(2 * i**2 * self.N)),
]


@pytest.mark.parametrize("factory", CHANGES)
def test_state_and_other_changes_are_not_proved(factory):
    with pytest.raises(Unproved):
        prove(factory)


@pytest.mark.parametrize(("kind", "method"), [(sools.Learner, "radius"), (Ball, "outside")])
def test_a_patched_learner_is_not_proved(monkeypatch, kind, method):
    monkeypatch.setattr(kind, method, lambda self, *level: 0.0)
    with pytest.raises(Unproved, match="patches"):
        prove(Ols)


NUMBERS = st.sampled_from(["i", "t", "N", "B", "delta", "0.5", "1", "2", "3"])
FORMS = ["({} + {})", "({} - {})", "({} * {})", "({} / {})", "min({}, {})", "max({}, {})"]
FORMS += ["log({} * {})", "log({} + {})", "sqrt({}) * {}", "ceil({} / {})", "({} * 2**-i + {})"]
FORMS += ["({0} if {0} < {1} else 1)"]
FORMULAS = st.recursive(
    NUMBERS, lambda parts: st.builds(str.format, st.sampled_from(FORMS), parts, parts), max_leaves=4
)


@pytest.mark.thorough
@settings(max_examples=1500, deadline=None, derandomize=True, database=None)
@given(FORMULAS, FORMULAS)
def test_what_is_proved_on_symbols_holds_of_numbers(left, right):
    def claim(path):
        names = {"min": partial(path.extreme, 1), "max": partial(path.extreme, -1)}
        names |= {"log": path.ln, "sqrt": path.sqrt, "ceil": path.ceil, **vars(path)}
        return path.at_least(eval(left, names), eval(right, names))

    with suppress(Unproved, ZeroDivisionError):
        if not symbols.always(claim):
            return
        for i, t in (0, 2), (1, 2), (2, 3), (1, 999), (10, 999):
            for N, B, delta in np.broadcast(*np.meshgrid([1, 2, 99], [0.01, 1, 64], [1e-6, 0.75])):
                names = {"i": i, "t": t, "N": N, "B": B, "delta": delta, **vars(math)}
                assert eval(left, names) >= eval(right, names) - 1e-6


def thorough(name):
    return pytest.param(name, marks=pytest.mark.thorough)


@pytest.mark.parametrize(
    "name",
    [
        *("PaperFourSigma", "TwoFifths", "SmallerCPrime", "NoEstimate", "ZeroInOneRound"),
        *("RoundedAway", "Unfiltered", "Counting", "Greedy", "understates"),
        *map(thorough, ["BoldEstimate", "BoldBetting", "ZeroAtOneLevel", "WrongUnits"]),
        *map(thorough, ["FourSigma", "SmallerScale", "Hasty", "Capped", "ignores_delta"]),
    ],
)
def test_a_refutation_is_a_legal_instance_above_delta(name, in_process):
    answer = radius.settle(spec(name))
    assert answer["verdict"] == "refuted"
    case = answer["instance"]
    assert case["delta"] < Fraction(answer["exact"]) <= 1
    assert max(case["gap"], case["up"], -case["down"]) <= case["bound"]
    noise = two_point(case["up"], case["down"])
    assert sum(p * x * x for x, p in noise.items()) == pytest.approx(case["variance"])


def test_a_refutation_agrees_with_a_count_that_uses_no_learner(in_process):
    answer = radius.settle(spec("TwoFifths"))
    case = answer["instance"]
    assert [case[key] for key in ("bound", "gap", "up", "down")] == [1, 1, 1, -1]
    rules, both, lost = tight.UnknownVariance(2, 1.0, case["delta"]), {0: Fraction(1)}, 0
    for n in range(1, case["rounds"] + 1):  # `both` has the chance of each number of +1s
        both = {ups: Fraction(both.get(ups, 0) + both.get(ups - 1, 0), 2) for ups in range(n + 1)}
        for ups in range(n + 1):
            true_loss, other_loss = n, 4 * (n - ups)
            if n > 0.4 * rules.radius(1, n + 1, min(true_loss, other_loss), 1):
                lost += both.pop(ups) * (other_loss < true_loss)
    assert Fraction(answer["exact"]) == lost


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("kind", "variance", "gap", "delta", "rounds", "times"),
    [
        (radii.PaperFourSigma, {"variance": 1}, 0.75, 1e-12, 400, 12),
        (radii.TwoFifths, {}, 1, 1e-6, 64, 541),
    ],
)
def test_two_tempting_radii_fail_by_far(kind, variance, gap, delta, rounds, times):
    learner = kind([[[0.0]], [[gap]]], 1.0, delta, **variance)
    lost = exact_coverage(learner, 0, [Round(0, two_point(1, -1))] * rounds).lost
    assert round(lost / delta) == times


@pytest.mark.thorough
@pytest.mark.parametrize("name", LEARNERS)
def test_the_search_has_the_power_that_the_manual_claims(name, monkeypatch, in_process):
    share = 0.3 if name.startswith("paper") else 0.25 if name == "betting" else 0.6
    monkeypatch.setattr(radii, "Less", changed(LEARNERS[name], lambda s, i, r: share * r), False)
    assert radius.settle("tests.proofs.radii:Less")["verdict"] == "refuted"


@pytest.mark.parametrize(
    "name",
    [
        *("Random", "counts_in_a_closure", "bold_with_a_closure", "Memoised"),
        *map(thorough, ["AlmostOurs", "Narrower", "fixed_bound"]),
    ],
)
def test_no_verdict_without_grounds(name):
    assert radius.settle(spec(name))["verdict"] == "unsettled"


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("Exiting", "calls sys.exit"),
        ("Broken", "ZeroDivisionError"),
        ("sieved", "not a Sieved"),
        ("other_values", "the values that it is given"),
        ("Missing", "no class or function"),
    ],
)
def test_a_learner_that_cannot_run_gets_an_error(name, cause):
    with pytest.raises(ValueError, match=cause):
        radius.report(spec(name), as_json=True)


@pytest.mark.parametrize(
    ("name", "by", "condition"),
    [
        pytest.param("Doubled", "unknown-variance", "1 − δ.", marks=pytest.mark.thorough),
        pytest.param("DoubledBetting", "betting", "1 − δ.", marks=pytest.mark.thorough),
        ("fixed_anytime", "known-variance", "exceeds 0.01 (for B = 1, N = 2 and δ = 0.05)."),
        pytest.param(
            "Rewritten", "known-variance", "that it is given.", marks=pytest.mark.thorough
        ),
        pytest.param(
            "LargerC", "paper-estimated-variance", "same variance.", marks=pytest.mark.thorough
        ),
    ],
)
def test_covered_says_what_it_rests_on(name, by, condition):
    answer = radius.settle(spec(name))
    assert (answer["verdict"], answer["by"]) == ("covered", by)
    assert answer["reason"].endswith(condition)
    assert "realizable" in answer["assumes"]


def test_nothing_is_covered_by_a_theorem_that_fails(monkeypatch):
    class Halved(tight.OptimisticLeastSquares):
        def radius(self, i, t, W, variance):
            return 4 * self.B**2 * self.L(i, t)

    monkeypatch.setattr(Ols, "definition", Halved)
    with pytest.raises(Unproved, match="did not prove the coverage of ols"):
        radius._theorem("ols")


def test_json_is_all_that_is_printed(capsys):
    assert radius.report(spec("Talking"), as_json=True) == 1
    assert json.loads(capsys.readouterr().out)["verdict"] == "refuted"


def test_the_command_says_covered():
    command = [sys.executable, "-m", "proofs_check", "--radius", "ols"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, check=True)
    assert done.stdout.startswith(b"covered: ols")
