"""What pictures keep of a graph: a box for each tensor, and the contributions between them."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from minigrad.ops.op import Op
from minigrad.viz.formulas import Formula


@dataclass(eq=False, repr=False)
class Box:
    """One tensor in the picture, or some ops that are folded and the last tensor that they give."""

    name: str
    kind: Literal["leaf", "result", "constant", "folded"]
    value: Any = None  # as the forward pass saw it
    gradient: Any = None
    op: Op | None = None
    formula: Formula | None = None
    arguments: list[Any] = field(default_factory=list)  # the op's inputs, as terms and settings
    inputs: list[Box] = field(default_factory=list)
    uses: int = 0  # how many contributions it gets
    remarks: list[str] = field(default_factory=list)
    named: bool = True  # by the learner, if it is a constant
    time: int = 0  # when it was made, if it is a result
    within: str = ""  # the layer that made it
    sums: dict[int, Any] = field(default_factory=dict)  # its running sums, by `Contribution.clock`
    weights: list[Box] = field(default_factory=list)  # the leaves that are folded into it
    repeats: list[Box] = field(default_factory=list)  # of a loop: what each repeat gives

    @property
    def title(self) -> str:
        if self.kind == "folded":
            return f"{self.name}: {self.remarks[0]}".replace(": →", " →")
        return f"{self.name} = {self.formula}" if self.formula else self.name


class Moment(NamedTuple):
    """A point in a replay."""

    clock: float  # how many contributions have been made, or -1 on the way forward
    active: Box | None = None
    receiver: Box | None = None


class Contribution(NamedTuple):
    """One turn of the reverse loop."""

    giver: Box
    position: int
    receiver: Box
    local: Any  # what the rule returned, before any broadcast was undone
    amount: Any
    before: Any  # the receiver's running sum, or None
    ordinal: int  # among the receiver's contributions, from 1
    clock: int  # among all contributions, from 1
