"""`Module`: an object that knows which of its attributes are parameters."""

import inspect
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from itertools import chain
from operator import is_
from types import MappingProxyType
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from minigrad.core.backward import zero_grad
from minigrad.core.tensor import now
from minigrad.engine import storage, writes
from minigrad.engine.hooks import HookHandle
from minigrad.engine.pickling import Picklable
from minigrad.engine.tensor import Tensor
from minigrad.engine.values import read_only
from minigrad.engine.variable import Variable
from minigrad.errors import frames
from minigrad.errors import training as mistakes
from minigrad.errors.lacking import Lacking, advising, lacking
from minigrad.errors.values import bad_value
from minigrad.guards import exits, layers, untrained
from minigrad.nn import members, saving
from minigrad.nn.calls import noted
from minigrad.ops.op import value

T = TypeVar("T")

_mode: ContextVar[bool | None] = ContextVar("minigrad.training", default=None)
"""What `model(x, training=...)` asked for, while that call runs."""


class Parameter(Variable):
    """A weight of a model. It is always recorded, so it serves both `backward()` and tapes."""

    _followers = ()

    def __init__(
        self, data: Any, requires_grad: bool = True, dtype: Any = None, name: str | None = None
    ) -> None:
        super().__init__(data, requires_grad, dtype, name)
        writes.warn_if_meant_to_tie(self, data)

    @property
    def trainable(self) -> bool:
        """The same as `requires_grad`."""
        return self._requires_grad

    @trainable.setter
    def trainable(self, wanted: bool) -> None:
        self.requires_grad = wanted


class _Listing(list[T]):
    """A list, so that it can be read twice, which also answers PyTorch's `next(parameters())`."""

    def __next__(self) -> T:
        if not self:
            raise StopIteration
        return self.pop(0)


def _is_learned(tensor: Tensor) -> bool:
    """Whether it is trained, or was until it was frozen."""
    return tensor._is_source or isinstance(tensor, Parameter)


def _is_state(thing: Any) -> bool:
    if isinstance(thing, Variable):
        return True
    return isinstance(thing, Tensor) and thing._record is None and _is_learned(thing)


class Module(members.Holder, Picklable):
    """A model or a part of one. Subclass it, store layers as attributes, and write `forward`.

    Parameters are found in attributes, and in the containers among them. A `Variable` that is not
    trainable is saved by `state_dict` but is not a parameter. As in Keras, the method may be
    named `call`, and `model(x, training=False)` sets the mode for one call.

    >>> import minigrad as mg
    >>> class Scale(mg.nn.Module):
    ...     def __init__(self):
    ...         super().__init__()
    ...         self.factor = mg.nn.Parameter(2.0)
    ...     def forward(self, x):
    ...         return self.factor * x
    >>> Scale().named_parameters()
    [('factor', Parameter(2., requires_grad=True))]
    """

    __slots__ = ("_cache",)  # so that the cache is no attribute
    _cache: members.Survey
    _training = _trainable = True
    _takes_training = False  # whether forward has an argument of that name
    _unusual = False  # it does, or the module has hooks
    _hooks: Any = MappingProxyType({})
    _pre_hooks = _hooks
    _ours = True  # one of minigrad's own layers, which need no watching
    _positional: tuple[str, ...] = ()  # the names of its arguments that can be given by position

    cuda, fit = Lacking(), Lacking()

    def __init__(self, *, name: str | None = None) -> None:
        super().__init__()
        if name is not None:
            self.name = name

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        if "call" in vars(cls) and "forward" not in vars(cls):
            cls.forward = vars(cls)["call"]  # type: ignore[method-assign]
        arguments = inspect.getfullargspec(inspect.unwrap(cls.forward))
        cls._unusual = cls._takes_training = "training" in arguments.args + arguments.kwonlyargs
        cls._positional = tuple(arguments.args[1:])
        cls._ours = cls.__module__.startswith("minigrad.")
        if cls._ours and "__init__" in vars(cls):
            cls.__init__ = advising(cls.__init__)  # type: ignore[method-assign]

    def forward(self, *args: Any, **kwargs: Any) -> Any:
        """Compute the output. Call the module itself, not this."""
        raise mistakes.no_forward(self)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if (self._training or self._ours) and not (self._unusual or "training" in kwargs):
            return noted(self, now(), self.forward(*args, **kwargs))
        mode, outer, caller = self._mode_of_call(args, kwargs), _mode.get(), layers.evaluating.get()
        for hook in list(self._pre_hooks.values()):
            if (new := hook(self, args)) is not None:
                args = new if isinstance(new, tuple) else (new,)
        try:
            _mode.set(mode)  # inside the `try`, since Ctrl-C can land straight after it
            layers.evaluating.set(None if self.training else self)
            out = noted(self, now(), self.forward(*args, **kwargs))
        finally:
            _mode.set(outer)
            layers.evaluating.set(caller)
        for hook in list(self._hooks.values()):
            out = out if (new := hook(self, args, out)) is None else new
        return out

    def _mode_of_call(self, args: Any, kwargs: dict[str, Any]) -> bool | None:
        """What `training=` asks for, here or further out. `forward` gets it only if it takes it."""
        by_position = dict(zip(self._positional, args))
        given = by_position.get("training", kwargs.pop("training", None))
        mode = _mode.get() if given is None else bool(given)
        if self._takes_training and "training" not in by_position and mode is not None:
            kwargs["training"] = mode
        return mode

    def register_forward_hook(self, hook: Callable[..., Any]) -> HookHandle:
        """Call `hook(module, inputs, output)` after each call. It may return another output."""
        self._unusual = True
        return HookHandle(vars(self).setdefault("_hooks", {}), hook)

    def register_forward_pre_hook(self, hook: Callable[..., Any]) -> HookHandle:
        """Call `hook(module, inputs)` before each call. It may return other inputs."""
        self._unusual = True
        return HookHandle(vars(self).setdefault("_pre_hooks", {}), hook)

    def __setattr__(self, name: str, new: Any) -> None:
        old = vars(self).get(name)
        if name == "requires_grad":
            self.requires_grad_(new)
        elif name in ("require_grad", "required_grad"):
            raise lacking(type(self).__name__, name)
        elif isinstance(new, Tensor) and _is_state(new) and not new._in_layer:
            new._in_layer, new._taken_at = True, frames.place()
        if isinstance(old, Variable) and not (new is None or _is_state(new)):
            if _is_learned(old):
                raise mistakes.parameter_replaced(name)
            self.register_buffer(name, new)
        else:
            super().__setattr__(name, new)

    def register_buffer(self, name: str, tensor: Any) -> None:
        """Store a value that `state_dict` saves but training leaves alone."""
        if isinstance(tensor, Tensor) and exits.is_live(tensor):
            raise mistakes.recorded_buffer(name)
        vars(self)[name] = None if tensor is None else Variable(tensor, trainable=False)

    def _walk(self, repeats: bool = False) -> list[tuple[str, Any]]:
        """Every module and stored tensor below this one, with its first dotted name or all."""
        found = members.collect(self, repeats)
        return [(name, x) for name, x in found if isinstance(x, Module) or _is_state(x)]

    def _tensors(self) -> list[Tensor]:
        """Every tensor below this one. A tape's loop asks twice in each step, so it is cached."""
        try:
            tensors, places, contents = self._cache
            if all(map(is_, chain(*places), contents)):
                return tensors
        except AttributeError:  # it has not been asked yet
            untrained.look_at_members(members.survey(self)[0])
        object.__setattr__(self, "_cache", members.survey(self))
        return self._cache[0]

    def __getstate__(self) -> dict[str, Any]:
        return vars(self)

    def named_parameters(self) -> list[tuple[str, Tensor]]:
        """Each parameter with its name. One that is shared appears once."""
        return _Listing(
            [(name, x) for name, x in self._walk() if isinstance(x, Tensor) and _is_learned(x)]
        )

    def parameters(self) -> list[Tensor]:
        """Every parameter, frozen ones included."""
        return _Listing([x for x in self._tensors() if _is_state(x) and _is_learned(x)])

    @property
    def trainable_variables(self) -> list[Tensor]:
        """The parameters that are not frozen. `trainable_weights` is the same."""
        return [x for x in self._tensors() if (x._requires_grad or x._trainable) and not x._record]

    trainable_weights = trainable_variables

    def named_modules(self) -> list[tuple[str, "Module"]]:
        """This module, named "", and every module in it."""
        return [("", self), *[(name, x) for name, x in self._walk() if isinstance(x, Module)]]

    def modules(self) -> list["Module"]:
        """This module and every module in it."""
        return [module for _, module in self.named_modules()]

    def children(self) -> list["Module"]:
        """The modules that are attributes of this one."""
        return _Listing([x for _, x in self._members() if isinstance(x, Module)])

    def apply(self, function: Callable[["Module"], Any]) -> Self:
        """Call `function` on every module, each after the modules in it."""
        waiting: list[tuple[str, Module]] = []
        for name, module in self.named_modules():
            while waiting and not name.startswith(waiting[-1][0]):
                function(waiting.pop()[1])
            waiting.append((name and f"{name}.", module))
        for _, module in reversed(waiting):
            function(module)
        return self

    def zero_grad(self, set_to_none: bool = True) -> None:
        """Clear every parameter's `.grad`."""
        zero_grad(self.parameters(), set_to_none)

    def requires_grad_(self, requires_grad: bool = True) -> Self:
        """Freeze or unfreeze every parameter."""
        for parameter in self.parameters():
            if isinstance(parameter, Variable):
                parameter.trainable = requires_grad
            else:
                parameter.requires_grad = requires_grad
        return self

    @property
    def trainable(self) -> bool:
        """Whether any parameter is not frozen. As in Keras, False stops running statistics too."""
        return bool(self.trainable_variables) if self.parameters() else self._trainable

    @trainable.setter
    def trainable(self, wanted: bool) -> None:
        for module in self.modules():
            module._trainable = bool(wanted)
        self.requires_grad_(wanted)

    @property
    def training(self) -> bool:
        """Whether layers such as dropout behave as they do in training. It starts as True."""
        mode = _mode.get()
        return self._training if mode is None else mode

    @training.setter
    def training(self, mode: bool) -> None:
        self._training = mode

    def train(self, mode: bool = True) -> Self:
        """Switch layers such as dropout to their training behaviour, or with False out of it."""
        if not isinstance(mode, int | np.bool_):  # model.train(data) is not Keras's fit
            raise bad_value("The mode given to train()", mode, "True or False")
        for module in self.modules():
            module.training = mode
        return self

    def eval(self) -> Self:
        """`train(False)`."""
        return self.train(False)

    def to(self, dtype: Any) -> Self:
        """Convert every float parameter and buffer to a dtype. `to("cpu")` does nothing."""
        if isinstance(dtype, str) and not dtype.startswith("float"):
            if dtype != "cpu":
                raise mistakes.no_device(dtype)
            return self
        if np.dtype(dtype).kind != "f":
            raise bad_value("A model's dtype", dtype, "float32 or float64")
        for _, x in self._walk():
            if isinstance(x, Tensor) and x.dtype.kind == "f":
                storage.replace(x, value(x).astype(dtype))
                x._grad = None if x._grad is None else x._grad.astype(dtype)
        return self

    def cpu(self) -> Self:
        """This module itself, since the CPU is the only device."""
        return self

    def float(self) -> Self:
        """`to(float32)`."""
        return self.to(np.float32)

    def double(self) -> Self:
        """`to(float64)`."""
        return self.to(np.float64)

    def state_dict(self) -> dict[str, NDArray[Any]]:
        """A read-only copy of every parameter and running statistic, as a flat dict for `np.savez`.

        As in PyTorch, a shared parameter appears under each of its names.
        """
        tensors = {name: x for name, x in self._walk(repeats=True) if isinstance(x, Tensor)}
        return {name: read_only(x.numpy()) for name, x in tensors.items()}

    def load_state_dict(self, state: Mapping[str, Any], strict: bool = True) -> None:
        """Take the values of a `state_dict()`, PyTorch's too, or of `np.load`: all, or none.

        With `strict=False`, names that only one side has are passed over.
        """
        tensors = {name: x for name, x in self._walk(repeats=True) if isinstance(x, Tensor)}
        saving.load(tensors, state, strict)

    def extra_repr(self) -> str:
        """The settings to show when this module is printed."""
        return ""

    def __repr__(self) -> str:
        children = [
            f"  ({name}): " + repr(child).replace("\n", "\n  ")
            for name, child in self._members()
            if isinstance(child, Module) and self not in child.modules()
        ]
        inside = "\n" + "\n".join(children) + "\n" if children else self.extra_repr()
        return f"{type(self).__name__}({inside})"
