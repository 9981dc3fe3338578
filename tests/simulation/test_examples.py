"""The scripts in docs/examples that are too slow for a page to run."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

DOCS = Path(__file__).resolve().parents[2] / "docs"
TABLE = re.compile(r"(?<=-->\n)\|.*?(?=<!-- end -->)", re.DOTALL)


def output_of(script, *arguments):
    return subprocess.check_output([sys.executable, script, *arguments], text=True, timeout=3000)


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(DOCS, tmp_path / "docs", ignore=shutil.ignore_patterns("*.png"))


def test_the_papers_algorithms_learn_the_digits():
    realizable, labelled = output_of(DOCS / "examples" / "digits.py").split("─\n")[1:]
    for table, standing in (realizable, "held"), (labelled, "none"):
        rows = {row[0]: row[1:] for row in map(str.split, table.splitlines()[:5])}
        guessing = float(rows.pop("uniform")[0].replace(",", ""))
        assert all(float(row[0]) < guessing / 5 and int(row[2]) < 36 for row in rows.values())
        assert rows["paper-known-variance"][-1] == rows["paper-unknown-variance"][-1] == standing


def test_the_results_script_rewrites_its_tables_and_nothing_else(copy):
    page = copy / "results.md"
    before = page.read_text("utf-8") + "\n## More\n\n| a | b |\n|---|---|\n| 1 | 2 |\n"
    page.write_text(before, "utf-8")
    output_of(copy / "examples" / "results.py", "--quick", copy, "--jobs", "1")
    after = page.read_text("utf-8")
    assert TABLE.sub("", after) == TABLE.sub("", before)
    assert TABLE.findall(after) != TABLE.findall(before)
    for name in ("figures/regret.png", "figures/overview.png"):
        assert (copy / name).read_bytes() != (DOCS / name).read_bytes()


@pytest.mark.thorough
def test_the_results_are_those_that_the_script_gives(copy):
    page = copy / "results.md"
    page.write_text(TABLE.sub("", page.read_text("utf-8")), "utf-8")
    output_of(copy / "examples" / "results.py", "--jobs", "1")
    shown = TABLE.findall((DOCS / "results.md").read_text("utf-8"))
    assert len(shown) == 5 and TABLE.findall(page.read_text("utf-8")) == shown


@pytest.mark.thorough
def test_the_dask_sweep_runs():
    regrets = re.findall(r": ([\d.]+) \+-", output_of(DOCS / "examples" / "dask_sweep.py"))
    known_quiet, unknown_quiet, known_loud, unknown_loud = map(float, regrets)
    assert known_quiet < known_loud and unknown_quiet < unknown_loud
