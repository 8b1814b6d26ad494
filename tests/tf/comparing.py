"""Running one piece of code on minigrad's TensorFlow and on the real one."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import minigrad.tensorflow as ours

_draw = np.random.default_rng(0).normal
ARRAYS = {
    "x": np.array([[1.5, -2.25, 3.0], [0.5, 4.0, -6.5]]),
    "y": np.array([[2.0, 1.25, 3.0], [1.5, 2.5, 7.0]]),  # positive, and it ties with x once
    "s": np.array([[4.0, 1.0], [2.0, 3.0]]),
    "u": np.array([1.0, 2.0, 4.0]),
    "images": 3 * _draw(size=(2, 5, 6, 3)),
    "filters": 3 * _draw(size=(3, 2, 3, 4)),
}


def real():
    return pytest.importorskip("tensorflow")


def described(tf, thing):
    """Plain data that holds the kind, dtype, shape and values of a result."""
    if isinstance(thing, dict):
        return {key: described(tf, part) for key, part in thing.items()}
    if isinstance(thing, tf.TensorShape):
        return "TensorShape", thing.as_list()
    if isinstance(thing, list | tuple):
        return isinstance(thing, list), [described(tf, part) for part in thing]
    if isinstance(thing, tf.IndexedSlices):
        return "IndexedSlices", described(tf, [thing.values, thing.indices, thing.dense_shape])
    if isinstance(thing, tf.Variable | tf.keras.Variable):
        return "Variable", np.asarray(thing.numpy())
    if isinstance(thing, tf.Tensor):
        return "Tensor", np.asarray(thing.numpy())
    return ("NumPy", np.asarray(thing)) if isinstance(thing, np.generic | np.ndarray) else thing


def assert_same(found, expected):
    if isinstance(expected, np.ndarray):
        assert (found.dtype, found.shape) == (expected.dtype, expected.shape), (found, expected)
        scale = np.abs(expected[np.isfinite(expected)].astype(float)).max(initial=0)
        assert_allclose(found, expected, rtol=1e-4, atol=2e-5 * scale + 1e-6)
    elif isinstance(expected, dict):
        assert_same(sorted(found.items()), sorted(expected.items()))
    elif isinstance(expected, list | tuple):
        assert type(found) is type(expected) and len(found) == len(expected), (found, expected)
        for pair in zip(found, expected):
            assert_same(*pair)
    else:
        close = pytest.approx(expected) if type(expected) is float else expected
        assert found == close, (found, expected)


def agree(program, *args):
    """`program(tf, *args)` must return the same from both."""
    assert_same(*[described(tf, program(tf, *args)) for tf in (ours, real())])


def names(tf, dtype="float32"):
    tensors = {name: tf.constant(array.astype(dtype)) for name, array in ARRAYS.items()}
    others = {"v": tf.Variable(tensors["y"]), "ids": tf.constant([2, 0]), "np": np, "tf": tf}
    return {**tensors, **others, "keras": tf.keras}


def _floats(tf, result):
    parts = result if isinstance(result, list | tuple) else [result]
    return [x for x in parts if isinstance(x, tf.Tensor) and "float" in x.dtype.name]


def with_gradients(tf, typed, dtype="float32", second=False):
    """The value of an expression, and the gradients of a weighted sum of it."""
    scope = names(tf, dtype)
    sources = [scope[name] for name in [*ARRAYS, "v"]]
    if "float" not in dtype:
        return eval(f"({typed})", scope)
    with tf.GradientTape() as outer:
        outer.watch(sources)
        with tf.GradientTape() as tape:
            tape.watch(sources)
            result = eval(f"({typed})", scope)
            if not (parts := _floats(tf, result)):
                return result
            weights = [np.cos(np.arange(np.prod(x.shape, dtype=int))) for x in parts]
            total = [tf.reshape(x, [-1]) * w for x, w in zip(parts, weights)]
            total = [x * x for x in total] if second else total
        gradients = tape.gradient(total, sources)
        squares = [tf.square(g) for g in gradients if g is not None]
    if second:
        again = outer.gradient(squares, sources, unconnected_gradients="zero") if squares else []
        return [tf.convert_to_tensor(g) for g in again]
    return result, gradients
