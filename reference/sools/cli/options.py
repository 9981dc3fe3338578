"""The options that several commands share, and the experiment that they describe."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import click

from sools.core.learners import LEARNERS
from sools.oracle.judge import DEFAULT_TOLERANCE
from sools.simulation.experiment import CONTEXT_ORDERS, Experiment
from sools.simulation.families import FAMILIES, built_in
from sools.simulation.instances import read_instance
from sools.simulation.noise import NOISES

Command = TypeVar("Command", bound=Callable[..., Any])

tolerance_option = click.option(
    "--tolerance",
    type=float,
    default=DEFAULT_TOLERANCE,
    help="Allowed rounding, relative to B. Use 1e-4 for single precision.",
)

algorithms_option = click.option(
    "--algorithm",
    "algorithms",
    type=click.Choice(list(LEARNERS)),
    multiple=True,
    help="May be repeated.  [default: all]",
)


def _together(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def size_options() -> Callable[[Command], Command]:
    return _together(
        click.option("--functions", type=int, help="Size of a built-in class."),
        click.option("--context-count", type=int, help="Contexts of a built-in instance."),
        click.option("--actions", type=int, help="Actions of a built-in instance."),
        click.option("--seed", type=click.IntRange(min=0), default=0, help="Of all random draws."),
    )


def experiment_options(instance: str, horizon: int) -> Callable[[Command], Command]:
    """The keywords of `experiment_from`."""
    return _together(
        click.option(
            "--instance",
            default=instance,
            metavar="NAME|FILE",
            help=f"{', '.join(FAMILIES)}, or a JSON or .npz file.",
        ),
        size_options(),
        click.option("--bound", type=float, help="B, in place of the instance's own."),
        click.option("--noise", type=click.Choice(list(NOISES)), default="two-point"),
        click.option(
            "--sigma", type=float, help="Standard deviation of the noise.  [default: B/50]"
        ),
        click.option(
            "--contexts",
            type=click.Choice(CONTEXT_ORDERS),
            default="iid",
            help="How contexts arrive; the adversary offers the widest.",
        ),
        click.option("--horizon", type=int, default=horizon, help="Rounds, T."),
        click.option("--delta", type=float, default=0.05, help="Allowed chance of losing f*."),
        click.option(
            "--variance",
            type=float,
            help="For learners that are told it.  [default: the noise's largest]",
        ),
        click.option(
            "--constant",
            type=float,
            help="The paper's C or C', for learners that take one.  [default: the least proved]",
        ),
        click.option("--sieve", is_flag=True, help="Act through the sieve."),
    )


def instance_file(name: str, *sizes: int | None) -> Path:
    """The path that `name` stands for, given that it is no built-in instance."""
    if not Path(name).exists():
        raise ValueError(
            f"{name} is neither a file nor a built-in instance ({', '.join(FAMILIES)})"
        )
    if any(size is not None for size in sizes):
        raise ValueError(
            "--functions, --context-count and --actions apply only to built-in instances"
        )
    return Path(name)


def experiment_from(
    *,
    instance: str,
    functions: int | None,
    context_count: int | None,
    actions: int | None,
    seed: int,
    bound: float | None,
    noise: str,
    sigma: float | None,
    contexts: str,
    horizon: int,
    delta: float,
    variance: float | None,
    constant: float | None,
    sieve: bool,
) -> Experiment:
    if noise == "bernoulli" and sigma is not None:
        raise ValueError(
            "--sigma does not apply to Bernoulli rewards: their means set the variance"
        )
    if instance in FAMILIES:
        chosen = built_in(
            instance, seed, functions=functions, contexts=context_count, actions=actions
        )
        if bound is not None or noise == "bernoulli":  # rewards of 0 and 1 need B = 1
            chosen = replace(chosen, bound=1.0 if bound is None else bound)
    else:
        chosen = read_instance(instance_file(instance, functions, context_count, actions), bound)
    sigma = chosen.bound / 50 if sigma is None else sigma
    return Experiment(
        chosen, noise, sigma, contexts, horizon, delta, seed, variance, constant, sieve
    )
