"""Layers and losses that were given the wrong thing, or the wrong mode, and would not complain."""

from contextvars import ContextVar
from typing import Any

from minigrad.core.tensor import Record
from minigrad.errors import frames
from minigrad.errors import silent as mistakes
from minigrad.guards.cuts import leaves
from minigrad.ops.op import View

evaluating: ContextVar[Any] = ContextVar("minigrad.evaluating", default=None)
"""The user's module whose `forward` is running, if that is not in training."""


def check_dropout(layer: Any = None) -> None:
    """Dropout is about to act, in this layer or else by `F.dropout`'s default."""
    unasked = (model := evaluating.get()) is not None and "_told_of_dropout" not in vars(model)
    if unasked and not any([x.training or x is layer for x in model.modules()]):
        model._told_of_dropout = True
        frames.warn(mistakes.dropout_in_eval(model))


def check_loss(loss: str, prediction: Any, target: Any = None) -> None:
    """Go by the op that made the prediction, since values cannot tell scores from probabilities."""
    if (record := prediction._record) is not None:
        while isinstance(record.op, View) and record.edges and type(record.edges[0][1]) is Record:
            record = record.edges[0][1]  # as in x.sigmoid().squeeze()
        if record.op.name in mistakes.WRONG_FOR[loss] and _first_time(record):
            frames.warn(mistakes.wrong_input(loss, record.op.name, prediction))
    elif getattr(target, "_record", None) and not prediction._book and _first_time(target._record):
        frames.warn(mistakes.swapped(loss, target))


def _first_time(record: Any) -> bool:
    return any([w._book.first_time("loss") for w in leaves(record)])
