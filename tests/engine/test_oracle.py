"""The engine as the oracle's customer: its answers are judged by the definition alone."""

import io
from dataclasses import replace

import pytest
from hypothesis import given, settings

from sools import strategies, testing
from sools.core.learners import LEARNERS
from sools.oracle import check_trace, write_trace
from sools.oracle.answers import in_process
from sools.oracle.hard import hard_cases
from sools.oracle.trial import Trial

each_learner = pytest.mark.parametrize("name", LEARNERS)


@each_learner
def test_on_generated_cases(name, effort):
    drops = []

    @settings(max_examples=8 * effort)
    @given(strategies.hostile_cases(restrict_actions=True) | strategies.realizable_cases())
    def judge(case):
        phases = tuple(
            replace(p, rounds=min(p.rounds, 400 if p.until_drop else 30)) for p in case.phases
        )
        run, file = replace(case, phases=phases, delta=0.9).play(LEARNERS[name]), io.BytesIO()
        write_trace(run, file)
        verdict = check_trace(io.BytesIO(file.getvalue()), plain=True)
        assert verdict.ok, verdict
        drops.append(verdict.reach.drops)

    judge()
    assert any(drops)


@each_learner
def test_on_the_short_hard_cases(name):
    cases = [case for case in hard_cases(name, seed=None) if len(case.rounds) <= 40]
    results = {}
    failure = Trial(in_process(LEARNERS[name]), plain=True).run(cases, results)
    assert not failure, failure.describe()
    assert not results[name].doubt and results[name].reach.drops >= 10


@pytest.mark.thorough
@each_learner
def test_on_all_the_hard_cases(name):
    testing.check(LEARNERS[name], name, plain=True)
