"""The scripts in docs/examples that are too slow for a page to run."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

DOCS = Path(__file__).resolve().parents[2] / "docs"


def output_of(script, *arguments):
    return subprocess.check_output([sys.executable, script, *arguments], text=True, timeout=3000)


def test_the_papers_algorithms_learn_the_digits():
    realizable, labelled = output_of(DOCS / "examples" / "digits.py").split("─\n")[1:]
    for table, standing in (realizable, "held"), (labelled, "none"):
        rows = {row[0]: row[1:] for row in map(str.split, table.splitlines()[:5])}
        guessing = float(rows.pop("uniform")[0].replace(",", ""))
        assert all(float(row[0]) < guessing / 5 and int(row[2]) < 36 for row in rows.values())
        assert rows["paper-known-variance"][-1] == rows["paper-unknown-variance"][-1] == standing


@pytest.mark.thorough
def test_the_dask_sweep_runs():
    regrets = re.findall(r": ([\d.]+) \+-", output_of(DOCS / "examples" / "dask_sweep.py"))
    known_quiet, unknown_quiet, known_loud, unknown_loud = map(float, regrets)
    assert known_quiet < known_loud and unknown_quiet < unknown_loud
