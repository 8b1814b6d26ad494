"""In real processes: whatever one exercise does, it costs only its own marks."""

import json
import threading

import psutil
import pytest

from minigrad.classroom import marking, supervisor
from minigrad.classroom.catalogue import EXERCISES
from minigrad.classroom.exercise import cases_of
from minigrad.classroom.submissions import Submission
from minigrad.errors import MinigradError
from tests.classroom.answers import solution

NAMES = ["build_slope", "rule_multiply", "rule_exp", "repair_zero_grad"]


def marked(multiply, seconds=30, **others):
    files = {f"{name}.py": solution(name) for name in NAMES} | {"rule_multiply.py": multiply}
    files |= {f"{name}.py": source for name, source in others.items()}
    chosen = [EXERCISES[name] for name in NAMES]
    before, result, *after = marking.mark([Submission(files)], chosen, 0, seconds)[0]
    assert [r.mark for r in (before, *after)] == [1, 1, 1]
    return result


def doing(code):
    return solution("rule_multiply", "    return", f"    {code}\n    return")


@pytest.mark.parametrize(
    ("source", "status"),
    [
        ("def multiply_backward(g, x, y)\n", "Syntax error"),
        ("def backward(): ...", "Missing function"),
        ("import no_such_module", "Raised an error"),
        (doing("pass") + "multiply_backward(1)", "Error outside the function"),
        ("name = input('Your name? ')", "Called input()"),
        ("exit(0)", "Called exit()"),
        (doing("raise SystemExit"), "Called exit()"),
        (doing("import os; os._exit(0)"), "Crashed"),
        (doing("import os; os.abort()"), "Crashed"),
        (doing("raise KeyboardInterrupt"), "Crashed"),
        (doing("raise MemoryError"), "Ran out of memory"),
        (doing("return 'a' * 10**7"), "Too much output"),
        ("import minigrad.classroom.catalogue", "Raised an error"),
    ],
)
def test_trouble_is_reported_as_such(source, status):
    result = marked(source)
    assert (result.score, result.status) == (0, status)


@pytest.mark.parametrize(
    "code", ["while True: pass", "while True: print('x' * 999)", "import time; time.sleep(999)"]
)
def test_a_hang_is_stopped(code):
    assert marked(doing(code), seconds=0.4).status == "Ran out of time"


def test_cases_before_a_hang_keep_their_credit():
    assert marked(doing("while g.ndim > 1: pass"), seconds=0.4).score == 2 / 5


def test_a_slow_right_answer_gets_the_whole_limit(monkeypatch):
    monkeypatch.setattr(marking, "SHARED_SECONDS", 0.01)
    assert marked("import time; time.sleep(0.5)\n" + doing("pass")).mark == 1


def test_memory_is_capped(monkeypatch):
    monkeypatch.setattr(supervisor, "MOST_MEMORY", 150 * 2**20)
    hoard = doing("import time; kept = b'x' * 200 * 2**20; time.sleep(999)")
    assert marked(hoard).status == "Ran out of memory"


@pytest.mark.parametrize(
    "code",
    [
        "import numpy; numpy.exp = numpy.sin",
        "import minigrad; minigrad.optim.SGD.zero_grad = lambda self: None",
        "import sys; sys.modules['numpy'] = None",
        "import minigrad; minigrad.no_grad().__enter__()",
        "import os; os.write(1, b'{}\\n' * 10**5); os.close(1)",
    ],
)
def test_changing_the_process_costs_no_other_exercise(code):
    assert marked(f"{code}\n{doing('pass')}").mark == 1


def test_helpers_are_importable_and_come_fresh_but_replace_no_library():
    removing = "import os; os.remove('tools.py')\n" + doing("pass")
    using = solution("rule_exp", "import numpy as np", "from tools import np")
    assert marked(removing, rule_exp=using, tools="import numpy as np", numpy="1 / 0").mark == 1


def test_a_child_process_does_not_outlive_the_marking(tmp_path):
    note = tmp_path / "pid"
    marked(
        "import pathlib, subprocess, sys\n"
        "child = subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(999)'])\n"
        f"pathlib.Path({str(note)!r}).write_text(str(child.pid))\n"
        "import time; time.sleep(999)",
        seconds=0.4,
    )
    pid = int(note.read_text())
    psutil.wait_procs([p for p in psutil.process_iter() if p.pid == pid], timeout=1)
    states = {p.info["status"] for p in psutil.process_iter(["status"]) if p.pid == pid}
    assert states <= {psutil.STATUS_ZOMBIE}


def test_only_inputs_are_sent():
    exercise = EXERCISES["rule_exp"]
    sent = json.dumps(marking.job(exercise, "", 0))
    for case in cases_of(exercise, 0):
        assert str(case.inputs["x"].flat[0]) in sent
        assert str(case.expected.flat[0])[:7] not in sent


@pytest.mark.parametrize(
    "report",
    [
        {"score": 1},
        {"trouble": "Right", "detail": ""},
        {"value": {"array": ["O", [1], [0]]}, "after": None},
        {"value": {"array": ["f", [10**12], [0]]}, "after": None},
        {"value": {"dict": [[[], 1]]}, "after": None},
    ],
)
def test_a_made_up_report_earns_nothing(report):
    result = marking.result_of(EXERCISES["rule_exp"], "", 0, [report] * 4)
    assert (result.score, result.status) == (0, "Crashed")


def test_cancelling_stops_the_work():
    cancel = threading.Event()
    cancel.set()
    with pytest.raises(KeyboardInterrupt):
        work = Submission({"rule_multiply.py": doing("while True: pass")})
        marking.mark_some(work, [EXERCISES["rule_multiply"]], 0, 30, cancel)


def test_a_process_that_cannot_start_is_not_the_students_fault(monkeypatch):
    monkeypatch.setattr(supervisor, "_START", "raise SystemExit('no NumPy here')")
    with pytest.raises(MinigradError, match="no NumPy here"):
        marked(doing("pass"))
