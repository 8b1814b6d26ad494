"""Combining the gradients of micro-batches into the gradient of the whole batch."""

from typing import Any

from minigrad.engine import nested
from minigrad.engine.modes import no_grad
from minigrad.engine.pickling import Picklable
from minigrad.engine.tensor import Tensor
from minigrad.errors import training as mistakes
from minigrad.ops.precision import wide
from minigrad.optim.clipping import merged
from minigrad.optim.settings import number


class GradientAccumulator(Picklable):
    """A weighted mean of gradients. Sparse ones stay sparse, and None counts as zero.

    If each micro-batch's loss is a mean, weight it by its number of examples. The result is then
    the full batch's gradient, however unequal the parts.

    >>> import minigrad as mg
    >>> accumulator = mg.GradientAccumulator()
    >>> accumulator.add([mg.tensor(8.0), None], weight=1)
    >>> accumulator.add([mg.tensor(0.0), None], weight=3)
    >>> accumulator.result()
    [tensor(2.), None]

    Attributes:
        count: How many micro-batches have been added since the last `reset`.
        total_weight: The sum of their weights.
    """

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        """Forget everything that was added."""
        self._sums: list[Tensor | None] = []
        self._nesting: Any = None
        self.count, self.total_weight = 0, 0.0

    def add(self, gradients: Any, weight: float = 1) -> None:
        """Add one micro-batch's gradients: a list, or any nesting that `tape.gradient` returns."""
        weight, gradients = number("weight", weight, positive=True), nested.reusable(gradients)
        if self.count and isinstance(gradients, dict) and isinstance(self._nesting, dict):
            if gradients.keys() != self._nesting.keys():
                raise mistakes.accumulated_mismatch("the keys differ")
            gradients = {key: gradients[key] for key in self._nesting}
        given = nested.leaves(gradients)
        nesting = nested.rebuild(gradients, range(len(given)))
        if self.count and nesting != self._nesting:
            raise mistakes.accumulated_mismatch(f"expected {self._nesting}, got {nesting}")

        sums: list[Any] = list(self._sums) if self.count else [None] * len(given)
        with no_grad():
            for position, (so_far, gradient) in enumerate(zip(sums, given)):
                if gradient is None:
                    continue
                part = wide(gradient if isinstance(gradient, Tensor) else Tensor(gradient)) * weight
                if so_far is not None and so_far.shape != part.shape:
                    shapes = f"number {position} had shape {so_far.shape}, and now has {part.shape}"
                    raise mistakes.accumulated_mismatch(shapes)
                sums[position] = part if so_far is None else so_far + part
        self._sums, self._nesting = sums, nesting
        self.count, self.total_weight = self.count + 1, self.total_weight + weight

    def result(self) -> Any:
        """The weighted mean so far, nested as it was added. Call `reset` to start again."""
        if not self.count:
            raise mistakes.nothing_accumulated()
        # Repeated rows are added up before dividing, so the bits don't depend on when sums merged.
        means = [None if g is None else merged(g) / self.total_weight for g in self._sums]
        return nested.rebuild(self._nesting, means)

    def __getstate__(self) -> dict[str, Any]:
        sums = {"sums": self._sums, "nesting": self._nesting}
        return {"version": 1, **sums, "count": self.count, "total_weight": self.total_weight}

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = {name.lstrip("_"): part for name, part in state.items()}  # 0.1.0 saved `vars`
        self._sums, self._nesting = state["sums"], state["nesting"]
        self.count, self.total_weight = state["count"], state["total_weight"]
