"""The report of `sools run`, as tables and as JSON."""

import statistics
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from sools.cli.output import say, say_table, say_wrapped
from sools.simulation import Outcome, Results, mean_and_margin, tallies, truth_losses
from sools.simulation.outcomes import Tally
from sools.simulation.results import HEADINGS
from sools.theory.display import number, plural, printable
from sools.theory.rates import rate_interval


def show(
    results: Results, broken: dict[str, str], violations: list[str], checks: bool, every_band: bool
) -> None:
    for line in results.experiment.describe(results.runs):
        say_wrapped(line)
    say()
    say_table(HEADINGS, results.rows())
    say()
    if results.runs > 1:
        say("Figures are means over the runs, and ± is half the 95% interval.")
    for finding in results.findings():
        say_wrapped(finding)
    for why in dict.fromkeys(broken.values()):
        if names := [n for n in broken if broken[n] == why and n not in results.named]:
            say_wrapped(f"{', '.join(names)}: left out, as {why}. --show-failure runs it.")
    verdict = "No violation was found." + ("" if checks else " --checks shows each guarantee.")
    say_wrapped(f"VIOLATED: {', '.join(violations)}." if violations else verdict)
    if checks and results.runs > 1:
        say("Each is shown in the first run that broke it, or else the closest.")
    for name, runs in results.named.items() if checks else ():
        if found := tallies(runs):
            say(f"\n{name}" + (runs[0].label and f" ({runs[0].label})"))
            _show_guarantees(found, every_band)


def _show_guarantees(results: list[Tally], every_band: bool) -> None:
    if not every_band:
        by_name: dict[str, list[Tally]] = {}
        for tally in results:
            by_name.setdefault(tally.tightest.name, []).append(tally)
        results = [max(ts, key=lambda t: (t.failures, t.tightest.ratio)) for ts in by_name.values()]
    headings = ["check", "holds", "cases", "observed", "bound", "ratio", "broken in"]
    say_table(headings, map(_guarantee_row, results), left=2)
    for check in (tally.tightest for tally in results):
        remarks = [check.note] if check.note and check.promised else []
        if check.trivial:
            remarks.append("trivial, since the worst policy meets it")
        if remarks:
            say_wrapped(f"{check.name}: {'; '.join(remarks)}", indent="  ")


def _guarantee_row(tally: Tally) -> list[str]:
    check = tally.tightest
    label = check.name if check.band is None else f"{check.name}, band {check.band}"
    holds = "surely" if check.sure else f"1 - {check.allowed:g}" if check.promised else "no claim"
    if not check.cases:
        return [label, holds, "0", "", "", "", "unchecked"]
    broken = "never" if check.broken_at is None else f"round {check.broken_at:,}"
    if tally.failures and tally.runs > 1:
        broken = plural(tally.failures, "run")
    figures = [check.cases, check.observed, check.bound]
    return [label, holds, *map(number, figures), f"{check.ratio:.2g}", broken]


def as_json(results: Results, broken: dict[str, str]) -> dict[str, Any]:
    experiment, instance = results.experiment, results.experiment.instance
    return {
        "instance": printable(instance.name),
        "functions": instance.table.size,
        "context_count": instance.table.contexts,
        "actions": instance.table.actions,
        "bound": instance.bound,
        "truth": instance.truth,
        "misfit": instance.misfit,
        "noise": experiment.noise,
        "sigma": None if experiment.noise == "bernoulli" else experiment.sigma,
        "contexts": experiment.contexts,
        "horizon": experiment.horizon,
        "delta": experiment.delta,
        "seed": experiment.seed,
        "constant": experiment.constant,
        "sieve": experiment.sieve,
        "learners": {printable(name): _learner_json(runs) for name, runs in results.named.items()},
        "broken_assumptions": broken,
    }


def _interval(samples: Sequence[float]) -> tuple[float, float] | None:
    mean, margin = map(float, mean_and_margin(samples))
    return (mean - margin, mean + margin) if len(samples) > 1 else None


def _learner_json(runs: list[Outcome]) -> dict[str, Any]:
    regrets, survivors = [run.regret for run in runs], [run.survivors for run in runs]
    lost, known = truth_losses(runs), runs[0].truth_survived is not None
    of_truth = {
        "truth_survived": not lost,
        "truth_lost": lost,
        "truth_lost_interval": rate_interval(lost, len(runs)) if len(runs) > 1 else None,
    }
    of_sets = {
        "width_sum": statistics.mean(run.width_sum for run in runs),
        "survivors": statistics.mean(survivors),
        "survivors_interval": _interval(survivors),
        "empty_sets": survivors.count(0),
        **(of_truth if known else dict.fromkeys(of_truth)),
    }
    caveat = next((run.caveat for run in runs if run.caveat), None)
    return {
        "runs": len(runs),
        "rounds": min(run.rounds for run in runs),
        "regret": statistics.mean(regrets),
        "regret_interval": _interval(regrets),
        "total_variance": statistics.mean(run.total_variance for run in runs),
        **(of_sets if runs[0].keeps_set else dict.fromkeys(of_sets)),
        "guaranteed": not caveat,
        "caveat": caveat,
        "guarantees": [
            asdict(tally.tightest)
            | {"sure": tally.tightest.sure, "ratio": tally.tightest.ratio}
            | {"failures": tally.failures, "violated": tally.violated}
            for tally in tallies(runs)
        ],
    }
