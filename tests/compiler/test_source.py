"""`.source` can be read, and runs on its own."""

import ast
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import minigrad as mg
from tests.compiler.checks import assert_same, module_of


def small_net():
    mg.manual_seed(0)
    w1, b1, w2, b2 = [mg.randn(*n, requires_grad=True) for n in [(2, 3), (3,), (3, 1), (1,)]]

    def net(x, y):
        hidden = np.tanh(x @ w1 + b1)
        error = hidden @ w2 + b2 - y
        loss = (error * error).mean()
        return loss

    return net, [w1, b1, w2, b2]


def test_the_small_net_fits_on_a_slide_in_the_learners_names():
    source = mg.compile(small_net()[0], mg.ones(4, 2), mg.ones(4, 1)).source
    lines = source.splitlines()
    assert len(lines) <= 26
    assert max(map(len, lines)) <= 80
    assert "def value_and_grad(x, y, w1, b1, w2, b2):" in lines
    forward, backward = source.split("# Backward")
    assert "hidden = np.tanh(x.dot(w1) + b1)" in forward
    assert "grad_hidden = grad_error.dot(w2.T)" in backward
    assert "grad_b2 = grad_error.sum(axis=0)  # undo the broadcast" in backward


def test_a_saved_file_runs_without_minigrad(tmp_path):
    net, parameters = small_net()
    compiled = mg.compile(net, mg.ones(4, 2), mg.ones(4, 1))
    assert list(compiled.captured) == ["w1", "b1", "w2", "b2"]
    compiled.source.save(tmp_path / "net.py")
    x, y = mg.randn(4, 2), mg.randn(4, 1)
    np.savez(tmp_path / "given", *[t.numpy() for t in (x, y, *parameters)])
    program = (
        "import sys; sys.modules['minigrad'] = None; import numpy as np, net;"
        "loss, grads = net.value_and_grad(*np.load('given.npz').values());"
        "np.savez('got', loss, *grads)"
    )
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)
    with np.load(tmp_path / "got.npz") as got:
        assert_same(list(got.values()), [loss := net(x, y), *mg.autograd.grad(loss, parameters)])


def test_fan_out_and_repeated_rows_can_be_seen():
    w, table = mg.Variable([1.0, 2.0]), mg.Variable(np.ones((3, 2)))
    compiled = mg.compile(lambda ids: (mg.gather(table, ids).sum(0) * w * w).sum(), np.arange(3))
    assert "grad_w += " in compiled.source
    assert "# rows may repeat" in compiled.source
    value, (grad_w, grad_table) = module_of(compiled.source)(
        np.array([2, 0, 2]), w.numpy(), table.numpy()
    )
    assert (value, grad_w.tolist(), grad_table.tolist()) == (15, [6, 12], [[1, 4], [0, 0], [2, 8]])


def test_dead_and_repeated_work_is_left_out():
    def wasteful(x):
        np.cos(x)
        return (np.exp(x) + np.exp(x)).sum()

    source = mg.compile(wasteful, mg.ones(2, requires_grad=True)).source
    assert (source.count("np.cos"), source.count("np.exp")) == (0, 1)


def test_a_plain_argument_keeps_its_place_and_is_checked():
    x = mg.ones(2, requires_grad=True)
    function = module_of(mg.compile(lambda k, x, unused: (x * k).sum(), 3, x, x * 1).source)
    assert_same(function(3, np.ones(2), np.ones(2))[1], [np.full(2, 3.0), np.zeros(2)])
    with pytest.raises(AssertionError):
        function(4, np.ones(2), np.ones(2))
    with pytest.raises(AssertionError):
        function(3, np.ones(5), np.ones(2))


@pytest.mark.parametrize(
    "name",
    [
        "x\nimport os",
        "a=print(1)",
        '"""',
        "np",
        "lambda",
        "1st",
        "",
        "θ",
        "ﬁ",
        "x",
        "grad_x",
        "²",
        "None",
        "__debug__",
        "ONES",
        "forward",
        "backward_3",
    ],
)
def test_a_name_is_only_ever_a_name(name):
    w = mg.tensor(np.ones(100), requires_grad=True, name=name)
    x = mg.ones(2, 100, requires_grad=True)
    compiled = mg.compile(lambda x, text: (x * w).sum(), x, name)
    module = ast.parse(compiled.source)
    assert [x.names[0].name for x in ast.walk(module) if isinstance(x, ast.Import)] == ["numpy"]
    value, grads = module_of(compiled.source)(x.numpy(), name, 2 * w.numpy())
    assert (value, grads[0].sum(), grads[1].sum()) == (400, 400, 200)


def test_a_primitive_is_named_and_cannot_be_saved(tmp_path):
    cube = mg.primitive(lambda x: x**3, lambda g, out, x: 3 * g * x * x, name="cube\nimport os")
    source = mg.compile(cube, mg.ones(1, requires_grad=True)).source
    assert "CUBE_IMPORT_OS.forward(" in source
    with pytest.raises(mg.MinigradError, match="CUBE"):
        source.save(tmp_path / "cube.py")
    assert not (tmp_path / "cube.py").exists()


def test_what_is_refused():
    with pytest.raises(mg.MinigradError, match="Call it first"):
        print(mg.compile(np.tanh).source)
    with pytest.raises(mg.MinigradError, match="function"):
        mg.compile(mg.ones(1))


def test_the_manual_shows_the_real_source(capsys):
    page = (Path(__file__).parents[2] / "docs/compile.md").read_text("utf-8")
    exec(page.split("```python\n")[1].split("```")[0], {"__name__": "__main__"})
    assert capsys.readouterr().out.strip() == page.split("```text\n")[1].split("```")[0].strip()
