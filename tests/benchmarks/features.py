"""Each feature, small and large, as a command and as a Python script, start-up included."""

import json
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from sools.simulation import built_in
from tests.benchmarks.problems import DELTA, B, circle, ours

ROOT = Path(__file__).parents[2]
SEED = 21

# A child inherits its parent's peak memory, so a small process stands between.
MEASURE = """
import resource, subprocess, sys
status = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL).returncode
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(status, used.ru_utime + used.ru_stime, used.ru_maxrss / 1000)
"""

VARIANTS = """
import sools
from sools.definition.tight import UnknownVariance

def scaled(factor):
    class Rules(UnknownVariance):
        def radius(self, i, t, W, variance):
            return factor * super().radius(i, t, W, variance)
    return type("Scaled", (sools.Learner,), {"definition": Rules})

Wide, Narrow = scaled(2), scaled(0.4)
"""


def run(instance, horizon, sieve=False):
    """Of the paper's Algorithm 2."""
    options = f"--instance {instance} --seed {SEED} --horizon {horizon}" + " --sieve" * sieve
    read = (
        f"s.read_instance({instance!r})" if "." in instance else f"s.built_in({instance!r}, {SEED})"
    )
    experiment = f"s.Experiment({read}, horizon={horizon}, seed={SEED}, sieve={sieve})"
    return (
        f"sools run --algorithm paper-unknown-variance {options}",
        f"import sools.simulation as s; s.run_many({experiment}, [sools.paper.UnknownVariance])",
    )


def check(trace, plain=False):
    return (
        f"sools check {trace}" + " --plain" * plain,
        f"assert sools.oracle.check_trace({trace!r}, plain={plain}).ok",
    )


def explain(trace):
    return f"sools explain {trace}", f"str(sools.explain({trace!r}))"


CANDIDATE = shlex.join(["python", str(ROOT / "docs/examples/candidate.py")])
# A title, a command, the same in Python if it has a public form, and any exit status but 0.
FEATURES = [
    ("start-up", "sools --help", "pass"),
    ("`run`, all eight", "sools run", None),
    ("`run`, T = 1,000", *run("sphere", 1000)),
    ("`run`, T = 1,000,000", *run("sphere", 10**6)),
    ("`run --sieve`, T = 1,000", *run("sphere", 1000, sieve=True)),
    ("`run --sieve`, T = 100,000", *run("sphere", 10**5, sieve=True)),
    ("`.npz`, 100,000 values", *run("1000.npz", 100)),
    ("`.npz`, 12 million values (96 MB)", *run("120000.npz", 100)),
    ("`check`, 100 rounds", *check("100.jsonl")),
    ("`check`, 100,000 rounds", *check("100000.jsonl")),
    ("`check --plain`, 100 rounds", *check("100.jsonl", plain=True)),
    ("`check`, linear, 100,000 rounds", *check("linear.jsonl")),
    ("`explain`, 100 rounds", *explain("100.jsonl")),
    ("`explain`, 100,000 rounds", *explain("100000.jsonl")),
    (
        "`conform`, one learner",
        f"sools conform --algorithm unknown-variance -- {CANDIDATE}",
        "sools.testing.check(sools.UnknownVariance, 'unknown-variance')",
    ),
    ("`conform --forced`, all eight", "sools conform --dump-cases forced.jsonl --forced", None),
    ("the proofs", "python -m proofs_check", None),
    ("`--radius`, covered", "python -m proofs_check --radius variants.py:Wide", None),
    ("`--radius`, refuted", "python -m proofs_check --radius variants.py:Narrow", None, 1),
]


def measure(command, folder, expected=0):
    """CPU seconds and peak megabytes. A command that ends wrongly gets no figures."""
    command = [Path(sys.executable).with_name(command[0]), *command[1:]]
    output = subprocess.check_output([sys.executable, "-c", MEASURE, *command], cwd=folder)
    status, seconds, megabytes = map(float, output.split())
    if status != expected:
        return [f"FAILED with status {status:.0f}", ""]
    return [f"{seconds:.2f}", f"{megabytes:,.0f}"]


def linear_trace(horizon):
    problem, name = circle(SEED, horizon), "paper-unknown-variance"
    learner, weights = ours(name, problem), problem.functions.weights.tolist()
    settings = {"algorithm": name, "bound": B, "delta": DELTA, "weights": weights}
    yield {"format": "sools-trace", "version": 1, **settings}
    gone = []
    for features, means, noise in zip(problem.features, problem.means, problem.noises, strict=True):
        action = learner.act(features)
        played = {"action": action, "reward": means.item(action) + noise}
        yield {"features": features.tolist(), "eliminated": gone, **played}
        learner.record(features, **played)
        learner.drop(gone := learner.rejected())


def prepare(folder):
    (folder / "variants.py").write_text(VARIANTS, "utf-8")
    with (folder / "linear.jsonl").open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(line) + "\n" for line in linear_trace(100_000))
    for size in (1000, 120_000):
        values = np.ascontiguousarray(built_in("sphere", SEED, functions=size).table.values)
        np.savez(folder / f"{size}.npz", values=values, bound=B, truth=0)
    for horizon in (100, 100_000):
        measure(shlex.split(f"{run('sphere', horizon)[0]} --trace {horizon}.jsonl"), folder)


def features():
    yield ["", "command, s", "MB", "Python, s", "MB"]
    with tempfile.TemporaryDirectory() as folder:
        prepare(Path(folder))
        for title, command, script, *status in FEATURES:
            python = ["python", "-c", f"import sools; {script}"]
            cells = measure(shlex.split(command), folder, *status)
            yield [title, *cells, *(measure(python, folder) if script else ["", ""])]
