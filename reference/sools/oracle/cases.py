"""A case: a header and scripted rounds, as a candidate reads them."""

from typing import Any, NamedTuple

import msgspec

from sools.formats.reader import Reader, Source, encode, typed
from sools.formats.trace import Header, Round, as_header, is_header

Play = tuple[int, int, float]  # context, action, reward


class HardCase(NamedTuple):
    header: Header
    rounds: tuple[Play, ...]
    name: str = ""
    reason: str = ""

    def encoded(self) -> bytes:
        """The case as JSON Lines."""
        lines = {play: encode([Round(*play)]) for play in set(self.rounds)}
        return encode([self.header]) + b"".join(map(lines.__getitem__, self.rounds))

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

    def with_header(self, **changes: Any) -> "HardCase":
        return self._replace(header=msgspec.structs.replace(self.header, **changes))

    def validate(self) -> None:
        """Raise ValueError unless every round is one that a learner must accept."""
        functions = self.header.functions()
        functions.check_bound(self.header.bound)
        if not self.rounds:
            raise ValueError("a case has no rounds")
        for context, action, reward in set(self.rounds):
            functions.check_reward(reward, functions.column(context, action), self.header.bound)


def read_cases(source: Source, tolerance: float) -> list[HardCase]:
    """The cases in a file of headers and rounds. Answers in it are ignored."""
    found: list[tuple[Header, list[Play]]] = []
    with Reader(source) as reader:
        for content in reader:
            if not found or is_header(content):
                header = msgspec.structs.replace(as_header(content), truth=None)
                if header.weights:
                    raise ValueError('a case needs "values", not "weights"')
                functions = header.functions()
                functions.leeway = max(functions.leeway, tolerance)
                functions.check_bound(header.bound)
                found.append((header, []))
                continue
            context, action, reward = typed(content, Round).played()
            functions.check_reward(reward, functions.column(context, action), header.bound)
            found[-1][1].append((int(context), int(action), reward))
    if not found or not all(rounds for _, rounds in found):
        raise ValueError("the file must hold at least one case, and every case a round")
    return [HardCase(header, tuple(rounds)) for header, rounds in found]
