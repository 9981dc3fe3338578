"""The engine gives the definition's answers."""

from itertools import product

import pytest

from sools.core.learners import LEARNERS, build
from tests.engine.runs import FORMS, Run, by_definition, compare, narrowed, sums

SEEDS = 12


@pytest.mark.parametrize("name", LEARNERS)
def test_every_round_is_the_definitions(name, effort):
    seeds = range(SEEDS * effort)
    for run in product(seeds, FORMS, [False, True]):
        compare(name, *run)
    sets = [{seen[-1] for seen, _ in by_definition(name, seed, None)[1]} for seed in seeds]
    assert sum(map(len, sets)) >= 2 * len(seeds)  # a drop a run, on average


@pytest.mark.parametrize("edge", [0, 1e-12])
@pytest.mark.parametrize("name", ["known-variance", "unknown-variance", "ols"])
def test_a_distance_on_the_radius_stays_and_one_just_past_it_goes(name, edge, effort):
    for seed in range(SEEDS * effort):
        compare(name, seed, "callables" if seed % 3 else "table", seed % 2, edge)


@pytest.mark.parametrize("edge", [0, 1e-12])
@pytest.mark.parametrize("name", ["known-variance", "unknown-variance", "ols"])
@pytest.mark.parametrize("table", [[0, 1], [0, 0.5, 1], [0.5, 0, 1], [0, 1, 1 + 1e-11, 0.25]])
def test_a_bound_that_is_tight_hides_no_drop(table, name, edge):
    kind, values = narrowed(name, 1 / 2, edge), [[[value]] for value in table]
    fast, plain = (build(kind, values, 1, 0.5, 1 / 16) for _ in "12")
    plain.plain()
    while len(plain.confidence_set) == len(table):
        for learner in (fast, plain):
            learner.update(0, 0, table[0])
        assert fast.confidence_set == plain.confidence_set


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("name", LEARNERS)
def test_an_essence_is_equal_only_if_the_sums_are(name, form):
    """Exact coverage merges the states whose essences are equal."""
    run, merged = Run(name, 0, None), {}
    run.kind, run.table[:, 2, 0] = LEARNERS[name], 0
    run.features[2, 0] = 0  # a point of width 0
    moves = [(0, 0, run.table[f, 0, 0] + run.bound / 8) for f in (0, 1)]
    moves += [(1, 0, run.table[0, 1, 0]), (2, 0, 0.0), (2, 0, run.bound / 2)]
    for path in product(moves, repeat=2):
        learner = run.learner(form)
        for x, action, reward in path:
            learner.record(run.features[x] if form == "linear" else x, action, reward)
        essence, state = learner.essence(), sums(learner).round(9).tolist()
        assert merged.setdefault(essence, state) == state
    assert len(merged) < len(moves) ** 2
