"""Random programs. The same code runs on plain NumPy, which gives values and slopes to match."""

from unittest.mock import patch

import numpy as np
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import minigrad as mg
from minigrad.engine import storage
from minigrad.ops import indexing
from tests.engine.helpers import close, differences, leaf

quick = settings(
    max_examples=150, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck)
)


def basic_index(shape, rng):
    def part(n):
        start = int(rng.integers(n))
        return [start - n, np.int64(start), slice(start, None), slice(None, None, -1)][
            rng.integers(4)
        ]

    return (*[part(n) for n in shape[: rng.integers(1, 3)]], ...)


def any_index(shape, rng):
    kind = rng.integers(3) if shape else 0
    if kind == 1:
        return rng.integers(-shape[0], shape[0], 3)
    if kind == 2:
        mask = rng.random(shape) < 0.5
        mask.flat[0] = True
        return mask
    return basic_index(shape, rng)


def fitted(x, shape):
    return x if np.shape(x) in (shape, shape[1:]) else x.mean()


def assign(a, b, rng, lookup):
    index = any_index(a.shape, rng)
    a[index] = fitted(b, a[index].shape) * 0.5


def add_to_part(a, b, rng, lookup):
    index = any_index(a.shape, rng)
    a[index] += fitted(np.sin(b), a[index].shape)


def scale(a, b, rng, lookup):
    a *= fitted(np.cos(b), a.shape)


def clear(a, b, rng, lookup):
    a[any_index(a.shape, rng)] = 0.25


def add_at_largest(a, b, rng, lookup):
    if a.ndim:
        place = like(a, rng.random(len(a))).argmax()  # a tensor, if `a` is one
        a[place, ...][...] += np.sin(b).mean()


def add_to_chosen(a, b, rng, lookup):
    if a.ndim:
        a[like(a, rng.integers(len(a), size=2))] += np.sin(b).mean()


def with_scalars(a, b, rng, lookup):
    total = first = a.flat[0]
    total += np.tanh(b.sum())
    total *= 0.5
    return a * np.tanh(total) + first


def like(a, array):
    return mg.tensor(array) if isinstance(a, mg.Tensor) else array


def copy_within(a, b, rng, lookup):
    if a.ndim:
        a[rng.integers(len(a))] = a[rng.integers(len(a))]


STEPS = [
    lambda a, b, rng, lookup: a + fitted(b, a.shape),
    lambda a, b, rng, lookup: np.tanh(fitted(b, a.shape) * a),
    lambda a, b, rng, lookup: a / (2 + np.sin(fitted(b, a.shape))),
    lambda a, b, rng, lookup: np.tanh(a.reshape(-1, 1) - b.reshape(-1)[:2]).sum(axis=0),
    lambda a, b, rng, lookup: np.tanh(a.T @ a) if a.ndim == 2 else -a,
    lambda a, b, rng, lookup: np.where(rng.random(a.shape) < 0.5, a, fitted(b, a.shape)),
    lambda a, b, rng, lookup: np.concatenate([a.reshape(-1)[:3], b.reshape(-1)[:3]]),
    lambda a, b, rng, lookup: a[any_index(a.shape, rng)],
    lambda a, b, rng, lookup: a[basic_index(a.shape, rng)],
    lambda a, b, rng, lookup: a.T,
    lambda a, b, rng, lookup: a[None] if a.ndim < 2 else a.swapaxes(0, 1),
    lambda a, b, rng, lookup: lookup(rng.integers(-4, 4, 3)),
    assign,
    add_to_part,
    scale,
    clear,
    copy_within,
    add_at_largest,
    add_to_chosen,
    with_scalars,
    lambda a, b, rng, lookup: a[like(a, rng.random(len(a))).argmin()],
]
index = st.integers(0, 30)
programs = st.tuples(
    st.integers(0, 10_000),
    st.lists(st.tuples(st.integers(0, len(STEPS) - 1), index, index), min_size=1, max_size=12),
)


def start(program):
    rng = np.random.default_rng(program[0])
    return [rng.normal(size=(2, 3)), rng.normal(size=(4, 3))]


def run(program, x, table, gather=lambda table, ids: table[ids], made=None, look=None):
    seed, steps = program
    rng = np.random.default_rng(seed + 1)
    zeros = mg.zeros if isinstance(x, mg.Tensor) else np.zeros
    constant = rng.normal(size=3)
    whole = x * constant
    pool = [whole, whole.reshape(-1), gather(table, [1, -3]), zeros((2, 3))]
    for step, i, j in steps:
        a, b = pool[i % len(pool)], pool[j % len(pool)]
        new = STEPS[step](a, b, rng, lambda ids: gather(table, ids))
        if new is not None:
            pool.append(new if new.ndim else new.reshape(1).copy())
        if look:
            look(a, b)
    if made is not None:
        made += [constant, *pool]
    return sum((np.sin(value) * rng.normal(size=value.shape)).sum() for value in pool)


def expected(program):
    x, table = start(program)
    return [
        differences(lambda x: run(program, x, table), x),
        differences(lambda table: run(program, x, table), table),
    ]


def spoil(values):
    with mg.no_grad():
        for value in values:
            value[...] = 99.0


@quick
@given(programs)
def test_backward_matches_numpy_whatever_changes_after_forward(program):
    leaves, made = [leaf(x) for x in start(program)], []
    loss = run(program, *leaves, made=made)
    close(loss, run(program, *start(program)))
    spoil(made + leaves)
    loss.backward()
    for tensor, slopes in zip(leaves, expected(program)):
        close(tensor.grad, slopes, 1e-5)


@quick
@given(programs)
def test_the_styles_agree_and_sparse_equals_dense(program):
    leaves = [leaf(x) for x in start(program)]
    run(program, *leaves).backward()
    variables, made = [mg.Variable(x) for x in start(program)], []
    with mg.GradientTape() as tape:
        loss = run(program, *variables, mg.gather, made)
    spoil(made + variables)
    gradients = tape.gradient(loss, variables)
    assert type(gradients[1]) is mg.IndexedSlices
    for tensor, gradient in zip(leaves, gradients):
        close(gradient, tensor.grad)


@settings(quick, max_examples=50)
@given(programs)
def test_second_derivatives_match_differences_of_the_first(program):
    x, table = start(program)
    direction = np.random.default_rng(0).normal(size=table.shape)

    def slope(table, create_graph=False):
        loss = run(program, leaf(x), table, mg.gather)
        return mg.autograd.grad(loss, table, create_graph=create_graph)[0]

    source = leaf(table)
    (curvature,) = mg.autograd.grad((slope(source, True) * direction).sum(), source)
    above, below = (slope(leaf(table + step * direction)) for step in (1e-6, -1e-6))
    close(curvature, (above - below) / 2e-6, 1e-4)


LOOKS = [
    lambda t: (str(t), f"{t:.2f}", t.tolist(), t.numpy()),
    lambda t: t.is_leaf and str(t.grad),
    lambda t: t.is_leaf and t.requires_grad and str(mg.explain(t)),
    lambda t: t.is_leaf or str(mg.replay(t.sum())),
    lambda t: t.is_leaf or str(mg.draw(t.sum())),
]


@settings(quick, max_examples=25)
@given(programs, st.sampled_from(LOOKS))
def test_looking_changes_nothing(program, looker):
    def train(look):
        mg.manual_seed(0)
        leaves = [leaf(x) for x in start(program)]
        optimizer = mg.optim.Adam(leaves, lr=0.1)
        for _ in range(2):
            optimizer.zero_grad()
            loss = run(program, *leaves, mg.gather, look=lambda a, b: look(a))
            look(loss)
            loss.backward()
            for w in leaves:
                look(w)
                nudged = w + 0.1 * mg.randn(w.shape)
                nudged.retain_grad()
                assert nudged.grad is None
            optimizer.step()
        return [w.tolist() for w in leaves], mg.randn(1).item()

    assert train(looker) == train(lambda t: None)


@settings(quick, max_examples=60)
@given(programs)
def test_large_tensors_take_shortcuts_that_change_no_gradient(program):
    leaves = [leaf(x) for x in start(program)]
    with (
        patch.object(storage, "LARGE", 0),
        patch.object(storage, "SMALL", 0),
        patch.object(indexing, "LARGE", 0),
    ):
        loss = run(program, *leaves, mg.gather)
        loss.backward()
    close(loss, run(program, *start(program)))
    for tensor, slopes in zip(leaves, expected(program)):
        close(tensor.grad, slopes, 1e-5)


EDITS = [
    lambda g, h, i: g + h,
    lambda g, h, i: g - h * 2,
    lambda g, h, i: -g / 4,
    lambda g, h, i: sum([g, h, g]),
    lambda g, h, i: g * np.arange(2.0),
    lambda g, h, i: g + 1,
    lambda g, h, i: np.tanh(g),
    lambda g, h, i: g.__iadd__(h),
    lambda g, h, i: g.__imul__(0.5),
    lambda g, h, i: g.__isub__(1.0),
    lambda g, h, i: g.__setitem__(i, 3.0),
    lambda g, h, i: g.__setitem__([i, 0, i], np.arange(6.0).reshape(3, 2)),
    lambda g, h, i: g.__setitem__((slice(None), 0), 2.0),
    lambda g, h, i: g[i].__imul__(2.0) is None or None,
    lambda g, h, i: g.T[0].__setitem__(i, 7.0),
]


@quick
@given(
    st.lists(st.lists(st.integers(-5, 4), max_size=6), min_size=2, max_size=2),
    st.lists(st.tuples(st.sampled_from(EDITS), st.integers(-5, 4)), max_size=5),
)
def test_a_sparse_gradient_behaves_as_its_dense_form(rows, edits):
    rng, sparse, dense = np.random.default_rng(0), [], []
    for ids in rows:
        slices = rng.normal(size=(len(ids), 2))
        sparse.append(mg.IndexedSlices(slices, ids, (5, 2)))
        dense.append(np.zeros((5, 2)))
        np.add.at(dense[-1], np.array(ids, int), slices)
    for edit, row in edits:
        for pair in (sparse, dense):
            result = edit(*pair, row)
            pair[0] = pair[0] if result is None else result
        close(sparse[0], dense[0])
    close(sparse[1], dense[1])
