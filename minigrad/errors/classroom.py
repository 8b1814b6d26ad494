"""What to say when a handout, a submission or a teacher's own exercise cannot be used."""

from collections.abc import Collection, Sequence
from difflib import get_close_matches
from json import JSONDecodeError

from minigrad.errors import ArgumentError, MinigradError
from minigrad.errors.wording import messages

__getattr__ = messages(__name__)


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


def damaged_handout(path: object) -> ClassroomError:
    return ClassroomError(
        f"{path} is damaged, so the exercises of this handout are unknown.\n"
        "Copy it again from the handout, or delete it to check all the built-in exercises."
    )


def cannot_start(complaint: str) -> ClassroomError:
    return ClassroomError(
        "The process that runs the exercises did not start, so nothing was marked.\n"
        + complaint[-2000:].strip()
    )


def which_column(path: object, title: str, titles: Sequence[str]) -> ArgumentError:
    why = f"has no single column {title!r}" if title else "needs --column, to say which to fill in"
    return ArgumentError(f"{path} {why}.\nIts first row has {list(titles)[:200]}.")


def nobody_matches(path: object, titles: Sequence[str]) -> ArgumentError:
    return ArgumentError(
        f"No student of the download is in {path}. Is it this class's?\n"
        f"If so, give the title of the column of IDs with --id-column. It has {list(titles)}."
    )


ONLY_IN_DOWNLOAD = "{}: Not in the gradebook."
ONLY_IN_GRADEBOOK = "{}: In the gradebook, but handed in nothing. The cell is as it was."
ROW_IN_DOUBT = "{}: Fits several rows of the gradebook, or someone else's. Enter the mark yourself."
NO_MAXIMUM = "The gradebook gives no maximum for the column, so the marks are out of {:g}."
CELL_LEFT = "{}: Excused, or nothing could be read. The gradebook's cell is as it was."


def parts_mismatch(name: str, parts: Sequence[str]) -> ArgumentError:
    return ArgumentError(f"Each result in the cases of {name!r} needs the parts {list(parts)}.")


def broken_exercise_file(path: object, line: int | None, error: Exception) -> ArgumentError:
    where = f"{path}, line {line}" if line else path
    return ArgumentError(f"Cannot add {where}.\n{type(error).__name__}: {error}")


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


class TooMuch(Exception):
    """Raised with a limit and what it counts. It ends the reading of one submission."""

    def __str__(self) -> str:
        return "It holds more than {:,} {}. Hand in only the exercises.".format(*self.args)
