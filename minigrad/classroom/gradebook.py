"""A course site's gradebook, with one column filled in and every other byte as it was."""

import codecs
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from minigrad.classroom.sites import Student
from minigrad.errors import classroom as refusals

_NAME = r"student|(full|first|last|sur)? ?name|roster_identifier"
_MAXIMUM = r"maximum grade|max points|points_available"
_AFTER_TITLE = r"( \(\d+\)| \[.*\] ?\|\d+)?"  # where Canvas and Blackboard put the column's ID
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


def _key(text: str, is_id: bool) -> str:
    """The same for "Lovelace, Ada" and "ada lovelace"."""
    text = unicodedata.normalize("NFC", text).casefold()
    return text if is_id else " ".join(sorted(re.split(r"[\s,_]+", text)))


def _letters(text: str) -> str:
    return re.sub("[^A-Za-z0-9]", "", text)


class Gradebook:
    """Reading it finds each student's row, and takes their name and lateness from there.

    Attributes:
        notes: The students who are on only one side, or whose cell is left as it was.
    """

    def __init__(self, path: Path, column: str, id_column: str, students: Sequence[Student]):
        data = path.read_bytes()
        self._encoding = _UTF_16.get(data[:2], "utf-8")
        text = data.decode(self._encoding, "surrogateescape")  # a code page's bytes pass through
        self._rows = max((list(_rows(text, s)) for s in ",;\t"), key=lambda rows: len(rows[0]))
        header = _values(self._rows[0])
        marks, ids, names, maxima = (
            [i for i, title in enumerate(header) if title and re.fullmatch(pattern, title, re.I)]
            for pattern in (re.escape(column) + _AFTER_TITLE, re.escape(id_column), _NAME, _MAXIMUM)
        )
        if len(marks) != 1:
            raise refusals.which_column(path, column, header)
        rows, people, numbered = defaultdict(list), defaultdict(list), False
        points = re.findall(r"\[[^[]*: ([\d.,]+)[^[]*\] ?\|", header[marks[0]])
        for cells in self._rows[1:]:
            row = _values(cells)
            if any(row) and len(row) <= max(marks + ids + names + maxima):
                raise refusals.bad_gradebook(path, f"the row {row} has too few cells")
            if "Points Possible" in row and not (ids and row[ids[0]]):
                points.append(row[marks[0]])
            elif any(row) and any(row[i] for i in ids + names):
                name = " ".join(row[i] for i in names).strip() or row[ids[0]]
                word, _, key = row[ids[0]].rpartition(" ") if ids else ("", "", name)
                numbered |= bool(word)  # as in Moodle's "Participant 12"
                rows[_key(key, bool(ids))].append((name, cells[marks[0]], " ".join(row)))
                points += [row[i] for i in maxima if row[i]]
        self._points = next(iter(points), "")
        if not re.fullmatch(r"(\d+(\.\d+|,\d\d?)?)?", self._points):
            raise refusals.bad_gradebook(path, f"the maximum {self._points!r} is no plain number")

        for student in students:
            people[_key((ids and student.id) or student.name, bool(ids))].append(student)
        self.notes, self._cells = list[str](), dict[Student, list[str]]()
        for key in people | rows:
            if not people[key] or not rows[key]:
                self.notes += map(refusals.ONLY_IN_DOWNLOAD.format, people[key])
                self.notes += [refusals.ONLY_IN_GRADEBOOK.format(name) for name, *_ in rows[key]]
                continue
            (student, *twins), ((name, cell, line), *doubles) = people[key], rows[key]
            # Moodle numbers groups as it does students, so there the name must fit as well.
            stranger = numbered and _letters(student.name) not in _letters(line)
            if twins or doubles or stranger:
                self.notes += map(refusals.ROW_IN_DOUBT.format, people[key])
            else:
                student.name, self._cells[student] = name, cell
                student.late |= bool(re.search(r" - \d[\w ]* late\b", line))  # Moodle's status
        if not self._cells:
            raise refusals.nobody_matches(path, header)

    def filled(self, totals: Mapping[Student, float], most: float) -> bytes:
        """The file with these totals out of `most`, scaled to the column's maximum if any."""
        scale = float(self._points.replace(",", ".") or 0) / most or 1
        point = "," if "," in self._points else "."
        if not self._points:
            self.notes.append(refusals.NO_MAXIMUM.format(most))
        for student, cell in self._cells.items():
            if student not in totals or _values([cell]) == ["EX"]:  # Canvas's word for excused
                self.notes.append(refusals.CELL_LEFT.format(student))
                continue
            mark = f"{totals[student] * scale:.2f}".replace(".", point)
            quoted = cell[0].startswith('"') or point == self._rows[0][0][1]
            cell[0] = f'"{mark}"' if quoted else mark
        text = "".join(written + end for row in self._rows for written, end in row)
        return text.encode(self._encoding, "surrogateescape")
