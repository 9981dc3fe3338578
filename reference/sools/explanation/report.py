"""An explanation, laid out as text of 80 columns and as HTML."""

import textwrap
from collections.abc import Iterable
from dataclasses import dataclass
from html import escape
from math import inf
from typing import Any

from sools.explanation.walk import ExplainedRound, Walk
from sools.explanation.words import Block, blocks_of, drops_table, legend
from sools.oracle.verdict import Violation
from sools.theory.display import html_table, number, plural, printable

COLUMNS, MOST_LINES = 80, 300
_WRAP = textwrap.TextWrapper(COLUMNS, break_on_hyphens=False, max_lines=8, placeholder=" ...").wrap


@dataclass(frozen=True, repr=False)
class Explanation:
    """A run, round by round. Print it for the text."""

    algorithm: str
    setting: list[str]
    walk: Walk
    regret: float | None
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
        start += legend(learner) if learner.rules.levels(self.walk.rounds + 1) else []
        hint = "Not every drop is shown. Open any round N with --round N, or rounds=[N]."
        summary: list[Block] = ["", hint, drops_table(self.steps)]
        end, opened = self._end(), {}
        room = inf if self.walk.spans else MOST_LINES - len(_lines(start + summary + end))
        for _, step in sorted(enumerate(self.steps), key=lambda pair: self._rank(*pair)):
            blocks = list(blocks_of(step, learner.rules, truth))
            if room < inf and (room := room - len(_lines(blocks))) < 0:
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
            return ["", *f"VIOLATION: {self.violation.describe()}".splitlines()]
        words = f"Up to round {walk.rounds:,}: {plural(walk.left, 'function')} left"
        words += "." if self.regret is None else f", regret {number(self.regret)}."
        if truth := walk.truth:
            fate = f"was lost in round {truth.lost_in:,}" if truth.lost_in else "survived"
            words += f" The true function {fate}."
        words += f" Lazy rounds: {walk.lazy:,} of {walk.rounds:,}." * bool(walk.lazy)
        empty = "The set is empty: the rewards contradict the learner's assumptions."
        return ["", words] if walk.left else ["", empty, words]

    def __str__(self) -> str:
        return "\n".join(_lines(self._blocks()))

    def __repr__(self) -> str:
        end = "VIOLATION" if self.violation else f"{plural(self.walk.left, 'function')} left"
        return f"<Explanation of {self.algorithm!r:.60} up to round {self.walk.rounds:,}: {end}>"

    def _repr_html_(self) -> str:
        # MathJax would otherwise take the text between two dollar signs for a formula.
        return '<div class="tex2jax_ignore mathjax_ignore">{}</div>'.format(
            "".join(
                f"<p>{escape(block)}</p>"
                if isinstance(block, str)
                else html_table(block[0], block[1:])
                for block in self._blocks()
                if block
            )
        )


def _lines(blocks: Iterable[Block]) -> list[str]:
    return [
        line
        for block in blocks
        for line in ((_WRAP(printable(block)) or [""]) if isinstance(block, str) else _table(block))
    ]


def _table(rows: list[list[str]]) -> list[str]:
    """Columns that do not fit go on below, beside the first two."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    parts, lines = [[1]], []
    for column in range(2, len(widths)):
        if widths[0] + sum(widths[place] + 2 for place in (*parts[-1], column)) > COLUMNS:
            parts.append([1])
        parts[-1].append(column)
    for part in parts:
        head, *body = (
            printable(row[0].ljust(widths[0]) + "".join(row[i].rjust(widths[i] + 2) for i in part))
            for row in rows
        )
        lines += [head, "─" * len(head), *body]
    return lines
