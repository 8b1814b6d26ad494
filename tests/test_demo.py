"""`minigrad demo`, run as a user runs it."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hatchling.builders.wheel import WheelBuilder

from minigrad.cli import main
from minigrad.demo import digits, embeddings

STORY = "The café's cat sat on the mat, and the naïve dog lay by the door of the café.\n" * 6


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_it_runs_from_a_wheel_outside_the_checkout(tmp_path):
    builder = WheelBuilder(str(Path(__file__).parents[1]))
    (wheel,) = builder.build(directory=str(tmp_path), versions=["standard"])
    shutil.unpack_archive(wheel, "installed", "zip")
    assert Path("installed/minigrad/py.typed").exists()
    done = subprocess.run(
        [sys.executable, "-m", "minigrad", "demo"],
        env=os.environ | {"PYTHONPATH": str(tmp_path / "installed")},
        capture_output=True,
        encoding="utf-8",
        check=True,
    )
    report = done.stdout
    accuracies = [float(share) for share in re.findall(r"accuracy ([\d.]+)%", report)]
    assert len(accuracies) == 2 and min(accuracies) >= 95
    assert "weights are identical" in report
    assert "6, then 12" in report and "6, then 6" in report
    touched, rows = re.search(r"one step: ([\d,]+) of ([\d,]+)\.", report).groups()
    assert 0 < int(touched) <= sum(embeddings.MICRO_BATCHES) < int(rows.replace(",", ""))
    assert float(re.search(r"full batch: (\S+)\.", report)[1]) < 1e-14
    before, after = re.search(r"from ([\d.]+) to ([\d.]+)\.", report).groups()
    assert float(after) < float(before) - 0.1
    assert "grad_hidden = grad_error.dot(w2.T)" in report
    assert float(re.search(r"differ by at most (\S+),", report)[1]) < 1e-12
    assert "Training" in done.stderr and "Warning" not in done.stderr

    folder = tmp_path / "minigrad-demo"
    assert str(folder.resolve()) in report
    for name in ("losses.svg", "graph.svg"):
        assert ElementTree.parse(folder / name).getroot().tag.endswith("svg")
    assert "prediction" in (folder / "replay.html").read_text("utf-8")
    assert "(w * w).backward()" in (folder / "loop.html").read_text("utf-8")


def test_the_report_says_so_if_the_weights_differ():
    assert "weights differ" in digits.Result({}, {}, 1, 1, largest_difference=1e-9).report()


def test_it_learns_from_the_users_text(capsys):
    Path("my story.txt").write_text(STORY, "utf-8")
    assert main(["demo", "--text", "my story.txt", "--out", "a/b"]) == 0
    assert "from my story.txt: 114 words" in capsys.readouterr().out
    assert Path("a/b/losses.svg").exists()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "No such file"),
        (b"", "too short"),
        (b"one two three", "it has 3 words"),
        (b"again " * 50, "1 of them different"),
        (bytes(range(256)) * 20, "not plain text"),
    ],
)
def test_a_text_that_cannot_be_used_is_refused_before_anything_is_written(content, cause, capsys):
    if content is not None:
        Path("text.txt").write_bytes(content)
    assert main(["demo", "--text", "text.txt"]) == 2
    assert cause in capsys.readouterr().err
    assert not Path("minigrad-demo").exists()


def test_with_no_command_it_lists_the_commands(capsys):
    with pytest.raises(SystemExit):
        main([])
    assert {"demo", "tutorials", "exercises"} <= set(capsys.readouterr().out.split())
