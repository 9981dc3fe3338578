"""Every way in gives one verdict on the same answers, and no answer gives a traceback."""

import io
import json
from functools import cache
from random import Random
from types import SimpleNamespace

from hypothesis import given
from hypothesis import strategies as st

from sools.oracle import check_trace, process
from sools.oracle.answers import in_process
from sools.oracle.hard import hard_cases
from sools.oracle.trial import Trial
from sools.oracle.verdict import Undecided
from tests.oracle.variants import program


@cache
def short_cases():
    names = "known-variance", "paper-unknown-variance"
    cases = [case for name in names for case in hard_cases(name, None) if len(case.rounds) < 60]
    return [case for case in cases if case.header.size < 9 and len(case.encoded()) < 4_000]


def right_answers(case):
    return list(map(json.loads, program()(case.encoded().decode().splitlines())))


def printing(output):
    """The candidate whose standard output is these bytes, without the cost of a process."""
    stream = type("Output", (io.BytesIO,), {"child": SimpleNamespace(returncode=0)})
    return lambda cases: process._answers(stream(output), len(cases[0].rounds))


class Puppet:
    """A Python learner that gives these answers."""

    def __init__(self, size, answers):
        self.confidence_set, self.answers = set(range(size)), iter(answers)
        self.update()

    def act(self, context):
        return self.answer["choice"]

    def width(self, context, action):
        return self.answer["width"]

    def update(self, *_):
        self.answer = next(self.answers, {"eliminated": []})
        self.lazy = self.answer.get("lazy")
        self.confidence_set = self.confidence_set - set(self.answer["eliminated"] or ())


def by_trial(candidate, case):
    results = {}
    if failure := Trial(candidate).run([case], results):
        return (
            "unusable" if failure.breakdown else (failure.violation.round, failure.violation.rule)
        )
    return "undecided" if results[case.header.algorithm].doubt else "ok"


def by_check(case, answers):
    header, *rounds = map(json.loads, case.encoded().splitlines())
    lines = [header, *(line | answer for line, answer in zip(rounds, answers, strict=True))]
    try:
        violation = check_trace(io.StringIO("\n".join(map(json.dumps, lines)))).violation
    except ValueError as error:
        return "undecided" if isinstance(error, Undecided) else "unusable"
    return (violation.round, violation.rule) if violation else "ok"


def as_lines(answers):
    return "\n".join(map(json.dumps, answers)).encode()


CHANGES = st.one_of(
    st.fixed_dictionaries({"eliminated": st.none() | st.lists(st.integers(-1, 4), max_size=3)}),
    st.fixed_dictionaries({"choice": st.none() | st.integers(-1, 5) | st.just(0.5)}),
    st.fixed_dictionaries({"width": st.none() | st.floats(-1, 2) | st.just(float("nan"))}),
    st.fixed_dictionaries({"lazy": st.booleans()}),
    st.fixed_dictionaries({"scale": st.sampled_from([1 + 1e-12, 1 + 3e-8, 1 + 1e-3])}),
)


def a_learner_could_give(size, answers):
    """A set cannot lose a function twice, and an empty one is asked for nothing."""
    members = set(range(size))
    for answer in answers:
        gone = answer["eliminated"] or []
        if len(set(gone)) < len(gone) or not members >= set(gone):
            return False
        members -= set(gone)
        if (answer["choice"] is None, answer["width"] is None) != (not members, not members):
            return False
        if not members and answer is not answers[-1]:
            return not any(map(any, (a.values() for a in answers[answers.index(answer) + 1 :])))
    return True


@given(st.data())
def test_check_conform_and_testing_agree(data):
    case = data.draw(st.sampled_from(short_cases()))
    answers = right_answers(case)
    places = st.integers(0, len(answers) - 1) | st.integers(
        max(len(answers) - 6, 0), len(answers) - 1
    )
    for place, change in data.draw(st.lists(st.tuples(places, CHANGES), max_size=2)):
        answer = answers[place] = answers[place] | change
        if "scale" in answer and answer["width"]:
            answer["width"] *= answer.pop("scale")
    verdict = by_check(case, answers)
    assert by_trial(printing(as_lines(answers)), case) == verdict
    if a_learner_could_give(case.header.size, answers):
        puppet = in_process(lambda values, **_: Puppet(len(values), answers))
        assert by_trial(puppet, case) == verdict


JUNK = [
    *(b"null", b"true", b"[", b"]", b"{", b"}", b'"', b",", b":", b"\n", b"\r", b"\0", b"\xff"),
    *(b"-", b"1e999", b"NaN", b"9" * 5_000, b"[" * 5_000, b"\xef\xbb\xbf", b"\x1b[2J", b"1e30"),
    *(b'"lazy":1,', b'"unsupported":true,', b'"Width":0,', b'"\\ud800":0,', b"[0,0]", b"0.5"),
]


def test_damaged_answers_give_a_verdict_or_one_line(effort):
    random, verdicts = Random(0), set()
    cases = sorted(short_cases(), key=lambda case: len(case.rounds))[:20]
    outputs = [(case, as_lines(right_answers(case))) for case in cases]
    for _ in range(600 * effort):
        case, output = random.choice(outputs)
        for _ in range(random.randint(1, 2)):
            at = random.randrange(len(output))
            if random.random() < 0.6:  # at the start of a value or of an object
                at = output.find(random.choice([b": ", b"{"]), at) + 1
            output = output[:at] + random.choice(JUNK) + output[at + random.choice((0, 2, 3)) :]
        failure = Trial(printing(output)).run([case], {})
        verdicts.add(failure and failure.violation.rule)
        if failure:
            assert len(reason := failure.violation.reason) < 1_500 and "\n" not in reason
    assert verdicts >= {None, "protocol", "width", "empty set"}
