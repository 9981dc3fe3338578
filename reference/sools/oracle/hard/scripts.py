"""Scripts: runs with B = 1 and one action, written as blocks of a repeated round."""

from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from random import Random

import msgspec
from msgspec.structs import replace

from sools.core.learner import Learner
from sools.core.learners import KnownVariance
from sools.oracle.cases import Case, Play
from sools.oracle.trace import new_header

GRID = 4096  # all numbers are multiples of 1/GRID, so single precision holds them exactly
DEEPEST = 8  # gaps go down to 1/2^8
CROWD = 263  # the last few are past a byte, a word and the last full vector
DELTAS = (0.9, 0.9, 0.97, 0.7, 0.5, 0.3, 0.05)
VARIANCES = (0, 0, 0, 1 / 1024, 1 / 64, 1 / 16, 1 / 4)


class Block(msgspec.Struct, frozen=True, array_like=True):
    """Rounds at one point, whose rewards are `reward` + `swing` and `reward` − `swing` in turn."""

    point: int
    reward: float
    swing: float
    rounds: int


class Script(msgspec.Struct, frozen=True, omit_defaults=True):
    algorithm: str
    delta: float
    variance: float
    columns: tuple[tuple[float, ...], ...]  # [point][function], in [0, 1]
    blocks: tuple[Block, ...]
    crowd: bool = False  # copies of function 0 go first, to make a class of `CROWD`

    @property
    def table(self) -> list[list[float]]:
        """The columns, with the crowd."""
        return [[c[0]] * (CROWD - len(c)) * self.crowd + list(c) for c in self.columns]

    @property
    def rounds(self) -> int:
        return sum(block.rounds for block in self.blocks)

    def plays(self, block: Block) -> Iterator[Play]:
        """A block's rounds."""
        column = self.columns[block.point]
        rewards = [block.reward + block.swing, block.reward - block.swing]
        plays = [(block.point, 0, within_reach(r, column)) for r in rewards]
        return islice(cycle(plays), block.rounds)

    def case(self) -> Case:
        values = [[[value] for value in function] for function in zip(*self.table, strict=True)]
        variance = self.variance if self.algorithm == KnownVariance.name else None
        header = new_header(self.algorithm, 1.0, self.delta, variance=variance, values=values)
        return Case(header, tuple(play for block in self.blocks for play in self.plays(block)))

    def cut(self, rounds: int) -> "Script":
        """The first `rounds` rounds; if there are too few, the last block goes on."""
        blocks: list[Block] = []
        for block in self.blocks:
            if block.rounds >= rounds or len(blocks) + 1 == len(self.blocks):
                return replace(self, blocks=(*blocks, replace(block, rounds=rounds)))
            blocks.append(block)
            rounds -= block.rounds
        return self


def within_reach(reward: float, column: Sequence[float]) -> float:
    """The nearest reward that is within B of some function."""
    return min(max(reward, min(column) - 1), max(column) + 1)


def invent(random: Random, algorithm: str, size: int, depth: int, most_rounds: int) -> Script:
    """A script with gaps around 1/2^depth, each block chosen by looking at the survivors."""
    columns = tuple(_column(random, size, depth) for _ in range(random.randint(1, 4)))
    script = Script(algorithm, random.choice(DELTAS), random.choice(VARIANCES), columns, ())
    learner = script.case().header.learner()
    truth = random.randrange(size)
    while learner.round <= most_rounds and len(learner.confidence_set) > 1:
        if random.random() < 0.2:
            truth = random.randrange(size)
        block = _block(random, script, learner, truth, most_rounds + 1 - learner.round)
        before, start = learner.survivors, learner.round
        for play in script.plays(block):
            learner.update(*play)
            if learner.survivors is not before:
                break
        block = replace(block, rounds=learner.round - start)
        script = replace(script, blocks=(*script.blocks, block))
    return script


def _on_grid(value: float) -> float:
    return round(value * GRID) / GRID


def _column(random: Random, size: int, depth: int) -> tuple[float, ...]:
    if random.random() < 0.12:
        return (0.5,) * size
    scale = 2.0 ** -min(max(depth + random.choice((-2, -1, 0, 0, 0, 1)), 0), DEEPEST)
    steps = random.choice((1, 2, 4, 16, 16))
    column = [random.randint(0, steps) / steps * scale for _ in range(size)]
    if random.random() < 0.25:  # an outlier, whose drop leaves a narrow point
        column[random.randrange(size)] = random.choice((1, 0.75, 0.5))
    return tuple(column)


def _block(random: Random, script: Script, learner: Learner, truth: int, most: int) -> Block:
    points = range(len(script.columns))
    (point,) = random.choices(points, [1 if learner.width(p, 0) else 0.2 for p in points])
    column, seen = script.columns[point], learner.survivors.at(point, 0)
    reward = random.choice(
        (
            column[truth],
            column[truth],
            random.choice(column),
            seen.lowest + seen.spread / 2,
            seen.lowest + seen.spread * random.uniform(-0.5, 1.5),
            random.uniform(min(column) - 1, max(column) + 1),
        )
    )
    swing = random.choice((0, 0, 0, 0, seen.spread, 0.25, 0.5, 1, 2)) * random.choice((1, -1))
    rounds = most if random.random() < 0.25 else round(most ** random.random())
    return Block(point, _on_grid(reward), swing, rounds)


def mutate(random: Random, script: Script) -> Script:
    """A script that differs in one number or one block."""
    blocks, columns = list(script.blocks), [list(column) for column in script.columns]
    place = random.randrange(len(blocks))
    block, column = blocks[place], random.choice(columns)
    nudge = random.choice((1, -1)) * 2.0 ** -random.randint(0, DEEPEST + 2)
    function = random.randrange(len(column))
    match random.randrange(15):
        case 0:
            return replace(script, delta=random.choice(DELTAS), variance=random.choice(VARIANCES))
        case 1 | 2:
            column[function] = min(max(column[function] + nudge, 0), 1)
        case 3:
            column[function] = random.choice(column)
        case 4:
            blocks[place] = replace(block, reward=block.reward + nudge)
        case 5:
            blocks[place] = replace(block, swing=random.choice((0, block.swing + nudge)))
        case 6 | 7:
            rounds = round(block.rounds * 2 ** random.gauss(0, 0.5) + random.gauss(0, 1))
            blocks[place] = replace(block, rounds=max(rounds, 1))
        case 8:
            point = random.randrange(len(columns))
            reward = random.choice(columns[point]) + random.choice((0, nudge))
            blocks.insert(place, Block(point, reward, 0, random.randint(1, block.rounds)))
        case 9 if len(blocks) > 1:
            del blocks[place]
            if random.random() < 0.5:
                blocks.insert(random.randint(0, len(blocks)), block)
        case 10 if len(column) < 6:
            columns = [[*column, random.choice((column[function], *column))] for column in columns]
        case 11 if len(columns) < 6:
            columns.append(list(_column(random, len(column), random.randint(0, 2))))
            reward, rounds = random.choice(columns[-1]), random.randint(1, block.rounds)
            blocks.insert(place, Block(len(columns) - 1, reward, 0, rounds))
        case 12:  # a last round elsewhere
            point = random.randrange(len(columns))
            blocks.append(Block(point, random.choice(columns[point]), 0, 1))
        case 13 if random.random() < 0.3:
            script = replace(script, crowd=True)
            columns = [[column.pop(function), *column] for column in columns]
            blocks = [replace(b, rounds=round(b.rounds * random.uniform(1, 3))) for b in blocks]
        case _:  # twice as fine, which takes twice as long, or four times under noise
            factor = random.choice((2, 4))
            columns = [[_on_grid(value / 2) for value in column] for column in columns]
            blocks = [
                Block(b.point, _on_grid(b.reward / 2), b.swing, factor * b.rounds) for b in blocks
            ]
    return replace(script, columns=tuple(map(tuple, columns)), blocks=tuple(blocks))
