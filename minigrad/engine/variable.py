"""`Variable`: TensorFlow's kind of leaf, recorded only while a tape is open."""

import operator
from typing import Any, Self

from minigrad.engine import writes
from minigrad.engine.tensor import Tensor
from minigrad.guards import cuts


class Variable(Tensor):
    """A value that training changes. Open tapes watch it if it is `trainable`.

    >>> import minigrad as mg
    >>> w = mg.Variable([1.0, 2.0])
    >>> w.assign_sub([0.5, 0.5])
    Variable([0.5, 1.5])
    """

    _stays_leaf = True
    _followers: tuple[Any, ...] = (cuts.follow,)

    def __init__(
        self, initial_value: Any, trainable: bool = True, dtype: Any = None, name: str | None = None
    ) -> None:
        super().__init__(initial_value, dtype=dtype, name=name)
        self.trainable = trainable

    @property
    def trainable(self) -> bool:
        """Whether tapes watch it unasked, and `trainable_variables` lists it."""
        return self._trainable

    @trainable.setter
    def trainable(self, wanted: bool) -> None:
        if wanted:
            self._become_source()
        self._trainable = bool(wanted)

    def assign(self, value: Any) -> Self:
        """Give it a new value of the same shape. No gradient flows through an assignment."""
        writes.assign(self, value)
        return self

    def assign_add(self, delta: Any) -> Self:
        """Add to its value."""
        return self._assign_with(operator.add, delta)

    def assign_sub(self, delta: Any) -> Self:
        """Subtract from its value."""
        return self._assign_with(operator.sub, delta)

    def _assign_with(self, operation: Any, delta: Any) -> Self:
        writes.assigning(writes.in_place, self, operation, delta)
        return self
