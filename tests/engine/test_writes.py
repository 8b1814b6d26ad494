"""Every write takes effect as it would in NumPy, or raises."""

import operator

import numpy as np
import pytest

import minigrad as mg
from minigrad import errors
from minigrad.ops.indexing import SETITEM
from tests.engine.helpers import by_backward, by_tape, close, differences, leaf, memory

WRITES = [
    "t -= 1",
    "t[0] = 7",
    "t[0][1] = 7",
    "t[np.int64(1)] += 2",
    "t[t[:, 0].argmax()][0] += 1",
    "t[0, :], t[1, :] = t[1, :], t[0, :]",
    "t[:, 0], t[:, 1] = t[:, 1], t[:, 0]",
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


@pytest.mark.parametrize("dtype", [int, np.uint8])
def test_an_integer_tensor_of_no_axes_indexes_as_an_int(dtype):
    table, best = mg.zeros(2, 2), mg.tensor([0.1, 0.9]).argmax().astype(dtype)
    table[best][0] += 1
    table[best, :][best] += 2
    assert table.tolist() == [[0, 0], [1, 2]]
    for first in (mg.tensor(0), np.int64(0)):
        with pytest.raises(errors.WriteError, match="repeat one row"):
            table[first], table[best] = table[best], table[first]
    assert table.tolist() == [[0, 0], [1, 2]]


@pytest.mark.parametrize(
    "items", ["w[0]", "w.data[0]", "w.grad[0]", "w.flat", "reversed(v)", "list(w.T[1])", "v"]
)
def test_a_loop_that_means_to_update_each_element_is_refused(items):
    w, v = leaf([[1.0, 2.0]]), mg.Variable([1.0], trainable=False)
    w.sum().backward()
    with mg.no_grad(), pytest.raises(errors.WriteError, match="for p in t"):
        exec(f"for p in {items}: p -= 0.5", {"w": w, "v": v})
    assert (w.tolist(), w.grad.tolist(), v.tolist()) == ([[1, 2]], [[1, 1]], [1])


def test_unpacked_elements_of_a_result_are_numbers_as_in_numpy():
    def f(x):
        a, b = x
        a *= b
        return a + x[0]

    close(mg.grad(f)(np.array([2.0, 3.0])), [4, 2])


@pytest.mark.parametrize(
    "tie",
    [
        "b.weight.data = a.weight.data",
        "b.weight.data = a.weight",
        "b.weight.data = a.weight.data.T",
        "b.weight = nn.Parameter(a.weight)",
        "b.weight = nn.Parameter(a.weight.T.detach())",
    ],
)
def test_what_would_tie_weights_in_pytorch_says_how_to(tie):
    a, b = mg.nn.Linear(2, 2), mg.nn.Linear(2, 2)
    with pytest.warns(
        errors.UntiedWeightsWarning, match=r"'a\.weight'(.|\n)*b\.weight = a\.weight"
    ):
        exec(tie, {"a": a, "b": b, "nn": mg.nn})
    b.weight = a.weight
    a(mg.ones(2)).sum().backward()
    mg.optim.SGD(a.parameters(), lr=1).step()
    close(b.weight, a.weight)


def test_a_deliberate_copy_of_weights_is_quiet():
    a, b, frozen = leaf([1.0]), leaf([2.0]), mg.nn.Parameter([0.0], requires_grad=False)
    saved = a.data
    b.data, frozen.data = a.data.clone(), a.data
    b.data.copy_(a.data)
    a.data = a.data + 1
    a.data = saved
    assert a == b == frozen == mg.Variable([5.0]).assign(a) == 1


@pytest.mark.parametrize("gradient", [by_backward, by_tape])
@pytest.mark.parametrize("write", ["t[0] = t[1]", "setitem(t, 0, t[1])", "t[0, :] = t[1]"])
def test_every_spelling_of_a_write_reaches_an_earlier_slice(write, gradient):
    def f(w):
        t = w * 1
        r = t[0]
        exec(write, {"t": t, "setitem": operator.setitem})
        return r

    close(gradient(f, np.eye(2)), [[0, 0], [1, 1]])


@pytest.mark.parametrize("gradient", [by_backward, by_tape])
@pytest.mark.parametrize("write", ["h += 1", "h[0] += 1", "h.T[0] += 1"])
def test_a_slice_taken_under_no_grad_follows_its_source_and_stays_a_constant(write, gradient):
    def f(w):
        h = w * 1
        with mg.no_grad():
            constant = h[0]
        inner = constant[:1]
        for _ in range(2):
            exec(write, {"h": h})
        with pytest.raises(errors.WriteError, match="recording off"):
            constant += 1
        return w * inner

    close(gradient(f, np.ones((2, 2))), np.full((2, 2), 3))


def test_a_slice_taken_while_a_tape_is_paused_stays_a_constant():
    v = mg.Variable([1.0, 2.0])
    with mg.GradientTape() as tape:
        h = v * 1
        with tape.stop_recording():
            constant = h[:1]
        h += 1
        loss = constant * h
    close(tape.gradient(loss, v), [2, 2])


def test_a_recorded_slice_stays_recorded_through_a_write_under_no_grad():
    w = leaf([1.0, 2.0])
    h = w * 1
    first = h[:1]
    h.data += 1
    h *= 3
    first.backward()
    assert (first.item(), w.grad.tolist()) == (6, [3, 0])


def test_writing_a_consumed_result_does_not_drop_its_gradient():
    w, pad = leaf([1.0, 2.0]), mg.zeros(3)
    h = w + w
    h.sum().backward()
    pad[:2] = h
    with pytest.raises(errors.RecordingError, match="second time"):
        (pad.sum() + w.sum()).backward()
    close(w.grad, [2, 2])


def test_a_refused_assignment_leaves_slices_linked():
    v = mg.Variable([1.0, 2.0])
    first = v[:1]
    with pytest.raises(errors.ShapeError):
        v.assign_add(np.ones(3))
    v[0] = 5
    first += 1
    assert (first.item(), v.tolist()) == (6, [6, 2])


@pytest.mark.parametrize("random", [np.random.RandomState, np.random.default_rng])
def test_numpy_permutes_a_vector_as_it_does_an_array(random):
    tensor = mg.tensor(np.arange(7))
    close(random(0).permutation(tensor), random(0).permutation(np.arange(7)))
    close(tensor, np.arange(7))


def fill(x, out):
    for i in range(1, 6):
        out[i] = np.sin(out[i - 1] + x[i % 2])
        out[i - 1, :2] *= x[0, 1]
        out[[i, 0, i], 2] = x[1]
        out[i][0] += out[i - 1, 1]
    return out[:7] ** 2


@pytest.mark.parametrize("gradient", [by_backward, by_tape, lambda f, x: mg.jacobian(f)(x)[5, 0]])
def test_a_large_tensor_is_filled_in_place_with_the_same_gradient(gradient):
    x = np.arange(6.0).reshape(2, 3) / 4
    expected = gradient(lambda x: fill(x, mg.zeros(7, 3)), x)
    close(gradient(lambda x: fill(x, mg.zeros(20_000, 3)), x), expected)
    close(
        by_backward(lambda x: fill(x, mg.zeros(7, 3)), x),
        differences(lambda x: fill(x, np.zeros((7, 3))), x),
        1e-6,
    )


def test_filling_in_place_changes_nothing_that_was_kept():
    x, out, seen = leaf(2.0), mg.zeros(50_000), []
    out[0] = x
    kept = [out.detach(), out * 1, mg.stop_gradient(out)]
    out[1] = x
    out.register_hook(seen.append)
    out[2] = x
    middle = out.copy()
    middle.retain_grad()
    middle[3] = x
    out[4] = x
    with pytest.raises(errors.ShapeError):
        out[:2] = x * np.ones(3)
    (out.sum() + middle.sum()).backward()
    assert [each.sum().item() for each in kept] == [2, 2, 2]
    assert (out.sum(), x.grad, seen[0].sum(), middle.grad.sum()) == (8, 8, 99_996, 50_000)


@pytest.mark.parametrize("style", ["backward", "grad"])
def test_a_recorded_write_copies_neither_the_tensor_nor_its_gradient(style, monkeypatch):
    def f(x):
        out = mg.zeros(50_000, 2)
        for i in range(100):
            out[i] = out[i - 1] + x
        return out[99].sum()

    copies, forward = [], SETITEM.forward
    monkeypatch.setattr(SETITEM, "forward", lambda *args: copies.append(1) or forward(*args))
    close(by_backward(f, 1.0) if style == "backward" else mg.grad(f)(1.0), 200)
    assert len(copies) <= 1


@pytest.mark.parametrize("slices", [2, 8])
@pytest.mark.parametrize("read", [lambda w: w[0], lambda w: mg.gather(w, [0])])
def test_reading_one_slice_many_times_keeps_one_copy_and_one_gradient(read, slices):
    w, total = mg.ones(slices, 2, 20_000, requires_grad=True), 0
    scale = leaf(1.0) if read(w).ndim == 2 else None  # with a leaf, each product keeps its slice
    with memory() as used:
        for _ in range(200):
            total = total + (read(w) * scale if scale is not None else read(w)).sum()
        total.backward()
        assert used()[1] < 20_000_000  # a part for each read would be 64 MB
    close(w.grad.sum((1, 2)), [200 * 40_000] + [0] * (slices - 1))
