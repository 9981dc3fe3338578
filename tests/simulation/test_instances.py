"""The built-in families, and instance files."""

import json

import numpy as np
import pytest

from sools import FunctionClass, eluder_dimension
from sools.simulation import Experiment, Instance, built_in, read_instance
from sools.simulation.families import FAMILIES

CONTENT = {"values": [[[0.5, 0.25]], [[0.5, 1]]], "bound": 1, "truth": 1}


@pytest.mark.parametrize("name", FAMILIES)
def test_a_family_is_seeded_and_within_its_bound(name):
    instance, again, other = built_in(name, 3), built_in(name, 3), built_in(name, 4)
    values = instance.table.values
    assert values.shape == FAMILIES[name]
    assert 0.25 <= values.min() < values.max() <= 0.75 and instance.bound == 0.5
    assert len(np.unique(values, axis=0)) == len(values)
    assert (values == again.table.values).all() and instance.truth == again.truth
    assert (values != other.table.values).any() == (name in ("sphere", "grid", "bumps"))


@pytest.mark.parametrize(("name", "rank"), [("sphere", 4), ("grid", 2), ("bumps", 12)])
def test_which_families_are_linear(name, rank):
    instance = built_in(name, functions=30, contexts=4, actions=3)
    values = instance.table.values.reshape(30, 12) - 0.5
    assert np.linalg.matrix_rank(values, tol=1e-9) == rank
    if name != "bumps":
        both = np.vstack([values, instance.features.reshape(12, rank).T])
        assert np.linalg.matrix_rank(both, tol=1e-9) == rank


def test_the_indicator_class_hides_one_good_action():
    table = built_in("indicator", actions=6).table
    assert (table.values[:, 0] == 0.25 + 0.5 * np.eye(6)).all()
    assert eluder_dimension(table, 0.1).upper == 5


def test_the_ladder_has_a_false_promise_at_every_scale():
    instance = built_in("ladder", functions=9)
    values, costs = instance.table.values[:, 0], 0.25 / np.sqrt(2) ** np.arange(8)
    np.testing.assert_allclose(0.5 - instance.means[0], [0, *costs])
    np.testing.assert_allclose(values - instance.means, np.diag([0, *2 * costs]))


@pytest.mark.parametrize(
    ("name", "sizes", "cause"),
    [
        ("cube", {}, "unknown instance"),
        ("sphere", {"functions": 0}, "at least 1"),
        ("sphere", {"actions": 1.5}, "integer"),
        ("sphere", {"contexts": 10**9}, "past the limit"),
        ("indicator", {"functions": 3, "actions": 4}, "as many functions as actions"),
        ("ladder", {"functions": 3, "actions": 4}, "as many functions as actions"),
        ("tiny", {"contexts": 2}, "fixed size"),
    ],
)
def test_an_impossible_size_is_refused(name, sizes, cause):
    with pytest.raises(ValueError, match=cause):
        built_in(name, **sizes)


@pytest.mark.parametrize(
    "data",
    [
        json.dumps(CONTENT).encode(),
        json.dumps(CONTENT, indent=2).replace("\n", "\r\n").encode("utf-8-sig"),
        json.dumps(CONTENT).encode("utf-16"),
        json.dumps(CONTENT | {"truth": 1.0, "note": "é"}, ensure_ascii=False).encode(),
        json.dumps({"format": "sools-instance", "version": 1} | CONTENT).encode(),
    ],
    ids=["plain", "notepad", "powershell", "float-index", "labelled"],
)
def test_a_file_is_read_as_people_save_it(data, tmp_path):
    path = tmp_path / "my class.json"
    path.write_bytes(data)
    instance = read_instance(path)
    assert instance.table.values.tolist() == CONTENT["values"]
    assert (instance.name, instance.bound, instance.truth) == ("my class.json", 1, 1)
    assert read_instance(str(path), bound=2).bound == 2


def test_any_class_of_functions_makes_an_instance():
    weights, contexts = [[0, 1], [0.5, 0.25], [1, 0]], [np.eye(2), [[0.5, 0.5], [0, 0.25]]]
    table = np.einsum("fd,xad->fxa", weights, contexts)
    linear = Instance.of(FunctionClass.linear(weights, 2), 1, 2, contexts=contexts)
    functions = FunctionClass.from_callables(
        [lambda x, a, w=w: np.dot(w, x[a]) for w in weights], 2
    )
    others = Instance.of(functions, 1, 2, contexts=contexts), Instance.of(linear.table, 1, 2)
    assert all((each.table.values == table).all() for each in (linear, *others))
    with pytest.raises(ValueError, match="contexts="):
        Instance.of(functions, 1, 2)


def test_means_need_not_be_in_the_class():
    inside = Instance.of(CONTENT["values"], 1, means=[[0.5, 1]])
    outside = Instance.of(CONTENT["values"], 1, means=[[0.375, 0.5]])
    assert (inside.truth, inside.misfit, outside.truth, outside.misfit) == (1, 0, None, 0.25)
    assert outside.means.tolist() == [[0.375, 0.5]]
    with pytest.raises(ValueError, match=r"1\.25 from the nearest function"):
        Experiment(Instance.of(CONTENT["values"], 1, means=[[1.5, 0.5]]), sigma=0.25)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({}, "either"),
        ({"truth": 0, "means": [[0, 0]]}, "not both"),
        ({"means": [0, 0]}, "shape"),
        ({"means": [[0, np.nan]]}, "finite"),
        ({"truth": 2}, "too large"),
    ],
)
def test_a_bad_instance_is_refused(given, cause):
    with pytest.raises(ValueError, match=cause):
        Instance.of(CONTENT["values"], 1, **given)


def test_means_a_last_bit_from_a_function_are_in_the_class():
    values = 1e9 + np.array([[[0.0, 0.1]], [[0.2, 0.3]]])
    assert Instance.of(values, 0.3, means=np.nextafter(values[1], 0)).truth == 1


@pytest.mark.parametrize("context", [0, 2, 4])
def test_the_misfit_and_a_reward_out_of_reach_are_found_anywhere_in_a_large_table(context):
    values, means = np.zeros((150_000, 5, 1)), np.zeros((5, 1))
    values[7], means[context] = 0.125, 0.75
    instance = Instance.of(values, 1, means=means)
    assert instance.misfit == 0.625
    with pytest.raises(ValueError, match=r"a reward can be 1\.125 from"):
        Experiment(instance, sigma=0.5)
