"""The outcomes of several learners in one experiment, and what they show."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from statistics import mean

from sools.display import Block, as_html, as_text, number
from sools.simulation.experiment import Experiment
from sools.simulation.outcomes import HEADINGS, Outcome, Tally, row, tallies
from sools.simulation.players import Factory, name_of
from sools.theory.rates import FALSE_ALARM, rate_interval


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

    def findings(self) -> Iterator[str]:
        """What the table leaves unsaid. Learners of which the same is true share a sentence."""
        subjects = defaultdict(list)
        for name, runs in self.named.items():
            for finding in _findings(runs):
                subjects[finding].append(name)
        for finding, names in subjects.items():
            everyone = len(names) == len(self) > 1
            yield f"{'Each learner' if everyone else ', '.join(names)}: {finding}."

    def _blocks(self) -> Iterator[Block]:
        yield from [
            *self.experiment.describe(self.runs),
            "",
            [HEADINGS, *map(row, self.values())],
            "",
        ]
        if self.runs > 1:
            yield "Figures are means over the runs, and ± is half the 95% interval."
        if self.experiment.instance.truth is None:
            yield "Regret is measured against the true means."
        yield from self.findings()

    def __repr__(self) -> str:
        return as_text(self._blocks())

    def _repr_html_(self) -> str:
        return as_html(self._blocks())


def _findings(runs: list[Outcome]) -> Iterator[str]:
    if caveat := max(run.caveat for run in runs):
        yield caveat if "guarantee" in caveat else f"no guarantee, as {caveat}"
    if lazy := mean(run.report.lazy_share for run in runs):
        yield f"the shrinking step was skipped in {number(100 * lazy)}% of the rounds"
    if emptied := [run.rounds for run in runs if not run.survivors]:
        when = f"in {len(emptied):,} of the runs" if runs[1:] else f"after round {emptied[0]:,}"
        yield (
            f"its set emptied {when}, so no function of the class fits the rewards as its radii "
            "demand. Regret counts up to there"
        )
    for tally in tallies(runs):
        check = tally.tightest
        if check.sure and tally.failures:
            yield f"{tally.name}, which holds surely, broke in round {check.broken_at:,}"
        elif tally.failures and check.promised and len(runs) == 1:
            yield (
                f"{tally.name} failed in round {check.broken_at:,}, as it may with probability "
                f"{check.allowed:g}. One run cannot tell bad luck from a fault: try more runs"
            )
        elif len(runs) > 1 and (tally.failures or (check.promised and check.name == "coverage")):
            yield _rate(tally)


def _rate(tally: Tally) -> str:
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
        f"{tally.name} failed in {failures:,} of {runs:,} runs. "
        f"The rate is {low:.2g} to {high:.2g} (exact 95% interval), {meaning}"
    )
