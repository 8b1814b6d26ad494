"""Recurrent layers and attention give PyTorch's values and gradients, from the same weights."""

import numpy as np
import pytest

import minigrad as mg
from minigrad.engine.nested import leaves
from tests.nn.checks import drawn

torch = pytest.importorskip("torch")

from tests.peers.test_pytorch_layers import (  # noqa: E402
    assert_same,
    assert_same_weights_and_gradients,
)

X, H = drawn(5, 3, 4), drawn(4, 3, 6, seed=1)
LATER = ~np.tri(5, dtype=bool)
PADDED = np.arange(5) >= np.array([[5], [3], [1]])
CASES = [
    ("RNNCell", (4, 6), [X[0]], {}),
    ("RNNCell", (4, 6, False, "relu"), [X[0], H[0]], {}),
    ("GRUCell", (4, 6), [X[0, 0], H[0, 0]], {}),
    ("LSTMCell", (4, 6), [X[0], (H[0], H[1])], {}),
    ("RNN", (4, 6), [X], {}),
    ("RNN", (4, 6, 2, "relu", False, True), [X], {}),
    ("GRU", (4, 6, 2, True, False, 0, True), [X, H], {}),
    ("GRU", (4, 6, 1, True, True), [X[0], H[:1, 0]], {}),
    ("LSTM", (4, 6), [X], {}),
    ("LSTM", (4, 6, 2, True, True, 0, True), [X.swapaxes(0, 1), (H, -H)], {}),
    ("MultiheadAttention", (4, 2), [X[:2], X, -X], {}),
    ("MultiheadAttention", (4, 1, 0, False), [X[0], X[1], X[2]], {}),
    ("MultiheadAttention", (4, 2), [X, X, X, PADDED], {"attn_mask": LATER, "is_causal": True}),
    ("MultiheadAttention", (4, 2), [X, X, X, None, True, drawn(6, 5, 5), False], {}),
]


def tensors(lib, given):
    if isinstance(given, tuple | list):
        return type(given)(tensors(lib, part) for part in given)
    is_array = isinstance(given, np.ndarray)
    return lib.tensor(given, requires_grad=given.dtype.kind == "f") if is_array else given


def compare(ours, theirs, args, named):
    found = []
    for lib, function in [(mg, ours), (torch, theirs)]:
        given = tensors(lib, args)
        outputs = leaves(function(*given, **{k: tensors(lib, v) for k, v in named.items()}))
        sum((out * lib.tensor(drawn(*out.shape, seed=9))).sum() for out in outputs).backward()
        found.append(outputs + [x.grad for x in leaves(given) if getattr(x, "requires_grad", 0)])
    for pair in zip(*found, strict=True):
        assert_same(*pair)


@pytest.mark.parametrize(("name", "settings", "args", "named"), CASES)
def test_layer(name, settings, args, named):
    ours, theirs = getattr(mg.nn, name)(*settings), getattr(torch.nn, name)(*settings).double()
    for seed, w in enumerate(theirs.parameters()):
        w.data = torch.tensor(drawn(*w.shape, seed=seed) / 2)
    ours.load_state_dict(theirs.state_dict())
    compare(ours, theirs, args, named)
    assert_same_weights_and_gradients(ours, theirs)


@pytest.mark.parametrize(
    "named",
    [
        {},
        {"is_causal": True},
        {"scale": 2.0, "attn_mask": drawn(3, 3)},
        {"attn_mask": LATER[2:, 2:]},
    ],
)
def test_attention_even_where_a_query_sees_nothing(named):
    ours, theirs = (lib.nn.functional.scaled_dot_product_attention for lib in (mg, torch))
    compare(ours, theirs, [X, X[::-1].copy(), X**2], named)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: mg.nn.LSTM(3, 6)(X), r"\(time, batch, 3\)"),
        (lambda: mg.nn.LSTM(4, 6)(X, H[:1]), r"a pair, \(h, c\)"),
        (lambda: mg.nn.GRU(4, 6)(X, H[0]), r"must have shape \(1, 3, 6\)"),
        (lambda: mg.nn.RNN(4, 6, 1, "sigmoid"), "'tanh' or 'relu'"),
        (lambda: mg.nn.MultiheadAttention(4, 3), "a multiple of num_heads"),
        (lambda: mg.nn.MultiheadAttention(4, 2)(X, X, X, PADDED.T), r"shape \(3, 5\)"),
        (lambda: mg.nn.MultiheadAttention(4, 2)(X, X, X, PADDED * 1), "bool or float"),
        (lambda: mg.nn.MultiheadAttention(4, 2)(X, X, X, is_causal=True), "only a hint"),
    ],
)
def test_what_does_not_fit_is_named(call, message):
    with pytest.raises(mg.MinigradError, match=message):
        call()
