"""`explain`: why a tensor's `.grad` is what it is, read from its ledger."""

from typing import Any, NamedTuple

from minigrad.engine.tensor import Tensor
from minigrad.engine.values import read_only
from minigrad.errors import seeing as mistakes
from minigrad.guards import sites
from minigrad.guards.book import Book
from minigrad.viz import text
from minigrad.viz.names import Names

_MOST_ROWS = 20


class Entry(NamedTuple):
    """One change to `.grad`."""

    how: str  # "backward", "assigned" or "edited"
    where: str
    amount: Any  # what was added, or else what `.grad` became; None if it was too large to keep
    used: bool  # by an update


class Explanation:
    """What `explain` returns. Print it.

    Attributes:
        entries: Each change to `.grad` since it was last cleared, oldest first.
    """

    def __init__(self, tensor: Tensor, name: str) -> None:
        book = tensor._book or Book()
        self.entries = [
            Entry(how, sites.describe(site), read_only(amount), site[0] < book.used[0])
            for site, how, amount in book.entries
        ]
        if tensor._grad is None:
            self._lines = [f"{name}.grad is None.", *_why_none(tensor, name, book)]
        else:
            self._lines = self._why_this(tensor._grad._snapshot(True), name, book)
        if book.cut and book.returned[0] and book.asked_at == book.returned[1]:
            self._lines.append(f"That gradient leaves out a use of {name}, because {book.cut}")
        for w, cut in list((tensor._trail or {}).items())[:1] if tensor._book is None else ():
            self._lines[1:] = [f"It came from {Names().of(w) or 'a variable'}, but {cut}"]

    def _why_this(self, total: Any, name: str, book: Book) -> list[str]:
        cleared = book.cleared[0] and f"it was cleared at {sites.describe(book.cleared)}"
        if not self.entries and cleared:
            return [f"{name}.grad is all zeros: {cleared}, and nothing has been added since."]
        if not self.entries:
            return [f"{name}.grad is {text.brief(total)}. It came with a copy of the tensor."]
        passes = sum(entry.how == "backward" for entry in self.entries)
        count = text.counted(passes + book.folded, "backward pass", "backward passes")
        since = f" since {cleared}" if cleared else ", and has never been cleared"
        lines = [f"{name}.grad holds {count}{since}."]
        if self.entries[0].how == "assigned":
            lines = [f"{name}.grad was assigned, and holds {count} since."]

        rows = []
        for how, where, amount, used in self.entries:
            verb = "added" if how == "backward" else "made it"
            what = f"{verb} {'(not kept)' if amount is None else text.brief(amount)}"
            rows.append([f"  {how} at {where}", what, "already used" if used else "not used yet"])
        if len(rows) > _MOST_ROWS:
            left_out = book.folded + len(rows) - _MOST_ROWS + 1
            rows[1 : 2 - _MOST_ROWS] = [[f"  … {left_out:,} more", "", ""]]
        lines.append(text.table([*rows, ["  total", text.brief(total), ""]]))
        if any(entry.amount is None for entry in self.entries):
            lines.append("Amounts this large are kept only inside `with mg.history():`.")
        if book.used[0] and self.entries[0].used:
            lines.append(f"The update at {sites.describe(book.used)} used it.")
            if not self.entries[-1].used:
                lines.append("The next update would use that part again: is zero_grad() missing?")
            else:
                lines.append("Unless it is cleared, the next backward() will add to it.")
        return lines

    def __repr__(self) -> str:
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
        place = sites.describe(book.cleared)
        why = "No update had used what was cleared." if book.wasted else unreached
        return [f"It was cleared at {place}, and no backward pass has reached it since.", why]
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
    return Explanation(tensor, Names().of(tensor) or "tensor")
