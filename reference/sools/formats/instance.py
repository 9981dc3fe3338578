"""Instance files: a JSON object, or an `.npz` archive with the same keys."""

import io
import math
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tokenize import TokenError
from typing import IO, Any, Literal

import msgspec
import numpy as np
from numpy.lib import format as npy

from sools.core import checks
from sools.core.checks import Floats
from sools.formats.reader import (
    LONGEST_TEXT,
    Index,
    Reader,
    check_case,
    check_table_size,
    check_version,
    typed,
)

_CHUNK = 1 << 16  # values read from an archive at a time


class Keys(msgspec.Struct, kw_only=True):
    format: Literal["sools-instance", "sools-trace"] = "sools-instance"
    version: int | float = 1
    values: list[list[list[float] | float]]
    bound: float | None = None
    truth: Index | None = None
    means: list[list[float]] | None = None


@contextmanager
def opened(path: Path) -> Iterator[tuple[Keys, dict[str, Floats]]]:
    """The file's keys, with "values" and "means" apart. A ValueError inside gains the path."""
    try:
        with path.open("rb") as file:
            content = _from_npz(file) if file.peek(2).startswith(b"PK") else _from_json(file)
        yield content
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def _from_json(file: IO[bytes]) -> tuple[Keys, dict[str, Floats]]:
    with Reader(file) as reader:
        content = reader.whole()
    check_version(content.get("version", 1))
    if content.get("truth") is not None and not _contradicts_the_truth(content):
        content.pop("means", None)  # a key of the user's own
    keys = typed(content, Keys)
    check_table_size(sum(len(r) if isinstance(r, list) else 1 for f in keys.values for r in f))
    arrays = {"values": checks.reals(keys.values, "the table of values")}
    if keys.means is not None:
        arrays["means"] = checks.reals(keys.means, "means")
    return keys, arrays


def _contradicts_the_truth(content: dict[str, Any]) -> bool:
    try:
        means = checks.reals(content["means"], "means")
        true = checks.reals(content["values"][int(content["truth"])], "values")
    except (LookupError, TypeError, ValueError, OverflowError):
        return False
    return means.shape == true.shape and not np.allclose(means, true, checks.ROUNDING, 0)


def _from_npz(file: IO[bytes]) -> tuple[Keys, dict[str, Floats]]:
    content: dict[str, Any] = {}
    arrays = {}
    if not file.seekable():  # an archive is read from its end
        file = io.BytesIO(file.read(LONGEST_TEXT))
    try:
        with zipfile.ZipFile(file) as archive:
            members = {info.filename.removesuffix(".npy"): info for info in archive.infolist()}
            check_case(members, Keys.__struct_fields__)
            for key in filter(members.__contains__, Keys.__struct_fields__):
                # numpy writes no other method, and the others cannot be read a piece at a time.
                if members[key].compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise ValueError(f"{key} is not compressed as numpy would")
                with archive.open(members[key]) as member:
                    if key in ("values", "means"):
                        arrays[key], content[key] = _table(member, key), []
                    else:
                        content[key] = _scalar(member, key)
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError) as error:
        raise ValueError(f"not a readable .npz archive: {error}") from None
    check_version(content.get("version", 1))
    return typed(content, Keys), arrays


def _layout(member: IO[bytes], key: str) -> tuple[tuple[int, ...], bool, np.dtype[Any]]:
    """An array's shape, whether it is in Fortran order, and its type. No value is read."""
    start = io.BytesIO(member.read(4096))
    try:
        old = npy.read_magic(start) == (1, 0)
        layout = (npy.read_array_header_1_0 if old else npy.read_array_header_2_0)(start)
    except (ValueError, TypeError, SyntaxError, TokenError):
        raise ValueError(f"{key} is not a numpy array") from None
    member.seek(start.tell())
    return layout


def _scalar(member: IO[bytes], key: str) -> object:
    shape, _, dtype = _layout(member, key)
    if math.prod(shape) != 1 or dtype.kind not in "iufU" or not 0 < dtype.itemsize < 1000:
        raise ValueError(f"{key} must be one plain value, not {dtype} of shape {shape}")
    return _take(member, key, dtype, 1).item()


def _table(member: IO[bytes], key: str) -> Floats:
    shape, fortran, dtype = _layout(member, key)
    check_table_size(math.prod(shape))
    if dtype.kind not in "biuf" or not shape or min(shape) < 1:
        raise ValueError(f"{key} must be a table of real numbers, not {dtype} of shape {shape}")
    # Laid out as `Table` keeps it, with the functions last, so that it need not be copied.
    table = np.moveaxis(np.empty(shape[1:] + shape[:1]), -1, 0)
    cells = (table.T if fortran else table).flat
    for start in range(0, table.size, _CHUNK):
        count = min(_CHUNK, table.size - start)
        cells[start : start + count] = checks.reals(_take(member, key, dtype, count), key)
    member.read(1)  # reaching the end checks the archive's checksum
    return table


def _take(member: IO[bytes], key: str, dtype: np.dtype[Any], count: int) -> np.ndarray[Any, Any]:
    data = member.read(count * dtype.itemsize)
    if len(data) < count * dtype.itemsize:
        raise ValueError(f"{key} is cut off")
    return np.frombuffer(data, dtype)
