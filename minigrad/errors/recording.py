"""What to say when a gradient is asked of the wrong thing, or at the wrong time."""

from typing import Any

from minigrad import errors
from minigrad.errors.labels import label, name_in_code


def second_pass(record: Any, kind: type[Any]) -> errors.RecordingError:
    if "." in (name := name_in_code(lambda x: isinstance(x, kind) and x._record is record) or ""):
        return errors.RecordingError(
            f"This would go backward a second time through '{name}', which is no parameter but "
            f"the result of '{record.op.name}'.\nFor a parameter, wrap it last: nn.Parameter(0.1 * "
            "values, dtype=mg.float32). Otherwise compute it in each forward pass, or .detach() it."
        )
    return errors.RecordingError(
        f"This would go backward through the same graph a second time (at '{record.op.name}'), but "
        "the first pass consumed it.\n"
        "Compute the loss again, or keep the graph: backward(retain_graph=True) on the first "
        "pass, or GradientTape(persistent=True).\n"
        "Move what was computed before the loop into it. For a carried state, write h = h.detach()."
    )


tape_used_up = errors.RecordingError.saying(
    "This tape has already given its gradients, and a second pass needs the record that the "
    "first one consumed.\n"
    "Ask for all sources at once, tape.gradient(loss, [w, b]), or keep the record with "
    "GradientTape(persistent=True)."
)


def never_recorded(tensor: Any) -> errors.RecordingError:
    if tensor._record is not None:
        return errors.RecordingError(
            f"Only a GradientTape recorded {label(tensor)}: it comes from Variables or watched "
            "tensors, none with requires_grad=True.\n"
            "Use tape.gradient(loss, variables), or make the inputs with requires_grad=True."
        )
    what = f"There is nothing to go backward through: {label(tensor)} was never recorded.\n"
    for cut in [cut for cut in (tensor._trail or {}).values() if cut.kind == "cast"]:
        return errors.RecordingError(f"{what}That is because {cut}")
    if tensor._grad_of is not None:
        return errors.RecordingError(
            f"{what}It is a gradient, and a backward pass is itself recorded only on request.\n"
            "To differentiate it again, compute it with create_graph=True, as in "
            "mg.autograd.grad(loss, x, create_graph=True)."
        )
    return errors.RecordingError(
        f"{what}No input had requires_grad=True, or it was computed under no_grad(), or from "
        "argmax, a comparison, .data, .detach(), .numpy() or a gradient made without "
        "create_graph=True. A Variable is recorded only inside a GradientTape.\n"
        "Make the inputs with mg.tensor(..., requires_grad=True), and update them in place: "
        "w -= lr * w.grad under no_grad(), not w = w - lr * w.grad."
    )


def not_a_scalar(tensor: Any) -> errors.RecordingError:
    return errors.RecordingError(
        f"A backward pass starts from a scalar, but this is {label(tensor)}.\n"
        "Reduce it first, as in loss.sum().backward() or loss.mean().backward(), or pass an "
        "upstream gradient of that shape: loss.backward(gradient)."
    )


def gradient_shape(what: str, given: tuple[int, ...], wanted: tuple[int, ...]) -> errors.ShapeError:
    return errors.ShapeError(
        f"{what} shape {given}, but its tensor has shape {wanted}.\n"
        "Give one number for each element of that tensor."
    )


def seed_count(seeds: int, targets: int) -> errors.ArgumentError:
    return errors.ArgumentError(
        f"Got {seeds} upstream gradients for {targets} targets. Give one each."
    )


def nesting(wanted: list[Any], given: list[Any]) -> errors.ArgumentError:
    return errors.ArgumentError(f"Expected a dict with the keys {wanted}, but it has {given}.")


def outside_tape(tensor: Any, when: str) -> errors.RecordingError:
    advice = "Move every step of the loss, any scaling included, inside the tape's block."
    if tensor._grad_of is not None:
        advice = "To differentiate a gradient, call inner.gradient(...) inside the outer block."
    return errors.RecordingError(
        f"The target, {label(tensor)}, was computed outside the tape: {when} its `with` block.\n"
        f"A tape sees only what runs while it is open.\n{advice}"
    )


tape_already_open = errors.RecordingError.saying(
    "This tape is already open. To nest, make a second GradientTape()."
)


tape_not_recording = errors.RecordingError.saying(
    "stop_recording() pauses a tape that is recording. Call it inside the tape's `with` block."
)


def not_a_tensor(role: str, value: object) -> errors.UnsupportedError:
    return errors.UnsupportedError(
        f"The {role} must be a tensor, or a list or dict of tensors, but got "
        f"{type(value).__name__}.\n"
        "Plain numbers and arrays are not recorded. Wrap inputs in mg.Variable(...) or "
        "mg.tensor(...), and keep .item() and .numpy() out of the loss."
    )


def unused_source(tensor: Any) -> errors.RecordingError:
    return errors.RecordingError(
        f"The output does not depend on {label(tensor)}. Drop allow_unused=False to get None."
    )


def rebound(tensor: Any, where: str) -> errors.RecordingError:
    return errors.RecordingError(
        f"This is {label(tensor)}, made at {where} by something like w = w - lr * w.grad.\n"
        "That binds the name to a new tensor, a result and not a leaf, so it gets no gradient.\n"
        "Update in place: `with mg.no_grad(): w -= lr * w.grad`, or w.assign_sub(lr * grad) for "
        "a Variable."
    )


def stale_gradient(tensor: Any, added: str, used: str, again: str) -> errors.StaleGradientWarning:
    return errors.StaleGradientWarning(
        f"The update at {again} uses a .grad that still holds the contribution of the backward "
        f"pass at {added}, from before the previous update at {used}.\n"
        f"backward() adds to .grad and nothing has cleared it since, for {label(tensor)}.\n"
        "Call optimizer.zero_grad() once in each step, before backward() or after step(). By "
        "hand, write w.grad = None."
    )


def grad_of_non_leaf(tensor: Any) -> errors.MinigradWarning:
    return errors.MinigradWarning(
        f".grad is None for {label(tensor)}, because it is the result of an op and not a leaf.\n"
        "Call .retain_grad() on it before backward(). If it is meant as a parameter, finish the "
        "arithmetic first: (0.1 * mg.randn(3)).requires_grad_()."
    )


def flag_of_non_leaf(tensor: Any) -> errors.RecordingError:
    return errors.RecordingError(
        f"requires_grad can only be changed on a leaf, and {label(tensor)} is the result of an "
        "op.\nUse t.detach() to get its value without its past."
    )


def needs_recording(what: str, tensor: Any) -> errors.RecordingError:
    return errors.RecordingError(
        f"{what} needs a tensor that gradients reach, but {label(tensor)} is a constant: it has "
        "requires_grad=False.\nMake it, or its inputs, with requires_grad=True before it is used."
    )


def rule_shape(op: str, given: tuple[int, ...], wanted: tuple[int, ...]) -> errors.ShapeError:
    return errors.ShapeError(
        f"The local rule of '{op}' returned shape {given} for an input of shape {wanted}.\n"
        "A contribution has its input's shape, or the shape that the input was broadcast to."
    )


def not_finite(nan: bool, op: str | None, forward: bool = False) -> errors.NaNGradientWarning:
    """`op` is where the NaN or the infinity began. None stands for a hook."""
    kind = errors.NaNGradientWarning if nan else errors.InfiniteGradientWarning
    state, one = ("NaN", "a NaN") if nan else ("infinite", "an infinity")
    if op is None:
        return kind(
            f"A gradient is {state} because of what a hook returned: without the hooks it is not.\n"
            "Look at the functions given to register_hook(), as for g / norm when norm is zero."
        )
    if forward:
        return kind(
            f"A gradient is {state} because the forward pass already had {one}, first at '{op}'.\n"
            "Look at that op's inputs: missing data, a value outside its domain, or weights "
            "that a large learning rate has blown up."
        )
    cause = "0 * inf or 0 / 0" if nan else "1 / 0, or a number too large for its dtype"
    return kind(
        f"The backward pass made {one} at '{op}': its local rule met something like {cause}.\n"
        "Keep that op's input away from the singular point (add a small epsilon, or select with "
        "np.where), or use a stable built-in such as mg.sigmoid or mg.logsumexp."
    )
