"""What wrote `format_1/`. The files stand for users' own, so never write them with newer code.

It ran on Python 3.11 and NumPy 2.0.0, whose pickles every later NumPy reads, with commit bfeb5a1
checked out in OLD:

    PYTHONPATH=OLD:. python -P -m tests.stored.write_format_1
"""

import pickle
import shutil
import subprocess
import sys

import numpy as np

import minigrad as mg
from tests.stored.cases import AFTER, CASES, FOLDER, LOADERS

ANSWERED = ["rule_exp", "predict_two_passes", "repair_zero_grad", "repair_tape", "build_adam"]
UNANSWERED = ["rule_gather"]


def write_case(name, case):
    mg.manual_seed(1)
    model, optimizer = case.make()
    case.train(model, optimizer, case.before)
    (FOLDER / f"{name}.pickle").write_bytes(pickle.dumps((model, optimizer), protocol=4))
    np.savez(FOLDER / f"{name}.model.npz", **model.state_dict())
    np.savez(FOLDER / f"{name}.optimizer.npz", **optimizer.state_dict())

    # The two ways can end apart: a state_dict holds neither .grad nor a user's accumulator.
    reached = {}
    for way, load in LOADERS.items():
        loaded, its_optimizer = load(name)
        case.train(loaded, its_optimizer, AFTER)
        reached |= {f"{way}.{key}": value for key, value in loaded.state_dict().items()}
    np.savez(FOLDER / f"{name}.reached.npz", **reached)

    case.train(model, optimizer, AFTER)
    for key, uninterrupted in model.state_dict().items():
        np.testing.assert_array_equal(reached[f"pickle.{key}"], uninterrupted)


def write_handout():
    folder = FOLDER / "handout"
    start = [sys.executable, "-P", "-m", "minigrad", "exercises", "start", folder, "--seed", "7"]
    subprocess.run([*start, "--only", *ANSWERED, *UNANSWERED], check=True)
    for name in ANSWERED:
        (starter,) = folder.glob(f"*{name}.py")
        shutil.copyfile(FOLDER.parents[1] / "solutions" / f"{name}.py", starter)


if __name__ == "__main__":
    FOLDER.mkdir()
    for name, case in CASES.items():
        write_case(name, case)
    write_handout()
