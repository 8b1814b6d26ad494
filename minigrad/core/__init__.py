"""All of autodiff. `docs/architecture.md` reads it with you, in this order:

1. `tensor.py`: a tensor, a record, and `apply`, which runs one op and records it.
2. `reverse.py`: the one loop that turns records into gradients.
3. `backward.py`: PyTorch's way to call that loop, which adds into `.grad`.
4. `tape.py`: TensorFlow's way, which returns fresh values.
5. `sparse.py`: the gradient of a table, as just the rows that were looked up.

`passes.py` starts and ends a pass, `lifetime.py` frees what it used, and `scope.py` says what is
recording and who is listening.
"""
