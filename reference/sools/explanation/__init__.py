"""Explaining a simulation or a trace, round by round."""

import tempfile
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import islice
from typing import Any

from sools.core import checks
from sools.core.learner import Learner
from sools.core.learners import Factory
from sools.explanation.report import Explanation
from sools.explanation.walk import Walk
from sools.formats.reader import Source
from sools.loading import load
from sools.oracle.checking import check_trace
from sools.oracle.judge import DEFAULT_TOLERANCE, checked_tolerance
from sools.oracle.trace import rounds_of, write_trace
from sools.oracle.verdict import Truth, Verdict
from sools.simulation import Experiment, simulate
from sools.simulation.players import BASELINES, Bystander, learner_in, name_of
from sools.theory.assumptions import caveat
from sools.theory.run import Run

__all__ = ["Explanation", "explain"]


def explain(
    source: Experiment | Source,
    algorithm: Factory | str | None = None,
    *,
    rounds: int | Iterable[int | range] = (),
    show: int = 4,
    reference: Factory | str | None = None,
    tolerance: float = DEFAULT_TOLERANCE,
    progress: Callable[[int], object] = lambda rounds: None,
) -> Explanation:
    """Explain how `algorithm` plays an experiment, or else a trace: a path or an open file.

    `rounds` are those to open; by default, the first and those with a drop. A table has at most
    `show` functions or actions. A trace is judged as by `check_trace`, and so is a simulation
    that is given a `reference`.
    """
    spans = [_span(t) for t in ([rounds] if isinstance(rounds, int) else rounds)]
    last = max((span[-1] for span in spans), default=0)
    walk = Walk(spans, checks.count(show, "show"))
    checked_tolerance(tolerance)
    rules = load(reference) if isinstance(reference, str) else reference
    judged_by = (
        [f"The numbers and the verdict are by the rules of {name_of(rules)}."] if rules else []
    )
    if isinstance(source, Experiment) and algorithm is not None:
        if last > source.horizon:
            raise ValueError(f"round {last:,} is past the horizon, {source.horizon:,}")
        kind = player(algorithm) if isinstance(algorithm, str) else algorithm
        run = simulate(replace(source, horizon=last or source.horizon), kind, 0, progress)
        walk.means, violation = run.means, None
        if rules is None:
            _replay(run, learner_in(source.learner(kind)), walk, last)
        else:
            with tempfile.TemporaryFile() as file:
                write_trace(run, file)
                file.seek(0)
                # A trace has only its own learner's settings, and the reference may need others.
                judge = learner_in(source.learner(rules))
                violation = _judge(file, walk, lambda *_, **__: judge, tolerance).violation
        setting, regret = [*source.describe(), *judged_by], float(run.regrets().sum())
        found = Explanation(name_of(kind), setting, walk, regret, caveat(run), violation)
    elif isinstance(source, Experiment | Run) or algorithm is not None:
        raise TypeError("explain takes an experiment and an algorithm, or else a trace alone")
    else:
        verdict = _judge(source, walk, rules, tolerance)
        setting = [f"A trace, judged at tolerance {tolerance:g}.", *judged_by]
        total = verdict.truth.regret if verdict.truth else None
        found = Explanation(
            verdict.algorithm, setting, walk, total, verdict.caveat, verdict.violation
        )
    if found.ok and walk.rounds < last:
        end = f"the run ends in round {walk.rounds:,}" + " with an empty set" * (not walk.left)
        raise ValueError(f"there is no round {last:,}: {end}")
    return found


def player(spec: str) -> Factory:
    return BASELINES.get(spec) or load(spec)


def _span(t: int | range) -> range:
    span = t if isinstance(t, range) else range(first := checks.count(t, "a round"), first + 1)
    if not 1 <= span.start < span.stop or span.step < 0:
        raise ValueError(f"{t} is not a round from 1 on, or a rising range of them")
    return span


def _judge(
    trace: Source, walk: Walk, rules: Callable[..., Any] | None, tolerance: float
) -> Verdict:
    verdict = check_trace(
        trace, tolerance, rules, watch=lambda by, line: walk.watch(by.learner, by.truth, line)
    )
    walk.settle(illegal=not verdict.ok)
    return verdict


def _replay(run: Run, learner: Learner | None, walk: Walk, last: int) -> None:
    """Take a new learner through the run's own sets and widths. Nothing is judged."""
    learner = learner or Bystander(run.table, run.learner.bound, run.learner.delta)
    truth = None if run.truth is None else Truth(run.truth, float(run.regrets().sum()))
    for line in islice(rounds_of(run), last or None):
        walk.watch(learner, truth, line)
        if line.eliminated:
            if truth and truth.function in line.eliminated:
                truth.lost_in = truth.lost_in or walk.rounds
            learner.drop(sorted(set(learner.confidence_set).intersection(line.eliminated)))
        if walk.left:
            learner.record(*line.played(), line.width or 0.0)
    walk.settle()
