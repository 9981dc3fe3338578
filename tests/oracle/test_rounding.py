"""Exactly where rounding stops being an excuse, on traces of a few lines."""

import math

import numpy as np
import pytest
from msgspec.structs import replace

from sools.formats.trace import Round, as_header
from sools.oracle.judge import Judge
from sools.oracle.verdict import Undecided
from tests.oracle.traces import (
    PRINTERS,
    header,
    judged,
    outcome,
    piped,
    played,
    printed,
    without,
)


@pytest.mark.parametrize(
    ("values", "width", "expected"),
    [
        ((0, 2 / 3), 0.666667, "undecided"),  # only the width was rounded
        ((0, 2 / 3), 0.666668, "violation"),
        ((0, 0.5 + 1e-7 / 3), 0.5, "undecided"),
        ((0, 0.5 + 1e-5 / 3), 0.5, "violation"),
        ((0.142857, 0.666667), 2 / 3 - 1 / 7, "undecided"),  # only the values were
        ((0.142857, 0.666667), 2 / 3 - 1 / 7 + 2e-6, "violation"),
        ((0.143, 0.667), 0.525, "undecided"),
        ((0.143, 0.667), 0.526, "violation"),
        ((0.143, 0.667), 0.52402, "violation"),  # this writer does not stop at three digits
        ((0.1, 0.7), 0.61, "violation"),  # these were typed
        ((0.015625, 0.75), 0.734375 + 2**-24 + 2**-45, "violation"),
        ((0.015625, 0.75), 0.734375 + 2**-24, "undecided"),
        ((0.015625, 0.75), 0.734375 + 2**-21, "violation"),
        ((1000.14, 1000.67), 0.521, "undecided"),  # an offset takes up the digits
        ((1000.14, 1000.67), 0.511, "violation"),
    ],
)
def test_what_the_digits_explain_of_a_width(values, width, expected):
    assert (
        outcome([header([[[value]] for value in values]), played(values[0], width=width)])
        == expected
    )


@pytest.mark.parametrize(("rival", "expected"), [(0.666668, "undecided"), (0.66667, "violation")])
def test_what_the_digits_explain_of_a_choice(rival, expected):
    assert outcome([header([[[0.666667, rival]]]), played(0)]) == expected


def on_the_radius(gap, excess, delta_digits):
    """Function 1 is kept in round 4, with its distance over the radius by a relative `excess`."""
    delta = float(f"{4 / math.exp(3 * gap**2 / (1 + excess)):.{delta_digits}g}")
    return [header([[[0]], [[gap]]], delta=delta), *4 * [played(0)]]


def test_what_the_digits_explain_of_a_distance():
    assert outcome(on_the_radius(0.857143, 2e-6, 8)) == "undecided"
    assert outcome(on_the_radius(0.857143, 2e-5, 8)) == "violation"
    assert outcome(on_the_radius(0.857143, 2e-6, 17)) == "violation"  # this header is in full
    assert outcome(on_the_radius(0.875, 2e-6, 8)) == "violation"


@pytest.mark.parametrize(("reward", "expected"), [(0.499999, "undecided"), (0.49999, "violation")])
def test_what_the_digits_explain_of_a_centre(reward, expected):
    lines = [
        header([[[0]], [[1]]]),
        played(0.500001),
        played(reward - 1e-6 + 1e-22),
        played(0.500001, 0),
    ]
    assert outcome(printed(lines, PRINTERS["%g"])) == expected


@pytest.mark.parametrize("judge", [judged, piped])
def test_an_unreported_step_that_rounding_could_change_is_no_ground_for_blame(judge):
    first, *rounds = on_the_radius(0.857143, 2e-6, 8)
    lines = [first, *without("eliminated", rounds), played(0, width=0.857143)]
    with pytest.raises(Undecided, match=r'drops of round 4, which went unreported. Record "elim'):
        judge(lines)
    assert outcome([on_the_radius(0.857143, 2e-5, 8)[0], *lines[1:]], judge=judge) == "violation"


def by_a_threshold(low, high, width, *last, bound=1):
    """Level 1 drops function 1 in round 8 if it admits the rounds, whose width is about B/2."""
    first = header([[[low]], [[high]]], bound=bound, delta=0.5)
    return [first, *7 * [played(low, width=width)], played(low, *last, width=0 if last else width)]


def test_a_width_in_exact_decimals_on_a_threshold_is_named():
    lines = by_a_threshold(0.6, 1.1, 1.1 - 0.6, 1)
    lines.insert(1, played(0.6, context=1, width=0.25))
    lines[0]["values"] = [[[0.6], [0.5]], [[1.1], [0.75]]]
    assert (
        "In round 2 the width 0.5000000000000001 was on the threshold 0.5"
        in judged(lines).violation.describe()
    )
    assert "In round 1 the width 0.25 was on" in judged(lines).violation.hints[0]
    with pytest.raises(Undecided, match=r'threshold that round 1.s width was on. Record "width"'):
        judged(without("width", by_a_threshold(0.6, 1.1, 0, 1)))
    assert outcome(without("width", by_a_threshold(0.5, 1, 0))) == "violation"
    assert judged(by_a_threshold(0, 0.51, 0.51, 1)).violation.hints == []


def test_a_width_whose_digits_hide_its_side_of_a_threshold():
    assert outcome(by_a_threshold(0.6, 1.1, 0.5, 1)) == "ok"
    with pytest.raises(Undecided, match=r"round 8.*threshold that round 1's width was on"):
        judged(by_a_threshold(0.6, 1.1, 0.5))
    assert outcome(by_a_threshold(0.5, 1, 0.5)) == "violation"
    # Level 0 admits these rounds on either side, so they excuse nothing there.
    assert outcome([*by_a_threshold(0.6, 1.1, 0.5), *2 * [played(0.6, width=0.5)]]) == "violation"


def test_in_single_precision_the_bound_need_not_be_a_power_of_two():
    half = float(np.float32(0.15))
    assert half > 0.15
    assert outcome(by_a_threshold(0, half, half, 1, bound=0.3), 1e-4) == "ok"
    assert outcome(by_a_threshold(0, half, half, bound=0.3), 1e-4) == "undecided"
    assert outcome(by_a_threshold(0, half, half, bound=0.3)) == "ok"
    assert outcome(by_a_threshold(0, half, half, 1, bound=0.3)) == "undecided"


@pytest.mark.parametrize(
    ("lines", "tolerance", "expected"),
    [
        ([header([[[0]], [[1.00005]]]), played(0)], 1e-4, "ok"),
        ([header([[[0]]]), played(1.00005)], 1e-4, "ok"),
        ([header([[[0]], [[0.333334]]], bound=0.333333), played(0)], 1e-9, "undecided"),
        ([header([[[0.333333]]]), played(1.33334)], 1e-9, "undecided"),
        ([header([[[0]], [[0.333334]]], bound=0.333333), played(0, 1)], 1e-9, "violation"),
        ([header([[[0]], [[1.0004]]]), played(0)], 1e-4, None),
        ([header([[[0]]]), played(1.0004)], 1e-4, None),
    ],
)
def test_the_tolerance_and_the_digits_apply_to_the_bound(lines, tolerance, expected):
    if expected:
        assert outcome(lines, tolerance) == expected
    else:
        with pytest.raises(ValueError, match="beyond the bound"):
            judged(lines, tolerance)


def test_the_digits_of_weights_and_features_count():
    first = without("values", [header([], weights=[[0, 0], [1 / 3, 1 / 7]])])[0]
    for error, expected in (0, "undecided"), (3e-4, "violation"):
        line = played(0, features=[[200 / 3, -1100 / 7]], width=1100 / 49 - 200 / 9 + 10 * error)
        assert outcome(printed([first, line], PRINTERS["%g"])) == expected


def test_the_digits_of_a_width_do_not_excuse_a_choice():
    lines = [header([[[0, 0]], [[0.125, 0.125 + 2**-22]]]), played(0, action=1, width=0.125)]
    assert (outcome(lines), outcome([*lines, played(0)])) == ("undecided", "violation")


def test_the_excuse_for_passing_the_bound_scales_with_it():
    first = header([[[0]], [[3333.34]]], bound=3333.33)
    with pytest.raises(Undecided, match="cannot judge round 1,"):
        judged([first, played(0)])
    with pytest.raises(ValueError, match="beyond the bound"):
        judged([first | {"values": [[[0]], [[3333.39]]]}, played(0)])


def test_a_function_that_rounding_excuses_is_not_the_one_blamed():
    first, *rounds = on_the_radius(0.857143, 2e-6, 8)
    first |= {"values": [[[0]], [[0.857143]], [[0.9]]], "delta": first["delta"] * 1.5}
    assert judged([first, *rounds]).violation.numbers["function"] == 2


def test_the_first_stray_is_named_only_if_the_strays_are_needed():
    first, *rounds = by_a_threshold(0.6, 1.1, 0.5)
    first["values"] = [[[0.6], [0.5]], [[1.1], [0.75]]]
    with pytest.raises(Undecided, match="round 1's width"):
        judged([first, played(0.5, context=1, width=0.25), *rounds])
    first, *rounds = on_the_radius(0.857143, 2e-6, 8)
    first["values"] = [[[0], [0]], [[0.857143], [0.000244141]]]
    with pytest.raises(Undecided, match="too few digits"):
        judged([first, played(0, context=1, width=0.000244141), *rounds])


def test_a_stray_is_noted_with_its_error_and_samples_are_bounded(monkeypatch):
    monkeypatch.setattr("sools.oracle.judge.SAMPLE", 3)
    judge = Judge(as_header(without("values", [header([], weights=[[1], [2]], bound=8)])[0]))
    for t in range(16):
        width = 2 + t / 8
        line = Round(None, 0, 3 + t / 8, [], width=width + (t > 5) * 2**-40, features=[[width]])
        judge.judge(replace(line, lazy=True))
        assert len(judge._rounding.widths) == (min(t + 1, 3) if t <= 5 else min(t - 2, 6))
    assert (len(judge._rounding.rewards), len(judge._rounding.features)) == (3, 3)
    assert judge._rounding.strays == {2: (1, 4, 1, 4)}


def test_a_threshold_could_explain_a_wrong_width_only_through_an_unreported_step():
    lines = [header([[[0]], [[0.5]]]), played(0, width=0.5), played(0, width=0.25)]
    assert judged(lines).violation.hints == []
    assert "In round 1 the width 0.5" in judged(without("eliminated", lines)).violation.hints[0]


@pytest.mark.parametrize("decimals", [6, 10])
def test_a_width_with_fixed_decimals_is_not_blamed_under_a_small_bound(decimals):
    width = 1e-6 / 3
    first = header([[[0]], [[width]]], bound=1e-6)
    with pytest.raises(Undecided, match="too few digits"):
        judged([first, played(0, width=round(width, decimals))])
    wrong = round(width + 2 * 10**-decimals, decimals)
    assert judged([first, played(0, width=wrong)]).violation.rule == "width"
