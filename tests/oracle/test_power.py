"""The named cases catch every seeded bug, whatever the seed, and no legal variant is blamed."""

import json
from functools import cache

import numpy as np
import pytest

from sools.core.learners import LEARNERS
from sools.oracle.answers import in_process
from sools.oracle.conformance import conform
from sools.oracle.hard import hard_cases
from sools.oracle.hard.plan import Workshop
from sools.oracle.trial import Trial
from sools.oracle.vectors import forced_vectors
from tests.oracle.variants import BUGS, LEGAL, P_UNKNOWN, factory, program

thorough = pytest.mark.thorough


def pairs(table):
    """Each entry with one of its learners, in rotation. The thorough profile has the rest."""
    for place, (name, (learners, *_)) in enumerate(table.items()):
        for learner in learners:
            quick = learner == learners[place % len(learners)]
            yield pytest.param(name, learner, marks=() if quick else thorough)


@cache
def named(algorithm, tolerance=1e-9):
    cases = hard_cases(algorithm, None, tolerance)
    return sorted(cases, key=lambda case: len(case.rounds) * (case.header.size + 10))


@pytest.mark.parametrize(("bug", "algorithm"), list(pairs(BUGS)))
def test_the_named_cases_catch_each_bug(bug, algorithm):
    failure = Trial(in_process(factory(algorithm, *BUGS[bug][1:]))).run(named(algorithm), {})
    assert failure and not failure.breakdown  # a crash would be no credit to the cases


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=thorough) for seed in (1, 2))])
@pytest.mark.parametrize(("variant", "algorithm"), list(pairs(LEGAL)))
def test_each_legal_variant_passes(variant, algorithm, seed):
    _, tolerance, *edits = LEGAL[variant]
    trial = Trial(in_process(factory(algorithm, *edits)), tolerance)
    result = conform(trial, [algorithm], seed)[algorithm]
    assert result.verdict == "ok", result.failure.describe() if result.failure else result.doubt


@pytest.mark.parametrize("tolerance", [1e-9, pytest.param(1e-4, marks=thorough)])
@pytest.mark.parametrize("algorithm", LEARNERS)
def test_cases_keep_the_protocols_promises(algorithm, tolerance):
    cases = named(algorithm, tolerance)
    for case in cases:
        case.validate()
        header, text = case.header, case.encoded()
        numbers = np.append(header.values, [reward for _, _, reward in case.rounds])
        assert len(case.rounds) <= 5000
        assert np.abs(header.values).max() <= 10 * header.bound
        assert b'"delta"' in text and b"truth" not in text and b"null" not in text
        assert tolerance < 1e-7 or (numbers == numbers.astype(np.float32)).all()
        assert tolerance < 1e-7 or header.bound.hex().startswith("0x1.0000000000000p")
        assert case.name and case.reason
    assert len({case.name for case in cases}) == len(cases)
    constants = {case.header.constant for case in cases}
    if algorithm in ("paper-estimated-variance", P_UNKNOWN):
        proved = LEARNERS[algorithm].definition.least_constant
        assert min(constants) < proved < max(constants) and proved in constants
    else:
        assert constants == {None}


def test_the_seed_only_adds_cases_and_numpy_draws_none(monkeypatch):
    monkeypatch.setattr(np, "random", None)
    first, again, other = (list(hard_cases("known-variance", seed)) for seed in (1, 1, 2))
    count = len(named("known-variance"))
    assert first == again and first[:count] == other[:count] and first[count] != other[count]


@cache
def vectors():
    """The forced vectors of each learner, as lines and as objects."""
    texts = list(forced_vectors([Workshop(name, terse=True) for name in LEARNERS]))
    assert sum(map(len, texts)) < 1_000_000
    cases = [text.decode().splitlines() for text in texts]
    parsed = [(lines, list(map(json.loads, lines))) for lines in cases]
    return {n: [case for case in parsed if case[1][0]["algorithm"] == n] for n in LEARNERS}


def matches(algorithm, edits):
    """Whether a program's answers equal those of the vectors, as a project would test it."""
    answers = program(*edits)
    for lines, (_, *rounds) in vectors()[algorithm]:
        for answer, line in zip(answers(lines), rounds, strict=True):
            if not json.loads(answer).items() <= line.items():
                return False
    return True


@pytest.mark.parametrize("algorithm", LEARNERS)
def test_a_correct_program_equals_the_forced_vectors_however_it_breaks_ties(algorithm):
    for learners, tolerance, *edits in LEGAL.values():
        assert algorithm not in learners or tolerance > 1e-9 or matches(algorithm, edits)
    headers = [objects[0] for _, objects in vectors()[algorithm]]
    assert len({header["name"] for header in headers}) == len(headers) > 10
    assert all(header["reason"] for header in headers)


def test_the_forced_vectors_expose_four_bugs_in_five():
    """`pytest -s` shows the figure."""
    exposed = {
        (bug, algorithm): not matches(algorithm, edits)
        for bug, (learners, *edits) in BUGS.items()
        for algorithm in learners
    }
    bugs = {bug for bug, algorithm in exposed if exposed[bug, algorithm]}
    print(f"{sum(exposed.values())} of {len(exposed)} pairs, and {len(bugs)} of {len(BUGS)} bugs")
    assert sum(exposed.values()) >= 0.8 * len(exposed)
