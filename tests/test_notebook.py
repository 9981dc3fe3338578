"""The notebook runs in a real kernel, and shows what its text says."""

import re
from pathlib import Path

import nbclient
import nbformat

NOTEBOOK = Path(__file__).parents[1] / "docs/examples/tour.ipynb"


def test_it_stores_no_output_that_could_go_stale():
    cells = nbformat.read(NOTEBOOK, as_version=4).cells
    assert cells and not any(cell.get("outputs") or cell.get("execution_count") for cell in cells)


def test_it_shows_what_its_text_says(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    notebook = nbformat.read(NOTEBOOK, as_version=4)
    nbclient.execute(notebook, cwd=tmp_path, timeout=300)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    shown = [output.data for output in outputs if "data" in output]
    explained, results = (each["text/html"] for each in shown if "text/html" in each)
    assert "Drops f1: at level 0" in explained and "<table>" in explained
    assert results.count("<td>held</td>") == 4
    assert sum("image/png" in each for each in shown) == 2

    printed = "".join(output.text for output in outputs if output.get("name") == "stdout")
    ratios = [float(each) for each in re.findall(r"([\d.]+) at σ", printed)]
    told, estimating, unknown = zip(ratios[::2], ratios[1::2], strict=True)
    assert told[0] < 1 < told[1] and unknown[0] < 1 < unknown[1]
    assert 1 < estimating[0] < estimating[1]
