"""`sools explain`: walk through a run round by round."""

import re
from typing import Any

import click
from click.core import ParameterSource

from sools import explanation
from sools.cli import entry
from sools.cli.judging import tolerance_option
from sools.cli.options import experiment_from, experiment_options
from sools.cli.output import json_option, progress_bar, say, say_json
from sools.core.learners import takes
from sools.simulation.players import player_named


def _spans(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> list[range]:
    spans = []
    for text in given:
        match = re.fullmatch(r"([0-9]{1,15})(?:-([0-9]{1,15}))?", text)
        first, last = (int(match[1]), int(match[2] or match[1])) if match else (0, 0)
        if not 1 <= first <= last:
            raise click.BadParameter(f"{text!r} is not a round from 1 on, or a span such as 5-9")
        spans.append(range(first, last + 1))
    return spans


ROUNDS = "May be repeated.  [default: round 1, and the rounds with a drop]"


@click.command(cls=entry.Command)
@click.argument("trace", required=False)
@click.option("--round", "rounds", multiple=True, metavar="N|N-M", callback=_spans, help=ROUNDS)
@click.option("--show", type=click.IntRange(min=2), default=4, help="Most functions in a table.")
@click.option("--algorithm", metavar="SPEC", default="unknown-variance", help="As for `sools run`.")
@click.option("--reference", metavar="SPEC", help="Judge and explain by this learner's rules.")
@experiment_options(instance="tiny", horizon=1000)
@tolerance_option
@json_option
def explain(trace: str | None, algorithm: str, as_json: bool, **options: Any) -> None:
    """Walk through a run round by round.

    It simulates one learner, as `sools run` would, or follows TRACE (- for standard input).
    """
    asked = {key: options.pop(key) for key in ("rounds", "show", "reference", "tolerance")}
    origin = click.get_current_context().get_parameter_source
    given = [key for key in ("algorithm", *options) if origin(key) is not ParameterSource.DEFAULT]
    if trace is None:
        if asked["rounds"] and "horizon" not in given:
            options["horizon"] = max(span[-1] for span in asked["rounds"])
        experiment, kind = experiment_from(options), player_named(algorithm)
        if "constant" in given and not (takes(kind, "constant") or asked["reference"]):
            raise ValueError("--constant does not apply to this learner")
        with progress_bar("Running", experiment.horizon) as advance:
            found = explanation.explain(experiment, kind, **asked, progress=advance)
    elif given:
        raise ValueError(f"--{given[0].replace('_', '-')} does not apply to a trace")
    else:
        try:
            found = explanation.explain(0 if trace == "-" else trace, **asked)
        except ValueError as error:
            if re.match(r"line 1: (?!.*sools-trace)", str(error)):
                error.add_note("an instance, unlike a trace, goes after --instance")
            raise
    if as_json:
        say_json(found.as_json())
    else:
        say(str(found))
    entry.finish(0 if found.ok else 1)
