"""All that sets one learner apart from another, as one frozen object."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal, NamedTuple

from sools.definition.notation import ln, threshold


class Regret(NamedTuple):
    """Regret(T) ≤ a · root + bBdLq + cBd + H, with probability 1 − failure · δ."""

    root: Literal["σ√(dLT)", "B√(dLT)", "d√(qLE)"]  # with E = 7Λ/4 + B² ln(1/δ)
    L: float
    a: float
    b: float
    c: float
    failure: int


@dataclass(frozen=True)
class Rules(ABC):
    N: int  # the size of the whole class, however many functions have been dropped
    B: float
    delta: float

    name: ClassVar[str]
    assumption: ClassVar[str] = ""  # every σ_t² is "bounded" by the σ² given, or is "constant"
    estimates: ClassVar[bool] = False  # whether σ² comes from `estimate`
    bets: ClassVar[bool] = False  # whether it has the test of `wealth`
    least_constant: ClassVar[float] = 0  # nothing is proved of a smaller `constant`
    # A subclass may change any rule, so it inherits neither the next five nor `regret`.
    label: ClassVar[str] = ""
    formula: ClassVar[str] = ""  # of the radius, in the names of `terms`
    twin: ClassVar[str] = ""  # the learner with the same filters and the other set of radii
    lemma: ClassVar[str] = ""  # the paper's count of its rounds: "count above" or "count in band"
    # A promise that lets the engine skip work. The filter sees only a width's band. The radius
    # never falls as t, W or σ² grows, and radius/σ² never grows with σ². An estimate takes
    # arrays, and (t − 1) times it never falls as t or V grows.
    steady: ClassVar[bool] = False

    def __init_subclass__(cls) -> None:
        for key in {"label", "formula", "twin", "lemma", "steady", "regret"} - set(vars(cls)):
            setattr(cls, key, vars(Rules)[key])

    @abstractmethod
    def levels(self, t: int) -> range:
        """The levels that are active in round t."""

    @abstractmethod
    def admits(self, i: int, width: float) -> bool:
        """The filter: whether level i learns from a round of this width."""

    @abstractmethod
    def radius(self, i: int, t: int, W: float, variance: float) -> float:
        """β_i in round t, given the level's least loss W and the σ² in use."""

    @abstractmethod
    def governing_level(self, band: int) -> int:
        """The level whose radius limits the number of rounds in a band."""

    def tau(self, i: int) -> float:
        return threshold(i, self.B)

    def log(self, events: float) -> float:
        """ln(events/δ), written so that a tiny δ cannot overflow it."""
        return ln(events) - ln(self.delta)

    def L(self, i: int, t: int) -> float:
        """The logarithm in the radius."""
        return self.log(self.N)

    def terms(self, i: int, t: int, W: float, variance: float) -> dict[str, float]:
        """The values of the names in `formula`, but for the settings."""
        terms = {"τ": self.tau(i), "σ²": variance, "W": W, "L": self.L(i, t)}
        return {name: value for name, value in terms.items() if name in self.formula}

    def first_variance(self) -> float:
        return self.B**2

    def fitted(self, G: Sequence[int]) -> Sequence[int]:
        """The functions over which `estimate` takes its least loss: either G, or all of F."""
        return G

    def estimate(self, t: int, V: float) -> float:
        """An upper bound on σ² in round t, from the least loss V on all t − 1 rounds."""
        raise NotImplementedError

    def regret(self, T: int, q: int) -> Regret | None:
        """The proved bound, for q = q_T. Where there is one, coverage is proved too."""
        return None
