"""Type checks cannot see the messages in TOML files, so these tests hold them to their callers."""

import ast
import tomllib
from collections import defaultdict
from importlib import import_module
from string import Formatter

import pytest

from minigrad import errors
from tests.test_layout import FILES, PACKAGE, imports, names_used, nodes

ENTRIES = {
    f"minigrad.errors.{path.stem}.{name}": entry
    for path in sorted((PACKAGE / "errors").glob("*.toml"))
    if path.stem != "advice"
    for name, entry in tomllib.loads(path.read_text(encoding="utf-8")).items()
}


@pytest.fixture(scope="module")
def calls():
    found = defaultdict(list)
    for path in FILES.values():
        meanings = dict(imports(path))
        for call in [node for node in nodes(path) if isinstance(node, ast.Call)]:
            first, dot, rest = ast.unparse(call.func).partition(".")
            found[f"{meanings.get(first)}{dot}{rest}"].append(call)
    return found


def test_every_message_that_the_code_names_exists():
    used = {name for path in FILES.values() for name in names_used(path)}
    parts = [name.split(".") for name in used if name.startswith("minigrad.errors.")]
    named = [(".".join(x[:3]), x[3]) for x in parts if x[3:] and ".".join(x[:3]) in FILES]
    assert len(named) > 100
    assert [pair for pair in named if not hasattr(import_module(pair[0]), pair[1])] == []


@pytest.mark.parametrize("name", ENTRIES)
def test_a_message_is_given_just_what_it_shows(name, calls):
    entry = ENTRIES[name]
    takes = entry.get("takes", [])
    fields = [field for _, field, _, _ in Formatter().parse(entry["says"]) if field]
    assert {field.replace("[", ".").split(".")[0] for field in fields} == set(takes)
    assert issubclass(getattr(errors, entry.get("kind", "MinigradError")), Exception)
    assert calls[name], "nothing uses it"
    for call in calls[name]:
        if not any(isinstance(arg, ast.Starred) for arg in call.args):
            assert [*takes[: len(call.args)], *[x.arg for x in call.keywords]] == takes
            assert len(call.args) <= len(takes)
