"""What the theorems assume is true of real runs, so it is consistent, and about these learners."""

import random
from dataclasses import fields

import pytest

from proofs_check import setting, statements
from proofs_check.model import model
from sools.core.learners import LEARNERS
from sools.definition import paper, tight, wealth
from sools.definition.notation import Ball
from sools.theory import bounds
from sools.theory.eluder.definition import dimension_by_definition
from tests.proofs.worlds import POINTS, World, compiled

OF_THE_WHOLE_TREE = {"noise has mean 0 given the past"}


def instance(kind, seed, variance):
    rng = random.Random(seed)
    B = rng.choice([0.5, 1.0, 4.0])
    table = [[B * rng.randrange(9) / 8 for _ in range(POINTS)] for _ in range(4)]
    table += [[0.0] * POINTS, [B] * POINTS]
    given = (
        {"variance": variance * B**2} if "variance" in {each.name for each in fields(kind)} else {}
    )
    return kind(len(table), B, rng.choice([0.3, 0.9]), **given), table, rng.randrange(5)


def skewed(B):
    return [(B, 0.2), (-B / 4, 0.8)]  # of mean 0 and variance B²/4


def full_tree(kind, seed, **options):
    rules, table, truth = instance(kind, seed, 1 / 4)
    return World(rules, table, truth, 4, lambda t: skewed(rules.B), **options)


def long_tree(kind, seed, **options):
    """Long enough to drop functions. It has noise in two rounds, if the learner allows that."""
    noisy = () if kind.assumption else (3, 20)
    rules, table, truth = instance(kind, seed, 0)
    return World(
        rules,
        table,
        truth,
        160,
        lambda t: skewed(rules.B) if t in noisy else [(0.0, 1.0)],
        **options,
    )


def noisy_path(kind, seed, **options):
    """One path of a tree that is too large to list."""
    (rules, table, truth), rng = instance(kind, seed, 1 / 16), random.Random(seed)
    return World(
        rules, table, truth, 160, lambda t: [(rng.choice([-1, 1]) * rules.B / 4, 1.0)], **options
    )


def verdicts(kind, world, action=setting.OPTIMISM, count=60):
    """The names of the assumptions whose premises were met, and of those found false."""
    met, false = set(), set()
    for each in model(kind).assumed | {action}:
        name = setting.NAMES[each]
        for premise, holds in world.trials(each.formula, count, name):
            met |= {name} if premise else set()
            false |= set() if holds else {name}
    return met, false


@pytest.mark.parametrize("name", LEARNERS)
def test_every_assumption_holds_of_real_runs(name, effort):
    kind, exercised, dropped = LEARNERS[name].definition, set(), 0
    for seed in range(effort):
        for build, sieved in (full_tree, False), (long_tree, False), (noisy_path, True):
            world = build(kind, seed, sieved=sieved)
            met, false = verdicts(kind, world, setting.SIEVE if sieved else setting.OPTIMISM)
            assert false <= (OF_THE_WHOLE_TREE if build is noisy_path else set())
            exercised |= met
            dropped += len(world.table) - len(world.paths[0].loop.G)
    everything = model(kind).assumed | {setting.OPTIMISM, setting.SIEVE}
    assert exercised == {setting.NAMES[each] for each in everything}
    assert dropped


def test_the_wealth_in_the_proofs_is_the_wealth_that_runs():
    world, log_wealth = noisy_path(tight.Betting, 0), model(tight.Betting).log_wealth
    rounds = world.paths[0].rounds
    assert any(each["exposed"] for each in rounds)
    for t, now in enumerate(rounds):
        for f in {*now["G"], *now["exposed"]}:
            assert compiled(log_wealth(1, f + 1, t))(world, {}) == pytest.approx(
                now["log_wealth"][f]
            )


class NeverShrinks(paper.Loop):
    def shrink(self):
        pass


class DropsEarly(paper.Loop):
    def shrink(self):
        self.G = self.G[:3]


class WorstCentre(paper.Loop):
    def ball(self, i, centre=None):
        return super().ball(i, self.G[-1])


class Pessimist(paper.Loop):
    def act(self, context):
        return 1 - super().act(context)


class HalfWidth(paper.Loop):
    def width(self, values):
        return super().width(values) / 2


@pytest.mark.parametrize(
    ("loop", "assumption"),
    [
        (NeverShrinks, "a function outside a ball goes"),
        (DropsEarly, "a function that passes every test stays"),
        (WorstCentre, "a centre has the least loss"),
        (Pessimist, "the action is optimistic"),
        (HalfWidth, "width"),
    ],
)
def test_another_loop_breaks_an_assumption(loop, assumption):
    world = long_tree(tight.KnownVariance, 0, loop=loop)
    (formula,) = (each.formula for each, name in setting.NAMES.items() if name == assumption)
    assert not all(holds for _, holds in world.trials(formula, 300, 0))


@pytest.mark.parametrize("kind", [paper.KnownVariance, tight.UnknownVariance])
@pytest.mark.parametrize(("factor", "broken"), [(0.9, setting.KEPT), (1.1, setting.DROPPED)])
def test_a_ball_of_another_size_breaks_an_assumption(monkeypatch, kind, factor, broken):
    outside = Ball.outside
    monkeypatch.setattr(
        Ball, "outside", lambda ball: outside(ball._replace(radius=factor * ball.radius))
    )
    assert not all(holds for _, holds in long_tree(kind, 0).trials(broken.formula, 0, 0))


@pytest.mark.parametrize("factor", [0.8, 1.25])
def test_another_limit_on_wealth_breaks_an_assumption(monkeypatch, factor):
    exposed = wealth.exposed
    monkeypatch.setattr(
        wealth,
        "exposed",
        lambda rules, G, logs: exposed(rules, G, [factor * each for each in logs]),
    )
    trials = noisy_path(tight.Betting, 0).trials(model(tight.Betting).wealth.formula, 0, 0)
    assert not all(holds for _, holds in trials)


def test_another_learner_breaks_an_assumption():
    assert verdicts(paper.KnownVariance, full_tree(tight.KnownVariance, 0))[1] == {"radius"}


@pytest.mark.parametrize("name", LEARNERS)
def test_the_proved_bound_is_the_one_computed_on_numbers(name):
    world, kind = full_tree(LEARNERS[name].definition, 0), LEARNERS[name].definition
    rules, T, q, variance = world.rules, world.T, 2, world.rules.B**2 / 4
    d = dimension_by_definition(world.table, rules.tau(q))
    reported = bounds.regret(rules, rules.regret(T, q), T, q, d, variance, T * variance)
    proved, _ = statements.bound(model(kind))
    assert d > 0 and compiled(proved)(world, {"?w": 1}) == pytest.approx(reported)


def test_noise_with_a_mean_breaks_an_assumption():
    rules, table, truth = instance(tight.UnknownVariance, 0, 0)
    world = World(rules, table, truth, 3, lambda t: [(rules.B, 0.5), (-rules.B / 2, 0.5)])
    assert verdicts(tight.UnknownVariance, world)[1] == OF_THE_WHOLE_TREE
