"""From the values that a student's code returned to a mark and a diagnosis.

A wrong value is compared with the value that each known mistake would give. On one small case they
can agree by chance, so a mistake is named only if it explains most of the failures that could show
it. Otherwise the diagnosis falls back on what is certain, though it says less.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from minigrad.classroom import mistakes as m
from minigrad.classroom import plain
from minigrad.classroom.attempt import Report
from minigrad.classroom.compare import has_items, proportional, same, symptoms
from minigrad.classroom.exercise import Case, Exercise, Mistake

# What an error means in any exercise, by a pattern in its class and message. The first fit counts.
_PLAIN_ERRORS = {
    "truth value of an array|arrays can be converted to Python scalars": m.ARRAY_AS_NUMBER,
    "^(Name|UnboundLocal)Error|^AttributeError: (module|'(?!NoneType)[A-Z])": m.UNDEFINED,
    "positional argument|keyword argument": m.ARGUMENTS,
    "^RecursionError": m.RECURSION,
    r"Cannot cast ufunc .*dtype\('int": m.WHOLE_NUMBERS,
    "differentiate a gradient|It is a gradient": m.GRADIENT_UNRECORDED,
    "computed outside the tape|Every gradient is None": m.OUTSIDE_TAPE,
    "a second (time|pass)": m.USED_TWICE,
    "came between backward": m.CLEARED_EARLY,
    r"Call loss.backward\(\) before step": m.STEP_FIRST,
    "A tape returns its gradients": m.TAPE_STORES,
    "^OptimizerError.*(misaligned|swapped|pairs|lengths differ)": m.MISALIGNED,
    "binds the name to a new tensor": m.REBOUND,
    "starts from a scalar": m.NOT_REDUCED,
    "never recorded|must be a tensor|requires_grad=False|Only a GradientTape": m.NOT_WATCHED,
}
# These say less than a case's `probes` does.
_LOOSE_ERRORS = {
    "^(Axis|Shape)Error|^ValueError.*(shape|broadcast|dimension|axes|axis)": m.MISFIT,
    "^(Index|Key|OutOfRange)Error": m.BAD_INDEX,
    "^(ZeroDivision|Overflow)Error": m.NOT_FINITE,
    "^(Type|Attribute|Lacking|Unsupported|Conversion)Error|unpack|updates tensors": m.WRONG_TYPE,
}

IN_PLACE_SHARE = 0.5  # of a case's credit, kept by a right value that changed its input
_OF_VALUES = {m.WRONG_VALUE, m.WRONG_FACTOR, m.NOT_FINITE}
_VAGUE = _OF_VALUES | {m.WRONG_SHAPE, m.INEXACT, m.TROUBLES["error"], *_LOOSE_ERRORS.values()}
_ERRORS = _PLAIN_ERRORS | _LOOSE_ERRORS
_ABOUT_G = {m.UPSTREAM_IGNORED, m.UPSTREAM_MISUSED}
_BY_CHANCE = {m.WRONG_SIGN, m.TRANSPOSED, m.WRONG_FACTOR, m.INEXACT, m.WHOLE_NUMBERS, m.RESHAPED}


@dataclass(frozen=True)
class Finding:
    """One failed case, and the mistakes that could explain it, the likeliest first."""

    suspects: Sequence[Mistake]
    case: Case | None = None
    compared: tuple[str, Any, Any] | None = None  # what it is, the right value, the given one
    detail: str = ""
    line: int = 0
    printed: str = ""
    clue: Mistake | None = None  # what the driver saw in how the code ran

    @property
    def mistake(self) -> Mistake:
        return self.suspects[0]


def judge(
    exercise: Exercise, cases: Sequence[Case], reports: Sequence[Report]
) -> tuple[float, list[Finding]]:
    """A mark from 0 to 1, and each mistake with its smallest case. Cases with no report earn 0."""
    credits, failures, earlier = [0.0] * len(cases), list[Finding](), list[str]()
    for place, (case, report) in enumerate(zip(cases, reports)):
        try:
            credits[place], failure = _judge_case(exercise, case, report)
            if failure:
                line, printed = int(report.get("line", 0)), str(report.get("printed", ""))
                failure = replace(failure, line=line, printed=printed)
        except (KeyError, TypeError, ValueError, OverflowError, RecursionError):
            # The report came from the student's process, so it may be anything.
            credits[place], failure = 0.0, Finding([m.TROUBLES["crash"]])
        if failure and not case.stage:
            failures.append(failure)
        elif failure:
            earlier.append(case.stage)
    own = [(case, credit) for case, credit in zip(cases, credits) if not case.stage]
    cap = exercise.cap if any(credit < 1 and not case.minor for case, credit in own) else 1
    score = min(cap, sum(credit for _, credit in own) / len(own))
    if failures and earlier:
        return score, [Finding([m.EARLIER_STAGE], detail=f"{earlier[0]} fails its checks.")]
    return score, _diagnose(failures, exercise.secret, cases[0]) if failures else []


def _judge_case(exercise: Exercise, case: Case, report: Report) -> tuple[float, Finding | None]:
    seen = m.BY_NAME[report["mistake"]] if report.get("mistake") else None
    if "trouble" in report:
        # An error while the file loads is no evidence about any case.
        loading = report.get("last") and report["trouble"] not in ("time", "memory", "crash")
        mistake, detail = seen or m.TROUBLES[report["trouble"]], str(report["detail"])
        if mistake == m.TROUBLES["error"] and not loading:
            known = [_ERRORS[key] for key in _ERRORS if re.search(key, detail[:2000], re.DOTALL)]
            mistake = exercise.errors.get(report["error"]) or [*known, mistake][0]
        elif mistake == m.TROUBLES["error"] and not re.match("Import|ModuleNot", report["error"]):
            mistake = m.TROUBLES["loading"]
        return 0, Finding([mistake], None if loading else case, detail=detail)

    credit, failure = _judge_value(exercise, case, plain.decode(report["value"]))
    if report["after"] != plain.encode(dict(case.inputs)):
        after = plain.decode(report["after"])
        for name, before in case.inputs.items():
            if isinstance(after, dict) and not same(after[name], before, 1e-9):
                changed = (f"{name} after the call", before, after[name])
                return credit * IN_PLACE_SHARE, Finding([m.IN_PLACE], case, changed)
    return credit, failure and replace(failure, clue=seen)


def _judge_value(exercise: Exercise, case: Case, given: Any) -> tuple[float, Finding | None]:
    names, tolerance = exercise.parts or ["Result"], exercise.tolerance

    def parts(value: Any) -> Any:
        return value if exercise.parts else [value]

    if exercise.parts and not has_items(given, len(names)):
        mistake = m.NO_RESULT if given is None else m.WRONG_FORM
        return 0, Finding([mistake], case, (f"({', '.join(names)})", tuple(case.expected), given))
    pairs = enumerate(zip(parts(given), parts(case.expected)))
    failed = [(i, mine, right) for i, (mine, right) in pairs if not same(mine, right, tolerance)]
    if not failed:
        return 1, None
    i, mine, right = failed[0]
    wrong = [(mistake, parts(value)[i]) for mistake, value in case.wrong]
    known = [mistake for mistake, value in wrong if same(mine, value, tolerance)]
    seen = symptoms(mine, right, tolerance)
    if exercise.secret:  # symptoms would hint at the answer
        seen = [m.WRONG_FORM] * (isinstance(right, float) and not isinstance(mine, float))
    elif not known and not seen:  # a known mistake, with a wrong sign or factor on top
        known = [mistake for mistake, value in wrong if proportional(mine, value, tolerance, 3)]
        known = [mistake for mistake in known if mistake != m.UPSTREAM_IGNORED]  # a clue tells
    return 1 - len(failed) / len(names), Finding(known + seen, case, (names[i], right, mine))


def _diagnose(failures: list[Finding], separate: bool, simplest: Case) -> list[Finding]:
    """Few mistakes that together explain the failures, each with the first case that shows it.

    If the cases are `separate` questions, one is no evidence about another.
    """
    votes = Counter(suspect for failure in failures for suspect in dict.fromkeys(failure.suspects))
    values = [failure.case for failure in failures if failure.case and failure.compared]

    def is_sure(mistake: Mistake) -> bool:
        listed = sum(mistake in dict(case.wrong) for case in values)
        return separate or 2 * votes[mistake] > (listed or len(values) * (mistake in _BY_CHANCE))

    def likeliest(failure: Finding) -> Mistake:
        sure = list(filter(is_sure, failure.suspects)) if failure.compared else failure.suspects
        return max(sure, key=lambda one: (one not in _VAGUE, votes[one]), default=m.WRONG_VALUE)

    first, best = failures[0], likeliest(failures[0])
    clue = first.clue if all(f.clue == first.clue for f in failures if f.compared) else None
    probes = first.case and first.case.probes
    says_more = best == m.WRONG_VALUE or (best == m.WRONG_FACTOR and clue in _ABOUT_G)
    if clue and says_more and not probes:
        best = clue
    # On the simplest case, an error or a wrong shape may have nothing to do with what it probes.
    if probes and best in _VAGUE and (first.case is not simplest or best in _OF_VALUES):
        best = probes
    found = {best: first}
    # After the first finding, a vague one is nearly always the same mistake on a harder case.
    for failure in failures[1:]:
        if found.keys().isdisjoint(failure.suspects) and likeliest(failure) not in _VAGUE:
            found[likeliest(failure)] = failure
    return [replace(failure, suspects=[mistake]) for mistake, failure in found.items()]
