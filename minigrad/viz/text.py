"""Numbers as short text: small tensors in full, large ones in summary, sparse ones by row."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from minigrad.engine.sparse import IndexedSlices
from minigrad.ops.op import value
from minigrad.ops.unread import is_dropped

MOST_ROWS, MOST_COLUMNS = 6, 6


def printable(name: object, most: int = 48) -> str:
    """A name on one line and of bounded length."""
    text = "".join(letter if letter.isprintable() else " " for letter in str(name))
    return text if len(text) <= most else text[: most // 2] + "…" + text[-most // 2 + 1 :]


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(items: Sequence[Any], most: int = 6) -> str:
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(map(str, items[:most])) + more


def _is_short(x: Any) -> bool:
    """Whether it has so few digits that someone may have typed it."""
    digits = 7 if np.result_type(x).itemsize > 4 else 5
    return bool(type(x)(f"{x:.{digits}g}") == x)


def number(x: Any, digits: int | None = None) -> str:
    """One number. Unless told its digits, a short one is exact, and none passes for a whole one."""
    if isinstance(x, bool | np.bool_):
        return str(x)
    if isinstance(x, int | np.integer) or (abs(x) < 1e6 and float(x).is_integer()):
        return str(int(x))
    if digits is None and _is_short(x):
        digits = 7 if np.result_type(x).itemsize > 4 else 5
    elif digits is None:
        most = min(10, np.finfo(np.result_type(x)).precision + 1)
        digits = next((n for n in range(4, most) if not f"{abs(x):.{n}g}".isdigit()), 4)
    digits = max(digits, len(str(int(abs(x))))) if abs(x) < 1e6 else digits
    return f"{float(x):.{digits}g}".replace("e-0", "e-").replace("e+0", "e").replace("e+", "e")


def _cells(array: Any) -> list[str]:
    """The elements with one count of decimals, so that their points line up."""
    flat = array.ravel()
    if array.dtype.kind != "f":
        return [str(int(x)) for x in flat]
    sizes = np.abs(flat[np.isfinite(flat) & (flat != 0)]).astype(float)
    typed = all(map(_is_short, flat[np.isfinite(flat)]))
    if not (sizes.size and 0.01 <= sizes.max() < 1e5):
        return [number(x, None if typed else 3) for x in flat]
    most = 4 if typed else max(0, 2 - math.floor(math.log10(sizes.max())))
    for places in range(most + 1):
        if np.allclose(sizes.round(places), sizes, rtol=1e-7, atol=0):
            return [f"{x + 0:.{places}f}" for x in flat]
    if typed:
        return [number(x) for x in flat]
    # However large its neighbours, each keeps two digits.
    return [number(x, 2) if 0 < abs(x) < 10 ** (1 - most) else f"{x + 0:.{most}f}" for x in flat]


def _grid(matrix: Any) -> list[str]:
    cells, width = _cells(matrix), matrix.shape[1]
    widths = [max(map(len, cells[column::width])) for column in range(width)]
    return [
        " ".join(map(str.rjust, cells[start : start + width], widths))
        for start in range(0, len(cells), width)
    ]


def shape(x: Any) -> str:
    """`4×3` for a matrix, `(3,)` for a vector, and nothing for a lone number."""
    lengths = getattr(x, "shape", ())
    return str(lengths) if len(lengths) == 1 else "×".join(map(str, lengths))


def is_small(x: Any) -> bool:
    """Whether every element is shown."""
    if isinstance(x, IndexedSlices) or not np.size(x) or is_dropped(x):
        return False
    columns = np.shape(x)[-1] if np.ndim(x) else 1
    return bool(columns <= MOST_COLUMNS and np.size(x) // columns <= MOST_ROWS)


def norm(x: Any) -> float:
    array = value(x.coalesce().values if isinstance(x, IndexedSlices) else x)
    with np.errstate(all="ignore"):
        flat = np.asarray(array, float).ravel()
        size = float(np.linalg.norm(flat))  # whose squares may be too large or small to hold
        return size if 1e-150 < size < 1e150 else float(np.hypot.reduce(flat, initial=0))


def _summary(array: Any) -> list[str]:
    if is_dropped(array):
        return ["large, so not kept"]
    if not array.size:
        return ["empty"]
    finite = array[np.isfinite(array)]
    lines = [f"{array.size - finite.size:,} nan or inf"] if finite.size < array.size else []
    if finite.size:
        with np.errstate(all="ignore"):
            facts = {"min": finite.min(), "mean": finite.mean(dtype=float), "max": finite.max()}
        shown = {name: number(x + 0, 3) for name, x in facts.items()}
        if 0 < abs(facts["mean"]) < 1e-15 * float(facts["max"]):  # all that rounding leaves of 0
            shown["mean"] = "≈ 0"
        lines += [f"{name:<4} {x}" for name, x in shown.items()]
    return lines


def lookups(gradient: IndexedSlices) -> dict[int, int]:
    """How often each row that it touches was looked up."""
    rows, counts = np.unique(gradient._joined()[0], return_counts=True)
    return dict(zip(rows.tolist(), counts.tolist()))


def touched(gradient: IndexedSlices, most: int = 3) -> str:
    rows = [f"{row}" + f" (×{n})" * (n > 1) for row, n in lookups(gradient).items()]
    return f"row{'s' * (len(rows) != 1)} {listed(rows, most) or 'none'}"


def _rows(gradient: IndexedSlices) -> list[str]:
    ids, slices = gradient.coalesce()._joined()
    slices = value(slices)
    head = f"{len(ids):,} of {counted(gradient.shape[0], 'row')}"
    if not is_small(slices):
        return [head, touched(gradient), f"norm {number(norm(slices), 3)}"]
    names = [f"row {row}:" for row in ids]
    width = max(map(len, names))
    grid = _grid(slices.reshape(len(ids), -1))
    return [head, *[f"{name:<{width}} {line}" for name, line in zip(names, grid)]]


def block(x: Any) -> list[str]:
    """A value as a few lines of equal length."""
    if isinstance(x, IndexedSlices):
        return padded(_rows(x))
    array = np.asarray(x)
    if not is_small(x):
        return padded(_summary(x))
    return _grid(array.reshape(-1, array.shape[-1])) if array.ndim else [number(array[()])]


def gist(x: Any) -> str:
    """A large value on one line: its norm, its range if it is whole numbers, or its rows."""
    if isinstance(x, IndexedSlices):
        return touched(x, 2)
    if not x.size or is_dropped(x) or not np.isfinite(x).all():
        return _summary(x)[0]
    if x.dtype.kind == "f":
        return f"norm {number(norm(x), 3)}"
    return f"{int(x.min())} to {int(x.max())}"


def padded(lines: Sequence[str], height: int = 0, width: int = 0) -> list[str]:
    width = max([width, *map(len, lines)])
    return [line.ljust(width) for line in [*lines, *[""] * (height - len(lines))]]


def bracketed(x: Any) -> list[str]:
    """`block`, marked off so that it can stand in a formula."""
    lines = block(x)
    if not x.shape:
        return lines
    if not is_small(x) or x.ndim > 2:
        lines = padded([shape(x), *lines])
    if len(lines) == 1:
        return [f"[{lines[0]}]"]
    return [f"⎡{lines[0]}⎤", *[f"⎢{line}⎥" for line in lines[1:-1]], f"⎣{lines[-1]}⎦"]


def brief(x: Any) -> str:
    """A value on one short line."""
    if isinstance(x, IndexedSlices):
        rows = x.coalesce()._joined()[0]
        return f"rows {listed(rows, 4) or 'none'}; norm {number(norm(x))}"
    if not x.ndim:
        return number(x[()])
    if not 0 < x.size <= MOST_COLUMNS:
        return f"norm {number(norm(x))}"
    parts = ", ".join(map(brief, x))
    return f"[{parts}]"


def beside(blocks: Sequence[Sequence[str]]) -> list[str]:
    """Blocks side by side, centred on one line."""
    height = max(map(len, blocks))
    columns = [
        padded([*[""] * ((height - 1) // 2 - (len(b) - 1) // 2), *b], height) for b in blocks
    ]
    return ["".join(parts).rstrip() for parts in zip(*columns)]


def table(rows: Sequence[Sequence[str]]) -> list[str]:
    """Rows of cells, in columns."""
    columns = [padded(column) for column in zip(*rows)]
    return ["  ".join(cells).rstrip() for cells in zip(*columns)]


class Printed:
    """Something whose text is also what a prompt or a notebook shows for it."""

    def __repr__(self) -> str:
        return str(self)
