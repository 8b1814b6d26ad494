"""What to say when `grad` and its relatives, `primitive` or `gradcheck` cannot go on."""

from minigrad import errors
from minigrad.errors.wording import messages

__getattr__ = messages(__name__)

Shape = tuple[int, ...]


def gradient_wrong(
    number: int, at: Shape, x: float, computed: float, measured: float, *, wrong: int, total: int
) -> errors.GradcheckError:
    element = f", element {list(at)}" if at else ""
    return errors.GradcheckError(
        f"The gradient is wrong at {wrong} of {total} elements. The worst is input {number}"
        f"{element}, whose value is {x:.6g}:\n"
        f"  backward pass        {computed:.8g}\n"
        f"  central differences  {measured:.8g}\n"
        "Both include a random upstream gradient, so check that each rule multiplies by g. At a "
        "kink, such as relu at 0, the two differ by nature: move the input a little."
    )
