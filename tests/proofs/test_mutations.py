"""An edit to a formula that runs makes the proofs fail, with nothing else edited."""

import ast
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import sools

PACKAGE = Path(sools.__file__).parent
FORMULA_FILES = ("core/radii.py", "core/wealth.py", "theory/regret.py")
OTHER_OPERATOR = {ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Div, ast.Div: ast.Mult}


def copy_into(folder):
    return shutil.copytree(PACKAGE, folder / "sools", ignore=shutil.ignore_patterns("__pycache__"))


@pytest.fixture
def copy(tmp_path):
    return copy_into(tmp_path)


def python(copy, *arguments, stdin=None):
    """Run Python with the copy in place of `sools`. No bytecode is kept, so none goes stale."""
    return subprocess.run(
        [sys.executable, "-B", *arguments],
        env=os.environ | {"PYTHONPATH": str(copy.parent)},
        input=stdin,
        capture_output=True,
        text=True,
        check=False,
    )


def first_failures(copy, mutants):
    """For each label of a (file, source), the first step that fails."""
    script = Path(__file__).with_name("mutants.py")
    result = python(copy, script, copy, stdin=json.dumps(list(mutants.values())))
    assert result.returncode == 0, result.stderr
    return dict(zip(mutants, json.loads(result.stdout), strict=True))


def edited(file, old, new):
    source = (PACKAGE / file).read_text(encoding="utf-8")
    assert source.count(old) == 1, old
    return file, source.replace(old, new)


def formula_mutants(kind, field, change):
    """Each node of a kind, changed, in each function that the proofs can call with symbols."""
    mutants = {}
    for file in FORMULA_FILES:
        tree = ast.parse((PACKAGE / file).read_text(encoding="utf-8"))
        for function in tree.body:
            if isinstance(function, ast.FunctionDef) and ast.unparse(function.returns) == "Number":
                result = function.body[-1]
                for node in [node for node in ast.walk(result) if isinstance(node, kind)]:
                    original = getattr(node, field)
                    setattr(node, field, change(original))
                    label = f"{function.name}: {ast.unparse(result.value)}"
                    mutants[label] = file, ast.unparse(tree)
                    setattr(node, field, original)
    return mutants


def test_command_fails_on_a_shrunk_constant(copy):
    file, source = edited("core/radii.py", "(9 * variance", "(7 * variance")
    (copy / file).write_text(source, encoding="utf-8")
    result = python(copy, "-m", "proofs_check")
    assert result.returncode == 1
    assert "FAILED  variance-radius" in result.stdout


RADII, LEARNERS, REGRET = "core/radii.py", "core/learners.py", "theory/regret.py"
EDITS = {
    "budget-known-variance": (RADII, "1 / (size * (level + 1)", "2 / (size * (level + 1)"),
    "budget-unknown-variance": (RADII, "1 / (size * level", "2 / (size * level"),
    "known-variance-sum": (REGRET, "34 * root", "33 * root"),
    "wealth-positive": ("core/wealth.py", "bound * edge_size", "bound * edge_size / 2"),
}
MISWIRINGS = [
    (LEARNERS, "radii.halved(super().share(level))", "super().share(level)"),
    (LEARNERS, "radii.halved(super().share(level, k))", "super().share(level, k)"),
    (LEARNERS, "radii.halved(radii.function_share(", "(radii.function_share("),
    (LEARNERS, "radii.halved(1.0)", "1.0"),
    (LEARNERS, "threshold(level - 1, self.bound)", "threshold(level, self.bound)"),
    (LEARNERS, "least_loss, self.round - 1,", "least_loss, self.round,"),
    (LEARNERS, "- math.log(delta)", "- math.log10(delta)"),
    (LEARNERS, "return band - 1", "return band"),
    ("core/wealth.py", "weights.dot(heights) / weights.sum()", "(reward - point.lowest)"),
    (REGRET, 'if algorithm == "betting"', "if False"),
    (REGRET, "radii.halved(least_threshold_share(", "(least_threshold_share("),
    (REGRET, "math.sqrt(depth * log", "math.sqrt(log"),
    (REGRET, "counted + remainder(bound, horizon)", "counted"),
    (REGRET, '("ols", "known-variance")', '("ols", "known-variance", "betting")'),
    (REGRET, "math.ceil(", "math.floor("),
]


LOWERED = formula_mutants(ast.Constant, "value", lambda value: value - 1)


@pytest.fixture(scope="module")
def failures(tmp_path_factory):
    edits = {edit: edited(*edit) for edit in [*EDITS.values(), *MISWIRINGS]}
    return first_failures(copy_into(tmp_path_factory.mktemp("mutants")), edits | LOWERED)


def test_the_lemma_that_fails_is_the_one_about_the_edit(failures):
    assert [failures[edit] for edit in EDITS.values()] == list(EDITS)


def test_miswiring_is_caught(failures):
    assert [edit for edit in MISWIRINGS if not str(failures[edit]).startswith("running-")] == []


def test_no_constant_can_be_lowered_unless_that_loosens_a_bound(failures):
    assert len(LOWERED) >= 33
    assert [label for label in LOWERED if failures[label] is None] == [
        "least_threshold_share: radii.threshold_share(size, depth - 0)"  # a larger L
    ]


@pytest.mark.thorough
def test_other_edits_pass_only_where_they_loosen_a_bound(copy):
    """What is left is still true. It shows in the page, which is then stale."""
    mutants = formula_mutants(ast.Constant, "value", lambda value: value + 1)
    mutants |= formula_mutants(ast.BinOp, "op", lambda op: OTHER_OPERATOR[type(op)]())
    assert len(mutants) >= 110
    assert [label for label, step in first_failures(copy, mutants).items() if step is None] == [
        "halved: share / 3",
        "failure_with_energy: 3 * delta",
        "least_band_share: radii.band_share(size, depth, 3 * depth)",
        "ols_regret: 33 * bound * root + 2 * bound * dimension",
        "ols_regret: 32 * bound * root + 3 * bound * dimension",
        "least_threshold_share: radii.threshold_share(size, depth + 1)",
    ]
