"""Recurrent layers and their cells, with PyTorch's names, shapes and order of gates."""

from typing import Any

import numpy as np

from minigrad.core.tensor import apply, make
from minigrad.engine.tensor import Tensor
from minigrad.errors import training as mistakes
from minigrad.errors.values import bad_value
from minigrad.nn import functional
from minigrad.nn.arguments import check_sizes, floats, fraction
from minigrad.nn.functional import linear, sigmoid, tanh
from minigrad.nn.layers import uniform
from minigrad.nn.module import Module
from minigrad.ops.indexing import GETITEM
from minigrad.ops.shapes import along, concatenate, stack

State = list[Tensor]
"""The hidden state `h`, and for an LSTM the cell state `c` as well."""


class _Recurrent(Module):
    """What a cell and a layer share. Each kind has a `_step` from one state to the next."""

    _gates, _states, nonlinearity = 1, 1, "tanh"

    def __init__(
        self, input_size: int, hidden_size: int, bias: bool = True, *, dtype: Any = None
    ) -> None:
        self._set_up(input_size, hidden_size, bias, dtype, {"": input_size})

    def _set_up(self, size: int, hidden: int, bias: bool, dtype: Any, cells: Any) -> None:
        """Make the weights of each cell, from the ending of its names and the size of its input."""
        check_sizes(input_size=size, hidden_size=hidden)
        self.input_size, self.hidden_size, self.bias = size, hidden, bias
        for ending, width in cells.items():
            shapes = {"weight_ih": [width], "weight_hh": [hidden], "bias_ih": [], "bias_hh": []}
            for name, columns in list(shapes.items())[: 4 if bias else 2]:
                weight = uniform((self._gates * hidden, *columns), hidden, dtype)
                setattr(self, name + ending, weight)

    def _project(self, x: Tensor, name: str) -> Tensor:
        return linear(x, getattr(self, f"weight_{name}"), getattr(self, f"bias_{name}", None))

    def _split(self, gates: Tensor) -> list[Tensor]:
        starts = range(0, self._gates * (size := self.hidden_size), size)
        return [apply(GETITEM, gates, (..., slice(at, at + size))) for at in starts]

    def _step(self, from_x: Tensor, from_h: Tensor, state: State) -> State:
        return [(tanh if self.nonlinearity == "tanh" else functional.relu)(from_x + from_h)]

    def _checked(self, input: Any, *axes: str) -> Tensor:
        x = floats(input)
        if x.ndim - len(axes) not in (0, 1) or x.shape[-1] != self.input_size:
            wanted = f"({', '.join(axes)}, {self.input_size}), or that without the batch"
            raise mistakes.layer_input(type(self).__name__, x.shape, wanted)
        return x

    def _first_state(self, hx: Any, x: Tensor, *lengths: int) -> State:
        shape, name = (*lengths, self.hidden_size), f"{type(self).__name__}'s state"
        if hx is None:
            return [make(x._dense, np.zeros(shape, x.dtype))] * self._states
        if self._states == 2 and not (isinstance(hx, tuple | list) and len(hx) == 2):
            raise bad_value(name, type(hx), "a pair, (h, c)")
        state = [floats(part) for part in (hx if self._states == 2 else [hx])]
        for part in state:
            if part.shape != shape:
                raise mistakes.argument_shape(name, part.shape, shape)
        return state

    def _choose(self, nonlinearity: str) -> None:
        if nonlinearity not in ("tanh", "relu"):
            raise bad_value("nonlinearity", nonlinearity, "'tanh' or 'relu'")
        self.nonlinearity = nonlinearity

    def forward(self, input: Any, hx: Any = None) -> Any:
        x = self._checked(input, "batch")
        state = self._first_state(hx, x, *x.shape[:-1])
        state = self._step(self._project(x, "ih"), self._project(state[0], "hh"), state)
        return tuple(state) if self._states == 2 else state[0]

    def extra_repr(self) -> str:
        return f"{self.input_size}, {self.hidden_size}"


class RNNCell(_Recurrent):
    """One step, `h = cell(x, h)`: the tanh, or the ReLU, of a linear function of both."""

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        bias: bool = True,
        nonlinearity: str = "tanh",
        *,
        dtype: Any = None,
    ) -> None:
        self._choose(nonlinearity)
        super().__init__(input_size, hidden_size, bias, dtype=dtype)


class GRUCell(_Recurrent):
    """One step of a gated recurrent unit: `h = cell(x, h)`."""

    _gates = 3

    def _step(self, from_x: Tensor, from_h: Tensor, state: State) -> State:
        (x_reset, x_keep, x_new), (h_reset, h_keep, h_new) = map(self._split, (from_x, from_h))
        new = tanh(x_new + sigmoid(x_reset + h_reset) * h_new)
        return [new + sigmoid(x_keep + h_keep) * (state[0] - new)]


class LSTMCell(_Recurrent):
    """One step of a long short-term memory: `h, c = cell(x, (h, c))`."""

    _gates, _states = 4, 2

    def _step(self, from_x: Tensor, from_h: Tensor, state: State) -> State:
        write, keep, new, read = self._split(from_x + from_h)
        c = sigmoid(keep) * state[1] + sigmoid(write) * tanh(new)
        return [sigmoid(read) * tanh(c), c]


class _Sequence(_Recurrent):
    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        num_layers: int = 1,
        bias: bool = True,
        batch_first: bool = False,
        dropout: float = 0.0,
        bidirectional: bool = False,
        *,
        dtype: Any = None,
    ) -> None:
        check_sizes(num_layers=num_layers)
        self.num_layers, self.batch_first = num_layers, batch_first
        self.dropout, self.bidirectional = fraction("dropout", dropout), bidirectional
        self._ways = ["", "_reverse"] if bidirectional else [""]
        widths = [input_size] + [hidden_size * len(self._ways)] * (num_layers - 1)
        cells = {f"_l{n}{way}": width for n, width in enumerate(widths) for way in self._ways}
        self._set_up(input_size, hidden_size, bias, dtype, cells)

    def forward(self, input: Any, hx: Any = None) -> Any:
        x = self._checked(input, *["time", "batch"][:: -1 if self.batch_first else 1])
        time = 1 if self.batch_first and x.ndim == 3 else 0
        batch = [x.shape[1 - time]] if x.ndim == 3 else []
        first = self._first_state(hx, x, self.num_layers * len(self._ways), *batch)
        last: list[State] = []
        for n in range(self.num_layers):
            x, both = functional.dropout(x, self.dropout, self.training and n > 0), []
            for way in self._ways:
                state, outputs, order = [part[len(last)] for part in first], [], -1 if way else 1
                from_x = self._project(x, f"ih_l{n}{way}")  # for all steps in one product
                for t in range(x.shape[time])[::order]:
                    from_h = self._project(state[0], f"hh_l{n}{way}")
                    state = self._step(apply(GETITEM, from_x, along(time, t)), from_h, state)
                    outputs.append(state[0])
                both.append(stack(outputs[::order], time))
                last.append(state)
            x = concatenate(both, -1) if self.bidirectional else both[0]
        final = tuple([stack(parts) for parts in zip(*last)])
        return x, final if self._states == 2 else final[0]


class RNN(_Sequence):
    """`RNNCell` along a sequence: `outputs, h = rnn(x, h)`. See `LSTM` for the arguments."""

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        num_layers: int = 1,
        nonlinearity: str = "tanh",
        *settings: Any,
        **named: Any,
    ) -> None:
        self._choose(nonlinearity)
        super().__init__(input_size, hidden_size, num_layers, *settings, **named)


class GRU(_Sequence):
    """`GRUCell` along a sequence: `outputs, h = gru(x, h)`. See `LSTM` for the arguments."""

    _gates, _step = 3, GRUCell._step


class LSTM(_Sequence):
    """`LSTMCell` along a sequence: `outputs, (h, c) = lstm(x, (h, c))`. The state starts at zero.

    >>> import minigrad as mg
    >>> outputs, (h, c) = mg.nn.LSTM(3, 8, batch_first=True)(mg.ones(5, 20, 3))
    >>> outputs.shape, h.shape
    ((5, 20, 8), (1, 5, 8))

    Args:
        input_size: The length of the last axis of `x`, which is (time, batch, input_size).
        hidden_size: That of each state, which is (layers × directions, batch, hidden_size).
        num_layers: How many to stack, each reading the outputs of the one before.
        bias: Whether to learn biases.
        batch_first: `x` and the outputs have the batch before the time. The states do not change.
        dropout: Applied between layers, while training.
        bidirectional: Go through the sequence backwards too, and join the two outputs.
        dtype: float64 unless given.
    """

    _gates, _states, _step = 4, 2, LSTMCell._step
