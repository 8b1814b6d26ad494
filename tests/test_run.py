"""`minigrad run` and `mg.redirect()`."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import minigrad

FORGETFUL = """\
import torch
w = torch.tensor([1.0, 2.0], requires_grad=True)
optimizer = torch.optim.SGD([w], lr=0.01)
for step in range(50):
    loss = (w * w).sum()
    loss.backward()
    optimizer.step()
print(w.tolist(), torch.tensor(1e30) * 1e30)
"""


def python(*words, **options):
    env = os.environ | {"PYTHONPATH": str(Path(minigrad.__file__).parents[1]), "PYTHONUTF8": "1"}
    command = [sys.executable, *map(str, words)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", env=env, **options)


def run(*words, **options):
    return python("-m", "minigrad", "run", *words, **options)


@pytest.fixture
def script(tmp_path):
    def write(source, encoding="utf-8"):
        (path := tmp_path / "my script.py").write_text(source, encoding, newline="\r\n")
        return path

    return write


def test_arguments_input_output_and_status_are_as_under_python(script, tmp_path):
    (tmp_path / "beside.py").write_text("import torch.nn.functional as F")
    path = script(
        "import sys, beside\n"
        "print(sys.argv, __name__, __file__, input(), 'é', beside.F.relu.__name__)\n"
        "sys.exit(3)",
        "utf-8-sig",
    )
    done = run(path.name, "--pictures", "-h", "a b", cwd=tmp_path, input="typed\n")
    assert (done.returncode, done.stderr) == (3, "")
    assert done.stdout == f"{[path.name, '--pictures', '-h', 'a b']} __main__ {path} typed é relu\n"


@pytest.mark.parametrize("source", ["def f():\n    1 / 0\nf()", "if:", "open('absent')"])
def test_an_error_is_shown_as_python_shows_it(script, source):
    ours, usual = run(script(source)), python(script(source))
    assert (ours.returncode, ours.stderr) == (1, usual.stderr)


def test_every_form_of_import_gives_the_one_module(script):
    source = (
        "import torch.nn.init, torch.optim.lr_scheduler, torch.backends.cudnn as cudnn\n"
        "from torch.utils.data import DataLoader\n"
        "import minigrad.torch, minigrad.torch.utils.data as data\n"
        "print(torch is minigrad.torch, DataLoader is data.DataLoader)\n"
    )
    assert run(script(source)).stdout == "True True\n"


@pytest.mark.parametrize(
    ("source", "advice"),
    [
        ("import torchvision.transforms", "Load the data as NumPy arrays"),
        ("import torch.distributions", "write torch.multinomial"),
        ("from torch.optim import Adadelta", "Write SGD, Adam"),
        ("from torch.nn.functional import elu", "Write torch.where"),
    ],
)
def test_an_import_that_cannot_work_says_what_to_write(script, source, advice):
    done = run(script(source))
    assert done.returncode == 1 and advice in done.stderr


def test_a_forgotten_zero_grad_is_named_at_its_line_and_pictured(script, tmp_path):
    plain, done = run(script(FORGETFUL)), run("--pictures", tmp_path / "out", script(FORGETFUL))
    assert "my script.py:7: StaleGradientWarning" in plain.stderr
    assert plain.stderr.count("Warning") == 1
    assert (done.returncode, done.stdout) == (0, plain.stdout)
    pages = {path.name: path.read_text("utf-8") for path in (tmp_path / "out").iterdir()}
    assert "loss" in pages["graph.svg"] and "loss" in pages["backward.html"]
    assert "optimizer.step()" in pages["loop.html"]


def test_what_cannot_be_run_or_pictured_is_said(script, tmp_path):
    assert "no backward pass" in run("--pictures", tmp_path / "out", script("")).stderr
    for name, advice in [("absent.py", "No such file"), ("lab.ipynb", "minigrad.redirect()")]:
        done = run(tmp_path / name)
        assert done.returncode == 2 and advice in done.stderr


def test_nothing_is_redirected_until_a_notebook_asks():
    source = (
        "import sys, minigrad as mg, minigrad.torch\n"
        "assert 'torch' not in sys.modules\n"
        "mg.redirect(); import torch; mg.redirect()\n"
        "print(torch.__name__)"
    )
    assert python("-c", source).stdout == "minigrad.torch\n"
    late = "import sys, minigrad as mg; sys.modules['torch'] = sys; mg.redirect()"
    assert "Restart the kernel" in python("-c", late).stderr
