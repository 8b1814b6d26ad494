"""Whole programs print the same under `minigrad run` as they do on PyTorch."""

import re
import runpy
from pathlib import Path

import pytest

from tests.test_run import run

NUMBER = r"-?\d+\.?\d*(?:e[-+]?\d+)?"


@pytest.mark.parametrize(
    "path", sorted(Path(__file__).with_name("programs").glob("*.py")), ids=lambda path: path.stem
)
def test_program(path, capsys):
    pytest.importorskip("torch")
    runpy.run_path(str(path), run_name="__main__")
    expected, done = capsys.readouterr().out, run(path)
    assert (done.returncode, done.stderr) == (0, "")
    assert re.sub(NUMBER, "#", done.stdout).split() == re.sub(NUMBER, "#", expected).split()
    found, wanted = ([float(n) for n in re.findall(NUMBER, x)] for x in (done.stdout, expected))
    assert found == pytest.approx(wanted, rel=1e-3, abs=2e-4)
