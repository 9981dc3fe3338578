"""`sools explain`: walk through a run round by round."""

import contextlib
import io
import itertools
import re
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import asdict, replace
from typing import Any, TextIO

import click
from click.core import ParameterSource

from sools.cli.explain_report import show_step
from sools.cli.labels import describe, label, say_wrapped
from sools.cli.options import experiment_from, experiment_options, tolerance_option
from sools.cli.output import json_option, number, plural, progress_bar, say, say_json
from sools.cli.walk import Step, walk
from sools.core.learners import LEARNERS
from sools.oracle.checking import TraceReader, open_trace
from sools.oracle.judge import Judge, checked_tolerance
from sools.oracle.trace import Header, write_trace
from sools.simulation.experiment import Experiment
from sools.simulation.play import simulate


def _spans(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> list[range]:
    spans = []
    for text in given:
        match = re.fullmatch(r"([0-9]{1,15})(?:-([0-9]{1,15}))?", text)
        first, last = (int(match[1]), int(match[2] or match[1])) if match else (0, 0)
        if not 1 <= first <= last:
            raise click.BadParameter(f"{text!r} is not a round from 1 on, or a span such as 5-9")
        spans.append(range(first, last + 1))
    return spans


@click.command()
@click.argument("trace", required=False)
@click.option(
    "--round",
    "spans",
    multiple=True,
    metavar="N|FIRST-LAST",
    callback=_spans,
    help="May be repeated.  [default: round 1, and each round with a drop]",
)
@click.option(
    "--show", type=click.IntRange(min=2), default=4, help="Most functions and actions in a table."
)
@click.option("--algorithm", type=click.Choice(list(LEARNERS)), default="unknown-variance")
@experiment_options(instance="tiny", horizon=1000)
@tolerance_option
@json_option
def explain(
    trace: str | None,
    spans: list[range],
    show: int,
    algorithm: str,
    tolerance: float,
    as_json: bool,
    **options: Any,
) -> None:
    """Walk through a run round by round.

    It simulates one learner, as `sools run` would, or follows TRACE (- for standard input).
    """
    checked_tolerance(tolerance)
    context = click.get_current_context()
    given = [
        name
        for name in ("algorithm", *options)
        if context.get_parameter_source(name) is not ParameterSource.DEFAULT
    ]
    last = max((span[-1] for span in spans), default=None)
    preface: list[str] = []
    source: contextlib.AbstractContextManager[TextIO]
    if trace is None:
        if last and "horizon" not in given:
            options["horizon"] = last
        experiment = experiment_from(**options)
        if last and last > experiment.horizon:
            raise ValueError(f"round {last:,} is past the horizon, {experiment.horizon:,}")
        preface += describe(experiment)
        if why := experiment.broken_assumption(LEARNERS[algorithm]):
            preface.append(f"This is outside the learner's assumption: {why}.")
        source = _simulated_trace(
            replace(experiment, horizon=last or experiment.horizon), algorithm
        )
    elif given:
        raise ValueError(f"--{given[0].replace('_', '-')} does not apply to a trace")
    else:
        source = open_trace(0 if trace == "-" else trace)

    def wanted(t: int, at_stake: bool) -> bool:
        return any(t in span for span in spans) if spans else at_stake or t == 1

    kept, violation = [], None
    with source as file, TraceReader(file) as reader:
        judge = Judge(_header(reader), tolerance)
        truth = judge.truth.function if judge.truth else None
        if not as_json:
            _show_preface(preface, judge)
        for step in walk(judge, itertools.islice(reader, last), wanted, show):
            violation = step.violation
            if as_json:
                kept.append(_step_json(step))
            else:
                show_step(step, judge.learner.bound, truth)
    if last and judge.reach.rounds < last and not violation:
        cause = " with an empty set" if judge.ended else ""
        raise ValueError(
            f"there is no round {last:,}: the run ends in round {judge.reach.rounds:,}{cause}"
        )
    if as_json:
        say_json(
            {"ok": not violation, "algorithm": judge.learner.name, "rounds": judge.reach.rounds}
            | (violation.as_json() if violation else {})
            | {"truth": judge.truth, "steps": kept}
        )
    elif not violation:
        _show_ending(judge)
    sys.exit(1 if violation else 0)


@contextlib.contextmanager
def _simulated_trace(experiment: Experiment, algorithm: str) -> Iterator[TextIO]:
    """A simulation goes through a trace too, so that there is one way to explain a run."""
    with tempfile.TemporaryFile() as file:
        with progress_bar("Running", experiment.horizon) as advance:
            write_trace(simulate(experiment, LEARNERS[algorithm], progress=advance), file)
        file.seek(0)
        with io.TextIOWrapper(file, encoding="utf-8") as text:
            yield text


def _header(reader: TraceReader) -> Header:
    try:
        return reader.header()
    except ValueError as error:
        raise ValueError(f"{error} (an instance, unlike a trace, goes after --instance)") from None


def _step_json(step: Step) -> dict[str, Any]:
    play = asdict(step.play) if step.play else None
    return {"round": step.round, **asdict(step.shrink), "play": play}


def _show_preface(lines: list[str], judge: Judge) -> None:
    learner = judge.learner
    size = plural(learner.functions.size, "function")
    for line in lines or [f"A trace: {size}, B = {learner.bound:g}, delta = {learner.delta:g}"]:
        say_wrapped(line)
    truth = f" The true function is f{judge.truth.function}." if judge.truth else ""
    say(f"Learner: {label(learner.name)}.{truth}")
    say("D(f) is the distance of f from a level's centre, and ! marks one too large.")


def _show_ending(judge: Judge) -> None:
    survivors = len(judge.learner.survivors.indices)
    words = f"Up to round {judge.reach.rounds:,}: {plural(survivors, 'function')} left"
    if truth := judge.truth:
        fate = "survived" if truth.lost_in is None else f"was lost in round {truth.lost_in:,}"
        words += f", regret {number(truth.regret)}. The true function {fate}"
    say()
    say_wrapped(f"{words}.")
