"""Pictures of a script that asks for none: of its first backward pass, and its first steps."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from minigrad import viz
from minigrad.core.scope import listeners
from minigrad.engine import autograd, nested
from minigrad.engine.tape import GradientTape
from minigrad.engine.tensor import Tensor
from minigrad.errors import frameworks as mistakes

MOST_STEPS, MOST_PASSES = 4, 100


@contextmanager
def saving_pictures(folder: Path) -> Iterator[None]:
    """Save the block's pictures in a folder, and say so."""
    (folder := folder.absolute()).mkdir(parents=True, exist_ok=True)

    def save(name: str, picture: Callable[[], Any]) -> None:
        try:
            print(mistakes.saved(picture().save(folder / name)), file=sys.stderr)
        except Exception as problem:  # the script must run as it would have
            print(mistakes.not_saved(name, problem), file=sys.stderr)

    with making_pictures(save) as passes:
        yield
    if not passes:
        print(mistakes.NO_PASS, file=sys.stderr)


@contextmanager
def making_pictures(save: Callable[[str, Callable[[], Any]], None]) -> Iterator[list[int]]:
    """Watch each way to start a pass, until enough has been seen. The rest runs at full speed.

    `save` is given each picture's file name, and a function that makes the picture.
    """
    passes: list[int] = []
    stepped: set[int] = set()  # the passes that an update followed

    def hear(event: str, pairs: Any, by: Any) -> None:
        if event in ("step", "apply_gradients") or (event == "write" and pairs[0][0]._is_source):
            stepped.update(passes[-1:])

    def watched(start: Callable[..., Any], on_tape: bool) -> Callable[..., Any]:
        def call(*args: Any, **kwargs: Any) -> Any:
            if not passes:
                given = nested.leaves([args, kwargs])
                loss: Any = next((x for x in given if isinstance(x, Tensor)), None)
                save("graph.svg", lambda: viz.draw(loss, args[0] if on_tape else None))
                save("backward.html", lambda: viz.replay(loss, args[0] if on_tape else None))
            if len(stepped) >= MOST_STEPS or len(passes) >= MOST_PASSES:
                watching.close()
            passes.append(len(passes))
            return start(*args, **kwargs)

        return call

    with ExitStack() as watching:
        watching.callback(lambda: save("loop.html", lambda: loop) if passes else None)
        loop = watching.enter_context(viz.history())
        listeners.append(hear)
        watching.callback(listeners.remove, hear)
        for owner, name in (autograd, "backward"), (autograd, "grad"), (GradientTape, "gradient"):
            watching.callback(setattr, owner, name, start := getattr(owner, name))
            setattr(owner, name, watched(start, owner is GradientTape))
        yield passes
