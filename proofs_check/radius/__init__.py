"""`python -m proofs_check --radius SPEC`: does this learner keep the true function?"""

import re
import subprocess
import sys
from contextlib import redirect_stdout
from fractions import Fraction
from typing import Any

from proofs_check.radius.proof import prove
from proofs_check.radius.search import Trial, promised, suspects
from proofs_check.radius.symbols import Unproved
from sools.cli.output import say, say_blocks, say_json
from sools.core.learners import LEARNERS, Factory, takes
from sools.definition.rules import Rules
from sools.display import plural
from sools.loading import load

STATUS = {"covered": 0, "refuted": 1, "unsettled": 2}

_PROGRAM = """\
from proofs_check import Round, exact_coverage, two_point
from sools.loading import load
factory = load({spec!r})
learner = factory({trial.values}, bound={trial.bound}, delta={trial.delta}{variance})
rounds = [Round(0, two_point({trial.up}, {trial.down}))] * {rounds}
lost = exact_coverage(learner, 0, rounds, max_states=600).lost
print("f* is lost with probability", lost, "or", float(lost))
"""


def _theorem(name: str) -> list[str]:
    """Have the kernel prove this learner's coverage, and list what that assumes."""
    from proofs_check import results, setting  # slow to load, and most verdicts do without

    result = results.check(LEARNERS[name].definition, "coverage")
    # A wider radius keeps functions that this learner would drop, so the proof may not need that.
    if not result.checked or setting.NAMES[setting.DROPPED] in result.assumes:
        raise Unproved(f"the kernel did not prove the coverage of {name} for any wider radius")
    return list(result.assumes)


def _covered(factory: Factory, rules: Rules) -> dict[str, Any]:
    proved, condition = prove(factory, rules), ""
    if rules.estimates:
        condition = ", if every round has the same variance"
    elif LEARNERS[proved].definition.assumption:
        limit = promised(factory, rules, type(rules), "the σ² that it is given")
        scale = "" if isinstance(limit, str) else " (for B = 1, N = 2 and δ = 0.05)"
        condition = f", if no round's variance exceeds {limit}{scale}"
    reason = (
        f"It has the filters of {proved}, and for all arguments at least its radius. So by that "
        f"learner's coverage theorem it keeps f* with probability at least 1 − δ{condition}."
    )
    return {"verdict": "covered", "reason": reason, "by": proved, "assumes": _theorem(proved)}


def _run(program: str) -> str:
    """In a new process, since the search may have left state behind in the user's module."""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, check=False)
    return done.stdout.decode(errors="replace")


def _refuted(spec: str, factory: Factory) -> dict[str, Any] | None:
    for trial, rounds in suspects(factory):
        variance = f", variance={trial.variance}" if takes(factory, "variance") else ""
        program = _PROGRAM.format(spec=spec, trial=trial, variance=variance, rounds=rounds)
        printed = re.search(r"f\* is lost with probability (\d+(/\d+)?)", _run(program))
        if printed and printed[1] == "0":  # a path that lost f* here keeps it there
            break
        if printed and (lost := Fraction(printed[1])) > trial.delta:
            reason = (
                f"At δ = {trial.delta:g} it loses f* within {plural(rounds, 'round')} with "
                f"probability {float(lost):.4g}, which is {lost / trial.delta:.4g}δ. There is one "
                f"point, where f* is 0 and one other function is {trial.gap:g}. B is "
                f"{trial.bound:g}, and the noise is {trial.up:+g} or {trial.down:+g}. To see it:"
            )
            instance = {"values": trial.values, "variance": trial.variance, "rounds": rounds}
            return {
                "verdict": "refuted",
                "reason": reason,
                "instance": instance | trial._asdict(),
                "probability": float(lost),
                "exact": str(lost),
                "program": program,
            }
    return None


def settle(spec: str) -> dict[str, Any]:
    """The verdict, its reason, and what it rests on."""
    factory = load(spec)
    try:
        learner = Trial(1.0, 0.05, 1.0, 1.0, -1.0).learner(factory)
        learner.update(0, 0, 0.0)
    except Exception as error:
        raise ValueError(f"cannot run {spec}: {type(error).__name__}: {error}") from None
    try:
        # The search runs the very floats, and the proof real numbers, so the search goes first.
        return _refuted(spec, factory) or _covered(factory, learner.rules)
    except Unproved as obstacle:
        reason = f"No proof: {obstacle}. Nor did the search of small instances refute it."
        return {"verdict": "unsettled", "reason": reason}


def report(spec: str, as_json: bool) -> int:
    """Print the verdict, and return the exit status."""
    try:
        with redirect_stdout(sys.stderr):  # whatever the user's code prints
            answer = settle(spec)
    except SystemExit as stop:  # its status would pass for a verdict
        raise ValueError(f"cannot run {spec}: it calls sys.exit({stop.code!r})") from None
    status = STATUS[answer["verdict"]]
    if as_json:
        say_json({"ok": status == 0, "learner": spec, **answer})
    else:
        say(f"{answer['verdict']}: {spec}")
        say_blocks(answer["reason"])
        for line in answer.get("program", "").splitlines():
            say(f"    {line}")
    return status
