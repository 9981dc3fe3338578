"""One learner in symbols: its own `Rules` are run on them, and what they return is assumed."""

from dataclasses import fields
from functools import cache
from types import FunctionType
from typing import Any

from z3 import And, BoolVal, Function, If, Not, Or, is_bool

from proofs_check.formulas import Symbolic, confirm, decided, opaque, run, symbolic, term
from proofs_check.kernel import Term, Theorem
from proofs_check.setting import *
from proofs_check.symbols import *
from sools.definition import wealth
from sools.definition.rules import Rules

fit, leader = Function("fit", Int, Int, Int), Function("leader", Int, Int, Int)  # (w, t)
best_k = Function("best_k", Int, Real, Int)  # (i, W)
edge = Function("edge", Int, Int, Int, Real)  # (w, f, t): from f up to the survivors' mean


class _Range:
    """Python's own `range` takes no symbols. Nothing can be done with this one but return it."""

    def __init__(self, *ends: Any) -> None:
        start, stop = ends if ends[1:] else (0, *ends)
        self.start, self.stop = term(start, Int), term(stop, Int)

    __bool__ = Symbolic.__bool__


def _with_ranges(method: Any, argument: Any) -> Any:
    names = method.__globals__ | {"range": _Range}
    return FunctionType(method.__code__, names, closure=method.__closure__)(
        method.__self__, argument
    )


def _finds_the_least(rules: Any, i: int, W: float) -> bool:
    k = type(rules).best_k(rules, i, W)
    others = (rules.radius_k(i, other, W) for other in {0, max(k - 1, 0), k + 1, 2 * k})
    return k in range(1024) and bool(rules.radius_k(i, k, W) <= min(others))


def _exposed(rules: Rules, log_wealth: float) -> bool:
    return 1 in wealth.exposed(rules, [1], [0, log_wealth])


@cache
def _log_wealth(gain: Term) -> Defined:
    return series("log_wealth", [w, f], s, gain)


class Model:
    def __init__(self, definition: type[Rules]) -> None:
        symbols = {"N": N, "B": B, "delta": delta, "variance": sigma2, "constant": C}
        settings: dict[str, Any] = {each.name: each.default for each in fields(definition)}
        rules: Any = definition(**{name: symbolic(symbols[name]) for name in settings})
        self.rules, self.assumed = rules, SHARED
        for name, known in ("tau", tau), ("log", log):  # a formula that has a name can go by it
            if run(getattr(rules, name), *known.over).eq(known.parts[0]):
                vars(rules)[name] = opaque(known.symbol)
        if type(levels := _with_ranges(rules.levels, symbolic(t))) is not _Range:
            raise TypeError("its levels are not a plain range")
        first, stop = levels.start, levels.stop
        confirm(BoolVal(True), lambda r, t, *x: r.levels(t) == range(*x), rules, t, first, stop)
        self.levels = self._assume("levels", t >= 1, active(i, t) == And(first <= i, i < stop))
        if not is_bool(passes := run(rules.admits, i, x)):  # Z3 would equate it with 0 or 1
            raise TypeError("its filter is not a comparison")
        self.filter = self._assume("filter", i >= first, admits(i, x) == passes)

        self.searches = hasattr(rules, "best_k")
        if self.searches:
            confirm(BoolVal(True), _finds_the_least, rules, i + 1, x)
            vars(rules)["best_k"] = opaque(best_k)
            best, other = (run(rules.radius_k, i, each, x) for each in (best_k(i, x), k))
            self.whole_k = self._assume("best_k is not negative", i >= 1, x >= 0, best_k(i, x) >= 0)
            # Among finitely many k there is a least, so no radius can make this contradictory.
            given = i >= 1, x >= 0, k >= 0, k <= 2 * q(T)
            self.search = self._assume("best_k gives the least radius", *given, best <= other)
        self.beta = run(rules.radius, i, t, least_loss, in_use(w, t))
        self.radius = self._assume("radius", t >= 1, active(i, t), radius(w, i, t) == self.beta)

        # Each of these is a list, which is empty for a learner that has no such assumption.
        self.constant = []
        if "constant" in settings:
            least = min(settings["constant"], definition.least_constant)
            self.constant = [assume("a premise", C >= term(least))]  # which `results` discharges
        promises = {
            "bounded": ("no variance exceeds σ²", var(w, s) <= sigma2),
            "constant": ("every variance is σ²", var(w, s) == sigma2),
        }
        self.promise = [
            self._assume(name, s >= 1, s <= T, promise)
            for key, (name, promise) in promises.items()
            if key == rules.assumption
        ]
        self._variance()
        self._wealth()

    def _assume(self, name: str, *parts: Term) -> Theorem:
        theorem = assume(name, *parts)
        self.assumed |= {theorem}
        return theorem

    def _variance(self) -> None:
        later = first = run(self.rules.first_variance)
        if self.rules.estimates:
            over = _with_ranges(self.rules.fitted, survivors := object())
            whole = type(over) is _Range and over.start.eq(Int.cast(0)) and over.stop.eq(N)
            if not (whole or over is survivors):
                raise TypeError("its estimate is fitted over neither the set nor the class")
            confirm(BoolVal(whole), lambda r: r.fitted([0]) == range(r.N), self.rules)
            confirm(BoolVal(not whole), lambda r: r.fitted([0, 2]) == [0, 2], self.rules)
            V = whole_loss(w, fit(w, t), t - 1)
            best = And(in_class(fit(w, t)), Or(Not(G(w, t - 1, f)), V <= whole_loss(w, f, t - 1)))
            self.fit = self._assume(
                "no survivor fits better than the estimate's function", t >= 2, best
            )
            self.estimate = run(self.rules.estimate, t, V)
            later = If(in_use(w, t - 1) <= self.estimate, in_use(w, t - 1), self.estimate)
        self.variance = self._assume(
            "the σ² in use", t >= 1, in_use(w, t) == If(t == 1, first, later)
        )

    def _wealth(self) -> None:
        if not self.rules.bets:
            confirm(BoolVal(False), _exposed, self.rules, x)
            self.wealth = self._assume("no wealth test", Not(exposed(w, t, f)))
            return
        self.guess = run(wealth.guess, B, whole_loss(w, leader(w, s), s - 1), s)
        self.stake = run(wealth.stake, edge(w, f, s), self.guess, B)
        miss = reward(w, s) - value(w, f, s)
        gain = ln(1 + self.stake * If(miss > B, B, If(miss < -B, -B, miss)))
        self.log_wealth = _log_wealth(gain)
        rich = decided(_exposed, self.rules, self.log_wealth(w, f, t - 1))
        self.wealth = self._assume("wealth test", t >= 1, G(w, t - 1, f), exposed(w, t, f) == rich)
        known = settled(edge(w, f, s), leader(w, s))
        self.bet = self._assume("a bet is settled before its reward", s >= 1, s <= t, known)


model = cache(Model)
