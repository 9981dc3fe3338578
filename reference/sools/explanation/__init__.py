"""Explaining a simulation or a trace, round by round."""

import tempfile
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice

from sools.core import checks
from sools.core.learner import Learner
from sools.explanation.report import Explanation as Explanation
from sools.explanation.walk import Walk
from sools.formats.reader import Source
from sools.loading import load
from sools.oracle.checking import check_trace
from sools.oracle.judge import DEFAULT_TOLERANCE, checked_tolerance
from sools.oracle.trace import rounds_of, write_trace
from sools.oracle.verdict import Truth, Verdict
from sools.simulation import Experiment, simulate
from sools.simulation.play import Progress, silent
from sools.simulation.players import Bystander, Factory, learner_in, name_of, player_named
from sools.theory.assumptions import caveat
from sools.theory.run import Run


def explain(
    source: Experiment | Source,
    algorithm: Factory | str | None = None,
    *,
    rounds: int | Iterable[int | range] = (),
    show: int = 4,
    reference: Factory | str | None = None,
    tolerance: float = DEFAULT_TOLERANCE,
    progress: Progress = silent,
) -> Explanation:
    """Explain how `algorithm` plays an experiment, or else a trace: a path or an open file.

    `rounds` are those to open; by default, the first and those with a drop. A table has at most
    `show` functions or actions. A trace is judged as by `check_trace`, and so is a simulation
    that is given a `reference`.
    """
    spans = [_span(t) for t in (rounds if isinstance(rounds, Iterable) else [rounds])]
    walk = Walk(spans, checks.count(show, "show"))
    checked_tolerance(tolerance)
    rules = load(reference) if isinstance(reference, str) else reference
    if isinstance(source, Experiment) and algorithm is not None:
        kind = player_named(algorithm) if isinstance(algorithm, str) else algorithm
        if walk.last > source.horizon:
            raise ValueError(f"round {walk.last:,} is past the horizon, {source.horizon:,}")
        run = simulate(replace(source, horizon=walk.last or source.horizon), kind, 0, progress)
        walk.means, violation = run.means, None
        learner = learner_in(source.learner(rules or kind))
        if rules is None:
            _replay(run, learner or Bystander(run.table, run.learner.bound), walk)
        else:
            with tempfile.TemporaryFile() as file:
                write_trace(run, file)
                file.seek(0)
                # A trace has only its own learner's settings, and the reference may need others.
                violation = _judge(file, walk, lambda *_, **__: learner, tolerance).violation
        walk.regret = float(run.regrets().sum())
        found = Explanation(name_of(kind), [*source.describe()], walk, caveat(run), violation)
    elif isinstance(source, Experiment | Run) or algorithm is not None:
        raise TypeError("explain takes an experiment and an algorithm, or else a trace alone")
    else:
        verdict = _judge(source, walk, rules, tolerance)
        setting = [f"A trace, judged at tolerance {tolerance:g}."]
        found = Explanation(verdict.algorithm, setting, walk, verdict.caveat, verdict.violation)
    if rules:
        found.setting.append(f"The numbers and the verdict are by the rules of {name_of(rules)}.")
    if found.ok and walk.rounds < walk.last:
        end = f"the run ends in round {walk.rounds:,}" + " with an empty set" * (not walk.left)
        raise ValueError(f"there is no round {walk.last:,}: {end}")
    return found


def _span(t: int | range) -> range:
    span = t if isinstance(t, range) else range(first := checks.count(t, "a round"), first + 1)
    if not 1 <= span.start < span.stop or span.step < 0:
        raise ValueError(f"{t} is not a round from 1 on, or a rising range of them")
    return span


def _judge(trace: Source, walk: Walk, rules: Factory | None, tolerance: float) -> Verdict:
    verdict = check_trace(
        trace, tolerance, rules, watch=lambda by, line: walk.watch(by.learner, by.truth, line)
    )
    walk.settle(illegal=not verdict.ok)
    walk.regret = verdict.truth.regret if verdict.truth else None
    return verdict


def _replay(run: Run, learner: Learner, walk: Walk) -> None:
    """Take a new learner through the run's own sets and widths. Nothing is judged."""
    truth = None if run.truth is None else Truth(run.truth, float(run.regrets().sum()))
    # Its `update` runs, since it may keep state of its own, but the run says what is dropped.
    drop, vars(learner)["drop"] = learner.drop, lambda functions: None
    for line in islice(rounds_of(run), walk.last or None):
        walk.watch(learner, truth, line)
        if line.eliminated:
            if truth and truth.function in line.eliminated:
                truth.lost_in = truth.lost_in or walk.rounds
            drop(sorted(set(learner.confidence_set).intersection(line.eliminated)))
        if walk.left:
            learner.update(*line.played())
    walk.settle()
