"""Your engine: an optimizer."""

from engine_5_gather import Rows


class SGD:
    def __init__(self, parameters, lr, momentum):
        self.lr, self.momentum = lr, momentum
        self.velocity = dict.fromkeys(parameters, 0)

    def apply_gradients(self, pairs):
        for g, p in pairs:
            if g is not None:
                dense = g.dense() if isinstance(g, Rows) else g
                self.velocity[p] = self.momentum * self.velocity[p] + dense
                p.value = p.value - self.lr * self.velocity[p]

    def step(self):
        self.apply_gradients([(p.grad, p) for p in self.velocity])

    def zero_grad(self):
        for p in self.velocity:
            p.grad = None
