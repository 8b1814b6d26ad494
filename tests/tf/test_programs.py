"""Whole scripts print the same under `minigrad run` as on TensorFlow."""

import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from tests.tf.comparing import real

PROGRAMS = Path(__file__).with_name("programs")
NUMBER = re.compile(r"-?\d+\.?\d*(?:e[-+]\d+)?")


def under_minigrad(*arguments):
    command = [sys.executable, "-m", "minigrad", "run", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)


@pytest.mark.parametrize("path", sorted(PROGRAMS.glob("*.py")), ids=lambda path: path.stem)
def test_a_script_prints_what_it_does_on_tensorflow(path, capsys):
    real()
    runpy.run_path(path)
    expected, ran = capsys.readouterr().out, under_minigrad(path)
    assert (ran.returncode, ran.stderr) == (0, "")
    words = ["".join(NUMBER.sub("#", text).split()) for text in (ran.stdout, expected)]
    assert words[0] == words[1]
    found, wanted = ([*map(float, NUMBER.findall(text))] for text in (ran.stdout, expected))
    assert found == pytest.approx(wanted, rel=1e-3, abs=1e-5)


def test_a_script_gets_its_pictures(tmp_path):
    ran = under_minigrad("--pictures", tmp_path, PROGRAMS / "questions.py")
    assert ran.returncode == 0 and "not saved" not in ran.stderr
    graph = (tmp_path / "graph.svg").read_text(encoding="utf-8")
    assert "layers.0" in graph and "kernel" in graph  # the layer's box lists its weights
    assert {"backward.html", "loop.html"} < {path.name for path in tmp_path.iterdir()}
