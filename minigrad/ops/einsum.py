"""`np.einsum`, with no rule of its own: it is diagonals, sums, transposes and matrix products.

Each operand travels with a string that has one letter for each of its axes.
"""

import math
from collections import Counter
from functools import lru_cache
from itertools import combinations
from typing import Any

import numpy as np

from minigrad.errors import values as mistakes
from minigrad.errors.numpy_calls import bad_subscripts
from minigrad.ops.dispatch import asarray, implements
from minigrad.ops.op import Array
from minigrad.ops.products import MATMUL
from minigrad.ops.reductions import SUM
from minigrad.ops.shapes import RESHAPE, TRANSPOSE, arranged
from minigrad.ops.views import diagonal

Shape = tuple[int, ...]
Term = tuple[Array, str]
_LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
_FOR_DOTS = "".join(map(chr, range(0x100, 0x140)))  # letters that users cannot have taken


@lru_cache(maxsize=1024)
def _parse(subscripts: str, shapes: tuple[Shape, ...]) -> tuple[list[str], str, dict[str, int]]:
    """The letters of each input and of the output, with `...` spelled out, and their lengths."""

    def check(holds: bool, problem: str) -> None:
        if not holds:
            raise bad_subscripts(subscripts, shapes, problem)

    left, arrow, output = subscripts.replace(" ", "").partition("->")
    written = left.split(",")
    for term in (*written, output):
        check(set(term.replace("...", "", 1)) <= set(_LETTERS), f"{term!r} is not made of letters")
    check(len(written) == len(shapes), f"it names {len(written)} operands")

    inputs: list[str] = []
    lengths: dict[str, int] = {}
    for term, shape in zip(written, shapes):
        hidden = max(len(shape) - len(term) + 3, 0)
        letters = term.replace("...", _FOR_DOTS[len(_FOR_DOTS) - hidden :])
        check(len(letters) == len(shape), f"{term!r} does not fit the shape {shape}")
        for letter, length in zip(letters, shape):
            known, shown = lengths.get(letter, 1), letter if letter in _LETTERS else "..."
            fits = length == shape[letters.index(letter)] and len({1, known, length}) <= 2
            check(fits, f"{shown} has lengths {known} and {length}")
            lengths[letter] = known if length == 1 else length
        inputs.append(letters)

    dots = "".join(letter for letter in _FOR_DOTS if letter in lengths)
    if not arrow:
        uses = Counter("".join(inputs))
        output = "..." + "".join(letter for letter in _LETTERS if uses[letter] == 1)
    check("..." in output or not dots, "the output needs a '...' as well")
    output = output.replace("...", dots)
    check(len(set(output) & set(lengths)) == len(output), "an output letter is new or repeated")
    return inputs, output, lengths


def _tidied(x: Array, letters: str, lengths: dict[str, int]) -> Term:
    """Take the diagonal for each repeated letter, and drop each axis that is only broadcast."""
    while len(set(letters)) < len(letters):
        letter = max(letters, key=letters.count)
        x = diagonal(x, 0, letters.index(letter), letters.rindex(letter))
        letters = letters.replace(letter, "", 1)[::-1].replace(letter, "", 1)[::-1] + letter
    if 1 in x.shape:
        kept = "".join(c for c, length in zip(letters, x.shape) if length == lengths[c])
        if kept != letters:
            return RESHAPE(x, tuple([lengths[c] for c in kept])), kept
    return x, letters


def _summed(x: Array, letters: str, needed: str) -> Term:
    """Add up over the letters that nothing else needs."""
    axes = tuple([i for i, letter in enumerate(letters) if letter not in needed])
    if not axes:
        return x, letters
    return SUM(x, axes, False), "".join([letter for letter in letters if letter in needed])


def _product(first: Term, second: Term, needed: str, lengths: dict[str, int]) -> Term:
    """Two operands made one: a batch of (rows × inner) matrices times (inner × columns) ones."""
    x, xs = _summed(*first, needed + second[1])
    y, ys = _summed(*second, needed + xs)
    batch = [c for c in xs if c in ys and c in needed]
    inner = [c for c in xs if c in ys and c not in needed]
    rows, columns = [c for c in xs if c not in ys], [c for c in ys if c not in xs]
    result = "".join(batch + rows + columns)

    def grouped(z: Array, zs: str, *groups: Any) -> Array:
        """`z` with one axis for each group of letters."""
        own = [[c for c in group if c in zs] for group in groups]
        shape = tuple([math.prod([lengths[c] for c in group]) for group in own])
        return arranged(z, [zs.index(c) for group in own for c in group], shape)

    if not inner or not (rows or columns):  # matrices this thin are quicker to multiply directly
        order = result + "".join(inner)
        return _summed(grouped(x, xs, *order) * grouped(y, ys, *order), order, result)
    product = MATMUL(grouped(x, xs, *batch, rows, inner), grouped(y, ys, *batch, inner, columns))
    return arranged(product, (), tuple([lengths[c] for c in result])), result


@lru_cache(maxsize=1024)
def _next_pair(terms: tuple[str, ...], output: str, sizes: tuple[Any, ...]) -> tuple[int, int]:
    """The two operands whose product is smallest, among those that share a letter if any do."""
    lengths, uses = dict(sizes), Counter("".join(terms) + output)

    def cost(pair: tuple[int, int]) -> tuple[bool, int]:
        both = terms[pair[0]] + terms[pair[1]]
        kept = {c for c in both if uses[c] > both.count(c)}
        return len(set(both)) == len(both), math.prod([lengths[c] for c in kept])

    return min(combinations(range(len(terms)), 2), key=cost)


def _from_lists(operands: tuple[Any, ...]) -> tuple[Any, ...]:
    """`einsum(a, [0, 1], b, [1, 2], [0, 2])` in the usual form."""

    def spell(axes: Any) -> str:
        if any(axis is not ... and not 0 <= axis < len(_LETTERS) for axis in axes):
            raise mistakes.bad_value("A subscript list", axes, "made of numbers from 0 to 51")
        return "".join("..." if axis is ... else _LETTERS[axis] for axis in axes)

    output = "->" + spell(operands[-1]) if len(operands) % 2 else ""
    return ",".join(map(spell, operands[1::2])) + output, *operands[:-1:2]


@implements(np.einsum)
def einsum(*operands: Any, out: None = None, dtype: Any = None, optimize: Any = False) -> Array:
    """Multiply, and add up over the letters that the output lacks.

    >>> import minigrad as mg
    >>> mg.einsum("ij,j->i", [[1.0, 2.0], [3.0, 4.0]], [1.0, 10.0])
    tensor([21., 43.])
    """
    subscripts, *given = operands if isinstance(operands[0], str) else _from_lists(operands)
    arrays = [asarray(x) for x in given]
    if dtype is None:
        dtype = np.result_type(*[x.dtype for x in arrays])
    arrays = [x if x.dtype == dtype else x.astype(dtype) for x in arrays]
    inputs, output, lengths = _parse(subscripts, tuple([x.shape for x in arrays]))

    terms = [_tidied(x, letters, lengths) for x, letters in zip(arrays, inputs)]
    while len(terms) > 1:
        i, j = 0, 1
        if len(terms) > 2:
            i, j = _next_pair(tuple([t[1] for t in terms]), output, tuple(lengths.items()))
        second, first = terms.pop(j), terms.pop(i)
        needed = output + "".join([letters for _, letters in terms])
        terms.append(_product(first, second, needed, lengths))
    x, letters = _summed(*terms[0], output)
    if letters != output or x is arrays[0]:
        x = TRANSPOSE(x, tuple([letters.index(letter) for letter in output]))
    return x if x.dtype == dtype else x.astype(dtype)  # a sum widens small integers
