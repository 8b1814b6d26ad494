"""`GradientTape`: the core's tape, with nested sources, Jacobians, and the checks around them."""

from bisect import bisect
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self

import numpy as np

from minigrad.core.lifetime import consume, release
from minigrad.core.passes import Loop, Targets, gradients
from minigrad.core.reverse import Plan
from minigrad.core.scope import scope
from minigrad.core.tape import Tape
from minigrad.core.tensor import is_watched, make, now
from minigrad.engine import nested, views
from minigrad.engine.autograd import or_zeros
from minigrad.engine.tensor import Tensor
from minigrad.errors import recording as mistakes
from minigrad.errors.values import bad_value
from minigrad.guards import cuts, sites
from minigrad.guards.nans import guarded_sweep
from minigrad.ops.shapes import stack


class GradientTape(Tape):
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
        super().__init__(watch_accessed_variables)
        self._persistent, self._used_up = persistent, False
        self._times: list[int] = []  # when it was opened, closed, opened again and so on

    def __enter__(self) -> Self:
        if self._listed_in:
            raise mistakes.tape_already_open()
        if self._used_up:
            self.reset()
        self._times.append(now())
        return super().__enter__()

    def __exit__(self, *exception: Any) -> None:
        super().__exit__()
        self._times.append(now())

    def __del__(self) -> None:
        """This only frees memory: a loss that is kept would otherwise keep the tape's records."""
        if not self._used_up:
            self._let_go()

    def _let_go(self) -> None:
        """Stop listing the records, and release those that no other tape or backward() can use."""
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
        if self not in scope.get()[1]:
            raise mistakes.tape_not_recording()
        self._set_recording(False)
        views.paused.append(self)
        try:
            yield
        finally:
            views.paused.remove(self)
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
        results = self._answer(self._gradients, targets, flat, unconnected_gradients)
        results = or_zeros(results, flat) if unconnected_gradients == "zero" else results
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
        zeros = unconnected_gradients == "zero"

        def rows(targets: Targets, flat: list[Tensor], loop: Loop) -> list[Any]:
            return jacobians(self._plan(flat), target, flat, bool(scope.get()[1]), zeros)

        results = self._answer(rows, [(target, None)], flat, unconnected_gradients)
        return nested.rebuild(sources, results)

    def _answer(self, how: Any, targets: Targets, sources: list[Tensor], unconnected: str) -> Any:
        """Check a request and carry it out. If it succeeds, a one-off tape is used up."""
        if self._used_up:
            raise mistakes.tape_used_up()
        if unconnected not in ("none", "zero"):
            raise bad_value("unconnected_gradients", unconnected, "'none' or 'zero'")
        for target, _ in targets:
            self._check_target(target)
        for source in sources:
            if source._rebound is not None and not is_watched(source._node, [self]):
                raise mistakes.rebound(source, sites.describe(source._rebound))
        if sources and (book := sources[0]._book) and self._times:
            book.asked += 1
            if book.asked <= 4 or book.asked.bit_count() == 1:  # ever more rarely, as it takes time
                cuts.look_at_tape(self, targets, sources)
        if self._persistent:
            return how(targets, sources, guarded_sweep)
        if self in (outer := scope.get())[1]:
            self._set_recording(False)
        try:
            results = how(targets, sources, guarded_sweep)
        except BaseException:
            scope.set(outer)
            raise
        if scope.get()[1]:  # an outer tape may want to go through these records again
            self._let_go()
        self._used_up = True
        consume(self._records, tapes_leaving=1)
        return results

    def _check_target(self, target: Tensor) -> None:
        if target._record in self._records or target._is_source:
            return
        before = bisect(self._times, target._born)  # odd if the tape was open at the time
        if before % 2 == 0 and target._node not in self._watched:
            early = before < len(self._times) or not self._times
            raise mistakes.outside_tape(target, "before" if early else "after")


def jacobians(
    plan: Plan, target: Tensor, sources: list[Tensor], differentiable: bool, zeros: bool
) -> list[Any]:
    """One pass for each element of the target, each giving one row of every Jacobian."""
    if not target.size:
        return [make(w._dense, np.zeros(target.shape + w.shape, w.dtype)) for w in sources]
    rows = []
    for element in range(target.size):
        one_hot = np.eye(1, target.size, element, target.dtype).reshape(target.shape)
        seeds = [(target, make(target._dense, one_hot))]
        found = gradients(guarded_sweep, plan, seeds, sources, differentiable)
        rows.append(or_zeros(found, sources) if zeros else found)
    return [
        None if gs[0] is None else stack(gs).reshape(target.shape + w.shape)
        for gs, w in zip(zip(*rows), sources)
    ]
