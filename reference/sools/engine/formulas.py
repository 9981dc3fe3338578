"""A cache around the parts of a radius that come up again and again."""

import copy
from functools import lru_cache
from typing import Any, Self

from sools.definition.rules import Rules


class Formulas:
    """Holds a copy of steady rules that remembers. It goes by arguments, so it cannot go stale."""

    def __init__(self, rules: Rules) -> None:
        self.given, self.rules = rules, copy.copy(rules)
        for name in ("tau", "log", "margin"):
            if rules.steady and hasattr(rules, name):
                object.__setattr__(self.rules, name, lru_cache(512)(getattr(rules, name)))

    def __reduce__(self) -> tuple[Any, ...]:
        return Formulas, (self.given,)

    def __deepcopy__(self, memo: object) -> Self:
        return self
