"""PyTorch's names for a tensor's methods, where they do not clash with NumPy's."""

from typing import Any, NoReturn

import numpy as np

from minigrad.engine import views
from minigrad.engine.operators import Operators, Result, unary
from minigrad.engine.storage import peek
from minigrad.errors import values as mistakes
from minigrad.errors.lacking import Lacking
from minigrad.errors.training import no_device
from minigrad.ops import elementwise, neural, norms, shapes, smooth


class TorchMethods(Operators):
    abs = Operators.__abs__
    clamp = elementwise.clip
    clone = elementwise.copy
    cos = unary(elementwise.COS)
    exp = unary(elementwise.EXP)
    log = unary(elementwise.LOG)
    log1p = unary(smooth.LOG1P)
    log_softmax = neural.log_softmax
    logsumexp = neural.logsumexp
    matmul = mm = bmm = Operators.__matmul__
    pow = Operators.__pow__
    relu = unary(neural.RELU)
    sigmoid = unary(neural.SIGMOID)
    sign = unary(elementwise.SIGN)
    sin = unary(elementwise.SIN)
    softmax = neural.softmax
    sqrt = unary(elementwise.SQRT)
    square = unary(elementwise.SQUARE)
    tanh = unary(elementwise.TANH)
    unsqueeze = shapes.expand_dims

    cuda, device, grad_fn, detach_ = Lacking(), Lacking(), Lacking(), Lacking()
    expand, uniform_, normal_ = Lacking(), Lacking(), Lacking()

    def permute(self, *axes: Any) -> Result:
        """Put the axes in the given order."""
        return shapes.transpose(self, axes[0] if len(axes) == 1 else axes)

    def t(self: Any) -> Any:
        """The transpose of a matrix."""
        if self.ndim > 2:
            raise mistakes.bad_value("The shape for t()", self.shape, "that of a matrix or vector")
        return shapes.transpose(self)

    def view(self: Any, *shape: Any) -> Result:
        """`reshape`, except that a write to the result always reaches this tensor."""
        result = self.reshape(*shape)
        if result._link is None and result.size:
            views.attach(result, self, shapes.RESHAPE, (result.shape,))
        return result

    def eq(self: Any, other: Any) -> Result:
        """`self == other`."""
        return self._apply(elementwise.EQUAL, self, other)

    def norm(self, p: Any = 2, *args: Any, **kwargs: Any) -> Result:
        """The norm of all elements, or of those along `dim`, taken as one vector."""
        axes = dict(zip(("axis", "keepdims"), args))
        return norms.vector_norm(self, ord=2 if p == "fro" else p, **axes, **kwargs)

    def masked_fill(self, mask: Any, value: Any) -> Result:
        """`np.where(mask, value, self)`."""
        return elementwise.where(mask, value, self)

    def contiguous(self: Any) -> Any:
        """This tensor itself, or a copy if it is a transposed or strided view of another."""
        strided = self._link and self._link.op and not peek(self).flags.c_contiguous
        return self.copy() if strided else self

    def cpu(self: Any) -> Any:
        """This tensor itself, since the CPU is the only device."""
        return self

    def to_dense(self) -> Result:
        """This tensor itself, so that code need not ask whether a gradient is sparse."""
        return self.cpu()

    def to(self: Any, target: Any = None, dtype: Any = None, *, device: Any = None) -> Result:
        """The same numbers in another dtype. `to("cpu")` does nothing."""
        if isinstance(target, str) and target not in np.sctypeDict:
            target, device = None, target
        if device not in (None, "cpu"):
            raise no_device(device)
        dtype = target if dtype is None else dtype
        return self if dtype is None else self.astype(dtype, copy=False)

    def gather(self, *args: Any, **kwargs: Any) -> NoReturn:
        """Refused, since `mg.gather` is TensorFlow's, which takes whole slices."""
        raise mistakes.differs_in_torch("t.gather(dim, index)", mistakes.TORCH_GATHER)

    def dim(self: Any) -> int:
        """The number of axes."""
        return int(self.ndim)

    def numel(self: Any) -> int:
        """The number of elements."""
        return int(self.size)

    def float(self) -> Result:
        """The same numbers as float32."""
        return self.to(np.float32)

    def double(self) -> Result:
        """The same numbers as float64."""
        return self.to(np.float64)

    def long(self) -> Result:
        """The same numbers as int64, which carries no gradient."""
        return self.to(np.int64)
