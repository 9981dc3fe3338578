"""Any input gives a result or one line that names the cause. Seeded, so a failure repeats."""

import copy
import io
import json
import math
import zipfile
from collections import Counter
from random import Random

import pytest

from sools.core.learners import LEARNERS
from sools.oracle import check_trace
from sools.simulation import read_instance
from tests.formats.test_instance_files import KEYS, VALUES, as_json, as_npz
from tests.oracle.traces import header, played, stored, text, without

ODD = [None, True, -1, 0, 1, 2, 0.5, 0.1234567, -0.0, 5e-324, 1e-200, 1e-130, 1e130, 1e200, 1.7e308]
ODD += [-1.7e308, 2**63, 10**400, math.nan, math.inf, "", "\n\x1b", [], [0], [[]], [[1.5]], {}]
NAMES = ["lazy", "choice", "available", "truth", "constant", "features", "weights", "means"]
LINEAR = without("values", [header([], weights=[[0, 0.1], [0.7, 0.3], [0.1, 0.9]], truth=0)])
LINEAR += 6 * [played(0.1, features=[[1, 0.5], [0.5, 0.1]], lazy=True, width=0.8)]
TRACES = [stored(f"illegal/{name}.jsonl")[:17] for name in ("never-empty", "wealth-weights")]
TRACES += [stored("legal/high-ties.jsonl"), without("eliminated", TRACES[1]), LINEAR]


def pick(random, items):
    return items[int(random() * len(items))]


def reshaped(random, content):
    """A copy in which one value, at any depth, is replaced, removed or added."""
    content = holder = json.loads(json.dumps(content))
    while True:
        key = pick(random, list(holder) if isinstance(holder, dict) else range(len(holder)))
        if not isinstance(holder[key], dict | list) or not holder[key] or random() < 0.15:
            break
        holder = holder[key]
    if random() < 0.15 and len(holder) > 1:
        del holder[key]
    else:
        added = isinstance(holder, dict) and random() < 0.25
        holder[pick(random, NAMES) if added else key] = copy.copy(pick(random, ODD))
    return content


def damaged(random, data):
    place = int(random() * len(data))
    junk = pick(random, [b"", bytes([int(256 * random())]), b"9" * 30, data[:place][-20:]])
    return data[:place] + junk + data[place + pick(random, [0, 1, 1, 1, 9, len(data)]) :]


def trace(random):
    first, *rounds = pick(random, TRACES)
    first = {"variance": 0.01} | first | {"algorithm": pick(random, list(LEARNERS))}
    for _ in range(int(3 * random())):
        first, rounds = (
            (reshaped(random, first), rounds)
            if random() < 0.5
            else (first, reshaped(random, rounds))
        )
    data = text([first, *rounds]).encode()
    return damaged(random, data) if random() < 0.25 else data


def instance(random):
    keys = pick(random, [KEYS, {"values": VALUES, "bound": 1, "means": VALUES[0]}])
    kind = random()
    if kind < 0.5:
        data = as_json(reshaped(random, json.loads(as_json(keys))))
        return damaged(random, data) if kind < 0.15 else data
    if kind < 0.7:
        return damaged(random, as_npz(keys))
    # Damage inside a sound archive gets past its checksums.
    with zipfile.ZipFile(io.BytesIO(as_npz(keys))) as old:
        victim = pick(random, old.namelist())
        with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as new:
            for name in old.namelist():
                data = old.read(name)
                new.writestr(name, damaged(random, data) if name == victim else data)
    return file.getvalue()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("make", "read"), [(trace, check_trace), (instance, read_instance)])
def test_no_input_gives_a_traceback(make, read, effort, tmp_path):
    outcomes = Counter()
    for seed in range(1000 * effort):
        (tmp_path / "input").write_bytes(make(Random(seed).random))
        try:
            read(tmp_path / "input")
            outcomes["read"] += 1
        except ValueError as error:
            message = str(error).removeprefix(str(tmp_path))
            assert message.isprintable() and 20 < len(message) < 1200, seed
            outcomes["refused"] += 1
    assert min(outcomes["read"], outcomes["refused"]) > 100 * effort
