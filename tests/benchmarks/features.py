"""Each feature, through each way of calling it, beside PyTorch: small, large, and its growth.

A feature is a function of a library and a size, the number of rows, that returns the call to time.
Unless its name says otherwise, the call is a forward and a backward pass.
"""

import tempfile
from importlib.util import find_spec
from pathlib import Path

import numpy as np

import minigrad as mg
from tests.benchmarks.timing import duration, header, race, row
from tests.peers.models import MODELS

FEATURES = {}
WIDTH = 70


def _random(*shape):
    return np.random.default_rng(len(shape)).uniform(0.5, 1.5, shape).astype(np.float32)


def _both_passes(function, leaves):
    def call():
        for leaf in leaves:
            leaf.grad = None
        function().sum().backward()

    return call


def feature(name, small=6, large=3000):
    def register(make):
        FEATURES[name] = make, small, large
        return make

    return register


def expression(name, ours, theirs=None, **sizes):
    """A function of (library, x, y, y as a plain array), where x and y have `WIDTH` columns."""

    @feature(name, **sizes)
    def make(lib, rows):
        array = _random(rows, WIDTH)
        x, y = (lib.tensor(a, requires_grad=True) for a in (array[::-1].copy(), array))
        function = ours if lib is mg else theirs or ours
        plain = array if lib is mg else lib.tensor(array)
        return _both_passes(lambda: function(lib, x, y, plain), [x, y])


def numpy_call(name, ours, theirs=None, **sizes):
    """The same, where minigrad is reached through NumPy's own function."""
    expression(name, lambda lib, *args: ours(np, *args), theirs or ours, **sizes)


def layer(name, build, shape, **sizes):
    @feature(name, **sizes)
    def make(lib, rows):
        module = build(lib.nn).float()
        x = lib.tensor(_random(rows, *shape), requires_grad=True)
        upstream = lib.tensor(_random(*module(x).shape))
        return _both_passes(lambda: module(x) * upstream, [x, *module.parameters()])


expression("Operators", lambda lib, x, y, a: (x * y + x) / y - x**2)
expression("Operators with a NumPy array", lambda lib, x, y, a: a * x + a)
expression("Broadcasting", lambda lib, x, y, a: x * y[0] + y[:, :1])
expression("`t.tanh().exp()`", lambda lib, x, y, a: x.tanh().exp())
expression("`mg.tanh`, `mg.exp`", lambda lib, x, y, a: lib.exp(lib.tanh(x)))
numpy_call("`np.tanh`, `np.exp`", lambda lib, x, y, a: lib.exp(lib.tanh(x)))
expression("`relu`, `sigmoid`", lambda lib, x, y, a: lib.sigmoid(lib.relu(x - 1)))
numpy_call("`np.where`, `np.maximum`", lambda lib, x, y, a: lib.where(x > 1, lib.maximum(x, y), y))
expression("`t.sum`, `t.mean`", lambda lib, x, y, a: x.sum(axis=0) * y.mean())
numpy_call("`np.amax`", lambda lib, x, y, a: lib.amax(x, axis=1))
numpy_call("`np.std`", lambda lib, x, y, a: lib.std(x, axis=1))
numpy_call("`np.cumsum`", lambda lib, x, y, a: lib.cumsum(x, axis=1))
numpy_call("`np.sort`", lambda lib, x, y, a: lib.sort(x), lambda lib, x, y, a: x.sort().values)
expression("`softmax`, `logsumexp`", lambda lib, x, y, a: lib.softmax(x, 1)[:, 0] * y.logsumexp(1))
expression("Reshape and transpose", lambda lib, x, y, a: x.T.reshape(-1) * y.reshape(-1))
numpy_call("`np.concatenate`", lambda lib, x, y, a: lib.concatenate([x, y], axis=1))
numpy_call("`np.stack` of every row", lambda lib, x, y, a: lib.stack(list(x)))
expression("A loop over the rows", lambda lib, x, y, a: lib.stack([(r * r).sum() for r in x]))
expression("Slices", lambda lib, x, y, a: x[1:, ::2] * y[:-1, 1::2])
expression("Index arrays and masks", lambda lib, x, y, a: x[[0, 2, 2]].sum() + y[y > 1].sum())
expression("`@`", lambda lib, x, y, a: x.T @ y)
expression("Batched `@`", lambda lib, x, y, a: x.reshape(-1, 7, 10) @ y.reshape(-1, 10, 7))
numpy_call("`np.einsum`", lambda lib, x, y, a: lib.einsum("bi,bj->ij", x, y))
numpy_call("`np.linalg.norm`", lambda lib, x, y, a: lib.linalg.norm(x, axis=1))
layer("`nn.Linear`", lambda nn: nn.Linear(WIDTH, 50), (WIDTH,))
layer("`nn.Dropout`", lambda nn: nn.Dropout(0.3), (WIDTH,))
layer("`nn.GELU`", lambda nn: nn.GELU(), (WIDTH,))
layer("`nn.LayerNorm`", lambda nn: nn.LayerNorm(WIDTH), (WIDTH,))
layer("`nn.BatchNorm1d`", lambda nn: nn.BatchNorm1d(WIDTH), (WIDTH,))
layer("`nn.Conv2d`", lambda nn: nn.Conv2d(4, 12, 3, padding=1), (4, 14, 14), small=2, large=200)
layer("`nn.MaxPool2d`", lambda nn: nn.MaxPool2d(2), (4, 14, 14), small=2, large=200)


@feature("`np.linalg.solve`, 70 unknowns")
def _solve(lib, rows):
    a = lib.tensor(_random(WIDTH, WIDTH) + 9 * np.eye(WIDTH, dtype="f"), requires_grad=True)
    b = lib.tensor(_random(WIDTH, rows), requires_grad=True)
    return _both_passes(lambda: (np if lib is mg else lib).linalg.solve(a, b), [a, b])


@feature("`out[i] = f(x[i])` for every row", large=1000)
def _fill(lib, rows):
    x = lib.tensor(_random(rows, WIDTH), requires_grad=True)

    def filled():
        out = lib.zeros_like(x)
        for i in range(rows):
            out[i] = x[i] * 2
        return out

    return _both_passes(filled, [x])


@feature("`cross_entropy`")
def _cross_entropy(lib, rows):
    x = lib.tensor(_random(rows, WIDTH), requires_grad=True)
    labels = lib.tensor(np.arange(rows) % WIDTH)
    return _both_passes(lambda: lib.nn.functional.cross_entropy(x, labels), [x])


def _model_step(name, **sizes):
    def make(lib, rows):
        model, x, y = MODELS[name](lib, batch=rows, dtype="float32", **sizes)
        optimizer = lib.optim.Adam(model.parameters(), lr=1e-6)

        def step():
            optimizer.zero_grad()
            model(x, y).backward()
            optimizer.step()

        return step

    return make


feature("CNN, whole step", 4, 200)(_model_step("cnn", side=16))
feature("Transformer block, whole step", 2, 100)(_model_step("transformer", length=20, width=48))


def _bumpy(x):
    return (x[1:] * x[:-1]).sin() * x.sum()


def _derivative(ours, theirs, function):
    def make(lib, rows):
        x = _random(rows)
        if lib is mg:
            return lambda: ours(function)(x)
        return lambda: theirs(lib.autograd.functional)(function, lib.tensor(x))

    return make


def _total(x):
    return _bumpy(x).sum()


feature("`grad`", large=100_000)(_derivative(mg.grad, lambda f: f.vjp, _total))
feature("`jacobian`", large=300)(_derivative(mg.jacobian, lambda f: f.jacobian, _bumpy))
feature("`hessian`", large=300)(_derivative(mg.hessian, lambda f: f.hessian, _total))
feature("`jvp`", large=100_000)(
    _derivative(lambda f: lambda x: mg.jvp(f, x, x), lambda f: lambda g, x: f.jvp(g, x, x), _bumpy)
)


@feature("Gradient of a gradient")
def _second_order(lib, rows):
    x = lib.tensor(_random(rows, WIDTH), requires_grad=True)
    w = lib.tensor(_random(WIDTH, 9) / WIDTH, requires_grad=True)

    def penalty():
        return lib.autograd.grad((x @ w).tanh().sum(), x, create_graph=True)[0] ** 2

    return _both_passes(penalty, [x, w])


def _table(lib, rows, sparse=True):
    return lib.nn.Embedding(rows, 16, sparse=sparse).float()


@feature("Accumulating up to 1,000 sparse micro-batches, and a step", 4, 1000)
def _accumulate(lib, count):
    table, ids = _table(lib, 50_000), np.random.default_rng(0).integers(50_000, size=(count, 40))
    batches, optimizer = list(map(lib.tensor, ids)), lib.optim.SGD(table.parameters(), lr=1e-3)

    def with_backward():
        optimizer.zero_grad()
        for batch in batches:
            table(batch).sum().backward()
        optimizer.step()

    return with_backward


@feature("The same with a tape and `GradientAccumulator`", 4, 1000)
def _accumulator(lib, count):
    if lib is not mg:
        return _accumulate(lib, count)
    table, ids = _table(mg, 50_000), np.random.default_rng(0).integers(50_000, size=(count, 40))
    optimizer = mg.optim.SGD(1e-3)

    def with_tape():
        accumulator = mg.GradientAccumulator()
        for batch in ids:
            with mg.GradientTape() as tape:
                loss = table(batch).sum()
            accumulator.add(tape.gradient(loss, [table.weight]), weight=len(batch))
        optimizer.apply(accumulator.result(), [table.weight])

    return with_tape


@feature("Dense Adam from a sparse gradient, whole step", 50, 100_000)
def _dense_adam(lib, rows):
    table, ids = _table(lib, rows, sparse=False), lib.tensor(np.arange(40) % rows)
    optimizer = lib.optim.Adam(table.parameters())

    def step():
        optimizer.zero_grad()
        table(ids).sum().backward()
        optimizer.step()

    return step


@feature("Update by hand, `w.data -= lr * w.grad`")
def _by_hand(lib, rows):
    w = lib.tensor(_random(rows, WIDTH), requires_grad=True)

    def step():
        (w * w).sum().backward()
        w.data -= 1e-6 * w.grad
        w.grad = None

    return step


def _picture(show, suffix, ops, folder):
    w = mg.tensor([0.9, 1.1], requires_grad=True)
    x = w
    for _ in range(ops // 2):
        x = mg.tanh(x * w)
    loss = x.sum()
    return lambda: show(loss).save(Path(folder) / f"picture.{suffix}")


def report(wanted, seconds):
    libraries = {"ours": mg}
    if find_spec("torch"):
        import torch

        torch.set_num_threads(1)
        libraries["theirs"] = torch
    header("Feature", "Small", "÷ PyTorch's", "Large", "÷ PyTorch's", "÷ a tenth of it")
    for name, (make, small, large) in FEATURES.items():
        if not wanted(name):
            continue
        calls = {(k, n): make(lib, n) for k, lib in libraries.items() for n in (small, large)}
        times = race(calls | {"tenth": make(mg, large // 10)}, seconds / 4)
        cells = []
        for size in (small, large):
            ours = times["ours", size]
            cells += [duration(ours), f"{ours / times.get(('theirs', size), np.nan):.2f}"]
        row(name, *cells, f"{times['ours', large] / times['tenth']:.1f}")

    sizes = (10, 500, 5000)
    header("Picture, saved to a file", *[f"{ops:,} ops" for ops in sizes])
    for name, suffix in (("draw", "svg"), ("replay", "html")):
        if wanted(name):
            with tempfile.TemporaryDirectory() as folder:
                calls = {ops: _picture(getattr(mg, name), suffix, ops, folder) for ops in sizes}
                row(f"`{name}`", *map(duration, race(calls, seconds).values()))
