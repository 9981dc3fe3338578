import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sools.core.learners import LEARNERS, build
from tests.core.transcription import Transcription

PLAIN_TRACES = sorted((Path(__file__).parents[1] / "data/traces/legal").glob("plain-*.jsonl"))


@st.composite
def dyadic_cases(draw):
    """A class and blocks of repeated rounds, on a grid where every sum of doubles is exact."""
    size, contexts, actions = draw(st.integers(2, 4)), draw(st.integers(1, 2)), 2
    bound = draw(st.sampled_from([1, 0.25, 3]))
    shift = draw(st.integers(-4, 4))
    columns = [
        [draw(st.integers(0, 4)) * scale / 4 for _ in range(size)]
        for scale in draw(st.lists(st.sampled_from([1, 0.5, 0.25]), min_size=4, max_size=4))
    ]
    # Two functions are far apart at the first point, so that sets really shrink.
    low, high = draw(st.permutations(range(size)))[:2]
    columns[0][low], columns[0][high] = 0, draw(st.sampled_from([1, 0.75]))
    values = [
        [[bound * (shift + columns[2 * x + a][f]) for a in range(actions)] for x in range(contexts)]
        for f in range(size)
    ]
    blocks = st.tuples(st.integers(0, contexts - 1), st.integers(0, 1), st.integers(1, 40))
    rounds = []
    for context, action, length in draw(
        st.permutations([(0, 0, 50), *draw(st.lists(blocks, min_size=1, max_size=4))])
    ):
        mean = values[draw(st.integers(0, size - 1))][context][action]
        noise = bound * draw(st.sampled_from([0, 1 / 8, 1 / 2, 1]))
        rounds += [(context, action, mean + noise * (-1) ** n) for n in range(length)]
    variance = bound**2 * draw(st.sampled_from([0, 1 / 64]))
    return values, bound, draw(st.sampled_from([0.97, 0.61, 0.13])), variance, rounds


@pytest.mark.parametrize("name", LEARNERS)
def test_learners_match_the_literal_transcription(name):
    shrank = []

    @given(dyadic_cases())
    def compare(case):
        values, bound, delta, variance, rounds = case
        learner = build(LEARNERS[name], values, bound, delta, variance)
        literal = Transcription(name, values, bound, delta, variance)
        for context, action, reward in rounds:
            assert learner.act(context) == literal.act(context)
            assert learner.width(context, action) == literal.width(context, action)
            learner.update(context, action, reward)
            literal.update(context, action, reward)
            assert list(learner.confidence_set) == literal.G
            if len(literal.G) <= 1:
                break
        shrank.append(len(literal.G) < len(values))

    compare()
    assert sum(shrank) >= len(shrank) / 2


def test_there_are_two_plain_traces_a_learner():
    assert len(PLAIN_TRACES) == 2 * len(LEARNERS)


@pytest.mark.parametrize("path", PLAIN_TRACES, ids=lambda path: path.stem)
def test_learners_reproduce_a_separate_implementation(path):
    header, *rounds = map(json.loads, path.read_text().splitlines())
    settings = [header.get(key) for key in ("values", "bound", "delta", "variance")]
    learner = build(LEARNERS[header["algorithm"]], *settings)
    previous = set(learner.confidence_set)
    for line in rounds:
        assert previous - set(learner.confidence_set) == set(line["eliminated"])
        previous = set(learner.confidence_set)
        assert learner.act(line["context"]) == line.get("choice", line["action"])
        assert learner.width(line["context"], line["action"]) == line["width"]
        learner.update(line["context"], line["action"], line["reward"])
    assert len(previous) < len(header["values"])
