"""Each borrowed spelling gives what it gives in the framework that it comes from."""

import numpy as np
import pytest

import minigrad as mg

PYTORCH = [
    "lib.arange(5)",
    "lib.arange(1, 2, 0.25)",
    "lib.arange(3, dtype=lib.float)",
    "lib.eye(2, 3)",
    "lib.flatten(x[None], 1)",
    "lib.pow(x, 3) + lib.pow(2, x)",
    "lib.clamp(x, min=0) + lib.clamp(x, -1, 2)",
    "lib.allclose(x, x + 1e-9), lib.allclose(x, x + 1e-3)",
    "x.t().to(lib.long).cpu().to_dense()",
    "x.eq(3).sum()",
    "x.norm(2)",
    "lib.tensor([1, 2], dtype=lib.double)",
]
TENSORFLOW = [
    "lib.add_n([x, x, x])",
    "lib.one_hot([[2, 0]], depth=3)",
    "lib.reshape(lib.ones(shape=[6]), x.shape)",
    "lib.zeros([x.shape[1], 2], lib.float32)",
    "lib.clip_by_value(x, clip_value_min=-1, clip_value_max=2)",
    "lib.clip_by_global_norm([x, 2 * x], 3.0)[0]",
    "lib.clip_by_global_norm([x, None], 99.0)[0][0]",
    "lib.clip_by_global_norm([x, None, x], 1.0)[1]",
    "lib.nn.embedding_lookup(x, [[1, 1, 0]])",
    "lib.reduce_mean(lib.cast(lib.equal(x, lib.abs(x)), lib.float32))",
    "lib.transpose(x, perm=[1, 0])",
]
X = np.array([[1.0, -2.0, 3.0], [0.5, 4.0, -6.0]])


def agree(typed, peer, maker):
    ours, theirs = (
        np.asarray(eval(typed, {"lib": lib, "x": getattr(lib, maker)(X)})) for lib in (mg, peer)
    )
    assert (ours.shape, ours.dtype.kind) == (theirs.shape, theirs.dtype.kind)
    assert np.allclose(ours, theirs)


@pytest.mark.parametrize("typed", PYTORCH)
def test_pytorchs(typed):
    agree(typed, pytest.importorskip("torch"), "tensor")


@pytest.mark.parametrize("typed", TENSORFLOW)
def test_tensorflows(typed):
    agree(typed, pytest.importorskip("tensorflow"), "constant")


def after_adding_to_another_name(lib):
    old = new = lib.ones(2)[0] * 1
    new += 1
    return float(old)


def test_where_pytorch_differs():
    torch = pytest.importorskip("torch")
    assert [after_adding_to_another_name(lib) for lib in (torch, mg)] == [2, 1]
    assert [lib.tensor([1, 2]).repeat(2).tolist() for lib in (torch, mg)] == [
        [1, 2, 1, 2],
        [1, 1, 2, 2],
    ]
    assert np.isclose(torch.norm(torch.eye(4), 2), 2)
    assert np.isclose(mg.norm(mg.eye(4), 2), 1)


def test_where_tensorflow_differs():
    tf = pytest.importorskip("tensorflow")
    assert after_adding_to_another_name(tf) == 1
    assert tf.repeat([1, 2], 2).numpy().tolist() == [1, 1, 2, 2]
    assert np.isclose(tf.norm(tf.eye(4), 2), 2)
    assert tf.one_hot(3, 3).numpy().tolist() == [0, 0, 0]
