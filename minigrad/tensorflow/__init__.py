"""TensorFlow's names with TensorFlow's meanings, for a first course. See `docs/frameworks.md`.

>>> import minigrad.tensorflow as tf
>>> x = tf.Variable(3.0)
>>> with tf.GradientTape() as tape:
...     y = x**2
>>> print(tape.gradient(y, x))
tf.Tensor(6.0, shape=(), dtype=float32)
"""

from types import SimpleNamespace

import numpy as np

from minigrad.tensorflow import arrays, keras, linalg, math, module, operators, tapes
from minigrad.tensorflow.names import publish

bool, uint8, int32, int64, float16, float32, float64 = map(
    np.dtype, ["?", "u1", "i4", "i8", "e", "f", "d"]
)
newaxis, __version__ = None, "2.22 (minigrad)"
UnconnectedGradients = SimpleNamespace(NONE="none", ZERO="zero")

__all__ = publish(
    globals(),
    (None, "bool uint8 int32 int64 float16 float32 float64 newaxis UnconnectedGradients"),
    (None, "data keras linalg math nn random"),
    (operators, "IndexedSlices Tensor TensorShape Variable"),
    (module, "Module"),
    (arrays, " ".join(arrays.__all__)),
    (tapes, "GradientTape clip_by_global_norm clip_by_norm clip_by_value custom_gradient"),
    (tapes, "function stop_gradient"),
    (keras, "initializers losses metrics optimizers"),
    (linalg, "einsum eye matmul norm tensordot"),
    (math, "abs add add_n argmax argmin cos cumsum divide equal exp floor greater greater_equal"),
    (math, "less less_equal logical_and logical_not logical_or maximum minimum multiply negative"),
    (math, "not_equal pow reduce_all reduce_any reduce_logsumexp reduce_max reduce_mean round"),
    (math, "reduce_min reduce_prod reduce_sum sigmoid sign sin sqrt square subtract tan tanh"),
)
