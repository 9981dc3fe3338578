"""The way into every command, and the one owner of exit statuses.

0: all holds. 1: a guarantee or a proof failed, which only `finish(1)` can say. 2: anything else
went wrong. 128 + n: signal n ended the command. The rest of `sools` is imported on use, so that
an early Ctrl-C is already handled here.
"""

import codecs
import contextlib
import gc
import io
import os
import signal
import sys
import traceback
from collections.abc import Sequence
from typing import Any, NoReturn

import click

from sools.display import printable

INTERRUPTED, PIPE_CLOSED = 130, 141
STDOUT = "sools.stdout"  # the key, in click's `meta`, of the real standard output
_SPELLINGS = {"─": "-", "−": "-", "′": "'", "√": "sqrt", "≤": "<=", "≥": ">=", "⇒": "=>"}
_SPELLINGS |= {"β": "beta", "δ": "delta", "ξ": "xi", "σ": "sigma", "τ": "tau", "ω": "omega"}


class _Signalled(BaseException):
    """Ending by an exception lets child processes and partial files be cleared away."""


def finish(status: int) -> NoReturn:
    """End a command. A plain `sys.exit` is taken for a fault in a user's learner."""
    raise click.exceptions.Exit(status)


class Command(click.Command):
    """Whatever is raised in a program's top command becomes a status and one line."""

    def invoke(self, ctx: click.Context) -> Any:
        """Keeps standard output for the report, since a user's learner may print."""
        if isinstance(self, click.Group):  # a subcommand's --help is still to come
            return super().invoke(ctx)
        ctx.meta[STDOUT] = sys.stdout
        with contextlib.redirect_stdout(sys.stderr):
            return super().invoke(ctx)

    def main(  # type: ignore[override]
        self, args: Sequence[str] | None = None, prog_name: str | None = None, **settings: Any
    ) -> NoReturn:
        words = list(sys.argv[1:] if args is None else args)
        wants_json = "--json" in words[: (*words, "--").index("--")]
        try:
            with self.make_context(prog_name or self.name, words, **settings) as context:
                self.invoke(context)
            status = 0
        except click.exceptions.Exit as end:
            status = end.exit_code
        except KeyboardInterrupt:
            status = INTERRUPTED
        except _Signalled as signalled:
            status = 128 + signalled.args[0]
        except BrokenPipeError:
            status = PIPE_CLOSED
        except BaseException as error:
            _complain(error, wants_json)
            status = 2
        sys.exit(status)


def enter(command: Command, name: str | None = None) -> NoReturn:
    """Run a command as this process's program."""
    gc.set_threshold(100_000)  # by default, collection takes longer than parsing a large table
    for each in {"SIGTERM", "SIGHUP"} & signal.Signals.__members__.keys():
        if signal.getsignal(signal.Signals[each]) is signal.SIG_DFL:
            signal.signal(signal.Signals[each], _raise_signal)
    for stream, mode in ("stdin", "r"), ("stdout", "w"), ("stderr", "w"):
        if getattr(sys, stream) is None:  # closed, so the next file opened would take its number
            setattr(sys, stream, open(os.devnull, mode))  # noqa: SIM115
            os.set_inheritable(getattr(sys, stream).fileno(), True)
    codecs.register_error("sools", _spell)
    for stream in "stdout", "stderr":
        if isinstance(output := getattr(sys, stream), io.TextIOWrapper):
            # Under PYTHONUNBUFFERED, Python loses the rest of a write that a full disk cuts short.
            if isinstance(output.buffer, io.RawIOBase):
                output = open(output.fileno(), "w", 1, output.encoding, closefd=False)  # noqa: SIM115
                setattr(sys, stream, output)
            output.reconfigure(errors="sools")
    try:
        command.main(prog_name=name)
    finally:
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # a late Ctrl-C has nothing to clear away
        for output in sys.stdout, sys.stderr:
            try:
                output.flush()
            except OSError:  # Python would try again as it ends, and change the status
                os.dup2(os.open(os.devnull, os.O_WRONLY), output.fileno())


def cause(error: BaseException) -> str:
    """What went wrong, for a user. An error that we did not foresee also has its type and place."""
    if isinstance(error, click.ClickException):
        text = error.format_message()
    elif isinstance(error, MemoryError):
        text = "there is not enough memory for this input"
    elif isinstance(error, OSError) and error.filename:
        text = f"{error.filename}: {error.strerror}"
    elif isinstance(error, OSError | ValueError):
        text = str(error)
    else:
        text = f"{type(error).__name__}: {error}"
        if not hasattr(error, "__notes__"):
            place = traceback.extract_tb(error.__traceback__)[-1]
            text += f" (at {place.filename}, line {place.lineno})"
    return printable(text + "".join(f" ({note})" for note in getattr(error, "__notes__", ())))


def _complain(error: BaseException, wants_json: bool) -> None:
    with contextlib.suppress(Exception):
        from sools.cli.output import say_json

        if wants_json:
            say_json({"ok": False, "error": cause(error)})
    with contextlib.suppress(Exception):
        if isinstance(error, click.exceptions.NoArgsIsHelpError):
            error.show()
        elif isinstance(error, click.UsageError):
            click.UsageError(cause(error), error.ctx).show()
        else:
            click.echo(f"Error: {cause(error)}", err=True)


def _raise_signal(number: int, frame: object) -> NoReturn:
    raise _Signalled(number)


def _spell(error: Any) -> tuple[str, int]:
    """Stands in for what a code page lacks: our own symbols in letters, and else escapes."""
    lacking = error.object[error.start : error.end].replace("Σω", "sum")
    return "".join(_SPELLINGS.get(c) or ascii(c)[1:-1] for c in lacking), error.end
