"""Gradescope's autograder: the zip to upload, and what it does with one submission.

The zip carries this very copy of minigrad, so its marks are those that `grade` gives.
"""

import hashlib
import io
import json
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from minigrad.classroom import archives, handout, marking, selection, submissions
from minigrad.classroom.catalogue import EXERCISES
from minigrad.classroom.feedback import harmless, progress


def autograder(given: handout.Handout, seconds: float) -> bytes:
    here, buffer = Path(__file__).parent, io.BytesIO()
    own = {Path(f"own_{place}.py").resolve(): path for place, path in enumerate(given.added)}
    versions = {"PYTHON": "{}.{}".format(*sys.version_info), "NUMPY": np.__version__}
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as packed:
        for entry in archives.in_folder(here.parents[1]):
            if not entry.path.endswith("/"):
                packed.writestr(f"minigrad/{entry.path}", entry.read(entry.size))
        for copy, path in own.items():
            packed.write(path, copy.name)
        packed.writestr(handout.RECORD, handout.record(Path(), replace(given, added=list(own))))
        for name in "setup.sh", "run_autograder":
            script = zipfile.ZipInfo(name)
            script.external_attr = 0o100755 << 16  # a file that may be run
            packed.writestr(script, (here / name).read_text().format(SECONDS=seconds, **versions))
    return buffer.getvalue()


def run(seconds: float) -> None:
    """Mark `submission/` into `results/results.json`. Gradescope's folder is the current one."""
    given = selection.to_grade(Path("source"), [], [], [])
    known = (EXERCISES | given.exercises).values()
    found = submissions.read(archives.in_folder(Path("submission")), known)
    # Feedback shows inputs, and students resubmit. So changed work meets new ones.
    work = json.dumps([given.seed, sorted(found.files.items())]).encode()
    seed = int.from_bytes(hashlib.sha256(work).digest()[:5])
    (results,) = marking.mark([found], list(given.exercises.values()), seed, seconds)
    tests = []
    for result in results:
        most = given.weights.get(name := result.exercise.name, 1)
        score = round(result.mark * most, 4)
        tests.append({"name": name, "score": score, "max_score": most, "output": str(result)})
    output = harmless("\n".join([progress(results, given.weights), *found.notes]))
    formats = {"output_format": "text", "test_output_format": "text"}
    report = {"output": output, "tests": tests, "extra_data": {"seed": seed}, **formats}
    Path("results/results.json").write_text(json.dumps(report), encoding="ascii")
