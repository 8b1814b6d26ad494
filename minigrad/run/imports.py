"""Having `import torch`, `import tensorflow` and `import keras` give minigrad's namespaces."""

import sys
import warnings
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from pkgutil import resolve_name
from types import ModuleType
from typing import Any

from minigrad.errors import frameworks as mistakes

_NAMESPACES = {
    "torch": "minigrad.torch",
    "tensorflow": "minigrad.tensorflow",
    "keras": "minigrad.tensorflow.keras",
}
_ADD_ONS = ("torchvision", "torchaudio", "torchtext", "tensorflow_datasets")


class _Redirector(MetaPathFinder, Loader):
    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name.split(".")[0] in (*_NAMESPACES, *_ADD_ONS) else None

    def exec_module(self, module: ModuleType) -> None:
        """An import gives whatever is in `sys.modules` afterwards, so put our own module there."""
        top, dot, rest = module.__name__.partition(".")
        if top in _ADD_ONS:
            raise mistakes.add_on(top)
        try:
            sys.modules[module.__name__] = resolve_name(_NAMESPACES[top] + dot + rest)
        except AttributeError as advice:
            raise ModuleNotFoundError(str(advice), name=module.__name__) from None


_REDIRECTOR = _Redirector()


def redirect() -> None:
    """From now on, `torch`, `tensorflow` and `keras` import as minigrad's own namespaces.

    It is `minigrad run` for a notebook. Call it in the first cell, before those imports.
    """
    if _REDIRECTOR not in sys.meta_path:
        if loaded := [name for name in _NAMESPACES if name in sys.modules]:
            raise mistakes.already_imported(loaded[0])
        # The frameworks say nothing of an overflow, and NumPy would warn from a line of ours.
        warnings.filterwarnings("ignore", "", RuntimeWarning, r"minigrad\.(core|ops|engine)\.")
        sys.meta_path.insert(0, _REDIRECTOR)
