import io
import math
import pickle

import numpy as np
import pytest

import sools
from sools.core.learners import LEARNERS
from sools.formats.trace import as_header
from sools.oracle import check_trace, legality
from sools.oracle.judge import Judge
from sools.oracle.verdict import Undecided
from tests.oracle.traces import header, judged, piped, played, stored, text, without

PAIR = [[[0, 0]], [[1, 0.5]]]  # under `header`, function 1 goes in round 3 if rewards are 0
EMPTYING = stored("illegal/never-empty.jsonl")[:15]  # round 15 empties the set
LAST = {"eliminated": [0, 1]}


def broken(lines, *options, **named):
    violation = judged(lines, *options, **named).violation
    return violation and (violation.round, violation.rule)


def test_plain_judges_without_the_engine(monkeypatch):
    monkeypatch.setattr("sools.engine.loop.Engine.rejected", lambda *_: [])
    lines = [header(PAIR), *3 * [played(0)]]
    assert judged(lines).ok
    assert broken(lines, plain=True) == (3, "radius")


@pytest.mark.parametrize("judge", [judged, piped])
@pytest.mark.parametrize("name", ["paper-known-variance", "plain-unknown-variance-1"])
def test_the_twin_is_named_only_if_the_whole_trace_is_legal_under_it(judge, name):
    first, *rounds = stored(f"legal/{name}.jsonl")
    right = first["algorithm"]
    wrong = first | {"algorithm": LEARNERS[right].definition.twin}
    verdict = judge([wrong, *rounds])
    assert (verdict.ok, verdict.twin) == (False, right)
    assert f'"algorithm": "{right}"' in verdict.violation.describe()
    for end in (
        {"width": 9},
        {"action": 99},
        {"width": float(np.float32(rounds[-1]["width"] + 1e-8))},
    ):
        spoilt = judge([wrong, *rounds, rounds[-1] | {"eliminated": []} | end])
        assert (spoilt.twin, spoilt.violation.round) == (None, verdict.violation.round)
        assert "other set of radii" not in spoilt.violation.describe()
    assert judge([wrong, *rounds], reference=LEARNERS[wrong["algorithm"]]).twin is None
    assert judge([first, *rounds]).twin is None


@pytest.mark.parametrize("judge", [judged, piped])
def test_the_twin_must_accept_the_rounds_before_the_violation_and_its_own(judge):
    start = [header(PAIR), played(0), played(0)]
    assert judge([*start, played(0)]).twin == "paper-known-variance"
    assert judge([*start, played(0, 1), played(0, width=0.5)]).twin is None
    assert judge([*start, played(0, 0)]).twin is None


def test_a_violation_gives_the_numbers_that_decide_it():
    violation = judged([header([[[0]], [[1]]]), *3 * [played(0)]]).violation
    radius = pytest.approx(math.log(4 / 0.9))
    numbers = {"function": 1, "level": 0, "centre": 0, "distance": 2, "radius": radius}
    assert violation.numbers == numbers
    assert "round 3 breaks the radius rule: function 1 was kept" in violation.describe()
    assert pickle.loads(pickle.dumps(violation)).as_json() == violation.as_json()


def test_a_wrong_drop_is_shown_against_the_ball_that_came_closest():
    lines = [header([[[0]], [[0.125]], [[0.5]]], "estimated-variance"), played(0), played(0, 2)]
    numbers = judged(lines).violation.numbers
    assert (numbers["function"], numbers["level"], numbers["distance"]) == (2, 0, 0.25)
    assert numbers["variance_estimate"] == 1
    numbers = judged([header(PAIR, "betting"), played(0.25), played(0, 1)]).violation.numbers
    assert (numbers["least_loss"], numbers["k"]) == (0.0625, 0)
    assert numbers["log_wealth_limit"] == pytest.approx(math.log(2 / 0.9))
    edge = 1 - 1 / (1 + math.exp(0))
    assert numbers["log_wealth"] == pytest.approx(math.log1p(edge / (1 + edge) * 0.75))


@pytest.mark.parametrize(
    ("rounds", "rule", "numbers"),
    [
        ([played(0, 1)], "drop", {"function": 1}),
        ([played(0, width=0.999)], "width", {"reported": 0.999, "width": 1}),
        ([played(0, action=1)], "choice", {"choice": 1, "optimistic_values": [1, 0.5]}),
        ([played(0, choice=1)], "choice", {"choice": 1}),
        ([played(0, available=[1])], "choice", {"choice": 0, "available": [1]}),
        ([played(0), played(0), played(0, 1), played(0, 0, 1)], "nesting", {"function": 1}),
        ([played(0), played(0), played(0, 1, lazy=True)], "lazy", {"function": 1}),
        ([played(0), played(0), played(0, eliminated=None)], "radius", {"function": 1}),
        ([played(0, choice=None)], "empty set", {}),
        ([played(0, width=None)], "empty set", {}),
    ],
)
def test_each_rule_can_be_broken(rounds, rule, numbers):
    violation = judged([header(PAIR), *rounds]).violation
    assert (violation.round, violation.rule) == (len(rounds), rule)
    assert violation.numbers.items() >= numbers.items()


@pytest.mark.parametrize(
    ("rounds", "rule"),
    [
        ([LAST], None),
        ([played(0, 1, 0), played(0), {"eliminated": None}, {"choice": None, "width": None}], None),
        ([{"choice": None}, {"context": 1, "action": 0, "reward": 0}], None),
        ([LAST | {"choice": 0}], "empty set"),
        ([LAST | {"width": 0}], "empty set"),
        ([{"context": 1, "action": 0, "reward": 0}], "empty set"),
        ([LAST, played(0), played(0, choice=0)], "empty set"),
        ([LAST, played(0, width=0.0)], "empty set"),
        ([LAST, played(0, 1)], "nesting"),
    ],
)
def test_an_empty_set_has_no_choice_and_no_width_to_the_end(rounds, rule):
    verdict = judged([*EMPTYING, *rounds])
    assert broken([*EMPTYING, *rounds]) == (rule and (14 + len(rounds), rule))
    assert (verdict.reach.rounds, verdict.reach.rounds_after_empty) == (15, len(rounds) - 1)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("nonsense", "not a JSON object"),
        ({}, "lacks context and action and reward"),
        (played(0, context=2), "context 2 is too large"),
        (played(0, action=1), "action 1 is too large"),
        (played(0, available=[0, 0]), "may be a mask"),
        (played(0, 2), "eliminated function 2 is too large"),
        (EMPTYING[0], "a second header"),
    ],
)
def test_lines_after_the_set_empties_must_be_well_formed(line, cause):
    with pytest.raises(ValueError, match=f"line 17: .*{cause}"):
        judged([*EMPTYING, LAST, line])


def test_a_lazy_round_drops_nothing_and_the_next_step_sees_all_the_data():
    lazy = [
        header(PAIR),
        played(0),
        played(0, lazy=True),
        *without("eliminated", 2 * [played(0, lazy=True)]),
    ]
    verdict = judged([*lazy, played(0, 1, lazy=False)])
    assert (verdict.ok, verdict.reach.lazy, verdict.reach.lazy_share) == (True, 3, 0.6)
    assert judged([*lazy, played(0)]).violation.numbers["distance"] == 4
    assert broken([*lazy, played(0, lazy=True, width=0)]) == (5, "width")


def test_an_action_judged_as_the_choice_names_the_key():
    assert 'record "choice"' in judged([header(PAIR), played(0, action=1)]).violation.describe()
    assert judged([header(PAIR), played(0, choice=1)]).violation.hints == []


def test_a_radius_that_overflows_excuses_no_drop():
    assert broken([header([[[0]], [[1]]], variance=1e308), played(0, 1)]) == (1, "drop")


def test_the_choice_and_the_regret_are_judged_among_the_available_actions():
    rounds = [played(0, action=1, available=[1]), played(0, action=1, choice=0)]
    verdict = judged([header(PAIR, truth=1), *rounds])
    assert (verdict.ok, verdict.truth.regret, verdict.truth.lost_in) == (True, 0.5, None)
    with pytest.raises(ValueError, match="line 2: action 1 was played, but is not available"):
        judged([header(PAIR), played(0, action=1, choice=0, available=[0])])


@pytest.mark.parametrize(
    ("dropped", "ok"), [([0], True), ([1], True), ([], False), ([0, 1], False)]
)
def test_either_tied_centre_is_legal_but_not_both(dropped, ok):
    verdict = judged([header([[[0]], [[1]]]), played(0.5), played(0.5), played(0.5, *dropped)])
    assert (verdict.ok, verdict.reach.centre_ties, verdict.reach.by_tolerance) == (ok, ok, 0)


@pytest.mark.parametrize(("dropped", "ok"), [([0], True), ([3], True), ([0, 3], False)])
def test_one_centre_must_explain_all_of_a_levels_drops(dropped, ok):
    # Functions 1 and 2 tie as centres. Each puts only the far end outside its ball.
    settings = header([[[0]], [[0.375]], [[0.625]], [[1]]])
    violation = judged([settings, *6 * [played(0.5)], played(0.5, *dropped)]).violation
    assert (violation is None) == ok
    assert ok or (violation.round, violation.rule, violation.numbers) == (
        7,
        "centre",
        {"functions": [0, 3]},
    )


@pytest.mark.parametrize("limit", ["MOST_BRANCHES", "MOST_TERMS"])
def test_too_many_ties_are_undecided_but_hide_no_later_violation(monkeypatch, limit):
    monkeypatch.setattr(legality, limit, 0)
    lines = [header([[[0]], [[1]]]), played(0.5), played(0.5), played(0.5, 0)]
    with pytest.raises(Undecided, match=r"cannot judge round 3.*tied centres"):
        judged(lines)
    assert broken([*lines, played(0.5, width=1)]) == (4, "width")


# The tolerance is 2^-26, so that single precision is not assumed and every number below is exact.
E = 2.0**-26
SCALES = pytest.mark.parametrize("B", [2.0**-20, 1, 2.0**20])
SIDES = pytest.mark.parametrize(("excess", "ok"), [(15 / 16, True), (17 / 16, False)])


def assert_passes_only_by_tolerance(lines, ok):
    verdict = judged(lines, E)
    assert (verdict.ok, verdict.reach.by_tolerance) == (ok, ok)


@SCALES
@SIDES
@pytest.mark.parametrize("sign", [1, -1])
def test_the_tolerance_on_a_radius_is_as_stated(B, excess, ok, sign):
    radius = (2 + sign * excess * E) / (1 - sign * excess * E)  # |2 − β| = excess · E(1 + β)
    settings = header([[[0]], [[B]]], bound=B, delta=4 / math.exp(radius))
    lines = [settings, played(0), played(0), played(0, *[1] * (sign > 0))]
    assert_passes_only_by_tolerance(lines, ok)


@SCALES
@SIDES
def test_the_tolerance_on_a_tie_of_centres_is_as_stated(B, excess, ok):
    reward = B * (0.5 - excess * E * 1.5 / 4)  # the losses, near B²/2, differ by excess · E(B² + W)
    lines = [header([[[0]], [[B]]], bound=B), played(reward), played(reward), played(0, 0)]
    assert_passes_only_by_tolerance(lines, ok)


@SCALES
@SIDES
def test_the_tolerance_on_a_choice_and_a_width_is_as_stated(B, excess, ok):
    error, values = excess * E * B, [[[0, 0]], [[0.75 * B, 0.75 * B]]]
    for width in (0.75 * B + error, 0.75 * B - error):
        assert_passes_only_by_tolerance([header(values, bound=B), played(0, width=width)], ok)
    values[1][0][1] += error
    assert_passes_only_by_tolerance([header(values, bound=B), played(0, width=0.75 * B)], ok)
    assert_passes_only_by_tolerance(
        [header(values, bound=B), played(0, width=0.75 * B + error)], ok
    )


@SIDES
@pytest.mark.parametrize("sign", [1, -1])
def test_the_tolerance_on_wealth_is_as_stated(excess, ok, sign):
    learner = sools.Betting(PAIR, 1, delta=1e-9)
    for _ in range(4):
        learner.update(0, 0, 0)
    limit = learner.log_wealth()[1] + sign * excess * 100 * E
    settings = header(PAIR, "betting", delta=2 / math.exp(limit))
    lines = [settings, *4 * [played(0)], played(0, *[1] * (sign > 0))]
    assert_passes_only_by_tolerance(lines, ok)
    assert ok or broken(lines, E) == (5, "drop" if sign > 0 else "wealth")


def test_a_reported_width_decides_the_band():
    # Level 1 drops function 1 in round 8, but only if it admits these rounds.
    def lines(width, *last):
        return [
            header([[[0]], [[0.5]]], delta=0.5),
            *7 * [played(0, width=width)],
            played(0, *last),
        ]

    assert judged(lines(0.5, 1)).ok
    assert judged(lines(0.5 + 2**-52)).ok
    assert broken(lines(0.5 + 2**-52, 1)) == (8, "drop")


@pytest.mark.parametrize(("width", "function"), [(1 + 2**-40, 1), (-(2**-40), 0)])
def test_a_reported_width_is_clamped(width, function, monkeypatch):
    seen = []
    monkeypatch.setattr(sools.Learner, "record", lambda *given: seen.append(given[-1]))
    judged([header([[[0]], [[function]]]), played(0, width=width)])
    assert seen == [None]  # as for the learner's own


@pytest.mark.parametrize("judge", [judged, piped])
def test_what_an_unreported_tie_could_explain_is_not_blamed(judge):
    start = [header([[[0, 0.5]], [[1, 0.5]]]), played(0.5), played(0.5)]
    assert judge([*start, played(0.5, 0)]).ok
    with pytest.raises(Undecided, match=r'drops of round 3, which went unreported. Record "elim'):
        judge([*start, {"context": 0, "action": 0, "reward": 0.5}])
    untied = without("eliminated", [start[0], played(0), played(0), played(0)])
    assert judge(untied).violation.rule == "choice"


def test_missing_keys_are_filled_in_and_counted():
    reach = judged(without("eliminated", stored("legal/plain-betting-2.jsonl"))).reach
    assert (reach.rounds, reach.reported_eliminated, reach.reported_width) == (200, 0, 200)
    assert reach.drops == 9


def test_the_reach_counts_ties_and_the_level_that_alone_decided_a_drop():
    lines = [header([[[0, 0]], [[0.5, 0.5]]], delta=0.5), *7 * [played(0)], played(0, 1)]
    reach = judged(lines).reach
    assert (reach.choice_ties, reach.deepest_level, reach.largest_k) == (8, 1, None)
    assert (reach.drops, reach.empty_sets, reach.centre_ties, reach.reported_eliminated) == (
        1,
        0,
        0,
        8,
    )
    reach = judged(stored("legal/plain-unknown-variance-1.jsonl")).reach
    assert (reach.deepest_level, reach.largest_k, reach.choice_ties) == (2, 0, 0)


def test_results_have_short_reprs():
    verdict = judged(stored("legal/plain-ols-1.jsonl"))
    assert repr(verdict).startswith("<OK for ols: 500 rounds")
    assert (
        max(len(repr(x)) for x in (verdict, verdict.reach, judged([header(PAIR), played(0, 1)])))
        < 200
    )


def test_the_actions_of_a_linear_trace_may_vary_but_its_features_are_checked():
    first = without("values", [header([], weights=[[0, 1], [1, 0]])])[0]
    rounds = [
        played(0, features=[[1, 0]]),
        played(0, action=2, features=[[0, 0], [0.5, 0], [1, 0]]),
    ]
    assert judged([first, *rounds]).ok
    for features, cause in [
        (None, "lacks features"),
        ([], "length >= 1"),
        ([[1, 0], [1]], "rows of one length"),
        ([[1, 0, 0]], r"must have shape \(1, 2\)"),
        ([[2, 0]], "beyond the bound"),
    ]:
        with pytest.raises(ValueError, match=f"line 2: .*{cause}"):
            judged([first, played(0, features=features)])


def test_the_default_tolerance_and_the_range_of_others():
    lines = [header([[[0]], [[0.75]]]), played(0, width=0.75 + 2**-29)]
    assert not check_trace(io.StringIO(text(lines))).ok
    assert judged([header([[[0]], [[1 + 2**-30]]]), played(0)], 0).ok  # as a learner allows
    for tolerance in (-1e-9, 1, math.nan):
        with pytest.raises(ValueError, match="tolerance must be"):
            judged(lines, tolerance)


def test_a_judge_runs_on_the_engine_unless_told_otherwise(monkeypatch):
    monkeypatch.setattr("sools.core.learner.Plain", None)
    assert Judge(as_header(header(PAIR))).verdict().ok


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (played(0, context=0.5, features=[[1]]), "context must be an integer"),
        (played(0, features=6 * [[1]]), "past the limit of 10"),
        (played(0, features=[[1, 1]], width=None), "features must have shape"),
        (played(0, action=1, features=[[1]], width=None), "action 1 is too large"),
        ({"choice": None, "context": -1}, "context -1 is negative"),
        ({"choice": None, "action": 9, "available": [8, 8]}, "may be a mask"),
        ({"eliminated": [], "width": None, "choice": 0.5}, "choice must be an integer"),
        ({"choice": 0, "width": None}, "lacks features"),
    ],
)
def test_a_malformed_linear_line_is_refused_before_it_is_blamed(line, cause, monkeypatch):
    monkeypatch.setattr("sools.formats.reader.MOST_VALUES", 10)
    with pytest.raises(ValueError, match=cause):
        judged([*without("values", [header([], weights=[[0], [1]])]), line])


def test_a_round_that_needs_the_tolerance_counts_once():
    lines = [header([[[0, 0]], [[0.75, 0.75 + E]]]), *2 * [played(0, width=0.75 + E)]]
    assert judged(lines, E).reach.by_tolerance == 2


def test_an_error_of_exactly_the_tolerance_passes():
    assert judged([header([[[0]], [[0.75]]]), played(0, width=0.75 + E)], E).ok


def test_a_null_on_a_set_that_is_not_empty_is_named():
    for key in ("choice", "width"):
        assert f"{key} is null" in judged([header(PAIR), played(0, **{key: None})]).violation.reason


def test_the_lowest_function_that_was_already_gone_is_named():
    assert judged([*EMPTYING, LAST, {"eliminated": [1, 0]}]).violation.numbers == {"function": 0}


@pytest.mark.parametrize(("truth", "lost_in"), [(0, None), (1, 3)])
def test_the_round_that_loses_the_truth_is_reported(truth, lost_in):
    verdict = judged([header(PAIR, truth=truth), played(0), played(0), played(0, 1)])
    assert (verdict.ok, verdict.truth.lost_in) == (True, lost_in)


def test_the_regret_of_a_linear_trace():
    first = without("values", [header([], weights=[[0], [0.5]], truth=1)])[0]
    line = played(0, features=[[0.5], [2]], choice=1)
    assert judged([first, line]).truth.regret == 0.75


def test_features_beside_a_table_are_not_read_on_an_empty_set():
    assert judged([*EMPTYING, LAST | {"features": [[9, 9, 9]]}]).ok


def test_a_lone_survivor_is_not_searched_for_ties_and_nor_is_a_file_that_passes(monkeypatch):
    monkeypatch.setattr(legality, "is_forced", None)
    assert piped([header([[[0]]]), *without("eliminated", [played(0)])]).ok
    assert judged([header(PAIR), *without("eliminated", [played(0)])]).ok
