"""What the judge notes of widths by a threshold, and of steps that go unreported."""

import pytest

import sools
from sools.oracle import hints, legality
from sools.oracle.hints import Hints
from sools.oracle.verdict import Violation
from tests.oracle.test_allowance import rounding_of

E = 2.0**-30
HALF = 0.15000000596046448  # 0.3 / 2, in single precision


def hints_of(bound=4, tolerance=E, values=(0,)):
    return Hints(rounding_of(values, bound=bound, tolerance=tolerance), bound)


@pytest.mark.parametrize(
    ("width", "stray", "side"),
    [
        (2, True, "not above"),
        (2 + 4 * E, True, "above"),
        (2 - 4 * E, True, "not above"),
        (2 - 5 * E, True, None),
        (2 + 1.9e-5, True, None),
        (2 + 2.1e-5, False, None),
        (2 - 2.1e-5, False, None),
        (4, False, None),  # B is the top of its band, and the cap
        (0, False, None),
    ],
)
@pytest.mark.parametrize("reported", [True, False])
def test_a_width_on_or_by_a_threshold(width, stray, side, reported):
    notes = hints_of()
    assert notes.note_width(3, width, reported, 0) == width
    assert (bool(notes.rounding.strays), width not in notes.clear) == (stray, stray)
    assert notes.rounding.unsure_sides == (bool(side) and not reported and width != 2)
    assert [f"counts as {side} it" in text for text in notes.thresholds.values()] == [True][
        : bool(side)
    ]


def test_at_tolerance_zero_only_an_exact_threshold_is_named():
    notes = hints_of(tolerance=0)
    for width in (0, 2 + 2**-51, 1):
        notes.note_width(1, width, True, 0)
    assert list(notes.thresholds) == [True]


@pytest.mark.parametrize(("error", "worst"), [(1, 3), (-0.5, 1.5), (-1.5, 1.5), (-5, 5)])
def test_a_stray_counts_the_farther_end_of_its_width(error, worst):
    notes = hints_of()
    notes.note_width(1, 2, True, error)
    assert notes.rounding.strays[2].loss == worst**2


@pytest.mark.parametrize(
    ("width", "tolerance", "values", "counted", "unsure"),
    [
        (HALF, 1e-7, [0], 0.15, True),
        (HALF, E, [HALF], HALF, True),
        (HALF, E, [0], HALF, False),
        (0.15, 1e-7, [0], 0.15, False),
        (0.15 + 1e-9, 1e-7, [0], 0.15 + 1e-9, False),
        (0.15000002, 1e-7, [0], 0.15000002, False),
    ],
)
def test_a_threshold_in_single_precision(width, tolerance, values, counted, unsure):
    notes = hints_of(0.3, tolerance, values)
    assert (notes.note_width(1, width, True, 0), notes.rounding.unsure_sides) == (counted, unsure)


def test_few_widths_are_remembered(monkeypatch):
    monkeypatch.setattr(hints, "MOST_REMEMBERED", 2)
    notes = hints_of()
    for width in (3, 3.25, 3.5):
        notes.note_width(1, width, True, 0)
    assert notes.clear == {3, 3.25}


def test_a_threshold_is_named_only_where_it_could_be_the_cause():
    notes = hints_of()
    notes.note_width(1, 2, True, 0)
    for rule, steps_reported, count in ("drop", True, 1), ("width", True, 0), ("width", False, 1):
        assert len(notes.attach(Violation(9, rule, ""), steps_reported).hints) == count


class Overridden(sools.UnknownVariance):
    def radius(self, level):
        return 99


class Unsteady(sools.Learner):
    class definition(sools.UnknownVariance.definition):
        pass


@pytest.mark.parametrize(
    "kind", [sools.UnknownVariance, sools.EstimatedVariance, Overridden, Unsteady]
)
def test_a_level_is_looked_at_again_whenever_it_could_be_in_doubt_anew(kind, monkeypatch):
    learner, notes, looks = kind([[[0]], [[1]], [[1]]], 4), hints_of(), {}
    monkeypatch.setattr(legality, "is_forced", lambda *given: looks.update({t: given[2]}) or True)
    for t in range(1, 15):
        if t != 12:  # which was reported
            notes.note_unreported_step(learner, 0 if t == 8 else 1)
        learner.record(0, 0, 0)
        learner.drop([2] * (t == 10))
    partial = {t: list(looks[t]) for t in looks if looks[t] != learner.rules.levels(t)}
    steady = {4: [], 6: [3], 7: [3], 8: [], 10: [3], 14: [3]}
    assert partial == (steady if kind is sools.UnknownVariance else {})
