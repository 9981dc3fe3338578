"""The definition alone, against values worked out by hand and a separate implementation."""

import ast
import json
from dataclasses import fields
from fractions import Fraction
from math import log
from pathlib import Path

import pytest

from sools import definition
from sools.core.learners import LEARNERS
from sools.definition import paper, tight
from sools.definition.notation import History, deepest_level, distance
from sools.definition.paper import Loop

TRACES = Path(__file__).parents[1] / "data/traces/legal"
LOWEST_TIES = sorted([*TRACES.glob("plain-*"), *TRACES.glob("paper-*")])


def rules_of(name, N, B, delta, **settings):
    kind = LEARNERS[name].definition
    wanted = {field.name for field in fields(kind)}
    return kind(N, B, delta, **{key: settings[key] for key in settings if key in wanted})


def sets(loop, *blocks):
    """G_1, G_2, …, after blocks of (rounds, the values at a point, reward)."""
    seen = [loop.G]
    for rounds, values, reward in blocks:
        for _ in range(rounds):
            loop.record(values, reward, loop.width(values))
            loop.shrink()
            seen.append(loop.G)
    return seen


@pytest.mark.parametrize("path", LOWEST_TIES, ids=lambda path: path.stem)
def test_it_reproduces_a_separate_implementation(path):
    header, *rounds = map(json.loads, path.read_text().splitlines())
    table = header.pop("values")
    loop = Loop(rules_of(header["algorithm"], len(table), header.pop("bound"), **header))
    for line in rounds:
        before = loop.G
        loop.shrink()
        assert sorted(set(before) - set(loop.G)) == sorted(line["eliminated"])
        context = list(zip(*(f[line["context"]] for f in table), strict=True))
        assert loop.act(context) == line.get("choice", line["action"])
        values = context[line["action"]]
        assert loop.width(values) == line["width"]
        loop.record(values, line["reward"], line["width"])
    assert len(loop.G) < len(table)


def test_those_traces_cover_all_eight():
    names = {json.loads(path.read_text().partition("\n")[0])["algorithm"] for path in LOWEST_TIES}
    assert names == set(LEARNERS)


def test_algorithm_1_can_empty_its_set():
    loop = Loop(tight.KnownVariance(2, 1, 0.05, variance=0))
    assert sets(loop, (3, (0, 0.75), 0), (11, (0, 0.5), 0.375))[13:] == [[0, 1], []]


def test_algorithm_2_can_empty_its_set():
    blocks = (29, (0, 1, 0.5), 0.375), (50, (0, 0.5, 0.25), 0.3125), (74, (0, 0, 0.25), 0)
    assert sets(Loop(tight.UnknownVariance(3, 1, 0.05)), *blocks)[152:] == [[0, 1], []]


class Misprinted(Loop):
    """Algorithm 2's pseudocode to the letter: the distance runs over ω ≤ τ_i, not the band."""

    def ball(self, i, centre=None):
        ball = super().ball(i)
        rounds = History({s: n for s, n in self.history.items() if s.width <= self.rules.tau(i)})
        return ball._replace(distances=[distance(f, ball.centre, rounds) for f in self.G])


@pytest.mark.parametrize("noise", [(1, 1), (-1, -1), (1, -1)])
def test_the_misprinted_distance_loses_the_true_function_whatever_the_noise(noise):
    rules, blocks = paper.UnknownVariance(2, 1, 0.05), 200 * [(1, (0.25, 0), r) for r in noise]
    literal = sets(Misprinted(rules), *blocks)
    assert next(t for t, G in enumerate(literal, start=1) if 1 not in G) == 376
    assert sets(Loop(rules), *blocks)[-1] == [0, 1]


@pytest.mark.parametrize("name", LEARNERS)
def test_fractions_stay_exact(name):
    third, B = Fraction(1, 3), Fraction(1)
    loop = Loop(rules_of(name, 3, B, Fraction(9, 10), variance=Fraction(0)))
    for reward in (third / 2, third / 2, third):
        loop.record((0 * B, third, B), reward, B)
    ball = loop.ball(loop.rules.governing_level(1))
    assert (ball.rounds, ball.centre, ball.least_loss) == (3, 1, Fraction(1, 18))
    assert ball.distances == [third, 0, 4 * third]
    assert 2 not in sets(loop, (150, (0 * B, third, B), 0 * B))[-1]


def test_a_tie_between_centres_goes_to_the_lowest_unless_another_is_named():
    loop = Loop(tight.OptimisticLeastSquares(2, 1, 0.5))
    sets(loop, (1, (0, 1), 0.5))
    assert (loop.ball(0).distances, loop.ball(0, centre=1).distances) == ([0, 1], [1, 0])


def test_a_function_on_the_radius_stays():
    ball = Loop(tight.OptimisticLeastSquares(2, 1, 0.5)).ball(0)
    assert ball._replace(radius=2, distances=[2, 2.5]).outside() == [1]


def test_a_width_one_ulp_over_the_bound_is_capped():
    assert Loop(paper.UnknownVariance(2, 0.3, 0.05)).width((0.1, 0.4)) == 0.3


def test_the_deepest_level():
    assert [deepest_level(t) for t in (1, 2, 3, 4, 5, 2**53, 2**53 + 1)] == [0, 1, 2, 2, 3, 53, 54]


def test_a_wealth_on_the_limit_is_exposed():
    loop = Loop(tight.Betting(2, 1, 0.5))
    loop.log_wealth[1] = log(2) - log(0.5)
    loop.shrink()
    assert loop.G == [0]


def test_a_bet_by_hand():
    loop = Loop(tight.Betting(2, 1, 0.5))
    loop.record((0, 1), 2, 1)  # v = 1, edges ±1/2, stakes ±1/3, and both errors are clipped to 1
    assert loop.log_wealth == pytest.approx([log(4 / 3), log(2 / 3)])
    loop = Loop(tight.Betting(2, 1, 0.5))
    loop.record((0, 1), -1, 1)
    assert loop.log_wealth == pytest.approx([log(2 / 3), log(4 / 3)])


def test_it_is_short_and_needs_only_the_standard_library():
    texts = [path.read_text("utf-8") for path in Path(definition.__file__).parent.glob("*.py")]
    assert sum(text.count("\n") for text in texts) < 500
    nodes = [node for text in texts for node in ast.walk(ast.parse(text))]
    names = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    names |= {a.name for node in nodes if isinstance(node, ast.Import) for a in node.names}
    outside = {name.partition(".")[0] for name in names if not name.startswith("sools.definition")}
    assert outside <= {"abc", "collections", "dataclasses", "functools", "math", "typing"}
