"""Messages about running another framework's code."""

from pathlib import Path

from minigrad.errors import MinigradError

NO_PASS = "minigrad: the script made no backward pass, so there are no pictures."


def add_on(name: str) -> ModuleNotFoundError:
    return ModuleNotFoundError(
        f"{name} needs the real framework, which minigrad is standing in for.\n"
        "Load the data as NumPy arrays, or take minigrad.datasets.digits().",
        name=name,
    )


def already_imported(name: str) -> MinigradError:
    return MinigradError(
        f"The real {name} has already been imported, and its tensors do not mix with minigrad's.\n"
        "Restart the kernel, and call mg.redirect() in the first cell."
    )


def notebook_run(name: str) -> MinigradError:
    return MinigradError(
        f"{name} is a notebook, and `minigrad run` takes a script.\n"
        "Open it, and write `import minigrad; minigrad.redirect()` in its first cell."
    )


def saved(path: Path) -> str:
    return f"minigrad: saved {path}"


def not_saved(name: str, problem: Exception) -> str:
    return f"minigrad: {name} was not saved. {problem}"
