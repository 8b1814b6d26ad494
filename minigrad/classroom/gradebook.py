"""A course site's gradebook, with one column filled in and every other byte as it was."""

import codecs
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from minigrad.classroom.sites import Layout, Student
from minigrad.errors import classroom as refusals

_NAME = r"student|(full|first|last|sur)? ?name|roster_identifier"
_MAXIMUM = r"maximum grade|max points|points_available"
_UTF_16 = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


def _rows(text: str, separator: str) -> Iterator[list[list[str]]]:
    """Each cell as it is written, with what ends it. The csv module would forget its quotes."""
    row = []
    cell = rf'(\ufeff?"(?:[^"]|"")*+"|[^{separator}\r\n]*)({separator}|\r\n|\r|\n|\Z)'
    for written, end in re.findall(cell, text):
        row.append([written, end])
        if end != separator:
            yield row
            row = []


def _values(row: list[list[str]]) -> list[str]:
    return [written.strip('\ufeff" \xa0').replace('""', '"') for written, _ in row]


def _words(name: str) -> str:
    """The same for "Lovelace, Ada" and "ada lovelace"."""
    return " ".join(sorted(re.split(r"[\s,_]+", name.casefold().strip())))


def _letters(text: str) -> str:
    return re.sub("[^A-Za-z0-9]", "", text)


class Gradebook:
    """Reading it finds each student's row, and takes their name and lateness from there.

    Attributes:
        notes: The students who are on only one side, or whose cell is left as it was.
    """

    def __init__(self, path: Path, layout: Layout, students: Sequence[Student]):
        data = path.read_bytes()
        self._encoding = _UTF_16.get(data[:2], "utf-8")
        text = data.decode(self._encoding, "surrogateescape")  # a code page's bytes pass through
        self._rows = max((list(_rows(text, s)) for s in ",;\t"), key=lambda rows: len(rows[0]))
        header, *body = map(_values, self._rows)

        def columns(pattern: str) -> list[int]:
            return [i for i, title in enumerate(header) if re.fullmatch(pattern, title, re.I)]

        # Canvas and Blackboard put an ID after a column's title.
        marks = columns(re.escape(layout.mark_column) + r"( \(\d+\)| \[.*\] ?\|\d+)?")
        if len(marks) != 1 or not layout.mark_column:
            raise refusals.which_column(path, layout.mark_column, header)
        self._column, self.notes = marks[0], list[str]()
        ids, names = columns(re.escape(layout.id_column) or "(?!)"), columns(_NAME)
        rows, people = defaultdict(list), defaultdict(list)
        points = re.findall(r"\[.*?: ?(?:up to )?([\d.,]+)", header[self._column])
        for cells, row in zip(self._rows[1:], body):
            if any(row) and len(row) <= max(marks + ids + names + columns(_MAXIMUM)):
                raise refusals.bad_gradebook(path, f"the row {row} has too few cells")
            if row[0] == "Points Possible":
                points.append(row[self._column])
            elif any(row) and (name := " ".join(row[i] for i in names).strip()) + (
                key := row[ids[0]].rpartition(" ")[2].casefold() if ids else _words(name)
            ):  # Moodle's IDs read "Participant 12"
                rows[key].append((name or key, cells))
                points += [row[i] for i in columns(_MAXIMUM) if row[i]]
        self._points = next(iter(points), "")
        if not re.fullmatch(r"(\d+(\.\d+|,\d\d?)?)?", self._points):
            raise refusals.bad_gradebook(path, f"the maximum {self._points!r} is no plain number")
        for student in students:
            people[(student.id or student.name).casefold() if ids else _words(student.name)].append(
                student
            )
        self._cells: dict[Student, list[str]] = {}
        for key in people | rows:
            if not people[key] or not rows[key]:
                self.notes += map(refusals.ONLY_IN_DOWNLOAD.format, people[key])
                self.notes += [refusals.ONLY_IN_GRADEBOOK.format(name) for name, _ in rows[key]]
                continue
            (student, *twins), ((name, cells), *doubles) = people[key], rows[key]
            line = " ".join(_values(cells))
            stranger = (
                ids and layout.groups_share_ids and _letters(student.name) not in _letters(line)
            )
            if twins or doubles or stranger:
                self.notes += map(refusals.ROW_IN_DOUBT.format, people[key])
            else:
                student.name, self._cells[student] = name, cells[self._column]
                student.late |= bool(re.search(r" - \d[\w ]* late\b", line))  # Moodle's status
        if not self._cells:
            raise refusals.nobody_matches(path, header)

    def filled(self, shares: Mapping[Student, float], most: float) -> bytes:
        """The file with these shares of the column's maximum, or of `most` if it gives none."""
        most = float(self._points.replace(",", ".") or 0) or most
        for student, cell in self._cells.items():
            if student not in shares or _values([cell]) == ["EX"]:  # Canvas's word for excused
                self.notes.append(refusals.CELL_LEFT.format(student))
                continue
            mark = f"{shares[student] * most:.2f}".replace(".", "," if "," in self._points else ".")
            cell[0] = (
                f'"{mark}"' if cell[0].startswith('"') or self._rows[0][0][1] in mark else mark
            )
        text = "".join(written + end for row in self._rows for written, end in row)
        return text.encode(self._encoding, "surrogateescape")
