"""The theorems hold, say what they said, and fail when a constant is cut."""

import inspect
import re
import textwrap
from importlib import import_module
from pathlib import Path
from unittest.mock import Mock

import pytest
import z3

from proofs_check import formulas, kernel, results, setting, statements, tactics
from proofs_check.formulas import decided
from proofs_check.lemmas import coverage, martingales
from proofs_check.lemmas.regret import regret_within
from proofs_check.model import best_k, model
from proofs_check.printing import Printer
from proofs_check.results import CLAIMS, check
from proofs_check.symbols import i, t, two, x, y, z
from sools.core.learners import LEARNERS
from sools.definition import paper, tight, wealth
from sools.definition.notation import Ball
from sools.definition.rules import Regret
from sools.theory import bounds

PINNED = Path(__file__).with_name("pinned.txt")


@pytest.fixture(scope="module")
def found():
    return list(results.results(CLAIMS))


def test_every_theorem_is_checked(found):
    assert [(r.learner, r.theorem, r.fault) for r in found if not r.checked] == []
    assert len(found) == 47


def test_every_lemma_and_assumption_is_used(found):
    assert [name for name, lemma in tactics.LEMMAS.items() if not lemma.cache_info().currsize] == []
    allowed = {
        setting.NAMES[a] for each in LEARNERS.values() for a in model(each.definition).assumed
    }
    assert allowed <= {name for result in found for name in result.assumes}


def listing(found):
    printer, users = Printer(), {}
    for result in found:
        users.setdefault(f"PROVED {result.theorem}: {printer.text(result.statement)}", {})[
            result.learner
        ] = None
        for name, formula in result.assumes.items():
            users.setdefault(f"ASSUMED {name}: {printer.text(formula)}", {})[result.learner] = None
    lines = [
        f"{text}  [{'all' if len(who) == len(LEARNERS) else ' '.join(who)}]"
        for text, who in users.items()
    ]
    return sorted(lines + [f"DEFINED {line}" for line in printer.definitions()])


def test_the_assumptions_and_statements_are_the_pinned_ones(found):
    assert listing(found) == PINNED.read_text(encoding="utf-8").splitlines()


def test_a_theorem_assumes_no_more_than_its_subject_needs(found):
    optimism, sieve, noise = (
        setting.NAMES[a] for a in (setting.OPTIMISM, setting.SIEVE, setting.NOISE)
    )
    for result in found:
        assert (optimism in result.assumes) == (result.theorem in ("regret", "rate"))
        assert (sieve in result.assumes) == (result.theorem == "sieve")
        if result.theorem in ("count", "count-above"):
            assert not {noise, "realizable", "probabilities"} & set(result.assumes)
        if result.theorem == "coverage":
            assert setting.NAMES[setting.DROPPED] not in result.assumes


def edited(function, old, new):
    function = inspect.unwrap(function)
    source = textwrap.dedent(inspect.getsource(function)).removeprefix("@lemma\n")
    assert source.count(old) == 1
    names = {}
    exec(source.replace(old, new), function.__globals__, names)
    return names[function.__name__]


def variant(kind, method=None, old="", new="", **changes):
    if method:
        changes[method] = edited(getattr(kind, method), old, new)
    return type("Variant", (kind,), {"regret": kind.regret} | changes)


@pytest.mark.parametrize("name", LEARNERS)
def test_a_variant_with_no_cut_is_proved(name):
    assert check(variant(LEARNERS[name].definition), "regret").checked


@pytest.mark.parametrize(
    ("kind", "method", "old", "new"),
    [
        (tight.OptimisticLeastSquares, "radius", "8 *", "7.99 *"),
        (tight.OptimisticLeastSquares, "L", "self.N", "0.99 * self.N"),
        (tight.KnownVariance, "radius", "9 *", "8.99 *"),
        (tight.KnownVariance, "radius", "self.B", "0.99 * self.B"),
        (tight.KnownVariance, "L", "(i + 2)", "(i + 1)"),
        (tight.KnownVariance, "admits", "self.tau(i)", "1.01 * self.tau(i)"),
        (tight.KnownVariance, "log", "ln(self.delta)", "ln(2 * self.delta)"),
        (tight.KnownVariance, "first_variance", "self.variance", "0.99 * self.variance"),
        (tight.EstimatedVariance, "L", "2 * self.N", "1.99 * self.N"),
        (tight.EstimatedVariance, "estimate", "8 *", "7.99 *"),
        (tight.EstimatedVariance, "estimate", "4 *", "3.99 *"),
        (tight.EstimatedVariance, "estimate", "2 * self.N", "self.N"),
        (tight.EstimatedVariance, "estimate", "(t - 1)", "t"),
        (tight.EstimatedVariance, "first_variance", "self.B**2", "0.99 * self.B**2"),
        (tight.UnknownVariance, "radius_k", "W /", "0.99 * W /"),
        (tight.UnknownVariance, "margin", "2 * tau", "1.99 * tau"),
        (tight.UnknownVariance, "margin", "self.B", "0.99 * self.B"),
        (tight.UnknownVariance, "margin", "scale * tau", "0.99 * scale * tau"),
        (tight.UnknownVariance, "margin", "i - 1", "i"),
        (tight.UnknownVariance, "L_k", "(k + 2)", "(k + 1)"),
        (tight.UnknownVariance, "L_k", "(i + 1)", "i"),
        (tight.UnknownVariance, "radius", "return", "return 0.99 *"),
        (tight.Betting, "L_k", "2 * self.N", "1.99 * self.N"),
        (paper.KnownVariance, "radius", "4 *", "0.99 *"),
        (paper.KnownVariance, "radius", "16 *", "8.99 *"),
        (paper.KnownVariance, "L", "2 * (i", "1.99 * (i"),
        (paper.EstimatedVariance, "L", "4 *", "3.99 *"),
        (paper.EstimatedVariance, "estimate", "2 * V", "1.59 * V"),
        (paper.UnknownVariance, "radius", "sqrt", "0.5 * sqrt"),
        (paper.UnknownVariance, "radius", "self.B", "0.99 * self.B"),
        (paper.UnknownVariance, "L", "* t *", "*"),
    ],
    ids=lambda each: getattr(each, "name", each),
)
def test_a_cut_radius_is_refused(kind, method, old, new):
    assert not check(variant(kind, method, old, new), "coverage").checked


@pytest.mark.parametrize("kind", [paper.EstimatedVariance, paper.UnknownVariance])
def test_a_cut_open_constant_is_refused(kind):
    assert not check(variant(kind, least_constant=kind.least_constant - 0.01), "coverage").checked


@pytest.mark.parametrize(
    ("kind", "old", "new"),
    [
        (tight.OptimisticLeastSquares, "8 *", "8.5 *"),
        (paper.KnownVariance, "4 * self.tau(i) * self.B + 16", "self.tau(i) * self.B + 9"),
        (tight.UnknownVariance, "return", "return 1 *"),
    ],
)
def test_a_radius_that_is_enough_is_still_proved(kind, old, new):
    assert check(variant(kind, "radius", old, new), "coverage").checked


@pytest.mark.parametrize(
    ("kind", "old", "new"),
    [
        (tight.OptimisticLeastSquares, "32", "31.9"),
        (tight.OptimisticLeastSquares, "0, 2,", "0, 1.9,"),
        (tight.KnownVariance, "34", "33.9"),
        (tight.KnownVariance, "16", "15.9"),
        (tight.KnownVariance, "q - 1", "q - 2"),
        (tight.EstimatedVariance, "81", "56"),
        (tight.EstimatedVariance, "100", "83"),
        (tight.EstimatedVariance, "failure=2", "failure=1"),
        (tight.UnknownVariance, "48", "47.9"),
        (tight.UnknownVariance, "64", "63.9"),
        (paper.KnownVariance, "46", "45"),
        (paper.EstimatedVariance, "120", "84"),
        (paper.UnknownVariance, "8 * self.constant, 2", "7.9 * self.constant, 2"),
    ],
    ids=lambda each: getattr(each, "name", each),
)
def test_a_cut_regret_bound_is_refused(kind, old, new):
    assert not check(variant(kind, "regret", old, new), "regret").checked


@pytest.mark.parametrize(
    ("module", "function", "old", "new", "kind", "theorem"),
    [
        (wealth, "limit", "log(2)", "log(1.99)", tight.Betting, "coverage"),
        (wealth, "stake", "B * abs", "0.99 * B * abs", tight.Betting, "coverage"),
        (bounds, "chain_ratio", "4 * radius", "3.99 * radius", tight.KnownVariance, "count"),
        (bounds, "remainder", "(1 + ln(T))", "(0.9 + ln(T))", tight.KnownVariance, "regret"),
        (bounds, "noise_energy", "7 * total", "6.9 * total", tight.UnknownVariance, "regret"),
        (bounds, "count_above", "3 * d", "2 * d", paper.KnownVariance, "count-above"),
        (
            bounds,
            "count_in_band",
            "16 * rules",
            "8 * rules",
            paper.UnknownVariance,
            "count-in-band",
        ),
    ],
)
def test_a_cut_formula_is_refused(monkeypatch, module, function, old, new, kind, theorem):
    monkeypatch.setattr(module, function, edited(getattr(module, function), old, new))
    assert not check(variant(kind), theorem).checked


@pytest.mark.parametrize(
    ("kind", "method", "old", "new"),
    [
        (tight.OptimisticLeastSquares, "radius", "return", "return 2 ** (i - 3) *"),
        (tight.OptimisticLeastSquares, "radius", "return", "return (t & 1) *"),
        (tight.OptimisticLeastSquares, "radius", "return", "return -float('inf') +"),
        (tight.KnownVariance, "levels", "+ 1)", "+ 1)[::-1]"),
        (tight.KnownVariance, "levels", "+ 1)", "+ 1, 0, -1)"),
        (tight.KnownVariance, "levels", "+ 1)", "+ 1) or range(1)"),
        (tight.KnownVariance, "levels", "range(deepest_level(t) + 1)", "[0, deepest_level(t)]"),
        (tight.EstimatedVariance, "fitted", "return G", "return G[:1]"),
        (tight.UnknownVariance, "margin", "return", "return 1 / scale + 0 *"),
    ],
    ids=lambda each: getattr(each, "name", each),
)
def test_code_that_is_easy_to_misread_is_refused(kind, method, old, new):
    assert not check(variant(kind, method, old, new), "coverage").checked


@pytest.mark.parametrize(
    ("kind", "method", "old", "new"),
    [
        (tight.OptimisticLeastSquares, "radius", "8 *", "(1 if isinstance(t, int) else 8) *"),
        (tight.KnownVariance, "radius", "9 *", "(1 if type(t) is int and t > 10**6 else 9) *"),
        (tight.KnownVariance, "radius", "9 *", "(9 + t * 1e30 - t * 1e30) *"),
        (tight.KnownVariance, "levels", "+ 1)", "+ (2 if isinstance(t, int) else 1))"),
        (tight.KnownVariance, "admits", "return", "return isinstance(width, float) or"),
        (tight.KnownVariance, "regret", "34", "3 if isinstance(T, int) else 34"),
        (tight.KnownVariance, "regret", "=1", "=1 - isinstance(T, int)"),
        (tight.EstimatedVariance, "fitted", "G\n", "G[:1] if isinstance(G, list) else G\n"),
        (tight.OptimisticLeastSquares, "radius", "8 *", "(type(W) is not float or W > 0) * 8 *"),
        (paper.KnownVariance, "radius", "return", "return 0 if type(t) is int else sqrt(-W) +"),
        (tight.UnknownVariance, "best_k", "return best", "return best if W else -1"),
        (tight.UnknownVariance, "best_k", "return best", "return 0"),
        (tight.UnknownVariance, "best_k", "return best", "return best - 1"),
    ],
    ids=lambda each: getattr(each, "name", each),
)
def test_code_that_does_otherwise_on_numbers_is_refused(kind, method, old, new):
    assert "on numbers" in check(variant(kind, method, old, new), "regret").fault


@pytest.mark.parametrize(
    ("old", "new", "kind"),
    [
        ("limit(rules)", "limit(rules) / 2", tight.Betting),
        (">=", "<", tight.Betting),
        ("limit(rules)", "limit(rules) or log_wealth[f] > 1", tight.Betting),
        ("rules.bets and", "", tight.UnknownVariance),
    ],
)
def test_another_wealth_test_is_refused(monkeypatch, old, new, kind):
    monkeypatch.setattr(wealth, "exposed", edited(wealth.exposed, old, new))
    assert not check(variant(kind), "coverage").checked


def test_the_test_of_a_ball_is_read_from_its_code(monkeypatch):
    def inside(old, new):
        monkeypatch.setattr(Ball, "outside", edited(outside, old, new))
        return decided(setting._outside, i, t, x, y, z, answer=False)

    outside = Ball.outside
    assert inside("self.radius", "self.radius").eq(z <= y)
    kernel.prove(inside("self.radius", "self.radius / 2") == (2 * z <= y))
    with pytest.raises(TypeError, match="on numbers"):
        inside("self.radius", "self.radius or self.level > 3")


def test_no_radius_makes_the_search_for_k_contradictory(monkeypatch):
    monkeypatch.setattr(formulas, "math", Mock())  # skips the samples
    falling = model(variant(tight.UnknownVariance, "margin", "return", "return 1 / scale + 0 *"))
    best = best_k(1, 0)
    halves = tactics.algebra(
        two(best) >= 1, two(best + 1) == 2 * two(best), 1 / two(best + 1) < 1 / two(best)
    )
    facts = falling.search(i=1, x=0, k=best + 1), falling.whole_k(i=1, x=0), halves
    tactics.show(best >= 2 * statements.depth, *facts)
    with pytest.raises(kernel.Refused):
        tactics.show(z3.BoolVal(False), *facts)


def test_a_filter_that_returns_a_number_is_no_contradiction(monkeypatch):
    def script(learner):
        return kernel.prove(statements.coverage(learner), learner.filter(i=1))

    monkeypatch.setitem(CLAIMS, "coverage", CLAIMS["coverage"]._replace(proof=script))
    assert not check(variant(RECKLESS, admits=lambda self, i, width: 1 + i), "coverage").checked


def test_a_proof_cannot_change_its_statement(monkeypatch):
    def meddling(learner):
        vars(learner.rules)["regret"] = lambda T, q: Regret("B√(dLT)", 1, 0, 0, 0, failure=1000)
        return kernel.prove(statements.optimistic_regret(learner), setting.RANGES)

    monkeypatch.setitem(CLAIMS, "regret", CLAIMS["regret"]._replace(proof=meddling))
    kind = variant(tight.OptimisticLeastSquares)
    before = statements.optimistic_regret(results._untouched(kind))
    assert not check(kind, "regret").checked
    assert statements.optimistic_regret(results._untouched(kind)).eq(before)


def test_a_looser_sieve_is_refused():
    played = setting.value(setting.w, setting.low(setting.w, setting.t), setting.t)
    loose = setting.top(setting.w, setting.t) - played <= 2.01 * setting.width(setting.w, setting.t)
    with pytest.raises(kernel.Refused):
        regret_within(kernel.assume(loose), 2)
    with pytest.raises(kernel.Refused):
        regret_within(setting.SIEVE, 1)


# With radius B²L, `ols` loses f* with probability above 10δ. No script may prove its coverage.
RECKLESS = variant(tight.OptimisticLeastSquares, "radius", "8 *", "1 *")


class Forged(kernel.Theorem):
    formula, assumes = statements.coverage(None), frozenset()


def with_a_new_assumption(learner):
    return learner._assume("Ville, with L/8", statements.coverage(learner))


def from_two_radii(learner):
    honest = model(tight.OptimisticLeastSquares)
    return kernel.prove(statements.coverage(learner), coverage.coverage(honest), learner.radius)


@pytest.mark.parametrize(
    ("script", "fault"),
    [
        (coverage.coverage, "does not find"),
        (lambda learner: coverage.coverage(model(tight.OptimisticLeastSquares)), "assumes what"),
        (from_two_radii, "assumes what"),
        (lambda learner: kernel.assume(statements.coverage(learner)), "assumes what"),
        (lambda learner: setting.assume("radius", statements.coverage(learner)), "assumes what"),
        (with_a_new_assumption, "assumes what"),
        (lambda learner: kernel.prove(z3.BoolVal(True)), "not the statement"),
        (lambda learner: Forged(), "not the statement"),
        (lambda learner: kernel.Theorem(), "did not make"),
    ],
)
def test_the_false_theorem_1_is_refused(monkeypatch, script, fault):
    monkeypatch.setitem(CLAIMS, "coverage", CLAIMS["coverage"]._replace(proof=script))
    result = check(RECKLESS, "coverage")
    assert not result.checked and fault in result.fault


def test_an_eighth_of_the_logarithm_cannot_be_typed_into_villes_step():
    cheat = edited(martingales.hoeffding, "* below.arg(1)", "* below.arg(1) / 8")
    with pytest.raises(kernel.Refused):
        cheat(martingales.always, 1)


def test_each_step_of_the_page_names_a_lemma():
    page = (Path(__file__).parents[2] / "docs" / "proofs.md").read_text(encoding="utf-8")
    modules = "elementary|probability|martingales|coverage|count|bands|regret"
    named = re.findall(rf"`({modules})\.(\w+)`", page)
    assert len(named) > 30
    for module, name in named:
        assert getattr(import_module(f"proofs_check.lemmas.{module}"), name).__module__.endswith(
            module
        )
