"""The stored scripts: the shortest found for each situation."""

from importlib.resources import files

import msgspec

from sools.oracle.hard.scripts import Script

CORPUS = files("sools.oracle.hard") / "corpus.jsonl"


class Entry(msgspec.Struct, frozen=True):
    situations: tuple[str, ...]
    edge: float | None  # the δ at which the script's last drop only just happens
    script: Script
    search: int = 0  # which of the learner's independent searches keeps it


def entries(algorithm: str) -> list[Entry]:
    stored = msgspec.json.Decoder(Entry).decode_lines(CORPUS.read_bytes())
    return [entry for entry in stored if entry.script.algorithm == algorithm]
