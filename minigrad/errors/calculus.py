"""What to say when `grad` and its relatives, `primitive` or `gradcheck` cannot go on."""

from collections.abc import Sequence

from minigrad import errors

Shape = tuple[int, ...]


def not_a_function(thing: object) -> errors.UnsupportedError:
    return errors.UnsupportedError(
        f"This takes a function and returns its derivative, but got {type(thing).__name__}.\n"
        "Write mg.grad(f)(x). For a result that is already computed, use mg.autograd.grad(y, x)."
    )


def no_such_argument(argnums: object, count: int) -> errors.ArgumentError:
    return errors.ArgumentError(
        f"argnums={argnums} names an argument that was not given: the call has {count} positional "
        "arguments. Pass what you differentiate by without a keyword."
    )


def argument_twice(argnums: object) -> errors.ArgumentError:
    return errors.ArgumentError(f"argnums={argnums} names one argument twice.")


def not_numbers(thing: object) -> errors.UnsupportedError:
    return errors.UnsupportedError(
        f"Cannot differentiate with respect to {type(thing).__name__}. Pass numbers, arrays or "
        "tensors, alone or in lists, tuples and dicts."
    )


other_thread = errors.RecordingError.saying(
    "Part of the function ran in another thread, where it is not recorded, so its share of the "
    "gradient would be lost.\n"
    "Use a plain loop, or take the recording along: "
    "pool.submit(contextvars.copy_context().run, f, x). For a constant, pass x.detach()."
)


returned_none = errors.UnsupportedError.saying("The function returned None. Is a `return` missing?")


def not_a_scalar(shapes: Sequence[Shape]) -> errors.ShapeError:
    return errors.ShapeError(
        f"A gradient is of one number, but the function returned shape "
        f"{' and '.join(map(str, shapes))}.\nReturn its .sum(), or use mg.jacobian."
    )


def tangent_shape(tangent: Shape, primal: Shape) -> errors.ShapeError:
    return errors.ShapeError(f"A tangent has shape {tangent}, but its input has shape {primal}.")


def no_rules(name: str) -> errors.ArgumentError:
    return errors.ArgumentError(
        f"'{name}' needs a local rule for each input: "
        "mg.primitive(forward, lambda g, out, x: g * slope)."
    )


def missing_rule(name: str, position: int) -> errors.UnsupportedError:
    return errors.UnsupportedError(
        f"'{name}' has no local rule for its argument {position}, which was given a tensor.\n"
        "Add a rule for it, or pass a plain value such as t.numpy()."
    )


def primitive_keywords(name: str, keywords: Sequence[str]) -> errors.UnsupportedError:
    return errors.UnsupportedError(
        f"Pass {keywords} to '{name}' by position, as its rules receive them."
    )


def forward_result(name: str, result: object) -> errors.UnsupportedError:
    return errors.UnsupportedError(
        f"The forward function of '{name}' must return one NumPy array, not "
        f"{type(result).__name__}.\nPass any tensor that it uses as an argument, with a rule."
    )


def rule_result(name: str, position: int, result: object) -> errors.UnsupportedError:
    return errors.UnsupportedError(
        f"The rule of '{name}' for argument {position} must return one array, not "
        f"{type(result).__name__}. Each argument has a rule of its own."
    )


nothing_to_check = errors.ArgumentError.saying(
    "gradcheck needs at least one input of floats. Write 3.0, not 3."
)


not_repeatable = errors.ArgumentError.saying(
    "The function gave two results for the same inputs, so its slope cannot be measured.\n"
    "Turn off dropout with model.eval(), or seed its random numbers inside the function."
)


def gradient_wrong(
    number: int, at: Shape, x: float, computed: float, measured: float, *, wrong: int, total: int
) -> errors.GradcheckError:
    element = f", element {list(at)}" if at else ""
    return errors.GradcheckError(
        f"The gradient is wrong at {wrong} of {total} elements. The worst is input {number}"
        f"{element}, whose value is {x:.6g}:\n"
        f"  backward pass        {computed:.8g}\n"
        f"  central differences  {measured:.8g}\n"
        "Both include a random upstream gradient, so check that each rule multiplies by g. At a "
        "kink, such as relu at 0, the two differ by nature: move the input a little."
    )
