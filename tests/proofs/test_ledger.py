"""The ledger is whole, and the command and the page show it."""

import ast
import json
from dataclasses import replace
from pathlib import Path

import pytest
from click.testing import CliRunner

from proofs_check import __main__ as command
from proofs_check import ledger
from proofs_check.kernel import Claim, Use
from proofs_check.latex import typeset, typeset_fact
from proofs_check.lemmas import THEOREMS
from proofs_check.terms import exp, lift, variable

ROOT = Path(__file__).parents[2]
STEPS = ledger.all_steps(THEOREMS)
BY_NAME = {step.name: step for step in STEPS}


def run(*arguments):
    return CliRunner().invoke(command.main, arguments)


def exists(test):
    path, name = test.split("::")
    source = (ROOT / path).read_text(encoding="utf-8") if (ROOT / path).is_file() else ""
    return any(getattr(node, "name", None) == name for node in ast.parse(source).body)


@pytest.mark.parametrize("test", sorted({s.test for s in STEPS if isinstance(s, ledger.Tested)}))
def test_named_test_exists(test):
    assert exists(test)
    assert not exists(test + "_or_not")


def test_every_dependency_is_an_earlier_step():
    assert not list(ledger.dependency_faults(STEPS))


@pytest.mark.parametrize(
    ("steps", "reason"),
    [
        ([step for step in STEPS if step.name != "ville"], "it needs ville"),
        ([step for step in STEPS if step.name != "quartic"], "it needs quartic"),
        (STEPS[::-1], "it needs"),
        ([*STEPS, STEPS[0]], "its name is used twice"),
        ([replace(BY_NAME["root"], steps=(Use(Claim(goal=lift(1) > 0)),))], "it needs (unnamed)"),
    ],
)
def test_a_broken_dependency_is_found(steps, reason):
    assert next(ledger.dependency_faults(steps))[1].startswith(reason)


def test_every_lemma_serves_a_result():
    needed = {name for step in STEPS for name in step.dependencies}
    assert {s.name for s in STEPS if s.kind != "tested"} - needed == {
        "known-variance-rate",
        "estimated-variance-rate",
        "unknown-variance-rate",
        "margin-grows",
        "idle-threshold",
        "idle-band",
    }


def test_page_is_fresh():
    page = (ROOT / "docs/proofs.md").read_text(encoding="utf-8")
    assert page == run("--markdown").stdout, "python -m proofs_check --markdown > docs/proofs.md"


@pytest.mark.parametrize("arguments", [(), ("--json",), ("--markdown",)])
def test_output_has_every_step_and_claims_no_more_than_is_checked(arguments):
    result = run(*arguments)
    assert result.exit_code == 0
    assert "algebra machine-checked, probability cited" in result.stdout
    assert "formally" not in result.stdout
    assert all(step.name in result.stdout for step in STEPS)


def test_json_is_one_object():
    report = json.loads(run("--json").stdout)
    steps = {step["name"]: step for theorem in report["theorems"] for step in theorem["steps"]}
    assert report["ok"] is True
    assert steps["five-eighths"] == {
        "name": "five-eighths",
        "kind": "proved",
        "needs": ["quartic"],
        "faults": [],
    }
    assert "Ville" in steps["ville"]["source"]
    assert steps["optimism"]["test"].startswith("tests/")


def test_a_false_lemma_exits_with_1_and_writes_no_page(monkeypatch):
    theorem = ledger.Theorem("False", "", (BY_NAME["product"].false_version,))
    monkeypatch.setattr(command, "THEOREMS", (theorem,))
    text, as_json, page = run(), run("--json"), run("--markdown")
    assert (text.exit_code, as_json.exit_code, page.exit_code) == (1, 1, 1)
    assert text.stdout.endswith("FAILED: product\n")
    assert json.loads(as_json.stdout)["ok"] is False
    assert page.stdout == ""


@pytest.mark.parametrize("arguments", [("--jsn",), ("extra",), ("--json", "--markdown")])
def test_an_unusable_call_exits_with_2(arguments):
    assert run(*arguments).exit_code == 2


x, y = variable("x"), variable("y")


@pytest.mark.parametrize(
    ("term", "latex"),
    [
        (8 * x * x * y, "8 x^{2} y"),
        (x - (y - 1), "x - y + 1"),
        (x * (y - 1 + 1), r"x y"),
        (x * -y, r"x \left(- y\right)"),
        (x - -2 * y, "x + 2 y"),
        (x * -2, "-2 x"),
        (x / 0, r"\frac{x}{0}"),
        (x / (2 * (y + 1)), r"\frac{x}{2 \left(y + 1\right)}"),
        (1 / (1 / x / 2), "2 x"),
        ((x + y) ** 2 / (x + 1), r"\frac{\left(x + y\right)^{2}}{x + 1}"),
        (variable(r"\sigma^2") ** 2, r"\left(\sigma^2\right)^{2}"),
        (exp(x) ** 2, r"\left(\exp\left(x\right)\right)^{2}"),
        (0 * x / y + 1, "1"),
    ],
)
def test_typesetting(term, latex):
    assert typeset(term) == latex


def test_a_constant_goes_on_the_right():
    assert [typeset_fact(fact) for fact in (x > 0, x <= y, x >= -y)] == [
        r"x \gt 0",
        r"x \le y",
        r"x \ge - y",
    ]
