"""One run: its contexts, its draws, and which learners it suits."""

from dataclasses import replace
from fractions import Fraction
from functools import partial

import numpy as np
import pytest

from sools import Betting, KnownVariance, OptimisticLeastSquares
from sools.core.learners import LEARNERS
from sools.simulation import Experiment, Greedy, Outcome, Uniform, built_in, simulate

SMALL = Experiment(built_in("sphere", functions=40, contexts=4), sigma=0.05, horizon=1200)


class DropsAll(KnownVariance):
    def rejected(self):
        return list(self.confidence_set) if self.round == 8 else []


def test_cyclic_contexts_take_turns():
    run = simulate(replace(SMALL, contexts="cyclic"), Betting)
    assert run.contexts.tolist() == [0, 1, 2, 3] * 300


def test_iid_contexts_are_uniform_and_independent():
    contexts = simulate(SMALL, Betting).contexts
    pairs = np.bincount(4 * contexts[::2] + contexts[1::2], minlength=16)
    assert np.abs(pairs - 600 / 16).max() < 5 * np.sqrt(600 / 16)


def test_the_adversary_offers_the_widest_context():
    run = simulate(replace(SMALL, contexts="adversarial", horizon=300), KnownVariance)
    learner = SMALL.learner(KnownVariance)
    for context, action, reward in zip(run.contexts, run.actions, run.rewards, strict=True):
        widths = [learner.width(x, learner.act(x)) for x in range(4)]
        assert widths[context] == max(widths) and action == learner.act(context)
        learner.update(context, action, reward)
    assert len(set(run.contexts)) > 1


def test_learners_share_the_draws_of_a_run_and_a_longer_run_extends_a_shorter():
    def draws(experiment, kind, number):
        run = simulate(experiment, kind, number)
        noise = run.rewards - experiment.instance.means[run.contexts, run.actions]
        return list(zip(run.contexts.tolist(), (noise > 0).tolist(), strict=True))

    first = draws(SMALL, Betting, 0)
    assert draws(SMALL, OptimisticLeastSquares, 0) == first
    assert draws(replace(SMALL, horizon=1100), Betting, 0) == first[:1100]
    others = [first, draws(SMALL, Betting, 1), draws(replace(SMALL, seed=1), Betting, 0)]
    assert len(set(map(tuple, others))) == 3


def test_a_seed_gives_these_draws_in_every_version():
    run = simulate(replace(SMALL, horizon=8), Betting)
    assert (SMALL.instance.truth, run.contexts.tolist()) == (30, [1, 2, 1, 1, 1, 2, 0, 0])
    assert run.rewards[:3] == pytest.approx([0.4490896499, 0.3242241741, 0.3490896499], abs=1e-9)


def test_uniform_play_has_the_average_regret_and_draws_of_its_own():
    means, run = SMALL.instance.means, simulate(SMALL, Uniform)
    assert run.regrets().mean() == pytest.approx(
        (means.max(axis=1) - means.mean(axis=1)).mean(), 0.1
    )
    assert (run.actions == simulate(SMALL, Uniform).actions).all()
    assert (run.actions != simulate(SMALL, Uniform, 1).actions).any()


def test_greedy_play_follows_the_least_squares_fit():
    run, values = simulate(replace(SMALL, horizon=50), Greedy), SMALL.instance.table.values
    losses = np.square(values[:, run.contexts, run.actions] - run.rewards)
    for t in range(1, 50):
        fit = losses[:, :t].sum(axis=1).argmin()
        assert run.actions[t] == values[fit, run.contexts[t]].argmax()
    tiny = Experiment(built_in("tiny"), horizon=1)
    assert {simulate(tiny, Greedy, number).actions[0] for number in range(30)} == {0, 1, 2, 3}


def test_an_empty_set_ends_the_run_and_its_curves_stand_still():
    told = []
    run = simulate(SMALL, DropsAll, progress=told.append)
    assert run.rounds == 7 and sum(told) == SMALL.horizon
    outcome = Outcome.of(run, SMALL.horizon)
    curves, late = outcome.curves, outcome.curves.rounds > 7
    assert (outcome.survivors, outcome.truth_survived, curves.rounds[-1]) == (0, False, 1200)
    assert curves.regret[late] == pytest.approx(run.regrets().sum())
    assert not curves.survivors[late].any() and not curves.widest[late].any()


@pytest.mark.parametrize(
    ("changes", "broken"),
    [
        ({}, []),
        ({"noise": "skewed", "variance": 0.0025}, []),
        ({"variance": 0.002}, ["known-variance"]),
        ({"noise": "bursts"}, ["estimated-variance"]),
        ({"noise": "bursts", "sigma": 0}, []),
        ({"noise": "by-action", "variance": 0.0025}, ["known-variance", "estimated-variance"]),
    ],
)
def test_the_experiment_knows_whose_assumption_it_breaks(changes, broken):
    experiment = replace(SMALL, **changes)
    found = [name for name, kind in LEARNERS.items() if experiment.broken_assumption(kind)]
    assert found == [f"paper-{name}" for name in broken] + broken


def test_sigma_is_by_default_a_fiftieth_of_the_bound_as_on_the_command_line():
    assert Experiment(SMALL.instance).sigma == 0.01
    assert Experiment(replace(SMALL.instance, bound=2)).sigma == 0.04


def test_an_instances_name_is_no_instance():
    with pytest.raises(TypeError, match="built_in"):
        Experiment("tiny")


def test_known_variance_is_told_the_largest_variance():
    learner = replace(SMALL, noise="bursts").learner(KnownVariance)
    assert learner.variance == pytest.approx(16 * 0.05**2)


@pytest.mark.parametrize(
    "changes",
    [
        {"contexts": "random"},
        {"horizon": 0},
        {"horizon": 10**8},
        {"seed": -1},
        {"delta": 0},
        {"variance": -1},
        {"constant": 0},
    ],
)
def test_a_bad_experiment_is_refused(changes):
    with pytest.raises(ValueError, match=next(iter(changes))):
        replace(SMALL, **changes)


def test_a_partials_keywords_win_over_the_experiments():
    learner = SMALL.learner(partial(KnownVariance, bound=2, delta=0.5, variance=0.25))
    assert (learner.bound, learner.delta, learner.variance) == (2, 0.5, 0.25)


def test_settings_may_be_of_any_numeric_type():
    numbers = dict.fromkeys(["sigma", "delta", "variance", "constant"], Fraction(1, 4))
    assert replace(SMALL, sieve=np.True_, **numbers).describe()[1] == (
        "two-point noise (sigma 0.25), T = 1,200, delta = 0.25, seed 0, sieved, "
        "variance 0.25, constant 0.25"
    )


def test_bernoulli_noise_beyond_the_bound_does_not_blame_sigma():
    with pytest.raises(ValueError, match=r"beyond the bound 0\.5: raise the bound"):
        replace(SMALL, noise="bernoulli")
