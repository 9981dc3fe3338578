"""The report of `sools run`, as tables and as JSON."""

from dataclasses import asdict
from typing import Any

from sools.cli.output import number, plural, say, say_table
from sools.simulation.experiment import Experiment
from sools.simulation.outcomes import Outcome, Tally, tallies

ROLES = {
    "known-variance": "Algorithm 1",
    "estimated-variance": "Algorithm 1",
    "unknown-variance": "Algorithm 2",
    "ols": "baseline",
    "betting": "extension",
}


def show(
    experiment: Experiment,
    outcomes: dict[str, list[Outcome]],
    broken: dict[str, str],
    every_band: bool,
) -> None:
    instance, table = experiment.instance, experiment.instance.table
    sigma = "" if experiment.noise == "bernoulli" else f" (sigma {experiment.sigma:g})"
    say(
        f"{instance.name}: {plural(table.size, 'function')}, {plural(table.contexts, 'context')} "
        f"({experiment.contexts}), {plural(table.actions, 'action')}, B = {instance.bound:g}\n"
        f"{experiment.noise} noise{sigma}, T = {experiment.horizon:,}, "
        f"delta = {experiment.delta:g}, seed {experiment.seed}\n"
    )
    for name, runs in outcomes.items():
        _show_guarantees(name, tallies(runs), every_band)
    say_table(
        ["learner", "", "regret", "survivors", "f* survived"],
        [
            [
                name,
                ROLES[name],
                number(outcome.regret),
                f"{outcome.survivors:,}",
                "yes" if outcome.truth_survived else "no",
            ]
            for name, (outcome,) in outcomes.items()
        ],
        left=2,
    )
    say()
    for name, why in broken.items():
        say(f"{name} is {'outside its assumption' if name in outcomes else 'left out'}: {why}.")
    for name, (outcome,) in outcomes.items():
        if not outcome.survivors:
            say(f"{name} stopped after round {outcome.rounds:,}: its set is empty.")
    violated = [
        f"{name} ({tally.tightest.name})"
        for name, runs in outcomes.items()
        for tally in tallies(runs)
        if tally.violated
    ]
    if violated:
        say(f"VIOLATED: {', '.join(dict.fromkeys(violated))}.")
    else:
        say("No sure invariant broke, and no failure rate is significantly above its limit.")


def _show_guarantees(name: str, results: list[Tally], every_band: bool) -> None:
    if not every_band:
        by_name: dict[str, list[Tally]] = {}
        for tally in results:
            by_name.setdefault(tally.tightest.name, []).append(tally)
        results = [max(ts, key=lambda t: (t.failures, t.tightest.ratio)) for ts in by_name.values()]
    headings = [name, "holds", "cases", "observed", "bound", "ratio", "broken in"]
    say_table(headings, map(_guarantee_row, results), left=2)
    for check in (tally.tightest for tally in results):
        remarks = [check.note] if check.note else []
        if check.trivial:
            remarks.append("trivial, since it exceeds BT")
        if remarks:
            say(f"  {check.name}: {'; '.join(remarks)}")
    say()


def _guarantee_row(tally: Tally) -> list[str]:
    check = tally.tightest
    label = check.name if check.band is None else f"{check.name}, band {check.band}"
    holds = "surely" if check.sure else f"1 - {min(check.allowed, 1):g}"
    if not check.cases:
        return [label, holds, "0", "", "", "", "unchecked"]
    broken = "never" if check.broken_at is None else f"round {check.broken_at:,}"
    figures = [check.cases, check.observed, check.bound]
    return [label, holds, *map(number, figures), f"{check.ratio:.2g}", broken]


def as_json(
    experiment: Experiment, outcomes: dict[str, list[Outcome]], broken: dict[str, str]
) -> dict[str, Any]:
    instance = experiment.instance
    return {
        "instance": instance.name,
        "functions": instance.table.size,
        "context_count": instance.table.contexts,
        "actions": instance.table.actions,
        "bound": instance.bound,
        "truth": instance.truth,
        "noise": experiment.noise,
        "sigma": None if experiment.noise == "bernoulli" else experiment.sigma,
        "contexts": experiment.contexts,
        "horizon": experiment.horizon,
        "delta": experiment.delta,
        "seed": experiment.seed,
        "learners": {name: _learner_json(runs) for name, runs in outcomes.items()},
        "broken_assumptions": broken,
    }


def _learner_json(runs: list[Outcome]) -> dict[str, Any]:
    (outcome,) = runs
    return {
        "rounds": outcome.rounds,
        "regret": outcome.regret,
        "total_variance": outcome.total_variance,
        "survivors": outcome.survivors,
        "truth_survived": outcome.truth_survived,
        "guarantees": [
            asdict(tally.tightest)
            | {"sure": tally.tightest.sure, "ratio": tally.tightest.ratio}
            | {"failures": tally.failures, "violated": tally.violated}
            for tally in tallies(runs)
        ],
    }
