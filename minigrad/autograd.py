"""Gradients as values, in PyTorch's style: `mg.autograd.grad(loss, parameters)`."""

from minigrad.engine.autograd import backward, grad

__all__ = ["backward", "grad"]
