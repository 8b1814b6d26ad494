"""TensorFlow's style: a tape lists the ops in its block, and a pass returns fresh gradients."""

from collections.abc import Sequence
from typing import Any, Self

from minigrad.core.passes import Loop, Targets, gradients
from minigrad.core.reverse import Plan, sweep, towards
from minigrad.core.scope import announce, scope
from minigrad.core.tensor import Node, Record, Tensor, is_watched


class Tape:
    """What autodiff needs of a tape. `mg.GradientTape` adds nested sources and the checks."""

    def __init__(self, watch_all: bool = True) -> None:
        self._records: dict[Record, None] = {}  # the tape itself, oldest first. `apply` fills it
        self._watched: set[Node] = set()
        self._watch_all = watch_all  # every trainable tensor counts as watched
        self._listed_in: list[list[Tape]] = []  # while it is open, the scopes' lists of tapes

    def __enter__(self) -> Self:
        self._set_recording(True)
        return self

    def __exit__(self, *exception: Any) -> None:
        # A task that was started in the block shares these lists, so it stops recording too.
        for tapes in self._listed_in:
            if self in tapes:
                tapes.remove(self)
        self._listed_in = []

    def _set_recording(self, on: bool) -> None:
        for_backward, tapes, followers = scope.get()
        tapes = [tape for tape in tapes if tape is not self] if tapes else []
        if on:
            tapes.append(self)
        for tape in tapes:
            tape._listed_in.append(tapes)
        scope.set((for_backward, tapes, followers))

    def _plan(self, sources: Sequence[Tensor]) -> Plan:
        watched = {node for source in sources if is_watched(node := source._node, (self,))}
        return towards(watched, self._records)

    def _gradients(self, targets: Targets, sources: Sequence[Tensor], loop: Loop = sweep) -> Any:
        """Nothing is stored, so there is nothing for a `zero_grad()` to clear."""
        differentiable = bool(scope.get()[1])  # a tape that is still open may differentiate these
        results = gradients(loop, plan := self._plan(sources), targets, sources, differentiable)
        announce("tape.gradient", list(zip(sources, results)), plan)
        return results
