import io
import json
import math
import os
import tracemalloc
import zipfile
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from sools.cli.main import sools
from sools.formats.instance import opened
from sools.simulation import read_instance
from tests.oracle.traces import DATA

VALUES = np.arange(24).reshape(4, 3, 2) / 32
KEYS = {"values": VALUES, "bound": 1, "truth": 2}


def as_json(keys):
    return json.dumps(keys, default=np.ndarray.tolist, indent=1).encode()


def as_npz(keys, save=np.savez):
    save(file := io.BytesIO(), **keys)
    return file.getvalue()


def read_values(path):
    with opened(Path(path)) as (_, arrays):
        return arrays["values"]


@pytest.fixture
def read(tmp_path):
    def read(data, *options):
        (tmp_path / "instance").write_bytes(data)
        return read_instance(tmp_path / "instance", *options)

    return read


@pytest.mark.parametrize(
    "data",
    [
        *(as_json(KEYS).decode().encode(name) for name in ("utf-8", "utf-8-sig", "utf-16")),
        as_json(KEYS | {"mine": [math.nan, math.inf], "truth": 2.0, "means": None}),
        as_npz(KEYS),
        as_npz(KEYS, np.savez_compressed),
        as_npz(KEYS | {"format": "sools-instance", "version": 1, "mine": np.array([{}])}),
        as_npz(KEYS | {"values": np.asfortranarray(VALUES), "bound": [1.0], "truth": np.uint8(2)}),
        as_npz(KEYS | {"values": VALUES.astype(">f4"), "bound": np.float32(1)}),
    ],
    ids=lambda data: "",
)
def test_an_instance_reads_the_same_however_it_was_saved(read, data):
    file = read(data)
    assert (file.table.values.tolist(), file.bound, file.truth) == (VALUES.tolist(), 1, 2)
    assert file.outside_means is None


def test_an_instance_of_the_first_release_opens():
    file = read_instance(DATA / "release/instance.json")
    assert file.table.values.tolist() == [[[0.5, 0.25]], [[0.5, 0.75]]]
    assert (file.bound, file.truth, file.outside_means) == (0.5, 1, None)


def test_values_far_from_zero_run():
    options = ["--instance", str(DATA / "inputs/large-offset.json"), "--sigma", "0.3"]
    assert CliRunner().invoke(sools, ["run", *options, "--horizon", "50"]).exit_code == 0


@pytest.mark.parametrize("save", [as_json, as_npz])
def test_means_stand_for_the_truth_and_a_given_bound_for_the_files(read, save, tmp_path):
    file = read(save({"values": VALUES, "means": VALUES[0] + 5}), 2)
    assert (file.bound, file.truth, file.means.tolist()) == (2, None, (VALUES[0] + 5).tolist())
    (tmp_path / "class").write_bytes(save({"values": VALUES[0]}))
    assert read_values(tmp_path / "class").tolist() == VALUES[0].tolist()


@pytest.mark.parametrize("save", [as_json, as_npz])
@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"values": None}, "missing required field `values`"),
        ({"values": VALUES[0]}, "must have 3 dimensions"),
        ({"values": VALUES * math.nan}, "must be finite"),
        ({"values": VALUES[:0]}, "empty|shape"),
        ({"values": VALUES.astype(str)}, "got `str`|table of real numbers"),
        ({"bound": None}, 'lacks "bound"'),
        ({"bound": 0.5}, "beyond the bound 0.5"),
        ({"bound": math.inf}, "must be finite"),
        ({"bound": [1, 2]}, "got `array`|one plain value"),
        ({"truth": 4}, "truth 4 is too large"),
        ({"truth": None}, 'either "truth" or "means"'),
        ({"means": VALUES[0]}, "and not both"),
        ({"means": VALUES[0].T, "truth": None}, r"means must have shape \(3, 2\)"),
        ({"Means": VALUES[0]}, 'write "means" for "Means"'),
        ({"version": 2}, "unknown version 2"),
        ({"format": "other"}, "format"),
    ],
)
def test_a_bad_instance_is_refused_with_its_path_and_cause(read, save, change, cause):
    with pytest.raises(ValueError, match=f"instance: .*({cause})"):
        read(save({key: value for key, value in (KEYS | change).items() if value is not None}))


def test_a_damaged_or_pickled_archive_is_refused(read):
    data = as_npz(KEYS)
    for damaged in (data[:-30], data.replace(VALUES[1].tobytes(), VALUES[2].tobytes())):
        with pytest.raises(ValueError, match=r"not a readable \.npz"):
            read(damaged)
    with pytest.raises(ValueError, match="table of real numbers, not object"):
        read(as_npz(KEYS | {"values": VALUES.astype(object)}))


@pytest.mark.parametrize(
    ("shape", "cause"), [((12_000_001, 1, 1), "past the limit"), ((9, 9, 9), "values is cut off")]
)
def test_an_archives_size_is_checked_before_any_value_is_read(read, shape, cause):
    with (
        zipfile.ZipFile(file := io.BytesIO(), "w") as archive,
        archive.open("values.npy", "w") as f,
    ):
        np.lib.format.write_array_header_1_0(
            f, {"shape": shape, "descr": "<f8", "fortran_order": False}
        )
    with pytest.raises(ValueError, match=cause):
        read(file.getvalue())


def test_an_archive_takes_little_more_memory_than_its_table(tmp_path):
    values = np.zeros((200, 1000, 10))
    np.savez_compressed(tmp_path / "large.npz", **KEYS | {"values": values})
    tracemalloc.start()
    read_instance(tmp_path / "large.npz")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.25 * values.nbytes


@pytest.mark.parametrize("save", [as_json, as_npz])
def test_an_instance_may_come_through_a_pipe(save):
    reader, writer = os.pipe()
    os.write(writer, save(KEYS))
    os.close(writer)
    assert (read_values(f"/dev/fd/{reader}") == VALUES).all()
    os.close(reader)


@pytest.mark.parametrize("means", ["by hand", [0.5, 0.25], VALUES[KEYS["truth"]].tolist()])
def test_beside_a_truth_that_they_do_not_contradict_means_are_the_users_own(read, means):
    file = read(as_json(KEYS | {"means": means}))
    assert (file.truth, file.outside_means) == (KEYS["truth"], None)
