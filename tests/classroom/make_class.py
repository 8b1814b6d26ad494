"""Write a made-up Canvas download, for timing: `python -m tests.classroom.make_class FILE [200]`.

Of the answers, 65% are right, 20% are wrong, 10% are untouched, 3% have a syntax error and 2% are
missing. Every tenth student also has an endless loop. A third hand in a zip, a third a notebook,
and a third loose files.
"""

import random
import sys
from pathlib import Path

from minigrad.classroom.catalogue import EXERCISES
from tests.classroom.answers import LAB, WRONG, solution
from tests.classroom.packing import notebook, zipped
from tests.classroom.test_unusual import ANSWERS, source_of


def wrong_answers(name):
    if name in WRONG:
        return [solution(name, *edits) for _, *edits in WRONG[name]]
    lines = [line.split(" | ", 1) for line in ANSWERS[name].strip().split("\n")]
    return [source_of(name, answer) for label, answer in lines if label != "Right"]


def uploads(number):
    rng, answers = random.Random(number), {}
    for name in LAB:
        sources = [
            solution(name),
            rng.choice(wrong_answers(name)),
            EXERCISES[name].text,
            "def (",
            None,
        ]
        (source,) = rng.choices(sources, [65, 20, 10, 3, 2])
        if source:
            answers[name] = source
    if number % 10 == 0:
        answers["build_reverse_sweep"] = solution("build_reverse_sweep", "ready.pop()", "ready[-1]")
    files = {f"{name}.py": source for name, source in answers.items()}
    cells = [f"# Exercise {name}:\n{source}" for name, source in answers.items()]
    return [{"lab.zip": zipped(files)}, {"lab.ipynb": notebook(*cells)}, files][number % 3]


if __name__ == "__main__":
    download = {}
    for number in range(int(sys.argv[2]) if sys.argv[2:] else 200):
        for name, data in uploads(number).items():
            download[f"student_{number}_{len(download)}_{name}"] = data
    Path(sys.argv[1]).write_bytes(zipped(download))
