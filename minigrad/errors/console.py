"""Printing maths to a stream that lacks its signs, such as a pipe on Windows."""

import codecs
import io
import re
import sys
from typing import Any

_PLAIN = str.maketrans("−∂′≈⎡⎢⎣⎤⎥⎦·×⁻⁰¹²³⁴⁵⁶⁷⁸⁹ᵀ", "-d'~[[[]]]**-0123456789T")
_PLAIN |= str.maketrans({"≤": "<=", "≥": ">=", "≠": "!=", "π": "pi", "…": "..."})  # type: ignore[arg-type]


def _in_ascii(error: Any) -> tuple[bytes, int]:
    raised = re.compile("[⁻⁰¹²³⁴⁵⁶⁷⁸⁹ᵀ]+").match(error.object, error.start)
    signs = f"^{raised[0]}" if raised else error.object[error.start]
    end = raised.end() if raised else error.start + 1
    return signs.translate(_PLAIN).encode("ascii", "backslashreplace"), end


def tolerate_any_sign() -> None:
    """From now on, what standard output cannot encode is spelt in ASCII, and does not raise."""
    codecs.register_error("minigrad.ascii", _in_ascii)
    if isinstance(sys.stdout, io.TextIOWrapper) and "utf" not in sys.stdout.encoding.lower():
        sys.stdout.reconfigure(errors="minigrad.ascii")
