"""Messages whose words never vary are kept as text, in the TOML file beside each module.

An entry has the `kind` of error or warning, the arguments that it `takes`, and what it `says`,
as for `str.format`. With no kind, it is only text. `{w:label}` gives the user's name for a tensor,
`{x:type}` the name of a class, and `{names:commas}` or `{names:and}` a list.
"""

import tomllib
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from string import Formatter
from typing import Any

from minigrad import errors
from minigrad.errors.labels import label

_FORMATS: dict[str, Callable[[Any], str]] = {
    "label": label,
    "type": lambda thing: type(thing).__name__,
    "commas": lambda things: ", ".join(map(str, things)),
    "and": lambda things: " and ".join(map(str, things)),
}


class _Formatter(Formatter):
    def format_field(self, value: Any, format_spec: str) -> Any:
        return _FORMATS.get(format_spec, lambda x: format(x, format_spec))(value)


@cache
def table(topic: str) -> dict[str, Any]:
    """All that is in `errors/<topic>.toml`."""
    return tomllib.loads(Path(__file__).with_name(f"{topic}.toml").read_text(encoding="utf-8"))


def _say(entry: dict[str, Any], *args: Any, **kwargs: Any) -> Any:
    text = _Formatter().format(entry["says"], **dict(zip(entry.get("takes", ()), args)), **kwargs)
    return getattr(errors, entry["kind"])(text) if "kind" in entry else text


def messages(module: str) -> Callable[[str], Any]:
    """A module's `__getattr__`, which makes a function of each entry of its file."""

    def find(name: str) -> Any:
        if name.startswith("_") or name not in (entries := table(module.rpartition(".")[2])):
            raise AttributeError(f"module {module!r} has no attribute {name!r}")
        return partial(_say, entries[name])

    return find
