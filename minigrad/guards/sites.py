"""When and where in the user's code something happened."""

from typing import Any

from minigrad.core.tensor import now
from minigrad.errors import frames

Site = tuple[int, frames.Place]

NEVER: Any = (0,)
"""In place of a site, and earlier than any other. Sites compare by their times."""


def here() -> Site:
    return now(), frames.place(5)


def describe(site: Site) -> str:
    return frames.describe(site[1])
