"""What a teacher gets from grading: the marks, each student's feedback, and common mistakes."""

import csv
import io
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from minigrad.classroom import mistakes
from minigrad.classroom.feedback import Result, harmless, progress, total
from minigrad.classroom.sites import Student
from minigrad.classroom.submissions import COPY, RESERVED
from minigrad.errors import classroom as refusals

Class = Mapping[Student, Sequence[Result]]
"""Each student's results, in the order of the exercises."""

_NO_MISCONCEPTION = {*mistakes.TROUBLES.values(), mistakes.WRONG_VALUE, mistakes.UNANSWERED}


class Tally(NamedTuple):
    label: str
    students: int
    exercises: list[str]  # where it showed, most often first


def misconceptions(results: Class) -> list[Tally]:
    """How many students showed each named mistake at least once, the commonest first."""
    who, where = defaultdict(set), defaultdict[str, Counter[str]](Counter)
    for student, theirs in results.items():
        for result in theirs:
            for finding in result.findings:
                if finding.mistake not in _NO_MISCONCEPTION:
                    who[finding.mistake.label].add(student)
                    where[finding.mistake.label][result.exercise.name] += 1
    tallies = [
        Tally(label, len(students), [name for name, _ in where[label].most_common()])
        for label, students in who.items()
    ]
    return sorted(tallies, key=lambda tally: (-tally.students, tally.label))


def marks_csv(results: Class, weights: Mapping[str, float]) -> bytes:
    """One row for each student. The byte-order mark is what tells Excel that it is UTF-8."""
    text = io.StringIO()
    writer = csv.writer(text)
    known = [key for key in ("id", "submitted", "late") if any(vars(s)[key] for s in results)]
    names = [result.exercise.name for result in next(iter(results.values()))]
    writer.writerow(["student", *known, *names, "total"])
    for student, theirs in results.items():
        details = vars(student) | {"late": "yes" if student.late else ""}
        marks = [f"{mark:g}" for mark in [*(r.mark for r in theirs), total(theirs, weights)]]
        writer.writerow([*(_as_text(details[key]) for key in ["name", *known]), *marks])
    return text.getvalue().encode("utf-8-sig")


def _as_text(name: str) -> str:
    """An apostrophe keeps a spreadsheet from running a name as a formula.

    Where the list separator is a semicolon, a cell also starts after each of those.
    """
    return re.sub(r"(^|;)(?=[\s\"]*[=+\-@])", r"\1'", harmless(name))


def feedback_files(results: Class, weights: Mapping[str, float]) -> dict[str, bytes]:
    """Each student's feedback, by the name of its file."""
    files = {}
    for file, (student, theirs) in zip(_file_names(map(str, results)), results.items()):
        # One cause for everything is said once, in the notes.
        wrong = [str(r) for r in theirs if not r and r.started and not student.work.problem]
        top = f"Feedback for {harmless(str(student))}\n\n{progress(theirs, weights)}"
        notes = [harmless("\n".join(student.notes))] * bool(student.notes)
        text = "\n\n\n".join([top, *notes, *wrong])
        files[file] = f"{text}\n".encode()
    return files


def to_look_at(results: Class) -> list[str]:
    """For the teacher's screen: each note once, with its students, and what seems amiss."""
    who, alike = defaultdict(list), defaultdict(list)
    for student in results:
        alike[student.id or re.sub(f"{COPY}$", "", student.name.casefold())].append(str(student))
        for note in student.notes:
            who[note].append(str(student))
    lines = [f"{'; '.join(s) if len(s) < 4 else f'{len(s)} students'}: {n}" for n, s in who.items()]
    lines += [refusals.MAY_BE_ONE.format("; ".join(s)) for s in alike.values() if len(s) > 1]
    missing, columns = mistakes.TROUBLES["missing"].label, zip(*results.values())
    absent = [c[0].exercise.name for c in columns if all(r.status == missing for r in c)]
    return lines + [refusals.NOBODY_HANDED_IN.format(", ".join(absent))] * bool(absent)


def _file_names(students: Iterable[str]) -> list[str]:
    """Names that are allowed, and distinct, on every system."""
    names: dict[str, str] = {}
    for student in students:
        stem = re.sub(r'[<>:"/\\|?*]', "_", harmless(student).replace("\n", " "))
        stem = stem.encode()[:200].decode(errors="ignore")
        stem = f"_{stem}" if re.match(RESERVED, f"{stem}.") else stem
        name, copy = f"{stem}.txt", 1
        while name.casefold() in names:
            copy += 1
            name = f"{stem} ({copy}).txt"
        names[name.casefold()] = name
    return list(names.values())
