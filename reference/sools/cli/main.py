"""The `sools` command. A subcommand is loaded only when it is called."""

import importlib

import click

from sools.cli import entry

SUMMARIES = {
    "run": "Simulate learners and check their guarantees.",
    "explain": "Walk through a run, round by round.",
    "eluder": "Find the eluder dimension of a class, with a witness.",
    "check": "Judge recorded traces.",
    "conform": "Test an implementation in any language.",
}


class Commands(entry.Command, click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(SUMMARIES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in SUMMARIES:
            return None
        command: click.Command = getattr(importlib.import_module(f"sools.cli.{cmd_name}"), cmd_name)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(SUMMARIES.items()))


@click.group(cls=Commands, context_settings={"show_default": True})
@click.version_option(package_name="sools")
def sools() -> None:
    """Second-order optimistic least squares for contextual bandits.

    Exit status: 0, all holds; 1, a violation was found; 2, anything else went wrong.
    """


def main() -> None:
    entry.enter(sools)
