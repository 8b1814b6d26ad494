"""Breaking a long, thin graph into rows, as text is broken into lines."""

from collections.abc import Mapping, Sequence

from minigrad.viz.graph import Box

_ROW_WIDTH = 900  # in points: a row this wide can be read in a notebook and on a slide
_SLIDE_WIDTH = 1400
_TAG_WIDTH = 60
_THIN = 4  # a graph with more boxes than this in one column is tall enough already


def columns_from_end(boxes: Sequence[Box]) -> dict[Box, int]:
    """The length of the longest road from each box to the target, which is the last box."""
    from_end = dict.fromkeys(boxes, 0)
    for box in reversed(boxes):
        for source in box.inputs:
            from_end[source] = max(from_end[source], from_end[box] + 1)
    return from_end


def carried(row: Sequence[Box]) -> list[Box]:
    """The boxes of earlier rows that this row uses."""
    return list(dict.fromkeys(x for box in row for x in box.inputs if x not in row))


def _filled(columns: list[list[Box]], widths: Mapping[Box, float], room: float) -> list[list[Box]]:
    """Fill each row in turn. A weight or a constant stays with the first op that uses it."""
    rows: list[list[Box]] = [[]]
    used, waiting = 0.0, list[Box]()
    for column in columns:
        ops, width = [box for box in column if box.inputs], max(map(widths.__getitem__, column))
        if rows[-1] and used + width > room:
            rows.append([])
            used = max([_TAG_WIDTH, *map(widths.__getitem__, waiting)])
        rows[-1] += waiting + ops
        used, waiting = used + width, [box for box in column if not box.inputs]
    return rows


def wrapped(widths: Mapping[Box, float], widest: int) -> list[list[Box]]:
    """The boxes in rows of about equal width, or all in one if that fits or they are not thin."""
    from_end = columns_from_end(boxes := list(widths))
    columns = [[x for x in boxes if from_end[x] == n] for n in sorted({*from_end.values()})[::-1]]
    width = sum(max(widths[box] for box in column) for column in columns)
    if width <= widest or len(columns) < 2 or max(map(len, columns)) > _THIN:
        return [boxes]
    is_model = any(box.kind == "folded" for box in boxes)  # which is to fit a slide
    most = _SLIDE_WIDTH if is_model and _filled(columns, widths, _ROW_WIDTH)[3:] else _ROW_WIDTH
    # The narrowest of the ways that take fewest rows.
    rows = min((_filled(columns, widths, room) for room in range(20, most + 1, 20)), key=len)
    return rows if all(len(carried(row)) <= _THIN for row in rows) else [boxes]
