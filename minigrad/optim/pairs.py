"""Checking that each gradient is paired with the right variable, before anything is changed."""

from collections.abc import Container, Iterable, Mapping
from operator import length_hint
from typing import Any

from minigrad.engine import nested
from minigrad.engine.tensor import Tensor
from minigrad.engine.variable import Variable
from minigrad.errors import MinigradError
from minigrad.errors import training as mistakes
from minigrad.guards import sites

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


def as_lists(grads: Any, variables: Any, built: list[Tensor]) -> tuple[list[Any], list[Any]]:
    """The arguments of `apply`, as two lists."""
    if isinstance(grads, Mapping) and isinstance(variables, Mapping):
        grads = nested.like(dict.fromkeys(variables, 0), grads)
    gradients = as_list(grads, "gradients")
    first = gradients[0] if gradients else None
    is_pair = type(first) is tuple and len(first) == 2 and isinstance(first[1], Tensor)
    if is_pair or type(grads) is zip:
        raise mistakes.pairs_to_apply()
    if variables is None and not built:
        raise mistakes.not_built("apply(grads)")
    return gradients, built if variables is None else as_list(variables, "variables")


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
    return thing._is_source or isinstance(thing, Variable)


def _was_source(thing: Any) -> bool:
    return _is_variable(thing) and thing._book is not None and bool(thing._book.returned[0])


def check_variables(variables: list[Any]) -> None:
    """Each must be a leaf that can have a gradient, and appear once."""
    seen: set[Tensor] = set()
    for variable in variables:
        if not _is_variable(variable) or variable.dtype.kind != "f":
            raise mistakes.not_a_parameter(variable)
        if variable in seen:
            raise mistakes.twice(variable)
        seen.add(variable)


def matched(gradients: list[Any], variables: list[Any], known: dict[Tensor, Any]) -> list[Pair]:
    """The pairs that have a gradient. `known` is empty if the optimizer is not built yet."""
    if len(gradients) != len(variables):
        raise mistakes.unequal_lengths(len(gradients), len(variables))
    try:
        usual = len(known.keys() & variables) == len(variables)
    except TypeError:  # arrays are not hashable, and not variables
        usual = False
    if not usual:
        _check_strangers(gradients, variables, known)

    pairs = []
    for variable, gradient in zip(variables, gradients):
        if gradient is None:
            continue
        if not (isinstance(gradient, Tensor) and (of := gradient._grad_of) and of() is variable):
            gradient = _fitting(gradient, variable, variables, known)
        pairs.append((variable, gradient))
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


def _check_strangers(gradients: list[Any], variables: list[Any], known: dict[Tensor, Any]) -> None:
    for gradient, variable in zip(gradients, variables):
        if _is_variable(gradient) and not _is_variable(variable):
            raise mistakes.swapped()
        if _was_source(gradient) and not _was_source(variable):
            raise mistakes.swapped()
    check_variables(variables)
    for variable in variables:
        if known and variable not in known:
            raise mistakes.unknown_variable(variable)


def wasted(pair: Pair) -> bool:
    """Whether `zero_grad` has just turned this gradient into zeros, before anything used it."""
    return (book := pair[0]._book) is not None and not book.entries and book.wasted


def why_no_gradients(variables: list[Tensor]) -> MinigradError:
    """The error for a `step()` that has nothing to step with."""
    if not variables:
        return mistakes.not_built("step()")
    ledgers = [variable._book for variable in variables if variable._book]
    for book in ledgers:
        if book.wasted:
            return mistakes.cleared_before_step(sites.describe(book.cleared))
    return mistakes.no_grad_to_step(taped=any(book.returned[0] for book in ledgers))
