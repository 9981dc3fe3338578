"""Both ways of installing give a product that runs from outside the checkout."""

import json
import subprocess
import sys
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def wheel(folder):
    subprocess.run(
        [sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", folder, ROOT], check=True
    )
    (built,) = folder.glob("*.whl")
    return built


def git(folder):
    return f"git+{ROOT.as_uri()}"


@pytest.mark.thorough
@pytest.mark.parametrize("source", [wheel, git])
def test_a_clean_install_runs(source, tmp_path):
    venv.create(tmp_path / "env", with_pip=True)

    def run(program, *arguments):
        command = [tmp_path / "env/bin" / program, *arguments]
        return subprocess.check_output(command, cwd=tmp_path, text=True)

    run("pip", "install", "-q", source(tmp_path))
    assert len(json.loads(run("sools", "run", "--json"))["learners"]) == 8
    assert "Statement:" in run("python", "-m", "proofs_check", "--show", "ols", "count")
    run("python", "-c", "import sools; sools.testing.check(sools.OptimisticLeastSquares, 'ols')")
    assert len(list(tmp_path.glob("env/lib/*/site-packages/[sp][or]o*/py.typed"))) == 2
