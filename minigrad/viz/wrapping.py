"""Breaking a long, thin graph into rows, as text is broken into lines."""

from collections.abc import Mapping, Sequence

from minigrad.viz.graph import Box

ROW_WIDTH = 900  # in points: a row this wide can be read in a notebook and on a slide
SLIDE_WIDTH = 1400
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


def in_one_row(widths: Mapping[Box, float]) -> float:
    """The width of a graph that is not wrapped."""
    return sum(max(widths[box] for box in column) for column in _columns(list(widths)))


def _columns(boxes: Sequence[Box]) -> list[list[Box]]:
    from_end = columns_from_end(boxes)
    columns: list[list[Box]] = [[] for _ in range(max(from_end.values()) + 1)]
    for box in boxes:
        columns[-1 - from_end[box]].append(box)
    return columns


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


def wrapped(widths: Mapping[Box, float], most: int) -> list[list[Box]]:
    """The boxes in rows of about equal width, or all in one row if the graph is not thin."""
    boxes = list(widths)
    columns = _columns(boxes)
    if len(columns) < 2 or max(map(len, columns)) > _THIN:
        return [boxes]
    rows = _filled(columns, widths, most)
    for room in range(most, 0, -20):  # as narrow as it can be without another row
        narrower = _filled(columns, widths, room)
        if len(narrower) > len(rows):
            break
        rows = narrower
    return rows if all(len(carried(row)) <= _THIN for row in rows) else [boxes]
