"""Cases that need no edge: choices, digits and ordinary runs. And scripts that are made up."""

from collections.abc import Callable, Iterator
from random import Random

from sools.core.learner import Learner
from sools.formats.trace import Header
from sools.oracle.cases import HardCase
from sools.oracle.hard.script import Script, Situation, at

SHAPES = (1, 1, 1), (1, 2, 3), (12, 3, 4), (9, 40, 2), (5, 2, 70), (17, 600, 1)


def first_case(header: Header, doubles: bool) -> HardCase:
    gaps = [1 / 3, 5 / 7] if doubles else [5 / 16, 3 / 4]
    values = [[[0.0, 0.0]], [[gap * header.bound for gap in gaps]]]
    reason = "Two rounds, which show the form of the answers and the digits of the widths."
    case = HardCase(header, ((0, 0, 0.0), (0, 1, 0.0)), "first answers", reason)
    return case.with_header(values=values)


def close_choices(header: Header, doubles: bool) -> HardCase:
    leads = [2.0**-power for power in (1, 4, 8, 12, *(16, 20, 24, 28) * doubles)]
    # The best action is in the middle, so a sloppy comparison errs whichever way it breaks ties.
    columns = [(0.5 - lead, 0.5, 0.5 - lead) for lead in leads]
    values = [[[header.bound * (v - gap) for v in c] for c in columns] for gap in (0, 1 / 8)]
    rounds = tuple((context, 1, header.bound / 2) for context in range(len(leads)))
    reason = "The best action leads by less and less."
    return HardCase(header, rounds, "close choices", reason).with_header(values=values)


def many_actions(header: Header) -> HardCase:
    bests = 0, 63, 64, 256, 258
    columns = [[header.bound * (action == best) for action in range(259)] for best in bests]
    rounds = tuple((context, best, header.bound) for context, best in enumerate(bests))
    reason = "The best of hundreds of actions is the first, the last, or just past a power of two."
    return HardCase(header, rounds, "many actions", reason).with_header(values=[columns])


def ordinary_run(
    random: Random, header: Header, shape: tuple[int, int, int], new: Callable[[Header], Learner]
) -> HardCase:
    size, contexts, actions = shape
    values = [
        [
            [(random.randint(0, 16) / 16 - 0.75) * header.bound for _ in range(actions)]
            for _ in range(contexts)
        ]
        for _ in range(size)
    ]
    reason = "The rewards come from one function, and the reference plays its own choices."
    case = HardCase(header, (), f"ordinary run, {size} by {contexts} by {actions}", reason)
    case = case.with_header(values=values)
    learner, truth = new(case.header), random.choice(values)
    rounds: list[tuple[int, int, float]] = []
    while len(rounds) < (100 if size > 1 else 10) and learner.confidence_set:
        action = learner.act(context := random.randrange(contexts))
        reward = truth[context][action] + random.choice((1, -1)) * header.bound / 8
        learner.update(context, action, reward)
        rounds.append((context, action, reward))
    return case._replace(rounds=tuple(rounds))


def random_situations(random: Random) -> Iterator[Situation]:
    def random_past(s: Script) -> None:
        """Rounds made up from the seed, and then a drop on a knife's edge."""
        for _ in range(random.randint(2, 8)):
            scale = min(s.gap * random.choice((1 / 4, 1 / 2, 1, 1, 2, 4)), 1)
            c, f, g, h = (random.randint(0, 8) / 8 * scale for _ in range(4))
            reward = random.choice((c, c, f, g, (c + h) / 2, c + random.randint(-8, 8) / 8))
            s.play(at(c=c, f=(c + f) / 2, g=g, h=h), reward, rounds=random.choice((1, 1, 2, 5)))
        s.edge(g=random.choice((0, s.gap / 2)))

    while True:
        yield Situation(random_past, "cfegh", random.choice((1, 1, 3 / 4, 1 / 2, 3 / 8)))
