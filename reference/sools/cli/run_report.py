"""The report of `sools run`, as tables and as JSON."""

import statistics
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from sools.cli.labels import ROLES, describe, say_wrapped
from sools.cli.output import number, plural, printable, say, say_table
from sools.simulation.experiment import Experiment
from sools.simulation.outcomes import Outcome, Tally, mean_and_margin, tallies, truth_losses
from sools.theory.rates import rate_interval


def show(
    experiment: Experiment,
    outcomes: dict[str, list[Outcome]],
    broken: dict[str, str],
    every_band: bool,
) -> None:
    count = len(next(iter(outcomes.values())))
    say("\n".join(describe(experiment, count)) + "\n")
    if count > 1:
        say("Each guarantee is shown in the first run that broke it, or else the closest.\n")
    for name, runs in outcomes.items():
        _show_guarantees(name, tallies(runs), every_band)
    if count > 1:
        _show_means(outcomes, experiment.delta)
    else:
        _show_one_run(outcomes)
    say()
    for name, why in broken.items():
        fate = "outside its assumption" if name in outcomes else "left out"
        say_wrapped(f"{name} is {fate}: {why}.")
    for name, runs in outcomes.items():
        emptied = [run for run in runs if not run.survivors]
        if emptied and count == 1:
            say(f"{name} stopped after round {emptied[0].rounds:,}: its set is empty.")
        elif emptied:
            say_wrapped(
                f"{name} stopped with an empty set in {plural(len(emptied), 'run')}; "
                "their regret counts only up to there."
            )
    violated = [
        f"{name} ({tally.tightest.name})"
        for name, runs in outcomes.items()
        for tally in tallies(runs)
        if tally.violated
    ]
    if violated:
        say_wrapped(f"VIOLATED: {', '.join(dict.fromkeys(violated))}.")
    else:
        say("No sure invariant broke, and no failure rate is significantly above its limit.")


def _show_one_run(outcomes: dict[str, list[Outcome]]) -> None:
    rows = [
        [
            name,
            ROLES[name],
            number(run.regret),
            f"{run.survivors:,}",
            "yes" if run.truth_survived else "no",
        ]
        for name, (run,) in outcomes.items()
    ]
    say_table(["learner", "", "regret", "survivors", "f* survived"], rows, left=2)


def _show_means(outcomes: dict[str, list[Outcome]], delta: float) -> None:
    means, rates = [], []
    for name, runs in outcomes.items():
        regret, survivors = [run.regret for run in runs], [run.survivors for run in runs]
        means.append([name, ROLES[name], with_margin(regret), with_margin(survivors)])
        lost = truth_losses(runs)
        interval = "{:.3g} to {:.3g}".format(*rate_interval(lost, len(runs)))
        rate = f"{lost / len(runs):.3g}"
        rates.append([name, f"{lost:,} of {len(runs):,}", rate, interval, f"{delta:g}"])
    say_table(["mean ± 95%", "", "regret", "survivors"], means, left=2)
    say()
    say_table(["learner", "f* lost", "rate", "exact 95% interval", "delta"], rates)


def with_margin(samples: Sequence[float]) -> str:
    """The mean, ± half its 95% interval."""
    mean, margin = map(float, mean_and_margin(samples))
    return f"{number(mean)} ± {number(float(f'{margin:.2g}'))}"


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
            remarks.append("trivial: over BT")
        if remarks:
            say_wrapped(f"{check.name}: {'; '.join(remarks)}", indent="  ")
    say()


def _guarantee_row(tally: Tally) -> list[str]:
    check = tally.tightest
    label = check.name if check.band is None else f"{check.name}, band {check.band}"
    holds = "surely" if check.sure else f"1 - {min(check.allowed, 1):g}"
    if not check.cases:
        return [label, holds, "0", "", "", "", "unchecked"]
    broken = "never" if check.broken_at is None else f"round {check.broken_at:,}"
    if tally.failures and tally.runs > 1:
        broken = plural(tally.failures, "run")
    figures = [check.cases, check.observed, check.bound]
    return [label, holds, *map(number, figures), f"{check.ratio:.2g}", broken]


def as_json(
    experiment: Experiment, outcomes: dict[str, list[Outcome]], broken: dict[str, str]
) -> dict[str, Any]:
    instance = experiment.instance
    return {
        "instance": printable(instance.name),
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


def _interval(samples: Sequence[float]) -> tuple[float, float] | None:
    mean, margin = map(float, mean_and_margin(samples))
    return (mean - margin, mean + margin) if len(samples) > 1 else None


def _learner_json(runs: list[Outcome]) -> dict[str, Any]:
    regrets, survivors = [run.regret for run in runs], [run.survivors for run in runs]
    lost = truth_losses(runs)
    return {
        "runs": len(runs),
        "rounds": min(run.rounds for run in runs),
        "regret": statistics.mean(regrets),
        "regret_interval": _interval(regrets),
        "total_variance": statistics.mean(run.total_variance for run in runs),
        "survivors": statistics.mean(survivors),
        "survivors_interval": _interval(survivors),
        "truth_survived": not lost,
        "truth_lost": lost,
        "truth_lost_interval": rate_interval(lost, len(runs)) if len(runs) > 1 else None,
        "empty_sets": survivors.count(0),
        "guarantees": [
            asdict(tally.tightest)
            | {"sure": tally.tightest.sure, "ratio": tally.tightest.ratio}
            | {"failures": tally.failures, "violated": tally.violated}
            for tally in tallies(runs)
        ],
    }
