"""`minigrad exercises`: start, list, hint, check, grade and autograder."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from functools import partial
from pathlib import Path

from minigrad.classroom import checking, handout, sites, teacher
from minigrad.classroom.feedback import progress
from minigrad.classroom.marking import check_folder
from minigrad.classroom.selection import select, weigh
from minigrad.classroom.supervisor import SECONDS
from minigrad.errors import classroom as refusals


def _whole(least: int, text: str) -> int:
    if not text.isdecimal() or int(text) < least:
        raise ArgumentTypeError(f"{text!r} is not a whole number, {least} or more")
    return int(text)


_seed, _count = partial(_whole, 0), partial(_whole, 1)


def seconds(text: str) -> float:
    if not 0 < float(text) <= 3600:
        raise ArgumentTypeError(f"{text!r} is not a number of seconds above 0 and up to 3600")
    return float(text)


def _weight(text: str) -> tuple[str, float]:
    name, _, weight = text.partition("=")
    if not weight.replace(".", "", 1).isdecimal() or len(weight) > 9:
        raise ArgumentTypeError(f"{text!r} is not a name and a weight, as in rule_exp=2.5")
    return name, float(weight)


def configure(parser: ArgumentParser) -> None:
    parser.set_defaults(action=lambda _: parser.parse_args(["--help"]))
    actions = parser.add_subparsers(metavar="ACTION")

    def action(name: str, run: Callable[[Namespace], int | None], text: str) -> ArgumentParser:
        command = actions.add_parser(name, help=text, description=f"{text[0].upper()}{text[1:]}.")
        command.set_defaults(action=run)
        return command

    start = action("start", _start, "write the exercises into a folder, keeping any work there")
    start.add_argument("folder", type=Path, metavar="DIR")
    start.add_argument("--notebook", action="store_true", help="as one notebook")

    listing = action("list", _list, "list the exercises")
    listing.add_argument("folder", type=Path, metavar="DIR", nargs="?", help="only this handout's")

    hint = action("hint", lambda a: checking.hint(a.name, a.step), "show hints, one step at a time")
    hint.add_argument("name", metavar="NAME")
    hint.add_argument("step", type=_count, metavar="STEP", nargs="?", default=1, help="default: 1")

    check = action("check", _check, "show progress and feedback")
    check.add_argument("folder", type=Path, metavar="DIR", nargs="?", default=Path())
    check.add_argument("names", metavar="NAME", nargs="*", help="default: every exercise")

    grade = action("grade", teacher.grade, "mark a class; runs students' code with your rights")
    grade.add_argument("folder", type=Path, metavar="SUBMISSIONS", help="a folder or a zip")
    grade.add_argument("--csv", type=Path, metavar="FILE", required=True, help="for the marks")
    grade.add_argument("--feedback", type=Path, metavar="DIR", help="default: beside the marks")
    grade.add_argument("--chart", type=Path, metavar="FILE", help="default: beside the marks")
    grade.add_argument("--jobs", type=_count, metavar="N", help="students at once (one a core)")
    grade.add_argument("--site", choices=sites.LAYOUTS, help="default: the layout that fits")
    grade.add_argument("--gradebook", type=Path, metavar="FILE", help="the site's, to fill in")
    grade.add_argument("--column", metavar="TITLE", help="the gradebook's column for this lab")
    grade.add_argument("--id-column", metavar="TITLE", help="the gradebook's column of IDs")

    autograder = action("autograder", teacher.autograder, "write an autograder for Gradescope")
    autograder.add_argument("zip", type=Path, metavar="FILE", help="the zip to upload")

    for command in (grade, autograder):
        command.add_argument("--handout", type=Path, metavar="DIR", help="your copy of the handout")
    for command in (start, grade, autograder):
        command.add_argument(
            "--weight", type=_weight, nargs="+", action="extend", default=[], metavar="NAME=N",
            help="what an exercise, or each of a lesson's, counts in the total (default: 1)",
        )  # fmt: skip
        command.add_argument(
            "--only", nargs="+", action="extend", default=[], metavar="NAME",
            help="only these exercises, or the exercises of these lessons",
        )  # fmt: skip
        command.add_argument(
            "--add", type=Path, action="append", default=[], metavar="FILE",
            help="a file with an exercise of your own",
        )  # fmt: skip
    for command in (start, check, grade, autograder):
        command.add_argument("--seed", type=_seed, metavar="N", help="chooses the random inputs")
    for command in (check, grade, autograder):
        command.add_argument(
            "--time-limit", type=seconds, default=SECONDS, metavar="SECONDS",
            help=f"processor time for each exercise (default: {SECONDS:g})",
        )  # fmt: skip


def run(arguments: Namespace) -> int:
    return arguments.action(arguments) or 0


def _start(arguments: Namespace) -> None:
    folder = arguments.folder
    given = handout.read(folder) if (folder / handout.RECORD).exists() else handout.Handout({})
    if arguments.only or arguments.add or not given.exercises:  # or else, what the teacher chose
        chosen = select(arguments.only, arguments.add, arguments.seed or 0)
        given.exercises |= {exercise.name: exercise for exercise in chosen}
    given.seed = given.seed if arguments.seed is None else arguments.seed
    given.weights = weigh(given.exercises, [*given.weights.items(), *arguments.weight])
    given.added = list(dict.fromkeys(given.added + [path.resolve() for path in arguments.add]))
    written = handout.write(folder, given, arguments.notebook)
    kept = len(given.exercises) - len(written)
    print(f"Exercises written to {folder}: {len(written)}.", end="")
    print(f" Already there, and left as they were: {kept}." if kept else "")
    if written:
        print(f"Begin with {written[0]}")
    quoted = f'"{folder}"' if " " in str(folder) else folder
    print(f"To check your work: minigrad exercises check {quoted}")


def _list(arguments: Namespace) -> None:
    if arguments.folder and not arguments.folder.is_dir():
        raise refusals.not_a_handout(arguments.folder)
    exercises = handout.read(arguments.folder or Path()).exercises
    width = max(map(len, exercises))
    for exercise in exercises.values():
        print(f"{exercise.name:{width}}  {exercise.lesson:22}  {exercise.title}")


def _check(arguments: Namespace) -> int:
    """The exit status is 0 once everything that was checked is right."""
    folder, names = arguments.folder, arguments.names
    if folder.suffix == ".py" and folder.is_file():
        folder, names = folder.parent, [folder.name, *names]
    elif not folder.exists() and str(folder) in handout.names_in(Path()):  # DIR was left out
        folder, names = Path(), [str(folder), *names]
    results = check_folder(folder, *names, seed=arguments.seed, seconds=arguments.time_limit)
    if names:
        print("\n\n".join(map(str, results)))
        return int(not all(results))
    wrong = [result for result in results if not result and result.started]
    print("\n\n".join([*map(str, wrong), progress(results, handout.read(folder).weights)]))
    if todo := [result.exercise for result in results if not result]:
        file = folder / todo[0].file
        above = ". Feedback is above." if wrong else ""
        print(f"Next: {file if file.exists() else todo[0].name}{above}")
    return int(not all(results))
