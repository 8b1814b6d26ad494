"""Checking that each gradient is paired with the right variable, before anything is changed."""

from collections.abc import Container, Iterable
from operator import length_hint
from typing import Any

from minigrad.engine import sites
from minigrad.engine.tensor import Tensor
from minigrad.engine.variable import Variable
from minigrad.errors import MinigradError
from minigrad.errors import training as mistakes

Pair = tuple[Tensor, Tensor]
"""A variable and its gradient."""


def as_list(things: Any, what: str) -> list[Any]:
    if type(things) is list:
        return things.copy()
    if isinstance(things, Tensor):
        raise mistakes.bare_tensor(what)
    if isinstance(things, set | frozenset):
        raise mistakes.unordered(what)
    if not isinstance(things, Iterable):
        raise mistakes.not_a_parameter(things)
    return list(things.values() if isinstance(things, dict) else things)


def is_pair(thing: tuple[Any, ...]) -> bool:
    return len(thing) == 2 and isinstance(thing[1], Tensor)


def unzip(pairs: Any) -> tuple[list[Any], list[Any]]:
    """`zip(*pairs)`, with an error for each way that it goes wrong."""
    if type(pairs) is zip:
        # A zip stops silently at the shorter list, but will show us its two iterators.
        sides: Any = pairs.__reduce__()[1]
        if len(sides) == 2 and sides[0] is not sides[1]:
            lengths = length_hint(sides[0], -1), length_hint(sides[1], -1)
            if lengths[0] == lengths[1] > 0:
                return list(sides[0]), list(sides[1])
            if lengths[0] != lengths[1] and -1 not in lengths:
                raise mistakes.unequal_lengths(*lengths)
    pairs = as_list(pairs, "(gradient, variable) pairs")
    if not pairs:
        raise mistakes.exhausted()
    for pair in pairs:
        if not isinstance(pair, tuple | list) or len(pair) != 2:
            raise mistakes.not_pairs()
    return [pair[0] for pair in pairs], [pair[1] for pair in pairs]


def _is_variable(thing: Any) -> bool:
    if not isinstance(thing, Tensor) or thing._record is not None:
        return False
    return thing._ledger is not None or isinstance(thing, Variable)


def _was_source(thing: Any) -> bool:
    return _is_variable(thing) and thing._ledger is not None and bool(thing._ledger.returned)


def check_variables(variables: list[Any]) -> None:
    """Each must be a leaf that can have a gradient, and appear once."""
    seen: set[Tensor] = set()
    for variable in variables:
        if not _is_variable(variable) or variable.dtype.kind != "f":
            raise mistakes.not_a_parameter(variable)
        if variable in seen:
            raise mistakes.twice(variable)
        seen.add(variable)


def matched(gradients: list[Any], variables: list[Any], known: dict[Tensor, int]) -> list[Pair]:
    """The pairs that have a gradient. `known` is empty if the optimizer is not built yet."""
    if len(gradients) != len(variables):
        raise mistakes.unequal_lengths(len(gradients), len(variables))
    try:
        usual = len(known.keys() & variables) == len(variables)
    except TypeError:  # arrays are not hashable, and not variables
        usual = False
    if not usual:
        _check_strangers(gradients, variables, known)

    pairs: list[Any] = []
    for variable, gradient in zip(variables, gradients):
        if isinstance(gradient, Tensor) and (owner := gradient._grad_of) and owner() is variable:
            pairs.append((variable, gradient))
        elif gradient is not None:
            pairs.append((variable, _fitting(gradient, variable, variables, known)))
    if not pairs:
        raise mistakes.all_none()
    return pairs


def _fitting(given: Any, variable: Tensor, variables: list[Any], known: Container[Any]) -> Tensor:
    """A gradient that is not marked as this variable's own, if nothing shows it to be wrong."""
    gradient = given if isinstance(given, Tensor) else Tensor(given)
    source = gradient._grad_of and gradient._grad_of()
    misshapen = gradient.shape != variable.shape
    # A gradient from another model is fine: a copy may compute what the original applies.
    if misshapen or (source is not None and source in (known or set(variables))):
        position = [each is variable for each in variables].index(True)
        if misshapen:
            raise mistakes.misaligned_shape(position, gradient.shape, variable)
        raise mistakes.misaligned_source(position, source, variable)
    return gradient


def _check_strangers(gradients: list[Any], variables: list[Any], known: dict[Tensor, int]) -> None:
    for gradient, variable in zip(gradients, variables):
        if _is_variable(gradient) and not _is_variable(variable):
            raise mistakes.swapped()
        if _was_source(gradient) and not _was_source(variable):
            raise mistakes.swapped()
    check_variables(variables)
    for variable in variables:
        if known and variable not in known:
            raise mistakes.unknown_variable(variable)


def all_wasted(pairs: list[Pair]) -> bool:
    """Whether `zero_grad` has just turned all of these unused gradients into zeros."""
    for variable, _ in pairs:
        book = variable._ledger
        if book is None or book.first > book.cleared or not book.wasted:
            return False
    return True


def why_no_gradients(variables: list[Tensor]) -> MinigradError:
    """The error for a `step()` that has nothing to step with."""
    ledgers = [variable._ledger for variable in variables if variable._ledger is not None]
    for book in ledgers:
        if book.wasted:
            return mistakes.cleared_before_step(sites.describe(book.cleared))
    return mistakes.no_grad_to_step(taped=any(book.returned for book in ledgers))
