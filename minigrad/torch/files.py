"""`torch.save` and `torch.load`, in PyTorch's format: a zip of one pickle and each tensor's bytes.

Loading calls nothing that the file names. It knows a few of PyTorch's names, and answers for them.
"""

import io
import math
import pickle
import zipfile
from collections import OrderedDict
from pathlib import Path
from typing import Any

import numpy as np

from minigrad.engine.tensor import Tensor as Plain
from minigrad.errors import pytorch as mistakes
from minigrad.ops.op import value
from minigrad.torch.making import made

MOST_BYTES = 4 * 2**30
_KINDS = {"f2": "Half", "f4": "Float", "f8": "Double", "i8": "Long", "i4": "Int", "i2": "Short"}
_KINDS |= {"i1": "Char", "u1": "Byte", "b1": "Bool"}
_TENSOR = b"ctorch._utils\n_rebuild_tensor_v2\n((%bctorch\n%bStorage\n%btQ%b}tR"


def _pickled(arrays: list[Any], x: Any, *more: Any) -> bytes:
    """A pickle's instructions for some things. `pickle` cannot name what only PyTorch defines."""
    if more:
        return b"".join([_pickled(arrays, each) for each in (x, *more)])
    if isinstance(x, Plain) and (code := x.dtype.str[1:]) in _KINDS:
        arrays.append(array := np.asarray(value(x), f"<{code}", "C"))
        steps = [step // array.itemsize for step in array.strides]
        where = _pickled(arrays, str(len(arrays) - 1), "cpu", array.size)
        layout = _pickled(arrays, 0, array.shape, tuple(steps), x.requires_grad)
        return _TENSOR % (_pickled(arrays, "storage"), _KINDS[code].encode(), where, layout)
    if isinstance(x, dict):
        return b"}(%bu" % b"".join([_pickled(arrays, *pair) for pair in x.items()])
    if isinstance(x, list | tuple):
        parts = b"".join([_pickled(arrays, part) for part in x])
        return (b"](%be" if isinstance(x, list) else b"(%bt") % parts
    if not isinstance(x, bool | int | float | str | np.number | None):
        raise mistakes.cannot_save(x)
    return pickle.dumps(x.item() if isinstance(x, np.generic) else x, 2)[2:-1]


def save(obj: Any, f: Any) -> None:
    arrays: list[Any] = []
    entries = {"data.pkl": b"\x80\x02%b." % _pickled(arrays, obj), "version": b"3\n"}
    entries |= {f"data/{n}": array.tobytes() for n, array in enumerate(arrays)}
    with zipfile.ZipFile(f, "w") as archive:
        for name, content in (entries | {"byteorder": b"little"}).items():
            archive.writestr(f"archive/{name}", content)


class _Reader(pickle.Unpickler):
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self.made = 0  # the bytes of the tensors so far
        if sum([entry.file_size for entry in archive.infolist()]) > MOST_BYTES:
            raise ValueError(mistakes.TOO_LARGE)
        self.entries = {name.partition("/")[2]: archive.read(name) for name in archive.namelist()}
        self.order = ">" if self.entries.get("byteorder") == b"big" else "<"
        super().__init__(io.BytesIO(self.entries["data.pkl"]))

    def persistent_load(self, pid: Any) -> Any:
        return np.dtype(self.order + pid[1]), self.entries[f"data/{pid[2]}"]

    def tensor(self, stored: Any, start: int, shape: Any, steps: Any, grad: bool, *_: Any) -> Any:
        size = stored[0].itemsize
        array = np.ndarray(
            shape, stored[0], stored[1], start * size, [step * size for step in steps]
        )
        self.made += math.prod(shape) * size
        if self.made > MOST_BYTES:
            raise ValueError(mistakes.TOO_LARGE)
        return made(array, dtype=array.dtype, requires_grad=grad)

    def find_class(self, module: str, name: str) -> Any:
        known: dict[str, Any] = {f"torch.{kind}Storage": code for code, kind in _KINDS.items()}
        known["collections.OrderedDict"] = OrderedDict
        known["torch._utils._rebuild_tensor_v2"] = lambda *args: self.tensor(*args)
        known["torch._utils._rebuild_parameter"] = lambda x, grad, _: x.requires_grad_(grad)
        if f"{module}.{name}" not in known:
            raise ValueError(f"it asks for {module}.{name}")
        return known[f"{module}.{name}"]


def load(f: Any, map_location: Any = None, *, weights_only: bool | None = None) -> Any:
    content = f.read() if hasattr(f, "read") else Path(f).read_bytes()
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            return _Reader(archive).load()
    except Exception as cause:  # a damaged pickle can raise any kind
        raise mistakes.cannot_load(cause) from cause
