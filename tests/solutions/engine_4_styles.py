"""Your engine: backward() and a tape."""

from engine_1_tensor import clock
from engine_3_sweep import sweep


def backward(loss):
    for tensor, g in sweep(loss).items():
        if tensor.op is None:
            tensor.grad = g if tensor.grad is None else tensor.grad + g


class Tape:
    def __enter__(self):
        self.start, self.end = next(clock), float("inf")
        return self

    def __exit__(self, *error):
        self.end = next(clock)

    def gradient(self, target, sources):
        totals = sweep(target, self.start) if target.time < self.end else {}
        return [totals.get(source) for source in sources]
