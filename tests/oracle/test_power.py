"""The default budget catches every seeded bug, and accepts every legal variant."""

from functools import cache

import pytest

import sools
from sools.core.learners import LEARNERS
from sools.oracle.answers import in_process
from sools.oracle.conformance import batches
from sools.oracle.hard.corpus import entries
from sools.oracle.hard.search import search
from sools.oracle.hard.situations import situations
from sools.oracle.trial import Examiner, Findings
from tests.oracle.variants import BUGS, LEGAL, factory

SEEDS = [0, *(pytest.param(seed, marks=pytest.mark.thorough) for seed in (1, 2, 3, 4))]


@cache
def planned(algorithm, seed, tolerance):
    return list(batches([algorithm], seed, tolerance))


def first_failure(algorithm, edits, seed, tolerance=1e-9):
    examiner = Examiner(in_process(factory(algorithm, *edits)), tolerance)
    failures = (examiner.trial(batch, Findings()) for batch in planned(algorithm, seed, tolerance))
    return next(filter(None, failures), None)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("algorithm", LEARNERS)
def test_every_bug_is_caught(algorithm, seed):
    missed = []
    for name, (learners, *edits) in BUGS.items():
        if algorithm in learners:
            failure = first_failure(algorithm, edits, seed)
            if failure is None or failure.breakdown:  # a crash would be no credit to the cases
                missed.append(name)
    assert missed == []


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("algorithm", LEARNERS)
@pytest.mark.parametrize("name", [name for name in LEGAL if name != "answers all at the end"])
def test_every_legal_variant_is_accepted(name, algorithm, seed):
    tolerance, *edits = LEGAL[name]
    failure = first_failure(algorithm, edits, seed, tolerance)
    assert failure is None, failure.describe()


@pytest.mark.parametrize("tolerance", [1e-9, 1e-4])
@pytest.mark.parametrize("algorithm", LEARNERS)
def test_cases_keep_the_protocols_promises(algorithm, tolerance):
    cases = [case for batch in planned(algorithm, 0, tolerance) for case in batch]
    for case in cases:
        case.validate()
        header = case.header
        assert len(case.rounds) <= 5000
        assert abs(sools.FunctionClass.from_table(header.values).values).max() <= 10 * header.bound
        assert b'"delta"' in case.encoded()
        assert b"truth" not in case.encoded()
        assert b"null" not in case.encoded()
        assert tolerance < 1e-7 or header.bound.hex().startswith("0x1.0000000000000p")
    assert max(len(case.header.values) for case in cases) > 64


def test_cases_depend_on_the_seed_alone():
    assert list(batches(["ols"], 0, 1e-9)) == planned("ols", 0, 1e-9)
    assert next(batches(["ols"], 1, 1e-9)) != planned("ols", 0, 1e-9)[0]


def assert_shown(found):
    assert found
    for entry in found:
        updates, names = list(situations(entry.script))[-1]
        assert updates == entry.script.rounds
        assert names >= set(entry.situations)


@pytest.mark.parametrize("algorithm", LEARNERS)
def test_the_corpus_still_shows_its_situations(algorithm):
    assert_shown(entries(algorithm))


def test_the_search_finds_situations():
    assert_shown(search("known-variance", 0, budget=20_000))
