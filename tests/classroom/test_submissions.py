"""However work is named, saved and packed, it reads the same, or the cause is named."""

import zipfile

import pytest

from minigrad.classroom import archives, marking, submissions
from minigrad.classroom.catalogue import EXERCISES
from tests.classroom.answers import solution
from tests.classroom.packing import folder, notebook, zipped

CODE = "# Zoë, à demain\ndef exp_backward(g, x):\n    return 'é'\n"
STARTER = EXERCISES["rule_exp"].text
CLEAN = submissions.Submission({"rule_exp.py": CODE})


@pytest.fixture
def read(tmp_path):
    return lambda files: submissions.read(
        archives.in_folder(folder(tmp_path, files)), EXERCISES.values()
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_every_way_of_saving_gives_the_same_text(read, encoding, newline):
    found = read({"rule_exp.py": CODE.replace("\n", newline).encode(encoding)})
    assert found.files["rule_exp.py"].strip() == CODE.strip()


@pytest.mark.parametrize("text", ["", "self.β1 = 1", "é=1", "# 梯度\nx = 1", "# déjà vu ×××"])
def test_utf8_is_never_taken_for_something_else(read, text):
    assert read({"rule_exp.py": text}).files == {"rule_exp.py": text}


def test_a_coding_line_is_honoured_in_answers_and_helpers(read):
    top = "# -*- coding: cp1251 -*-\n"
    answer = top + "from tools import шаг\n" + solution("rule_exp", "return ", "return шаг * ")
    files = {"rule_exp.py": answer.encode("cp1251"), "tools.py": f"{top}шаг = 1".encode("cp1251")}
    assert all(marking.mark([read(files)], [EXERCISES["rule_exp"]])[0])


@pytest.mark.parametrize("data", [CODE.encode("cp1252"), CODE.encode("utf-16"), b"# coding: hex"])
def test_what_python_cannot_decode_is_named(read, data):
    found = read({"rule_exp.py": data})
    assert found.notes == [found.problems["rule_exp.py"]]
    assert "Save it as UTF-8" in found.notes[0]


@pytest.mark.parametrize("pack", [dict, lambda files: {"up/lab.zip": zipped(files)}])
@pytest.mark.parametrize(
    "files",
    [
        {"rule_exp.py": CODE, "handout.json": "", "test_exercises.py": ""},
        {"a/b/c/Rule_Exp.PY": CODE},
        {"rule_exp.py": CODE, "copy/rule_exp.py": CODE.replace("\n", "\r\n")},
        {"rule_exp.py": CODE, "fresh/rule_exp.py": STARTER},
        {"lab.zip": zipped({"lab\\rule_exp.py": CODE})},
        {
            "lab/rule_exp.py": CODE,
            "__MACOSX/lab/rule_exp.py": b"\0\5",
            "lab/._rule_exp.py": b"\0\5",
            "lab/.ipynb_checkpoints/rule_exp.py": "old",
            "lab/venv/rule_relu.py": "",
        },
    ],
)
def test_layouts_read_as_a_clean_folder(read, pack, files):
    assert read(pack(files)) == CLEAN


@pytest.mark.parametrize(
    "name",
    [
        *("rule_exp-1.py", "rule_exp (1).py", "rule_exp(2).py", "rule_exp - Copy.py"),
        *("rule_exp.py.txt", "rule_exp.py.py", "rule_exp.py-1.txt", "rule_exp.txt"),
        *("Copy of rule_exp.py", "ann_rule_exp_final.py"),
    ],
)
def test_a_renamed_file_counts_beside_the_starter(read, name):
    assert read({name: CODE, "rule_exp.py": STARTER}) == CLEAN


def test_a_zip_beside_a_loose_file(read):
    found = read({"lab.zip": zipped({"rule_exp.py": CODE}), "rule_relu.py": "x = 1"})
    assert found == submissions.Submission({"rule_exp.py": CODE, "rule_relu.py": "x = 1"})


@pytest.mark.parametrize("other", ["old/rule_exp.py", "rule_exp (1).py"])
def test_differing_copies_are_reported_and_cost_only_that_exercise(read, other):
    found = read({"rule_exp.py": CODE, other: "x = 2", "rule_relu.py": "x = 1"})
    assert found.files == {"rule_relu.py": "x = 1"}
    assert other in found.problems["rule_exp.py"]
    assert found.problems["rule_exp.py"] in found.notes


def test_every_file_that_is_not_read_is_named(read):
    unread = {
        "aux.py": "",
        "exp.py": CODE,
        "more.rar": "",
        "scratch.ipynb": notebook("x = 1"),
    }
    helpers = {"tools.py": "from deeper import x", "deeper.py": "x = 1"}
    found = read({"rule_exp.py": "import aux, tools"} | helpers | unread)
    assert found.files == {"rule_exp.py": "import aux, tools"} | helpers
    assert found.notes == [f"Not read: {name}" for name in unread]


@pytest.mark.parametrize("name", ["rule_exp_old.py", "lab.ipynb"])
def test_an_answer_that_another_comes_before_is_named(read, name):
    old = "def exp_backward(g, x): return 0"
    found = read({"rule_exp.py": CODE, name: old if name.endswith("py") else notebook(old)})
    assert found.files == CLEAN.files
    assert found.notes == [f"The answer in {name} was not graded, as rule_exp.py comes first."]


def test_a_helper_zipped_on_a_mac(read):
    data = zipped({"rule_exp.py": "import hjälp", "hja__lp.py": "x = 1"})
    assert read({"lab.zip": data.replace(b"hja__", "hja\u0308".encode())}).files["hjälp.py"]


def test_paths_in_a_zip_lead_nowhere(read, tmp_path):
    files = {"rule_exp.py": CODE, "../out.py": "", f"{tmp_path}/out.py": "", "C:out.py": ""}
    assert read({"a/lab.zip": zipped(files)}).files == CLEAN.files
    assert [path.name for path in tmp_path.rglob("*") if path.is_file()] == ["lab.zip"]


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.zip", zipped({"rule_relu.py": " " * 2**21}), "larger than 1 MB"),
        ("a.zip", zipped({"rule_relu.py": ""}, zipfile.ZIP_BZIP2), "Deflate"),
        ("a.zip", zipped({"a.ipynb": " " * 2**25}), "larger than 20 MB"),
        ("a.zip", zipped({"b.zip": b"PK\1\2" * 100_001}), "more than 100,000 files"),
        ("a.zip", zipped({"b.zip": zipped({"c.zip": zipped({"d.zip": ""})})}), "c.zip/d.zip"),
        ("a.zip", "half a download", "Cannot read a.zip"),
        ("a.ipynb", '{"cells": [', "Cannot read a.ipynb"),
        ("a.ipynb", "[" * 10**5, "Cannot read a.ipynb"),
        ("a.ipynb", '{"cells": [3]}', "another kind of file"),
        ("a.ipynb", notebook("x = 1\n" * 10**5), "10,000 lines"),
    ],
    ids=range(10),
)
def test_a_file_past_a_limit_or_broken_costs_no_other(read, name, data, cause):
    found = read({"rule_exp.py": CODE, name: data})
    assert found.files == CLEAN.files
    assert [cause in note for note in found.notes] == [True]


@pytest.mark.parametrize(
    ("module", "limit"),
    [
        *((submissions, name) for name in ("MOST_PYTHON_FILES", "MOST_NOTEBOOKS", "MOST_READ")),
        *((archives, name) for name in ("MOST_ENTRIES", "LARGEST_ZIP")),
    ],
)
def test_limits_count_through_nested_zips(read, monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 0)
    inner = zipped({"rule_exp.py": CODE, "a.ipynb": notebook()})
    assert "holds more than 0" in read({"a.zip": zipped({"b.zip": inner})}).problem


def test_a_link_to_other_work_is_not_followed(read, tmp_path, monkeypatch):
    monkeypatch.setattr(type(tmp_path), "is_symlink", lambda path: True)  # Windows cannot make one
    assert "a link" in read({"rule_exp.py": CODE}).problems["rule_exp.py"]
