"""One trial: a batch of cases goes to a candidate, and its answers to the judge."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field

from sools.core.learners import Factory
from sools.formats.reader import encode
from sools.formats.trace import Round
from sools.oracle.answers import Answers, Breakdown, Candidate
from sools.oracle.cases import HardCase
from sools.oracle.edges import Edges
from sools.oracle.judge import DEFAULT_TOLERANCE, Judge
from sools.oracle.verdict import Reach, Undecided, Violation


@dataclass(frozen=True)
class Failure:
    cases: tuple[HardCase, ...]  # all that were sent
    place: int  # of the one in which the failure showed
    violation: Violation
    answered: tuple[Round, ...]  # the failing case's rounds, with the candidate's answers
    breakdown: Breakdown | None = None  # if there was no answer to judge

    @property
    def case(self) -> HardCase:
        return self.cases[self.place]

    def describe(self) -> str:
        lines = [self.violation.describe(), *self.case.describe()]
        if len(self.cases) > 1:
            lines.append(
                f"This was case {self.place + 1} of {len(self.cases)} in one start. "
                "The others may matter, through leaked state or unflushed output."
            )
        return "\n".join(lines)

    def trace(self) -> bytes:
        return encode([self.case.header, *self.answered])


@dataclass
class Result:
    """What the trials so far have shown of one learner."""

    cases: int = 0
    reach: Reach = field(default_factory=Reach)
    edges: Edges = field(default_factory=Edges)
    unsupported: bool = False
    failure: Failure | None = None
    doubt: str = ""  # why the lack of a failure is no pass

    @property
    def is_final(self) -> bool:
        return bool(self.failure or self.unsupported)

    @property
    def verdict(self) -> str:
        if self.failure:
            return "violation"
        return "unsupported" if self.unsupported else "inconclusive" if self.doubt else "ok"


@dataclass(frozen=True)
class Trial:
    candidate: Candidate
    tolerance: float = DEFAULT_TOLERANCE
    reference: Factory | None = None
    plain: bool = False

    def run(self, cases: Sequence[HardCase], results: dict[str, Result]) -> Failure | None:
        """The first failure among the cases, which all go to one start of the candidate."""
        place = -1
        answered: list[Round] = []
        with closing(self.candidate(cases)) as answers:
            try:
                for case in cases:
                    place, answered = place + 1, []
                    result = results.setdefault(case.header.algorithm, Result())
                    self._judge(case, answers, answered, result)
                next(answers, None)  # lets the candidate end, which it may do badly
            except Violation as violation:
                return Failure(tuple(cases), place, violation, tuple(answered))
            except Breakdown as breakdown:
                round_number = min(len(answered) + 1, len(cases[place].rounds))
                blame = Violation(round_number, breakdown.rule, str(breakdown))
                return Failure(tuple(cases), place, blame, tuple(answered), breakdown)
        return None

    def _judge(self, case: HardCase, answers: Answers, lines: list[Round], result: Result) -> None:
        judge = Judge(case.header, self.tolerance, self.reference, result.reach, self.plain)
        stuck: Undecided | None = None
        for play in case.rounds:
            answer = next(answers)
            result.unsupported |= bool(answer.unsupported)
            result.cases += not lines and not answer.unsupported
            if result.unsupported and result.cases:
                reason = f"it answered only some {case.header.algorithm} rounds as unsupported"
                answers.throw(Breakdown("protocol", reason))
            if result.unsupported or stuck:
                continue
            try:
                line = answer.to(play)
            except ValueError as error:
                answers.throw(Breakdown("protocol", str(error)))
            lines.append(line)
            if line.eliminated and not judge.ended:
                result.edges.note(judge.learner, self.tolerance)
            try:
                judge.judge(line)
            except Undecided as undecided:
                stuck = undecided
            except ValueError as error:
                lines.pop()
                answers.throw(Breakdown("protocol", f"its answer is unusable: {error}"))
        if doubt := stuck or judge.doubt:
            result.doubt = result.doubt or f"in the case {case.name or result.cases!r}: {doubt}"
