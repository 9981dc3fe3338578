"""`python -m proofs_check --radius SPEC`: does this learner keep the true function?"""

from dataclasses import asdict

from proofs_check.radius.proof import prove
from proofs_check.radius.search import Refutation, Trial, refute
from proofs_check.radius.symbols import Unproved
from sools.cli.output import say, say_json, say_wrapped
from sools.core.learners import LEARNERS, Factory, takes
from sools.loading import load

STATUS = {"covered": 0, "refuted": 1, "unsettled": 2}
_ASSUMES = {
    "": "",
    "bounded": ", if no round's variance exceeds the σ² that it is given",
    "constant": ", if every round has the same variance",
}


def settle(spec: str) -> dict[str, object]:
    """The verdict, its reason, and what it rests on."""
    factory = load(spec)
    learner = Trial(1.0, 0.05, 1.0, 1.0, -1.0).learner(factory)
    learner.update(0, 0, 0.0)  # one that cannot run gets its own error, and no verdict
    try:
        proved = prove(factory)
    except Unproved as obstacle:
        if found := refute(factory):
            return _refuted(spec, factory, found)
        reason = f"No proof: {obstacle}. No small instance that was tried refutes it either."
        return {"verdict": "unsettled", "reason": reason}
    reason = (
        f"It has the filters of {proved}, and for all arguments at least its radius. So by that "
        "learner's coverage theorem it keeps f* with probability at least 1 − δ"
        f"{_ASSUMES[LEARNERS[proved].definition.assumption and learner.rules.assumption]}."
    )
    return {"verdict": "covered", "reason": reason, "by": proved}


def _refuted(spec: str, factory: Factory, found: Refutation) -> dict[str, object]:
    trial, lost = found.trial, float(found.lost)
    variance = f", variance={trial.variance}" if takes(factory, "variance") else ""
    rerun = (
        "from proofs_check import Round, exact_coverage, two_point\n"
        "from sools.loading import load\n"
        f"factory = load({spec!r})\n"
        f"learner = factory({trial.values}, bound={trial.bound}, delta={trial.delta}{variance})\n"
        f"rounds = [Round(0, two_point({trial.up}, {trial.down}))] * {found.rounds}\n"
        "print(float(exact_coverage(learner, 0, rounds).lost))"
    )
    reason = (
        f"At δ = {trial.delta:g} it loses f* with probability {lost:.4g}, which is "
        f"{lost / trial.delta:.4g}δ, by round {found.rounds + 1}. There is one point, where f* is "
        f"0 and one other function is {trial.gap:g}. B is {trial.bound:g}, and the noise is "
        f"{trial.up:+g} or {trial.down:+g}."
    )
    instance = {"values": trial.values, "truth": 0, "variance": trial.variance, **asdict(trial)}
    return {
        "verdict": "refuted",
        "reason": reason,
        "instance": instance | {"rounds": found.rounds},
        "probability": lost,
        "exact": str(found.lost),
        "rerun": rerun,
    }


def report(spec: str, as_json: bool) -> int:
    """Print the verdict, and return the exit status."""
    answer = settle(spec)
    status = STATUS[str(answer["verdict"])]
    if as_json:
        say_json({"ok": status == 0, "learner": spec, **answer})
    else:
        say(f"{answer['verdict']}: {spec}")
        say_wrapped(str(answer["reason"]))
        if "rerun" in answer:
            say(f"\n{answer['rerun']}")
    return status
