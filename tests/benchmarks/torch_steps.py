"""One PyTorch program, through `minigrad.torch` and on PyTorch itself."""

from importlib.util import find_spec

from tests.benchmarks import engines, workloads
from tests.benchmarks.timing import duration, header, race, row


def report(wanted, seconds):
    if not find_spec("torch"):
        return
    header("Step", "minigrad.torch", "PyTorch", "Ratio")
    for workload in (make() for make in workloads.ALL):
        if wanted(workload.name) and workload.optimizer != "lazy adam":  # which has no name there
            steps = {x: engines.pytorch(workload, module=x) for x in ("minigrad.torch", "torch")}
            engines.check_losses_agree(steps)
            ours, theirs = race(steps, seconds).values()
            row(workload.name, duration(ours), duration(theirs), f"{theirs / ours:.2f}×")
