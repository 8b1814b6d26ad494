"""Checking that each gradient is paired with the right variable, before anything is changed."""

from collections.abc import Mapping
from operator import length_hint
from typing import Any

from minigrad.engine import nested
from minigrad.engine.tensor import Tensor
from minigrad.engine.variable import Variable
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
    if not hasattr(things, "__iter__"):
        raise mistakes.not_a_parameter(things)
    return list(things.values() if isinstance(things, dict) else things)


def as_lists(grads: Any, variables: Any, built: Any) -> tuple[list[Any], list[Any]]:
    """The arguments of `apply`, as two lists."""
    if hasattr(variables, "keys") and isinstance(grads, Mapping):
        grads = nested.like(dict.fromkeys(variables, 0), grads)
    gradients = as_list(grads, "gradients")
    first = gradients[0] if gradients else None
    is_pair = type(first) is tuple and len(first) == 2 and isinstance(first[1], Tensor)
    if is_pair or type(grads) is zip:
        raise mistakes.not_pairs()
    if variables is None and not built:
        raise mistakes.not_built("apply(grads)")
    return gradients, as_list([*built] if variables is None else variables, "variables")


def unzip(pairs: Any, *too_many: Any) -> tuple[list[Any], list[Any]]:
    """`zip(*pairs)`, with an error for each way that it goes wrong."""
    if too_many:
        raise mistakes.not_pairs()
    # A zip stops silently at the shorter list. Its pickled form is the only way to see both.
    sides: Any = pairs.__reduce__()[1] if type(pairs) is zip else ()
    if len(sides) == 2 and sides[0] is not sides[1]:
        lengths = length_hint(sides[0], -1), length_hint(sides[1], -1)
        if any(lengths) and -1 not in lengths:
            return list(sides[0]), list(sides[1])
    if not (pairs := as_list(pairs, "(gradient, variable) pairs")):
        raise mistakes.exhausted()
    if not all(isinstance(pair, tuple | list) and len(pair) == 2 for pair in pairs):
        raise mistakes.not_pairs()
    return [pair[0] for pair in pairs], [pair[1] for pair in pairs]


def _is_variable(thing: Any) -> bool:
    is_leaf = isinstance(thing, Tensor) and thing._record is None
    return is_leaf and (thing._is_source or isinstance(thing, Variable))


def _was_source(thing: Any) -> bool:
    return _is_variable(thing) and thing._book is not None and bool(thing._book.returned[0])


def check_variables(variables: list[Any], known: dict[Tensor, int]) -> None:
    """Each must be a leaf that can have a gradient, appear once, and be among any `known`."""
    seen: set[Tensor] = set()
    for variable in variables:
        if not _is_variable(variable) or variable.dtype.kind != "f":
            raise mistakes.not_a_parameter(variable)
        if variable in seen:
            raise mistakes.twice(variable)
        if known and variable not in known:
            raise mistakes.unknown_variable(variable)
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
        for g, w in zip(gradients, variables):
            if any(looks(g) and not looks(w) for looks in (_is_variable, _was_source)):
                raise mistakes.swapped()
        check_variables(variables, known)

    pairs = []
    for position, (w, g) in enumerate(zip(variables, gradients)):
        if g is None:
            continue
        gradient = g if isinstance(g, Tensor) else Tensor(g)
        source = gradient._grad_of and gradient._grad_of()
        # A gradient from another model is fine: a copy may compute what the original applies.
        if source is not w and (gradient.shape != w.shape or source in (known or set(variables))):
            raise mistakes.misaligned(position, w, gradient.shape, source)
        pairs.append((w, gradient))
    if not pairs:
        raise mistakes.all_none(variables)
    return pairs


def wasted(pair: Pair) -> bool:
    """Whether `zero_grad` has just turned this gradient into zeros, before anything used it."""
    return (book := pair[0]._book) is not None and not book.entries and book.wasted


def why_no_gradients(variables: dict[Tensor, int]) -> Any:
    """The error for a `step()` that has nothing to step with."""
    if not variables:
        return mistakes.not_built("step()")
    ledgers = [variable._book for variable in variables if variable._book]
    for book in ledgers:
        if book.wasted:
            return mistakes.cleared_before_step(sites.describe(book.cleared))
    return mistakes.no_grad_to_step(taped=any(book.returned[0] for book in ledgers))
