"""Writing a report."""

import contextlib
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TextIO

import click
import msgspec

from sools.cli.entry import STDOUT
from sools.theory.display import number as number
from sools.theory.display import plural as plural
from sools.theory.display import printable as printable

REPORT_ASIDE = "sools.report_aside"  # set in click's `meta` when a file takes standard output

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")


def stdout() -> TextIO:
    """Standard output. While a command works, `sys.stdout` is standard error."""
    context = click.get_current_context(silent=True)
    return (context.meta.get(STDOUT) if context else None) or sys.stdout


def _echo(message: str | bytes) -> None:
    context = click.get_current_context(silent=True)
    click.echo(message, sys.stderr if context and context.meta.get(REPORT_ASIDE) else stdout())


def say(text: str = "") -> None:
    _echo(printable(text))


def say_blocks(blocks: Iterable[str | Sequence[Sequence[str]]], left: int = 1) -> None:
    from sools.simulation.layout import as_text  # on use, as `check` needs no simulator

    _echo(as_text(blocks, left))


def say_wrapped(text: str) -> None:
    """A paragraph, in lines that fit an 80-column terminal."""
    say_blocks([text])


def say_json(content: object) -> None:
    """One line of JSON, with null for a number that is not finite."""
    _echo(msgspec.json.encode(content))


def say_table(headings: Sequence[str], rows: Iterable[Sequence[str]], left: int = 1) -> None:
    """A table whose first `left` columns are words, and the rest numbers."""
    say_blocks([[headings, *rows]], left)


@contextlib.contextmanager
def progress_bar(label: str, total: int | None) -> Iterator[Callable[[int], object]]:
    """Yields a function that advances a bar, shown only if standard error is a terminal."""
    if not sys.stderr.isatty():
        yield lambda steps: None
        return
    from rich.console import Console  # slow to import
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as progress:
        task = progress.add_task(label, total=total)
        yield lambda steps: progress.advance(task, steps)
