"""Every check can fail."""

from dataclasses import replace

import pytest
from hypothesis import Phase, find, settings

from sools import UnknownVariance
from sools.core.learners import LEARNERS
from sools.strategies import biting_cases, hostile_cases, realizable_cases, tight_cases
from sools.theory import check_run
from tests.theory.broken_learners import BROKEN, WIDE_GAP, sieved

PROBABLE = {"estimate covers", "coverage", "regret", "count in band"}
AT_THE_END = {"count above", "count in band"}


def broken_checks(kind, case):
    report = check_run(case.play(kind))
    return {check.name for check in report.bugs}, {check.name for check in report.events}


def test_every_check_has_a_broken_learner():
    kinds = [*LEARNERS.values(), sieved(UnknownVariance)]
    checks = [check for kind in kinds for check in check_run(WIDE_GAP.play(kind)).checks]
    assert {check.name for check in checks} == set(BROKEN)
    assert {check.name for check in checks if not check.sure} == PROBABLE


@pytest.mark.parametrize("name", BROKEN)
def test_the_check_catches_its_broken_learner_and_not_the_correct_one(name):
    broken = BROKEN[name]
    bugs, events = broken_checks(broken.kind, broken.case)
    assert name in (events if name in PROBABLE else bugs)
    assert broken_checks(broken.correct, broken.case) == (set(), set())


@pytest.mark.parametrize("name", [name for name in BROKEN if name not in AT_THE_END])
def test_the_round_reported_is_the_first_that_breaks_the_check(name):
    broken = BROKEN[name]

    def first_break(rounds):
        phases, left = [], rounds
        for phase in broken.case.phases:
            phases.append(replace(phase, rounds=min(phase.rounds, left)))
            left -= phases[-1].rounds
        report = check_run(replace(broken.case, phases=tuple(phases)).play(broken.kind))
        return min((check.broken_at for check in report.named(name) if check.broken_at), default=0)

    # G_t and σ̂_t are known after t − 1 rounds; everything else about round t, after t.
    first = first_break(10**6)
    needed = first - 1 if name.startswith(("nesting", "coverage", "estimate")) else first
    assert first_break(needed) == first
    assert needed == 1 or first_break(needed - 1) == 0


@pytest.mark.parametrize("name", BROKEN)
def test_the_strategies_find_the_mistake_unaided(name):
    cases = hostile_cases() | realizable_cases(same_variance=True) | tight_cases()
    if name in {*AT_THE_END, "regret"}:
        cases = biting_cases(BROKEN[name].correct)
    search = settings(max_examples=3000, phases=[Phase.generate])

    def exposes(case):
        return name in set.union(*broken_checks(BROKEN[name].kind, case))

    assert exposes(find(cases, exposes, settings=search))
