"""Every write takes effect as it would in NumPy, or raises."""

import numpy as np
import pytest

import minigrad as mg
from minigrad import errors
from tests.engine.helpers import by_backward, by_tape, close, differences, leaf, memory

WRITES = [
    "t -= 1",
    "t[0] = 7",
    "t[0][1] = 7",
    "t[np.int64(1)] += 2",
    "t[:, 1] *= 3",
    "t[[1, 1, 0]] += 1",
    "t[0] = t[1]",
    "t[t > 2] = 0",
    "t.T[2] = 9",
    "t.reshape(-1)[4] = 9",
    "t.ravel()[::2][1:] = 9",
    "t[None].squeeze()[1, 1] = 9",
    "t[:0].reshape(-1)[...] = 9",
    "total = t[0, 1]; total += t[1, 1]; t[0, 0] = total",
    "t[0, 1] += 1",
    "t.flatten()[0] = 9",
    "t[[0]][0] = 9",
    "t[:, :2].reshape(-1)[0] = 9",
    "for row in t: row *= 2",
    "row = t[0]; t += 1; row += 1",
    "a, b = t[0], t[:, 0]; a += 1; b *= 2",
    "np.multiply(t, 2, out=t)",
]


@pytest.mark.parametrize("write", WRITES)
@pytest.mark.parametrize("through", ["constant", "no_grad", "data", "grad", "grad.data", "sparse"])
def test_writes_match_numpy(write, through):
    array = np.arange(6.0).reshape(2, 3)
    w = mg.tensor(array, requires_grad=through != "constant")
    if through.startswith("grad"):
        (w.T * array.T.copy()).sum().backward()  # a gradient in the other memory order
    elif through == "sparse":
        (mg.gather(w, [0, 1]) * array).sum().backward()
    target = w if through in ("constant", "no_grad", "data") else w.grad
    with mg.no_grad() if through == "no_grad" else mg.enable_grad():
        exec(write, {"np": np, "t": target.data if through.endswith("data") else target})
    exec(write, {"np": np, "t": array})
    close(target, array)


@pytest.mark.parametrize("write", WRITES)
@pytest.mark.parametrize("gradient", [by_backward, by_tape])
def test_writes_to_a_result_are_differentiated(write, gradient):
    def function(x):
        t = x * x
        exec(write, {"np": np, "t": t})
        return np.sin(t)

    x = np.arange(6.0).reshape(2, 3) / 2
    close(gradient(function, x), differences(function, x), 1e-6)


def test_the_usual_updates_by_hand():
    w = leaf([1.0, 2.0])
    (w * w).sum().backward()
    w.grad /= 2
    w.data -= w.grad
    close(w, [0, 0])
    w.data = w.data + 3
    w.data[1] = 5
    w.grad.data.zero_()
    close(w, [3, 5])
    close(w.grad, [0, 0])
    assert w.is_leaf
    assert w.requires_grad


def test_a_single_number_can_be_written_through_a_reshape():
    w = leaf(2.0)
    w.data.view(-1)[0] += 1
    close(w, 3.0)
    w.data[...] = 4
    close(w, 4.0)


@pytest.mark.parametrize(
    ("write", "error"),
    [
        ("w -= 1", errors.WriteError),
        ("w[0] = 1", errors.WriteError),
        ("w[0] += 1", errors.WriteError),
        ("w.T[0][0] = 1", errors.WriteError),
        ("w.data[0, 0].zero_()", errors.WriteError),
        ("w.data[0, 0].mul_(2)", errors.WriteError),
        ("w[0, 0].data -= 1", errors.WriteError),
        ("w[0, 0].data.add_(1)", errors.WriteError),
        ("w.data = np.ones(3)", errors.ShapeError),
        ("w.data += np.ones((3, 2, 2))", errors.ShapeError),
        ("w.data[[0, 5]] = 1", errors.OutOfRangeError),
        ("w.data[0] = np.ones(3)", errors.ShapeError),
        ("w.data[0] = 1j", errors.UnsupportedError),
        ("w.grad = np.ones(3)", errors.ShapeError),
        ("np.broadcast_to(w.data, (3, 2, 2))[0] = 1", errors.WriteError),
        ("mg.zeros(2, dtype=int)[:] = w[0]", errors.UnsupportedError),
        ("np.asarray(w.data)[0] = 1", ValueError),
    ],
)
def test_a_refused_write_changes_nothing(write, error):
    w = leaf(np.eye(2))
    with pytest.raises(error):
        exec(write, {"np": np, "mg": mg, "w": w})
    close(w, np.eye(2))
    assert w.is_leaf
    assert w.grad is None


def test_a_write_that_could_not_reach_its_tensor_is_refused():
    w = leaf([1.0, 2.0])
    old = w.data
    w.data = [3.0, 4.0]
    with pytest.raises(errors.WriteError, match="new value since"):
        old[0] = 0
    close(old, [1, 2])


def test_slices_of_a_variable_keep_the_value_that_they_read():
    v, rows = mg.Variable([[1.0]]), []
    for change in (v.assign_add, v.assign_sub, v.assign):
        rows.append(v[0])
        change([[5.0]])
    assert [row.item() for row in rows] == [1, 6, 1]


def test_gradients_and_arrays_share_nothing():
    array = np.ones(2)
    a, b = leaf(array), leaf(array)
    (a + b).sum().backward()
    a.grad[0], array[0], a.numpy()[1] = 5, 5, 5
    close(b.grad, [1, 1])
    close(a, [1, 1])


def test_a_write_reaches_both_ends_of_a_long_chain_of_views():
    first = last = mg.zeros(3)
    for _ in range(5000):
        last = last[::-1]
    last[0] = 1
    first[2] = 2
    close(first, [1, 0, 2])
    close(last, [1, 0, 2])


@pytest.mark.parametrize("shape", [(3000,), (300, 200)])
def test_filling_a_tensor_in_a_loop_does_not_keep_every_version(shape):
    rate, out = leaf(1.0), mg.ones(shape)
    with memory() as used:
        for i in range(1, len(out)):
            out[i] = out[i - 1] * rate
        out[-1].sum().backward()
        assert used()[1] < 15_000_000  # every version would be 70 MB or more
    close(rate.grad, (len(out) - 1) * out[0].size)


def running_averages(x):
    average, history = x[0] * 1, []
    for element in x[1:]:
        average *= 0.9
        average += element
        history.append(average)
    return np.stack(history).prod()


def old_and_new_element(x):
    old = new = x[0]
    new += x[1]
    return old * new


@pytest.mark.parametrize("f", [running_averages, old_and_new_element])
def test_a_computed_scalar_is_replaced_and_not_changed_as_in_numpy(f):
    x = np.array([1.0, 2.0, -3.0, 5.0])
    assert f(mg.tensor(x)).item() == f(x)
    slopes = [(f(x + step) - f(x - step)) / 2e-6 for step in 1e-6 * np.eye(4)]
    assert np.allclose(mg.grad(f)(x), slopes)


def test_a_scalar_that_is_stored_still_changes_in_place():
    w, result = mg.tensor(1.0, requires_grad=True), mg.ones(1).sum()
    (1 * w).backward()
    stored = [mg.tensor(1.0), mg.ones(()), mg.Variable(1.0, trainable=False), w, w.grad]
    with mg.no_grad():
        for scalar in [*stored, result.data]:
            scalar += 1
    assert [scalar.item() for scalar in [*stored, result]] == [2] * 6
    result.add_(1)
    assert result == 3


def test_a_write_to_a_view_arrives_whatever_the_order_in_memory():
    x = mg.randn(3, 5)
    before = x.numpy()
    for t in (mg.softmax(mg.randn(5, 3)), x.T * 2, x.T.contiguous()):
        t.view(-1)[1] = 7
        assert t[0, 1] == 7
    assert (x.numpy() == before).all()


def test_data_in_the_other_byte_order_has_a_gradient():
    swapped = np.arange(3.0).astype(np.dtype(float).newbyteorder())
    x = mg.tensor(swapped, requires_grad=True)
    (x[2] * x[1]).backward()
    assert x.grad.tolist() == [0, 2, 1]


@pytest.mark.filterwarnings("ignore:you are shuffling")
@pytest.mark.parametrize("shape", [(7, 2), (400, 300)])
@pytest.mark.parametrize("dtype", [float, int])
def test_a_swap_of_rows_that_would_lose_one_is_refused_with_a_way_that_works(shape, dtype):
    array = np.arange(np.prod(shape), dtype=dtype).reshape(shape)
    t = mg.tensor(array)
    with pytest.raises(errors.WriteError, match="permutation"):
        np.random.default_rng(0).shuffle(t)
    with pytest.raises(errors.WriteError, match="repeat one row"):
        t[0], t[1] = t[1], t[0]
    close(t, array)
    t[[0, 1]] = t[[1, 0]]
    close(t[:2], array[[1, 0]])


@pytest.mark.filterwarnings("ignore:you are shuffling")
def test_numpy_shuffles_a_vector_as_it_does_an_array():
    array = np.arange(7.0)
    tensor = mg.tensor(array)
    for rows in (array, tensor):
        np.random.default_rng(0).shuffle(rows)
    close(tensor, array)


@pytest.mark.parametrize(
    "keep",
    ["w.detach()", "w.data[:]", "w.T.T", "w[:]", "mg.stop_gradient(w)", "w.data.requires_grad_()"],
)
def test_a_row_update_leaves_a_value_that_was_kept(keep):
    w = mg.ones(50_000, 2, requires_grad=True)
    optimizer = mg.optim.SGD([w], lr=1)
    for before in (1, 0):
        kept = eval(keep, {"mg": mg, "w": w})
        optimizer.zero_grad()
        mg.gather(w, [3]).sum().backward()
        optimizer.step()
        assert (kept[3, 0].item(), w[3, 0].item()) == (before, before - 1)


def test_a_write_through_a_reshape_of_a_softmax_arrives():
    p = mg.softmax(mg.zeros(5, 3))
    p.ravel()[0] = 7
    assert p[0, 0] == 7


def test_del_clears_a_gradient():
    w = mg.tensor(3.0, requires_grad=True)
    (w * w).backward()
    del w.grad
    assert w.grad is None
