"""What to say when a value is made, converted, indexed or written in a way that cannot work."""

from collections.abc import Sequence
from typing import Any

from minigrad import errors
from minigrad.errors import frames
from minigrad.errors.labels import label
from minigrad.errors.lacking import no_keyword as no_keyword


def leaves_engine(how: str, tensor: Any) -> errors.ConversionError:
    if name := frames.called_among("scipy.special", "logsumexp", "softmax", "log_softmax"):
        return errors.ConversionError(
            f"scipy.special.{name} would lose the gradient of {label(tensor)}.\n"
            f"Write mg.{name}(t, axis=...), with axis=None if you gave none."
        )
    return errors.ConversionError(
        f"{how} would turn {label(tensor)} into plain numbers while it is being recorded, and "
        "its gradient would be lost.\n"
        "To keep the gradient, stay in NumPy's functions: np.exp(t) for math.exp(t), "
        "np.stack([t, u]) for a list, as in np.array([t, u]) or np.mean([t, u]), array @ t for "
        "array.dot(t), and out = np.zeros_like(t) or mg.zeros(n) before out[i] = t.\n"
        'To take just the numbers, use t.item() or t.numpy(), as in "%.3f" % t.item().'
    )


def into_array(name: str) -> errors.ConversionError:
    return errors.ConversionError(
        f"np.{name} would write a recorded result into a NumPy array (out=, or array += t), and "
        "its gradient would be lost.\n"
        "Write total = total + t, or start from mg.zeros(shape). For just the numbers, use "
        "t.numpy()."
    )


def copy_mid_graph(tensor: Any) -> errors.ConversionError:
    return errors.ConversionError(
        f"Cannot copy or pickle {label(tensor)} in the middle of a graph: the copy would lose "
        "its gradient.\nUse t.clone() to stay in the graph, or t.detach() to leave it."
    )


def not_real(dtype: Any) -> errors.UnsupportedError:
    if dtype.kind == "c":
        return errors.UnsupportedError(
            "minigrad does not support complex numbers. Keep the real and imaginary parts in "
            "two tensors."
        )
    return errors.UnsupportedError(
        f"A tensor holds real numbers, but this data has dtype {dtype}. Look for None or text in "
        "it; a gradient is None until a backward pass reaches it."
    )


ragged = errors.ShapeError.saying(
    "The rows of this list differ in length, so they do not make a tensor.\n"
    "Pad them to one length, or keep a list of tensors."
)


masked_array = errors.UnsupportedError.saying(
    "A masked array would lose its mask here. Use array.filled(0), or select with np.where."
)


def one_element(how: str, tensor: Any) -> errors.ShapeError:
    return errors.ShapeError(
        f"{how} needs exactly one element, but this is {label(tensor)}.\n"
        "Reduce it first, with .sum(), .any() or .all(), or take .numpy()."
    )


def no_rule(name: str) -> errors.UnsupportedError:
    return errors.UnsupportedError(
        f"minigrad has no gradient rule for {name}.\n"
        "Build it from supported functions, give it a rule with mg.primitive, or pass t.numpy() "
        "if no gradient is needed."
    )


def both_spellings(name: str, torch: str, numpy: str) -> errors.UnsupportedError:
    return errors.UnsupportedError(f"{name}() got both {torch}= and {numpy}=, which mean the same.")


TORCH_GATHER = (
    "gather(params, indices, axis) takes whole slices. For torch.gather(input, dim, index), "
    "write np.take_along_axis(input, index, axis=dim)."
)


def differs_in_torch(name: str, advice: str) -> errors.UnsupportedError:
    return errors.UnsupportedError(
        f"{name} means something else in PyTorch than in NumPy, which minigrad follows.\n{advice}\n"
        "Or, for all of PyTorch's meanings, write `import minigrad.torch as torch`."
    )


def forward_failed(op: str, inputs: Sequence[Any], cause: Exception) -> Exception:
    """NumPy's own complaint, with the op and the shapes that it was given."""
    if type(cause) not in (ValueError, IndexError):
        raise cause  # it says more than we could
    shapes = " and ".join(str(value.shape) for value in inputs if hasattr(value, "shape"))
    kind = errors.OutOfRangeError if isinstance(cause, IndexError) else errors.ShapeError
    return kind(f"'{op}' failed on shape {shapes}: {cause}")


def out_of_range(what: str, ids: Any, size: int, lowest: int) -> errors.OutOfRangeError:
    bad = ids[(ids < lowest) | (ids >= size)].flat[0]
    return errors.OutOfRangeError(
        f"The {what} {bad} is out of range: there are {size} to choose from, numbered 0 to "
        f"{size - 1}.\nCheck that the count starts at 0, and that the table or layer is big enough."
    )


def not_integers(what: str, dtype: Any) -> errors.UnsupportedError:
    return errors.UnsupportedError(
        f"The {what} must be integers, but their dtype is {dtype}. Convert them with .astype(int)."
    )


def slices_shape(values: tuple[int, ...], ids: tuple[int, ...], dense: object) -> errors.ShapeError:
    return errors.ShapeError(
        f"Values of shape {values} do not fit indices of shape {ids} in a tensor of shape "
        f"{dense}. There must be one slice of values for each index."
    )


def leaf_written(tensor: Any) -> errors.WriteError:
    return errors.WriteError(
        f"Cannot change {label(tensor)} in place: it is a leaf, the change is being recorded, "
        "and an update is not part of the loss.\n"
        "Put the change under `with mg.no_grad():`, or write to w.data, or use w.assign(...) "
        "on a Variable. To change a copy, start from w.copy()."
    )


def stale_view(tensor: Any) -> errors.WriteError:
    return errors.WriteError(
        f"Cannot write to {label(tensor)}: it is a slice, .data or .detach() of a tensor that has "
        "had a new value since, so the write would not reach it.\n"
        "Take it again, as in w.data[i] = v, or take a .copy() to have a tensor of its own."
    )


element_written = errors.WriteError.saying(
    "A single element, such as t[0], is a copy, as in NumPy, so this write would not reach t.\n"
    "Index last: t[0] = v, t.data[0] -= v or t.grad[0] = 0. In place of `for p in t: p -= v`, "
    "write t -= v. For a new number, write p = p - v."
)


def constant_view(tensor: Any) -> errors.WriteError:
    return errors.WriteError(
        f"Cannot record a write to {label(tensor)}: it is a slice that was taken with recording "
        "off, so part of the gradient would be lost.\n"
        "Write to the whole, as in t[i] += v, or take the slice outside no_grad(), or a .copy()."
    )


def not_tied(tensor: Any) -> errors.UntiedWeightsWarning:
    return errors.UntiedWeightsWarning(
        f"This copies {label(tensor)}. In PyTorch the two weights would share their memory, but "
        "here they will drift apart.\n"
        "To tie them, use the one parameter twice: b.weight = a.weight, or a.weight.T in forward. "
        "To copy, say so: a.weight.data.clone()."
    )


rows_swapped = errors.WriteError.saying(
    "t[i], t[j] = t[j], t[i], which np.random.shuffle(t) runs too, would repeat one row and "
    "lose the other, because t[i] is a view.\n"
    "Write t[[i, j]] = t[[j, i]], or to shuffle, t = t[np.random.permutation(len(t))]."
)


def read_only_view(op: str) -> errors.WriteError:
    return errors.WriteError(
        f"The result of '{op}' is read-only, as in NumPy. Write to a .copy() of it."
    )


def write_shape(tensor: Any, shape: tuple[int, ...]) -> errors.ShapeError:
    return errors.ShapeError(
        f"Cannot put a value of shape {shape} into {label(tensor)}: a write keeps the shape."
    )


def write_dtype(tensor: Any, dtype: Any) -> errors.UnsupportedError:
    return errors.UnsupportedError(
        f"Cannot put {dtype} values into {label(tensor)} of dtype {tensor.dtype}: they would be "
        "cut to whole numbers.\nMake it a float tensor first, with .astype(float)."
    )


def bad_value(name: str, value: object, wanted: str) -> errors.ArgumentError:
    return errors.ArgumentError(f"{name} must be {wanted}, but is {value!r}.")


no_length = errors.UnsupportedError.saying(
    "A scalar is a single number: it has no length or items."
)
