"""The API reference's pages, as reStructuredText for autodoc to fill in."""

import inspect
from collections.abc import Iterator
from types import ModuleType
from typing import Any

TOPICS = {  # by the module that a name comes from
    "Tensors and tapes": {"engine", "optim", "nn"},
    "Calculus": {"calculus", "custom", "gradcheck"},
    "Seeing": {"viz"},
    "Running": {"compiler", "run"},
    "Trouble": {"errors"},
    "Maths": set(),
}
HOMES = ("minigrad.nn", "minigrad.optim")  # a name that is also at the top level is described here
NAMESPACES = ("minigrad.torch", "minigrad.tensorflow")
ATTRIBUTES = """
   .. attribute:: name

      What pictures and messages call it, if it was given a name.

   .. attribute:: is_sparse

      Whether it is an `IndexedSlices`.
"""


def public_names(module: ModuleType) -> list[str]:
    """What a module exports, or failing that, the functions and classes that it defines."""
    own = [
        name
        for name in dir(module)
        if not name.startswith("_")
        and getattr(getattr(module, name), "__module__", "").startswith(module.__name__)
    ]
    names = {*getattr(module, "__all__", own), *(own if module.__name__ == "minigrad" else [])}
    return sorted([n for n in names if not inspect.ismodule(getattr(module, n))], key=str.lower)


def heading(title: str, line: str) -> str:
    return f"{title}\n{line * len(title)}\n"


def entry(name: str, thing: Any, seen: dict[int, str]) -> str:
    """The entry for one name. Something that has had an entry already gets a pointer to it."""
    first = seen.setdefault(id(thing), name)
    if not callable(thing) or thing.__module__ == "numpy":
        return f".. data:: {name}\n\n   ``{thing!r}``\n"
    if first != name:
        return f".. data:: {name}\n\n   The same as :obj:`{first}`.\n"
    if not inspect.isclass(thing):
        return f".. autofunction:: {name}\n"
    # Tensors and pictures are put together from private parts, and show those parts' methods.
    if name in ("minigrad.Tensor", "minigrad.IndexedSlices"):
        more = ["undoc-members:", "inherited-members:" if "Tensor" in name else "show-inheritance:"]
        more.append("exclude-members: name, is_sparse\n" + ATTRIBUTES * ("Tensor" in name))
    elif name.startswith("minigrad.viz."):
        more = ["inherited-members: tuple, list, Figure"]
    else:
        more = ["show-inheritance:"]
    return f".. autoclass:: {name}\n" + "".join(f"   :{x}\n" for x in ["members:", *more])


def topic(thing: Any) -> str:
    parts = set(getattr(thing, "__module__", "").split("."))
    return next((title for title, homes in TOPICS.items() if parts & homes), "Maths")


def module_page(module: ModuleType, seen: dict[int, str]) -> str:
    """A module's page. The package's own has so many names that they go under topics."""
    title = module.__name__
    sections: dict[str, dict[str, Any]] = {section: {} for section in ["", *TOPICS]}
    for name in public_names(module):
        thing = getattr(module, name)
        sections["" if "." in title else topic(thing)][f"{title}.{name}"] = thing
    blocks = [heading(title, "="), f".. automodule:: {title}\n"]
    for section, things in sections.items():
        if section and things:
            blocks.append(heading(section, "-"))
        blocks.append(" · ".join(f":obj:`~{name}`" for name in things) + "\n")
        blocks += [entry(name, thing, seen) for name, thing in things.items()]
    return "\n".join(blocks)


def names_under(path: str, holder: Any, seen: set[int]) -> Iterator[tuple[str, list[str]]]:
    """The names in a framework's namespace, and in each namespace inside it."""
    seen.add(id(holder))
    listed = vars(holder).get("__all__") or dir(holder)
    names = sorted([name for name in listed if name[0] != "_"], key=str.lower)
    things = {name: inspect.getattr_static(holder, name, None) for name in names}
    yield path, [name for name, thing in things.items() if not inspect.ismodule(thing)]
    for name in sorted(things, key=lambda name: name != "keras"):  # others are its parts again
        thing = things[name]
        foreign = getattr(thing, "__file__", None) and not thing.__name__.startswith(NAMESPACES)
        if inspect.ismodule(thing) and id(thing) not in seen and not foreign:
            yield from names_under(f"{path}.{name}", thing, seen)


def namespace_page(module: ModuleType) -> str:
    """A framework's own manual describes these names, so this page only says which are there."""
    title, short = module.__name__, "torch" if "torch" in module.__name__ else "tf"
    blocks = [heading(title, "="), f".. module:: {title}\n"]
    blocks.append(
        f"After ``import {title} as {short}``, these names mean what they do in the framework's "
        "own manual. :doc:`../frameworks` lists the limits and the few differences.\n"
    )
    for path, names in names_under(short, module, set()):
        blocks += [heading(path, "-"), " · ".join(f"``{x}``" for x in names) + "\n"] * bool(names)
    return "\n".join(blocks)


def pages(modules: list[ModuleType]) -> dict[str, str]:
    seen: dict[int, str] = {}
    return {
        m.__name__: namespace_page(m) if m.__name__ in NAMESPACES else module_page(m, seen)
        for m in sorted(modules, key=lambda module: module.__name__ not in HOMES)
    }
