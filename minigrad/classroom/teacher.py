"""The teacher's commands: `grade`, from the download to the files, and `autograder`."""

import os
import secrets
import sys
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryFile
from typing import NamedTuple

from minigrad.classroom import gradescope, marking, reports, selection, sites, submissions
from minigrad.classroom.catalogue import EXERCISES
from minigrad.classroom.feedback import harmless, total
from minigrad.classroom.gradebook import Gradebook
from minigrad.classroom.handout import Handout
from minigrad.classroom.outputs import write_together
from minigrad.errors import classroom as refusals


class _Outputs(NamedTuple):
    marks: Path
    feedback: Path
    chart: Path
    seed: Path
    gradebook: Path


def _what_was_set(arguments: Namespace, download: Path) -> tuple[Path | None, Handout]:
    folder = arguments.handout or selection.teachers_handout(arguments.only, download)
    given = selection.to_grade(folder, arguments.only, arguments.add, arguments.weight)
    given.seed = secrets.randbelow(10**12) if arguments.seed is None else arguments.seed
    source = f"the handout {folder}" if folder else "the options, as there is no handout here"
    print(f"Exercises: {len(given.exercises)}, from {source}. Full marks: {given.most:g}.")
    return folder, given


def autograder(arguments: Namespace) -> None:
    _, given = _what_was_set(arguments, arguments.zip)
    write_together({arguments.zip: gradescope.autograder(given, arguments.time_limit)})
    print(f"Upload {arguments.zip} to Gradescope, and set its points to {given.most:g}.")


def grade(arguments: Namespace) -> None:
    from minigrad.classroom import chart  # matplotlib is slow to load

    place, to = arguments.folder, _outputs(arguments, chart.FORMATS)
    folder, given = _what_was_set(arguments, place)
    if arguments.seed is None and to.seed.exists():
        if not (recorded := to.seed.read_text("utf-8-sig", "replace").strip()).isdecimal():
            raise refusals.damaged_seed(to.seed)
        given.seed = int(recorded)
    exercises = list(given.exercises.values())
    if all((place / exercise.file).exists() for exercise in exercises):
        raise refusals.one_student(place)
    ours = [path.resolve() for path in (*to, folder, arguments.gradebook) if path]
    site, students, others = sites.read(place, ours, arguments.site)
    layout = sites.LAYOUTS[site]
    columns = arguments.column or layout.mark_column, arguments.id_column or layout.id_column
    book = arguments.gradebook and Gradebook(arguments.gradebook, *columns, students)

    work = [_read(student, given) for student in students]
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    jobs = arguments.jobs or cores or 1
    found = marking.mark(work, exercises, given.seed, arguments.time_limit, jobs, quiet=False)
    results = dict(zip(students, found))
    totals = {student: total(theirs, given.weights) for student, theirs in results.items()}

    feedback = reports.feedback_files(results, given.weights)
    files = {to.feedback / name: text for name, text in feedback.items()}
    files[to.marks] = reports.marks_csv(results, given.weights)
    files[to.chart] = chart.picture(results, to.chart.suffix)
    files[to.seed] = b"%d\n" % given.seed
    notes = reports.to_look_at(results) + [refusals.NOBODYS.format(entry.path) for entry in others]
    if book:
        marked = {student: mark for student, mark in totals.items() if not student.work.problem}
        files[to.gradebook] = book.filled(marked, given.most)
        notes += book.notes
    write_together(files)

    print(f"Students graded: {len(totals)} ({site}). Mean total: {fmean(totals.values()):.2f}.")
    for tally in reports.misconceptions(results)[:5]:
        print(f"  {tally.students:4}  {tally.label}")
    for label, path in zip(to._fields, to if book else to[:-1]):
        print(f"{label.title() + ':':11}{path}")
    if notes:
        lines = [harmless(note).replace("\n", r"\n") for note in notes]
        print("\nTo look at:", *lines, sep="\n  ", file=sys.stderr)


def _read(student: sites.Student, given: Handout) -> submissions.Submission:
    found = student.work = submissions.read(student.entries, (EXERCISES | given.exercises).values())
    student.notes += found.notes
    if found.problem:
        student.notes.append(refusals.MARKED_ZERO.format(found.problem))
    done = [e.name for e in EXERCISES.values() if found.files.get(e.file, e.text) != e.text]
    student.notes += [refusals.NOT_SET.format(name) for name in done if name not in given.exercises]
    return found


def _outputs(arguments: Namespace, formats: Sequence[str]) -> _Outputs:
    marks, export = arguments.csv, arguments.gradebook
    beside = f"{marks.parent / marks.stem}-"
    to = _Outputs(
        marks,
        arguments.feedback or Path(f"{beside}feedback"),
        arguments.chart or Path(f"{beside}misconceptions.png"),
        Path(f"{beside}seed.txt"),
        Path(f"{beside}gradebook{(export or marks).suffix}"),
    )
    if to.chart.suffix.lower() not in formats:
        raise refusals.bad_output(to.chart, f"a chart's name ends in {', '.join(formats)}")
    taken = [path.resolve() for path in (*to, arguments.folder, export) if path]
    for path in to:
        if taken.count(path.resolve()) > 1:
            raise refusals.bad_output(path, "it is named for two of the results, or for an input")
        _check_writable(path, is_folder=path is to.feedback)
    return to


def _check_writable(path: Path, is_folder: bool) -> None:
    """Find out now, and not after minutes of grading."""
    if path.exists() and path.is_dir() != is_folder:
        raise refusals.bad_output(path, "it is a file" if is_folder else "it is a folder")
    try:
        if path.is_file():
            path.open("r+b").close()  # on Windows this fails while a spreadsheet has it open
        nearest = next(p for p in [path.absolute(), *path.absolute().parents] if p.exists())
        TemporaryFile(dir=nearest.parent if path.is_file() else nearest).close()
    except OSError as error:
        raise refusals.bad_output(path, error.strerror or str(error)) from error
