"""Whole steps with `mg.compile`, beside the eager peers and beside the other compilers.

These count CPU time, so that waiting for a busy machine is left out.
"""

import os
import statistics
import tempfile
import time
from functools import partial
from importlib.util import find_spec

import minigrad as mg
from tests.benchmarks import engines, workloads
from tests.benchmarks.timing import duration, header, race, row
from tests.peers.models import MODELS

NAN = float("nan")
NETS = {
    "CNN, batch 4": ("cnn", {"batch": 4, "side": 16}),
    "CNN, batch 200": ("cnn", {"batch": 200, "side": 16}),
    "Transformer block, batch 2": ("transformer", {"batch": 2, "length": 20, "width": 48}),
    "Transformer block, batch 100": ("transformer", {"batch": 100, "length": 20, "width": 48}),
}


def _chosen(wanted):
    made = (make() for make in workloads.ALL)
    return (x for x in made if wanted(x.name) and "no layers" not in x.name)


def _net_step(lib, name, sizes, compiled=False, tape=False):
    model, x, y = MODELS[name](lib, dtype="float32", **sizes)
    loss_of = lib.compile(model) if compiled else model
    optimizer = lib.optim.Adam(model.parameters(), lr=1e-6)

    def with_tape():
        with mg.GradientTape() as tape:
            loss = loss_of(x, y)
        grads = tape.gradient(loss, model.trainable_variables)
        optimizer.apply_gradients(zip(grads, model.trainable_variables))
        return loss

    return with_tape if tape else engines._backward_step(loss_of, [(x, y)], optimizer)


def _torch():
    import torch

    torch.set_num_threads(1)
    return torch


def _row(name, contestants, seconds):
    """Print one row, and return how much faster it is than PyTorch and than the fastest peer."""
    engines.check_losses_agree(contestants)
    times = race(contestants, seconds, time.process_time)
    ours = max(times[style] for style in engines.COMPILED)
    eager = max(times[style] for style in engines.OURS)
    fastest = min([times[peer] for peer in engines.PEERS if peer in times], default=NAN)
    ratios = eager / ours, times.get("PyTorch", NAN) / ours, fastest / ours
    shown = [*[times[style] for style in engines.COMPILED], eager, times.get("PyTorch", NAN)]
    row(name, *map(duration, shown), *[f"{x:.2f}" for x in ratios])
    return ratios[1:]


def steps(wanted, seconds):
    everyone, small = engines.COMPILED | engines.OURS | engines.installed_peers(), []
    header(
        "Workload", *engines.COMPILED, "eager", "PyTorch", "× eager", "× PyTorch", "× fastest peer"
    )
    for workload in _chosen(wanted):
        # These two make a table's whole gradient, which takes hundreds of times as long.
        out = ("MyGrad", "autograd") if "Embedding" in workload.name else ()
        contestants = {name: f(workload) for name, f in everyone.items() if name not in out}
        ratios = _row(workload.name, contestants, seconds)
        small += [ratios] * workload.small
    for title, net in NETS.items():
        if wanted(title):
            contestants = {
                name: _net_step(mg, *net, name in engines.COMPILED, "tape" in name)
                for name in engines.COMPILED | engines.OURS
            }
            peer = {"PyTorch": _net_step(_torch(), *net)} if "PyTorch" in everyone else {}
            _row(title, contestants | peer, seconds)
    if small and "PyTorch" in everyone:
        over_pytorch, over_fastest = zip(*small)
        print(
            f"\nSmall workloads, geometric mean: {statistics.geometric_mean(over_pytorch):.2f}× "
            f"PyTorch. Worst: {min(over_fastest):.2f}× the fastest peer."
        )


def _cpu_time():
    """With that of child processes, such as a C++ compiler."""
    return time.process_time() + os.times().children_user + os.times().children_system


def _start_up(step):
    """The time of the first three steps, by which every one of the compilers has finished."""
    start = _cpu_time()
    for _ in range(3):
        step()
    return _cpu_time() - start


def _compare(name, makers, seconds):
    contestants = {compiler: make() for compiler, make in makers.items()}
    start_up = {compiler: _start_up(step) for compiler, step in contestants.items()}
    engines.check_losses_agree(contestants)
    times = race(contestants, seconds, time.process_time)
    ours = max(engines.COMPILED, key=times.get)
    columns = [ours, "torch.compile", "jax.jit"]
    row(
        name,
        *[duration(each[x]) if x in each else "" for each in (times, start_up) for x in columns],
    )


def compilers(wanted, seconds):
    """`torch.compile` needs a C++ compiler, and takes a few minutes over these."""
    others = (
        {"torch.compile": partial(engines.pytorch, compiled=True)} if find_spec("torch") else {}
    )
    with_torch = bool(others)
    names = ["mg.compile", "torch.compile", "jax.jit"]
    header("Workload", *names, *[f"{name} starts in" for name in names])
    with tempfile.TemporaryDirectory() as cache:
        os.environ["TORCHINDUCTOR_CACHE_DIR"] = cache  # so that an earlier run is no help
        os.environ["TORCHINDUCTOR_COMPILE_THREADS"] = "1"
        for workload in _chosen(wanted):
            makers = engines.COMPILED | others
            # JAX has no sparse gradient, and so no lazy Adam.
            if find_spec("jax") and workload.optimizer != "lazy adam":
                makers["jax.jit"] = engines.jax_jit
            if with_torch:
                _torch().compiler.reset()
            _compare(workload.name, {k: partial(f, workload) for k, f in makers.items()}, seconds)
        for title, net in NETS.items():
            makers = {k: partial(_net_step, mg, *net, True, "tape" in k) for k in engines.COMPILED}
            if with_torch and wanted(title):
                _torch().compiler.reset()
                makers["torch.compile"] = partial(_net_step, _torch(), *net, True)
            if wanted(title):
                _compare(title, makers, seconds)

    header("Ops in the graph", "Recording, checking and writing the code")
    for ops in (1000, 10_000):
        if wanted(f"{ops} ops"):
            workload = workloads.chain("", (8,), rounds=ops // 3)
            times = [_start_up(engines.minigrad_backward(workload, True)) for _ in range(5)]
            row(f"{ops:,}", duration(statistics.median(times)))
