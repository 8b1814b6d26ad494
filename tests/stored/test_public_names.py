"""A new pickle names only what users can import, so that moving a file cannot break it."""

import pickle
import pickletools
from pkgutil import resolve_name

import pytest

import minigrad as mg
from tests.stored.cases import CASES, FOLDER, from_pickle

PUBLIC = {"minigrad", "minigrad.losses", "minigrad.nn", "minigrad.optim"}
THINGS = {
    "tensor": lambda: mg.tensor([1.0, 2.0], requires_grad=True, name="w"),
    "slice": lambda: mg.ones(3, 2)[1:],
    "Variable": lambda: mg.Variable(1.0),
    "Parameter": lambda: mg.nn.Parameter([1.0]),
    "IndexedSlices": lambda: from_pickle("sparse_grad")[0][0].weight.grad,
    "modules": lambda: mg.nn.Sequential(mg.nn.Linear(2, 3), mg.nn.ReLU(), mg.nn.Dropout()),
    "loss": mg.nn.CrossEntropyLoss,
    "AdamW": lambda: mg.optim.AdamW([mg.Variable(1.0)]),
}


def our_names(data):
    """Each mention of minigrad in a pickle: a module, or the "module:Class" given to `restore`."""
    texts = [text for _, text, _ in pickletools.genops(data) if isinstance(text, str)]
    return {text.replace(" ", ":") for text in texts if text.startswith("minigrad")}


def assert_public(thing):
    for protocol in range(2, pickle.HIGHEST_PROTOCOL + 1):
        names = our_names(pickle.dumps(thing, protocol))
        assert names
        for name in names:
            module, _, attribute = name.partition(":")
            assert module in PUBLIC, name
            assert not attribute.startswith("_") and resolve_name(name), name


@pytest.mark.parametrize("name", THINGS)
def test_a_pickle_names_only_public_classes(name):
    thing = THINGS[name]()
    assert_public(thing)
    assert type(pickle.loads(pickle.dumps(thing))) is type(thing)


@pytest.mark.parametrize("name", CASES)
def test_so_does_a_model_with_its_optimizer_part_way_through_training(name):
    assert our_names((FOLDER / f"{name}.pickle").read_bytes()) - PUBLIC  # the old one did not
    assert_public(from_pickle(name))
