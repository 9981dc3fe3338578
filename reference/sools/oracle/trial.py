"""One trial: a batch of cases goes to a candidate, and its answers to the judge."""

from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field

from msgspec import UNSET

from sools.core.learner import Learner
from sools.oracle.answers import Answer, Breakdown, Candidate
from sools.oracle.cases import Case, Play
from sools.oracle.judge import Judge
from sools.oracle.trace import Round, encode
from sools.oracle.verdict import Reach, Undecided, Violation


@dataclass(frozen=True)
class Failure:
    cases: tuple[Case, ...]  # all that were sent
    place: int  # of the one in which the failure showed
    violation: Violation
    answered: tuple[Round, ...]  # the failing case's rounds, with the candidate's answers
    breakdown: Breakdown | None = None  # if there was no answer to judge

    @property
    def case(self) -> Case:
        return self.cases[self.place]

    def describe(self) -> str:
        """The violation, and the case with its repeated rounds counted."""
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
class Findings:
    """What the trials so far have covered, by learner."""

    cases: Counter[str] = field(default_factory=Counter)
    reach: dict[str, Reach] = field(default_factory=dict)
    unsupported: set[str] = field(default_factory=set)


@dataclass(frozen=True)
class Examiner:
    candidate: Candidate
    tolerance: float
    reference: type[Learner] | None = None

    def trial(self, cases: Sequence[Case], findings: Findings) -> Failure | None:
        """The first failure among the cases, which all go to one start of the candidate."""
        place = -1
        answered: list[Round] = []
        with closing(self.candidate(cases)) as answers:
            try:
                for case in cases:
                    place, answered = place + 1, []
                    referee = _Referee(self, case, findings)
                    for play in case.rounds:
                        answer = next(answers)
                        try:
                            referee.judge(play, answer, answered)
                        except Breakdown as objection:
                            answers.throw(objection)
                next(answers, None)  # lets the candidate end, which it may do badly
            except Violation as violation:
                return Failure(tuple(cases), place, violation, tuple(answered))
            except Breakdown as breakdown:
                round_number = min(len(answered) + 1, len(cases[place].rounds))
                blame = Violation(round_number, breakdown.rule, str(breakdown))
                return Failure(tuple(cases), place, blame, tuple(answered), breakdown)
        return None


class _Referee:
    """Holds the answers to one case to the protocol, and passes them on to the judge."""

    def __init__(self, examiner: Examiner, case: Case, findings: Findings) -> None:
        self.name, self.findings = case.header.algorithm, findings
        reach = findings.reach.setdefault(self.name, Reach())
        self.inner = Judge(case.header, examiner.tolerance, examiner.reference, reach)

    def judge(self, play: Play, answer: Answer, answered: list[Round]) -> None:
        findings, judge = self.findings, self.inner
        if answer.unsupported:
            findings.unsupported.add(self.name)
        elif not answered:
            findings.cases[self.name] += 1
        if self.name in findings.unsupported:
            if findings.cases[self.name]:
                raise Breakdown(
                    "protocol", f"it answered only some {self.name} rounds as unsupported"
                )
            return
        eliminated, choice, width = answer.eliminated, answer.choice, answer.width
        if eliminated is UNSET or choice is UNSET or width is UNSET:
            missing = [
                key for key in ("eliminated", "choice", "width") if getattr(answer, key) is UNSET
            ]
            raise Breakdown("protocol", f"its answer lacks {' and '.join(missing)}")
        line = Round(*play, eliminated, choice, width)
        answered.append(line)
        try:
            if judge.ended:
                if eliminated:
                    raise ValueError("eliminated must be [] once the set is empty")
            else:
                judge.shrink(line)
            if (choice is None, width is None) != (judge.ended, judge.ended):
                raise ValueError(
                    "choice and width must be null when the set is empty, and only then"
                )
            if not judge.ended:
                judge.play(line)
        except Undecided:
            raise
        except ValueError as error:
            answered.pop()
            raise Breakdown("protocol", f"its answer is unusable: {error}") from None
