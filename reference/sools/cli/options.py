"""The options that several commands share, and the experiment that they describe."""

from collections.abc import Callable
from dataclasses import fields, replace
from functools import reduce
from pathlib import Path
from typing import Any, TypeVar

from click import Choice, IntRange, option

from sools.simulation.experiment import CONTEXT_ORDERS, Experiment
from sools.simulation.families import FAMILIES, built_in
from sools.simulation.instances import read_instance
from sools.simulation.noise import NOISES

Command = TypeVar("Command", bound=Callable[..., Any])


def _together(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    return lambda command: reduce(lambda inner, each: each(inner), reversed(options), command)


def size_options() -> Callable[[Command], Command]:
    return _together(
        option("--functions", type=int, help="Size of a built-in class."),
        option("--context-count", type=int, help="Contexts of a built-in instance."),
        option("--actions", type=int, help="Actions of a built-in instance."),
        option("--seed", type=IntRange(min=0), default=0, help="Of all random draws."),
    )


def experiment_options(instance: str, horizon: int) -> Callable[[Command], Command]:
    """The options that `experiment_from` reads."""
    sources = f"{', '.join(FAMILIES)}, or a JSON or .npz file."
    return _together(
        option("--instance", default=instance, metavar="NAME|FILE", help=sources),
        size_options(),
        option("--bound", type=float, help="B, in place of the instance's own."),
        option("--noise", type=Choice(NOISES), default="two-point"),
        option("--sigma", type=float, help="Standard deviation of the noise.  [default: B/50]"),
        option("--contexts", type=Choice(CONTEXT_ORDERS), default="iid", help="How they arrive."),
        option("--horizon", type=int, default=horizon, help="Rounds, T."),
        option("--delta", type=float, default=0.05, help="Allowed chance of losing f*."),
        option("--variance", type=float, help="As told to learners.  [default: the largest]"),
        option("--constant", type=float, help="The paper's C or C'.  [default: the least proved]"),
        option("--sieve", is_flag=True, help="Act through the sieve."),
    )


def instance_file(name: str, *sizes: int | None) -> Path:
    """The path that `name` stands for, given that it is no built-in instance."""
    if not Path(name).exists():
        raise ValueError(f"{name} is neither a file nor a built-in instance: {', '.join(FAMILIES)}")
    if any(size is not None for size in sizes):
        raise ValueError("sizes, such as --functions, apply only to built-in instances")
    return Path(name)


def experiment_from(options: dict[str, Any]) -> Experiment:
    name, bound, bernoulli = options["instance"], options["bound"], options["noise"] == "bernoulli"
    N, X, K = options["functions"], options["context_count"], options["actions"]
    if bernoulli and options["sigma"] is not None:
        raise ValueError("--sigma does not apply to Bernoulli rewards, whose means set it")
    if name in FAMILIES:
        instance = built_in(name, options["seed"], functions=N, contexts=X, actions=K)
        if bound is not None or bernoulli:  # rewards of 0 and 1 need B = 1
            instance = replace(instance, bound=1.0 if bound is None else bound)
    else:
        instance = read_instance(instance_file(name, N, X, K), bound)
    return Experiment(instance, *(options[field.name] for field in fields(Experiment)[1:]))
