"""The method: the contestants take turns in one run, and the median counts."""

import statistics
import time

TURN = 0.02  # seconds that one contestant runs before the next one does


def race(contestants, seconds=0.5, clock=time.perf_counter):
    """The median time of one call of each function, giving each about `seconds` in all."""
    calls, turns, times = {}, {}, {name: [] for name in contestants}
    for name, function in contestants.items():
        once = min([_time(function, 1, time.perf_counter) for _ in range(4)])
        calls[name] = max(1, int(TURN / once))
        turns[name] = max(3, int(seconds / (calls[name] * once)))
    for turn in range(max(turns.values())):
        for name, function in contestants.items():
            if turn < turns[name]:
                times[name].append(_time(function, calls[name], clock))
    return {name: statistics.median(taken) for name, taken in times.items()}


def _time(function, calls, clock):
    start = clock()
    for _ in range(calls):
        function()
    return (clock() - start) / calls


def duration(seconds):
    if seconds < 1e-3:
        return f"{seconds * 1e6:.3g} µs"
    return f"{seconds * 1e3:.3g} ms" if seconds < 1 else f"{seconds:.3g} s"


def row(*cells):
    print("| " + " | ".join(cells) + " |", flush=True)


def header(*cells):
    print()
    row(*cells)
    print("|---" * len(cells) + "|")
