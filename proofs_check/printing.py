"""A formula as a person would write it."""

from fractions import Fraction

import z3

from proofs_check.kernel import Term
from proofs_check.setting import chance, paths
from proofs_check.symbols import DEFINED, Defined, put, two

_INFIX = {  # the sign, and how tightly it binds
    z3.Z3_OP_IMPLIES: (" ⇒ ", 1),
    z3.Z3_OP_OR: (" or ", 2),
    z3.Z3_OP_AND: (" and ", 3),
    z3.Z3_OP_EQ: (" = ", 4),
    z3.Z3_OP_LE: (" ≤ ", 4),
    z3.Z3_OP_LT: (" < ", 4),
    z3.Z3_OP_GE: (" ≥ ", 4),
    z3.Z3_OP_GT: (" > ", 4),
    z3.Z3_OP_ADD: (" + ", 5),
    z3.Z3_OP_SUB: (" − ", 5),
    z3.Z3_OP_MUL: ("·", 6),
    z3.Z3_OP_DIV: ("/", 6),
}
_TIGHTEST = 7
_MEANINGS = {
    "paths": "paths is the number of ways in which a run can go; w is one of them",
    "p": "p(w) is the probability of w",
    "past": "past(w, t) stands for all paths that agree with w until r_t is seen",
    "value": "value(w, f, t) is f(x_t, a_t), for f = 1 … N",
    "ideal": "ideal(w, f, t) is the greatest f(x_t, a) on offer",
    "U*": "U*(w, t) is the greatest value on offer over G_t",
    "r": "r(w, t) is the reward",
    "var": "var(w, t) is σ_t²",
    "G": "G(w, t, f) says that f is in G_t",
    "ω": "ω(w, t) is the width of round t",
    "high": "high(w, t) and low(w, t) are the survivors that attain ω_t",
    "active": "active(i, t) says that level i is active in round t",
    "admits": "admits(i, x) says that level i learns from a round of width x",
    "β": "β(w, i, t) and centre(w, i, t) are level i's radius and centre in round t",
    "σ²_in_use": "σ²_in_use(w, t) is the variance that the radius is given, or its estimate",
    "fit": "fit(w, t) is the function whose loss gives the estimate",
    "exposed": "exposed(w, t, f) says that the wealth test drops f in round t",
    "leader": "leader(w, t) is the survivor with the least loss",
    "edge": "edge(w, f, t) is the survivors' weighted mean, less f's value",
    "e": "e(ε) is the length of the longest ε-independent sequence; dim is the eluder dimension",
}


class Printer:
    """It keeps the defined functions that it meets, so as to print them afterwards."""

    def __init__(self) -> None:
        self.met: list[Defined] = []
        self.names: set[str] = set()

    def text(self, term: Term, outer: int = 0) -> str:
        kind, parts = term.decl().kind(), term.children()
        if kind == z3.Z3_OP_TO_REAL or (kind == z3.Z3_OP_AND and len(parts) == 1):
            return self.text(parts[0], outer)
        if kind == z3.Z3_OP_ANUM:
            number = Fraction(term.as_string())  # a long one came from a float
            text = str(number if number.denominator < 1000 else float(number)).replace("-", "−")
            return text if text.isdigit() or outer <= _INFIX[z3.Z3_OP_ADD][1] else f"({text})"
        if kind in _INFIX and parts:
            sign, level = _INFIX[kind]
            inner = level if kind in (z3.Z3_OP_AND, z3.Z3_OP_ADD, z3.Z3_OP_MUL) else level + 1
            text = sign.join(self.text(part, inner) for part in parts)
            return text if level >= outer else f"({text})"
        if kind in (z3.Z3_OP_NOT, z3.Z3_OP_UMINUS):
            return ("not " if z3.is_not(term) else "−") + self.text(parts[0], _TIGHTEST)
        if kind == z3.Z3_OP_ITE and z3.is_arith(term) and term.eq(z3.Abs(parts[1])):
            return f"|{self.text(parts[1])}|"
        if kind == z3.Z3_OP_ITE:
            return "(if {} then {} else {})".format(*map(self.text, parts))
        if kind == z3.Z3_OP_SELECT:
            return f"{self.text(parts[0])}[{', '.join(map(self.text, parts[1:]))}]"
        return self._call(term)

    def _call(self, term: Term) -> str:
        self.names.add(term.decl().name())
        name, parts = term.decl().name().lstrip("?"), term.children()
        if name == "bit_length" and z3.is_const(last := z3.simplify(parts[0] + 1)):
            return f"q({self.text(last)})"
        if known := DEFINED.get(name):
            name, pairs = name.partition("#")[0], list(zip(known.over, parts, strict=True))
            if name == "every":
                index, formula, _ = known.parts
                return f"(for every {self.text(index)}: {self.text(put(formula, *pairs))})"
            if name == "sum":
                return self._sum(known.over[-1], parts[-1], put(known.parts[0], *pairs[:-1]))
            self.met += [known] * (known not in self.met)
        return f"{name}({', '.join(map(self.text, parts))})" if parts else str(name)

    def _sum(self, index: Term, last: Term, body: Term) -> str:
        guarded = last.eq(paths) and z3.is_app_of(body, z3.Z3_OP_ITE)
        if guarded and body.eq(z3.If(body.arg(0), chance(index), 0)):
            return f"Pr[{self.text(body.arg(0))}]"
        return f"Σ[{self.text(index)} = 1 … {self.text(last)}]({self.text(body)})"

    def symbols(self) -> list[str]:
        free = ", ".join(sorted(name[1:] for name in self.names if name.startswith("?")))
        meanings = [meaning for name, meaning in _MEANINGS.items() if name in self.names]
        return [f"each formula holds for all values of {free}; all else is fixed", *meanings]

    def definitions(self) -> list[str]:
        lines = ["q(t) = bit_length(t − 1)"]
        for known in self.met:  # it grows on the way
            call = known.definition.call
            if known.kind == "sum":
                last = z3.Int("n")
                head, body = (
                    put(call, (known.over[-1], last)),
                    self._sum(known.over[-1], last, known.parts[0]),
                )
                lines.append(f"{self.text(head)} = {body}")
            elif known is two:
                lines.append("two(k) = 2^k")
            else:
                lines.append(self.text(known.definition.law.formula))
        return lines
