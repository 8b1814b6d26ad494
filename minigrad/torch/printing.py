"""A tensor as PyTorch prints it."""

from typing import Any

import numpy as np

from minigrad.errors.lacking import no_keyword
from minigrad.torch.dtypes import get_default_dtype

_options: dict[str, Any] = {"precision": 4, "threshold": 1000, "linewidth": 80, "sci_mode": None}
_OP_NAMES = {"multiply": "Mul", "subtract": "Sub", "divide": "Div", "power": "Pow"}
_OP_NAMES |= {"negative": "Neg", "absolute": "Abs", "matmul": "Mm", "linear": "Addmm"}
_OP_NAMES |= {"cross_entropy": "NllLoss", "reshape": "View", "concatenate": "Cat", "copy": "Clone"}
_OP_NAMES |= {"astype": "ToCopy", "gather": "Embedding"}


def set_printoptions(precision: int | None = None, **others: Any) -> None:
    for name, x in dict(others, precision=precision).items():
        if name not in _options:
            raise no_keyword("set_printoptions", name)
        _options[name] = _options[name] if x is None else x


def node_name(op: Any) -> str:
    """What PyTorch calls the node of an op, as near as one name can say, or that of a leaf."""
    name = op.name if op else "AccumulateGrad"
    if name[0].isupper():  # as is an autograd.Function's
        return str(name)
    return f"{_OP_NAMES.get(name, name.title().replace('_', ''))}Backward0"


def _formatter(values: Any) -> Any:
    """One notation and width for all elements."""
    if values.dtype.kind != "f":
        width = max([len(str(x)) for x in values.tolist()], default=1)
        return lambda x: str(x).rjust(width)
    shown = values[np.isfinite(values) & (values != 0)].astype(float)
    whole, scientific = (shown == np.ceil(shown)).all(), _options["sci_mode"]
    if scientific is None and shown.size:
        least, most = abs(shown).min(), abs(shown).max()
        scientific = most > 1000 * least or most > 1e8 or least < 1e-4
    digits = _options["precision"]
    spec = f".{digits}e" if scientific else "#.0f" if whole else f".{digits}f"
    width = max([len(format(x, spec)) for x in shown], default=1)
    return lambda x: format(x, spec).rjust(width)


def printed(array: Any, notes: list[str]) -> str:
    usual = [get_default_dtype(), np.int64, bool][: 3 if array.size else 1]
    notes = [f"dtype=torch.{array.dtype}"] * (array.dtype not in usual) + notes
    notes = [f"size={array.shape}"] * (not array.size and array.ndim != 1) + notes
    long, width = array.size > _options["threshold"], _options["linewidth"]
    edges = [np.r_[:3, n - 3 : n] if long and n > 6 else np.arange(n) for n in array.shape]
    formatter = {"all": _formatter(np.ravel(array[np.ix_(*edges)]))}
    style: Any = {"formatter": formatter, "threshold": _options["threshold"], "separator": ", "}
    text = "tensor(" + np.array2string(array, width + array.ndim - 1, prefix="tensor(", **style)
    text = text.replace(", ...,", ",  ...,")
    for note in notes:
        fits = len(text.rpartition("\n")[2]) + len(note) + 4 <= width
        text += f", {note}" if fits else f",\n       {note}"
    return text + ")"
