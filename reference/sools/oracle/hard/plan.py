"""The cases for one learner and seed."""

from collections.abc import Iterator
from random import Random

import numpy as np

from sools.core.learners import LEARNERS, Betting, KnownVariance
from sools.oracle.cases import Case
from sools.oracle.hard.corpus import entries
from sools.oracle.hard.edges import both_sides, edge
from sools.oracle.hard.scripts import Block, Script, invent, mutate
from sools.oracle.hard.staging import EXACT_BOUNDS, stage
from sools.oracle.trace import new_header
from sools.simulation import Experiment, Instance, simulate

SINGLE_PRECISION = 1e-7  # above this tolerance, all inputs are exact in 24 bits
LONG = 500  # rounds
LONGEST_SINGLE_BET = 1500  # later, rounding in the weights can move ln K by more than 0.01
INVENTED, MUTATED = 24, 24
CROWDS = (9, 17, 33, 70, 130)  # sizes just past a register or a word


def stored_cases(algorithm: str, seed: int, tolerance: float, long: bool) -> Iterator[Case]:
    """The corpus's long or short scripts, newly staged."""
    random = Random(f"stored {algorithm} {seed}")
    for entry in entries(algorithm):
        if (
            tolerance > SINGLE_PRECISION
            and algorithm == Betting.name
            and entry.script.rounds > LONGEST_SINGLE_BET
        ):
            continue
        if (entry.script.rounds > LONG) == long:
            case = stage(random, entry.script)
            yield from both_sides(case, entry.edge, tolerance) if entry.edge else [case]
            if not long and tolerance <= SINGLE_PRECISION:
                case = stage(random, entry.script, rounding=True)
                yield both_sides(case, entry.edge, tolerance)[0] if entry.edge else case
            if not long and any(name.startswith("after level") for name in entry.situations):
                yield stage(random, entry.script, far=True)


def fresh_cases(algorithm: str, seed: int, tolerance: float) -> Iterator[Case]:
    """Cases that the seed makes up: each script that drops anything is put on an edge."""
    random = Random(f"fresh {algorithm} {seed}")
    for script in _fresh_scripts(random, algorithm):
        if drops := list(script.case().drops()):
            script = script.cut(drops[-1][0])
        case = stage(random, script, tolerance <= SINGLE_PRECISION and random.random() < 0.6)
        found = edge(case) if drops else None
        yield from both_sides(case, found[0], tolerance) if found else [case]
    for shape in ((1, 1, 1), (1, 2, 3), (12, 3, 4), (6, 40, 2), (5, 2, 70), (3, 400, 1)):
        yield _ordinary(random, algorithm, shape)
    yield _close_choices(random, algorithm, 28 if tolerance <= SINGLE_PRECISION else 12)


def _fresh_scripts(random: Random, algorithm: str) -> Iterator[Script]:
    for _ in range(INVENTED):
        yield invent(random, algorithm, random.randint(2, 6), random.choice((0, 0, 1, 1, 2)), 250)
    for size in CROWDS:
        yield invent(random, algorithm, size, 0, 150)
    short = [entry.script for entry in entries(algorithm) if entry.script.rounds <= LONG // 2]
    for parent in random.sample(short, min(MUTATED, len(short))):
        script = mutate(random, mutate(random, parent))
        yield script.cut(min(2 * script.rounds, LONG))
    # Settings at which a floor on δ or a cap on σ² would act.
    for delta, variance, rounds in ((1e-4, 0, 250), (1e-13, 0, 450), (0.9, 1.5, 100)):
        yield Script(algorithm, delta, variance, ((0.0, 1.0),), (Block(0, 0.25, 0.125, rounds),))


def _close_choices(random: Random, algorithm: str, finest: int) -> Case:
    """One context for each lead of the best action, from B/2 down to B/2^finest."""
    leads = [2.0**-power for power in range(1, finest + 1)]
    # The best action is in the middle, so a sloppy comparison errs whichever way it breaks ties.
    columns = [(0.5 - lead, 0.5, 0.5 - lead) for lead in leads]
    bound = float(random.choice(EXACT_BOUNDS))
    values = [
        [[bound * (value - gap) for value in column] for column in columns] for gap in (0, 1 / 8)
    ]
    variance = 0.0 if algorithm == KnownVariance.name else None
    header = new_header(algorithm, bound, 0.05, variance=variance, values=values)
    return Case(header, tuple((context, 1, bound / 2) for context in range(len(leads))))


def _ordinary(random: Random, algorithm: str, shape: tuple[int, int, int]) -> Case:
    """A realizable run in which the reference plays its own choices."""
    bound, seed = float(random.choice(EXACT_BOUNDS)), random.randrange(2**32)
    values = (np.random.default_rng(seed).integers(0, 65, size=shape) / 64 - 0.75) * bound
    instance = Instance.of(values, bound, random.randrange(shape[0]))
    horizon = max(300, 2 * shape[1]) if shape[0] > 1 else 10
    experiment = Experiment(instance, sigma=bound / 8, horizon=horizon, delta=0.3, seed=seed)
    run = simulate(experiment, LEARNERS[algorithm])
    variance = run.learner.variance if isinstance(run.learner, KnownVariance) else None
    header = new_header(algorithm, bound, 0.3, variance=variance, values=values.tolist())
    columns = run.contexts.tolist(), run.actions.tolist(), run.rewards.tolist()
    return Case(header, tuple(zip(*columns, strict=True)))
