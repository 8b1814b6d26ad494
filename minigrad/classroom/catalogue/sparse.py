"""Exercises on row lookups, where the trap is always a row that appears twice."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.random import Generator

import minigrad as mg
from minigrad.classroom import drivers
from minigrad.classroom import mistakes as m
from minigrad.classroom.cases import numbers, rule_case
from minigrad.classroom.catalogue.rules import rule
from minigrad.classroom.catalogue.texts import exercise
from minigrad.classroom.exercise import Case, Mistake
from minigrad.optim import clipping


def _repeating(rng: Generator, count: int, rows: int) -> Any:
    """Row numbers, of which at least two are the same."""
    ids = rng.integers(rows, size=count - 1)
    return rng.permutation(np.append(ids, ids[0]))


def _badly_merged(indices: Any, values: Any, right: Any) -> list[tuple[Mistake, Any]]:
    """The dense gradients that come of mishandling repeated rows."""
    last, first = np.zeros_like(right), np.zeros_like(right)
    last[indices], first[indices[::-1]] = values, values[::-1]
    uses = np.bincount(indices % len(right), minlength=len(right)).clip(1)[:, None]
    return [(m.ROWS_OVERWRITTEN, last), (m.ROWS_OVERWRITTEN, first), (m.AVERAGED, right / uses)]


@rule()
def rule_gather(rng: Generator) -> Iterator[Case]:
    def case(ids: Any, rows: int, width: int, probes: Mistake | None = None) -> Case:
        def wrong(g: Any, right: Any) -> list[Any]:
            known = [(m.NOT_FROM_ZERO, right + start) for start in (table, 1)]
            known += [(m.LOOKED_UP_AGAIN, g[ids])] if ids.max() < len(g) else []
            return [] if probes else known + _badly_merged(ids, g, right)

        table = numbers(rng, rows, width)
        return rule_case(rng, mg.gather, {"table": table}, {"indices": ids}, wrong, probes)

    yield case(np.array([1, 1]), 3, 1)
    for count, rows, width in [(3, 4, 2), (5, 4, 2), (7, 5, 3)]:
        yield case(_repeating(rng, count, rows), rows, width)
    yield case(np.array([1, 0, 1, 1]), 4, 2)
    yield case(np.array([2, -1, 0]), 3, 2, m.NEGATIVE_INDEX)


@exercise(parts=["rows", "slices"])
def build_merge_rows(rng: Generator) -> Iterator[Case]:
    def case(indices: Any, rows: int, width: int, probes: Mistake | None = None) -> Case:
        values = numbers(rng, len(indices), width)
        merged = mg.IndexedSlices(values, indices, (rows, width)).coalesce()
        kept, dense = merged.indices.numpy(), merged.to_dense().numpy()
        spoiled = _badly_merged(indices, values, dense)
        wrong: list[Any] = [(mistake, (kept, table[kept])) for mistake, table in spoiled]
        if probes is None:
            orders = [*dict.fromkeys(indices)], [*{*indices}], kept[::-1]
            wrong += [(m.NOT_MERGED, (ids, dense[ids])) for ids in (indices, np.sort(indices))]
            wrong += [(m.NOT_SORTED, (order, dense[order])) for order in orders]
            wrong.append((m.MADE_DENSE, (np.arange(rows), dense)))
        inputs = {"indices": indices, "values": values, "row_count": rows}
        return Case(inputs, (kept, dense[kept]), wrong, probes)

    yield case(_repeating(rng, 2, 3), 3, 1)
    yield case(np.array([3, 1, 3]), 4, 2)
    yield case(np.array([8, 0, 8, 1, 8]), 9, 2)
    yield case(_repeating(rng, 8, 50), 50, 2)
    yield case(np.array([2, -1, 0]), 3, 2, m.NEGATIVE_INDEX)
    cancelling = {"indices": np.array([1, 1]), "values": np.array([[2.0], [-2.0]]), "row_count": 2}
    yield Case(cancelling, (np.ones(1), np.zeros((1, 1))), probes=m.ZERO_ROW)


@exercise(driver=drivers.sparse)
def repair_clipping(rng: Generator) -> Iterator[Case]:
    def case(indices: Any, values: Any, limit: float) -> Case:
        gradient = mg.IndexedSlices(values, indices, (indices.max() + 1, values.shape[1]))
        dense, norm = gradient.to_dense().numpy(), np.linalg.norm
        by_row = norm(dense, axis=1, keepdims=True).clip(limit)
        others = norm(dense) ** 2, abs(dense).sum(), abs(dense).max(), norm(dense, 2), by_row
        wrong = [
            (m.CLIPPED_UNMERGED, dense * limit / norm(values)),
            (m.SCALED_UP, dense * limit / norm(dense)),
            (m.NOT_CLIPPED, dense),
            *[(m.WRONG_NORM, dense * limit / size) for size in (*others, norm(dense.sum(0)))],
            (m.WRONG_NORM, dense.clip(-limit, limit)),
        ]
        for mistake, merged in _badly_merged(indices, values, dense):
            wrong.append((mistake, dense * limit / max(norm(merged), limit)))
        right = clipping.by_norm([gradient], limit)[0].numpy()
        return Case({"indices": indices, "values": values, "limit": limit}, right, wrong)

    # Slices of one sign add up to more than their stored norm suggests.
    for indices, limit in [([0, 1, 0], 0.8), ([2, 0, 2, 1], 1.5), ([3, 1, 1, 0, 3], 0.5)]:
        yield case(np.array(indices), numbers(rng, len(indices), 2, positive=True) + 1, limit)
    # These nearly cancel, so the true norm is just within the limit, and then just over it.
    row = numbers(rng, 2, positive=True) + 1
    for limit in (0.43, 0.42):
        yield case(np.array([1, 1]), np.array([row, 0.3 - row]), limit)
