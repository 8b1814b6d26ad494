"""What to say when a picture is asked of the wrong thing, or too late."""

from collections.abc import Iterable
from typing import Any

from minigrad.errors import ArgumentError, RecordingError, UnsupportedError
from minigrad.errors.labels import label


def needs(call: str, wanted: str, given: object) -> UnsupportedError:
    return UnsupportedError(
        f"{call} needs {wanted}, but got {type(given).__name__}.\n"
        "Pass the object itself: .item() and .numpy() give plain numbers, which have no past."
    )


def released(tensor: Any) -> RecordingError:
    return RecordingError(
        f"The graph behind {label(tensor)} is gone: a backward pass consumed it, or part of it.\n"
        "Only the latest small graph is kept for pictures, until the next pass.\n"
        "Draw or replay before the pass, or compute the loss again, or keep the graph with "
        "backward(retain_graph=True) or GradientTape(persistent=True)."
    )


def needs_tape(tensor: Any) -> RecordingError:
    return RecordingError(
        f"Only a GradientTape recorded {label(tensor)}, so the picture needs that tape.\n"
        "Pass it too: mg.draw(loss, tape=tape) or mg.replay(loss, tape=tape)."
    )


def not_on_tape(tensor: Any) -> RecordingError:
    return RecordingError(
        f"This tape recorded nothing on the way to {label(tensor)}: it watched none of its "
        "inputs.\nMake them with mg.Variable(...), or call tape.watch(x) before using them."
    )


def file_kind(name: str, kinds: Iterable[str]) -> ArgumentError:
    return ArgumentError(
        f"Cannot tell what to write for {name!r}.\nUse one of these endings: "
        + ", ".join(f".{kind}" for kind in kinds)
        + "."
    )


def no_events(whose: str = "") -> RecordingError:
    return RecordingError(
        f"This history holds no gradients{whose}, so there is nothing to show.\n"
        "Run backward() or tape.gradient() inside `with mg.history() as h:`."
    )


def history_open() -> RecordingError:
    return RecordingError("This history is already recording. To nest, make a second history().")


def not_sparse(tensor: Any) -> ArgumentError:
    return ArgumentError(
        f"draw_rows needs a sparse gradient, but {label(tensor)} is not one and has none in .grad."
        "\nLook rows up with mg.gather(table, ids) or nn.Embedding, then pass table.grad after "
        "backward(), or the result of tape.gradient."
    )


def no_graphviz() -> UnsupportedError:
    return UnsupportedError(
        "Drawing needs Graphviz. Install it from graphviz.org, so that `dot` is on the PATH.\n"
        "Printing a picture, or saving it as a .dot file, works without."
    )
