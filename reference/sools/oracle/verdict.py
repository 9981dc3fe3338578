"""What the oracle says: a violation, a doubt, and how much was judged."""

from dataclasses import dataclass, field
from typing import Any


class Violation(Exception):
    """A reported step that no correct implementation could have taken."""

    def __init__(self, round_number: int, rule: str, reason: str, **numbers: Any) -> None:
        super().__init__(f"round {round_number} breaks the {rule} rule: {reason}")
        self.round, self.rule, self.reason = round_number, rule, reason
        self.numbers = numbers  # those that decide it
        self.hints: list[str] = []  # what an incomplete trace could hide

    def __reduce__(self) -> tuple[Any, ...]:
        return Violation, (self.round, self.rule, self.reason), vars(self)

    def describe(self) -> str:
        numbers = [f"  {name.replace('_', ' ')}: {value}" for name, value in self.numbers.items()]
        return "\n".join([f"{self}.", *numbers, *self.hints])

    def as_json(self) -> dict[str, Any]:
        return {name: vars(self)[name] for name in ("round", "rule", "reason", "numbers", "hints")}


class Undecided(ValueError):
    """A step that can be neither passed nor blamed."""

    def __init__(self, round_number: int, cause: str) -> None:
        super().__init__(round_number, cause)
        self.round, self.cause = round_number, cause

    def __str__(self) -> str:
        return f"cannot judge round {self.round}, which stays undecided: {self.cause}"


@dataclass(slots=True, repr=False)
class Reach:
    """How much was really judged."""

    rounds: int = 0  # up to the one that empties the set
    reported_eliminated: int = 0  # rounds that had the key
    reported_width: int = 0
    lazy: int = 0  # rounds whose shrinking step was skipped
    drops: int = 0  # functions
    choice_ties: int = 0  # rounds with several optimistic actions
    centre_ties: int = 0  # steps with a drop at stake, on which the possible centres disagree
    by_tolerance: int = 0  # rounds that would be illegal at tolerance 0
    empty_sets: int = 0
    rounds_after_empty: int = 0
    deepest_level: int | None = None  # of those that alone decided a drop
    largest_k: int | None = None

    @property
    def lazy_share(self) -> float:
        return self.lazy / max(self.rounds, 1)

    def __repr__(self) -> str:
        return f"<Reach: {self.rounds:,} rounds, {self.lazy:,} lazy, {self.drops:,} drops>"


@dataclass(slots=True)
class Truth:
    """How the true function fared, where a trace names it."""

    function: int
    regret: float = 0.0
    lost_in: int | None = None  # the first round whose set lacks it


@dataclass(frozen=True, repr=False)
class Verdict:
    """The judgement of one trace."""

    algorithm: str
    violation: Violation | None
    reach: Reach = field(default_factory=Reach)
    truth: Truth | None = None
    caveat: str = ""  # why the rules that it was judged by have no guarantee, if so
    twin: str | None = None  # a learner under which the whole trace is legal, though not this one

    @property
    def ok(self) -> bool:
        return self.violation is None

    def __repr__(self) -> str:
        if self.violation:
            return f"<VIOLATION in {self.algorithm}: {self.violation}>"
        return f"<OK for {self.algorithm}: {self.reach.rounds:,} rounds>"
