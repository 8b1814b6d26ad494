"""After any change, a compiled function gives what the function gives, and can say why."""

import ast
import functools
import itertools
import random
import types
from pathlib import Path

import numpy as np
import pytest

import minigrad as mg
from minigrad import nn
from minigrad.compiler.compiled import MOST_RECORDINGS
from tests.compiler.checks import assert_same, ran_as_code, warmed

PROGRAM = """
import numpy as np, minigrad as mg, types, functools, dataclasses
from minigrad import nn

scale, weights, steps, options = 2.0, np.ones(3), [1, 2], {"shift": 0.0}
config, buffer = types.SimpleNamespace(rate=1), mg.ones(3)

@dataclasses.dataclass(slots=True)
class Slotted:
    size: float = 1.0

class Net(nn.Module):
    gain = 1.0
    def __init__(self):
        self.body = nn.Sequential(nn.Linear(3, 3), nn.LeakyReLU(0.1), nn.BatchNorm1d(3))
    def forward(self, x):
        return self.finish(self.body(x)) * self.gain
    def finish(self, x):
        return x * scale

def make():
    kept = 1.0
    def change(new):
        nonlocal kept
        kept = new
    return lambda x: x * kept, change

def helper(x, by=1.0):
    return x * by

model, slotted, (closure, change) = Net().eval(), Slotted(), make()
part = functools.partial(helper, by=1.0)

def f(x, power=1):
    out = part(helper(closure(model(x)))) * (weights / weights.sum()) * buffer + options["shift"]
    return (out**power).sum() * sum(steps) * config.rate * slotted.size

x, args = mg.tensor(np.arange(-6.0, 6).reshape(4, 3)), ()
"""

CHANGES = {
    "x = x[:2]": "x changed from a float64 Tensor of shape (4, 3) to",
    "x = x.astype(np.float32)": "float32",
    "x.requires_grad = True": "with a gradient",
    "args = (2,)": "arguments",
    "scale = 3.0": "scale changed from 2.0 to 3.0",
    "weights[0] = 5": "weights changed",
    "weights = np.arange(3.0)": "weights changed",
    "steps.append(4)": "steps",
    "steps[0] = 7": "steps[0] changed from 1 to 7",
    "options['shift'] = 1.0": "options['shift']",
    "config.rate = 2": "config.rate",
    "slotted.size = 2.0": "slotted.size",
    "change(4.0)": "kept",
    "part.keywords['by'] = 2.0": "by",
    "helper.__defaults__ = (3.0,)": "helper.__defaults__",
    "helper = lambda x: -x": "helper",
    "Net.gain = 2.0": "gain",
    "model.gain = 2.0": "",
    "Net.finish = lambda self, x: x": "finish",
    "model.train()": "training",
    "model.body[1].negative_slope = 0.5": "negative_slope changed from 0.1 to 0.5",
    "model.body[1] = nn.Tanh()": "model.body.layers[1]",
    "model.body.append(nn.ReLU())": "model.body.layers",
    "model.body[0].bias = None": "bias",
    "model.body[0].requires_grad_(False)": "weight",
    "model.float()": "float32",
    "model.body[0] = nn.Linear(3, 3).eval()": "first call",  # these need no new recording
    "model = Net().eval()": "first call",
    "buffer[0] = 9": "first call",
    "buffer = mg.tensor([4.0, 5.0, 6.0])": "first call",
    "model.body[2].running_mean += 1": "first call",
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_is_noticed_at_the_next_call(change):
    names = {"__name__": __name__}
    exec(PROGRAM, names)
    compiled = warmed(names["f"], names["x"])
    assert ran_as_code(compiled(names["x"]))
    exec(change, names)
    for _ in range(3):
        losses = [f(names["x"], *names["args"]) for f in (compiled, names["f"])]
        as_code = ran_as_code(losses[0])
        trained = names["model"].trainable_variables
        assert_same(*[[loss, *mg.autograd.grad(loss, trained)] for loss in losses], 1e-5)
    assert as_code
    assert CHANGES[change] in compiled.why


def test_the_mode_of_one_call():
    dropped = mg.compile(nn.Dropout(0.999))

    class Outer(nn.Module):
        def forward(self, x):
            return dropped(x)

    for training in [False] * 3 + [True] * 3:
        assert (Outer()(mg.ones(50), training=training) == 1).all() != training


def test_each_side_of_a_branch_gets_its_own_code():
    compiled = mg.compile(lambda x: x * 2 if x.sum() > 0 else -x)
    for number in [1.0, -2.0, 3.0, 4.0, -5.0, -6.0, 7.0, -8.0]:
        out = compiled(mg.tensor([number], requires_grad=True))
        assert out == max(2 * number, -number)
    assert ran_as_code(out)
    assert "branch" in compiled.why


def filled(x):
    out = mg.zeros(3)
    out[x.argmax(keepdims=True)] = 1
    return out * x


def stepped(x):
    (x * x).sum().backward()
    return x.grad * x


def hooked(x):
    (y := x * 2).register_hook(lambda g: -g)
    return y * 3


@pytest.mark.parametrize(
    ("function", "why"),
    [
        (lambda x: x * x.sum().item(), "test_never_stale.py:"),
        (lambda x: x * x.tolist()[0], "numbers"),
        (lambda x: x / x.numpy().max(), "numbers"),
        (lambda x: x * float(x.detach()[1]), "numbers"),
        (lambda x: x[: int(x[0] > 0) + 1], "numbers"),
        (lambda x: x[np.argsort(x)], "numbers"),
        (lambda x: x * np.where(x > 0, 1.0, 2.0), "numbers"),
        (lambda x: x[x > 0], "mask"),
        (lambda x: x * mg.grad(lambda t: (t**3).sum())(x), "gradients"),
        (lambda x: mg.manual_seed(0) or x * mg.randn(3), "random"),
        (lambda x: x * np.take(np.arange(3.0), x.argsort()), "numbers"),
        (filled, "writes"),
        (stepped, "gradients"),
        (hooked, "hook"),
    ],
)
def test_what_cannot_be_followed_runs_eagerly(function, why):
    compiled = mg.compile(function)
    for numbers in [[1.0, 2, 3]] * 2 + [[-3.0, 5, 1], [4.0, -1, -2]]:
        results = []
        for f in (compiled, function):
            x = mg.tensor(numbers, requires_grad=True)
            (out := f(x)).sum().backward()
            results.append([out, x.grad])
        assert_same(*results)
    assert compiled.why.startswith("It runs eagerly")
    assert why in compiled.why
    with pytest.raises(mg.MinigradError, match="runs eagerly"):
        print(compiled.source)


def test_a_function_that_asks_for_its_arguments_gradient():
    square = mg.compile(lambda x: x.requires_grad_() ** 2)
    for _ in range(3):
        square(x := mg.tensor(3.0)).backward()
        assert x.grad == 6


def test_numpy_on_an_array_argument_is_followed():
    w = mg.tensor(2.0, requires_grad=True)
    compiled = warmed(lambda x: w * mg.tensor((x - x.mean()) / 2), np.zeros(2))
    assert ran_as_code(out := compiled(np.array([1.0, 5.0])))
    assert out.tolist() == [-2, 2]


def test_a_function_that_needs_real_arrays_gets_them():
    def halved(x):
        x /= 2
        return mg.tensor(x)

    for function in (halved, lambda x: halved(np.frombuffer(x.data))):
        x, compiled = np.array([8.0]), mg.compile(function)
        assert [compiled(x).item() for _ in range(3)] == [4, 2, 1]


generator = np.random.default_rng(0)


@pytest.mark.parametrize("draw", [np.random.rand, random.random, lambda: generator.random()])
def test_other_random_numbers_are_drawn_anew(draw):
    compiled = mg.compile(lambda x: x * 2 if draw() < 1e-9 else x * draw())
    assert len({compiled(mg.tensor(1.0)).item() for _ in range(6)}) == 6
    assert "random numbers" in compiled.why


def test_what_no_check_can_see_is_caught_at_the_second_call():
    ticks = itertools.count()
    compiled = mg.compile(lambda x: x * next(ticks), mg.ones(1))
    with pytest.raises(mg.MinigradError, match=r"multiply at test_never_stale\.py:\d+"):
        compiled(mg.ones(1))
    assert [compiled(mg.ones(1)).item() for _ in range(2)] == [2, 3]


def test_and_later_at_growing_intervals():
    factors = itertools.chain([1, 1, 1], itertools.repeat(2))
    compiled = mg.compile(lambda x: x * next(factors))
    for _ in range(127):
        compiled(mg.ones(1))
    with pytest.raises(mg.MinigradError, match="did something else"):
        compiled(mg.ones(1))


def test_a_function_that_keeps_a_state_runs_eagerly():
    state, kept = types.SimpleNamespace(total=mg.zeros(1), calls=0), []

    def adding(x):
        state.total = state.total + x
        return state.total

    def counting(x):
        state.calls += 1
        return x * (state.calls > 4)

    add, count, keep = map(mg.compile, (adding, counting, lambda x: kept.append(x * 2)))
    assert [add(mg.ones(1)).item() for _ in range(50)] == list(range(1, 51))
    assert [count(mg.ones(1)).item() for _ in range(6)] == [0, 0, 0, 0, 1, 1]
    assert [keep(mg.ones(1)) for _ in range(5)] == [None] * len(kept)
    assert "changes state.total" in add.why


def test_side_effects_happen_only_when_it_records_or_checks():
    shapes = []
    compiled = mg.compile(lambda x: shapes.append(x.shape) or x * 2)
    for n in [1, 2] * 10:
        compiled(mg.ones(n))
    assert 4 <= len(shapes) <= 5


def test_what_the_function_does_not_name_may_change():
    class Trainer:
        def __init__(self):
            self.w, self.steps = mg.tensor(1.0, requires_grad=True), 0

        def loss(self):
            return self.w * 2

        def describe(self):
            return self.steps

    trainer = Trainer()
    compiled = mg.compile(lambda: trainer.loss())
    global loss
    for trainer.steps in range(3):
        loss = compiled()
    assert ran_as_code(loss)


def test_the_cache_is_bounded_and_it_stops_recording():
    compiled = mg.compile(lambda x, k: x * k)
    assert [compiled(mg.ones(1), k).item() for k in range(200)] == list(range(200))
    assert len(compiled._programs) == MOST_RECORDINGS
    assert "too often" in compiled.why
    assert "k changed" in compiled.why


def test_too_much_to_check():
    data = np.zeros(1_000_000)
    compiled = warmed(lambda x: x + data[:1], mg.ones(1))
    data[0] = 1
    assert compiled(mg.ones(1)) == 2
    assert "too much data" in compiled.why


def test_no_layer_reads_a_tensors_numbers_unseen():
    """Outside the engine, write `value(t)` or `derived(f, t)`, which a recording hears of."""
    unseen = []
    for part in ("ops", "nn", "torch", "tensorflow", "losses.py", "functions.py"):
        top = Path(mg.__file__).parent / part
        for path in [top] if top.is_file() else top.rglob("*.py"):
            for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
                if getattr(node, "attr", "") not in ("shape", "dtype", "ndim", "size", "flags"):
                    unseen += [
                        f"{path.name}:{child.lineno}"
                        for child in ast.iter_child_nodes(node)
                        if path.name not in ("op.py", "optimizers.py")
                        if getattr(child, "attr", "") == "_value"
                        if isinstance(child.ctx, ast.Load)
                    ]
    assert unseen == []


def test_a_change_behind_a_cached_function_is_seen():
    options = {"scale": 2.0}
    scale = functools.lru_cache(lambda: options["scale"])
    compiled = warmed(lambda x: x * scale(), mg.ones(1))
    options["scale"] = 3.0
    scale.cache_clear()
    assert compiled(mg.ones(1)).tolist() == [3.0]
