"""The one difference between the two styles, on the smallest example there is."""

import warnings
from typing import Any

import minigrad as mg


def page() -> Any:
    """The same loop with and without `zero_grad`, side by side."""
    w = mg.nn.Parameter(3.0)
    optimizer = mg.optim.SGD([w], lr=0.1)
    with mg.history("With zero_grad") as careful:
        for _ in range(4):
            optimizer.zero_grad()
            (w * w).backward()
            optimizer.step()
    w.data, w.grad = 3.0, None
    with mg.history("Without") as forgetful, warnings.catch_warnings(action="ignore"):
        for _ in range(4):
            (w * w).backward()
            optimizer.step()
    return careful.page(beside=forgetful)


def report() -> str:
    w = mg.tensor(3.0, requires_grad=True)
    stored, returned = [], []
    for _ in range(2):
        (w * w).backward()
        stored.append(w.grad)
    for _ in range(2):
        with mg.GradientTape() as tape:
            loss = w * w
        returned.append(tape.gradient(loss, w))
    return (
        "Why gradients accumulate: two passes over loss = w * w, at w = 3\n"
        f"   backward() adds into .grad           {stored[0]:g}, then {stored[1]:g}\n"
        f"   tape.gradient() returns a new value  {returned[0]:g}, then {returned[1]:g}\n"
        "   So PyTorch's loop needs zero_grad(), and TensorFlow's has none."
    )
