"""Each lemma is accepted by the kernel and by Z3, and each has a false version that is not."""

import operator
from dataclasses import replace

import pytest
import z3
from mpmath import iv

from proofs_check import ledger
from proofs_check.kernel import Obligation, Rejected, check, holds_at, obligations
from proofs_check.lemmas import THEOREMS
from proofs_check.terms import ANY, NON_NEGATIVE, POSITIVE, exp, lift, log, variable
from proofs_check.verdicts import fault

STEPS = ledger.all_steps(THEOREMS)
each_lemma = pytest.mark.parametrize(
    "lemma", [step for step in STEPS if isinstance(step, ledger.Proved)], ids=lambda s: s.name
)
COMPARISONS = [step for step in STEPS if isinstance(step, ledger.Tested) and step.comparison]


@each_lemma
def test_kernel_accepts(lemma):
    assert fault(lemma) is None


@each_lemma
def test_kernel_rejects_the_false_version(lemma):
    with pytest.raises(Rejected):
        check(lemma.false_version)


def enclosure(term, point):
    """An interval that holds a term's value, whatever the rounding."""

    def leaf(atom):
        if atom.parts:
            return getattr(iv, atom.kind)(enclosure(atom.parts[0], point))
        number = lift(point.get(atom, 1)) if atom.kind == "variable" else atom
        return iv.mpf(number.value.numerator) / number.value.denominator

    return term.fold(leaf)


@each_lemma
def test_false_version_has_a_counter_example(lemma):
    assert all(holds_at(fact, lemma.point) for fact in lemma.given)
    parts = list(lemma.false.slack.subterms())
    assert all(holds_at(part.equals(part), lemma.point) for part in parts if part.name)  # signs
    if any(part.kind in ("exp", "log") for part in parts):
        assert enclosure(lemma.false.slack, lemma.point).b < 0
    else:
        assert holds_at(replace(lemma.false, signs=ANY - lemma.false.signs), lemma.point)


COMPARE = {-1: operator.lt, 0: operator.eq, 1: operator.gt}


def z3_verdict(obligation, context):
    """Whether Z3 finds a counter-example. It is given no certificate and no sympy."""
    atoms, facts = {}, []

    def has_sign(value, signs):
        return z3.Or([COMPARE[sign](value, 0) for sign in sorted(signs)])

    def leaf(term):
        if term.kind == "number":
            return z3.RealVal(str(term.value), context)
        if term not in atoms:
            atom = atoms[term] = z3.Real(f"v{len(atoms)}", context)
            if term.kind == "variable":
                facts.append(has_sign(atom, term.signs))
            elif term.kind == "exp":
                facts.extend([atom > 0, z3.Implies(term.parts[0].fold(leaf) == 0, atom == 1)])
            else:
                facts.append(z3.Implies(term.parts[0].fold(leaf) == 1, atom == 0))
        return atoms[term]

    known = [has_sign(fact.slack.fold(leaf), fact.signs) for fact in obligation.known]
    goal = has_sign(obligation.goal.slack.fold(leaf), obligation.goal.signs)
    # The default solver switches methods by the clock. This one always takes the same steps.
    solver = z3.Tactic("qfnra-nlsat", context).solver()
    solver.set(timeout=60_000)  # only so that a hang is a failure
    solver.add(*facts, *known, z3.Not(goal))
    return solver.check()


@each_lemma
def test_z3_proves_every_obligation(lemma):
    context = z3.Context()  # fresh, so that earlier tests cannot change the search
    for obligation in obligations(lemma):
        assert z3_verdict(obligation, context) == z3.unsat, obligation.goal


def test_z3_refutes_false_obligations():
    x, u, p = variable("x"), variable("u", NON_NEGATIVE), variable("p", POSITIVE)
    for goal in (x >= 0, u > 0, u / u >= 1, exp(x) >= 1, log(p) >= 0, p.equals(1)):
        assert z3_verdict(Obligation((p >= x,), goal), z3.Context()) == z3.sat


@pytest.mark.parametrize("step", COMPARISONS, ids=lambda step: step.name)
def test_running_code_agrees_with_the_proofs(step):
    assert list(step.comparison())
    assert fault(step) is None


@pytest.mark.parametrize("running", [1 + 1e-9, float("nan")])
def test_a_disagreement_is_a_fault(running):
    step = replace(COMPARISONS[0], comparison=lambda: iter([("radius", running, 1.0)]))
    assert fault(step).startswith("radius is ")
