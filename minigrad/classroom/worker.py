"""The student's process. It reads jobs from standard input, and writes one report a line."""

import faulthandler
import json
import os
import sys
from contextlib import suppress

from minigrad.classroom.attempt import run_file

LARGEST_FILE = 100 * 2**20


def main() -> None:
    request = json.load(sys.stdin)
    # Reports get a channel of their own. Whatever else is read or written meets the null device.
    reports = os.fdopen(os.dup(1), "w", encoding="ascii")
    null = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(null, descriptor)
    if sys.platform != "win32":
        import resource

        for limit, most in (resource.RLIMIT_FSIZE, LARGEST_FILE), (resource.RLIMIT_CORE, 0):
            with suppress(ValueError, OSError):  # the system's own limit is already lower
                resource.setrlimit(limit, (most, most))
    sys.modules["minigrad.classroom.catalogue"] = None  # type: ignore[assignment]  # no peeking
    os.chdir(request["folder"])
    sys.path.append(request["folder"])  # last, so that no student's file stands in for a library
    dumps = json.dumps  # held here, in case the student's code replaces it

    print(dumps({"ready": True}), file=reports, flush=True)
    for job in request["jobs"]:
        # If the grader is killed, nobody else would end an endless loop.
        faulthandler.dump_traceback_later(request["lifetime"], exit=True, file=null)
        for report in run_file(**job):
            print(dumps(report), file=reports, flush=True)
    os._exit(0)  # without waiting for any thread that the student's code left running
