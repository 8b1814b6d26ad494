"""`torch.autograd`: gradients as values, and ops with a rule of the user's own."""

from functools import partial
from typing import Any

import numpy as np

from minigrad.core.tensor import apply, make
from minigrad.engine import autograd
from minigrad.engine.modes import recording
from minigrad.engine.tensor import Tensor as Plain
from minigrad.errors import pytorch as mistakes
from minigrad.gradcheck import gradcheck as _gradcheck
from minigrad.guards.exits import is_recorded
from minigrad.namespaces import relabel
from minigrad.ops.op import Op, value
from minigrad.torch.names import advised, publish
from minigrad.torch.tensors import Tensor


def backward(tensors: Any, *args: Any, **kwargs: Any) -> None:
    autograd.backward(tensors, *args, **kwargs)


def grad(outputs: Any, inputs: Any, *args: Any, allow_unused: Any = False, **kwargs: Any) -> Any:
    return autograd.grad(outputs, inputs, *args, allow_unused=allow_unused, **kwargs)


def gradcheck(
    func: Any, inputs: Any, *, atol: float = 1e-5, rtol: float = 1e-3, **step: Any
) -> bool:
    given = dict(enumerate(inputs if isinstance(inputs, list | tuple) else [inputs]))
    checked = {i: x for i, x in given.items() if getattr(x, "requires_grad", False)}

    def of_checked(*tensors: Any) -> Any:
        return func(*(given | dict(zip(checked, relabel(tensors, Tensor)))).values())

    return _gradcheck(of_checked, *checked.values(), atol=atol, rtol=rtol, **step)


def Variable(data: Any, requires_grad: bool = False) -> Any:
    return data.detach().requires_grad_(requires_grad)


class set_grad_enabled(recording):
    """It acts at once, and undoes that at the end of a `with` block."""

    def __init__(self, mode: bool) -> None:
        super().__init__(bool(mode), None)
        super().__enter__()

    def __enter__(self) -> None:
        pass

    def __call__(self, function: Any) -> Any:
        self.__exit__()
        return super().__call__(function)


@advised
class Function:
    """Subclass it with static `forward(ctx, ...)` and `backward(ctx, ...)`, and call `apply`.

    That makes an op, and an instance of the subclass to be its `ctx`.
    """

    forward: Any
    backward: Any
    saved_tensors: tuple[Any, ...] = ()
    needs_input_grad: list[bool]
    _seen: list[Any]  # the output and the arguments, as `forward` had them
    _upstream: Any = None

    def save_for_backward(self, *tensors: Any) -> None:
        self.saved_tensors = tensors

    @classmethod
    def apply(cls, *args: Any) -> Any:
        ctx, places = cls(), [i for i, x in enumerate(args) if isinstance(x, Plain)]
        ctx.needs_input_grad = [i in places and is_recorded(x) for i, x in enumerate(args)]
        others = [None if i in places else x for i, x in enumerate(args)]
        rules = [partial(ctx._rule, places, place) for place in places]
        name = f"{cls.__name__}Backward"
        op = Op(name, lambda *arrays: ctx._run(others, places, *arrays), *rules, builtin=False)
        return apply(op, *[args[place] for place in places])

    def _run(self, others: list[Any], places: list[int], *arrays: Any) -> Any:
        tensors = {place: make(Tensor, array) for place, array in zip(places, arrays)}
        args, kind = [tensors.get(i, x) for i, x in enumerate(others)], type(self)
        with recording(False, ()):
            if hasattr(kind, "setup_context"):
                kind.setup_context(self, tuple(args), result := kind.forward(*args))
            else:
                result = kind.forward(self, *args)
        if not (isinstance(result, Plain) and result.dtype.kind == "f"):
            raise mistakes.function_result(kind.__name__)
        self._seen, self._saved = [result, *tensors.values()], self.saved_tensors
        return value(result)

    def _rule(self, places: list[int], place: int, g: Any, *values: Any) -> Any:
        recorded, count = isinstance(g, Plain), len(self.needs_input_grad)
        if g is not self._upstream:  # the user's one `backward` serves every input
            with recording(recorded, None):
                # In a pass that is recorded, what was saved stands at its place in the graph.
                twins = {x: _own(v) for x, v in zip(self._seen, values) if not x._version}
                self.saved_tensors = tuple([twins.get(x, x) for x in self._saved])
                found = type(self).backward(self, _own(g))
            self._found = found if isinstance(found, tuple | list) else [found]
            if len(self._found) < count or any([x is not None for x in self._found[count:]]):
                raise mistakes.gradient_count(type(self).__name__, len(self._found), count)
        # After the last input, forget `g`: another pass may start from the very same array.
        self._upstream = g if any(self.needs_input_grad[place + 1 :]) else None
        if (part := self._found[place]) is None:
            return np.zeros_like(value(values[1 + places.index(place)]))
        return make(Plain, value(part), part._node) if recorded else value(part)


def _own(x: Any) -> Any:
    """One of a rule's arguments as a tensor of PyTorch's kind, which the user may write to."""
    return relabel(x.copy(), Tensor) if isinstance(x, Plain) else make(Tensor, x)


publish(globals(), Function, Variable, backward, grad, gradcheck, set_grad_enabled)
