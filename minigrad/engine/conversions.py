"""A tensor as something else: an array, a number or text."""

import operator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from minigrad.engine.storage import Stored, peek
from minigrad.errors import values as mistakes
from minigrad.guards import cuts, exits
from minigrad.ops.op import derived, recorder, value


class Conversions(Stored):
    _kind = ""  # what it prints as, if not as the name of its class
    _cut_by_cast = cuts.cast

    def numpy(self) -> NDArray[Any]:
        """A copy of the value, as a NumPy array. No gradient flows through it."""
        cuts.to_numpy(self)
        return np.array(self._numbers())

    def item(self, *place: Any) -> Any:
        """The only element, or the one at `place`, as a Python number, which has no gradient."""
        return self._numbers().item(*place) if place else self._only_element("item()")

    def tolist(self) -> Any:
        """The value as nested Python lists. No gradient flows through it."""
        return self._numbers().tolist()

    def _numbers(self) -> Any:
        return value(self) if recorder.get() else peek(self)

    def _only_element(self, how: str) -> Any:
        value = self._numbers()
        if value.size != 1:
            raise mistakes.one_element(how, self)
        return value.item()

    def __array__(self: Any, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        exits.check("np.asarray(t), np.array([t, u]) or array[i] = t", self)
        array = np.array(self._numbers(), dtype)
        # A caller who did not ask for a copy may expect a write to reach the tensor.
        array.flags.writeable = bool(copy) or array.dtype != self.dtype
        return array

    def __float__(self: Any) -> float:
        exits.check("float(t), math.exp(t), %f or array[i] = t", self)
        return float(self.item())

    # These three have slope zero, so nothing is lost by them.
    def __bool__(self) -> bool:
        if self.size != 1:
            raise mistakes.one_element("A truth value", self)
        return derived(bool, self)  # type: ignore[no-any-return]

    def __int__(self) -> int:
        return int(self._only_element("int(t)"))

    def __round__(self, digits: int | None = None) -> Any:
        return round(self._only_element("round(t)"), digits)

    def __index__(self) -> int:
        return operator.index(self._numbers())

    def __format__(self, spec: str) -> str:
        value = self._value
        if not value.ndim or (spec and value.size == 1):
            return format(value.item() if value.ndim or value.dtype.kind == "b" else value, spec)
        if spec:
            return np.array2string(value, formatter={"all": lambda x: format(x, spec)})
        return repr(self)

    def __repr__(self: Any) -> str:
        kind = self._kind or type(self).__name__.replace("Tensor", "tensor")
        parts = [np.array2string(np.asarray(self._value), separator=", ", prefix=f"{kind}(")]
        if self.dtype not in (np.float64, np.int64, np.bool_):
            parts.append(f"dtype={self.dtype}")
        if self._record is not None:
            parts.append(f"op={self._record.op.name}")
        elif self._requires_grad:
            parts.append("requires_grad=True")
        if self.name:
            parts.append(f"name={self.name!r}")
        return f"{kind}({', '.join(parts)})"
