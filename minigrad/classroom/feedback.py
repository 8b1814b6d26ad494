"""A mark and its diagnosis, put into words."""

import re
import sys
import textwrap
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from minigrad.classroom import drivers, mistakes
from minigrad.classroom.exercise import Exercise
from minigrad.classroom.judge import Finding
from minigrad.classroom.plain import as_numbers

WIDTH = 88
LONGEST_VALUE = 600
MOST_LINES = 10
MOST_SHOWN = 2  # mistakes for one exercise


@dataclass(frozen=True, repr=False)
class Result:
    """How one answer did. It prints as its feedback, and is true if it earned full marks.

    Attributes:
        score: From 0 to 1.
        findings: Each mistake found, with the smallest case that shows it.
    """

    exercise: Exercise
    score: float
    findings: Sequence[Finding] = ()
    source: str = ""

    def __bool__(self) -> bool:
        return not self.findings

    @property
    def mark(self) -> float:
        """The score to two places, which is 1 only if everything was right."""
        return 1.0 if self else min(round(self.score, 2), 0.99)

    @property
    def status(self) -> str:
        """The label of the first mistake, or "Right"."""
        return self.findings[0].mistake.label if self.findings else "Right"

    @property
    def started(self) -> bool:
        return bool(self.score) or self.findings[0].mistake != mistakes.TROUBLES["not started"]

    def __repr__(self) -> str:
        exercise = self.exercise
        if self:
            return f"{exercise.name}: right."
        if not self.started:
            line = self.findings[0].line
            left = f"Line {line} still raises NotImplementedError."
            where = "" if in_notebook() else f"The task is at the top of {exercise.file}."
            return f"{exercise.name}: not started. {left if line else where}".strip()
        blocks = [f"{exercise.name}: {self.mark:.0%}"]
        for finding in self.findings[:MOST_SHOWN]:
            blocks += [textwrap.indent(block, "  ") for block in self._explain(finding)]
        if exercise.hints and self.findings[0].case:
            blocks.append(f"  For a hint: {hint_command(exercise.name)}")
        return harmless("\n\n".join(blocks))

    def _explain(self, finding: Finding) -> list[str]:
        label, advice = finding.mistake
        detail = "" if finding.line else finding.detail[: 2 * LONGEST_VALUE]
        detail += "." if detail.rstrip()[-1:] not in ".?!" else ""
        blocks = [textwrap.fill(" ".join(f"{label}. {detail} {advice}".split()), WIDTH)]
        if self.exercise.secret and finding.case and finding.compared:
            question = ", ".join(map(str, finding.case.inputs.values()))
            as_typed = re.sub(r"\.0\b", "", show(finding.compared[2]))
            blocks.append(_table("Your answer:", {f"{question}:": as_typed}))
        elif finding.case:
            inputs = {f"{name} =": show(value) for name, value in finding.case.inputs.items()}
            if self.exercise.driver is drivers.program:
                inputs["code ="] = finding.case.inputs["code"]
            blocks.append(_table("Smallest input that shows it:", inputs))
            if finding.compared:
                blocks.append(_comparison(*finding.compared))
        if finding.line:
            code = "".join(self.source.split("\n")[finding.line - 1 : finding.line]).strip()
            blocks.append(_quote(f"At line {finding.line}:", code, finding.detail))
        if finding.printed.strip():
            blocks.append(_quote("Your code printed:", finding.printed.rstrip()))
        return blocks


def in_notebook() -> bool:
    return "ipykernel" in sys.modules and sys.modules["IPython"].get_ipython() is not None


def hint_command(name: str, step: int = 1) -> str:
    if in_notebook():
        return f"hint({name!r}, {step})" if step > 1 else f"hint({name!r})"
    return f"minigrad exercises hint {name}" + f" {step}" * (step > 1)


def _comparison(name: str, right: Any, given: Any) -> str:
    if isinstance(right, dict) and isinstance(given, dict):  # in one order, to compare by eye
        given = {key: given[key] for key in right if key in given} | given
    digits = 6 if show(right) != show(given) else 16
    rows = {"right:": show(right, digits), "yours:": show(given, digits)}
    got = as_numbers(given)
    if isinstance(right, np.ndarray) and got is not None and right.shape != got.shape:
        rows["shape:"] = f"{got.shape}, and should be {right.shape}"
    return _table(f"{name}:", rows)


def _table(title: str, rows: Mapping[str, str]) -> str:
    lines = [title]
    for label, text in rows.items():
        lines.append(f"  {label} " + text.replace("\n", "\n" + " " * (len(label) + 3)))
    return "\n".join(lines)


def _quote(title: str, *texts: str) -> str:
    """A bar marks text that the student's code wrote, so that it cannot pass for the grader's."""
    lines = [line for text in texts for line in text[: 2 * LONGEST_VALUE].splitlines()]
    return "\n".join([title, *(f"  | {line}" for line in lines[:20])])


def show(value: Any, digits: int = 6) -> str:
    """A value, briefly.

    >>> show({"w": 1 / 3, "rows": np.array([0, 2])})
    "{'w': 0.333333, 'rows': [0, 2]}"
    """
    text = _written(value, digits)
    start = "\n".join(text[:LONGEST_VALUE].split("\n")[:MOST_LINES])
    return text if start == text else f"{start} ..."


def _written(value: Any, digits: int) -> str:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, float):
        return repr(float(f"{value:.{digits}g}") + 0.0)  # adding zero turns -0.0 into 0.0
    if isinstance(value, Mapping):
        items, ends = [f"{k!r}: {_written(v, digits)}" for k, v in value.items()], "{}"
    elif type(value) in (list, tuple):
        items, ends = [_written(v, digits) for v in value], "[]" if type(value) is list else "()"
    else:
        return repr(value)
    line = ", ".join(items)
    is_matrix = ends == "[]" and len(items) > 1 and all(item[0] == "[" for item in items)
    if is_matrix or "\n" in line or (len(line) > WIDTH - 20 and any("," in i for i in items)):
        line = ",\n".join(items).replace("\n", "\n ")
    return ends[0] + line + ends[1]


def harmless(text: str) -> str:
    r"""`text` with the characters that would command a terminal, or hide text, spelled out.

    >>> print(harmless("Zoë\x1b[2J"))
    Zoë\x1b[2J
    """
    hidden = {
        ord(character): character.encode("unicode_escape").decode()
        for character in set(text) - set("\n\u200c\u200d")  # some scripts spell with joiners
        if unicodedata.category(character) in ("Cc", "Cf", "Cs", "Zl", "Zp")
    }
    return text.translate(hidden)


def progress(results: Sequence[Result], weights: Mapping[str, float] = {}) -> str:
    """One line for each exercise, and the total."""
    width = max(len(result.exercise.name) for result in results)
    lines = [f"{r.exercise.name:{width}}  {r.mark:4.0%}  {r.status}" for r in results]
    right = sum(map(bool, results))
    lines.append(f"\n{right} of {len(results)} right. Total: {total(results, weights):g}")
    weighted = ", ".join(f"{name} {weight:g}" for name, weight in weights.items())
    return "\n".join(lines) + f"\nWeights other than 1: {weighted}" * bool(weights)


def total(results: Sequence[Result], weights: Mapping[str, float] = {}) -> float:
    return round(sum(r.mark * weights.get(r.exercise.name, 1) for r in results), 2)
