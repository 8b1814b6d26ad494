"""`tf.keras`, for a training loop that you write yourself."""

from minigrad.tensorflow.keras import base, models
from minigrad.tensorflow.names import publish

__all__ = publish(
    globals(),
    (None, "activations initializers layers losses metrics models optimizers"),
    (base, "Input Layer Variable"),
    (models, "Model Sequential"),
)
