"""Staging a script as a case: another sign, shift, order and layout, among points never played."""

from itertools import cycle, islice
from random import Random

from sools.formats.trace import Header
from sools.oracle.cases import HardCase, Play
from sools.oracle.hard.script import Script
from sools.oracle.rounding import SINGLE_TOLERANCE

EXACT_BOUNDS = (1, 0.25, 0.25, 0.5, 0.5, 2, 4, 8, 64)  # powers of two change no rounding
SCATTER = 300  # contexts
TAIL = 3  # rounds at any points, after the script


def stage(
    random: Random, script: Script, header: Header, scatter: bool = False, terse: bool = False
) -> HardCase:
    """With `scatter`, the longest block is spread over hundreds of copies of its point."""
    situation, blocks = script.situation, [block for block in script.blocks if block.rounds]
    cast = list(situation.cast)
    if not situation.ordered:
        random.shuffle(cast)
    # On this grid every difference is exact. A finer one serves only the widths off by a hair.
    # With the coarser one, all inputs are exact in single precision.
    grid = 2.0 ** (-20 if script.tolerance > SINGLE_TOLERANCE else -44)
    played = [tuple(round(b.point.get(r, 0) / grid) * grid for r in cast) for b in blocks]
    columns = list(dict.fromkeys(played))
    points = [[columns.index(column)] for column in played]
    if scatter:
        longest = max(range(len(blocks)), key=lambda number: blocks[number].rounds)
        points[longest] = list(range(len(columns), len(columns) + SCATTER))
        columns += [played[longest]] * SCATTER

    actions = 1 if scatter else random.choice((1, 2, 2, 3, 5))
    contexts = -(-len(columns) // actions) + random.randint(0, 1)
    contexts, actions = situation.layout or (contexts, actions)
    places = [divmod(place, actions) for place in reversed(range(contexts * actions))]
    if not situation.layout:
        random.shuffle(places)
    columns += [tuple(random.randint(0, 4) / 8 for _ in cast) for _ in places[len(columns) :]]

    # Offsets make the actions close rivals, so that the choice turns on who survives.
    sign, shift = random.choice((1, -1)), random.choice((0, 0, -1, 3, -6.5, 7))
    offsets = [
        shift + action / 256 + sign * random.choice((0, 0.5 - max(c), 0.5 - random.choice(c)))
        for c, (_, action) in zip(columns, places, strict=True)
    ]
    if terse:  # a context for each point that is played, with no offset, and one rival action
        del columns[max(map(max, points)) + 1 :]
        contexts, actions = len(columns), 2
        places = [(z, (z + rival) % 2) for rival in (0, 1) for z in range(contexts)]
        offsets = [0.0] * contexts + [sign * 3 / 64] * contexts
        columns += [tuple(random.randint(0, 2) / 4 for _ in cast) for _ in range(contexts)]

    def staged(point: int, value: float) -> float:
        return header.bound * (offsets[point] + sign * round(value / grid) * grid)

    values = [[[0.0] * actions for _ in range(contexts)] for _ in cast]
    for point, (context, action) in enumerate(places):
        for function, value in zip(values, columns[point], strict=True):
            function[context][action] = staged(point, value)

    # Going on a little lets a distance that is ignored grow past the tolerance.
    extra = sum(block.rounds for block in blocks) // 40 + 2
    blocks[-1] = blocks[-1]._replace(rounds=blocks[-1].rounds + extra)
    rounds: list[Play] = []
    for block, copies in zip(blocks, points, strict=True):
        plays = [(*places[z], staged(z, reward)) for z in copies for reward in block.rewards]
        rounds += islice(cycle(plays), block.rounds)
    for point in random.choices(range(len(places)), k=TAIL):
        rounds.append((*places[point], staged(point, random.choice(columns[point]))))
    case = HardCase(header, tuple(rounds), situation.name, situation.program.__doc__ or "")
    return case.with_header(values=values)
