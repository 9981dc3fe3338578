"""The engine gives the definition's answers."""

import pytest

from sools.core.learners import LEARNERS
from tests.engine.runs import FORMS, compare

SEEDS = 8


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("name", LEARNERS)
def test_every_round_is_the_definitions(name, form, effort):
    first = 1000 * (3 * list(LEARNERS).index(name) + FORMS.index(form))
    drops = [compare(name, form, first + seed) for seed in range(SEEDS * effort)]
    assert sum(drops) >= len(drops)
