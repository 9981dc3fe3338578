"""Writing a recorded run as a trace."""

from collections.abc import Iterator
from typing import BinaryIO

import numpy as np
from msgspec import UNSET

from sools.formats.reader import encode
from sools.formats.trace import Header, Round, new_header
from sools.theory.run import Run


def write_trace(run: Run, file: BinaryIO) -> None:
    """Write a recorded run, with every optional key that applies."""
    file.write(encode([header_of(run)]))
    for line in rounds_of(run):
        file.write(encode([line]))


def header_of(run: Run) -> Header:
    learner, weights = run.learner, run.learner.functions.weights
    return new_header(
        learner.name,
        learner.bound,
        learner.delta,
        variance=getattr(learner.rules, "variance", None),
        constant=getattr(learner.rules, "constant", None),
        values=run.table.values.tolist() if weights is None else [],
        weights=[] if weights is None else weights.tolist(),
        truth=run.truth,
    )


def rounds_of(run: Run) -> Iterator[Round]:
    eliminated = {change.round: change.dropped.tolist() for change in run.changes}
    choices = _optimistic_choices(run) if run.sieved else run.choices.tolist()
    columns = run.contexts, run.actions, run.rewards, run.widths, run.stale()
    rows, features = (
        zip(choices, *(column.tolist() for column in columns), strict=True),
        run.features,
    )
    for t, (choice, context, action, reward, width, lazy) in enumerate(rows, 1):
        yield Round(
            context if features is None else None,
            action,
            reward,
            eliminated.get(t, []),
            UNSET if choice == action else choice,
            width,
            run.available.get(t),
            lazy or None,
            None if features is None else features[context].tolist(),
        )
    if not run.set_sizes()[-1]:
        yield Round(eliminated=eliminated[run.rounds + 1])


def _optimistic_choices(run: Run) -> Iterator[int]:
    """What the learner inside the sieve chose, which is what the judge asks about."""
    features = run.features
    functions = run.table if features is None else run.learner.functions
    for stretch, members in run.sets():
        for t, context in enumerate(run.contexts[stretch].tolist(), stretch.start + 1):
            values = functions.at(context if features is None else features[context])
            optimistic = np.compress(members, values, axis=1).max(axis=1).tolist()
            yield max(run.available.get(t, range(len(optimistic))), key=optimistic.__getitem__)
