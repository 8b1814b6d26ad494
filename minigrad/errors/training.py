"""What to say when an update, a loss or a model is given something that cannot be right."""

from collections.abc import Sequence
from typing import Any

from minigrad import errors
from minigrad.errors.labels import label

Shape = tuple[int, ...]
_PAIRS = "optimizer.apply_gradients(zip(grads, variables))"


no_parameters = errors.OptimizerError.saying(
    "The optimizer was given no parameters. If they came from a generator or from "
    "itertools.chain, it may already have been read once: make it a list."
)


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


def bare_tensor(what: str) -> errors.OptimizerError:
    return errors.OptimizerError(f"Expected a list of {what}, but got one tensor. Write [w].")


def unordered(what: str) -> errors.OptimizerError:
    return errors.OptimizerError(
        f"The {what} are in a set, whose order changes from run to run, but gradients and saved "
        "moments are matched by position.\nPass a list. To drop repeats, write "
        "list(dict.fromkeys(params))."
    )


nothing_to_clip = errors.OptimizerError.saying(
    "There is nothing to clip: none of these tensors has a .grad.\n"
    "Pass the parameters, between backward() and step(). For a tape's gradients, give the "
    "optimizer global_clipnorm= or clipvalue=."
)


def not_built(call: str) -> errors.OptimizerError:
    return errors.OptimizerError(
        f"{call} needs to know which variables to update, and this optimizer has none yet.\n"
        "Pass them to the constructor, or call optimizer.build(variables) first, or use "
        f"{_PAIRS}."
    )


not_pairs = errors.OptimizerError.saying(
    "apply_gradients() takes (gradient, variable) pairs, in one list. apply() takes a list of "
    "gradients, not (gradient, variable) pairs.\n"
    f"Write {_PAIRS}, with [(grad, w)] for one pair, or optimizer.apply(grads, variables)."
)


exhausted = errors.OptimizerError.saying(
    "There are no (gradient, variable) pairs. A zip can be read only once, so if it was "
    "printed, unzipped or applied before, it is now empty.\n"
    "Write zip(grads, variables) afresh in the call, or keep list(zip(...))."
)


swapped = errors.OptimizerError.saying(
    f"The pairs look swapped: (variable, gradient). The gradient comes first: {_PAIRS}."
)


def unequal_lengths(gradients: int, variables: int) -> errors.OptimizerError:
    return errors.OptimizerError(
        f"The lengths differ: {gradients} gradients for {variables} variables.\n"
        "Give one gradient, or None, for each variable, from the same list that tape.gradient had."
    )


def misaligned(position: int, variable: Any, shape: Shape, source: Any) -> errors.OptimizerError:
    fits = shape == variable.shape
    what = f"was computed for {label(source)}" if fits else f"has shape {shape}"
    return errors.OptimizerError(
        f"Gradient {position} {what}, but is paired with {label(variable)}.\n"
        "The lists are misaligned: use the same order for tape.gradient and for the update."
    )


def unknown_variable(variable: Any) -> errors.OptimizerError:
    return errors.OptimizerError(
        f"This optimizer does not know {label(variable)}: it was built for other variables.\n"
        "Give each model its own optimizer, or call optimizer.build(variables) with all of them "
        "before the first update."
    )


def twice(variable: Any) -> errors.OptimizerError:
    return errors.OptimizerError(
        f"The optimizer was given {label(variable)} twice, and would update it twice.\n"
        "List a shared parameter once. Its gradient already adds up all of its uses."
    )


def cleared_before_step(where: str) -> errors.OptimizerError:
    return errors.OptimizerError(
        f"There is no gradient to step with: zero_grad() at {where} came between backward() and "
        "step(), and threw the gradients away.\n"
        "The order is zero_grad(), backward(), step(), or else backward(), step(), zero_grad()."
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


def two_names(first: str, second: str) -> errors.ArgumentError:
    return errors.ArgumentError(f"Give {first} or {second}, not both.")


def too_many_settings(optimizer: object, known: Sequence[str]) -> errors.UnsupportedError:
    return errors.UnsupportedError(
        f"{type(optimizer).__name__} takes only params, {', '.join(known)} by position.\n"
        "Give any other setting by name, as in clipnorm=1.0."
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


def unknown_attribute(optimizer: object, name: str, known: Sequence[str]) -> errors.LackingError:
    return errors.LackingError(
        f"{type(optimizer).__name__} has no setting '{name}', so setting it would do nothing.\n"
        f"It has {', '.join(known)}, global_clipnorm, clipnorm, clipvalue and "
        "gradient_accumulation_steps."
    )


accumulation_under_way = errors.OptimizerError.saying(
    "gradient_accumulation_steps cannot change part way through an accumulation.\n"
    "Call optimizer.flush() first."
)


def no_update(optimizer: object) -> errors.UnsupportedError:
    return errors.UnsupportedError(
        f"{type(optimizer).__name__} needs an update(self, w, g, state) method that returns the "
        "new weights, such as w - self.lr * g."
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


step_changed = errors.OptimizerError.saying(
    'update() changed state["step"], which the optimizer counts for you: it is 1 in the first '
    "update.\nOnly read it, or keep a count of your own under another name."
)


def cannot_save(key: str, part: object) -> errors.UnsupportedError:
    return errors.UnsupportedError(
        f"state_dict() cannot hold '{key}', a {type(part).__name__}.\n"
        "Keep only arrays and numbers in state, under names that are strings, or else use pickle."
    )


def state_mismatch(problem: str) -> errors.ArgumentError:
    return errors.ArgumentError(
        f"The saved state does not fit: {problem}. Nothing was loaded.\n"
        "Load it into the same kind of model or optimizer as it was saved from."
    )


def not_a_state(thing: object) -> errors.UnsupportedError:
    return errors.UnsupportedError(
        f"load_state_dict takes a dict of arrays, but got {type(thing).__name__}.\n"
        "Pass the result of state_dict(), or for a file write load_state_dict(np.load(path))."
    )


nothing_accumulated = errors.OptimizerError.saying(
    "The accumulator is empty. Call add(grads, weight=n) first."
)


def accumulated_mismatch(problem: str) -> errors.ShapeError:
    return errors.ShapeError(
        f"These gradients do not line up with the ones added before: {problem}.\n"
        "Ask for the same sources, in the same order, in every micro-batch."
    )


def loss_shapes(prediction: Shape, target: Shape) -> errors.ShapeError:
    return errors.ShapeError(
        f"The predictions have shape {prediction}, but the targets have shape {target}.\n"
        "Broadcasting would compare every prediction with every target, and give a wrong loss.\n"
        f"Make them equal, as with predictions.reshape({target})."
    )


def label_shapes(logits: Shape, labels: Shape, wanted: object) -> errors.ShapeError:
    return errors.ShapeError(
        f"Scores of shape {logits} need one integer label for each example, in shape {wanted}, "
        f"but the labels have shape {labels}.\n"
        "Check the order too: nn losses take (scores, labels), and mg.losses take (labels, scores)."
    )


not_probabilities = errors.ArgumentError.saying(
    "y_pred must hold probabilities, each row between 0 and 1 and adding up to 1, but it does "
    "not.\nFor a model's raw scores, write SparseCategoricalCrossentropy(from_logits=True)."
)


def outside_0_to_1(what: str, lowest: float, highest: float) -> errors.ArgumentError:
    advice = {
        "predictions": "For a model's raw scores, use nn.BCEWithLogitsLoss.",
        "targets": "Write no as 0 and yes as 1. nn losses take (predictions, targets), in order.",
    }[what]
    return errors.ArgumentError(
        f"The {what} must lie between 0 and 1, but run from {lowest:g} to {highest:g}.\n{advice}"
    )


def batch_of_one(shape: Shape) -> errors.ShapeError:
    return errors.ShapeError(
        f"Batch normalization got shape {shape}, so there is one value for each feature, and it "
        "would become 0 whatever it was.\nTrain on larger batches. To predict, call model.eval()."
    )


no_statistics = errors.ArgumentError.saying(
    "batch_norm needs running_mean and running_var, or else training=True."
)


def no_device(device: object) -> errors.UnsupportedError:
    return errors.UnsupportedError(f"minigrad runs on the CPU alone. Leave out .to({device!r}).")


def layer_input(layer: str, shape: Shape, wanted: str) -> errors.ShapeError:
    return errors.ShapeError(f"{layer} got an input of shape {shape}, but needs {wanted}.")


def argument_shape(name: str, shape: Shape, wanted: object) -> errors.ShapeError:
    return errors.ShapeError(f"{name} has shape {shape}, but must have shape {wanted}.")


def recorded_buffer(name: str) -> errors.UnsupportedError:
    return errors.UnsupportedError(
        f"'{name}' is a buffer, which no gradient flows through, but the new value is being "
        "recorded.\nTo keep just its numbers, assign value.detach()."
    )


def not_parameters(thing: object) -> errors.UnsupportedError:
    return errors.UnsupportedError(
        f"Clipping takes tensors, such as model.parameters(), but got {type(thing).__name__}."
    )


def parameter_replaced(name: str) -> errors.UnsupportedError:
    return errors.UnsupportedError(
        f"'{name}' is a parameter, and a plain tensor in its place would silently stop training.\n"
        f"Change its value with model.{name}.data = ..., or assign an nn.Parameter(...)."
    )


def not_a_layer(thing: object) -> errors.UnsupportedError:
    if isinstance(thing, type):
        return errors.UnsupportedError(f"Pass a layer, {thing.__name__}(), and not its class.")
    return errors.UnsupportedError(f"A layer must be callable, but got {type(thing).__name__}.")


def no_forward(module: object) -> errors.UnsupportedError:
    return errors.UnsupportedError(f"{type(module).__name__} needs a forward(self, x) method.")


rebuilt = errors.OptimizerError.saying(
    "This optimizer already has its variables, and their list and order cannot change: its "
    "moments belong to them.\nMake a new optimizer for the new list."
)
