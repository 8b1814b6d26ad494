"""The teacher's commands: `grade`, from the download to the files, and `autograder`."""

import os
import secrets
import sys
from argparse import Namespace
from pathlib import Path
from tempfile import TemporaryFile

from minigrad.classroom import archives, gradescope, grading, reports, selection, sites, submissions
from minigrad.classroom.catalogue import EXERCISES
from minigrad.classroom.feedback import harmless, total
from minigrad.classroom.gradebook import Gradebook
from minigrad.classroom.handout import Handout
from minigrad.classroom.outputs import write_together
from minigrad.errors import classroom as refusals


def _what_was_set(arguments: Namespace, download: Path) -> tuple[Path | None, Handout]:
    folder = arguments.handout or selection.teachers_handout(arguments.only, download)
    given = selection.to_grade(folder, arguments.only, arguments.add, arguments.weight)
    given.seed = secrets.randbelow(10**12) if arguments.seed is None else arguments.seed
    print(
        f"Exercises: {len(given.exercises)}" + (f", from the handout {folder}." if folder else ".")
    )
    return folder, given


def autograder(arguments: Namespace) -> int:
    _, given = _what_was_set(arguments, arguments.zip)
    write_together({arguments.zip: gradescope.autograder(given, arguments.time_limit)})
    print(
        f"Upload {arguments.zip} to Gradescope, and set the autograder's points to {given.most:g}."
    )
    return 0


def grade(arguments: Namespace) -> int:
    from minigrad.classroom import chart  # matplotlib is slow to load

    place, marks, export = arguments.folder, arguments.csv, arguments.gradebook
    beside = f"{marks.parent / marks.stem}-"
    feedback = arguments.feedback or Path(f"{beside}feedback")
    picture = arguments.chart or Path(f"{beside}misconceptions.png")
    seed_file, filled = (
        Path(f"{beside}seed.txt"),
        Path(f"{beside}gradebook{export.suffix if export else '.csv'}"),
    )
    if picture.suffix.lower() not in chart.FORMATS:
        raise refusals.bad_output(picture, f"a chart's name ends in {', '.join(chart.FORMATS)}")
    outputs = [marks, picture, feedback, seed_file, filled]
    ours = [path.resolve() for path in [*outputs, place, export] if path]
    for path in outputs:
        if ours.count(path.resolve()) > 1:
            raise refusals.bad_output(path, "it is named for two of the results, or for an input")
        _check_writable(path, is_folder=path is feedback)
    folder, given = _what_was_set(arguments, place)
    if arguments.seed is None and seed_file.exists():
        if not (recorded := seed_file.read_text("utf-8-sig", "replace").strip()).isdecimal():
            raise refusals.damaged_seed(seed_file)
        given.seed = int(recorded)
    if all((place / exercise.file).exists() for exercise in given.exercises.values()):
        raise refusals.one_student(place)
    try:
        site, students, others = sites.read(
            place, [*ours, (folder or place).resolve()], arguments.site
        )
    except archives.UNREADABLE as error:
        raise refusals.ClassroomError(refusals.unreadable(str(place), error)) from error
    if not students:
        raise refusals.no_students(place)
    layout = sites.LAYOUTS[site]
    ids, column = arguments.id_column or layout.id_column, arguments.column or layout.mark_column
    book = export and Gradebook(
        export, layout._replace(id_column=ids, mark_column=column), students
    )

    known = (EXERCISES | given.exercises).values()
    work = {student: submissions.read(student.entries, known) for student in students}
    for student, found in work.items():
        student.notes += found.notes + [refusals.MARKED_ZERO.format(found.problem)] * bool(
            found.problem
        )
        extra = [
            e.name
            for e in known
            if e.name not in given.exercises and found.files.get(e.file, e.text) != e.text
        ]
        student.notes += [refusals.NOT_SET.format(", ".join(extra))] * bool(extra)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    exercises, jobs = list(given.exercises.values()), arguments.jobs or cores or 1
    results = grading.grade(work, exercises, given.seed, arguments.time_limit, jobs)
    totals = {student: total(theirs, given.weights) for student, theirs in results.items()}
    files = {
        feedback / name: text
        for name, text in reports.feedback_files(results, given.weights).items()
    }
    files[marks], files[seed_file] = reports.marks_csv(results, given.weights), b"%d\n" % given.seed
    files[picture] = chart.picture(results, picture.suffix)
    if book:
        shares = {s: mark / given.most for s, mark in totals.items() if not work[s].problem}
        files[filled] = book.filled(shares, given.most)
    write_together(files)

    mean = sum(totals.values()) / len(totals)
    print(f"Students graded: {len(totals)} ({site}). Mean total: {mean:.2f} of {given.most:g}.")
    for tally in reports.misconceptions(results)[:5]:
        print(f"  {tally.students:4}  {tally.label}")
    print(f"Marks:     {marks}\nFeedback:  {feedback}\nChart:     {picture}")
    print(f"Seed:      {given.seed}, kept in {seed_file}" + f"\nGradebook: {filled}" * bool(book))
    notes = reports.to_look_at(results) + [refusals.NOBODYS.format(entry.path) for entry in others]
    if notes := notes + (book.notes if book else []):
        lines = [harmless(note).replace("\n", r"\n") for note in notes]
        print("\nTo look at:", *lines, sep="\n  ", file=sys.stderr)
    return 0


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
