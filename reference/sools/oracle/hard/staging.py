"""Staging a script as a case: another scale, sign, order and layout, among points never played."""

from random import Random

import numpy as np

from sools.oracle.cases import Case
from sools.oracle.hard.scripts import Script, within_reach

EXACT_BOUNDS = (1, 0.25, 0.25, 0.5, 0.5, 2, 4, 8, 64)
"""Powers of two change no rounding. With these, thresholds print exactly from single precision."""

ROUNDING_BOUNDS = (1, 0.3, 0.7, 3, 100, 1.1e-6, 7e5)
LARGE_LAYOUTS = ((1, 11), (2, 37), (600, 1), (120, 5), (8, 70))  # contexts and actions
TAIL = 3


def stage(random: Random, script: Script, rounding: bool = False, far: bool = False) -> Case:
    """The script with actions to choose among, and a few rounds after its end.

    With `rounding`, widths land an ulp to either side of thresholds and of B, and ties become
    near ties. The drops may then differ from the script's. With `far`, it is played in the last of
    300 contexts.
    """
    # Going on a little lets a distance that is ignored grow past the tolerance.
    plain, columns = script.cut(script.rounds * 41 // 40 + 2).case(), script.table
    size = len(columns[0])
    bound = random.choice(ROUNDING_BOUNDS if rounding else EXACT_BOUNDS)
    sign, shift = random.choice((1, -1)), random.choice((0, 0, -1, 3, -6.5, 7))
    order = list(range(size)) if script.crowd else random.sample(range(size), size)
    actions = random.choice((1, 2, 2, 3, 5))
    contexts = -(-len(columns) // actions) + random.randint(0, 1)
    if size * script.rounds < 500 and random.random() < 0.1:
        contexts, actions = random.choice(LARGE_LAYOUTS)
    if far:
        contexts, actions = 300, 2

    places = [divmod(place, actions) for place in reversed(range(contexts * actions))]
    if not far:
        random.shuffle(places)
    columns += [[random.randint(0, 4) / 8 for _ in order] for _ in places[len(columns) :]]
    if rounding:
        columns = _blurred(random, columns)
    # Offsets make the actions close rivals, so that the choice turns on who survives.
    offsets = [random.choice((0, 0.5 - max(c), 0.5 - random.choice(c))) for c in columns]

    def staged(point: int, value: float) -> float:
        return bound * (shift + sign * (value + offsets[point]))

    values = np.empty((size, contexts, actions))
    for point, place in enumerate(places):
        values[:, *place] = [staged(point, columns[point][f]) for f in order]
    plays = [(point, reward) for point, _, reward in plain.rounds]
    for point in random.choices(range(len(places)), k=TAIL):
        plays.append((point, random.choice(columns[point])))
    rounds = {
        (point, reward): (*places[point], staged(point, within_reach(reward, columns[point])))
        for point, reward in set(plays)
    }
    variance = None if plain.header.variance is None else script.variance * bound * bound
    header = plain.with_header(bound=float(bound), variance=variance, values=values.tolist()).header
    return Case(header, tuple(rounds[play] for play in plays))


def _blurred(random: Random, columns: list[list[float]]) -> list[list[float]]:
    """Every width a little wider, or every value perhaps a little lower, or no change."""
    match random.randrange(4):
        case 0 | 1:
            return [[value * (1 + 2**-40) for value in column] for column in columns]
        case 2:
            step = 2.0 ** -random.choice((18, 26, 40))
            return [[value * (1 - random.choice((0, step))) for value in c] for c in columns]
    return columns
