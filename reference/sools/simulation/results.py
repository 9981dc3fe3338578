"""The outcomes of several learners in one experiment, and what they show."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from html import escape

from sools.simulation.experiment import Experiment
from sools.simulation.outcomes import (
    Outcome,
    Tally,
    mean_and_margin,
    standing,
    tallies,
    truth_losses,
)
from sools.simulation.players import Factory, name_of
from sools.theory.display import html_table, number, plural
from sools.theory.rates import FALSE_ALARM, rate_interval

HEADINGS = ("learner", "regret", "Σω", "survivors", "f* lost", "guarantees")


def names_of(kinds: Iterable[Factory]) -> dict[Factory, str]:
    """A name of its own for each."""
    names: dict[Factory, str] = {}
    for kind in dict.fromkeys(kinds):
        name = name_of(kind)
        names[kind] = f"{name} #{len(names) + 1}" if name in names.values() else name
    return names


class Results(dict[Factory, list[Outcome]]):
    """The runs of each class or factory, with the `experiment` that they come from."""

    def __init__(self, experiment: Experiment, outcomes: dict[Factory, list[Outcome]]) -> None:
        self.experiment = experiment
        for kind, name in names_of(outcomes).items():
            self[kind] = [replace(outcome, name=name) for outcome in outcomes[kind]]

    @property
    def named(self) -> dict[str, list[Outcome]]:
        """The same runs, by the learners' names."""
        return {runs[0].name: runs for runs in self.values()}

    @property
    def runs(self) -> int:
        return max(map(len, self.values()), default=0)

    @property
    def ok(self) -> bool:
        """Whether no guarantee was violated."""
        return not self.violations()

    def violations(self, unpromised: bool = False) -> list[str]:
        """Each learner and check. `unpromised` holds a learner with no guarantee to its δ too."""
        found = [
            f"{name} ({tally.tightest.name})"
            for name, runs in self.named.items()
            for tally in tallies(runs)
            if tally.violated and (unpromised or tally.tightest.promised)
        ]
        return list(dict.fromkeys(found))

    def rows(self) -> list[list[str]]:
        """A row for each learner, under `HEADINGS`."""
        return [
            [name, with_margin([run.regret for run in runs]), *_set_cells(runs), standing(runs)]
            for name, runs in self.named.items()
        ]

    def findings(self) -> list[str]:
        """What the table leaves unsaid. Learners of which the same is true share a sentence."""
        subjects = defaultdict(list)
        for name, runs in self.named.items():
            for finding in _findings(runs):
                subjects[finding].append(name)
        everyone = list(self.named) if len(self) > 1 else None
        findings = [
            f"{'Each learner' if names == everyone else ', '.join(names)}: {finding}."
            for finding, names in subjects.items()
        ]
        if self.experiment.instance.truth is None:
            findings.insert(0, "Regret is measured against the true means.")
        return findings

    def __repr__(self) -> str:
        rows = [HEADINGS, *self.rows()]
        first, *rest = (max(map(len, column)) for column in zip(*rows, strict=True))
        table = ["  ".join([row[0].ljust(first), *map(str.rjust, row[1:], rest)]) for row in rows]
        return "\n".join([*self.experiment.describe(self.runs), *table, *self.findings()])

    def _repr_html_(self) -> str:
        table = html_table(HEADINGS, self.rows(), "; ".join(self.experiment.describe(self.runs)))
        return table + "".join(f"<p>{escape(finding)}</p>" for finding in self.findings())


def with_margin(samples: Sequence[float]) -> str:
    """The mean, ± half its 95% interval if there are several."""
    mean, margin = map(float, mean_and_margin(samples))
    return number(mean) + (f" ± {number(float(f'{margin:.2g}'))}" if len(samples) > 1 else "")


def _set_cells(runs: list[Outcome]) -> list[str]:
    if not runs[0].keeps_set:
        return ["-", "-", "-"]
    means = mean_and_margin([(run.width_sum, run.survivors) for run in runs])[0].tolist()
    lost = truth_losses(runs)
    fate = f"{lost:,} of {len(runs):,}" if len(runs) > 1 else "yes" if lost else "no"
    return [*map(number, means), "-" if runs[0].truth_survived is None else fate]


def _findings(runs: list[Outcome]) -> Iterator[str]:
    caveat = next((run.caveat for run in runs if run.caveat), "")
    if caveat:
        yield caveat if "guarantee" in caveat else f"no guarantee, as {caveat}"
    if emptied := [run.rounds for run in runs if not run.survivors]:
        when = (
            f"after round {emptied[0]:,}" if len(runs) == 1 else f"in {plural(len(emptied), 'run')}"
        )
        yield (
            f"its set emptied {when}, so no function of the class fits the rewards as its radii "
            "demand. Regret counts up to there"
        )
    for tally in tallies(runs):
        check = tally.tightest
        what = check.name if check.band is None else f"{check.name} (band {check.band})"
        if check.sure and tally.failures:
            yield f"{what}, which holds surely, broke in round {check.broken_at:,}"
        elif tally.failures and check.promised and len(runs) == 1:
            yield (
                f"{what} failed in round {check.broken_at:,}, as it may with probability "
                f"{check.allowed:g}. One run cannot tell bad luck from a fault: try more runs"
            )
        elif len(runs) > 1 and (tally.failures or (check.promised and check.name == "coverage")):
            yield _rate(what, tally)


def _rate(what: str, tally: Tally) -> str:
    failures, runs, allowed = tally.failures, tally.runs, tally.tightest.allowed
    low, high = rate_interval(failures, runs)
    if tally.violated:
        meaning = f"far above the {allowed:g} allowed"
    elif low > allowed:
        meaning = (
            f"above the {allowed:g} allowed. A violation needs a count that luck gives with "
            f"probability under {FALSE_ALARM:g}, so try more runs"
        )
    elif high > allowed:
        meaning = f"so these runs cannot show whether it is within the {allowed:g} allowed"
    else:
        meaning = f"within the {allowed:g} allowed"
    return (
        f"{what} failed in {failures:,} of {runs:,} runs. "
        f"The rate is {low:.2g} to {high:.2g} (exact 95% interval), {meaning}"
    )
