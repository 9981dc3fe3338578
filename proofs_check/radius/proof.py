"""Proving that a learner keeps whatever one of the eight would keep.

Coverage bounds the true function's distance by a radius whatever else has been dropped. So it
carries over to a learner with the same filters and no smaller radius, estimate or wealth limit.
"""

import math
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

from proofs_check.radius import floats
from proofs_check.radius.mirror import Mirror, behind
from proofs_check.radius.search import promised
from proofs_check.radius.symbols import Path, Unproved, always, slope
from sools.core.learners import LEARNERS, Factory, takes
from sools.definition import wealth
from sools.definition.rules import Rules

_LAYERS = "sools.definition.", "sools.core."
_MODULES = [module for name, module in sys.modules.items() if name.startswith(_LAYERS)]
_LAZY = "__slotnames__", "__annotations__", "__warningregistry__"


def _shipped() -> list[dict[str, object]]:
    """The code of the proved learners, to see whether a user's file has patched it."""
    kinds = [k for module in _MODULES for k in vars(module).values() if isinstance(k, type)]
    return [{k: v for k, v in vars(each).items() if k not in _LAZY} for each in _MODULES + kinds]


_SHIPPED = _shipped()
_PROVED = [learner.definition for learner in LEARNERS.values()]


class Pair:
    """The user's learner and a proved one's rules, on the same symbols."""

    def __init__(self, factory: Factory, proved: type[Rules], path: Path) -> None:
        self.path, self.mirror = path, Mirror(path)
        given = {"variance": path.variance} if takes(factory, "variance") else {}
        build = self.mirror.of(factory, "the factory")
        self.learner = build(self.mirror.values, bound=path.B, delta=path.delta, **given)
        self.mirror.learner, self.mine = self.learner, self.learner.rules
        variance = promised(factory, self.mine, behind(self.mine).kind, path.variance)
        self.variance = self.mirror.of(variance)
        settings = {"variance": self.variance} if proved.assumption == "bounded" else {}
        self.theirs = self.mirror.of(proved)(path.N, path.B, path.delta, **settings)

    def active(self, rules: Any) -> bool:
        levels = rules.levels(self.path.t)
        if levels.step != 1:
            raise Unproved("its levels go up in steps")
        return bool(levels.start <= self.path.i <= levels.stop - 1)


def _filters(pair: Pair) -> bool:
    mine, theirs, path = pair.mine, pair.theirs, pair.path
    if any(getattr(mine, key) != getattr(theirs, key) for key in ("estimates", "bets", "B", "N")):
        return False
    levels = mine.levels(path.t)  # the symbol i stands for 0 … q
    if not (levels.start >= 0 and levels.stop <= path.q + 1 and pair.variance >= 0):
        return False
    return not pair.active(mine) or (
        pair.active(theirs) and mine.admits(path.i, path.width) == theirs.admits(path.i, path.width)
    )


def _wealth(pair: Pair) -> bool:
    limit = pair.mirror.of(wealth.limit)
    return not pair.mine.bets or pair.path.at_least(limit(pair.mine), limit(pair.theirs))


def _estimate(pair: Pair) -> bool:
    mine, theirs, path = pair.mine, pair.theirs, pair.path
    if not mine.estimates:
        return True
    if mine.steady and behind(mine).kind not in _PROVED:
        raise Unproved("its rules are `steady`, so its estimate runs on arrays")
    V = path.unknown("V", 0, lambda V: [V >= 0])
    return (
        mine.assumption == theirs.assumption
        and behind(mine).kind.fitted is behind(theirs).kind.fitted
        and path.at_least(mine.first_variance(), theirs.first_variance())
        and path.at_least(mine.estimate(path.t, V), theirs.estimate(path.t, V))
    )


def _radius(pair: Pair) -> bool:
    path, learner, theirs = pair.path, pair.learner, pair.theirs
    if not pair.active(pair.mine):
        return True
    radius = learner.radius(path.i)
    if isinstance(radius, float) and radius == math.inf:
        return True
    variance = theirs.first_variance()
    if theirs.estimates:  # by `_estimate`, theirs is at most the learner's own
        variance = path.unknown("theirs", 0, lambda v: [v <= learner.variance.term])
    W = learner.least_loss(path.i)
    # Our Algorithm 2's radius is the least of W/2^k + … over k, so any one k is enough to reach.
    fitting = max(0, math.ceil(-math.log2(abs(slope(radius, W) or 1))))
    for k in *path.wholes, fitting:
        pair.mirror.k = k
        if path.at_least(radius, theirs.radius(path.i, path.t, W, variance)):
            return True
    return False


PARTS: dict[str, Callable[[Pair], bool]] = {
    "levels and filters": _filters,
    "wealth limit": _wealth,
    "variance estimate": _estimate,
    "radius": _radius,
}


def prove(factory: Factory, rules: Rules) -> str:
    """The name of a proved learner whose coverage carries over. Otherwise raises `Unproved`.

    `rules` are those of any learner from the factory. Their nearest relatives are tried first.
    """

    def holds(part: Callable[[Pair], bool], proved: type[Rules], path: Path) -> bool:
        try:
            paths.append(path)
            pair = Pair(factory, proved, path)
            return pair.mine.assumption == rules.assumption and part(pair)
        except (Unproved, TimeoutError):
            raise
        except Exception as error:
            raise Unproved(f"on symbols it raises {type(error).__name__}: {error}") from error

    if _shipped() != _SHIPPED:
        raise Unproved("it patches the proved learners themselves")
    short, paths = dict[str, str](), list[Path]()
    relatives = [kind for base in type(rules).__mro__ for kind in _PROVED if kind is base]
    for proved in dict.fromkeys([*relatives, *_PROVED]):
        name, paths[:] = proved.name, []
        failing = (p for p in PARTS if not always(partial(holds, PARTS[p], proved)))
        if (part := next(failing, None)) is None:
            floats.confirm(factory, proved, [path.example() for path in paths])
            return name
        if PARTS[part] is not _filters:
            short[name] = f"its {part} was not shown to reach that of {name}"
    raise Unproved("; ".join(short.values()) or "no proved learner has its levels and filters")
