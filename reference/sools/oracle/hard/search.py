"""Regenerates the corpus: `python -m sools.oracle.hard.search` (about 10 minutes).

It starts from the stored scripts, so a situation once reached is not lost. To start from nothing,
empty the file.
"""

from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from random import Random

from msgspec.structs import replace

from sools.core.learners import LEARNERS
from sools.oracle.hard.corpus import CORPUS, Entry, entries
from sools.oracle.hard.edges import edge
from sools.oracle.hard.scripts import DEEPEST, Script, invent, mutate
from sools.oracle.hard.situations import situations
from sools.oracle.trace import encode

BUDGET = 6_000_000  # rounds played in one search
LONGEST = 4_800
SHARP = 500  # in a longer script one round is a small step, so every drop is on an edge
SEARCHES = 2  # a learner: two scripts for a situation are unlikely to share a blind spot


def search(algorithm: str, seed: int, budget: int = BUDGET) -> list[Entry]:
    """Invent scripts and mutate the best, keeping the shortest for each situation."""
    random = Random(f"{algorithm} {seed}")
    best: dict[str, Entry] = {}
    stored = [entry.script for entry in entries(algorithm) if entry.search == seed]
    while stored or budget > 0:
        if stored:
            script = stored.pop()
        else:
            script = _next_script(random, algorithm, _parents(random, best))
            budget -= script.rounds + 50
        for updates, names in situations(script):
            improved = {n for n in names if n not in best or updates < best[n].script.rounds}
            if improved:
                best |= _entries(script.cut(updates), improved)
    merged: dict[Script, Entry] = {}
    for name, entry in sorted(best.items()):
        if not name.startswith("towards"):
            known = merged.get(entry.script, entry)
            merged[entry.script] = replace(entry, situations=(*known.situations, name), search=seed)
    # Second copies of the long scripts would take up most of a candidate's time.
    return [entry for entry in merged.values() if seed == 0 or entry.script.rounds <= SHARP]


def _parents(random: Random, best: dict[str, Entry]) -> list[Script]:
    """Half the time, the nearest misses of one situation not yet reached; else all that are."""
    misses: dict[str, list[Script]] = {}
    for name in sorted(name for name in best if name.startswith("towards")):
        if (goal := name.partition(": ")[2]) not in best:
            misses.setdefault(goal, []).append(best[name].script)
    # The deepest level, the largest k and the latest move of a centre lead on to the next.
    for start in ("after level", "after k =", "after a centre that moved"):
        reached = [entry.script for name, entry in best.items() if name.startswith(start)]
        if reached and random.random() < 0.05:
            misses[start] = sorted(reached, key=lambda script: script.rounds)[-2:]
    if misses and random.random() < 0.5:
        return random.choice(list(misses.values()))[-3:]
    return [entry.script for name, entry in best.items() if not name.startswith("towards")]


def _next_script(random: Random, algorithm: str, parents: list[Script]) -> Script:
    if not parents or random.random() < 0.15:
        if random.random() < 0.03:
            return invent(
                random, algorithm, random.randint(2, 3), random.randint(2, DEEPEST), LONGEST
            )
        return invent(random, algorithm, random.randint(2, 5), random.randint(0, 2), 200)
    (script,) = random.choices(parents, [1 / (50 + parent.rounds) for parent in parents])
    for _ in range(random.randint(1, 3)):
        script = mutate(random, script)
    return script.cut(min(script.rounds * 3 // 2 + 10, LONGEST))


def _entries(script: Script, names: set[str]) -> dict[str, Entry]:
    """The script for those of the situations that it shows however ties are broken."""
    case = script.case()
    last, mirror = len(case.header.values) - 1, case.with_header(values=case.header.values[::-1])
    mirrored = [(t, {last - f for f in kept}) for t, kept in mirror.drops()]
    if mirrored != [(t, set(kept)) for t, kept in case.drops()]:
        names = names & {"centres tie"}
    delta = None
    if script.rounds <= SHARP and not all(name.startswith("towards") for name in names):
        found = edge(case)
        if found and found[1] == script.rounds:
            delta = found[0]
        else:
            names = {name for name in names if not name.startswith("after")}
    return dict.fromkeys(names, Entry((), delta, script))


def main() -> None:
    jobs = [(algorithm, seed) for algorithm in LEARNERS for seed in range(SEARCHES)]
    with ProcessPoolExecutor() as pool:
        found = [entry for result in pool.map(search, *zip(*jobs, strict=True)) for entry in result]
    Path(str(CORPUS)).write_bytes(encode(found))
    print(f"{len(found)} scripts, {sum(entry.script.rounds for entry in found):,} rounds")


if __name__ == "__main__":
    main()
