"""`python -m proofs_check`."""

import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from proofs_check import results
from proofs_check.__main__ import main
from sools.core.learners import LEARNERS
from tests.proofs.test_theorems import RECKLESS


def run(*words):
    return CliRunner().invoke(main, words)


def test_json_has_three_results_for_each_learner():
    done = run("--json")
    answer = json.loads(done.stdout)
    assert (done.exit_code, answer["ok"]) == (0, True)
    rows = [(row["learner"], row["theorem"]) for row in answer["results"]]
    assert rows == [(name, each) for name in LEARNERS for each in ("coverage", "count", "regret")]
    for row in answer["results"]:
        assert set(row) == {"learner", "theorem", "checked", "assumes"}
        assert row["checked"] is True and "radius" in row["assumes"]
    assert sum(row["theorem"] == "sieve" for row in answer["further"]) == len(LEARNERS)


def test_the_text_fits_one_screen():
    done = run()
    assert done.exit_code == 0 and "OK: 47 theorems" in done.stdout
    assert len(done.stdout.splitlines()) <= 25 and max(map(len, done.stdout.splitlines())) <= 80


def test_markdown_has_every_theorem():
    assert run("--markdown").stdout.count("\nStatement: ") == 47


def test_one_theorem_in_a_process_of_its_own():
    words = [sys.executable, "-m", "proofs_check", "--show", "ols", "coverage", "--json"]
    answer = json.loads(subprocess.run(words, capture_output=True, check=True).stdout)
    assert answer["statement"] == "Pr[not G(w, T, f*)] ≤ δ"
    assert "radius: t ≥ 1 and active(i, t) ⇒ β(w, i, t) = 8·B·B·log(N)" in answer["assumptions"]


def test_a_failed_proof_gives_status_1_and_names_its_step(monkeypatch):
    monkeypatch.setattr(LEARNERS["ols"], "definition", RECKLESS)
    done = run()
    assert done.exit_code == 1 and "FAILED: coverage of ols, at covered: " in done.stdout
    rows = [row for row in json.loads(run("--json").stdout)["results"] if not row["checked"]]
    assert [row["theorem"] for row in rows] == ["coverage", "regret"]
    assert all(row["fault"].startswith("covered: ") for row in rows)
    shown = run("--show", "ols", "coverage")
    assert shown.exit_code == 1 and "Failed at: " in shown.stdout


@pytest.mark.parametrize(
    "words",
    [
        ["--show", "nobody", "count"],
        ["--show", "ols", "rate"],
        ["--show", "ols"],
        ["--json", "--markdown"],
        ["--radius", "ols", "--show", "ols", "count"],
    ],
)
def test_an_unusable_call_gives_status_2(words):
    assert run(*words).exit_code == 2


def test_running_out_of_memory_is_not_a_failed_proof(monkeypatch):
    def exhausted(learner):
        raise MemoryError

    monkeypatch.setitem(results.CLAIMS, "count", results.CLAIMS["count"]._replace(proof=exhausted))
    assert run("--show", "ols", "count").exit_code == 2


@pytest.mark.thorough
@pytest.mark.parametrize("learner", LEARNERS)
def test_no_proof_depends_on_those_before_it(learner):
    for name, claim in results.CLAIMS.items():
        if learner in claim.learners:
            words = [sys.executable, "-m", "proofs_check", "--show", learner, name]
            subprocess.run(words, capture_output=True, check=True)
