"""Finding one student's answers among their files, however those were named, packed and saved.

An answer is known from then on only by a plain name, such as `rule_exp.py`, and its text.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from importlib.util import decode_source
from posixpath import basename, dirname
from typing import NamedTuple

from minigrad.classroom import archives, handout, notebooks
from minigrad.classroom.archives import MB, Entry
from minigrad.classroom.exercise import Exercise
from minigrad.errors import classroom as refusals

LARGEST_FILE = MB
LARGEST_NOTEBOOK = 20 * MB
MOST_READ = 50 * MB
MOST_PYTHON_FILES = 500
MOST_NOTEBOOKS = 30
DEEPEST_ZIP = 3
LONGEST_PATH = 500  # the rest is cut, or one zip's long name would be held once for each file
COPY = r"(?: ?\(\d+\)|[- ]\d+| -? ?copy)*"
"""What browsers, course sites and file managers add to a name that is taken."""
RESERVED = r"(?i:con|prn|aux|nul|com\d|lpt\d) *\."
"""Windows allows no file a name that starts so."""

# Where an exercise is found several times, the lowest rank counts.
_ITS_NAME, _ELSEWHERE, _UNTOUCHED, _UNLABELLED = range(4)


@dataclass
class Submission:
    """One student's Python files, as text.

    Attributes:
        problems: Why a file cannot be marked, by its name.
        problem: Why nothing can be marked.
        notes: Each file that was not read, and anything else that a teacher should look at.
    """

    files: dict[str, str] = field(default_factory=dict)
    problems: dict[str, str] = field(default_factory=dict)
    problem: str = ""
    notes: list[str] = field(default_factory=list)


class _Copy(NamedTuple):
    rank: int
    path: str
    text: str = ""
    problem: str = ""


def read(entries: Iterable[Entry], exercises: Collection[Exercise]) -> Submission:
    """The answers to `exercises` among one student's files, and the modules that those import."""
    reader = _Reader(exercises)
    try:
        reader.read(entries)
    except refusals.TooMuch as error:
        return Submission(problem=str(error))
    return reader.found


class _Reader:
    def __init__(self, exercises: Collection[Exercise]):
        self.exercises = sorted(exercises, key=lambda exercise: -len(exercise.name))
        self.found, self.used = Submission(), set[str]()
        self.spent = defaultdict[str, float](float)

    def spend(self, amount: float, most: int, things: str) -> None:
        self.spent[things] += amount
        if self.spent[things] > most:
            raise refusals.TooMuch(most, things)

    def fail(self, path: str, error: Exception) -> str:
        self.used.add(path)
        self.found.notes.append(refusals.unreadable(path, error))
        return self.found.notes[-1]

    def read(self, packed: Iterable[Entry]) -> None:
        entries = sorted(self.unzipped(packed), key=lambda entry: entry.path)
        copies, modules = defaultdict(list), defaultdict(list)
        for entry in entries:
            for name, copy in self.answers_in(entry):
                copies[name].append(copy)
            if re.fullmatch(rf"(?!{RESERVED})\w{{1,60}}\.py", name := basename(entry.path)):
                modules[name].append(entry)
        homes = {dirname(copy.path) for found in copies.values() for copy in found}
        texts = [self.choose(name, found) for name, found in copies.items()]
        for text in texts:  # it grows, as a helper can import another
            for word in re.findall(r"\w+", " ".join(n for n in text.split("\n") if "import" in n)):
                if (name := f"{word}.py") not in copies and name in modules:
                    found = [self.copy(e, dirname(e.path) not in homes) for e in modules.pop(name)]
                    texts.append(self.choose(name, found))
        if not copies:
            self.found.problem = " ".join(self.found.notes[:3]) or refusals.NO_EXERCISES
        unread = [e.path for e in entries if basename(e.path) not in ("", *handout.FURNITURE)]
        self.found.notes += [refusals.NOT_READ.format(p) for p in unread if p not in self.used]

    def unzipped(self, entries: Iterable[Entry], depth: int = 0) -> Iterator[Entry]:
        for entry in entries:
            self.spend(1, archives.MOST_ENTRIES, "files")
            if not entry.path.lower().endswith(".zip") or depth == DEEPEST_ZIP:
                yield entry
                continue
            self.spend(entry.size / MB, archives.LARGEST_ZIP // MB, "MB of zips")
            try:
                inner = list(archives.in_zip(entry, f"{entry.path[-LONGEST_PATH:]}/"))
            except archives.UNREADABLE as error:
                self.fail(entry.path, error)
            else:
                yield from self.unzipped(inner, depth + 1)

    def load(self, entry: Entry, most: int) -> bytes:
        data = entry.read(most)
        self.spend(len(data) / MB, MOST_READ // MB, "MB of code and notebooks")
        return data

    def copy(self, entry: Entry, rank: int) -> _Copy:
        self.spend(1, MOST_PYTHON_FILES, "Python files")
        try:
            return _Copy(rank, entry.path, decode_source(self.load(entry, LARGEST_FILE)))
        except (*archives.UNREADABLE, SyntaxError, LookupError) as error:
            return _Copy(rank, entry.path, problem=self.fail(entry.path, error))

    def answers_in(self, entry: Entry) -> Iterator[tuple[str, _Copy]]:
        name = basename(entry.path).lower()[-255:]
        if re.search(rf"\.ipynb{COPY}(\.txt|\.json)?$", name):
            self.spend(1, MOST_NOTEBOOKS, "notebooks")
            try:
                book = notebooks.Notebook(self.load(entry, LARGEST_NOTEBOOK), self.exercises)
            except (*archives.UNREADABLE, LookupError, TypeError) as error:
                self.fail(entry.path, error)
                return
            for exercise, text in book.answers.items():
                rank = _UNTOUCHED if text == exercise.text else _ELSEWHERE
                yield exercise.file, _Copy(rank if book.labelled else _UNLABELLED, entry.path, text)
            self.found.notes += [f"{entry.path}: {note}" for note in book.notes]
        elif re.search(rf"\.py{COPY}$|\.txt$", name):
            for exercise in [e for e in self.exercises if e.name in name][:1]:
                own = re.fullmatch(rf"(copy of )?{exercise.name}{COPY}(\.py{COPY})*(\.txt)?", name)
                copy = self.copy(entry, _ITS_NAME if own else _ELSEWHERE)
                if copy.text.strip().endswith(exercise.code):
                    yield exercise.file, _Copy(_UNTOUCHED, entry.path, exercise.text)
                elif own or re.search(rf"(def|class) {exercise.target}\b", copy.text):
                    yield exercise.file, copy

    def choose(self, name: str, copies: list[_Copy]) -> str:
        best = min(copies)
        self.used.update(copy.path for copy in copies)
        others = [c for c in copies if c.rank != _UNTOUCHED and c.text != best.text]
        rivals = [copy.path for copy in others if copy.rank == best.rank]
        if best.problem:
            self.found.problems[name] = best.problem
        elif rivals:
            self.found.problems[name] = refusals.two_copies(name, [best.path, *rivals])
            self.found.notes.append(self.found.problems[name])
        else:
            self.found.files[name] = best.text
            self.found.notes += [refusals.PASSED_OVER.format(c.path, best.path) for c in others]
        return best.text
