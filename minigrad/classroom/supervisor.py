"""Starting a student's process on a copy of their files, and holding it to its limits.

This guards against accidents. It is no sandbox: the process has the rights of whoever runs it.
"""

import json
import os
import queue
import re
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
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


class Worker:
    """A running process, and the reports that come from it."""

    def __init__(self, process: subprocess.Popen[bytes], most: int, cancel: threading.Event):
        self.stopped = False
        self._process, self._cancel = process, cancel
        self._lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        threading.Thread(target=self._listen, args=(process.stdout, most), daemon=True).start()

    def _listen(self, pipe: IO[bytes], most: int) -> None:
        with pipe:
            for _ in range(most):
                line = pipe.readline(LONGEST_REPORT)
                self._lines.put(line)
                if not line.endswith(b"\n"):
                    break

    def _next_line(self) -> bytes | None:
        """A line, or nothing once the process has ended, or None if there is no news yet."""
        if self._cancel.is_set():
            raise KeyboardInterrupt
        ended = self._process.poll() is not None
        try:
            return self._lines.get(timeout=10 * POLL_SECONDS if ended else POLL_SECONDS)
        except queue.Empty:
            return b"" if ended else None

    def wait_until_ready(self) -> bool:
        for _ in range(int(STARTUP_SECONDS / POLL_SECONDS)):
            line = self._next_line()
            if line is not None:
                return line.startswith(b'{"ready"')
        return False

    def reports(self, count: int, seconds: float) -> list[Report]:
        """The reports on the next exercise. If the process is stopped, the last one says why."""
        reports: list[Report] = []
        waited, before = 0.0, None
        while len(reports) < count and not (reports and reports[-1].get("last")):
            began = time.monotonic()
            line = self._next_line()
            if line is not None:
                reports.append(self._parse(line))
                continue
            waited += min(time.monotonic() - began, 1)  # a laptop's sleep does not count
            used, memory = self._usage()
            before = used if before is None else before
            used -= before
            # Even a crowded machine gives a process that wants to run a fiftieth of a core.
            asleep = waited > 2 * seconds and used < waited / 50
            if memory > MOST_MEMORY:
                reports.append(self._stop("memory", f"The limit is {MOST_MEMORY // 2**20} MB."))
            elif used > seconds or asleep or waited > PATIENCE * seconds:
                reports.append(self._stop("time", f"The limit is {seconds:g} seconds."))
        return reports

    def _parse(self, line: bytes) -> Report:
        if len(line) >= LONGEST_REPORT:
            return self._stop("output", "")
        with suppress(ValueError, RecursionError):
            if isinstance(report := json.loads(line), dict):
                return report
        with suppress(subprocess.TimeoutExpired):
            return self._stop("crash", f"The exit status was {self._process.wait(1)}.")
        return self._stop("crash", "")

    def _stop(self, trouble: str, detail: str) -> Report:
        self.stopped = True
        return {"trouble": trouble, "detail": detail, "last": True}

    def _family(self) -> list[psutil.Process]:
        with suppress(psutil.Error):
            if self._process.returncode is None:
                process = psutil.Process(self._process.pid)
                return [process, *process.children(recursive=True)]
        return []

    def _usage(self) -> tuple[float, int]:
        """Seconds of processor time, and bytes of memory, with those of any child processes."""
        seconds, memory = 0.0, 0
        for member in self._family():
            with suppress(psutil.Error):
                seconds += sum(member.cpu_times()[:4])
                memory += member.memory_info().rss
        return seconds, memory

    def kill(self) -> None:
        for member in self._family():
            with suppress(psutil.Error):
                member.kill()
        if sys.platform != "win32":  # the group also holds children whose parent has gone
            with suppress(OSError):
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()


@contextmanager
def start(
    jobs: Sequence[Mapping[str, Any]],
    files: Mapping[str, str],
    seconds: float,
    cancel: threading.Event,
) -> Iterator[Worker]:
    """A process that works through `jobs`, each the arguments of `attempt.run_file`."""
    with (
        TemporaryDirectory(prefix="minigrad-", ignore_cleanup_errors=True) as copy,
        TemporaryFile() as request,
        TemporaryFile() as complaints,
    ):
        for name, source in files.items():
            source = re.sub(r"\A(.*\n)??([ \t]*#.*?)coding[:=]", r"\1\2", source)  # it is UTF-8 now
            Path(copy, name).write_text(source, encoding="utf-8", errors="backslashreplace")
        lifetime = 2 * PATIENCE * seconds + 60
        request.write(json.dumps({"jobs": jobs, "folder": copy, "lifetime": lifetime}).encode())
        request.seek(0)
        process = subprocess.Popen(
            [sys.executable, "-P", "-X", "utf8", "-c", _START, str(Path(__file__).parents[2])],
            stdin=request,
            stdout=subprocess.PIPE,
            stderr=complaints,
            env=os.environ | _ENVIRONMENT,
            start_new_session=True,
        )
        worker = Worker(process, 1 + sum(len(job["inputs"]) for job in jobs), cancel)
        try:
            if not worker.wait_until_ready():  # no student's code has run, so no student pays
                complaints.seek(0)
                raise refusals.cannot_start(complaints.read().decode(errors="replace"))
            yield worker
        finally:
            worker.kill()
