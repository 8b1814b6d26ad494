"""Lists, tuples and dicts of tensors, nested to any depth: take them apart and put them back."""

from collections.abc import Callable, Iterable, Iterator, Mapping, ValuesView
from itertools import repeat
from typing import Any

import numpy as np

from minigrad.core.tensor import Tensor, make
from minigrad.errors import recording as mistakes
from minigrad.ops.dispatch import real_array
from minigrad.ops.reductions import SPREAD

_SEQUENCES = (list, tuple)


def reusable(tree: Any) -> Any:
    """`tree`, as a list if it is something like a generator, which can be read only once."""
    return list(tree) if isinstance(tree, Iterator | ValuesView) else tree


def leaves(tree: Any) -> list[Any]:
    if isinstance(tree, _SEQUENCES):
        return [leaf for branch in tree for leaf in leaves(branch)]
    return leaves(list(tree.values())) if isinstance(tree, Mapping) else [tree]


def with_tensors(tree: Any, role: str) -> tuple[Any, list[Any]]:
    """`reusable(tree)` and its leaves, each of which must be a tensor. A flat list is its own."""
    if type(tree) is list and all(map(isinstance, tree, repeat(Tensor))):
        return tree, tree
    tree = reusable(tree)
    found = leaves(tree)
    for leaf in found:
        if not isinstance(leaf, Tensor):
            raise mistakes.not_a_tensor(role, leaf)
    return tree, found


def tensors(tree: Any, role: str) -> list[Any]:
    return with_tensors(tree, role)[1]


def with_upstreams(targets: Any, upstreams: Any, role: str) -> list[tuple[Any, Any]]:
    """The tensors that a pass starts from, each with its upstream gradient or None."""
    if upstreams is None and isinstance(targets, Tensor):
        return [(targets, None)]
    targets, flat = with_tensors(targets, role)
    return [(x, fitted_upstream(given, x)) for x, given in zip(flat, like(targets, upstreams))]


def fitted_upstream(given: Any, target: Any) -> Any:
    """An upstream gradient as a tensor of its target's shape and dtype. None stays None."""
    if given is None:
        return None
    given = real_array(given)
    if given.ndim and given.shape != target.shape:
        raise mistakes.gradient_shape("The upstream gradient has", given.shape, target.shape)
    seed = SPREAD(given.astype(target.dtype), target.shape)
    return seed if isinstance(seed, Tensor) else make(target._dense, seed)


def rebuild(tree: Any, new_leaves: Iterable[Any]) -> Any:
    """The nesting of `tree` around other leaves."""
    take = iter(new_leaves).__next__
    return mapped(lambda _: take(), tree)


def mapped(function: Callable[[Any], Any], tree: Any) -> Any:
    """The nesting of `tree` around what `function` makes of each leaf."""
    if isinstance(tree, _SEQUENCES):
        items = [mapped(function, part) for part in tree]
        if isinstance(tree, list):
            return items
        return type(tree)(*items) if hasattr(tree, "_fields") else tuple(items)
    if isinstance(tree, Mapping):
        return {key: mapped(function, branch) for key, branch in tree.items()}
    return function(tree)


def like(tree: Any, other: Any) -> list[Any]:
    """What `other` holds at the place of each leaf of `tree`. None stands for all None."""
    if other is None:
        return [None] * len(leaves(tree))
    if isinstance(tree, Mapping):
        if not isinstance(other, Mapping):
            return like(list(tree.values()), other)
        if other.keys() != tree.keys():
            raise mistakes.nesting(list(tree), list(other))
        return like(list(tree.values()), [other[key] for key in tree])
    if isinstance(tree, _SEQUENCES):
        other = other if isinstance(other, _SEQUENCES) else [other]
        if len(other) != len(tree):
            raise mistakes.seed_count(len(other), len(tree))
        return [leaf for pair in zip(tree, other) for leaf in like(*pair)]
    # One tensor's partner may come in a list of one, as both frameworks allow.
    boxed = isinstance(other, _SEQUENCES) and len(other) == 1
    return [other[0] if boxed and getattr(other[0], "shape", None) == np.shape(tree) else other]
