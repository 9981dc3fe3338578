"""Imports point one way."""

import ast
import re
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "reference/sools"
LAYERS = [
    "definition",
    "engine",
    "core",
    "formats",
    "theory",
    "strategies",
    "simulation",
    "oracle",
    "explanation",
    "cli",
]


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


def test_only_core_reaches_into_the_engine():
    users = [path for path in PACKAGE.rglob("*.py") if path.parent.name not in ("engine", "core")]
    users += (PACKAGE.parents[1] / "proofs_check").rglob("*.py")
    reaching = [
        path for path in users if re.search(r"sools\.engine|\._engine", path.read_text("utf-8"))
    ]
    assert reaching == []


def test_every_folder_has_its_place_and_is_described():
    folders = {path.parent.name for path in PACKAGE.glob("*/__init__.py")}
    assert folders == set(LAYERS)
    page = (PACKAGE.parents[1] / "docs/architecture.md").read_text("utf-8")
    assert [name for name in folders if f"`{name}/`" not in page] == []
