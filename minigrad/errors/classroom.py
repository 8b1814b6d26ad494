"""What to say when a handout, a submission or a teacher's own exercise cannot be used."""

from collections.abc import Collection, Sequence
from difflib import get_close_matches
from json import JSONDecodeError

from minigrad.errors import ArgumentError, MinigradError


class ClassroomError(MinigradError, RuntimeError):
    """Checking or grading could not go on. No earlier result has changed."""


def unknown_exercise(name: str, names: Collection[str]) -> ArgumentError:
    close = [known for known in names if name in known] or get_close_matches(name, names)
    guess = f" Did you mean {' or '.join(close[:3])}?" if close else ""
    return ArgumentError(
        f"There is no exercise {name!r} here.{guess}\n`minigrad exercises list` shows them all."
    )


def which_exercise(function: str, names: Sequence[str]) -> ArgumentError:
    why = f"is the name in {', '.join(names)}" if names else "is the name in no exercise"
    example = names[0] if names else "rule_multiply"
    return ArgumentError(
        f"Cannot tell which exercise to check: {function} {why}.\n"
        f"Name the exercise, as in check({function}, {example!r})."
    )


def not_callable(thing: object) -> ArgumentError:
    return ArgumentError(
        f"check needs your function or class itself, not a {type(thing).__name__}.\n"
        "Write check(multiply_backward), with no quotes and without calling it."
    )


def bad_seed(seed: object) -> ArgumentError:
    return ArgumentError(f"A seed is a whole number, 0 or more, not {seed!r}.")


def not_a_handout(folder: object) -> ArgumentError:
    return ArgumentError(
        f"There are no exercises in {folder}.\n"
        f"Name the folder that holds them, or make one: minigrad exercises start {folder}"
    )


def damaged_handout(path: object) -> ClassroomError:
    return ClassroomError(
        f"{path} is damaged, so the exercises of this handout are unknown.\n"
        "Copy it again from the handout, or delete it to check all the built-in exercises."
    )


def no_students(folder: object) -> ArgumentError:
    return ArgumentError(
        f"Found no submissions in {folder}.\n"
        "Give a course site's download, or a folder, zip or notebook for each student."
    )


def one_student(folder: object) -> ArgumentError:
    return ArgumentError(
        f"{folder} holds exercise files itself, so it looks like one student's work.\n"
        f"Grade the folder above it, or run: minigrad exercises check {folder}"
    )


def bad_output(path: object, why: str) -> ArgumentError:
    return ArgumentError(f"Cannot write {path}: {why}. Nothing was graded or changed.")


def cannot_start(complaint: str) -> ClassroomError:
    return ClassroomError(
        "The process that runs the exercises did not start, so nothing was marked.\n"
        + complaint[-2000:].strip()
    )


def which_handout(folders: Sequence[object]) -> ArgumentError:
    return ArgumentError(
        f"There are several handouts here: {', '.join(map(str, folders))}.\n"
        f"Say which one was set, as in --handout {folders[0]}"
    )


def own_file_needed(name: str) -> ArgumentError:
    return ArgumentError(f"The handout has your own exercise {name}. Give its file with --add.")


def no_weight() -> ArgumentError:
    return ArgumentError("Every weight is 0, so there is no total. Give one exercise more.")


def damaged_seed(path: object) -> ArgumentError:
    return ArgumentError(f"{path} should hold one number. Give --seed, or delete it for a new one.")


# The gradebook. The errors come before any grading.


def which_column(path: object, title: str, titles: Sequence[str]) -> ArgumentError:
    why = f"has no single column {title!r}" if title else "needs --column, to say which to fill in"
    return ArgumentError(f"{path} {why}.\nIts first row has {list(titles)[:200]}.")


def nobody_matches(path: object, titles: Sequence[str]) -> ArgumentError:
    return ArgumentError(
        f"No student of the download is in {path}. Is it this class's?\n"
        f"If so, give the title of the column of IDs with --id-column. It has {list(titles)}."
    )


def bad_gradebook(path: object, why: str) -> ArgumentError:
    return ArgumentError(f"Cannot fill in {path}: {why}. Export it again from the site, as CSV.")


ONLY_IN_DOWNLOAD = "{}: Not in the gradebook."
ONLY_IN_GRADEBOOK = "{}: In the gradebook, but handed in nothing. The cell is as it was."
ROW_IN_DOUBT = "{}: Fits several rows of the gradebook, or someone else's. Enter the mark yourself."
NO_MAXIMUM = "The gradebook gives no maximum for the column, so the marks are out of {:g}."
CELL_LEFT = "{}: Excused, or nothing could be read. The gradebook's cell is as it was."


# A teacher's own exercise.


def bad_name(name: str) -> ArgumentError:
    return ArgumentError(
        f"{name!r} cannot name an exercise. The name becomes a Python file and a column.\n"
        "Use lower-case letters, digits and _, and no name that Python, pytest or the marks use."
    )


def name_taken(name: str) -> ArgumentError:
    return ArgumentError(f"There is already an exercise called {name!r}. Choose another name.")


def nothing_to_complete(name: str) -> ArgumentError:
    return ArgumentError(f"The starter of {name!r} must define the function or class to complete.")


def foreign_driver(name: str) -> ArgumentError:
    return ArgumentError(
        f"The driver of {name!r} must be a function of minigrad.classroom.drivers.\n"
        "Your own code never enters a student's process. Leave `driver` out for a plain call."
    )


def no_cases(name: str) -> ArgumentError:
    return ArgumentError(f"{name!r} has no cases. Its `cases` function must yield at least one.")


def parts_mismatch(name: str, parts: Sequence[str]) -> ArgumentError:
    return ArgumentError(f"Each result in the cases of {name!r} needs the parts {list(parts)}.")


def not_plain(description: str) -> ArgumentError:
    return ArgumentError(
        f"A case holds {description}, which cannot cross to another process.\n"
        "Use numbers, strings and small arrays, alone or in lists, tuples and dicts."
    )


def broken_exercise_file(path: object, line: int | None, error: Exception) -> ArgumentError:
    where = f"{path}, line {line}" if line else path
    return ArgumentError(f"Cannot add {where}.\n{type(error).__name__}: {error}")


def no_exercise_defined(path: object) -> ArgumentError:
    return ArgumentError(f"{path} defines no exercise. It needs `exercise = Exercise(...)`.")


# One student's submission. These end up in their feedback, and stop nobody else's grading.


NO_FILE = "There is no {}, and no notebook has this exercise."
NO_EXERCISES = "No file or notebook holds an exercise. Keep the handout's names."
MARKED_ZERO = "Marked 0 without being run. {}"
LONG_NOTEBOOK = "its code is over {:,} lines or {:,} characters"
NOT_READ = "Not read: {}"
EARLIER_ATTEMPT = "Not read, as there is a later attempt: {}"
PASSED_OVER = "The answer in {} was not graded, as {} comes first."
NOBODYS = "Not read, as it is no student's: {}"
NOT_SET = "Not graded, as it was not set: {}"
SEVERAL_VERSIONS = "{} has several versions. The one that its last check sees was graded."
MAY_BE_ONE = "{}: These may be one student. Each has a row."
NOBODY_HANDED_IN = "Nobody handed in {}. If that was not set, give --handout or --only."


def unreadable(name: str, error: Exception) -> str:
    if isinstance(error, UnicodeError | SyntaxError) or type(error) is LookupError:
        return (
            f"Cannot read {name}: it is not in the encoding that Python expects. Save it as UTF-8."
        )
    malformed = KeyError | TypeError | AttributeError | RecursionError | JSONDecodeError
    why = "it is damaged, or another kind of file" if isinstance(error, malformed) else error
    return f"Cannot read {name}: {getattr(error, 'strerror', None) or why}."


def two_copies(name: str, paths: Sequence[str]) -> str:
    return (
        f"There are different copies of {name}: {' and '.join(paths)}. Keep only the one to grade."
    )


class TooMuch(Exception):
    """Raised with a limit and what it counts. It ends the reading of one submission."""

    def __str__(self) -> str:
        return "It holds more than {:,} {}. Hand in only the exercises.".format(*self.args)
