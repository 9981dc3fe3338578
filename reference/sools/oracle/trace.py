"""The trace format, version 1: a header, then one JSON object a round."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Annotated, Any, BinaryIO, Literal, TextIO, TypeVar

import msgspec
from msgspec import UNSET, Meta, UnsetType

from sools.core.learner import Learner
from sools.core.learners import LEARNERS, KnownVariance, build, named
from sools.simulation.files import (
    LONGEST_TEXT,
    Index,
    Values,
    Version,
    check_value_count,
    check_version,
)
from sools.simulation.instances import check_table_size
from sools.theory.record import Run


class Header(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The first line of a trace or a case."""

    format: Literal["sools-trace"]
    version: Version
    algorithm: Annotated[str, Meta(extra_json_schema={"enum": list(LEARNERS)})]
    bound: Annotated[float, Meta(gt=0, description="B.")]
    # A factory, since a plain default would be left out on writing, and cases must carry δ.
    delta: Annotated[float, Meta(gt=0, lt=1)] = msgspec.field(default_factory=lambda: 0.05)
    variance: Annotated[float, Meta(ge=0, description="For known-variance only.")] | None = None
    values: Values
    truth: Index | None = None

    def learner(self, kind: type[Learner] | None = None) -> Learner:
        """A new reference learner, or one of another `kind`, with these settings."""
        return build(
            kind or named(self.algorithm), self.values, self.bound, self.delta, self.variance
        )


class Round(msgspec.Struct, frozen=True, omit_defaults=True):
    """One round. It needs context, action and reward, unless its set is empty."""

    context: Index | None = None
    action: Index | None = None
    reward: float | None = None
    eliminated: Sequence[Index] | None = None
    choice: Index | UnsetType | None = UNSET  # null says that there was none to make
    width: float | None = None
    available: Sequence[Index] | None = None

    @property
    def chosen(self) -> float | None:
        """The learner's choice, which is the action unless the round says otherwise."""
        return self.action if self.choice is UNSET else self.choice

    def played(self) -> tuple[float, float, float]:
        """The context, action and reward."""
        if self.context is None or self.action is None or self.reward is None:
            missing = [key for key in ("context", "action", "reward") if getattr(self, key) is None]
            raise ValueError(f"the round lacks {' and '.join(missing)}")
        return self.context, self.action, self.reward


Line = TypeVar("Line")
ROUND = msgspec.json.Decoder(Round)


def new_header(algorithm: str, bound: float, delta: float, **rest: Any) -> Header:
    return Header(
        format="sools-trace", version=1, algorithm=algorithm, bound=bound, delta=delta, **rest
    )


def numbered_lines(file: TextIO) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, each with its number from 1."""
    for number, line in enumerate(iter(partial(file.readline, LONGEST_TEXT + 1), ""), 1):
        if len(line) > LONGEST_TEXT:
            raise ValueError(f"line {number} is past the limit of {LONGEST_TEXT:,} characters")
        if not line.isspace():
            yield number, line


def decode(line: str | bytes, decoder: msgspec.json.Decoder[Line]) -> Line:
    """One line as its type, or a ValueError that says what is wrong with it."""
    try:
        return decoder.decode(line)
    except msgspec.ValidationError as error:
        raise ValueError(f"{error!s:.300}") from None
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        text = (line if isinstance(line, str) else line.decode(errors="replace")).rstrip()
        if "\0" in text:
            cause = "it is not UTF-8 text"
        elif re.search(r"[:,\[]\s*[-+]?(nan|inf)", text, re.IGNORECASE):
            cause = "numbers must be finite, not NaN or infinite"
        elif text.lstrip().startswith("{") and not text.endswith("}"):
            cause = "it is cut off, or its object goes on in the next line"
        else:
            cause = str(error)
        raise ValueError(f"not valid JSON: {cause}: {text[:60]!r}") from None


def decode_header(line: str) -> Header:
    check_value_count(line.count(","))
    # A later version may change every other key, so the version is read first.
    check_version(decode(line, msgspec.json.Decoder(_Preamble)).version)
    header = decode(line, msgspec.json.Decoder(Header))
    check_table_size(sum(len(row) for function in header.values for row in function))
    return header


class _Preamble(msgspec.Struct):
    format: Literal["sools-trace"]
    version: Version


def encode(lines: Iterable[object]) -> bytes:
    return msgspec.json.Encoder().encode_lines(lines)


def write_trace(run: Run, file: BinaryIO) -> None:
    """Write a recorded run, with every optional key that applies."""
    learner = run.learner
    header = new_header(
        learner.name,
        learner.bound,
        learner.delta,
        variance=learner.variance if isinstance(learner, KnownVariance) else None,
        values=run.table.values.tolist(),
        truth=run.truth,
    )
    file.write(encode([header]))
    eliminated = {change.round: change.dropped.tolist() for change in run.changes}
    columns = run.contexts, run.actions, run.rewards, run.choices, run.widths
    rows = zip(*(column.tolist() for column in columns), strict=True)
    for t, (context, action, reward, choice, width) in enumerate(rows, 1):
        other = UNSET if choice == action else choice
        line = Round(
            context, action, reward, eliminated.get(t, []), other, width, run.available.get(t)
        )
        file.write(msgspec.json.encode(line) + b"\n")
    if not run.set_sizes()[-1]:
        file.write(encode([Round(eliminated=eliminated[run.rounds + 1])]))
