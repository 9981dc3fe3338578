"""Work that is put off is done in time, and does not pile up."""

import pytest

import sools
from sools.definition import tight
from sools.engine import loop


class FallingRules(tight.OptimisticLeastSquares):
    """A radius that falls as fast as steady rules allow."""

    estimates = steady = True

    def radius(self, i, t, W, variance):
        return variance

    def estimate(self, t, V):
        return 7.3 / (t - 1)


class Falling(sools.Learner):
    definition = FallingRules


@pytest.mark.parametrize("visits", range(1, 40, 3))
def test_a_falling_radius_drops_in_its_round_though_the_level_gets_no_data(visits):
    learner = Falling([[[0], [0]], [[1 / 16], [0]]], 1)
    while len(learner.confidence_set) == 2:
        learner.update(int(learner.round > visits), 0, 0.0)
    assert learner.round == int(7.3 * 256 / visits) + 2


@pytest.mark.parametrize("noise", [0, 0.25, 1])
def test_a_bet_that_waits_exposes_a_function_in_its_round(noise):
    fast, plain = (sools.Betting([[[0], [0]], [[0.25], [0]]], 1, 0.5) for _ in "12")
    plain.plain()
    while len(plain.confidence_set) == 2:
        # The noise falls where the functions agree, so it only raises the guess at the variance.
        played = (1, 0, noise) if plain.round <= 10 else (0, 0, -0.25)
        for learner in fast, plain:
            learner.update(*played)
        assert fast.confidence_set == plain.confidence_set


def test_a_function_counts_in_the_estimate_until_it_is_dropped():
    learners = [sools.EstimatedVariance([[[f / 9]] for f in range(10)], 1, 0.9) for _ in "12"]
    for learner in learners[0], learners[1].plain():
        for _ in range(50):
            learner.record(0, 0, 0.0)
        learner.drop([0])
    assert learners[0].variance == pytest.approx(learners[1].variance)


@pytest.mark.parametrize(("as_table", "most"), [(True, 64), (False, 11)])
@pytest.mark.parametrize("kind", [sools.paper.EstimatedVariance, sools.Betting])
def test_few_rounds_wait(kind, as_table, most, monkeypatch):
    monkeypatch.setattr(loop, "LONGEST_WAIT", 64)
    monkeypatch.setattr(loop, "WAITING_VALUES", 60)
    values = [[0, 0, 0], [1e-4, 0, 0]]
    functions = sools.FunctionClass.from_vectorised(lambda x: values, 2, 3)
    learner = kind([[f] for f in values] if as_table else functions, 1)
    engine, waiting = learner._engine, []
    for t in range(900):
        learner.update(0, int(t >= 300), 0.0)
        waiting += [len(part.waiting) for part in engine._parts()]
    assert most - 1 <= max(waiting) < 2 * most


def test_an_essence_holds_the_rounds_that_wait_and_the_estimate():
    def essence(*rewards, kind=sools.EstimatedVariance):
        learner = kind([[[0]], [[1 / 64]]], 1, 0.9)
        for reward in rewards:
            learner.update(0, 0, reward)
        return learner.essence()

    quiet = 40 * [0.0]
    assert len({essence(*quiet, r, kind=sools.OptimisticLeastSquares) for r in (0.0, 0.5)}) == 2
    assert essence(0.5, 0.25) == essence(0.25, 0.5) != essence(0.5, 0.5)
    assert essence(*quiet, 1.0) != essence(1.0, *quiet)  # the same sums, but not the same minimum


def test_a_level_past_the_limit_is_refused():
    class DeepRules(tight.OptimisticLeastSquares):
        def levels(self, t):
            return range(t + 62)

    learner = type("Deep", (sools.Learner,), {"definition": DeepRules})([[[0]]], 1)
    learner.update(0, 0, 0.0)
    with pytest.raises(ValueError, match="level 64 is past the limit of 63"):
        learner.update(0, 0, 0.0)
