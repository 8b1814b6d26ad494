"""Messages about running another framework's code."""

from minigrad.errors.wording import messages

__getattr__ = messages(__name__)

NO_PASS = "minigrad: the script made no backward pass, so there are no pictures."


def add_on(name: str) -> ModuleNotFoundError:
    return ModuleNotFoundError(
        f"{name} needs the real framework, which minigrad is standing in for.\n"
        "Load the data as NumPy arrays, or take minigrad.datasets.digits().",
        name=name,
    )
