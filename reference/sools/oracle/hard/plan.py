"""The cases for one learner."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from random import Random

from sools.core.functions import FunctionClass
from sools.core.learner import Learner
from sools.core.learners import LEARNERS, Factory, build, named, takes
from sools.formats.trace import Header, new_header
from sools.oracle.cases import HardCase
from sools.oracle.hard import bets, runs, steps, sums
from sools.oracle.hard.script import LONGEST, AnyValues, Missed, Script, Situation, TooLong
from sools.oracle.hard.staging import EXACT_BOUNDS, SCATTER, stage
from sools.oracle.judge import DEFAULT_TOLERANCE, checked_reference, checked_tolerance
from sools.oracle.rounding import SINGLE_TOLERANCE

MOST_SPENT = 150_000  # rounds that the reference plays, after which no situation is begun
SEEDED_ROUNDS = 2_000
PATIENCE = 0, 48, 96, 192, 384, 768, 1_536  # the lengths of warm-up that are tried
TERSE_PATIENCE = 0, 36, 48, 72, 96, 144, 192, 288, 384
ROOM = 5  # rounds that a function must be able to stray for, or δ is made smaller


def hard_cases(
    algorithm: str,
    seed: int | None = 0,
    tolerance: float = DEFAULT_TOLERANCE,
    reference: Factory | None = None,
) -> Iterator[HardCase]:
    """The named cases, which are the same for every seed, and then those of the seed, if any."""
    return Workshop(algorithm, tolerance, reference).cases(seed)


def specimen(reference: Factory) -> Learner:
    """A learner of this kind, on the smallest class."""
    return checked_reference(build(reference, [[[0.0]]], 1.0, 0.5, variance=0.0))


@dataclass
class Workshop:
    """Builds the cases of one learner."""

    algorithm: str
    tolerance: float = DEFAULT_TOLERANCE
    given: Factory | None = None  # the reference, if it is not the algorithm itself
    plain: bool = False
    terse: bool = False  # few rounds and few digits matter more than variety

    def __post_init__(self) -> None:
        self.reference = self.given or named(self.algorithm)
        self.doubles = checked_tolerance(self.tolerance) <= SINGLE_TOLERANCE
        self.rules = specimen(self.reference).rules
        self.spent = 0
        self.least_patience: dict[float, int] = {}  # by gap: what its first case needed
        self.too_fine = self.terse / 16  # a gap that no case is long enough to expose
        self.written: list[tuple[Script, Header]] = []

    def cases(self, seed: int | None) -> Iterator[HardCase]:
        names = Counter[str]()
        for case in self.named_cases():
            names[case.name] += 1
            yield case._replace(
                name=case.name + f", no. {names[case.name]}" * (names[case.name] > 1)
            )
        if seed is not None:
            yield from self.seeded_cases(Random(seed))

    def learner(self, header: Header, functions: FunctionClass | None = None) -> Learner:
        learner = header.learner(self.reference, functions)
        return learner.plain() if self.plain else learner

    def named_cases(self) -> Iterator[HardCase]:
        settings = Situation(sums.plain_drop)
        yield runs.first_case(self._header(Random(0), settings), self.doubles)
        yield runs.close_choices(
            self._header(Random(1), replace(settings, bound=2**-20)), self.doubles
        )
        yield runs.many_actions(self._header(Random(2), settings))
        yield from self._ordinary_runs(Random(3))
        yield from self._ladder()
        situations = [
            *sums.situations(self.rules, self.doubles),
            *steps.situations(self.rules),
            *(bets.situations(self.doubles) if self.rules.bets else ()),
            *sums.noisy_situations(self.rules),
        ]
        if len(self.rules.levels(LONGEST)) > 1:
            situations.append(replace(_DEEP, program=sums.late_level, cast="gchfe", ordered=True))
        for situation in situations:
            if situation.by_wealth or situation.gap > self.too_fine:
                yield from self._case(situation)

    def seeded_cases(self, random: Random) -> Iterator[HardCase]:
        yield from self._ordinary_runs(random)
        rounds = 0
        for script, header in random.sample(self.written, len(self.written)):
            if rounds + script.learner.round < SEEDED_ROUNDS and len(script.situation.cast) < 9:
                rounds += script.learner.round
                script.situation = replace(script.situation, ordered=False)
                yield stage(random, script, header)
        limit = self.spent + SEEDED_ROUNDS
        for situation in islice(runs.random_situations(random), 40 * bool(self.written)):
            by_wealth = self.rules.bets and random.random() < 0.7
            if self.spent < limit:
                yield from self._case(replace(situation, by_wealth=by_wealth), random)

    def _ordinary_runs(self, random: Random) -> Iterator[HardCase]:
        for shape in runs.SHAPES:
            header = self._header(random, Situation(sums.plain_drop))
            yield runs.ordinary_run(random, header, shape, self.learner)

    def _ladder(self) -> Iterator[HardCase]:
        """One case for each halving of the gap, and so for each level, as deep as rounds allow."""
        gap, rounds = 1.0, 0
        while (rounds < 1_200 or gap >= 1 / 4) and gap > max(self.too_fine, 1 / LONGEST):
            scatter = SCATTER / 2 < rounds <= SCATTER * 1.2
            for case in self._case(replace(_DEEP, gap=gap), scatter=scatter):
                rounds = len(case.rounds)
                yield case
            gap /= 2
        if rounds and not self.terse:
            longest = replace(_DEEP, program=sums.longest_run, gap=gap)
            yield from self._case(longest) or self._case(replace(longest, gap=2 * gap))
            yield from self._case(replace(_DEEP, program=sums.early_drop, cast="cf", gap=gap))

    def _case(
        self, situation: Situation, random: Random | None = None, scatter: bool = False
    ) -> list[HardCase]:
        """The situation's case, or none if these rules cannot get there."""
        random = random or Random(f"{situation.name} {situation.cast}")
        header = self._header(random, situation)
        warms = (self.rules.bets or self.rules.estimates) and not situation.by_wealth
        least = self.least_patience.get(situation.gap, 0)
        tries = TERSE_PATIENCE if self.terse else PATIENCE[PATIENCE.index(least) :]
        for patience in tries if warms else [0]:
            if self.spent > MOST_SPENT:
                break
            script = Script(situation, partial(self.learner, header), self.tolerance, patience)
            try:
                if not situation.cold:
                    script.warm_up()
                situation.program(script)
            except TooLong:
                if situation == replace(_DEEP, gap=situation.gap):
                    self.too_fine = situation.gap
                break
            except Missed:
                continue
            finally:
                self.spent += script.spent
            if warms and not self.terse:
                self.least_patience.setdefault(situation.gap, patience)
            self.written.append((script, header))
            return [stage(random, script, header, scatter and not self.terse, self.terse)]
        return []

    def _header(self, random: Random, situation: Situation) -> Header:
        """The settings, with those that the situation leaves open drawn at random."""
        bound = situation.bound or float(random.choice(EXACT_BOUNDS))
        delta = situation.delta or random.choice((0.9,) if self.terse else (0.5, 0.75, 0.9)) / (
            16 if situation.by_wealth else 1
        )
        # With more variance, a shallower level would be the first to drop.
        variance = situation.gap / 32 if situation.variance is None else situation.variance
        constant = situation.constant or random.choice((0.3, 0.45, 0.55))
        if self.rules.estimates and constant < 1:  # which shortens the cases
            constant /= 16
        usual, settings = LEARNERS.get(self.algorithm, self.reference), {}
        own = getattr(self.rules, "constant", getattr(specimen(usual).rules, "constant", 1))
        if takes(self.reference, "constant"):
            settings["constant"] = round(own * constant, 12)
        elif takes(usual, "constant"):  # the reference has fixed it
            settings["constant"] = own
        if takes(self.reference, "variance") or takes(usual, "variance"):
            settings["variance"] = variance * bound**2
        while True:
            header = new_header(self.algorithm, bound, delta, **settings)
            learner = self.learner(header, AnyValues(len(situation.cast)))
            width = situation.gap * bound
            levels = [i for i in self.rules.levels(LONGEST) if learner.rules.admits(i, width)]
            if delta < 1e-30 or all(learner.radius(i) >= ROOM * width**2 for i in levels):
                return header
            delta /= 4


_DEEP = Situation(sums.late_move, "cfeg", cold=True, delta=0.99, variance=0, constant=1 / 4)
