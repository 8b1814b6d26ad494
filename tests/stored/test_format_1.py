"""Files that commit bfeb5a1 saved still load, and train on to the weights that it reached."""

import csv
import pickle
import shutil
import subprocess
import sys

import numpy as np
import pytest

import minigrad as mg
from minigrad.classroom import check_folder
from minigrad.cli import main
from tests.stored.cases import AFTER, CASES, FOLDER, LOADERS, arrays, from_pickle
from tests.stored.write_format_1 import ANSWERED, UNANSWERED


def assert_trains_on(name, way, model, optimizer):
    CASES[name].train(model, optimizer, AFTER)
    reached = {
        key.removeprefix(f"{way}."): value
        for key, value in arrays(f"{name}.reached").items()
        if key.startswith(f"{way}.")
    }
    state = model.state_dict()
    assert state.keys() == reached.keys()
    for key, expected in reached.items():
        rounding = 1e-5 if expected.dtype == np.float32 else 1e-10
        np.testing.assert_allclose(
            state[key], expected, rtol=rounding, atol=rounding, err_msg=key, strict=True
        )


@pytest.mark.parametrize("way", LOADERS)
@pytest.mark.parametrize("name", CASES)
def test_it_loads_and_trains_on_to_the_same_weights(name, way):
    assert_trains_on(name, way, *LOADERS[way](name))


@pytest.mark.parametrize("name", CASES)
def test_an_old_pickle_can_be_saved_again(name):
    assert_trains_on(name, "pickle", *pickle.loads(pickle.dumps(from_pickle(name))))


def test_tensors_keep_their_names_kinds_and_gradients():
    model, _ = from_pickle("tensors")
    assert [t.name for t in (model.w, model.b, model.scale)] == ["weights", "bias", "scale"]
    assert (type(model.w), type(model.scale)) == (mg.Tensor, mg.nn.Parameter)
    assert (model.w.grad.shape, model.b.shape, model.b.grad.shape) == ((3,), (), ())
    assert model.w.requires_grad and model.scale.requires_grad
    assert not model.fixed.requires_grad and not model.offset.requires_grad


def test_frozen_variables_stay_frozen():
    model, _ = from_pickle("variables")
    assert type(model.w) is type(model.frozen) is mg.Variable
    assert model.w.trainable and not model.frozen.trainable and not model.constant.trainable


def test_a_sparse_gradient_stays_sparse():
    model, _ = from_pickle("sparse_grad")
    assert isinstance(model[0].weight.grad, mg.IndexedSlices)


@pytest.fixture
def handout(tmp_path):
    return shutil.copytree(FOLDER / "handout", tmp_path / "class" / "ada")


def test_the_handout_is_checked(handout):
    right = {result.exercise.name: bool(result) for result in check_folder(handout)}
    assert right == dict.fromkeys(ANSWERED, True) | dict.fromkeys(UNANSWERED, False)


def test_the_handouts_own_tests_run(handout):
    command = [sys.executable, "-m", "pytest", "-q", "-k", ANSWERED[0], handout]
    done = subprocess.run(command, capture_output=True, text=True)
    assert "1 passed" in done.stdout, done.stdout + done.stderr


def test_the_handout_is_graded(handout, tmp_path):
    marks = tmp_path / "marks.csv"
    grade = ["exercises", "grade", str(handout.parent), "--csv", str(marks)]
    assert main([*grade, "--only", *ANSWERED, *UNANSWERED]) == 0
    (row,) = csv.DictReader(marks.read_text(encoding="utf-8-sig").splitlines())
    assert [float(row[name]) for name in ANSWERED] == [1] * len(ANSWERED)
    assert [float(row[name]) for name in UNANSWERED] == [0] * len(UNANSWERED)
