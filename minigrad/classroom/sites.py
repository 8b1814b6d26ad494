"""Who handed in which files, from the way that a course site names them in its download."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import yaml

from minigrad.classroom import archives
from minigrad.classroom.archives import MB, Entry
from minigrad.classroom.submissions import Submission
from minigrad.errors import classroom as refusals


class Layout(NamedTuple):
    pattern: str  # for a path in the download; SLUG is the folder's name less "-submissions"
    id_column: str = ""  # in the site's gradebook
    mark_column: str = ""


LAYOUTS = {
    "Moodle": Layout(
        r"(?P<name>[^/]*?)(_(?P<id>\d+))?_assignsubmission_[a-z]+_?/?(?P<file>.*)",
        "Identifier",
        "Grade",
    ),
    "Blackboard": Layout(
        r"[^/_]*_(?P<id>[^/]+?)_attempt_(?P<submitted>\d{4}(-\d\d){5})(_(?P<file>.+)|\.txt)",
        "Username",
    ),
    "Canvas": Layout(
        r"((?!LATE_)(?P<name>[^\W\d]\w*?)?_)??(?P<late>LATE_)?(?P<id>\d+|anon_[^\W_]+)_"
        r"(\d+_|(?=(text|link)\.html))(?P<file>.+)",
        "ID",
    ),
    "Gradescope": Layout(r"(?P<name>submission_\d+)/(?P<file>.*)", "SID"),
    "GitHub": Layout(r"SLUG-(?P<id>[^/]+)/(?P<file>.*)", "github_username", "points_awarded"),
    "folders": Layout(
        r"(?P<name>[^/]+?)(/(?P<file>.*)|(?i:\.(zip|ipynb|7z|rar|tar|tgz|tar\.gz|gz)))"
    ),
}
_ROSTER = "submission_metadata.yml"


@dataclass(eq=False)
class Student:
    """One row of the marks. `entries` are the latest attempt's files, and `work` their answers."""

    name: str
    id: str = ""
    late: bool = False
    submitted: str = ""
    entries: list[Entry] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    work: Submission = field(default_factory=Submission)

    def __str__(self) -> str:
        return self.name if self.id in ("", self.name) else f"{self.name} ({self.id})"


class Download(NamedTuple):
    site: str
    students: list[Student]
    others: list[Entry]  # nobody's


def read(place: Path, leave_out: Collection[Path] = (), site: str | None = None) -> Download:
    """The class in a folder or a zip. `site` is a key of `LAYOUTS`, or else the one that fits."""
    zipped = place.is_file()
    try:
        entries = list(archives.in_zip(place) if zipped else archives.in_folder(place))
    except archives.UNREADABLE as error:
        raise refusals.ClassroomError(refusals.unreadable(str(place), error)) from error
    root = place.resolve()
    ours = tuple(f"{p.relative_to(root).as_posix()}/" for p in leave_out if root in p.parents)
    entries = [entry for entry in entries if not f"{entry.path}/".startswith(ours)]
    found = inner = _sorted(root.name.removesuffix(".zip"), entries, site)
    for depth in range(3):  # what looks like one student may be the wrapping of the class
        if inner.site != "folders" or len(inner.students) != 1:
            break
        entries = inner.students[0].entries
        if len(entries) == 1 and entries[0].path.lower().endswith(".zip"):
            with suppress(*archives.UNREADABLE):
                entries = list(archives.in_zip(entries[0]))
        inner = _sorted(inner.students[0].name, entries, site)
        is_class = zipped and not depth and not any(e.path.endswith(".py") for e in inner.others)
        if inner.students and (inner.site != "folders" or is_class):
            found = inner._replace(others=found.others + inner.others)
    if not found.students:
        raise refusals.no_students(place)
    return found


def _sorted(folder: str, entries: list[Entry], site: str | None) -> Download:
    slug = re.escape(folder.removesuffix("-submissions")) if "-submissions" in folder else "(?!)"
    patterns = {key: re.compile(row.pattern.replace("SLUG", slug)) for key, row in LAYOUTS.items()}
    tops = {"".join(entry.path.partition("/")[:2]) for entry in entries} - {_ROSTER}
    fits = {key: len([*filter(pattern.fullmatch, tops)]) for key, pattern in patterns.items()}
    fitting = [key for key in fits if fits[key] > fits["folders"] / 2]
    site = next((key for key in fitting if site in (None, key)), "folders")
    grouped, others = defaultdict(list), []
    for entry in entries:  # work that came another way can be added to a download, in a folder
        match = patterns[site].fullmatch(entry.path) or patterns["folders"].fullmatch(entry.path)
        if match:
            parts = defaultdict(str, match.groupdict(""))
            grouped[parts["id"], "" if parts["id"] else parts["name"]].append((parts, entry))
        else:
            others.append(entry)
    students = [_student(files) for files in grouped.values()]
    for roster in [entry for entry in others if entry.path == _ROSTER]:
        others.remove(roster)
        students = list(_submitters(students, roster))
    return Download(site, sorted(students, key=lambda s: (s.name.casefold(), s.id)), others)


def _student(files: list[tuple[defaultdict[str, str], Entry]]) -> Student:
    last = max((parts for parts, _ in files), key=lambda parts: (parts["submitted"], parts["late"]))
    when = re.sub(r"-(\d\d)-(\d\d)-(\d\d)$", r" \1:\2:\3", last["submitted"])
    student = Student(last["name"] or last["id"], last["id"], bool(last["late"]), when)
    for parts, entry in files:
        if parts["submitted"] != last["submitted"]:
            student.notes += [refusals.EARLIER_ATTEMPT.format(entry.path)] * bool(parts["file"])
        elif parts["file"] or not when:
            student.entries.append(entry._replace(path=parts["file"] or entry.path))
        else:  # Blackboard's receipt starts "Name: Ada Lovelace (username)"
            with suppress(*archives.UNREADABLE):
                receipt = entry.read(MB).decode(errors="replace")[:500]
                if match := re.match(r".*?: *(.+) \((.+)\)", receipt):
                    student.name, student.id = match.groups()
    return student


def _submitters(students: list[Student], roster: Entry) -> Iterable[Student]:
    """Gradescope's folders have numbers, and each member of a group gets the folder's marks."""
    try:  # this loader makes only text, so an ID keeps its leading zeros
        listed = yaml.load(roster.read(200 * MB), getattr(yaml, "CBaseLoader", yaml.BaseLoader))
        for student in students:
            about = listed.get(student.name, {":submitters": [{":name": student.name}]})
            when = about.get(":created_at", "")
            for person in about[":submitters"]:
                number = person.get(":sid") or person.get(":email", "")
                yield Student(person[":name"], number, False, when, student.entries)
    except (*archives.UNREADABLE, yaml.YAMLError, AttributeError, KeyError, TypeError) as error:
        raise refusals.ClassroomError(refusals.unreadable(_ROSTER, error)) from error
