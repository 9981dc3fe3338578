"""Real runs of the definition, as a meaning for every symbol of the proofs."""

import copy
import math
import operator
import random
from dataclasses import dataclass, field, replace
from functools import cache, partial

import z3

from proofs_check.kernel import variables
from proofs_check.symbols import DEFINED
from sools.definition import notation, sieve, wealth
from sools.definition.paper import Loop
from sools.theory.eluder.definition import dimension_by_definition

POINTS = 3


@dataclass
class Path:
    loop: Loop
    chance: float = 1.0
    branches: tuple = ()  # the noise so far
    rounds: list = field(default_factory=list)


class World:
    """Every way that a run can go, where `noise(t)` lists round t's (ξ, probability)."""

    def __init__(self, rules, table, truth, horizon, noise, sieved=False, loop=Loop):
        self.rules, self.table, self.truth, self.T = rules, table, truth, horizon
        self.paths = [Path(loop(rules))]
        for t in range(1, horizon + 1):
            self.paths = [new for old in self.paths for new in self._play(old, noise(t), sieved)]
        self.sum = cache(self._sum)
        self.meanings = self._meanings()

    def _play(self, path, noise, sieved):
        loop, rules = path.loop, self.rules
        now = {
            "balls": {i: loop.ball(i) for i in rules.levels(loop.t)},
            "exposed": wealth.exposed(rules, loop.G, loop.log_wealth),
            "log_wealth": list(loop.log_wealth),
            "in_use": loop.variance,
            "fit": min(rules.fitted(loop.G), key=partial(notation.loss, rounds=loop.history)),
        }
        loop.shrink()
        # The context depends on the past, as an adversary's may.
        offered = random.Random(repr(path.branches)).sample(range(POINTS), 2)
        context = [[row[z] for row in self.table] for z in offered]
        G, history = list(loop.G), loop.history
        values = context[sieve.act(rules.B, G, history, context) if sieved else loop.act(context)]
        weight, _ = wealth.weights(rules.B, G, history)
        now |= {
            "G": G,
            "values": values,
            "ideal": [max(each) for each in zip(*context, strict=True)],
            "top": max(loop.optimistic_values(context)),
            "width": loop.width(values),
            "high": max(G, key=values.__getitem__),
            "low": min(G, key=values.__getitem__),
            "leader": max(G, key=weight.get),
            "mean": sum(weight[f] * values[f] for f in G),
            "var": sum(p * xi**2 for xi, p in noise),
        }
        for xi, p in noise:
            after, reward = copy.deepcopy(loop) if noise[1:] else loop, values[self.truth] + xi
            after.record(values, reward, now["width"])
            rounds = [*path.rounds, now | {"reward": reward}]
            yield replace(
                path,
                loop=after,
                chance=path.chance * p,
                branches=(*path.branches, xi),
                rounds=rounds,
            )

    def _meanings(self):
        """The proofs number paths, functions and rounds from 1."""
        rules, N = self.rules, self.rules.N

        def at(w, t):
            return self.paths[w - 1].rounds[t - 1]

        def of(key, shift=0):
            return lambda w, t: at(w, t)[key] + shift

        def past(w, t):
            seen = self.paths[w - 1].branches[: t - 1]
            return next(k for k, path in enumerate(self.paths, 1) if path.branches[: t - 1] == seen)

        dimension = cache(partial(dimension_by_definition, self.table))
        return {
            "N": lambda: N,
            "T": lambda: self.T,
            "B": lambda: rules.B,
            "δ": lambda: rules.delta,
            "C": lambda: rules.constant,
            "σ²": lambda: getattr(rules, "variance", at(1, 1)["var"]),
            "f*": lambda: self.truth + 1,
            "paths": lambda: len(self.paths),
            "p": lambda w: self.paths[w - 1].chance,
            "past": past,
            "value": lambda w, f, t: at(w, t)["values"][(f - 1) % N],
            "ideal": lambda w, f, t: at(w, t)["ideal"][f - 1],
            "edge": lambda w, f, t: at(w, t)["mean"] - at(w, t)["values"][(f - 1) % N],
            "G": lambda w, t, f: f - 1 in (at(w, t)["G"] if t else range(N)),
            "exposed": lambda w, t, f: f - 1 in at(w, t)["exposed"],
            "centre": lambda w, i, t: at(w, t)["balls"][i].centre + 1,
            "β": lambda w, i, t: at(w, t)["balls"][i].radius,
            "active": lambda i, t: i in rules.levels(t),
            "admits": rules.admits,
            "best_k": lambda i, W: rules.best_k(i, W),
            "e": cache(self._longest),
            "dim": dimension,
            "exp": math.exp,
            "ln": math.log,
            "sqrt": math.sqrt,
            "bit_length": int.bit_length,
            **{name: of(name, 1) for name in ("high", "low", "fit", "leader")},
            **{"r": of("reward"), "var": of("var"), "ω": of("width"), "U*": of("top")},
            "σ²_in_use": of("in_use"),
        }

    def _longest(self, eps, earlier=()):
        pairs = [
            [abs(a - b) for a, b in zip(f, g, strict=True)] for f in self.table for g in self.table
        ]
        close = [pair for pair in pairs if sum(pair[z] ** 2 for z in earlier) <= eps**2]
        following = [z for z in range(POINTS) if any(pair[z] > eps for pair in close)]
        return max((self._longest(eps, (*earlier, z)) for z in following), default=len(earlier))

    def domain(self, name):
        if name in ("?f", "?g"):
            return range(self.rules.N + 2)
        if name in ("?s", "?t"):
            return range(1, self.T + 1)
        return {
            "?w": range(1, len(self.paths) + 1),
            "?i": range(-1, self.T.bit_length() + 2),
            "?k": range(9),
            "?n": range(70),
        }[name]

    def draw(self, name, rng):
        if name == "?R":
            chosen = rng.sample(self.domain("?t"), min(self.T, rng.randrange(5)))
            return tuple(t in chosen for t in range(self.T + 1))
        if name == "?Y":
            return tuple(rng.uniform(-9, 9) for _ in range(len(self.paths) + 1))
        if name in ("?x", "?y", "?eps"):
            return rng.choice(
                [0, self.rules.tau(rng.randrange(5)), rng.uniform(-1, 1), rng.uniform(0, 30)]
            )
        return rng.choice(self.domain(name))

    def _sum(self, known, over, n):
        names, term = _parameters(known), compiled(known.parts[0])
        return (
            self.sum(known, over, n - 1) + term(self, dict(zip(names, (*over, n), strict=True)))
            if n > 0
            else 0
        )

    def call(self, known, arguments):
        if known.kind == "sum":
            return self.sum(known, arguments[:-1], arguments[-1])
        if known.symbol.name().startswith("two#"):
            return 2 ** arguments[0]
        given = dict(zip(_parameters(known), arguments, strict=True))
        if known.kind == "value":
            return compiled(known.parts[0])(self, given)
        index, formula = known.parts[0].decl().name(), compiled(known.parts[1])
        return all(formula(self, given | {index: each}) for each in self.domain(index))

    def drops(self):
        """Each function's last round in the first path's sets, and the round after it."""
        for f in range(self.rules.N):
            last = sum(f in now["G"] for now in self.paths[0].rounds)
            yield from (
                {"?w": 1, "?f": f + 1, "?t": t} for t in (last, last + 1) if 1 <= t <= self.T
            )

    def trials(self, formula, count, seed):
        """Instances, each as (whether its premise holds, whether it holds).

        Random ones would seldom hit a drop, so each drop is tried too, at every level.
        """
        rng, names = random.Random(seed), [each.decl().name() for each in variables(formula)]
        premise = compiled(formula.arg(0) if z3.is_implies(formula) else z3.BoolVal(True))
        chosen = [{}] * (count if names else 1)
        if {"?w", "?t", "?f"} <= set(names):
            levels = self.domain("?i") if "?i" in names else [0]
            chosen += [drop | {"?i": i} for drop in self.drops() for i in levels]
        for fixed in chosen:
            values = {name: self.draw(name, rng) for name in names} | fixed
            yield premise(self, values), compiled(formula)(self, values)


@cache
def _parameters(known):
    return [each.decl().name() for each in known.over]


def _at_most(x, y):
    return x <= y + 1e-10 * max(1, abs(x), abs(y))


_STRICT = {
    z3.Z3_OP_TRUE: lambda: True,
    z3.Z3_OP_NOT: operator.not_,
    z3.Z3_OP_EQ: lambda x, y: _at_most(x, y) and _at_most(y, x),
    z3.Z3_OP_LE: _at_most,
    z3.Z3_OP_GE: lambda x, y: _at_most(y, x),
    z3.Z3_OP_LT: lambda x, y: not _at_most(y, x),
    z3.Z3_OP_GT: lambda x, y: not _at_most(x, y),
    z3.Z3_OP_ADD: lambda *terms: sum(terms),
    z3.Z3_OP_MUL: lambda *terms: math.prod(terms),
    z3.Z3_OP_SUB: operator.sub,
    z3.Z3_OP_DIV: operator.truediv,
    z3.Z3_OP_UMINUS: operator.neg,
    z3.Z3_OP_TO_REAL: lambda x: x,
    z3.Z3_OP_SELECT: operator.getitem,
}
_compiled = {}


def compiled(term):
    """A term as a function of a world and of the variables' values."""
    if (key := term.get_id()) not in _compiled:
        _compiled[key] = term, _compile(term)
    return _compiled[key][1]


def _compile(term):
    kind, name, parts = term.decl().kind(), term.decl().name(), list(map(compiled, term.children()))
    if kind == z3.Z3_OP_ANUM:
        number = term.as_long() if z3.is_int(term) else float(term.as_fraction())
        return lambda *_: number
    if name.startswith("?"):
        return lambda _, values: values[name]
    lazy = {
        z3.Z3_OP_AND: lambda *at: all(part(*at) for part in parts),
        z3.Z3_OP_OR: lambda *at: any(part(*at) for part in parts),
        z3.Z3_OP_IMPLIES: lambda *at: not parts[0](*at) or parts[1](*at),
        z3.Z3_OP_ITE: lambda *at: parts[1 if parts[0](*at) else 2](*at),
    }
    if kind in lazy:
        return lazy[kind]
    if kind in _STRICT:
        return lambda *at: _STRICT[kind](*[part(*at) for part in parts])
    if name in DEFINED:
        return lambda *at: at[0].call(DEFINED[name], tuple(part(*at) for part in parts))
    return lambda *at: at[0].meanings[name](*[part(*at) for part in parts])
