"""Derivatives as functions: give `f`, get `f'`. They nest freely, because each is one tape.

Each takes numbers, arrays or tensors, alone or in lists, tuples and dicts. Given no tensors, it
returns NumPy values, so it can be handed straight to SciPy.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from minigrad.core.passes import gradients
from minigrad.core.reverse import Plan, towards
from minigrad.core.scope import scope
from minigrad.core.tensor import make
from minigrad.engine import nested
from minigrad.engine.autograd import or_zeros
from minigrad.engine.creation import convert_to_tensor
from minigrad.engine.tape import GradientTape, jacobians
from minigrad.engine.tensor import Tensor
from minigrad.errors import calculus as mistakes
from minigrad.guards import exits, threads
from minigrad.guards.nans import guarded_sweep
from minigrad.ops.dispatch import real_array

Function = Callable[..., Any]
Argnums = int | Sequence[int]


class _Run:
    """One call of a function under a tape of its own, ready for any number of reverse passes."""

    def __init__(
        self, function: Function, args: Sequence[Any], kwargs: dict[str, Any], argnums: Argnums
    ) -> None:
        chosen = [argnums] if isinstance(argnums, int) else list(argnums)
        if any(not -len(args) <= n < len(args) for n in chosen):
            raise mistakes.no_such_argument(argnums, len(args))
        if len({n % len(args) for n in chosen}) < len(chosen):
            raise mistakes.argument_twice(argnums)
        trees = tuple(args[n] for n in chosen)
        self.inputs = trees[0] if isinstance(argnums, int) else trees
        given = nested.leaves(trees)
        self.gave_tensors = any(isinstance(x, Tensor) for x in given)
        self.sources = [_own_source(x) for x in given]

        # It is kept, because a tape that is freed lets go of its records.
        self._tape = tape = GradientTape(persistent=True, watch_accessed_variables=False)
        returned: list[Any] = []
        with tape, threads.confined(tape, returned):
            tape.watch(self.sources)
            # The function gets copies, so that it may change its arguments as NumPy code does.
            copies = nested.rebuild(trees, [source.copy() for source in self.sources])
            arguments = list(args)
            for n, copy in zip(chosen, copies):
                arguments[n] = copy
            self.output = function(*arguments, **kwargs)
            returned += nested.leaves(self.output)

        self.plan: Plan = towards({source._node for source in self.sources}, tape._records)
        # Whether an outer derivative, tape or backward() may want to go through our results.
        for_backward, tapes, _ = scope.get()
        self.differentiable = bool(tapes) or (
            for_backward and any(record._requires_grad for record in self.plan.order)
        )

    def pull_back(self, targets: list[Tensor], upstreams: Sequence[Any]) -> list[Tensor]:
        differentiable = self.differentiable or bool(scope.get()[1])
        seeds = [(y, nested.fitted_upstream(given, y)) for y, given in zip(targets, upstreams)]
        found = gradients(guarded_sweep, self.plan, seeds, self.sources, differentiable)
        return or_zeros(found, self.sources)

    def deliver(self, results: list[Tensor]) -> list[Any]:
        """Tensors for whoever gave tensors or is still recording, and NumPy values otherwise."""
        if self.gave_tensors or scope.get()[1] or any(map(exits.is_live, results)):
            return [x if exits.is_live(x) else make(x._dense, x._value) for x in results]
        return [x.numpy()[()] for x in results]


def _own_source(given: Any) -> Any:
    """A fresh tensor to differentiate by, so that other uses of `given` count as constants."""
    if not isinstance(given, Tensor | int | float | np.ndarray | np.generic):
        if not hasattr(given, "__array__"):
            raise mistakes.not_numbers(given)
        given = real_array(given)
    tensor = convert_to_tensor(given)
    return tensor.astype(tensor.dtype if tensor.dtype.kind == "f" else np.float64)


def returned_tensors(output: Any) -> list[Tensor]:
    """What a user's function returned, as a flat list of tensors."""
    if any(leaf is None for leaf in nested.leaves(output)):
        raise mistakes.returned_none()
    return [convert_to_tensor(leaf) for leaf in nested.leaves(output)]


def value_and_grad(function: Function, argnums: Argnums = 0) -> Function:
    """A function that returns both `function`'s value and its gradient, from one forward pass.

    It suits `scipy.optimize.minimize(value_and_grad(f), x0, jac=True)`.

    >>> import minigrad as mg
    >>> value, slope = mg.value_and_grad(lambda x: x**2)(3.0)
    >>> print(value, slope)
    9.0 6.0
    """
    if not callable(function):
        raise mistakes.not_a_function(function)

    def both(*args: Any, **kwargs: Any) -> tuple[Any, Any]:
        run = _Run(function, args, kwargs, argnums)
        outputs = returned_tensors(run.output)
        if len(outputs) != 1 or outputs[0].size != 1:
            raise mistakes.not_a_scalar([output.shape for output in outputs])
        result, *slopes = run.deliver([*outputs, *run.pull_back(outputs, [None])])
        return result, nested.rebuild(run.inputs, slopes)

    return both


def grad(function: Function, argnums: Argnums = 0) -> Function:
    """The gradient of a function that returns one number, as a function.

    >>> import minigrad as mg
    >>> print(mg.grad(mg.grad(lambda x: x**3))(2.0))
    12.0

    Args:
        function: What to differentiate.
        argnums: The position of the argument to differentiate by, or a tuple of positions. An
            input that the result does not depend on gets zeros.
    """
    both = value_and_grad(function, argnums)
    return lambda *args, **kwargs: both(*args, **kwargs)[1]


def jacobian(function: Function, argnums: Argnums = 0) -> Function:
    """The derivative of every output element by every input element, as a function.

    Each block has the output's shape followed by the input's. Nested inputs sit inside nested
    outputs. It costs one reverse pass for each output element.

    >>> import numpy as np, minigrad as mg
    >>> mg.jacobian(lambda x: x * x[0])(np.array([2.0, 3.0]))
    array([[4., 0.],
           [3., 2.]])
    """
    if not callable(function):
        raise mistakes.not_a_function(function)

    def blocks(*args: Any, **kwargs: Any) -> Any:
        run = _Run(function, args, kwargs, argnums)
        flat: list[Any] = []
        for output in returned_tensors(run.output):
            flat += jacobians(run.plan, output, run.sources, run.differentiable, zeros=True)
        delivered = iter(run.deliver(flat))
        rows = [nested.rebuild(run.inputs, delivered) for _ in nested.leaves(run.output)]
        return nested.rebuild(run.output, rows)

    return blocks


def hessian(function: Function, argnums: Argnums = 0) -> Function:
    """The second derivatives of a function that returns one number: `jacobian(grad(function))`.

    >>> import numpy as np, minigrad as mg
    >>> mg.hessian(lambda x: x[0] ** 2 * x[1])(np.array([1.0, 3.0]))
    array([[6., 2.],
           [2., 0.]])
    """
    return jacobian(grad(function, argnums), argnums)


def jvp(function: Function, primals: Any, tangents: Any) -> tuple[Any, Any]:
    """The value of `function(*primals)`, and its slope as the inputs move along `tangents`.

    This is what forward mode computes. Here it comes from the same rules as everything else: a
    reverse pass is linear in its upstream gradient, so reversing it once more runs it forward.

    >>> import minigrad as mg
    >>> value, slope = mg.jvp(lambda x, y: x * y, (2.0, 5.0), (1.0, 0.0))
    >>> print(value, slope)
    10.0 5.0

    Args:
        function: What to differentiate.
        primals: Its arguments, as a tuple. Anything else is taken as its only argument.
        tangents: A direction for each argument, nested and shaped like `primals`.
    """
    if not isinstance(primals, tuple):
        primals, tangents = (primals,), (tangents,)
    directions = nested.like(primals, tangents)
    run = _Run(function, primals, {}, range(len(primals)))
    run.gave_tensors |= any(isinstance(direction, Tensor) for direction in directions)
    for source, direction in zip(run.sources, directions):
        if direction is None or np.shape(direction) != source.shape:
            raise mistakes.tangent_shape(np.shape(direction), source.shape)
    outputs = returned_tensors(run.output)

    def reverse_pass(upstreams: list[Tensor]) -> list[Tensor]:
        return run.pull_back(outputs, upstreams)

    # Any upstream gradient would do. Ones, unlike zeros, do not turn an infinite slope into NaN.
    ones = [np.ones(output.shape, np.result_type(output.dtype, 1.0)) for output in outputs]
    second = _Run(reverse_pass, [ones], {}, 0)
    second.differentiable |= any(isinstance(x, Tensor) and exits.is_live(x) for x in directions)
    slopes = second.pull_back(second.output, directions)
    delivered = run.deliver([*outputs, *slopes])
    return (
        nested.rebuild(run.output, delivered[: len(outputs)]),
        nested.rebuild(run.output, delivered[len(outputs) :]),
    )
