"""The autograder, run in a mock of Gradescope's folders."""

import json
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.classroom.answers import solution
from tests.classroom.packing import folder
from tests.classroom.test_cli import TEACHING


@pytest.mark.skipif(sys.platform == "win32", reason="Gradescope's scripts are for Linux")
def test_the_results_carry_marks_and_feedback(exercises):
    (code,) = re.findall(r"```python\n(.*?)```", TEACHING.read_text(encoding="utf-8"), re.DOTALL)
    folder(".", {"own.py": code})
    exercises("start", "lab", "--only", "rule_exp", "--add", "own.py", "--weight", "rule_tanh=2")
    assert "points to 3" in exercises("autograder", "upload.zip")[1]
    Path("own.py").unlink()

    with zipfile.ZipFile("upload.zip") as packed:
        packed.extractall("autograder/source")
    shutil.copy("autograder/source/run_autograder", "autograder")
    subprocess.run(["bash", "-n", "autograder/source/setup.sh"], check=True)
    python = f'#!/bin/sh\nexec "{sys.executable}" "$@"'  # in place of what setup.sh downloads
    folder("autograder", {"source/.venv/bin/python": python, "results/stdout": ""})
    Path("autograder/source/.venv/bin/python").chmod(0o755)

    def results(files):
        folder("autograder/submission", files)
        subprocess.run(["bash", "run_autograder"], cwd="autograder", check=True)
        return json.loads(Path("autograder/results/results.json").read_text())

    tanh = "import numpy as np\ndef tanh_backward(g, x): return g / np.cosh(x) ** 2"
    first = results({"rule_exp.py": solution("rule_exp", "g * ", ""), "rule_tanh-1.py": tanh})
    scores = [(test["name"], test["score"], test["max_score"]) for test in first["tests"]]
    assert scores == [("rule_exp", 0, 1), ("rule_tanh", 2, 2)]
    assert "Upstream gradient ignored" in first["tests"][0]["output"]
    again = results({"<b>.pdf": ""})
    assert again["tests"] == first["tests"]
    assert (again["output_format"], again["output"][-17:]) == ("text", "Not read: <b>.pdf")
    assert results({"rule_tanh-1.py": tanh + " + 0"})["tests"][0] != first["tests"][0]
