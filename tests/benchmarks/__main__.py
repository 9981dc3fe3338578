"""Prints the named tables, or all of them, in Markdown."""

import click

from tests.benchmarks import speed

TABLES = {table.__name__: table for table in (speed.learners, speed.fresh)}


@click.command()
@click.argument("names", type=click.Choice(list(TABLES)), nargs=-1)
def main(names):
    for name in names or TABLES:
        click.echo(f"\n{name}\n")
        for number, row in enumerate(TABLES[name]()):
            click.echo(f"| {' | '.join(row)} |")
            if number == 0:
                click.echo("|---" + "|---:" * (len(row) - 1) + "|")


main()
