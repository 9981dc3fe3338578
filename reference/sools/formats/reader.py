"""From bytes to typed JSON objects: the decoding, line numbers and limits of every format."""

import io
import json
import sys
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, suppress
from functools import cache
from os import PathLike
from typing import IO, Annotated, Any, Self, TypeVar

import msgspec
from msgspec import Meta

MOST_VALUES = 12_000_000
"""The largest table, in functions × contexts × actions, that a command builds or reads."""

LONGEST_TEXT = 320_000_000
"""The characters of an instance file, or of one line of a trace."""

Source = str | PathLike[str] | int | IO[bytes] | IO[str]
"""A path, a file descriptor or an open file."""

# JSON does not tell 1 from 1.0, so both are read, and `checks.index` refuses 1.5.
Index = Annotated[int | float, Meta(extra_json_schema={"type": "integer", "minimum": 0})]
LARGEST = sys.float_info.max
Finite = Annotated[float, Meta(ge=-LARGEST, le=LARGEST)]
Kind = TypeVar("Kind", bound=msgspec.Struct)


class Reader:
    """The JSON objects of a file, one a line. As a context, it names the line of a ValueError."""

    def __init__(self, source: Source, longest: int = LONGEST_TEXT) -> None:
        self.longest, self.number, self.line = longest, 0, ""
        self._place: int | None = None
        self._cleanup = ExitStack()
        file: Any = source
        if isinstance(source, str | PathLike | int):
            file = open(source, "rb", closefd=not isinstance(source, int))  # noqa: SIM115
            self._cleanup.enter_context(file)
        with suppress(OSError):  # a text file that is still unread is read as its bytes
            if isinstance(file, io.TextIOWrapper) and file.tell() == 0:
                file = file.buffer
        if isinstance(file.read(0), bytes):
            # Wrappers are detached, since they would close the caller's file.
            if not hasattr(file, "peek"):
                file = io.BufferedReader(file)
                self._cleanup.callback(file.detach)
            # Text that is not ASCII can only be in a user's own key, so replacing it loses nothing.
            file = io.TextIOWrapper(file, json.detect_encoding(file.peek(4)[:4]), "replace")
            self._cleanup.callback(lambda: file.closed or file.detach())
        self.file: IO[str] = file

    def __iter__(self) -> Iterator[dict[str, Any]]:
        while line := self.file.readline(self.longest + 1):
            self.number += 1
            self.line = line
            if len(line) > self.longest:
                raise ValueError(f"it is past the limit of {self.longest:,} characters")
            if line.strip("\ufeff \t\r\n"):
                yield parse(line)

    def whole(self) -> dict[str, Any]:
        """The file as one object, on any number of lines."""
        text = self.file.read(self.longest + 1)
        if len(text) > self.longest:
            raise ValueError(f"the file is past the limit of {self.longest:,} characters")
        return parse(text)

    def mark(self) -> None:
        """Remember this place, if the file can go back to it."""
        with suppress(OSError):
            self._place = self.file.tell() if self.file.seekable() else None

    @property
    def can_rewind(self) -> bool:
        return self._place is not None

    def rewind(self) -> None:
        self.file.seek(self._place or 0)

    def blame(self, error: Exception) -> str:
        """The error, with the number and the start of the line last read."""
        start = self.line[:201].strip()
        quote = f"{start[:200]!r}{'...' * (len(self.line.rstrip()) > 200)}"
        return f"line {self.number}: {error}" + (f". The line: {quote}" if start else "")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self._cleanup.close()
        if type(error) is ValueError and self.number:
            error.args = (self.blame(error),)


def parse(text: str) -> dict[str, Any]:
    """One JSON object, in which a value may be anything that Python's `json` writes."""
    # A table that is far too large is refused before any memory is spent on it.
    if len(text) > MOST_VALUES and text.count(",") > (1 + ('"means"' in text)) * MOST_VALUES + 9999:
        raise ValueError(f"the table is past the limit of {MOST_VALUES:,} values")
    try:
        if type(content := json.loads(text.lstrip("\ufeff"))) is dict:
            return content
    except json.JSONDecodeError as error:
        rest = text[error.pos : error.pos + 4].lstrip("+-").lower()
        if rest.startswith(("nan", "inf")):
            cause = "numbers must be finite, not NaN or infinite"
        elif not text.strip():
            cause = "it is empty"
        elif text.lstrip().startswith(("{", "[")) and not text.rstrip().endswith("}"):
            cause = "it is cut off, or its object goes on in the next line"
        else:
            line = f"line {error.lineno}, " if "\n" in text.rstrip() else ""
            cause = f"{error.msg.removesuffix(' at')} at {line}column {error.colno}"
    except RecursionError:
        cause = "it is nested too deeply"
    except ValueError:
        cause = "an integer has too many digits"
    else:
        raise ValueError("not a JSON object")
    raise ValueError(f"not valid JSON: {cause}")


def typed(content: dict[str, Any], kind: type[Kind]) -> Kind:
    """The object as a `kind`. Its other keys are the user's own, and are ignored."""
    ours = _keys(kind)
    if not ours.issuperset(content):
        check_case(content.keys() - ours, ours)
    try:
        return msgspec.convert(content, kind)
    except msgspec.ValidationError as error:
        cause, _, place = f"{error!s:.300}".partition(repr(LARGEST))
        finite = f"numbers must be finite, not NaN or infinite{place}"
        raise ValueError(finite if place else cause) from None


@cache
def _keys(kind: type[msgspec.Struct]) -> frozenset[str]:
    return frozenset(kind.__struct_fields__)


def check_case(keys: Iterable[str], ours: Collection[str]) -> None:
    for key in keys:
        if key not in ours and key.lower() in ours:
            raise ValueError(f'keys are in lower case: write "{key.lower()}" for "{key}"')


def check_version(version: object) -> None:
    if type(version) in (int, float) and version != 1:
        raise ValueError(f"unknown version {version!r:.40}: this release reads version 1")


def check_table_size(values: int) -> None:
    if values > MOST_VALUES:
        raise ValueError(f"a table of {values:,} values is past the limit of {MOST_VALUES:,}")


def encode(lines: Iterable[object]) -> bytes:
    """JSON Lines."""
    return msgspec.json.Encoder().encode_lines(lines)
