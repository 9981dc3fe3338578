"""`sools eluder`: the eluder dimension of a class, with its witness."""

from typing import Any

import click

from sools.cli import entry
from sools.cli.options import instance_file, size_options
from sools.cli.output import json_option, say, say_blocks, say_json
from sools.formats.instance import opened
from sools.simulation.families import FAMILIES, built_in
from sools.theory.eluder import DEFAULT_BUDGET, eluder_dimension


@click.command(cls=entry.Command)
@click.argument("instance", metavar="NAME|FILE")
@click.option("--epsilon", type=float, required=True, help="The scale, 0 or more.")
@size_options()
@click.option("--budget", type=int, default=DEFAULT_BUDGET, help="Work to spend on a large class.")
@json_option
def eluder(instance: str, epsilon: float, budget: int, as_json: bool, **given: Any) -> None:
    """Find the eluder dimension of a class, with a witness.

    Takes a built-in instance, as `sools run` does, or a JSON or .npz file with "values".
    """
    sizes = {key: given[key] for key in ("functions", "actions")}
    sizes["contexts"] = given["context_count"]
    if instance in FAMILIES:
        values = built_in(instance, given["seed"], **sizes).table.values
    else:
        with opened(instance_file(instance, *sizes.values())) as (_, arrays):
            values = arrays["values"]
    result = eluder_dimension(values, epsilon, budget=budget)
    if as_json:
        keys = ("lower", "upper", "exact", "scale", "witness")
        say_json({"ok": True, "epsilon": epsilon} | {key: getattr(result, key) for key in keys})
        return
    if result.exact:
        say(f"The eluder dimension at epsilon = {epsilon:g} is exactly {result.lower}.")
    else:
        say(
            f"The eluder dimension at epsilon = {epsilon:g} is at least {result.lower} "
            f"and at most {result.upper}.\nThe exact value is out of reach of this --budget."
        )
    if result.witness:
        say(f"\nVerified witness: each pair differs by more than {result.scale:.10g} at its point,")
        say("and by no more than that, in Euclidean norm, over the points above it.\n")
        rows = [
            [str(place), str(step.context), str(step.action), f"{step.first}, {step.second}"]
            for place, step in enumerate(result.witness, 1)
        ]
        say_blocks([["step", "context", "action", "functions"], *rows], left=0)
