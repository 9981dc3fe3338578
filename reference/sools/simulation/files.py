"""Instance files, and the limits and types that they share with traces."""

import json
from pathlib import Path
from typing import Annotated, Literal, TypeVar

import msgspec

from sools.simulation.instances import MOST_VALUES, check_table_size

LONGEST_TEXT = 320_000_000
"""The largest instance file in bytes, and the longest line of a trace in characters."""

# JSON does not tell 1 from 1.0, so both are read, and `checks.index` refuses 1.5.
Index = Annotated[int | float, msgspec.Meta(extra_json_schema={"type": "integer", "minimum": 0})]
Version = Annotated[int | float, msgspec.Meta(extra_json_schema={"const": 1})]
Values = Annotated[
    list[list[list[float]]], msgspec.Meta(description="Indexed [function][context][action].")
]


class ClassFile(msgspec.Struct, kw_only=True):
    """As much of an instance file as the eluder dimension needs."""

    format: Literal["sools-instance", "sools-trace"] = "sools-instance"
    version: Version = 1
    values: list[list[list[float] | float]]


class InstanceFile(ClassFile, kw_only=True):
    bound: float
    truth: Index


File = TypeVar("File", bound=ClassFile)


def check_version(version: float) -> None:
    if version != 1:
        raise ValueError(f"unknown version {version}: this release reads version 1")


def check_value_count(commas: int) -> None:
    """Refuse a table that is too large before any memory is spent on parsing it."""
    if commas > MOST_VALUES + 100:  # a few are the other keys'
        raise ValueError(f"the table is past the limit of {MOST_VALUES:,} values")


def read_file(path: Path, kind: type[File]) -> File:
    with path.open("rb") as file:
        data = file.read(LONGEST_TEXT + 1)
    try:
        if len(data) > LONGEST_TEXT:
            raise ValueError(f"the file is past the limit of {LONGEST_TEXT:,} bytes")
        check_value_count(data.count(b","))
        content = msgspec.convert(json.loads(data), kind)
        check_version(content.version)
        check_table_size(
            sum(len(r) if isinstance(r, list) else 1 for f in content.values for r in f)
        )
    except (json.JSONDecodeError, UnicodeError, RecursionError) as error:
        raise ValueError(f"{path}: not valid JSON: {error}") from None
    except (ValueError, msgspec.ValidationError) as error:
        raise ValueError(f"{path}: {error}") from None
    return content
