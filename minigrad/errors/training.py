"""What to say when an update, a loss or a model is given something that cannot be right."""

from collections.abc import Sequence
from typing import Any

from minigrad import errors
from minigrad.errors.labels import label
from minigrad.errors.wording import messages

__getattr__ = messages(__name__)

Shape = tuple[int, ...]
_PAIRS = "optimizer.apply_gradients(zip(grads, variables))"


def not_a_parameter(thing: Any) -> errors.OptimizerError:
    if not hasattr(thing, "_record"):
        of_model = callable(thing) or isinstance(thing, tuple)  # or an item of named_parameters()
        hint = " For a model, pass model.parameters()." if of_model else ""
        return errors.OptimizerError(
            f"An optimizer updates tensors, but was given {type(thing).__name__}.{hint}\n"
            "Make each with mg.Variable(...), nn.Parameter(...) or requires_grad=True."
        )
    return errors.OptimizerError(
        f"Cannot update {label(thing)}: it is a constant or the result of an op, not a variable.\n"
        "Make it with mg.Variable(...), nn.Parameter(...) or requires_grad=True, and change it "
        "only in place: w = w - lr * grad makes a new tensor. One pair is [(grad, w)], with no zip."
    )


def misaligned(position: int, variable: Any, shape: Shape, source: Any) -> errors.OptimizerError:
    fits = shape == variable.shape
    what = f"was computed for {label(source)}" if fits else f"has shape {shape}"
    return errors.OptimizerError(
        f"Gradient {position} {what}, but is paired with {label(variable)}.\n"
        "The lists are misaligned: use the same order for tape.gradient and for the update."
    )


def no_grad_to_step(taped: bool) -> errors.OptimizerError:
    advice = (
        f"A tape returns its gradients and leaves .grad alone, so write {_PAIRS}."
        if taped
        else "Call loss.backward() before step(), on a loss computed from these parameters. If the "
        "model was made again, make the optimizer again too."
    )
    return errors.OptimizerError(
        f"Every parameter's .grad is None, so step() has nothing to do.\n{advice}"
    )


def all_none(variables: Sequence[Any]) -> errors.OptimizerError:
    if cut := next((w._book.cut for w in variables if w._book and w._book.cut), None):
        return errors.OptimizerError(f"Every gradient is None, because {cut}")
    return errors.OptimizerError(
        "Every gradient is None, so the loss does not depend on any of these variables.\n"
        "Run the whole forward pass inside `with GradientTape() as tape:`, on these variables, "
        "without .numpy(), .item(), argmax or a comparison."
    )


def wrong_settings(names: Sequence[str], known: Sequence[str]) -> errors.ArgumentError:
    if unknown := sorted({*names} - {*known, "params", "name"}):
        keras = "\nKeras's epsilon acts otherwise than eps: it is in minigrad.tensorflow."
        has = f"This optimizer has {sorted(known)}.{keras * ('epsilon' in unknown)}"
        return errors.ArgumentError(f"Unknown settings {unknown}. {has}")
    missing = sorted({*known, "params"} - {*names})
    return errors.ArgumentError(
        f"One of param_groups lacks {missing}. Edit a group's entries, and remove none."
    )


def update_returned(update: Any, what: str, shape: Shape) -> errors.OptimizerError:
    advice = {
        "NoneType": "End it with a return, as in `return w - self.lr * g`.",
        "Tensor": "w and g are NumPy arrays: use np.sqrt and the like, not minigrad's functions.",
    }.get(what, "Give one new number for each weight, as w - self.lr * g does.")
    return errors.OptimizerError(
        f"{getattr(update, '__qualname__', 'update')} must return the new weights, a NumPy array "
        f"of shape {shape}, but returned {what.removesuffix('Type')}.\n{advice}"
    )


STATE_STARTS_WITH_STEP = (
    'At first, state holds only "step", so it is never empty. Start any other entry with '
    'state.get("v", 0), or under `if state["step"] == 1:`.'
)


def outside_0_to_1(what: str, lowest: float, highest: float) -> errors.ArgumentError:
    advice = {
        "predictions": "For a model's raw scores, use nn.BCEWithLogitsLoss.",
        "targets": "Write no as 0 and yes as 1. nn losses take (predictions, targets), in order.",
    }[what]
    return errors.ArgumentError(
        f"The {what} must lie between 0 and 1, but run from {lowest:g} to {highest:g}.\n{advice}"
    )


def not_a_layer(thing: object) -> errors.UnsupportedError:
    if isinstance(thing, type):
        return errors.UnsupportedError(f"Pass a layer, {thing.__name__}(), and not its class.")
    return errors.UnsupportedError(f"A layer must be callable, but got {type(thing).__name__}.")
