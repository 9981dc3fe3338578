"""A learner in one small file, by the recipe of docs/architecture.md, reaches every command."""

import json
import re
import subprocess
import sys
from pathlib import Path

SPEC = f"{Path(__file__).parents[1] / 'docs/examples/my_learner.py'}:RootLoss"


def test_it_goes_through_run_a_figure_explain_and_check(tmp_path):
    def sools(*arguments):
        command = [Path(sys.executable).with_name("sools"), *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")

    played = "--algorithm", SPEC, "--instance", "tiny", "--horizon", "300"
    report = sools("run", *played, "--trace", "run.jsonl", "--plot", "run.svg", "--checks").stdout
    assert "no guarantee is proved" in report
    assert re.search(r"^regret +no claim +0 +unchecked", report, re.MULTILINE)
    assert "root-loss" in (tmp_path / "run.svg").read_text("utf-8")
    assert "Drops f1" in sools("explain", *played).stdout
    for plain in ([], ["--plain"]):
        assert sools("check", "--reference", SPEC, "run.jsonl", *plain).returncode == 0

    header, *rounds = map(json.loads, (tmp_path / "run.jsonl").read_text().splitlines())
    next(line for line in rounds if line["eliminated"])["eliminated"] = []
    (tmp_path / "kept.jsonl").write_text("\n".join(map(json.dumps, [header, *rounds])))
    assert sools("check", "--reference", SPEC, "kept.jsonl").stdout.startswith("VIOLATION")
