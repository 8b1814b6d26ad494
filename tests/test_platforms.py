"""Pipes that are not UTF-8, and platforms for which pygraphviz has no wheel."""

import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

import minigrad as mg
from minigrad.viz import picture

ROOT = Path(__file__).parents[1]
PRINTING = """
import minigrad as mg
w = mg.tensor([[1.0, 2.0], [3.0, 4.0]], requires_grad=True, name="β")
with mg.history() as history:
    loss = ((w @ w - 1) ** -2 + w**10).sum()
    loss.backward()
print(mg.replay(loss), mg.draw(loss), mg.explain(w), history, sep="\\n")
"""


def piped(*arguments, folder):
    environment = os.environ | {"PYTHONIOENCODING": "cp1252", "PYTHONPATH": str(ROOT)}
    output = subprocess.check_output([sys.executable, *arguments], env=environment, cwd=folder)
    return output.decode("cp1252")


def test_pictures_print_to_a_cp1252_pipe(tmp_path):
    text = piped("-c", PRINTING, folder=tmp_path)
    assert all(part in text for part in ("dloss/dt1", "t1 - 1", "t2^-2", "^10", "^T", r"\u03b2"))
    assert "?" not in text and r"\u2" not in text


def test_a_lesson_keeps_its_minus_signs_in_a_cp1252_pipe(tmp_path):
    text = piped(str(ROOT / "tutorials/02_chain_rule.py"), folder=tmp_path)
    assert " ? " not in text and r"\u2" not in text and "running sum" in text


@pytest.mark.parametrize(
    ("platform", "machine", "has_wheel"),
    [
        ("linux", "x86_64", True), ("linux", "aarch64", True), ("darwin", "arm64", True),
        ("win32", "AMD64", True), ("win32", "ARM64", False), ("linux", "armv7l", False),
    ],
)  # fmt: skip
def test_pygraphviz_is_asked_for_only_where_it_has_a_wheel(platform, machine, has_wheel):
    needs = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    (need,) = [x for x in map(Requirement, needs) if x.name == "pygraphviz"]
    assert (
        need.marker.evaluate({"sys_platform": platform, "platform_machine": machine}) == has_wheel
    )


def test_without_pygraphviz_the_dot_program_draws(monkeypatch, tmp_path):
    monkeypatch.setattr(picture, "find_spec", lambda name: None)
    monkeypatch.setenv("PATH", str(tmp_path))
    drawing = mg.draw(mg.tensor(1.0, requires_grad=True) * 2)
    with pytest.raises(mg.MinigradError, match="needs Graphviz"):
        drawing.save(tmp_path / "graph.png")
    monkeypatch.setattr(picture.shutil, "which", lambda name: name)
    monkeypatch.setattr("graphviz.pipe", lambda engine, kind, source: source)
    assert "dpi=192" in drawing.save(tmp_path / "graph.png").read_text("utf-8")
    assert "dpi" not in drawing.digraph.source
