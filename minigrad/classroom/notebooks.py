"""Reading the answers out of a notebook, without running it.

An answer is the function or class that its `check` call sees when the cells run from the top,
with just the statements that it depends on. So plots, scratch work and broken cells never run.
"""

import ast
import builtins
import json
import re
import symtable
import warnings
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection
from contextlib import suppress
from textwrap import dedent
from typing import NamedTuple

from minigrad.classroom.exercise import Exercise
from minigrad.errors import classroom as refusals

MOST_LINES, MOST_CHARACTERS = 10_000, 300_000
_LABEL = re.compile(r"^#+ Exercise `?(\w+)`?:", re.MULTILINE)
_CHECK = re.compile(r"\bcheck\((\w+)(?:, (?:name=)?'(\w+)')?")
_TIMING = re.compile(r"^([ \t]*)%time ", re.MULTILINE)
_MAGIC = re.compile(
    r"^([ \t]*)(?:(?:\w+ *= *)?(?:%+\w|![^=]|\?|pip ).*|[\w.]+\?+ *)$", re.MULTILINE
)
_CHANGES = re.compile(r"^setattr\((\w+)|^@(\w+)|^(?!np\.)(\w+)\.(?:update|append|extend)\(")
_NOT_PYTHON = (SyntaxError, ValueError, RecursionError, MemoryError)
_DEFINITIONS = (ast.FunctionDef, ast.ClassDef)


class _Statement(NamedTuple):
    text: str
    binds: Collection[str]  # names whose earlier value it replaces
    changes: Collection[str] = ()  # names that it adds to, or may set
    needs_now: Collection[str] = ()
    needs_later: Collection[str] = ()  # inside its functions, once they are called
    defines: bool = True


def _statement(node: ast.stmt) -> _Statement:
    text = ast.unparse(node)
    top = symtable.symtable(text, "cell", "exec")
    scopes = top.get_children()
    for scope in scopes:
        scopes += scope.get_children()
    later = {s.get_name() for scope in scopes for s in scope.get_symbols() if s.is_global()}
    now = {s.get_name() for s in top.get_symbols() if s.is_referenced()}
    sets = {s.get_name() for s in top.get_symbols() if s.is_assigned() or s.is_imported()}
    if isinstance(node, ast.Assign | ast.AugAssign | ast.For):  # as in `RULES["add"] = ...`
        for part in ast.walk(node):
            if isinstance(part, ast.Attribute | ast.Subscript) and type(part.ctx) is ast.Store:
                sets.add(re.split(r"\W", ast.unparse(part))[0] + ".")
    plain = isinstance(node, (*_DEFINITIONS, ast.Assign, ast.Import, ast.ImportFrom))
    binds = sets if plain and not re.fullmatch(r"import \w+\.[\w.]+", text) else set()
    changes = {name.rstrip(".") for name in sets} | set(*_CHANGES.findall(text)[:1])
    changes |= {"*"} if text.endswith("import *") else set()
    return _Statement(text, binds, changes, now, later, isinstance(node, _DEFINITIONS))


def _parse(cell: str) -> list[_Statement] | None:
    """A cell's statements, without IPython's own. None if it is not Python."""
    for code in cell, _MAGIC.sub(r"\1pass", _TIMING.sub(r"\1", dedent(cell))):
        with suppress(*_NOT_PYTHON), warnings.catch_warnings(action="ignore"):
            return [_statement(node) for node in ast.parse(code).body]
    return None


class Notebook:
    """The answers in an `.ipynb` file.

    Attributes:
        answers: Each as the text of a module.
        labelled: Whether it names any exercise. If not, only its functions' names tell.
        notes: What a teacher should know about how it was read.
    """

    def __init__(self, data: bytes, exercises: Collection[Exercise]):
        cells = [(cell["cell_type"], "".join(cell["source"])) for cell in json.loads(data)["cells"]]
        code = "\n".join(text for kind, text in cells if kind == "code")
        if len(code) > MOST_CHARACTERS or code.count("\n") + code.count(";") > MOST_LINES:
            raise ValueError(refusals.LONG_NOTEBOOK.format(MOST_LINES, MOST_CHARACTERS))
        self.labelled, self.notes = False, list[str]()
        self._statements = list[_Statement]()
        self._touching = defaultdict[str, list[int]](list)
        named, counts = {e.name: e for e in exercises}, Counter(e.target for e in exercises)
        only = {e.target: e for e in exercises if counts[e.target] == 1}
        # Each sighting of an answer: how sure it is, the place to look from, and its name.
        seen = defaultdict[Exercise, list[tuple[int, int, str]]](list)
        owners = only
        for kind, text in cells:
            if label := _LABEL.search(text):
                self.labelled, current = True, named.get(label[1])
                owners = only | ({current.target: current} if current else {})
                self.notes += [] if current else [refusals.NOT_SET.format(label[1])]
            statements = _parse(text) if kind == "code" else []
            if statements is None:  # it stands for what it meant to define, if nothing else does
                meant = set(re.findall(r"(?:def|class) +(\w+)", text))
                meant |= {current.target} if label and current else set()
                new = {
                    n for n in meant if not (seen[owners[n]] if n in owners else self._touching[n])
                }
                statements = [_Statement(text, new, new)] if new else []
            end = len(self._statements) + len(statements)
            for place, statement in enumerate(statements, len(self._statements)):
                self._statements.append(statement)
                for name in statement.changes:
                    self._touching[name].append(place)
                    if statement.defines and name in statement.binds and name in owners:
                        seen[owners[name]].append((1, end, name))
                for name, which in _CHECK.findall(statement.text):
                    if (exercise := named.get(which, owners.get(name))) and self._touching[name]:
                        self.labelled = True
                        seen[exercise].append((2 * (name == exercise.target), place, name))
        self.answers = {e: self._answer(e, sorted(found)) for e, found in seen.items() if found}

    def _answer(self, exercise: Exercise, sightings: list[tuple[int, int, str]]) -> str:
        parts = _parse(exercise.code) or []
        starter = {part.text for part in parts if part.defines or not exercise.after}
        # A stage of the project is checked on all that its starter and the earlier ones define.
        stages = [*exercise.after, exercise] if exercise.after else []
        shared = [n for stage in stages for part in _parse(stage.code) or [] for n in part.binds]
        versions = []
        for _, place, name in sightings[-6:]:
            texts = [self._statements[i].text for i in self._needed([name, *shared], place)]
            if not (starter.issubset(texts) if stages else starter.issuperset(texts)):
                alias = [f"{exercise.target} = {name}"] * (name != exercise.target)
                versions.append("\n".join(texts + alias) + "\n")
        if len(set(versions)) > 1:
            self.notes.append(refusals.SEVERAL_VERSIONS.format(exercise.name))
        return versions[-1] if versions else exercise.text

    def _needed(self, names: list[str], end: int) -> list[int]:
        """The places of the statements that give `names` their values at the place `end`."""
        needed, wanted = set[int](), [(name, end) for name in names]
        for name, before in wanted:
            places = self._touching[name] or self._touching["" if hasattr(builtins, name) else "*"]
            # Cells are often run out of order, so failing an earlier statement, take the next.
            for index in range(max(bisect_left(places, before), bool(places)) - 1, -1, -1):
                statement = self._statements[place := places[index]]
                if place in needed:
                    break
                needed.add(place)
                wanted += [(other, place) for other in statement.needs_now]
                wanted += [(other, end) for other in statement.needs_later]
                if name in statement.binds:
                    break
        return sorted(needed)
