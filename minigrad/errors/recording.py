"""What to say when a gradient is asked of the wrong thing, or at the wrong time."""

from typing import Any

from minigrad import errors
from minigrad.errors.labels import label, name_in_code
from minigrad.errors.wording import messages

__getattr__ = messages(__name__)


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


def outside_tape(tensor: Any, when: str) -> errors.RecordingError:
    advice = "Move every step of the loss, any scaling included, inside the tape's block."
    if tensor._grad_of is not None:
        advice = "To differentiate a gradient, call inner.gradient(...) inside the outer block."
    return errors.RecordingError(
        f"The target, {label(tensor)}, was computed outside the tape: {when} its `with` block.\n"
        f"A tape sees only what runs while it is open.\n{advice}"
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
