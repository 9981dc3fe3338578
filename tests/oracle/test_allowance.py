"""Each allowance against the worst case that it must cover, and what digits show of the errors."""

import math

import pytest

import sools
from sools.formats.trace import as_header
from sools.oracle.allowance import Allowance, Stray
from sools.oracle.rounding import Rounding, spelling
from tests.oracle.traces import header, without

B, ROUNDS, TINY = 4, 9, 1e-300  # an `operation` of TINY turns on the terms for rounding
SINGLE, DOUBLE = 2.0**-24, 2.0**-53


def exactly(expected):
    return pytest.approx(expected, rel=1e-6, abs=0)


def learner_after(kind=sools.paper.UnknownVariance, **settings):
    """Its centre misses each reward by 1/2, and every width is 3, in the band of level 1."""
    learner = kind([[[0]], [[3]]], B, **settings)
    for _ in range(ROUNDS):
        learner.record(0, 0, 0.5)
    return learner, learner.ball(1)


def test_only_the_tolerance_passes():
    (learner, ball), allowance = learner_after(), Allowance(0.01)
    assert not any(allowance[1:])
    assert allowance.on_gap(B) == exactly(0.01 * B)
    assert allowance.on_tie(learner, ball) == exactly(0.01 * (B**2 + ROUNDS / 4))
    assert allowance.on_distance(learner, ball) == exactly(0.01 * (B**2 + ball.radius))
    assert allowance.on_wealth(learner) == exactly(1)
    assert allowance.on_distance(learner, ball._replace(radius=math.inf)) == 0


def test_errors_in_the_inputs_are_covered_exactly():
    (learner, ball), allowance = learner_after(), Allowance(0, TINY, value=0.01, reward=0.03)
    worst = ROUNDS * (0.54**2 - 0.5**2)  # of a loss
    assert allowance.on_gap(B) == exactly(0.02)
    assert allowance.on_tie(learner, ball) == exactly(2 * worst)
    gap = math.sqrt(ball.radius / ROUNDS)  # of a function on the radius
    low, high = (learner.rules.radius(1, 10, ball.least_loss + dW, 0) for dW in (-worst, worst))
    moved = ROUNDS * (gap + 0.02) ** 2 - ball.radius
    assert allowance.on_distance(learner, ball) == exactly(moved + high - low)
    assert allowance.on_wealth(learner) == exactly((100 + 8 * 10) * 0.04 / B)


def test_a_radius_that_falls_with_the_loss_moves_as_much():
    class Falling(sools.paper.UnknownVariance.definition):
        def radius(self, i, t, W, variance):
            return 100 - W

    learner, ball = learner_after(type("Learner", (sools.Learner,), {"definition": Falling}))
    worst = ROUNDS * (0.53**2 - 0.5**2)
    assert Allowance(0, TINY, reward=0.03).on_distance(learner, ball) == exactly(2 * worst)


def test_each_operation_adds_its_relative_error():
    (learner, ball), allowance = learner_after(sools.KnownVariance, variance=1), Allowance(0, 0.01)
    ball = learner.ball(0)
    assert allowance.on_gap(B) == exactly(0.01 * B)
    assert allowance.on_tie(learner, ball) == exactly(2 * (ROUNDS + 8) * 0.01 * ball.least_loss)
    assert allowance.on_distance(learner, ball) == exactly((ROUNDS + 8) * 0.01 * ball.radius)
    assert allowance.on_wealth(learner) == exactly((100 + 10**2 / 8) * 0.01)


@pytest.mark.parametrize(("error", "span"), [(0.25, 0.5), (3, 4)])
def test_the_radius_moves_with_the_settings(error, span):
    learner, _ = learner_after(sools.KnownVariance, variance=1)
    ball, allowance = learner.ball(0), Allowance(0, TINY, 0.01, variance=error)
    moved = 9 * span * learner.rules.L(0, 10) + 2 * 0.01 * ball.radius
    assert allowance.on_distance(learner, ball) == exactly(moved)
    assert allowance.on_wealth(learner) == exactly((100 + 8 * 10) * 0.01)


def test_an_estimated_variance_moves_with_the_inputs():
    learner, _ = learner_after(sools.EstimatedVariance)
    allowance = Allowance(0, TINY, value=0.01, reward=0.03, variance=5)
    worst = (math.sqrt(learner.variance) + 2 * 0.04) ** 2 - learner.variance
    moved = 9 * 2 * worst * learner.rules.L(1, 10)
    assert allowance.on_distance(learner, learner.ball(1)) == exactly(moved)  # it has no rounds


def test_strays_count_at_the_levels_on_each_side_of_their_threshold():
    stray = Stray(7).adding(2, 5).adding(3, 1)
    assert stray == (7, 4 + 9, 25 + 1, (25 - 3**2 + 4) + 6)
    (learner, _), allowance = learner_after(), Allowance(0, TINY, strays=((B / 2, stray),))
    assert [round(allowance.on_tie(learner, ball)) for ball in learner.balls()] == [26, 26, 0, 0]
    low, high = (learner.rules.radius(1, 10, W, 0) for W in (0, ROUNDS / 4 + 26))
    assert allowance.on_distance(learner, learner.ball(1)) == exactly(13 + high - low)


@pytest.mark.parametrize(
    ("number", "digits", "binary", "single"),
    [
        (0.0, 0, True, True),
        (-0.375, 3, True, True),
        (999.0, 3, True, True),
        (1000.0, 1, False, True),
        (-1001.0, 4, False, True),  # as four digits of 1000.7
        (-786432.0, 6, True, True),
        (1992.0, 4, True, True),
        (1874.0, 4, True, True),
        (0.1000000014901163, 16, False, False),
        (0.7500003576278688, 16, False, False),
        (0.1, 1, False, True),
        (0.10000001, 8, False, True),
        (0.10000002, 8, False, True),
        (0.100000003, 9, False, False),
        (0.10000000149011612, 17, False, True),
        (0.1000000014901162, 16, False, False),
        (0.100000001490116, 15, False, True),
        (0.750000417232513, 15, False, True),
        (2.0**126, 16, False, True),
        (1e38, 1, False, False),
        (-1e39, 1, False, False),
    ],
)
def test_what_a_number_shows(number, digits, binary, single):
    spelt = spelling(number)
    assert (spelt.digits, spelt.binary, spelt.single) == (digits, binary, single)


def rounding_of(values, rewards=(), widths=(), features=(), inexact=False, tolerance=0, **settings):
    first = header([[[value]] for value in values], **{"delta": 0.5} | settings)
    if features:
        first = without("values", [first | {"weights": [values]}])[0]
    rounding = Rounding(as_header(first), as_header(first).functions(), tolerance)
    rounding.allowance()  # which must not go stale
    rounding.rewards, rounding.widths = set(rewards), set(widths)
    rounding.features, rounding.inexact = set(features), inexact
    return rounding


SIX, FULL = 0.123457, 1 / 3


@pytest.mark.parametrize(
    ("given", "printing"),
    [
        ({"values": [0.12, 0.734375]}, {}),  # typed, and binary
        ({"values": [0.123]}, {"value": 5e-4, "setting": 5e-4, "variance": 5e-4}),
        ({"values": [0.123], "rewards": [FULL]}, {}),
        ({"values": [SIX], "rewards": [FULL]}, {"value": 5e-7, "setting": 5e-7, "variance": 5e-7}),
        ({"values": [0.12345], "rewards": [FULL]}, {}),
        (
            {"values": [0.123], "widths": [2**-5]},
            {"value": 5e-5, "setting": 5e-6, "variance": 5e-6},
        ),
        ({"values": [SIX, -12.3457], "variance": 2**-9}, {"value": 5e-5}),
        (
            {"values": [0.000123], "bound": 4},
            {"value": 5e-7, "setting": 5e-7 / 4, "variance": 5e-7},
        ),
        ({"values": [SIX], "delta": 1e-9}, {"value": 5e-7, "setting": 5e-6}),
        ({"values": [0.1234567], "constant": 2e-9}, {"value": 5e-8, "setting": 2.5e-7}),
        ({"values": [0.5], "variance": 0.0833333}, {"setting": 5e-8 / 0.0833333}),
        ({"values": [SIX], "delta": FULL}, {}),
        (
            {"values": [SIX], "delta": FULL, "widths": [FULL], "inexact": True},
            {"value": 5e-7, "setting": 1.5e-16},
        ),
        ({"values": [0], "rewards": [-1.23457, 0.5]}, {"reward": 5e-6}),
        ({"values": [0], "rewards": [0.123456789012345]}, {"reward": 5e-16}),
        ({"values": [0], "widths": [SIX]}, {}),
        ({"values": [SIX], "delta": 2**-6}, {"value": 5e-7, "setting": 5e-7, "variance": 5e-7}),
        ({"values": [0], "rewards": [0.000123], "widths": [0.015625]}, {"reward": 5e-7}),
        ({"values": [0], "widths": [0.0, 0.5], "inexact": True}, {"width": 5e-7}),
        ({"values": [0.123], "delta": 1e-9}, {"value": 5e-4, "setting": 5e-6}),
        ({"values": [0], "widths": [0.123], "inexact": True}, {"width": 5e-4}),
        ({"values": [0], "widths": [0.5, 0.015625], "inexact": True}, {"width": 5e-7}),
        ({"values": [0], "widths": [0.5, 0.00390625], "inexact": True}, {"width": 5e-7}),
        ({"values": [0], "widths": [0.5, 0.001953125], "inexact": True}, {}),
        ({"values": [0], "widths": [0.0], "inexact": True}, {}),
        ({"values": [2, -4], "features": [SIX]}, {"value": 2 * 4 * 5e-7}),
        ({"values": [SIX, 0], "features": [3.0], "delta": 2**-9}, {"value": 2 * 3 * 5e-7}),
    ],
)
def test_what_printing_could_have_lost(given, printing, monkeypatch):
    monkeypatch.setattr("sools.oracle.rounding.SINGLE", 0)
    monkeypatch.setattr("sools.oracle.rounding.DOUBLE", 0)
    rounding = rounding_of(**given)
    assert {key: x for key, x in rounding.allowance()._asdict().items() if x} == exactly(printing)
    assert ("too few digits" in rounding.cause()) == bool(printing)


THIRD = 0.3333333432674408  # in single precision


@pytest.mark.parametrize(
    ("given", "operation", "cause"),
    [
        ({"values": [0.5], "rewards": [0.1]}, DOUBLE, "accumulated"),
        ({"values": [0.5], "tolerance": 1e-7}, SINGLE, "accumulated"),
        ({"values": [0.5], "tolerance": 9e-8}, DOUBLE, "accumulated"),
        ({"values": [THIRD], "rewards": [-2.0]}, SINGLE, "in single precision"),
        ({"values": [THIRD], "widths": [FULL]}, DOUBLE, "accumulated"),
        ({"values": [THIRD], "rewards": [FULL]}, DOUBLE, "accumulated"),
        ({"values": [THIRD], "delta": FULL}, DOUBLE, "accumulated"),
        ({"values": [-FULL], "widths": [THIRD], "inexact": True}, SINGLE, "in single precision"),
        ({"values": [THIRD], "widths": [FULL], "inexact": True}, DOUBLE, "accumulated"),
    ],
)
def test_the_precision_that_a_program_may_have_used(given, operation, cause):
    rounding = rounding_of(**given)
    allowance, rewards = rounding.allowance(), given.get("rewards", [0])
    assert (allowance.operation, cause in rounding.cause()) == (operation, True)
    assert allowance.value == exactly(operation * abs(given["values"][0]))
    assert allowance.reward == exactly(operation * abs(rewards[0]))


@pytest.mark.parametrize(
    ("given", "count"),
    [
        ({"values": [0.5], "widths": [0.5]}, False),
        ({"values": [SIX], "widths": [0.5]}, True),
        ({"values": [0.5], "widths": [2**-9], "inexact": True}, True),
        ({"values": [SIX], "widths": [FULL], "inexact": True}, False),
    ],
)
def test_strays_count_only_if_the_widths_may_have_been_rounded(given, count):
    rounding = rounding_of(**given)
    rounding.strays[0.5] = Stray(1)
    assert bool(rounding.allowance().strays) == count


def test_a_width_is_blurred_by_the_tolerance_and_by_its_two_values():
    assert rounding_of([SIX], tolerance=1e-8, bound=4).blur == exactly(4e-8 + 1e-6)


def test_zero_is_printed_with_no_decimals():
    assert spelling(0.0).error() == 0.5


def test_the_estimate_is_kept_until_there_is_new_evidence():
    rounding = rounding_of([SIX], widths=[FULL])
    assert rounding.allowance() is rounding.allowance()


def test_a_dot_product_rounds_once_a_term():
    allowance = rounding_of([0.5, -2], features=[4.0]).allowance()
    assert allowance.value == exactly(2 * (2 + 1) * DOUBLE * 2 * 4)


@pytest.mark.parametrize("extreme", [-SIX, 1 + SIX])
def test_a_large_table_is_sampled_with_its_extremes(extreme):
    values = [f / 1024 for f in range(1000)]
    values[1] = extreme
    assert extreme in rounding_of(values).values
    assert rounding_of(values).values == {*values[::15], extreme, max(values)}
