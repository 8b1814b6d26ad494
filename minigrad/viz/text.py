"""Numbers as short text: small tensors in full, large ones by their norm, sparse ones by row."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from minigrad.engine.sparse import IndexedSlices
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


def _typed_digits(x: Any) -> int | None:
    """The digits that show it exactly, if they are so few that someone may have typed it."""
    digits = 7 if np.result_type(x).itemsize > 4 else 5
    return digits if type(x)(f"{x:.{digits}g}") == x else None


def number(x: Any, digits: int | None = None) -> str:
    """One number. Unless told its digits, a short one is exact, and none passes for a whole one."""
    if isinstance(x, bool | np.bool_):
        return str(x)
    if isinstance(x, int | np.integer) or (abs(x) < 1e6 and float(x).is_integer()):
        return str(int(x))
    most = min(10, np.finfo(np.result_type(x)).precision + 1)
    enough = (n for n in range(4, most) if not f"{abs(x):.{n}g}".isdigit())
    digits = digits or _typed_digits(x) or next(enough, 4)
    digits = max(digits, len(str(int(abs(x))))) if abs(x) < 1e6 else digits
    return f"{float(x):.{digits}g}".replace("e-0", "e-").replace("e+0", "e").replace("e+", "e")


def _cells(array: Any) -> list[str]:
    """The elements with one count of decimals, so that their points line up."""
    flat = array.ravel()
    if array.dtype.kind != "f":
        return [str(int(x)) for x in flat]
    sizes = np.abs(flat[np.isfinite(flat) & (flat != 0)]).astype(float)
    typed = all(map(_typed_digits, flat[np.isfinite(flat)]))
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
    columns = np.reshape(_cells(matrix), matrix.shape).T
    aligned = [np.strings.rjust(cells, max(map(len, cells))) for cells in columns]
    return [" ".join(cells) for cells in zip(*aligned)]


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


@np.errstate(all="ignore")
def norm(x: Any) -> float:
    array = x.coalesce()._joined()[1] if isinstance(x, IndexedSlices) else x
    flat = np.asarray(array, float).ravel()
    size = float(np.linalg.norm(flat))  # whose squares may be too large or small to hold
    return size if 1e-150 < size < 1e150 else float(np.hypot.reduce(flat, initial=0))


def lookups(gradient: IndexedSlices) -> dict[int, int]:
    """How often each row that it touches was looked up."""
    rows, counts = np.unique(gradient._joined()[0], return_counts=True)
    return dict(zip(rows.tolist(), counts.tolist()))


def touched(gradient: IndexedSlices, most: int = 3) -> str:
    rows = [f"{row}" + f" (×{n})" * (n > 1) for row, n in lookups(gradient).items()]
    return f"row{'s' * (len(rows) != 1)} {listed(rows, most) or 'none'}"


def block(x: Any) -> list[str]:
    """A value as a few lines of equal length."""
    if isinstance(x, IndexedSlices):
        ids, slices = x.coalesce()._joined()
        head = f"{len(ids):,} of {counted(x.shape[0], 'row')}"
        if not is_small(slices):
            return padded([head, touched(x), gist(slices)])
        names = [f"row {row}: " for row in ids]
        return padded([head, *beside([names, _grid(slices.reshape(len(ids), -1))])])
    if not is_small(x):
        return [gist(x)]
    return _grid(x.reshape(-1, x.shape[-1])) if x.ndim else [number(x[()])]


def gist(x: Any) -> str:
    """A large value on one line: its norm, its range if it is whole numbers, or its rows."""
    if isinstance(x, IndexedSlices):
        return touched(x, 2)
    if is_dropped(x) or not x.size:
        return "large, so not kept" if x.size else "empty"
    if bad := np.count_nonzero(~np.isfinite(x)):
        return f"{bad:,} nan or inf"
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
        return f"rows {listed(list(lookups(x)), 4) or 'none'}; norm {number(norm(x))}"
    if not x.ndim:
        return number(x[()])
    if not 0 < x.size <= MOST_COLUMNS:
        return f"norm {number(norm(x))}"
    return f"[{', '.join(map(brief, x))}]"


def beside(blocks: Sequence[Sequence[str]]) -> list[str]:
    """Blocks side by side, centred on one line."""
    height = max(map(len, blocks))
    columns = [
        padded([*[""] * ((height - 1) // 2 - (len(b) - 1) // 2), *b], height) for b in blocks
    ]
    return ["".join(parts).rstrip() for parts in zip(*columns)]


def table(rows: Sequence[Sequence[str]], *after: str) -> str:
    """Rows of cells, in columns, and any lines to go after them."""
    columns = [padded(column) for column in zip(*rows)]
    return "\n".join([*["  ".join(cells).rstrip() for cells in zip(*columns)], *after])
