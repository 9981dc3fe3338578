"""Prints the named tables in Markdown, or all but `tune`."""

import click

from tests.benchmarks import features, regret, speed, tuning

ALL = (speed.learners, speed.fresh, features.features, regret.regret, regret.sieve)
TABLES = {table.__name__: table for table in (*ALL, tuning.tune)}


@click.command()
@click.argument("names", type=click.Choice(list(TABLES)), nargs=-1)
def main(names):
    for table in [TABLES[name] for name in names] or ALL:
        click.echo(f"\n{table.__name__}\n")
        for number, row in enumerate(table()):
            click.echo(f"| {' | '.join(row)} |")
            if number == 0:
                click.echo("|---" + "|---:" * (len(row) - 1) + "|")


main()
