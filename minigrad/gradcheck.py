"""Checking gradients against central differences, the slope measured by nudging each input."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from minigrad.calculus import returned_tensors
from minigrad.engine import nested
from minigrad.engine.modes import recording
from minigrad.engine.tape import GradientTape
from minigrad.engine.tensor import Tensor, wrap
from minigrad.errors import calculus as mistakes
from minigrad.errors.values import bad_value


def gradcheck(
    function: Callable[..., Any],
    *inputs: Any,
    eps: float = 1e-6,
    rtol: float = 1e-4,
    atol: float = 1e-6,
    seed: int = 0,
    raise_exception: bool = True,
) -> bool:
    """Return True if `function`'s gradients are right, or raise and name the worst element.

    The upstream gradient is random, so a rule that ignores it cannot pass. The check runs in
    float64 whatever the inputs are, and leaves them and their `.grad` as they were.

    >>> import numpy as np, minigrad as mg
    >>> mg.gradcheck(lambda x, y: np.tanh(x) @ y, np.ones((2, 3)), np.arange(3.0))
    True

    Args:
        function: Takes the inputs, and returns a tensor or a list or dict of tensors.
        inputs: Its arguments, one by one or as one tuple. Those that are floats, or lists or
            dicts of floats, are checked. Integers, such as labels, are passed on as they are.
        eps: The size of each nudge.
        rtol: The allowed difference, relative to the measured slope.
        atol: The allowed difference near zero.
        seed: Chooses the upstream gradients.
        raise_exception: If False, a wrong gradient returns False.
    """
    if not eps > 0:
        raise bad_value("eps", eps, "above 0")
    if len(inputs) == 1 and type(inputs[0]) is tuple:
        inputs = inputs[0]
    inputs = tuple(map(_as_array, inputs))
    given = nested.leaves(inputs)
    leaves = [_source(x) if _is_float(x) else x for x in given]
    sources = list(dict.fromkeys(x for x, old in zip(leaves, given) if _is_float(old)))
    if not sources:
        raise mistakes.nothing_to_check()

    def outputs() -> list[Tensor]:
        copies = [x.copy() if _is_float(x) else x for x in leaves]
        return returned_tensors(function(*nested.rebuild(inputs, copies)))

    # The function may take gradients itself, in either style.
    with _in_float64(sources), recording(True, ()):
        with GradientTape(persistent=True) as tape:
            tape.watch(sources)
            targets = [output.copy() for output in outputs()]
        rng = np.random.default_rng(seed)
        upstreams = [rng.uniform(0.5, 1.5, y.shape) * rng.choice([-1, 1], y.shape) for y in targets]
        # Each upstream element is tried with both signs, which catches a rule such as abs(g).
        gradients = tape.gradient(targets, sources, upstreams, "zero")
        opposites = tape.gradient(targets, sources, [-u for u in upstreams], "zero")
        if any(y.dtype == np.float32 for y in targets):  # it casts, so small nudges would vanish
            eps, rtol, atol = max(eps, 1e-2), max(rtol, 1e-2), max(atol, 1e-3)

        def weighted() -> Any:
            return np.concatenate([np.ravel(y._value * u) for y, u in zip(outputs(), upstreams)])

        if not np.array_equal(weighted(), weighted(), equal_nan=True):
            raise mistakes.not_repeatable()
        rounding = 4 * np.finfo(float).eps * np.abs(weighted()).max(initial=0) / eps
        worst, wrong, total = None, 0, 0
        for source, gradient, opposite in zip(sources, gradients, opposites):
            measured = _central_differences(weighted, source, eps)
            one, other = gradient.numpy(), -opposite.numpy()
            with np.errstate(all="ignore"):
                computed = np.where(abs(other - measured) > abs(one - measured), other, one)
                excess = abs(computed - measured) / (atol + rounding + rtol * abs(measured))
            excess = np.nan_to_num(excess, nan=np.inf)
            wrong, total = wrong + int((excess > 1).sum()), total + excess.size
            if excess.size and excess.max() > (worst[0] if worst else 1):
                at = tuple(map(int, np.unravel_index(excess.argmax(), excess.shape)))
                number = next(n for n, x in enumerate(leaves) if x is source)
                worst = (excess[at], number, at, source._value[at], computed[at], measured[at])
    if worst and raise_exception:
        raise mistakes.gradient_wrong(*worst[1:], wrong=wrong, total=total)
    return worst is None


def _as_array(argument: Any) -> Any:
    """A list of plain numbers means an array."""
    plain = isinstance(argument, list) and all(
        isinstance(x, int | float) for x in nested.leaves(argument)
    )
    return np.array(argument) if plain else argument


def _is_float(x: Any) -> bool:
    if isinstance(x, Tensor | np.ndarray | np.generic):
        return bool(x.dtype.kind == "f")
    return isinstance(x, float)


def _source(x: Any) -> Tensor:
    """A parameter stands for itself, since the function may reach it through its model."""
    if isinstance(x, Tensor):
        return x if x._record is None and x._is_source else wrap(x._value)
    return Tensor(x)


@contextmanager
def _in_float64(sources: list[Tensor]) -> Iterator[None]:
    originals = [source._value for source in sources]
    try:
        for source in sources:
            source._value = source._value.astype(np.float64)
        yield
    finally:
        for source, original in zip(sources, originals):
            source._value = original


def _central_differences(weighted: Callable[[], Any], source: Tensor, eps: float) -> Any:
    centre, slopes = source._value, np.empty(source.shape)
    for at in np.ndindex(source.shape):
        ends = []
        for nudge in (eps, -eps):
            source._value = np.array(centre)
            source._value[at] += nudge
            ends.append((source._value[at], weighted()))
        (right, above), (left, below) = ends
        slopes[at] = (above - below).sum() / (right - left)
    source._value = centre
    return slopes
