"""`explain`: why a tensor's `.grad` is what it is, read from its ledger."""

from typing import Any, NamedTuple

from minigrad.engine.sparse import IndexedSlices
from minigrad.engine.tensor import Tensor
from minigrad.engine.values import read_only
from minigrad.errors import seeing as mistakes
from minigrad.errors.labels import given_name
from minigrad.guards import sites
from minigrad.guards.book import Book
from minigrad.ops.op import value
from minigrad.viz import text
from minigrad.viz.names import Names

_MOST_ROWS = 20


class Entry(NamedTuple):
    """One change to `.grad`."""

    how: str  # "backward", "assigned" or "edited"
    where: str
    amount: Any  # what was added, or else what `.grad` became; None if it was too large to keep
    used: bool  # by an update


def bare(gradient: Tensor) -> Any:
    """A gradient as `text` takes it, with no graph behind it."""
    if isinstance(gradient, IndexedSlices) and gradient._record is not None:
        ids, slices = gradient._joined()
        return IndexedSlices(value(slices), ids, gradient.shape)
    return gradient if isinstance(gradient, IndexedSlices) else gradient._value


class Explanation(text.Printed):
    """What `explain` returns. Print it.

    Attributes:
        entries: Each change to `.grad` since it was last cleared, oldest first.
    """

    def __init__(self, tensor: Tensor, name: str) -> None:
        book = tensor._book or Book()
        used = book.used[0]
        self.entries = [
            Entry(how, sites.describe(site), read_only(amount), site[0] < used)
            for site, how, amount in book.entries
        ]
        if tensor._grad is None:
            self._lines = [f"{name}.grad is None.", *_why_none(tensor, name, book)]
        else:
            self._lines = self._why_this(bare(tensor._grad), name, book)
        if book.cut and book.returned[0] and book.asked_at == book.returned[1]:
            self._lines.append(f"That gradient leaves out a use of {name}, because {book.cut}")
        for w, cut in list((tensor._trail or {}).items())[:1] if tensor._book is None else ():
            self._lines[1:] = [f"It came from {Names().of(w) or 'a variable'}, but {cut}"]

    def _why_this(self, total: Any, name: str, book: Book) -> list[str]:
        since = f"it was cleared at {sites.describe(book.cleared)}" if book.cleared[0] else None
        if not self.entries:
            if since:
                return [f"{name}.grad is all zeros: {since}, and nothing has been added since."]
            return [f"{name}.grad is {text.brief(total)}. It came with a copy of the tensor."]
        passes = sum(entry.how == "backward" for entry in self.entries)
        count = text.counted(passes + book.folded, "backward pass", "backward passes")
        if self.entries[0].how == "assigned":
            lines = [f"{name}.grad was assigned, and holds {count} since."]
        elif since:
            lines = [f"{name}.grad holds {count} since {since}."]
        else:
            lines = [f"{name}.grad holds {count}, and has never been cleared."]

        rows = [
            [
                f"  {entry.how} at {entry.where}",
                ("added " if entry.how == "backward" else "made it ")
                + ("(not kept)" if entry.amount is None else text.brief(entry.amount)),
                "already used" if entry.used else "not used yet",
            ]
            for entry in self.entries
        ]
        if len(rows) > _MOST_ROWS:
            left_out = book.folded + len(rows) - _MOST_ROWS + 1
            rows[1 : 2 - _MOST_ROWS] = [[f"  … {left_out:,} more", "", ""]]
        lines += text.table([*rows, ["  total", text.brief(total), ""]])
        if any(entry.amount is None for entry in self.entries):
            lines.append("Amounts this large are kept only inside `with mg.history():`.")
        if book.used[0] and self.entries[0].used:
            lines.append(f"The update at {sites.describe(book.used)} used it.")
            if not self.entries[-1].used:
                lines.append("The next update would use that part again: is zero_grad() missing?")
            else:
                lines.append("Unless it is cleared, the next backward() will add to it.")
        return lines

    def __str__(self) -> str:
        return "\n".join(self._lines)


def _why_none(tensor: Tensor, name: str, book: Book) -> list[str]:
    record, returned = tensor._record, book.returned
    unreached = (
        f"Either backward() has not run yet, or the loss does not depend on {name}, or only "
        "through .item(), .numpy(), .data, .detach() or no_grad()."
    )
    if tensor._rebound is not None:
        return [
            f"It is not the leaf that you began with: {sites.describe(tensor._rebound)} made a "
            f"new tensor, by something like {name} = {name} - lr * {name}.grad.",
            f"Update in place: `with mg.no_grad(): {name} -= lr * {name}.grad`.",
        ]
    if record is not None and record.retained is None:
        fix = f"Call {name}.retain_grad() before backward() to keep its gradient."
        return [
            f"It is not a leaf: it is the result of '{record.op.name}', and gradients only pass "
            "through it.",
            fix if record._requires_grad else f"Ask its tape: tape.gradient(loss, {name}).",
        ]
    if tensor._requires_grad and book.cleared > returned:
        lines = [
            f"It was cleared at {sites.describe(book.cleared)}, and no backward pass has reached "
            "it since."
        ]
        return lines + (["No update had used what was cleared."] if book.wasted else [unreached])
    if returned[0]:
        return [
            *["It is only watched by tapes."] * (not tensor._requires_grad),
            f"Its gradient was returned as a value at {sites.describe(returned)}.",
            "Tapes and autograd.grad never store anything in .grad: only backward() does.",
        ]
    if tensor._requires_grad:
        return ["No backward pass has reached it.", unreached]
    if tensor._trainable:
        return [
            "It is a Variable, which is only watched by tapes, and tapes store nothing in .grad.",
            f"Use the value that tape.gradient(loss, {name}) returns.",
        ]
    return [
        "It has requires_grad=False, so backward() treats it as a constant.",
        f"Call {name}.requires_grad_() before computing the loss.",
    ]


def explain(tensor: Tensor) -> Explanation:
    """Say why `tensor.grad` is what it is: which lines added to it, or why it is None.

    >>> import minigrad as mg
    >>> w = mg.tensor(3.0, requires_grad=True)
    >>> (w * w).backward()
    >>> (5 * w).backward()
    >>> [float(entry.amount) for entry in mg.explain(w).entries]
    [6.0, 5.0]
    """
    if not isinstance(tensor, Tensor):
        raise mistakes.needs("explain(w)", "the tensor w, not its .grad or its model", tensor)
    owner: Any = tensor._grad_of() if tensor._grad_of else None
    if owner is not None and owner._grad is tensor:  # explain(w.grad) can only mean explain(w)
        tensor = owner
    name = text.printable(given_name(tensor) or Names().of(tensor._node) or "tensor")
    return Explanation(tensor, name)
