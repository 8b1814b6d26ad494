"""Imports point only downwards, the core stays small, and nothing leans on the interpreter."""

import ast
import io
import subprocess
import sys
import tokenize
from collections import Counter
from graphlib import CycleError, TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

import minigrad

LAYERS = [
    "errors",
    "ops",
    "core",
    "guards",
    "engine",
    "autograd calculus custom functions gradcheck namespaces",
    "losses nn optim",
    "compiler tensorflow torch viz",
    "classroom run",
    "__init__ __main__ cli datasets demo lessons",
]
HEIGHT = {name: height for height, names in enumerate(LAYERS) for name in names.split()}
PACKAGE = Path(minigrad.__file__).parent
FILES = {
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__"): path
    for path in sorted(PACKAGE.rglob("*.py"))
}


def nodes(path):
    return ast.walk(ast.parse(path.read_text(encoding="utf-8")))


def imports(path):
    """The alias and full dotted name of each import, late and `TYPE_CHECKING` ones included."""
    package = ".".join(path.relative_to(PACKAGE.parent).parts[:-1])
    for node in nodes(path):
        if isinstance(node, ast.Import):
            yield from ((alias.asname or alias.name, alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from ((a.asname or a.name, f"{module}.{a.name}") for a in node.names)


def names_used(path):
    """What a file imports, and what it reaches through those, such as `numpy._core.umath`."""
    imported = list(imports(path))
    yield from (name for _, name in imported)
    meanings = dict(imported)
    for node in nodes(path):
        if isinstance(node, ast.Attribute):
            first, _, rest = ast.unparse(node).partition(".")
            if first in meanings:
                yield f"{meanings[first]}.{rest}"


def files_imported(path):
    """A package's `__init__` counts only where it, or a name in it, is what is imported."""
    for name in names_used(path):
        while name and name not in FILES:
            name = name.rpartition(".")[0]
        if name and FILES[name] != path:
            yield name


def parts_imported(path):
    for top, *rest in (name.split(".") for _, name in imports(path)):
        if top == "minigrad":
            # The package's own names gather up everything as far as the pictures.
            yield rest[0] if rest and rest[0] in HEIGHT else "viz"


def lines_of_code(source):
    """How many lines are not blank, a comment or a docstring."""
    lines = set()
    for token in tokenize.generate_tokens(io.StringIO(source).readline):
        if token.string.strip() and token.type != tokenize.COMMENT:
            lines.update(range(token.start[0], token.end[0] + 1))
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Expr(value=ast.Constant(value=str())):
                lines.difference_update(range(node.lineno, node.end_lineno + 1))
    return len(lines)


def test_imports_point_only_downwards():
    upwards = [
        (str(path.relative_to(PACKAGE)), part)
        for path in PACKAGE.rglob("*.py")
        for part in parts_imported(path)
        if HEIGHT[part] > HEIGHT[path.relative_to(PACKAGE).parts[0].removesuffix(".py")]
    ]
    assert upwards == []


def test_importing_loads_no_plotting_library():
    code = "import sys, minigrad; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "minigrad.engine" in loaded
    assert "numpy.random" not in loaded  # it is slow to import
    assert not loaded & {"matplotlib", "graphviz", "pygraphviz", "minigrad.viz", "scipy", "torch"}


def test_no_files_import_each_other():
    graph = {name: sorted(set(files_imported(path))) for name, path in FILES.items()}
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        pytest.fail(" imports ".join(reversed(error.args[1])), pytrace=False)


def test_only_code_is_counted():
    source = 'def f(x):\n    """A\n    b."""\n\n    # c\n    return (\n        x  # d\n    )\n'
    assert lines_of_code(source) == 4


def test_the_core_has_at_most_400_lines_of_code():
    counts = {
        name: lines_of_code(path.read_text(encoding="utf-8"))
        for name, path in FILES.items()
        if path.is_relative_to(PACKAGE / "core")
    }
    assert 0 < sum(counts.values()) <= 400, counts


def test_a_training_step_runs_at_most_200_lines():
    w, x = minigrad.tensor([1.0, 2.0], requires_grad=True), minigrad.tensor([3.0, 4.0])
    optimizer = minigrad.optim.SGD([w], lr=0.1)
    ours, lines = {str(path): name for name, path in FILES.items()}, set()

    def step():
        optimizer.zero_grad()
        (w * x).sum().backward()
        optimizer.step()

    def trace(frame, event, _):
        if event == "line" and frame.f_code.co_filename in ours:
            lines.add((ours[frame.f_code.co_filename], frame.f_lineno))
        return trace

    for _ in range(3):
        step()
    earlier = sys.gettrace()
    sys.settrace(trace)
    try:
        step()
    finally:
        sys.settrace(earlier)
    count = len(lines)
    assert 0 < count <= 200, Counter(name for name, _ in lines).most_common()


def files_using(*banned):
    """The files with an import or an attribute that has one of these dotted names in it."""
    found = set()
    for path in FILES.values():
        attributes = [node.attr for node in nodes(path) if isinstance(node, ast.Attribute)]
        for name in {*names_used(path), *attributes}:
            if any(f".{word}." in f".{name}." for word in banned):
                found.add(path.relative_to(PACKAGE).as_posix())
    return found


def test_nothing_reads_bytecode_reference_counts_or_numpys_private_parts():
    assert files_using("getrefcount", "dis", "opcode", "co_code", "numpy._core") == set()


def test_one_module_reads_frames():
    assert files_using("_getframe", "currentframe", "f_back") <= {"errors/frames.py"}
