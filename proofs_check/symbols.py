"""The variables, and the elementary functions. A variable stands for any value of its sort."""

from typing import Any

from z3 import ArraySort, BoolSort, Const, DeclareSort, Function, IntSort, RealSort

from proofs_check.kernel import Term

Int, Real, Bool, Path = IntSort(), RealSort(), BoolSort(), DeclareSort("Path")
Event, Rounds = ArraySort(Path, Bool), ArraySort(Int, Bool)  # sets of paths, and of rounds


def variable(names: str, sort: Any) -> list[Term]:
    return [Const(f"?{name}", sort) for name in names.split()]


(w,) = variable("w", Path)
f, g, h, action = variable("f g h action", Int)  # three functions, and an action
s, t, T, n = variable("s t T n", Int)  # rounds, and horizons
i, j, k, m, d, K = variable("i j k m d K", Int)  # a level, a branch, and other whole numbers
a, b, c, r, u, v, x, y, z, eps = variable("a b c r u v x y z eps", Real)
A, A1, A2 = variable("A A1 A2", Event)
(R,) = variable("R", Rounds)

ln, sqrt = Function("ln", Real, Real), Function("sqrt", Real, Real)
two = Function("two", Int, Real)  # 2^k
