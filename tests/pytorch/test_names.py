"""Each name of `minigrad.torch` against PyTorch: values, shapes, dtypes and two derivatives."""

import ast
import copy
import io
import re
import warnings
from collections import OrderedDict
from types import ModuleType

import numpy as np
import pytest

import minigrad as mg
import minigrad.torch as ours
from minigrad.engine.nested import leaves
from minigrad.ops.op import value
from tests.nn.checks import drawn
from tests.pytorch import cases

theirs = pytest.importorskip("torch")


def inputs(lib):
    shapes = {"x": (3, 4), "y": (3, 4), "v": (4,), "cube": (2, 3, 4), "images": (2, 3, 6, 5)}
    given = {k: lib.tensor(drawn(*shapes[k], seed=n)).float() for n, k in enumerate(shapes)}
    given["p"] = lib.tensor(drawn(3, 4, seed=5)).float().sigmoid()
    i = lib.tensor([[3, 0, 6, 1], [7, 2, 9, 4], [5, 11, 8, 10]])
    given = {name: t.requires_grad_() for name, t in given.items()}
    return given | {"i": i, "mask": i % 2 == 1, "ids": lib.tensor([2, 0, 2])}


def run(lib, case):
    """The case's result, and the first and second derivatives of a weighted sum of it."""

    def floats(*shape, seed):
        return lib.tensor(drawn(*shape, seed=seed), dtype=lib.float32)

    def filled(module):
        for seed, w in enumerate(module.parameters()):
            w.data = floats(*w.shape, seed=seed) / 2
            sources.append(w)
        return module

    given = inputs(lib)
    sources, given["filled"] = list(given.values()), filled
    given |= {"torch": lib, "nn": lib.nn, "F": lib.nn.functional, "np": np, "io": io}
    given |= {"copy": copy, "OrderedDict": OrderedDict, "__name__": "case"}
    *statements, last = ast.parse(case).body
    exec(compile(ast.Module(statements, []), "case", "exec"), given)
    results = [eval(ast.unparse(last), given)]
    if re.search(r"\.backward\(", case):  # its graph is used up
        return results
    sources = [w for w in sources if w.requires_grad]
    for _ in range(2):
        found = [t for t in leaves(results[-1]) if getattr(t, "requires_grad", False)]
        weighted = [t * floats(*t.shape, seed=9) for t in found if t.isfinite().all()]
        total = sum([t.sin().sum() for t in weighted], given["v"].sin().sum())
        results.append(lib.autograd.grad(total, sources, create_graph=True, materialize_grads=True))
    return results


def assert_same(found, expected, flags=True):
    if isinstance(expected, theirs.Tensor):
        assert isinstance(found, ours.Tensor)
        assert not flags or found.requires_grad == expected.requires_grad
        found, expected = found.numpy(force=True), expected.numpy(force=True)
        limit = 1e-2 if expected.dtype == np.float16 else 2e-4
        scale = max(1, np.abs(expected[np.isfinite(expected)]).max(initial=0))
        np.testing.assert_allclose(found, expected, limit, limit * scale, strict=True)
    elif isinstance(expected, dict):
        assert list(found) == list(expected) or found.keys() == expected.keys() >= {"step"}
        assert_same([found[key] for key in expected], list(expected.values()), flags)
    elif isinstance(expected, list | tuple):
        assert isinstance(found, list if isinstance(expected, list) else tuple)
        for pair in zip(found, expected, strict=True):
            assert_same(*pair, flags)
    elif isinstance(expected, float | np.ndarray):
        np.testing.assert_allclose(found, expected, 1e-6, strict=True)
    else:
        assert found == expected


@pytest.mark.parametrize("case", cases.ALL, ids=lambda case: case.strip().split("\n")[-1][:60])
def test_case(case):
    with warnings.catch_warnings(action="ignore"):
        expected = run(theirs, case)
    with warnings.catch_warnings(action="error"):
        warnings.filterwarnings("ignore", module="minigrad", category=RuntimeWarning)
        found = run(ours, case)
    assert_same(found[0], expected[0])
    assert_same(found[1:], expected[1:], flags=False)


def public(owner):
    names = getattr(owner, "__all__", dir(owner))
    return [name for name in names if name[0] != "_" and hasattr(owner, name)]


def modules(ours, theirs):
    yield ours, theirs
    for name in public(ours):
        if isinstance(getattr(ours, name), ModuleType):
            yield from modules(getattr(ours, name), getattr(theirs, name))


def test_every_name_is_pytorchs_and_has_a_case():
    used = set(re.findall(r"\.(\w+)", " ".join(cases.ALL))) | {"functional", "nn"}
    x, net = (ours.ones(1, 1), theirs.ones(1, 1)), (ours.nn.Module(), theirs.nn.Module())
    for owner, real in [*modules(ours, theirs), x, net]:
        names = set(public(owner)) - {"astype", "copy", "name"}  # the engine's own
        assert [name for name in names if not hasattr(real, name)] == []
        assert sorted(names - used) == []
        helpers = {k: x for k, x in vars(owner).items() if k[0] != "_" and k not in names}
        assert [k for k, x in helpers.items() if getattr(real, k, x) is not x] == []


def test_a_numpy_method_is_never_inherited_unseen():
    for name in ["choose", "compress", "fill", "flat", "partition", "put", "searchsorted", "take"]:
        with pytest.raises(AttributeError, match=f"{name}'.\n.*Write"):
            getattr(ours.ones(2), name)
    assert hasattr(mg.ones(2), "take")


PURE = [
    c
    for c in cases.TENSORS + cases.FUNCTIONS
    if not re.search(r"[;\n]|repr|item|rand|dropout|multin|init", c)
]


@pytest.mark.parametrize("case", PURE[::2], ids=lambda case: case[:60])
def test_a_compiled_case_follows_new_values(case):
    def function(x, y, v, cube, images, p, i, mask, ids):
        given = locals() | {"torch": ours, "nn": ours.nn, "F": ours.nn.functional, "np": np}
        return eval(case, given)

    first = list(inputs(ours).values())
    compiled = mg.compile(function, *first)
    compiled(*first), compiled(*first)  # after these it no longer checks itself at every call
    others = [t.detach().flip(-1).roll(1, 0).requires_grad_(t.requires_grad) for t in first]
    for found, wanted in zip(leaves(compiled(*others)), leaves(function(*others)), strict=True):
        assert type(found) is type(wanted)
        np.testing.assert_allclose(
            *[np.array(value(x), float) for x in (found, wanted)], 1e-4, 1e-5
        )
