"""The picture of a class: what it misunderstood, and how far it got with each exercise."""

import io
from collections import Counter
from textwrap import shorten

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from minigrad.classroom import mistakes
from minigrad.classroom.feedback import Result
from minigrad.classroom.reports import Class, Tally, misconceptions

FORMATS = (".png", ".svg", ".pdf")
MOST_BARS = 15
COLOURS = {
    "right": "#0072b2",
    "partly right": "#9ccbea",
    "wrong": "#d55e00",
    "did not run": "#555555",
    "not attempted": "#dddddd",
}
_ABSENT = {mistakes.TROUBLES["not started"], mistakes.TROUBLES["missing"]}


def picture(results: Class, suffix: str = ".png") -> bytes:
    """The chart as a file. It holds no student's name, so it can be shown to the class."""
    with rc_context({"text.parse_math": False, "text.usetex": False, "svg.fonttype": "none"}):
        tallies, columns = misconceptions(results), list(zip(*results.values()))
        rows = max(len(columns) * 0.26, min(len(tallies), MOST_BARS) * 0.48)
        figure = Figure(figsize=(13, 1.7 + rows), layout="constrained")
        left, right = figure.subplots(1, 2, width_ratios=[5, 4])
        _misconceptions(left, tallies)
        _outcomes(right, columns)
        figure.legend(loc="outside lower right", ncols=len(COLOURS), frameon=False)
        for axes in (left, right):
            axes.set_xlabel(f"Students, of {len(results)}")
            axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
            axes.spines[["top", "right"]].set_visible(False)
            axes.tick_params(axis="y", length=0)
        file = io.BytesIO()
        figure.savefig(file, format=suffix.lower().lstrip("."), dpi=120)
    return file.getvalue()


def _misconceptions(axes: Axes, tallies: list[Tally]) -> None:
    shown = tallies[:MOST_BARS]
    cut = f": the commonest {len(shown)} of {len(tallies)}" if shown != tallies else ""
    axes.set_title(f"Misconceptions{cut}", loc="left", fontweight="bold")
    counts = [tally.students for tally in shown]
    axes.bar_label(axes.barh(range(len(shown)), counts, 0.4, color=COLOURS["wrong"]), padding=3)
    axes.set_yticks(range(len(shown)), [shorten(tally.label, 50) for tally in shown])
    for row, tally in enumerate(shown):
        more = f" and {len(tally.exercises) - 2} more" if len(tally.exercises) > 2 else ""
        where = f" in {', '.join(tally.exercises[:2])}{more}"
        axes.text(0, row + 0.25, where, va="top", fontsize=8, color="#555555")
    axes.set_ylim(max(len(shown), 1) - 0.3, -0.5)
    axes.set_xlim(0, 1.1 * max(counts, default=1))
    if not shown:
        axes.text(0.5, 0.5, "None was found.", ha="center", transform=axes.transAxes)


def _outcome(result: Result) -> str:
    if result.score:
        return "right" if result else "partly right"
    mistake = result.findings[0].mistake
    if mistake in _ABSENT:
        return "not attempted"
    return "did not run" if mistake in mistakes.TROUBLES.values() else "wrong"


def _outcomes(axes: Axes, columns: list[tuple[Result, ...]]) -> None:
    axes.set_title("Exercises", loc="left", fontweight="bold")
    names = [column[0].exercise.name for column in columns]
    counts = [Counter(map(_outcome, column)) for column in columns]
    starts = [0] * len(columns)
    for outcome, colour in COLOURS.items():
        widths = [count[outcome] for count in counts]
        axes.barh(names, widths, 0.75, left=starts, color=colour, label=outcome)
        starts = [start + width for start, width in zip(starts, widths)]
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.set_xlim(0, len(columns[0]))
