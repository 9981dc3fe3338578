"""The `sools` command, and the exit statuses that its subcommands share."""

import gc
import os
import signal
import sys
from typing import Any, NoReturn

import click

from sools.cli.check import check
from sools.cli.conform import conform
from sools.cli.eluder import eluder
from sools.cli.explain import explain
from sools.cli.output import printable, say_json
from sools.cli.run import run


class Commands(click.Group):
    """Keeps status 1 for violations: an unusable input is 2, and a signal is 128 + its number."""

    def invoke(self, ctx: click.Context) -> Any:
        wants_json = "--json" in ctx.args[: (*ctx.args, "--").index("--")]
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            sys.exit(128 + signal.SIGINT)
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            sys.exit(141)
        except click.UsageError as error:
            if wants_json:
                say_json({"ok": False, "error": printable(error.format_message())})
            raise
        except MemoryError:
            _refuse("there is not enough memory for this input", wants_json)
        except OSError as error:
            cause = f"{error.filename}: {error.strerror}" if error.filename else str(error)
            _refuse(cause, wants_json)
        except ValueError as error:
            _refuse(str(error), wants_json)


def _refuse(cause: str, wants_json: bool) -> NoReturn:
    if wants_json:
        say_json({"ok": False, "error": printable(cause)})
    click.echo(f"Error: {printable(cause)}", err=True)
    sys.exit(2)


@click.group(
    cls=Commands,
    commands=[run, explain, eluder, check, conform],
    context_settings={"show_default": True},
)
@click.version_option(package_name="sools")
def sools() -> None:
    """Second-order optimistic least squares for contextual bandits.

    Exit status: 0, all holds; 1, a violation was found; 2, the input or the call is unusable.
    """


def main() -> None:
    gc.set_threshold(100_000)  # by default, collection takes longer than parsing a large table
    # Exiting by an exception lets child processes and partial files be cleared away.
    for name in {"SIGTERM", "SIGHUP"} & signal.Signals.__members__.keys():
        if signal.getsignal(signal.Signals[name]) is signal.SIG_DFL:
            signal.signal(signal.Signals[name], lambda number, frame: sys.exit(128 + number))
    sools()
