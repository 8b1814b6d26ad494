"""TensorFlow's way in: a tape lists the ops that run in its block, and returns fresh gradients."""

from __future__ import annotations

from bisect import bisect
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Self

import numpy as np

from minigrad.engine import ledger, nested, passes, sites
from minigrad.engine.record import Node, Record, consume, now, release
from minigrad.engine.reverse import Plan, towards
from minigrad.engine.scope import current_scope, scope
from minigrad.engine.tensor import Tensor, wrap
from minigrad.errors import recording as mistakes
from minigrad.ops.shapes import stack

Targets = Sequence[tuple[Tensor, Any]]
"""What a pass starts from: tensors, each with its upstream gradient or None."""


class GradientTape:
    """Records the ops in its `with` block. `gradient` returns fresh values and stores nothing.

    >>> import minigrad as mg
    >>> w = mg.Variable(3.0)
    >>> with mg.GradientTape() as tape:
    ...     loss = w * w
    >>> tape.gradient(loss, w)
    tensor(6.)

    Args:
        persistent: Allow more than one call of `gradient`.
        watch_accessed_variables: Watch every trainable `Variable` and `requires_grad` tensor.
    """

    _used_up = True  # until `__init__` has run, there is nothing to let go of

    def __init__(self, persistent: bool = False, watch_accessed_variables: bool = True) -> None:
        self._persistent, self._watch_all = persistent, watch_accessed_variables
        self._records: dict[Record, None] = {}  # the tape itself, oldest first
        self._watched: set[Node] = set()
        self._times: list[int] = []  # when it was opened, closed, opened again and so on
        self._used_up = False
        self._listed_in: list[list[GradientTape]] = []  # while open, the scopes' lists of tapes

    def __enter__(self) -> Self:
        if self._listed_in:
            raise mistakes.tape_already_open()
        if self._used_up:
            self.reset()
        self._times.append(now())
        self._set_recording(True)
        return self

    def __exit__(self, *exception: Any) -> None:
        # A task started in the block has a copy of the scope, and must stop recording too.
        for tapes in self._listed_in:
            if self in tapes:
                tapes.remove(self)
        self._listed_in = []
        if len(self._times) % 2:
            self._times.append(now())

    def __del__(self) -> None:
        if not self._used_up:
            self._let_go()

    def _set_recording(self, on: bool) -> None:
        for_backward, tapes = current_scope()
        tapes = [tape for tape in tapes if tape is not self] if tapes else []
        if on:
            tapes.append(self)
        for tape in tapes:
            tape._listed_in.append(tapes)
        scope.set((for_backward, tapes))

    def _watches(self, tensor: Tensor) -> bool:
        if self._watch_all and (tensor._requires_grad or tensor._trainable):
            return True
        node = tensor if tensor._record is None else tensor._record
        return node in self._records or node in self._watched

    def _let_go(self) -> None:
        """Stop holding the records, and release those that no other tape or backward() can use."""
        # A tape that is used up has let go already, and kept its records only for pictures.
        records, self._records = {} if self._used_up else self._records, {}
        for record in records:
            record.tapes -= 1
        release([r for r in records if not r.tapes and (r.consumed or not r._requires_grad)])

    def watch(self, tensor: Any) -> None:
        """From now on, record the ops on this tensor, or on this list or dict of tensors."""
        for source in nested.tensors(tensor, "thing to watch"):
            if source._record is None:
                source._become_source()
            self._watched.add(source._node)

    def reset(self) -> None:
        """Forget everything recorded and watched so far."""
        self._let_go()
        self._used_up = False
        self._times = [now()] if self._listed_in else []
        self._watched = set()
        if self._listed_in:
            self._set_recording(True)

    @contextmanager
    def stop_recording(self) -> Iterator[None]:
        """Pause this tape, and no other, for a block."""
        if self not in current_scope()[1]:
            raise mistakes.tape_not_recording()
        self._set_recording(False)
        try:
            yield
        finally:
            # After Ctrl-C the collector may run this late, when it must not touch the scope.
            if self._listed_in:
                self._set_recording(not self._used_up)

    def gradient(
        self,
        target: Any,
        sources: Any,
        output_gradients: Any = None,
        unconnected_gradients: str = "none",
    ) -> Any:
        """The gradient of `target` for each of `sources`, in the same nesting of lists and dicts.

        Args:
            target: A tensor, or several. All their elements are summed.
            sources: What to differentiate with respect to.
            output_gradients: The upstream gradient of each target, in place of ones.
            unconnected_gradients: What a source that the target does not depend on gets: None
                for "none", or zeros for "zero".
        """
        targets = nested.with_upstreams(target, output_gradients, "target")
        sources, flat = nested.with_tensors(sources, "source")
        results = self._use(_one_pass, targets, flat, unconnected_gradients)
        ledger.note_returned("tape.gradient", flat, results)
        return results if flat is sources else nested.rebuild(sources, results)

    def jacobian(self, target: Tensor, sources: Any, unconnected_gradients: str = "none") -> Any:
        """The gradient of each element of `target`: its shape, followed by the source's shape.

        >>> import minigrad as mg
        >>> x = mg.Variable([1.0, 2.0])
        >>> with mg.GradientTape() as tape:
        ...     y = x * x
        >>> tape.jacobian(y, x).tolist()
        [[2.0, 0.0], [0.0, 4.0]]
        """
        if not isinstance(target, Tensor):
            raise mistakes.not_a_tensor("target of a jacobian", target)
        sources, flat = nested.with_tensors(sources, "source")
        results = self._use(_every_pass, [(target, None)], flat, unconnected_gradients)
        return nested.rebuild(sources, results)

    def _use(
        self,
        work: Callable[..., list[Tensor | None]],
        targets: Targets,
        sources: Sequence[Tensor],
        unconnected: str,
    ) -> list[Tensor | None]:
        """Check a request and carry it out. If that succeeds, use up a tape unless persistent."""
        if self._used_up:
            raise mistakes.tape_used_up()
        if unconnected not in ("none", "zero"):
            raise mistakes.unconnected_choice(unconnected)
        plan, outer = self._plan(targets, sources), current_scope()
        try:
            # Any tape still recording may want the gradient of this gradient.
            differentiable = False
            if outer[1]:
                if not self._persistent and self in outer[1]:
                    self._set_recording(False)
                differentiable = bool(current_scope()[1])
            results = work(plan, targets, sources, differentiable, unconnected == "zero")
        except BaseException:
            scope.set(outer)
            raise
        if not self._persistent:
            if differentiable:
                self._let_go()
            self._used_up = True
            if not consume(self._records, 1):
                self._records = {}
        return results

    def _plan(self, targets: Targets, sources: Sequence[Tensor]) -> Plan:
        for target, _ in targets:
            if target._record in self._records:
                continue
            if target._record is None and target._ledger is not None:
                continue  # a variable, which is not computed anywhere
            before = bisect(self._times, target._born)  # odd if the tape was open at the time
            if before % 2 == 0 and target._node not in self._watched:
                early = before < len(self._times) or not self._times
                raise mistakes.outside_tape(target, "before" if early else "after")
        nodes = set()
        for source in sources:
            if (source._requires_grad and self._watch_all) or self._watches(source):
                nodes.add(source if source._record is None else source._record)
            elif source._rebound is not None:
                raise mistakes.rebound(source, sites.describe(source._rebound))
        return towards(nodes, self._records)


def _one_pass(
    plan: Plan, targets: Targets, sources: Sequence[Tensor], differentiable: bool, zeros: bool
) -> list[Tensor | None]:
    found = passes.run(plan, passes.seeds_for(targets, differentiable), differentiable)
    return passes.handed_out(found, sources, zeros)


def _every_pass(plan: Plan, targets: Targets, *rest: Any) -> list[Tensor | None]:
    return jacobians(plan, targets[0][0], *rest)


def jacobians(
    plan: Plan, target: Tensor, sources: list[Tensor], differentiable: bool, zeros: bool
) -> list[Tensor | None]:
    """One pass for each element of the target, each giving one row of every Jacobian."""
    rows: list[list[Tensor | None]] = [[] for _ in sources]
    for element in range(target.size):
        one_hot = np.zeros(target.shape, target.dtype)
        one_hot.flat[element] = 1
        seeds = {target._node: wrap(one_hot) if differentiable else one_hot}
        found = passes.run(plan, seeds, differentiable)
        for so_far, row in zip(rows, passes.handed_out(found, sources, zeros)):
            so_far.append(row)
    results: list[Tensor | None] = []
    for source, so_far in zip(sources, rows):
        shape = target.shape + source.shape
        if not so_far:
            results.append(wrap(np.zeros(shape, source.dtype)))
        else:
            results.append(None if so_far[0] is None else stack(so_far).reshape(shape))
    return results
