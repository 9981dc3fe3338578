"""Running a user's own code on symbols, from the factory to the radius.

The code gets a stand-in for each name that it reads: a constant, a pure function of `Mirror`'s
table, or a mirrored function, class or module. Anything else ends the proof. So it cannot reach
state that outlives a call, nor tell a symbol from a number but by a comparison, which branches.
"""

import builtins
import dis
import inspect
import math
from collections.abc import Callable
from dataclasses import fields
from fractions import Fraction
from functools import cache, partial
from types import CellType, CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from proofs_check.radius.symbols import Path, Symbol, Unproved, refuse
from sools.core.learner import Learner
from sools.core.learners import OptimisticLeastSquares
from sools.definition import notation, tight
from sools.definition.rules import Rules

_FORBIDDEN = {
    "PUSH_EXC_INFO": "`try` or `with`",
    "IS_OP": "`is`",
    "STORE_GLOBAL": "`global`",
    "STORE_DEREF": "`nonlocal`",
    "MATCH_CLASS": "`match`",
    "MATCH_SEQUENCE": "`match`",  # a range is one, and its stand-in is not
}
_HOOKS = {"__new__", "__getattribute__", "__getattr__", "__post_init__", "__del__", "__copy__"}
_LEARNER_NAMES = _HOOKS | set(dir(OptimisticLeastSquares([[[0]]], 1)))
_FREE_NAMES = {"__init__", "radius", "definition", "name", "__repr__", "__str__"}
_BOOKKEEPING = {"__module__", "__doc__", "__annotations__", "__dict__", "__weakref__"}
_BOOKKEEPING |= {"__slotnames__", "__firstlineno__", "__static_attributes__"}


class StandIn:
    """An object with only the attributes, and the call, that it is given."""

    def __init__(
        self,
        get: Callable[[str], Any] = refuse,
        call: Callable[..., Any] = refuse,
        put: Callable[[str, Any], None] = refuse,
        real: Any = None,
    ) -> None:
        _parts(self).update(get=get, call=call, put=put, real=real)

    def __getattribute__(self, name: str) -> Any:
        return StandIn if name == "__class__" else _parts(self)["get"](name)

    def __setattr__(self, name: str, value: Any) -> None:
        _parts(self)["put"](name, value)

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return _parts(self)["call"](*args, **kwargs)

    __bool__ = __eq__ = __hash__ = __repr__ = __format__ = __delattr__ = refuse


def _parts(thing: StandIn) -> dict[str, Any]:
    parts: dict[str, Any] = object.__getattribute__(thing, "__dict__")
    return parts


def behind(thing: StandIn) -> Any:
    """The class that it stands for; or of a learner or rules, the `kind` and `attributes`."""
    return _parts(thing)["real"]


class _Globals(dict[str, Any]):
    read: Callable[[str], Any]

    def __missing__(self, name: str) -> Any:
        return self.read(name)


@cache
def _vet(code: CodeType) -> None:
    for op in dis.get_instructions(code):
        own_cell = op.opname.endswith("_DEREF") and op.argval not in code.co_freevars
        if op.opname in _FORBIDDEN and not own_cell:
            raise Unproved(f"{code.co_qualname} uses {_FORBIDDEN[op.opname]}")
        if isinstance(op.argval, CodeType):
            _vet(op.argval)
    for name in code.co_names:
        if name.startswith("__") and name != "__init__":
            raise Unproved(f"{code.co_qualname} reads {name}")


class Mirror:
    def __init__(self, path: Path) -> None:
        self.path, self.learner = path, None  # the learner is set once it has been built
        self.k: Any = None  # what `best_k` gives. By default, any whole number
        self.values = StandIn(lambda name: path.N if name == "size" else self._lacks(name))
        least, most = partial(path.extreme, 1), partial(path.extreme, -1)
        meanings: list[tuple[list[Any], Callable[..., Any]]] = [
            ([notation.ln, np.log], path.ln),
            ([math.log], lambda x, b=None: path.ln(x) if b is None else path.ln(x) / path.ln(b)),
            ([math.log2, np.log2], lambda x: path.ln(x) / path.ln(2)),
            ([math.log1p, np.log1p], lambda x: path.ln(1 + x)),
            ([notation.sqrt, math.sqrt, np.sqrt], path.sqrt),
            ([math.ceil, np.ceil], path.ceil),
            ([pow, math.pow], lambda x, y: x**y),
            ([np.square], lambda x: x * x),
            ([abs, np.abs], lambda x: abs(x)),
            ([min], least),
            ([max], most),
            ([np.minimum], lambda x, y: least(x, y)),
            ([np.maximum], lambda x, y: most(x, y)),
            ([sum], sum),
            ([float, np.float64], lambda x: x if isinstance(x, Symbol) else float(x)),
            ([len], lambda x: path.N if x is self.values else len(x)),
            ([range], self._range),
            ([notation.deepest_level], lambda t: path.q if t is path.t else refuse()),
            ([tight.UnknownVariance.best_k], self._best_k),
            ([Learner.__init__], self._start),
            ([Learner.radius], self._radius),
            ([Learner.least_loss], self._least_loss),
            ([vars(Learner)["round"].fget], partial(self._now, path.t)),
            ([vars(Learner)["variance"].fget], self._variance),
        ]
        self.table = {id(real): meaning for reals, meaning in meanings for real in reals}

    def of(self, real: Any, name: str = "a value") -> Any:
        """The stand-in for any object."""
        kind = type(real)
        if kind in (Symbol, StandIn, int, float, bool, str, Fraction, type(None)):
            return real
        if kind is np.float64:
            return float(real)
        if kind is tuple:
            return tuple(self.of(item, name) for item in real)
        if id(real) in self.table:
            return StandIn(call=self.table[id(real)])
        if kind is FunctionType:
            return StandIn(call=partial(self._run, real))
        if kind is partial:
            keywords = {key: self.of(value, key) for key, value in real.keywords.items()}
            return StandIn(call=partial(self.of(real.func), *self.of(real.args), **keywords))
        if kind is ModuleType:
            return StandIn(lambda key: self.of(getattr(real, key), f"{real.__name__}.{key}"))
        if kind in (type(Learner), type(Rules)) and issubclass(real, Learner | Rules):
            get = partial(self._member, real.__mro__, None)
            return StandIn(get, partial(self._build, real), real=real)
        raise Unproved(f"it uses {name}, which is not a constant or a known pure function")

    def _run(self, function: FunctionType, /, *args: Any, **kwargs: Any) -> Any:
        code = function.__code__
        _vet(code)
        cells = zip(code.co_freevars, function.__closure__ or (), strict=True)
        closed = {name: self.of(cell.cell_contents, name) for name, cell in cells}

        def parent(*given: Any) -> Any:
            kind, this = given or (closed["__class__"], args[0])
            order = behind(this).kind.__mro__
            return StandIn(partial(self._member, order[order.index(behind(kind)) + 1 :], this))

        def read(name: str) -> Any:
            known = function.__globals__
            real = known[name] if name in known or type(known) is _Globals else vars(builtins)[name]
            return StandIn(call=parent) if real is super else self.of(real, name)

        scope = _Globals(__builtins__={})
        scope.read = read
        closure = tuple(map(CellType, closed.values()))
        copy = FunctionType(code, scope, None, self.of(function.__defaults__), closure)
        copy.__kwdefaults__ = {k: self.of(v, k) for k, v in (function.__kwdefaults__ or {}).items()}
        return copy(*args, **kwargs)

    def _member(self, order: tuple[type, ...], this: StandIn | None, name: str) -> Any:
        found = next((vars(kind)[name] for kind in order if name in vars(kind)), self)
        if found is self:
            return self._lacks(name)
        if type(found) is staticmethod:
            return self.of(found.__func__)
        if type(found) is property and this is not None:
            return self.of(found.fget)(this)
        if type(found) is FunctionType and this is not None:
            return StandIn(call=partial(self.of(found), this))
        return self.of(found, name)

    def _build(self, kind: type, /, *args: Any, **kwargs: Any) -> StandIn:
        state = SimpleNamespace(kind=kind, attributes={})

        def get(name: str) -> Any:
            if name in state.attributes:
                return state.attributes[name]
            if name == "_engine":
                raise Unproved("it reads more of the state than round, variance and least_loss")
            return self._member(kind.__mro__, this, name)

        def keep(name: str, value: Any) -> None:
            if inspect.isdatadescriptor(inspect.getattr_static(kind, name, None)):
                raise Unproved(f"it sets the property {name}")
            state.attributes[name] = self.of(value, name)

        def put(name: str, value: Any) -> None:
            if self.learner is not None or name in _LEARNER_NAMES or issubclass(kind, Rules):
                raise Unproved(f"it changes self.{name}")
            keep(name, value)

        this = StandIn(get, put=put, real=state)
        fixed = _HOOKS if issubclass(kind, Rules) else _LEARNER_NAMES - _FREE_NAMES - _BOOKKEEPING
        for base in set(kind.__mro__) - set(Learner.__mro__):
            for name in sorted(fixed & set(vars(base))):
                raise Unproved(f"it overrides {name}")
        if not issubclass(kind, Rules):
            get("__init__")(*args, **kwargs)
        elif not kind.__init__.__code__.co_qualname.startswith("__create_fn__"):  # `dataclass`'s
            raise Unproved("its rules have an __init__ of their own")
        else:
            given = inspect.signature(kind).bind(*args, **kwargs)
            given.apply_defaults()
            for field in fields(kind):
                keep(field.name, given.arguments[field.name])
        return this

    def _start(
        self, this: Any, values: Any, bound: Any, delta: Any = 0.05, **settings: Any
    ) -> None:
        if values is not self.values or self.learner is not None:
            raise Unproved("it builds a learner other than the one asked for")
        rules = this.definition(self.path.N, bound, delta, **settings)
        behind(this).attributes.update(bound=bound, delta=delta, functions=values, rules=rules)

    def _now(self, value: Symbol, this: Any) -> Symbol:
        if this is not self.learner:
            raise Unproved("it reads the state of a learner that is not yet running")
        return value

    def _least_loss(self, this: Any, level: Any) -> Symbol:
        return self._now(self.path.unknown("W", level, lambda W: [W >= 0]), this)

    def _radius(self, this: Any, level: Any) -> Any:
        return this.rules.radius(level, this.round, this.least_loss(level), this.variance)

    def _variance(self, this: Any) -> Any:
        if this.rules.estimates:
            return self._now(self.path.unknown("estimate", 0, lambda v: [v >= 0]), this)
        return this.rules.first_variance()

    def _best_k(self, *_: object, **__: object) -> Any:
        return self.path.whole() if self.k is None else self.k

    @staticmethod
    def _range(*ends: Any) -> Any:
        if len(ends) > 2 or not any(isinstance(end, Symbol) for end in ends):
            return range(*ends)
        start, stop = (0, *ends)[-2:]
        return StandIn({"start": start, "stop": stop, "step": 1}.__getitem__)

    @staticmethod
    def _lacks(name: str) -> Any:
        raise Unproved(f"it uses {name}, which the proof does not follow")
