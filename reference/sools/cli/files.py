"""Output files. A regular file is replaced whole, and anything else is written to."""

import contextlib
import errno
import os
import re
import stat
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

import click

from sools.cli.output import REPORT_ASIDE


class _Output(click.Path):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        name = os.fspath(value)
        number = descriptor(name)
        if number is not None and not _is_open(number):  # asked before we open any of our own
            self.fail(f"{name} is not open", param, ctx)
        if ctx and number == 1:
            ctx.meta[REPORT_ASIDE] = True
        return name if number is not None else super().convert(name, param, ctx)


OUTPUT = _Output(dir_okay=False, readable=False, writable=True)
"""The type of every output option. Given standard output, it sends the report to standard error."""


def descriptor(name: str) -> int | None:
    """The descriptor of this process that a name stands for, if any."""
    if name == "-":
        return 1
    if link := _descriptor_link(name):
        return int(link["number"]) if link["process"] in (None, str(os.getpid())) else None
    for number in 1, 2:  # as in `--csv log >> log`
        with contextlib.suppress(OSError):
            if os.path.isfile(name) and os.path.samestat(os.stat(name), os.fstat(number)):
                return number
    return None


def is_stream(name: str) -> bool:
    """Whether a name is that of a descriptor, a pipe or a device."""
    special = os.path.exists(name) and not os.path.isfile(name)
    return special or descriptor(name) is not None or _descriptor_link(name) is not None


def refuse_shared_files(outputs: dict[str, str], inputs: list[tuple[str, str]]) -> None:
    """No output may be an input, or another output. Each is given with its option."""
    taken = {_identity(os.path.join(".", name)): option for option, name in inputs}
    for option, name in outputs.items():
        other = taken.setdefault(_identity(name), option)
        if other != option and name != os.devnull:
            raise ValueError(f"{other} and {option} name the same file, {name}")


def _identity(name: str) -> object:
    number = descriptor(name)
    try:
        found = os.stat(name if number is None else number)
    except OSError:
        return os.path.realpath(name)
    return found.st_dev, found.st_ino


@contextlib.contextmanager
def whole_file(path: str | Path) -> Iterator[BinaryIO]:
    """Open an output. A regular file appears complete on success, and otherwise stays as it was."""
    name = os.fspath(path)
    number = descriptor(name)
    if number == 1:
        yield (stream := sys.stdout.buffer)
        stream.flush()
    elif is_stream(name):
        with open(name, "ab") if number is None else open(os.dup(number), "wb") as file:
            yield file
    else:
        yield from _replacing(name)


def _replacing(name: str) -> Iterator[BinaryIO]:
    target = Path(os.path.realpath(name))
    partial = target.with_name(f".sools-{os.urandom(6).hex()}.partial")
    try:
        if not os.path.basename(name):
            raise OSError(errno.EINVAL, "Not the name of a file")
        old = os.stat(name) if os.path.lexists(target) else None
        # Private from the start, in case the old file was.
        mode = 0o600 if old else 0o666
        file = open(partial, "xb", opener=lambda at, flags: os.open(at, flags, mode))  # noqa: SIM115
    except OSError as error:
        raise OSError(error.errno, error.strerror, name) from None
    try:
        with file:
            yield file
        if old:
            _inherit(partial, old)
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def _inherit(path: Path, old: os.stat_result) -> None:
    if sys.platform != "win32":
        for owner, group in (-1, old.st_gid), (old.st_uid, -1):
            with contextlib.suppress(OSError):  # only root may give a file away
                os.chown(path, owner, group)
    path.chmod(stat.S_IMODE(old.st_mode))


def _descriptor_link(name: str) -> re.Match[str] | None:
    """Follows links one at a time, since the last would lead past the descriptor to its file."""
    for _ in range(40):
        folder, last = os.path.split(name)
        name = os.path.join(os.path.realpath(folder), last)
        link = re.fullmatch(r"(/dev|/proc/(?P<process>\d+)(/task/\d+)?)/fd/(?P<number>\d+)", name)
        if link or not os.path.islink(name):
            return link
        name = os.path.join(os.path.dirname(name), os.readlink(name))
    return None


def _is_open(number: int) -> bool:
    if number <= 2:  # `entry` has put the null device in place of a closed one
        return (sys.__stdin__, sys.__stdout__, sys.__stderr__)[number] is not None
    return os.path.exists(f"/dev/fd/{number}")
