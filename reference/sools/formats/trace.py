"""The lines of a trace, version 1, and of a candidate's answers."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Any, Literal

import msgspec
from msgspec import UNSET, Meta, UnsetType

from sools.core.checks import LARGEST_BOUND, SMALLEST_BOUND
from sools.core.functions import FunctionClass, Linear, Table
from sools.core.learner import Learner
from sools.core.learners import LEARNERS, Factory, build, named, takes
from sools.formats.reader import (
    LARGEST,
    Finite,
    Index,
    Reader,
    check_table_size,
    check_version,
    typed,
)

WITHOUT_CONSTANT = [name for name, kind in LEARNERS.items() if not takes(kind, "constant")]
_FILLED = Meta(min_length=1)
Matrix = Annotated[list[Annotated[list[Finite], _FILLED]], _FILLED]
Set = Annotated[Sequence[Index], Meta(extra_json_schema={"uniqueItems": True})]


class Header(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The first line of a trace or a case."""

    format: Literal["sools-trace"]
    version: Annotated[int | float, Meta(extra_json_schema={"const": 1})]
    algorithm: Annotated[str, Meta(extra_json_schema={"enum": list(LEARNERS)})]
    bound: Annotated[float, Meta(ge=SMALLEST_BOUND, le=LARGEST_BOUND)]
    # A factory, since a plain default would be left out on writing, and cases must carry δ.
    delta: Annotated[float, Meta(gt=0, lt=1)] = msgspec.field(default_factory=lambda: 0.05)
    variance: Annotated[float, Meta(ge=0, le=LARGEST)] | None = None
    constant: Annotated[float, Meta(gt=0, le=LARGEST)] | None = None
    values: Annotated[list[Matrix], _FILLED] = []  # [function][context][action]
    weights: Matrix = []  # [function][feature]
    truth: Index | None = None

    @property
    def size(self) -> int:
        """N."""
        return len(self.values or self.weights)

    def functions(self) -> FunctionClass:
        """The class. If it is linear, only a round's features tell the number of actions."""
        return Linear(self.weights, actions=1) if self.weights else Table(self.values)

    def learner(
        self, factory: Factory | None = None, functions: FunctionClass | None = None
    ) -> Learner:
        """A new learner with these settings: the one named, or the `factory`'s."""
        settings = self.bound, self.delta, self.variance, self.constant
        return build(factory or named(self.algorithm), functions or self.functions(), *settings)

    def __repr__(self) -> str:
        return f"<Header: {self.algorithm}, {self.size:,} functions, B = {self.bound:g}>"


class Round(msgspec.Struct, frozen=True, omit_defaults=True):
    """One round. It needs context or features, action and reward, unless its set is empty."""

    context: Index | None = None
    action: Index | None = None
    reward: Finite | None = None
    # UNSET is a key left out, and so not reported. None is null: there was none to report.
    eliminated: Set | UnsetType | None = UNSET
    choice: Index | UnsetType | None = UNSET
    width: Finite | UnsetType | None = UNSET
    available: Annotated[Set, Meta(extra_json_schema={"minItems": 1})] | None = None
    lazy: bool | None = None
    features: Matrix | None = None  # [action][feature]

    def played(self, linear: bool = False) -> tuple[Any, Any, float]:
        """The context or features, the action and the reward."""
        context = self.features if linear else self.context
        if context is None or self.action is None or self.reward is None:
            keys = "features" if linear else "context", "action", "reward"
            missing = [key for key in keys if getattr(self, key) is None]
            raise ValueError(f"the round lacks {' and '.join(missing)}")
        return context, self.action, self.reward


class Answer(msgspec.Struct, frozen=True, omit_defaults=True):
    """One line from a candidate."""

    eliminated: Set | UnsetType | None = UNSET
    choice: Index | UnsetType | None = UNSET
    width: Finite | UnsetType | None = UNSET
    lazy: bool | None = None
    unsupported: bool | None = None

    def to(self, play: tuple[int, int, float]) -> Round:
        """The round that this answer makes of a context, action and reward."""
        eliminated = () if self.lazy and self.eliminated is UNSET else self.eliminated
        if eliminated is UNSET or self.choice is UNSET or self.width is UNSET:
            given = {"eliminated": eliminated, "choice": self.choice, "width": self.width}
            missing = [key for key in given if given[key] is UNSET]
            raise ValueError(f"the answer lacks {' and '.join(missing)}")
        return Round(*play, eliminated, self.choice, self.width, None, self.lazy or None)


def new_header(algorithm: str, bound: float, delta: float, **rest: Any) -> Header:
    return Header(
        format="sools-trace", version=1, algorithm=algorithm, bound=bound, delta=delta, **rest
    )


def is_header(content: dict[str, Any]) -> bool:
    return content.get("format") == "sools-trace"


def as_header(content: dict[str, Any]) -> Header:
    check_version(content.get("version", 1))  # first, as a later one may change every other key
    # A key with no meaning here is the user's own, or a null as Go and pandas write it.
    unused = ["values" if content.get("values") is None else "weights"]
    if content.get("algorithm") in WITHOUT_CONSTANT:  # a reference may still want a usable one
        constant: Any = content.get("constant")
        unused += [] if type(constant) in (int, float) and 0 < constant <= LARGEST else ["constant"]
    header = typed({key: content[key] for key in content if key not in unused}, Header)
    if not header.size:
        raise ValueError('the header needs "values" or "weights"')
    check_table_size(sum(len(row) for rows in header.values or [header.weights] for row in rows))
    return header


class TraceReader(Reader):
    """One header, and then its rounds."""

    def header(self) -> Header:
        for content in self:
            header = as_header(content)
            self.mark()
            self._tabular = not header.weights
            return header
        raise ValueError("the trace is empty: it has no header and no rounds")

    def rounds(self, may_end: bool = False) -> Iterator[Round]:
        content = None
        for content in self:
            if "format" in content and is_header(content):
                raise ValueError("a second header: a trace holds one run")
            if "features" in content and self._tabular and content.get("context") is not None:
                del content["features"]  # beside a table's context, it is a key of the user's own
            yield typed(content, Round)
        if content is None and not may_end:
            raise ValueError("the trace has a header but no rounds")
