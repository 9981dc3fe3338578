"""Writing a report."""

import contextlib
import sys
from collections.abc import Callable, Iterator
from typing import TextIO

import click
import msgspec

from sools.cli.entry import STDOUT
from sools.display import Block, as_text, printable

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


def say_blocks(*blocks: Block, left: int = 1) -> None:
    """Paragraphs, and tables whose first `left` columns are words."""
    _echo(as_text(blocks, left))


def say_json(content: object) -> None:
    """One line of JSON, with null for a number that is not finite."""
    _echo(msgspec.json.encode(content))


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
