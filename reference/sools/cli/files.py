"""Output files. A regular file is replaced whole, and anything else is written to."""

import contextlib
import os
import re
import stat
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

import click

from sools.cli.output import REPORT_ASIDE, stdout


class _Output(click.Path):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        number = descriptor(name := os.fspath(value))
        if ctx and number == 1:
            ctx.meta[REPORT_ASIDE] = True
        if number is not None:
            # `entry` has put the null device in place of a closed standard stream.
            standard = dict(enumerate([sys.__stdin__, sys.__stdout__, sys.__stderr__]))
            if not standard.get(number, os.path.exists(f"/dev/fd/{number}")):
                self.fail(f"{name} is not open", param, ctx)
            return name
        if not os.path.basename(name):
            self.fail(f"{name!r} is not the name of a file", param, ctx)
        try:
            with contextlib.suppress(FileNotFoundError):
                os.stat(name)  # refuses a name that is too long, or a loop of links
            if not is_stream(name):
                tempfile.TemporaryFile(dir=Path(name).resolve().parent).close()
        except OSError as error:
            self.fail(f"{name}: {error.strerror}", param, ctx)
        return super().convert(name, param, ctx)


OUTPUT = _Output(dir_okay=False, readable=False, writable=True)
"""Every output option's type. It refuses, before the work, a name that cannot be written.

Given standard output, it sends the report to standard error.
"""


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
    try:
        found = os.stat(descriptor(name) or name)
    except OSError:
        return os.path.realpath(name)
    return found.st_dev, found.st_ino


@contextlib.contextmanager
def whole_file(path: str | Path) -> Iterator[BinaryIO]:
    """Open an output. A regular file appears complete on success, and otherwise stays as it was."""
    number = descriptor(name := os.fspath(path))
    if number == 1:
        yield stdout().buffer
        stdout().buffer.flush()
    elif is_stream(name):
        with open(name, "ab") if number is None else open(os.dup(number), "wb") as file:
            yield file
    else:
        target = Path(os.path.realpath(name))
        # A private folder beside it: nobody can read the new file before it has the old one's mode.
        with tempfile.TemporaryDirectory(prefix=".sools-", dir=target.parent) as folder:
            with open(new := Path(folder, "partial"), "wb") as file:
                yield file
            if target.exists():
                _inherit(new, target.stat())
            new.replace(target)


def _inherit(path: Path, old: os.stat_result) -> None:
    for owner, group in [(-1, old.st_gid), (old.st_uid, -1)] * (sys.platform != "win32"):
        with contextlib.suppress(OSError):  # only root may give a file away
            os.chown(path, owner, group)
    path.chmod(stat.S_IMODE(old.st_mode))
