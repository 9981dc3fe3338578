"""Imports point one way."""

import ast
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "reference/sools"
LAYERS = ["core", "theory", "simulation", "oracle", "cli"]


def imported(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("layer", LAYERS)
def test_no_layer_imports_a_later_one(layer):
    later = ("proofs_check", *(f"sools.{name}" for name in LAYERS[LAYERS.index(layer) + 1 :]))
    names = [name for path in (PACKAGE / layer).rglob("*.py") for name in imported(path)]
    assert names
    assert [name for name in names if name.startswith(later)] == []
