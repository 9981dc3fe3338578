"""The engine gives the definition's answers."""

from itertools import product

import pytest

from sools.core.learners import LEARNERS
from tests.engine.runs import FORMS, by_definition, compare

SEEDS = 12


@pytest.mark.parametrize("name", LEARNERS)
def test_every_round_is_the_definitions(name, effort):
    seeds = range(SEEDS * effort)
    for run in product(seeds, FORMS, [False, True]):
        compare(name, *run)
    sets = [{seen[-1] for seen, _ in by_definition(name, seed)[1]} for seed in seeds]
    assert sum(map(len, sets)) >= 2 * len(seeds)  # a drop a run, on average
