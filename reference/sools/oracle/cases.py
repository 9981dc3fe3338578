"""A case: a header and scripted rounds, as a candidate reads them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TextIO

import msgspec

from sools.core.learner import Learner
from sools.oracle.trace import ROUND, Header, Round, decode, decode_header, encode, numbered_lines

Play = tuple[int, int, float]  # context, action, reward


@dataclass(frozen=True)
class Case:
    header: Header
    rounds: tuple[Play, ...]

    def encoded(self) -> bytes:
        """The case as JSON Lines."""
        return encode([self.header, *(Round(*play) for play in self.rounds)])

    def describe(self) -> list[str]:
        """The case in a few lines, with repeated rounds counted."""
        lines = ["The case:", f"  {encode([self.header]).decode().strip()}"]
        start = 0
        while start < len(self.rounds):
            rest = self.rounds[start:]
            # A stretch is one round repeated, or two rewards at one point in turn.
            pair = rest[:2] if len({play[:2] for play in rest[:2]}) == 1 else rest[:1]
            length = next(
                (t for t, play in enumerate(rest) if play != pair[t % len(pair)]), len(rest)
            )
            rewards = " and ".join(dict.fromkeys(repr(reward) for _, _, reward in pair))
            span = f"rounds {start + 1} to {start + length}" if length > 1 else f"round {start + 1}"
            turns = " in turn" if len(set(pair)) > 1 else ""
            lines.append(
                f"  {span}: context {rest[0][0]}, action {rest[0][1]}, reward {rewards}{turns}"
            )
            start += length
        return lines

    def with_header(self, **changes: object) -> "Case":
        return Case(msgspec.structs.replace(self.header, **changes), self.rounds)

    def drops(self) -> Iterator[tuple[int, tuple[int, ...]]]:
        """Each change of the reference's set: the updates so far, and the new set."""
        learner = self.header.learner()
        for updates, play in enumerate(self.rounds, 1):
            before = learner.survivors
            learner.update(*play)
            if learner.survivors is not before:
                yield updates, learner.confidence_set
                if len(learner.confidence_set) <= 1:
                    return

    def validate(self) -> None:
        """Raise ValueError unless every round is one that a learner must accept."""
        learner = self.header.learner()
        if not self.rounds:
            raise ValueError("a case has no rounds")
        for play in set(self.rounds):
            _check_round(learner, *play)


def _check_round(learner: Learner, context: float, action: float, reward: float) -> None:
    learner.checked_reward(learner.survivors.at(context, action), reward)


class _Kind(msgspec.Struct):
    format: str | None = None


def read_cases(file: TextIO) -> list[Case]:
    """The cases in a file of headers and rounds. Answers in it are ignored."""
    found: list[tuple[Header, list[Play]]] = []
    kinds = msgspec.json.Decoder(_Kind)
    for number, line in numbered_lines(file):
        try:
            if not found or decode(line, kinds).format is not None:
                header = msgspec.structs.replace(decode_header(line), truth=None)
                learner = header.learner()
                found.append((header, []))
                continue
            context, action, reward = decode(line, ROUND).played()
            _check_round(learner, context, action, reward)
            found[-1][1].append((int(context), int(action), reward))
        except ValueError as error:
            raise ValueError(f"line {number}: {error}") from None
    if not found or not all(rounds for _, rounds in found):
        raise ValueError("the file must hold at least one case, and every case a round")
    return [Case(header, tuple(rounds)) for header, rounds in found]
