"""Starting a student's process on a copy of their files, and holding it to its limits.

This guards against accidents. It is no sandbox: the process has the rights of whoever runs it.
"""

import json
import os
import re
import signal
import subprocess
import sys
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

import psutil

from minigrad.classroom.attempt import Report
from minigrad.errors import classroom as refusals

SECONDS = 5.0
"""Processor time for one exercise. Unlike the clock's time, it does not grow on a busy machine."""

MOST_MEMORY = 2**30
LONGEST_REPORT = 2**23
PATIENCE = 20  # by the clock, an exercise may take this many times its processor time
STARTUP_SECONDS = 300
POLL_SECONDS = 0.1

# The process must find this very copy of minigrad, whether or not it is installed.
_START = (
    "import sys; sys.path.insert(0, sys.argv.pop()); import minigrad.classroom.worker as worker; "
    "del sys.path[0]; worker.main()"
)
_THREADS = ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"]
_ENVIRONMENT = dict.fromkeys(_THREADS, "1") | {"MPLBACKEND": "Agg", "PYTHONHASHSEED": "0"}


def run(
    jobs: Sequence[Mapping[str, Any]],
    limits: Sequence[float],
    files: Mapping[str, str],
    cancel: threading.Event,
) -> list[list[Report]]:
    """The reports on each job, as far as the first that hangs or crashes the process.

    A job is the arguments of `attempt.run_file`, and has its seconds in `limits`.
    """
    with TemporaryDirectory(prefix="minigrad-", ignore_cleanup_errors=True) as top:
        copy, request, log = Path(top, "work"), Path(top, "request.json"), Path(top, "reports")
        copy.mkdir()
        for name, source in files.items():
            source = re.sub(r"\A(.*\n)??([ \t]*#.*?)coding[:=]", r"\1\2", source)  # it is UTF-8 now
            (copy / name).write_text(source, encoding="utf-8", errors="backslashreplace")
        lifetime = 2 * PATIENCE * max(limits) + 60
        request.write_text(json.dumps({"jobs": jobs, "folder": str(copy), "lifetime": lifetime}))
        with request.open() as given, log.open("wb") as written, log.open("rb") as channel:
            process = subprocess.Popen(
                [sys.executable, "-P", "-X", "utf8", "-c", _START, str(Path(__file__).parents[2])],
                stdin=given,
                stdout=written,
                stderr=subprocess.PIPE,
                env=os.environ | _ENVIRONMENT,
                start_new_session=True,
            )
            try:
                ready = "ready" in _follow(process, channel, 1, STARTUP_SECONDS, cancel)[0]
                found: list[list[Report]] = []
                for job, seconds in zip(jobs if ready else [], limits):
                    found.append(_follow(process, channel, len(job["inputs"]), seconds, cancel))
                    if found[-1][-1].get("fatal"):
                        break
            finally:
                _kill(process)
                complaints = process.communicate()[1]
    if not ready:  # no student's code has run, so no student pays
        raise refusals.cannot_start(complaints.decode(errors="replace"))
    return found


def _follow(
    process: subprocess.Popen[bytes],
    channel: IO[bytes],
    count: int,
    seconds: float,
    cancel: threading.Event,
) -> list[Report]:
    """The next `count` reports. If the process must be stopped, the last one says why."""
    reports: list[Report] = []
    line, waited, before = b"", 0.0, None

    def stop(trouble: str, detail: str = "") -> list[Report]:
        return [*reports, {"trouble": trouble, "detail": detail, "last": True, "fatal": True}]

    while len(reports) < count and not (reports and reports[-1].get("last")):
        if cancel.is_set():
            raise KeyboardInterrupt
        status = process.poll()
        line += channel.readline(LONGEST_REPORT - len(line))
        if line.endswith(b"\n"):
            try:
                reports.append({**json.loads(line)})
            except (ValueError, TypeError, RecursionError):
                return stop("crash")
            line = b""
        elif len(line) == LONGEST_REPORT:
            return stop("output")
        elif status is not None:
            return stop("crash", f"The exit status was {status}.")
        else:
            used, memory = _usage(process)
            before = used if before is None else before
            # Even a crowded machine gives a process that wants to run a fiftieth of a core.
            asleep = waited > 2 * seconds and used - before < waited / 50
            if memory > MOST_MEMORY:
                return stop("memory", f"The limit is {MOST_MEMORY // 2**20} MB.")
            if used - before > seconds or asleep or waited > PATIENCE * seconds:
                return stop("time", f"The limit is {seconds:g} seconds.")
            with suppress(subprocess.TimeoutExpired):
                process.wait(POLL_SECONDS)
            waited += POLL_SECONDS  # not by the clock, so that a laptop's sleep does not count
    return reports


def _family(process: subprocess.Popen[bytes]) -> list[psutil.Process]:
    with suppress(psutil.Error):
        if process.returncode is None:
            parent = psutil.Process(process.pid)
            return [parent, *parent.children(recursive=True)]
    return []


def _usage(process: subprocess.Popen[bytes]) -> tuple[float, int]:
    """Seconds of processor time, and bytes of memory, with those of any child processes."""
    seconds, memory = 0.0, 0
    for member in _family(process):
        with suppress(psutil.Error):
            seconds += sum(member.cpu_times()[:4])
            memory += member.memory_info().rss
    return seconds, memory


def _kill(process: subprocess.Popen[bytes]) -> None:
    for member in _family(process):
        with suppress(psutil.Error):
            member.kill()
    if sys.platform != "win32":  # the group also holds children whose parent has gone
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
