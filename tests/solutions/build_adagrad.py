"""An optimizer of your own: Adagrad."""

import numpy as np

import minigrad as mg


class Adagrad(mg.optim.Optimizer):
    def update(self, w, g, state):
        state["total"] = state.get("total", 0) + g**2
        return w - self.lr * g / (np.sqrt(state["total"]) + 1e-10)
