import json

import numpy as np
import pytest
from click.testing import CliRunner

from sools.cli.main import sools
from sools.theory.eluder import Step, verify_witness

VALUES = [[0, 0, 0], [0.375, 0.625, 0], [0.75, 0.625, 0.625]]


def eluder(*arguments):
    return CliRunner().invoke(sools, ["eluder", *map(str, arguments)], catch_exceptions=False)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_gives_its_dimension_and_a_true_witness(tmp_path, encoding):
    (tmp_path / "class.json").write_text(json.dumps({"values": VALUES}), encoding=encoding)
    report = json.loads(eluder(tmp_path / "class.json", "--epsilon", 0.5, "--json").stdout)
    assert (report["lower"], report["upper"], report["exact"]) == (3, 3, True)
    assert verify_witness(VALUES, 0.5, [Step(**step) for step in report["witness"]])


def test_an_archive_reads_as_its_json_does(tmp_path):
    np.savez_compressed(tmp_path / "class.npz", values=VALUES)
    (tmp_path / "class.json").write_text(json.dumps({"values": VALUES}))
    outputs = [
        eluder(tmp_path / f"class.{end}", "--epsilon", 0.5).stdout for end in ("npz", "json")
    ]
    assert "is exactly 3." in outputs[0]
    assert outputs[0] == outputs[1]


def test_a_built_in_class():
    assert "is exactly 6." in eluder("indicator", "--functions", 7, "--epsilon", 0.1).stdout


def test_bounds_are_not_called_exact():
    output = eluder("sphere", "--functions", 50, "--epsilon", 0.01, "--budget", 10**6).stdout
    assert "at least" in output
    assert "exactly" not in output


@pytest.mark.parametrize(
    ("content", "epsilon", "cause"),
    [
        ('{"values": [[0], [1]]}', -1, "epsilon"),
        ('{"values": [[0], [1, 2]]}', 1, "ragged"),
        ('{"values": [[NaN]]}', 1, "NaN"),
        ('{"value": [[0]]}', 1, "`values`"),
        ('{"values": [[0]', 1, "not valid JSON"),
    ],
)
def test_bad_input_exits_2(tmp_path, content, epsilon, cause):
    (tmp_path / "class.json").write_text(content)
    result = eluder(tmp_path / "class.json", "--epsilon", epsilon)
    assert result.exit_code == 2
    assert cause in result.stderr
