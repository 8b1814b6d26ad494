"""The quick ways with rows, against NumPy's plain ones, on each side of every size limit."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from minigrad.ops.rows import add_rows, merge_rows, put_rows

every_size = pytest.mark.parametrize(
    ("count", "row"),
    [(0, (4,)), (1, ()), (50, (0,)), (50, (3,)), (5000, ()), (900, (33,)), (900, (8, 8))],
    ids=str,
)
every_dtype = pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])


def skewed(count, row, dtype, limit):
    rng = np.random.default_rng(0)
    ids = np.minimum(rng.zipf(1.3, count), limit) * 7 % limit
    return ids, rng.normal(size=(count, *row)).astype(dtype)


@every_size
@every_dtype
@pytest.mark.parametrize("limit", [20, 3000])
def test_adding_and_merging_give_the_bits_of_adding_first_to_last(count, row, dtype, limit):
    ids, rows = skewed(count, row, dtype, limit)
    expected = np.zeros((limit, *row), np.promote_types(dtype, np.float32))
    np.add.at(expected, ids, rows)
    expected, table = expected.astype(dtype), np.zeros(expected.shape, dtype)
    add_rows(table, ids - limit * (ids % 2), rows)  # some count from the end
    assert_array_equal(table, expected)

    distinct, sums = merge_rows(ids, np.asfortranarray(rows), limit)
    assert_array_equal(distinct, np.unique(ids))
    assert_array_equal(sums, expected[distinct], strict=True)


def test_ids_too_large_to_share_an_integer_with_their_places():
    ids = np.array([2**62, 5, 2**62])
    distinct, sums = merge_rows(ids, np.array([1.0, 2.0, 4.0]), 2**62 + 1)
    assert (distinct.tolist(), sums.tolist()) == ([5, 2**62], [2.0, 5.0])


@every_size
@every_dtype
@pytest.mark.parametrize("order", "CF")
def test_putting(count, row, dtype, order):
    ids, rows = np.arange(count)[::-1] * 2, skewed(count, row, dtype, 9)[1]
    expected, table = (np.ones((2 * count, *row), dtype, order) for _ in range(2))
    expected[ids] = rows
    put_rows(table, ids, rows)
    assert_array_equal(table, expected)
