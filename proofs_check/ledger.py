"""The records of the claim ledger: a theorem is steps, each proved here, cited or tested."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import ClassVar

from proofs_check.kernel import Claim, Use
from proofs_check.terms import Fact

STANDARD = "algebra machine-checked, probability cited"


@dataclass(frozen=True, eq=False)
class Step:
    """One step of a proof. `needs` names earlier steps, with spaces between them."""

    kind: ClassVar[str]
    name: str
    text: str
    needs: str = ""

    @property
    def dependencies(self) -> tuple[str, ...]:
        return tuple(self.needs.split())


@dataclass(frozen=True, eq=False, kw_only=True)
class Proved(Step, Claim):
    """A claim for the kernel. `false` is a nearby goal that fails at the claim's point."""

    kind = "proved"
    false: Fact

    @property
    def dependencies(self) -> tuple[str, ...]:
        used = [step.claim for step in self.steps if isinstance(step, Use)]
        names = [claim.name if isinstance(claim, Step) else "(unnamed)" for claim in used]
        return tuple(dict.fromkeys([*super().dependencies, *names]))

    @property
    def false_version(self) -> Claim:
        """The same hypotheses and the same proof, offered for the false goal."""
        return replace(self, goal=self.false)


@dataclass(frozen=True, eq=False, kw_only=True)
class Cited(Step):
    """A step that is argued in prose from a known result. No machine checks it."""

    kind = "cited"
    source: str


@dataclass(frozen=True, eq=False, kw_only=True)
class Tested(Step):
    """A step that is argued in prose and exercised by a test.

    A `comparison` yields what the running code gives beside what was proved; the command runs it.
    """

    kind = "tested"
    test: str
    comparison: Callable[[], Iterator[tuple[str, float, float]]] | None = None


@dataclass(frozen=True)
class Theorem:
    """`statement` is Markdown with LaTeX."""

    title: str
    statement: str
    steps: tuple[Step, ...]


def all_steps(theorems: Iterable[Theorem]) -> list[Step]:
    return [step for theorem in theorems for step in theorem.steps]


def dependency_faults(steps: Iterable[Step]) -> Iterator[tuple[Step, str]]:
    """Each repeated name, and each dependency that is not an earlier step. So there is no cycle."""
    earlier: set[str] = set()
    for step in steps:
        if step.name in earlier:
            yield step, "its name is used twice"
        for name in step.dependencies:
            if name not in earlier:
                yield step, f"it needs {name}, which is not an earlier step"
        earlier.add(step.name)
