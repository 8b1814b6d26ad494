"""What `minigrad.tensorflow` says when it refuses, in TensorFlow's own terms."""

from typing import Any

from minigrad.errors import ArgumentError, ConversionError, OutOfRangeError, UnsupportedError
from minigrad.errors.labels import label

ADVICE = {
    "": "minigrad.tensorflow covers a first course. Build this from the names that dir() lists.",
    "fit train_on_batch evaluate compile": (
        "Write the loop, which is what minigrad teaches. For each x, y in the dataset:\n"
        "    with tf.GradientTape() as tape:\n"
        "        loss = loss_fn(y, model(x, training=True))\n"
        "    grads = tape.gradient(loss, model.trainable_variables)\n"
        "    optimizer.apply_gradients(zip(grads, model.trainable_variables))"
    ),
    "zero_grad": "A tape returns fresh gradients and stores nothing, so leave this line out.",
    "step minimize": "Write optimizer.apply_gradients(zip(tape.gradient(loss, ws), ws)).",
    "lr schedules": "Read optimizer.learning_rate, and set it in your loop to change it.",
    "backward grad requires_grad": "Compute under tf.GradientTape(), then call tape.gradient.",
    "sum mean max min prod std var any all": "Write tf.reduce_sum(t), tf.reduce_mean(t) and so on.",
    "astype float long to": "Write tf.cast(t, dtype).",
    "T transpose": "Write tf.transpose(t).",
    "reshape flatten ravel view": "Write tf.reshape(t, shape).",
    "data detach": "Write tf.stop_gradient(t).",
    "log": "Write tf.math.log(t).",
    "ref": "A tensor or a Variable is a dict key as it is, so leave out .ref() and .deref().",
    "datasets": "Load NumPy arrays yourself, or use minigrad.datasets.",
    "regularizers add_loss losses": "Add the penalty yourself: loss += 0.01 * tf.nn.l2_loss(w).",
    "dtype": "Begin your layer's __init__ with super().__init__().",
    "summary": "Print [w.shape for w in model.weights], or model.count_params().",
    "utils": "For set_random_seed, write tf.random.set_seed; for to_categorical, tf.one_hot.",
    "save save_weights load_weights": "Write np.savez(file, *model.get_weights()); set_weights.",
}
METHODS = {"": "Write it as a function, such as tf.exp(t), or take t.numpy() first."}
KINDS = {"f": "floats", "fiu": "numbers", "b": "booleans", "iu": "integers", "iub": "no floats"}
DATA = {"": "Make NumPy arrays for from_tensor_slices. For .repeat(n), loop over n epochs."}
SLICES = {"": "Read its values and indices, or make it dense with tf.convert_to_tensor(g)."}


def wrong_dtype(thing: Any, wanted: Any) -> UnsupportedError:
    what = f"{label(thing)} is {thing.dtype}" if hasattr(thing, "_record") else f"got {thing}"
    return UnsupportedError(
        f"This call needs {wanted}, but {what}. TensorFlow never converts by itself.\n"
        "Write tf.cast(x, dtype), or make the tensor with that dtype: 3.0 is float32, 3 is int32."
    )


def call_failed(name: str, args: Any, kwargs: dict[str, Any], cause: Exception) -> Exception:
    """Python's or NumPy's own complaint, with the call that led to it."""
    kinds = {TypeError: UnsupportedError, IndexError: OutOfRangeError}
    given = [*map(_brief, args), *[f"{keyword}={_brief(x)}" for keyword, x in kwargs.items()]]
    return kinds.get(type(cause), ArgumentError)(
        f"{name.strip('<_>').replace('lambda', 'call')}({', '.join(given)}) failed: {cause}.\n"
        "Check each axis, index and shape against t.shape, and that each argument is in its place."
    )


def _brief(thing: Any) -> str:
    if isinstance(thing, list | tuple):
        return f"[{', '.join(map(_brief, thing[:4]))}{', ...' * (len(thing) > 4)}]"
    is_plain = thing is None or isinstance(thing, int | float | str)
    return label(thing) if hasattr(thing, "_record") else repr(thing) if is_plain else "..."


def layer_arguments(layer: str, settings: dict[str, Any], by_name: dict[str, Any]) -> TypeError:
    takes = ", ".join([*settings, "*", *by_name, "trainable, dtype, name, input_shape"])
    return UnsupportedError(f"In minigrad, write {layer} with these arguments only: ({takes}).")


def leaves_tape(tensor: Any) -> ConversionError:
    return ConversionError(
        f"NumPy or float() would take {label(tensor)} off the tape, and lose its gradient.\n"
        "Use tf's functions, such as tf.exp and tf.reduce_mean. For just the numbers: t.numpy()."
    )


def refused(case: str) -> UnsupportedError:
    return UnsupportedError(_REFUSALS[case])


_REFUSALS = {
    "write": (
        "In TensorFlow a tensor never changes, and a Variable only through its methods.\n"
        "Write v.assign_add(x), v.assign_sub(x) or v[i].assign(x), or tf.tensor_scatter_nd_update."
    ),
    "Tensor": "tf.Tensor is only the type of a tensor. To make one, write tf.constant(value).",
    "slices": "An IndexedSlices has no arithmetic or items. Write tf.convert_to_tensor(g) first.",
    "no shape": "To make it dense, give it a shape: tf.IndexedSlices(values, indices, w.shape).",
    "index": "An index is a number, a slice or one mask. For a list, write tf.gather(t, ids).",
    "captured": "This custom_gradient function reads a Variable. Pass it as an argument instead.",
    "functional": "Layers take data, not an Input. Write keras.Sequential([Input(...), layers]).",
    "untracked": (
        "Keras layers do not track a tf.Variable, nor does tf.Module a Keras layer, so it would "
        "never be trained.\nSubclass keras.Model, and make weights with self.add_weight(shape)."
    ),
}
