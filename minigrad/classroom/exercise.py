"""What an exercise is: a file to fill in, and the cases that its answer is checked on."""

import ast
import re
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from inspect import cleandoc
from typing import Any

import numpy as np

from minigrad.classroom import drivers, plain
from minigrad.classroom.mistakes import Mistake as Mistake
from minigrad.errors import classroom as refusals


@dataclass(frozen=True)
class Case:
    """One call of the student's code.

    Args:
        inputs: The arguments by name, in order: numbers, strings, arrays, or lists, tuples and
            dicts of them. Nothing else of a case reaches the student's process.
        expected: The right result.
        wrong: Pairs of a mistake and the result that it would give.
        probes: The mistake to name if this is the first case to fail. It suits a case that adds
            one difficulty to those before it.
        minor: It tests a detail, so failing it does not bring the exercise's `cap` into play.
        stage: The earlier stage that it was taken from. It earns nothing, and only traces a fault.
    """

    inputs: Mapping[str, Any]
    expected: Any
    wrong: Sequence[tuple[Mistake, Any]] = ()
    probes: Mistake | None = None
    minor: bool = False
    stage: str = ""


@dataclass(frozen=True, eq=False, kw_only=True)
class Exercise:
    """One file of the handout, with its checks.

    Args:
        name: The file's name without `.py`, and the column in the marks.
        title: One line for lists.
        task: What to do. It becomes the file's docstring. If it says "NumPy only", an answer that
            calls minigrad, PyTorch, TensorFlow or JAX fails.
        starter: The file's code. See `target` for which of its functions is checked.
        cases: Given a NumPy random generator, yields the cases, smallest first.
        hints: From a nudge to nearly the method.
        lesson: The lesson that it follows.
        parts: If the result is a tuple, a name for each item. Each earns its share of the mark.
        errors: The mistake that an exception means here, by the name of its class.
        tolerance: The relative difference that still counts as equal.
        cap: The most that an answer earns if it fails a case that is not `minor`.
        after: For the built-in project, the earlier stages. The answer can use all their names.
        secret: Feedback leaves out the right value, because that is the whole answer.
        driver: The function in `drivers` that calls the student's code.
    """

    name: str
    title: str
    task: str
    starter: str
    cases: Callable[[np.random.Generator], Iterable[Case]]
    hints: Sequence[str] = ()
    lesson: str = ""
    parts: Sequence[str] = ()
    errors: Mapping[str, Mistake] = field(default_factory=dict)
    tolerance: float = 1e-5
    cap: float = 1.0
    after: Sequence["Exercise"] = ()
    secret: bool = False
    driver: Callable[..., Any] = drivers.call

    def __post_init__(self) -> None:
        taken = self.name in {"student", "total", "conftest", "numpy", "minigrad", "pytest"}
        taken = taken or self.name in sys.stdlib_module_names or self.name.startswith("test_")
        if taken or not re.fullmatch(r"[a-z][a-z0-9_]*", self.name):
            raise refusals.bad_name(self.name)
        if getattr(drivers, self.driver.__name__, None) is not self.driver:
            raise refusals.foreign_driver(self.name)
        if isinstance(self.hints, str):
            object.__setattr__(self, "hints", [self.hints])

    @property
    def file(self) -> str:
        return f"{self.name}.py"

    @property
    def numpy_only(self) -> bool:
        return bool(re.search(r"numpy\s+only", self.task, re.IGNORECASE))

    @cached_property
    def target(self) -> str:
        """The name of the function or class that the student completes.

        It is the last in the starter, leaving out helpers: first those that another one uses, then
        those that are already written, then those whose arguments are not the cases' inputs.
        """
        body = ast.parse(self.code).body
        found = {n.name: n for n in body if isinstance(n, ast.FunctionDef | ast.ClassDef)}
        if not found:
            raise refusals.nothing_to_complete(self.name)

        def is_helper(name: str) -> bool:
            others = [node for other in found if other != name for node in ast.walk(found[other])]
            return any(isinstance(node, ast.Name) and node.id == name for node in others)

        def is_blank(name: str) -> bool:
            return bool(re.search(r"NotImplemented| (pass|\.\.\.)(\n|$)", ast.unparse(found[name])))

        def takes_inputs(name: str) -> bool:
            arguments = [node.arg for node in ast.walk(found[name]) if isinstance(node, ast.arg)]
            return arguments == list(cases_of(self, 0)[0].inputs)

        names = list(found)
        for test in (lambda name: not is_helper(name), is_blank, takes_inputs):
            names = (len(names) > 1 and list(filter(test, names))) or names
        return names[-1]

    @property
    def code(self) -> str:
        """The starter as it is handed out, without the task above it."""
        return cleandoc("\n" + self.starter).strip()

    @cached_property
    def text(self) -> str:
        """The file as it is handed out."""
        notes = [f"Lesson: {self.lesson}"] if self.lesson else []
        notes.append(f"Check:  minigrad exercises check . {self.name}")
        if self.hints:
            notes.append(f"Stuck?  minigrad exercises hint {self.name}")
        top = "\n\n".join([f"{self.title}.", cleandoc(self.task), "\n".join(notes)])
        top = top.replace("\\", "\\\\").replace('"""', r"\"\"\"")
        code = self.code
        if self.after:
            code = f"from {self.after[-1].name} import *  # your earlier stages\n\n\n{code}"
        gap = "\n\n" if code.startswith(("def ", "class ")) else "\n"
        return f'"""{top}\n"""\n{gap}{code}\n'


@cache
def cases_of(exercise: Exercise, seed: int) -> list[Case]:
    """The cases for a seed. They do not depend on which other exercises are set."""
    cases = list(exercise.cases(np.random.default_rng([seed, *exercise.name.encode()])))
    if not cases:
        raise refusals.no_cases(exercise.name)
    for case in cases:
        values = [case.expected, *(value for _, value in case.wrong)]
        plain.encode([dict(case.inputs), values], strict=True)
        if exercise.parts and any(len(value) != len(exercise.parts) for value in values):
            raise refusals.parts_mismatch(exercise.name, exercise.parts)
    earlier = [(e.name, case) for e in exercise.after for case in cases_of(e, seed)]
    return cases + [replace(case, stage=name) for name, case in earlier if not case.stage]
