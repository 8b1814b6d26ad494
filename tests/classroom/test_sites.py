"""Each course site's download gives one student a row, and its gradebook gets the marks."""

from pathlib import Path

import pytest

from minigrad.classroom import sites
from minigrad.classroom.gradebook import Gradebook
from minigrad.errors import MinigradError
from tests.classroom.answers import solution
from tests.classroom.packing import archive, folder, marks, zipped

ROSTER = """\
submission_11:
  :submitters:
  - :name: Ada Lovelace
    :sid: '007'
    :email: ada@example.edu
  - :name: "Zo\\u00eb Li"
    :sid:
    :email: zoe@example.edu
  :created_at: 2026-10-01 09:30:00.000000000 Z
  :history: []
"""
DOWNLOADS = {
    "Canvas": (
        {
            "lovelaceada_101_9001_rule_exp-1.py": "",
            "lovelaceada_101_9002_my_2_3_notes.pdf": "",
            "lizoë_LATE_102_9003_lab.zip": "",
            "lizoë_103_text.html": "",
            "LATE_anon_a1B2c_9004_rule_exp.py": "",
        },
        [
            ("anon_a1B2c", "anon_a1B2c", True, ["rule_exp.py"]),
            ("lizoë", "102", True, ["lab.zip"]),
            ("lizoë", "103", False, ["text.html"]),
            ("lovelaceada", "101", False, ["rule_exp-1.py", "my_2_3_notes.pdf"]),
        ],
    ),
    "Moodle": (
        {
            "Ada Lovelace_101_assignsubmission_file/lab/rule_exp.py": "",
            "Ada Lovelace_101_assignsubmission_onlinetext_/onlinetext.html": "",
            "Ada Lovelace_102_assignsubmission_file_rule_exp.py": "",
            "by email/rule_exp.py": "",
        },
        [
            ("Ada Lovelace", "101", False, ["lab/rule_exp.py", "onlinetext.html"]),
            ("Ada Lovelace", "102", False, ["rule_exp.py"]),
            ("by email", "", False, ["rule_exp.py"]),
        ],
    ),
    "Blackboard": (
        {
            "Lab_1_ada_l_attempt_2026-10-01-09-30-00_rule_exp.py": "",
            "Lab_1_ada_l_attempt_2026-10-02-08-00-00.txt": "Name: Ada Lovelace (ada_l)\r\nAssign",
            "Lab_1_ada_l_attempt_2026-10-02-08-00-00_lab.zip": "",
            "Lab_1_zoe_l_attempt_2026-10-01-10-00-00.txt": "Name: Zoë (Jo) Li (zoe_l)\n",
        },
        [("Ada Lovelace", "ada_l", False, ["lab.zip"]), ("Zoë (Jo) Li", "zoe_l", False, [])],
    ),
    "Gradescope": (
        {
            "assignment_5_export/submission_metadata.yml": ROSTER,
            "assignment_5_export/submission_11/rule_exp.py": "",
        },
        [
            ("Ada Lovelace", "007", False, ["rule_exp.py"]),
            ("Zoë Li", "zoe@example.edu", False, ["rule_exp.py"]),
        ],
    ),
    "GitHub": (
        {"lab-1-ada-l/rule_exp.py": "", "lab-1-ada-l/.git/HEAD": "", "lab-1-zoe/a.ipynb": ""},
        [("ada-l", "ada-l", False, ["rule_exp.py"]), ("zoe", "zoe", False, ["a.ipynb"])],
    ),
}


def rows(download):
    return [(s.name, s.id, s.late, [e.path for e in s.entries]) for s in download.students]


@pytest.mark.parametrize("site", DOWNLOADS)
@pytest.mark.parametrize("form", ["folder", "zip", "zip in a folder", "folder in a zip"])
def test_each_sites_download_as_it_comes(tmp_path, site, form):
    files, expected = DOWNLOADS[site]
    name = "lab-1-submissions"
    if form == "folder in a zip":
        place = archive(tmp_path / "all", {f"{name}/{path}": text for path, text in files.items()})
    else:
        place = (folder if form == "folder" else archive)(tmp_path / name, files)
    download = sites.read(tmp_path if form == "zip in a folder" else place)
    assert (download.site, rows(download), download.others) == (site, expected, [])


def test_an_earlier_attempt_is_named(tmp_path):
    ada, _ = sites.read(folder(tmp_path, DOWNLOADS["Blackboard"][0])).students
    assert ada.submitted == "2026-10-02 08:00:00"
    assert [note.endswith("09-30-00_rule_exp.py") for note in ada.notes] == [True]


def test_plain_folders_zips_and_notebooks(tmp_path):
    names = ["Zoe\u0308/a.py", "Zoë.zip", "J. Li.ipynb", "bo_2026_1_a.zip", ".DS_Store", "list.txt"]
    (folder(tmp_path, dict.fromkeys(names, "")) / "empty").mkdir()
    download = sites.read(tmp_path)
    found = {student.name: len(student.entries) for student in download.students}
    assert found == {"bo_2026_1_a": 1, "empty": 1, "J. Li": 1, "Zoë": 2}
    assert [entry.path for entry in download.others] == ["list.txt"]


def test_a_zipped_folder_of_students_is_a_class_but_one_students_folders_are_not(tmp_path):
    files = {"all/ann/rule_exp.py": "", "all/bo.zip": ""}
    assert [s.name for s in sites.read(archive(tmp_path / "a", files)).students] == ["ann", "bo"]
    assert [s.name for s in sites.read(folder(tmp_path / "b", files)).students] == ["all"]


def test_the_layout_can_be_chosen(tmp_path):
    folder(tmp_path, {"lab_1_20_ann.zip": "", "lab_1_21_bo.zip": ""})
    assert len(sites.read(tmp_path, site="folders").students) == 2


def test_a_damaged_roster_is_refused(tmp_path):
    folder(tmp_path, {"submission_metadata.yml": "[", "submission_1/rule_exp.py": ""})
    with pytest.raises(MinigradError, match="Cannot read submission_metadata"):
        sites.read(tmp_path)


CANVAS = (
    "Student,ID,SIS User ID,Section,Lab 1 (55),Lab 10 (56),Current Score\n"
    ",,,,Manual Posting,,\n"
    "    Points Possible,,,,10.00,5.00,(read only)\n"
    '"Lovelace, Ada",101,007,"A ""1""\nB",{},4.50,90\n'
    '"Li, Zoë",102,008,A,3.00,,\n'
)
MOODLE = (
    '\ufeffIdentifier,"Full name",Status,Grade,"Maximum Grade","Last modified (grade)"\r\n'
    '"Participant 101","Ada Lovelace","Submitted for grading - 2 hours 1 min late",{},10.00,-\r\n'
    '"Participant 102","Zoë Li","No submission",,10.00,-'
)
BLACKBOARD = (
    '\ufeff"Last Name"\t"First Name"\t"Username"\t"Lab 1 [Total Pts: 10 Score] |77"\n'
    '"Lovelace"\t"Ada"\t"101"\t"{}"\n"Li"\t"Zoë"\t"102"\t""\n'
)
GITHUB = (
    "github_username,roster_identifier,points_awarded,points_available\n101,Ada,{},10\nz,Zoë,0,10\n"
)
BY_NAME = "First name,Last name,Lab 1\nAda,Lovelace,{}\nZoë,Li,-\n"


def gradebook(tmp_path, data, site, *students, column="Lab 1"):
    layout = sites.LAYOUTS[site]
    path = folder(tmp_path, {"book.csv": data}) / "book.csv"
    return Gradebook(path, layout.mark_column or column, layout.id_column, students)


@pytest.mark.parametrize(
    ("site", "text", "encoding", "mark"),
    [
        ("Canvas", CANVAS, "utf-8", "7.50"),
        ("Canvas", CANVAS, "cp1252", "7.50"),
        ("Canvas", CANVAS.replace(",", ";").replace(".", ","), "utf-8-sig", "7,50"),
        ("Canvas", "ID,Student,Lab 1 (5)\n,Points Possible,10\n101,Ada,{}\n1,Z,", "utf-8", "7.50"),
        ("Moodle", MOODLE, "utf-8", "7.50"),
        ("Moodle", MOODLE.replace("10.00", '"10,00"'), "utf-8", '"7,50"'),
        ("Blackboard", BLACKBOARD, "utf-16-le", "7.50"),
        ("GitHub", GITHUB, "utf-8", "7.50"),
        ("folders", BY_NAME, "utf-8", "3.00"),
    ],
    ids=range(9),
)
def test_only_the_labs_cell_changes(tmp_path, site, text, encoding, mark):
    ada, bo = sites.Student("Ada Lovelace", "101"), sites.Student("Bo", "103")
    book = gradebook(tmp_path, text.format("").encode(encoding), site, ada, bo)
    assert book.filled({ada: 3, bo: 1}, 4) == text.format(mark).encode(encoding)
    assert ada.late == (site == "Moodle")
    assert [note.split(": ")[1][:10] for note in book.notes[:2]] == ["Not in the", "In the gra"]


@pytest.mark.parametrize(
    ("site", "text", "others"),
    [
        ("Moodle", MOODLE, [("Team 2", "102")]),
        ("folders", BY_NAME + "Zoë,Li,-\n", [("Zoë Li", "")]),
        ("folders", BY_NAME, [("Zoë Li", ""), ("li_zoë", "")]),
        ("Canvas", CANVAS.replace("3.00", "EX"), [("lizoë", "102")]),
    ],
    ids=["group", "two rows", "two students", "excused"],
)
def test_a_cell_in_doubt_is_left_and_reported(tmp_path, site, text, others):
    students = [sites.Student(*details) for details in [("Ada Lovelace", "101"), *others]]
    book = gradebook(tmp_path, text.format(""), site, *students)
    assert book.filled(dict.fromkeys(students, 10), 10) == text.format("10.00").encode()
    assert [note.split(": ")[0] for note in book.notes if ": " in note] == list(
        map(str, students[1:])
    )


@pytest.mark.parametrize(
    ("text", "column", "message"),
    [
        (CANVAS, "", "needs --column"),
        (CANVAS, "Lab", "no single column 'Lab'"),
        (CANVAS.replace("Lab 10", "Lab 1"), "Lab 1", "no single column"),
        (CANVAS.replace("101", "999"), "Lab 1", "No student of the download"),
        (CANVAS.replace("10.00", '"1,000"'), "Lab 1", "no plain number"),
        (CANVAS + "Bo,104\n", "Lab 1", "cells"),
        ("", "Lab 1", "no single column"),
    ],
    ids=range(7),
)
def test_a_gradebook_that_does_not_fit_is_refused(tmp_path, text, column, message):
    with pytest.raises(MinigradError, match=message):
        gradebook(tmp_path, text, "Canvas", sites.Student("ada", "101"), column=column)


def test_from_canvas_and_back(exercises):
    exercises("start", "lab", "--only", "rule_exp", "rule_relu", "--weight", "rule_exp=3")
    work = zipped({"lab/rule_exp.py": solution("rule_exp"), "lab/essay.pdf": ""})
    archive("submissions", {"lovelaceada_LATE_101_1_lab.zip": work, "lizoë_102_2_a.zip": "torn"})
    folder(".", {"book.csv": CANVAS.format("")})
    book = ["--gradebook", "book.csv", "--column", "Lab 1"]
    status, said = exercises("grade", "submissions.zip", "--csv", "marks.csv", *book)
    assert status == 0
    ada = {"id": "101", "late": "yes", "rule_exp": "1", "rule_relu": "0", "total": "3"}
    assert marks()["Lovelace, Ada"] == ada
    assert Path("marks-gradebook.csv").read_bytes() == CANVAS.format("7.50").encode()
    assert Path("book.csv").read_bytes() == CANVAS.format("").encode()
    assert "Lovelace, Ada (101): Not read: lab.zip/lab/essay.pdf" in said
    assert "Li, Zoë (102): Cannot read a.zip" in said
