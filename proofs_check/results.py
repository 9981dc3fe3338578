"""Which statements are checked: proved word for word, from assumptions of their own learner."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from proofs_check import setting, statements
from proofs_check.kernel import Refused, Term, Theorem, discharge
from proofs_check.lemmas import count, coverage, paper, regret
from proofs_check.model import Model, model
from sools.core.learners import LEARNERS
from sools.definition.rules import Rules


class Claim(NamedTuple):
    statement: Callable[[Model], Term]
    proof: Callable[[Model], Theorem]
    action: Theorem | None = None  # what it may assume of the actions
    learners: tuple[str, ...] = tuple(LEARNERS)


PAPERS = "paper-known-variance", "paper-estimated-variance", "paper-unknown-variance"
MAIN = {
    "coverage": Claim(statements.coverage, coverage.coverage),
    "count": Claim(statements.count, count.count),
    "regret": Claim(statements.optimistic_regret, regret.optimistic_regret, setting.OPTIMISM),
}
FURTHER = {
    "widths": Claim(statements.sum_of_widths, regret.sum_of_widths),
    "sieve": Claim(statements.sieved_regret, regret.sieved_regret, setting.SIEVE),
    "count-above": Claim(statements.count_above, paper.count_above, None, PAPERS[:1]),
    "count-in-band": Claim(statements.count_in_band, paper.count_in_band, None, PAPERS[2:]),
    "least-squares": Claim(statements.least_squares, paper.least_squares, None, ("ols",)),
    "sandwich": Claim(statements.sandwich, paper.sandwich, None, PAPERS[1:2]),
    "rate": Claim(statements.rate, paper.rate, setting.OPTIMISM, PAPERS),
}
CLAIMS = MAIN | FURTHER


class Result(NamedTuple):
    learner: str
    theorem: str
    checked: bool
    assumes: dict[str, Term]
    statement: Term = None
    fault: str = ""  # the step that failed, and why


_untouched = cache(Model)  # no proof is handed these, so none can change what it must prove


def check(definition: type[Rules], name: str) -> Result:
    claim = CLAIMS[name]
    try:
        learner = _untouched(definition)
        statement, theorem = claim.statement(learner), claim.proof(model(definition))
        if type(theorem) is not Theorem or not theorem.formula.eq(statement):
            raise Refused("what was proved is not the statement")
        for premise in theorem.assumes & set(learner.constant):
            theorem = discharge(premise, theorem)
        if not theorem.assumes <= learner.assumed | {claim.action}:
            raise Refused("the proof assumes what this learner may not")
    except (MemoryError, OSError):
        raise
    except Exception as error:  # changed rules may break a proof in any way
        step = getattr(error, "__notes__", [name])[0]
        reason = error.args[0] if isinstance(error, Refused) else f"{type(error).__name__}: {error}"
        return Result(definition.name, name, False, {}, fault=f"{step}: {reason}")
    assumes = {label: a.formula for a, label in setting.NAMES.items() if a in theorem.assumes}
    return Result(definition.name, name, True, assumes, theorem.formula)


def results(claims: dict[str, Claim]) -> Iterator[Result]:
    for learner, kind in LEARNERS.items():
        yield from (
            check(kind.definition, name) for name in claims if learner in claims[name].learners
        )
