"""The engine. Read it in this order:

1. `tensor.py`: a tensor, and `apply` and `run`, which carry out one op and record it.
2. `record.py`: what is recorded, and when it is let go.
3. `reverse.py`: the one loop that turns records into gradients.
4. `autograd.py` and `tape.py`: PyTorch's and TensorFlow's ways of calling that loop.

The other files keep that core safe and convenient.
"""

# `tensor` comes first: it brings in the others, once `Tensor` exists.
from minigrad.engine import tensor, exits, views, writes  # isort: skip

__all__ = ["exits", "tensor", "views", "writes"]
