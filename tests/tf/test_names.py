"""Every name in `minigrad.tensorflow` gives TensorFlow's answer, or says what to write."""

import ast
import inspect
from pathlib import Path
from types import ModuleType

import numpy as np
import pytest

import minigrad as mg
from tests.tf import cases
from tests.tf.comparing import agree, assert_same, described, names, ours, real, with_gradients


@pytest.mark.parametrize("typed", cases.FUNCTIONS)
def test_values_and_gradients(typed):
    agree(with_gradients, typed)


@pytest.mark.parametrize(
    "typed", [x for x in cases.FUNCTIONS if x not in cases.NO_SECOND_DERIVATIVE]
)
def test_second_derivatives(typed):
    agree(with_gradients, typed, "float32", True)


@pytest.mark.parametrize("typed", cases.PLAIN)
def test_values(typed):
    agree(lambda tf: eval(typed, names(tf)))


def parts_of(typed):
    body = ast.parse(f"({typed})", mode="eval").body
    parts = body.elts if isinstance(body, ast.Tuple) else [body]
    return [ast.unparse(x.value if isinstance(x, ast.Starred) else x) for x in parts]


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("dtype", ["int32", "float64"])
@pytest.mark.parametrize("typed", cases.FUNCTIONS + cases.PLAIN)
def test_in_another_dtype_it_is_their_answer_or_an_error(typed, dtype):
    for part in parts_of(typed):
        try:
            found = described(ours, eval(part, names(ours, dtype)))
        except mg.MinigradError:
            continue
        assert_same([part, found], [part, described(real(), eval(part, names(real(), dtype)))])


def listed(table):
    return [(typed, advice) for advice, some in table.items() for typed in some.split("; ")]


def run(tf, typed):
    scope = names(tf)
    return eval(typed, scope | {"g": tf.IndexedSlices(scope["x"], scope["ids"], [3, 3])})


@pytest.mark.parametrize(("typed", "advice"), listed(cases.ERRORS) + listed(cases.REFUSED))
def test_an_error_says_what_to_write(typed, advice):
    with pytest.raises(mg.MinigradError, match=advice):
        run(ours, typed)


@pytest.mark.parametrize(("typed", "_"), listed(cases.ERRORS))
def test_tensorflow_has_an_error_too(typed, _):
    tf = real()
    with pytest.raises((TypeError, ValueError, AttributeError, RuntimeError, tf.errors.OpError)):
        run(tf, typed)


@pytest.mark.parametrize(("typed", "_"), listed(cases.REFUSED))
def test_tensorflow_answers_what_we_knowingly_refuse(typed, _):
    assert run(real(), typed) is not None


def paths(module=ours, path="tf"):
    for name in module.__all__:
        thing = getattr(module, name)
        if isinstance(thing, ModuleType):
            yield from paths(thing, f"{path}.{name}")
        yield f"{path}.{name}", thing


def compared_code():
    files = [Path(__file__).with_name(f"test_{name}.py") for name in ("keras", "tapes", "random")]
    return ast.parse("\n".join([*cases.FUNCTIONS, *cases.PLAIN, *map(Path.read_text, files)]))


def test_every_name_is_compared_with_tensorflow():
    """A second path to one function counts, if in TensorFlow too the two paths give one."""
    tf, nodes = real(), ast.walk(compared_code())
    written = {ast.unparse(x) for x in nodes if isinstance(x, ast.Attribute)}
    written |= {f"tf.{path}" for path in written}
    both = {path: (id(thing), id(eval(path, {"tf": tf}))) for path, thing in paths()}
    modules = {path for path, thing in paths() if isinstance(thing, ModuleType)}
    compared = {both[path] for path in written & both.keys()}
    assert [path for path in both.keys() - modules if both[path] not in compared] == []


def test_no_helper_of_ours_stands_under_one_of_their_names():
    for path, module in [("tf", ours), *paths()]:
        if isinstance(module, ModuleType):
            helpers = {name for name in vars(module) if name[0] != "_"} - {*module.__all__}
            assert not helpers & {*dir(eval(path, {"tf": real()}))}, path


FOR_PICTURES = {"is_sparse", "size", "name", "ndim"}
OBJECTS = {
    "x": FOR_PICTURES,
    "v": FOR_PICTURES,
    "g": FOR_PICTURES | {"data", "coalesce"},
    "keras.Sequential()": {"forward"},
    "tf.Module()": {"forward"},
    "keras.optimizers.Adam()": {"param_groups", "defaults", "update"},
    "tf.GradientTape()": set(),
    "tf.data.Dataset.from_tensor_slices(u)": set(),
    "keras.metrics.Mean()": set(),
    "keras.losses.Huber()": set(),
}


@pytest.mark.parametrize("typed", OBJECTS)
def test_every_attribute_is_theirs_and_is_compared(typed):
    mine, theirs = run(ours, typed), run(real(), typed)
    answered = {name for name in dir(mine) if name[0] != "_" and hasattr(mine, name)}
    answered -= OBJECTS[typed]
    assert answered - {*dir(theirs)} == set()
    used = {x.attr for x in ast.walk(compared_code()) if isinstance(x, ast.Attribute)}
    used |= {x.name for x in ast.walk(compared_code()) if isinstance(x, ast.FunctionDef)}
    assert answered - used == set()


def test_arguments_have_their_names_and_order():
    for path, function in paths():
        if inspect.isfunction(function):
            mine = inspect.signature(function).parameters.values()
            theirs = [*inspect.signature(eval(path, {"tf": real()})).parameters]
            by_position = [p.name for p in mine if p.kind is p.POSITIONAL_OR_KEYWORD]
            assert by_position == theirs[: len(by_position)], path
            assert {p.name for p in mine if p.kind is p.KEYWORD_ONLY} <= {*theirs}, path


def test_adding_in_place_makes_a_new_tensor():
    def program(tf):
        x, array = tf.constant([1.0, 2.0]), np.zeros(2)
        with tf.GradientTape() as tape:
            tape.watch(x)
            h, total = x, array
            h += 1.0
            h *= h
            total += h
        return x, h, array, total, tape.gradient(h, x)

    agree(program)
