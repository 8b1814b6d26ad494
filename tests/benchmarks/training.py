"""Whole training steps beside the peers, and the costs that a step's time does not show."""

import compileall
import gc
import statistics
import subprocess
import sys
import tracemalloc
from functools import partial

import minigrad
from minigrad.core.scope import listeners
from tests.benchmarks import engines, workloads
from tests.benchmarks.timing import duration, header, race, row


def steps(wanted, seconds):
    peers = engines.installed_peers()
    everyone = engines.OURS | peers | engines.FLOOR
    header("Workload", *everyone, "× PyTorch", "× fastest peer", "time ÷ NumPy's")
    over_pytorch, over_fastest = [], []
    for make in workloads.ALL:
        workload = make()
        if not wanted(workload.name):
            continue
        contestants = {name: engine(workload) for name, engine in everyone.items()}
        engines.check_losses_agree(contestants)
        times = race(contestants, seconds)
        ours = max(times[style] for style in engines.OURS)
        ratios = [
            times.get("PyTorch", float("nan")) / ours,
            min((times[peer] for peer in peers), default=float("nan")) / ours,
            ours / times["NumPy"],
        ]
        row(workload.name, *map(duration, times.values()), *[f"{x:.2f}" for x in ratios])
        if workload.small:
            over_pytorch.append(ratios[0])
            over_fastest.append(ratios[1])
    if over_pytorch and "PyTorch" in peers:
        print(
            f"\nSmall workloads, geometric mean: {statistics.geometric_mean(over_pytorch):.2f}× "
            f"PyTorch, {statistics.geometric_mean(over_fastest):.2f}× the fastest peer. "
            f"Worst: {min(over_fastest):.2f}× the fastest peer."
        )


def _worst(times):
    """The larger of the two styles' ratios, from times keyed by (style, is it the numerator)."""
    return max(times[style, True] / times[style, False] for style in engines.OURS)


def table_growth(optimizer, seconds):
    tables = {True: workloads.embedding(optimizer), False: workloads.embedding(optimizer, 100_000)}
    contestants = {
        (style, large): engine(workload)
        for style, engine in engines.OURS.items()
        for large, workload in tables.items()
    }
    return _worst(race(contestants, seconds))


def peak_memory(engine):
    """Everything that training allocates, the weights and moments included."""
    workload = workloads.large_mlp()
    gc.collect()
    tracemalloc.start()
    step = engine(workload)
    for _ in range(4):
        step()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    # minigrad's tensors copy the batch, which hand-written NumPy borrows from before the count.
    borrowed = sum(x.nbytes for x in workload.batches[0]) if engine is engines.numpy_by_hand else 0
    return peak + borrowed


def import_time():
    compileall.compile_dir(minigrad.__path__[0], quiet=1)  # as installing it does

    def importing(module):
        return lambda: subprocess.run([sys.executable, "-c", f"import {module}"], check=True)

    times = race({module: importing(module) for module in ("minigrad", "numpy")}, seconds=2)
    return times["minigrad"] / times["numpy"]


def ledger_share(make, seconds):
    """How much of a step goes when nothing listens to the core, in the style where most does."""
    real, idle = list(listeners), []

    def steps(step, hearing):
        listeners[:] = hearing
        for _ in range(20):
            step()
        listeners[:] = real

    contestants = {
        (style, on): partial(steps, engine(make()), real if on else idle)
        for style, engine in engines.OURS.items()
        for on in (True, False)
    }
    return 1 - 1 / _worst(race(contestants, 4 * seconds))


def costs(wanted, seconds):
    def memory():
        return max(map(peak_memory, engines.OURS.values())) / peak_memory(engines.numpy_by_hand)

    measures = {
        "SGD step, table of 1,000,000 rows ÷ 100,000": lambda: table_growth("sgd", seconds),
        "Lazy Adam step, the same": lambda: table_growth("lazy adam", seconds),
        "Peak memory of the large MLP ÷ hand-written NumPy's": memory,
        "`import minigrad` ÷ `import numpy`, whole process": import_time,
        "The ledger's share of a tiny MLP step": lambda: ledger_share(workloads.tiny_mlp, seconds),
        "The same, of a digits MLP step": lambda: ledger_share(workloads.digits_mlp, seconds),
    }
    header("Measure", "Ratio")
    for name, measure in measures.items():
        if wanted(name):
            row(name, f"{measure():.3g}")
