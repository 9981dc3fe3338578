"""An explanation: which of its rounds are opened, between its setting and its end."""

from dataclasses import dataclass
from math import inf
from typing import Any

from sools.display import Block, as_html, as_text, number, plural
from sools.explanation.walk import ExplainedRound, Walk
from sools.explanation.words import blocks_of, drops_table, legend
from sools.oracle.verdict import Violation
from sools.simulation.players import Bystander

MOST_LINES = 300


@dataclass(frozen=True, repr=False)
class Explanation:
    """A run, round by round. Print it for the text."""

    algorithm: str
    setting: list[str]
    walk: Walk
    caveat: str = ""  # why it has no guarantee, if it has none
    violation: Violation | None = None

    @property
    def ok(self) -> bool:
        return self.violation is None

    @property
    def steps(self) -> list[ExplainedRound]:
        """The numbers of every round kept, also those that the text only summarises."""
        return self.walk.steps

    def as_json(self) -> dict[str, Any]:
        return (
            {"ok": self.ok, "algorithm": self.algorithm, "rounds": self.walk.rounds}
            | (self.violation.as_json() if self.violation else {})
            | {"caveat": self.caveat, "truth": self.walk.truth, "steps": self.steps}
        )

    def _blocks(self) -> list[Block]:
        learner, truth = self.walk.learner, self.walk.truth
        label = learner.rules.label if learner.name == self.algorithm else ""
        label = label and f" ({label})"
        start: list[Block] = [*self.setting, f"Learner: {self.algorithm}{label}."]
        start += [f"Nothing is promised: {self.caveat}."] * bool(self.caveat)
        start += [f"The true function is f{truth.function}."] if truth else []
        no_set = "It keeps no set, so the widths shown are those of the whole class."
        start += [no_set] if isinstance(learner, Bystander) else legend(learner)
        hint = "Not every drop is shown. Open any round N with --round N, or rounds=[N]."
        summary: list[Block] = ["", hint, drops_table(self.steps)]
        end, opened = self._end(), {}
        room = inf if self.walk.spans else MOST_LINES - _height(start + summary + end)
        for _, step in sorted(enumerate(self.steps), key=lambda pair: self._rank(*pair)):
            blocks = list(blocks_of(step, learner.rules, truth))
            if room < inf and (room := room - _height(blocks)) < 0:
                break
            opened[step.round] = blocks
        middle = [block for t in sorted(opened) for block in opened[t]]
        return start + middle + summary * (room < 0) + end

    def _rank(self, place: int, step: ExplainedRound) -> tuple[float, ...]:
        """The last, the loss of f* and the first two; then a sample, by halving the stride."""
        lost_in = self.walk.truth and self.walk.truth.lost_in
        return step is not self.steps[-1], step.round != lost_in, place > 1, -(place & -place)

    def _end(self) -> list[Block]:
        walk = self.walk
        if self.violation:
            lines = f"VIOLATION: {self.violation.describe()}".splitlines()
            return ["", *(line[:600] + " ..." * (len(line) > 600) for line in lines)]
        if isinstance(walk.learner, Bystander):
            return ["", f"Up to round {walk.rounds:,}: regret {number(walk.regret or 0)}."]
        words = f"Up to round {walk.rounds:,}: {plural(walk.left, 'function')} left"
        words += "." if walk.regret is None else f", regret {number(walk.regret)}."
        if truth := walk.truth:
            fate = f"was lost in round {truth.lost_in:,}" if truth.lost_in else "survived"
            words += f" The true function {fate}."
        words += f" Lazy rounds: {walk.lazy:,} of {walk.rounds:,}." * bool(walk.lazy)
        empty = "The set is empty: the rewards contradict the learner's assumptions."
        return ["", words] if walk.left else ["", empty, words]

    def __str__(self) -> str:
        return as_text(self._blocks())

    def __repr__(self) -> str:
        end = "VIOLATION" if self.violation else f"{plural(self.walk.left, 'function')} left"
        return f"<Explanation of {self.algorithm!r:.60} up to round {self.walk.rounds:,}: {end}>"

    def _repr_html_(self) -> str:
        return as_html(self._blocks())


def _height(blocks: list[Block]) -> int:
    return as_text(blocks).count("\n") + 1
