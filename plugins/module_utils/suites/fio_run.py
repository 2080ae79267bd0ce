"""Run fio outside a sample: to probe an engine, to fill, or to condition a drive."""

from __future__ import annotations

import re
import resource
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..measure.model import CommandJob
from ..measure.processes import Running
from ..system import devices
from ..system.errors import SampleError
from ..system.probe import Probe
from .fio_command import URING_FEATURES, Options, command, report
from .fio_model import Engine, Located

LADDER = ("io_uring", "libaio", "psync")
SECONDS_TO_PROBE = 60
PROBE_BYTES = 65536
MOST_FILES = 2**20  # the kernel's default fs.nr_open
# fio runs this as its job ends. The kernel counts a read for the thread that sent it to the drive.
LIST_THREADS = "grep -H -e ^Name -e ^read_bytes /proc/$PPID/task/*/status /proc/$PPID/task/*/io"


class FioError(SampleError):
    """fio ran and failed. The message is its own."""


def read_by_jobs(listing: str) -> int:
    """The bytes that fio's jobs themselves asked of a drive, by LIST_THREADS. The main thread only loads fio."""
    jobs = set(re.findall(r"^/proc/(\d+)/task/(?!\1/)(\d+)/status:Name:\s+fio$", listing, re.MULTILINE))
    counts = re.findall(r"^/proc/(\d+)/task/(\d+)/io:read_bytes: (\d+)$", listing, re.MULTILINE)
    return sum(int(count) for process, thread, count in counts if (process, thread) in jobs)


@dataclass(frozen=True)
class Runner:
    located: Located
    folder: Path
    lock: int

    def run(self, jobs: Sequence[Options], deadline: float) -> list[dict[str, Any]]:
        """Give the report of each job."""
        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, MOST_FILES)), hard))
        call = CommandJob(name="fio", argv=command(jobs, self.located, {}), cpus=[])
        done = Running(call, self.folder, deadline, self.lock).result()
        answer = report(done["stdout"])
        if done["timed_out"]:
            raise SampleError(f"fio hung while it prepared the pool, and was ended after {deadline:g} s.")
        if done["rc"] != 0 or answer is None or any(job["error"] for job in answer["jobs"]):
            words = " ".join(f"{done['stderr']} {done['stdout'].partition('{')[0]}".split())
            raise FioError(words[:400] or f"fio exited with {done['rc']}")
        return list(answer["jobs"])

    def engine(self, wanted: Options, target: str) -> Engine:
        """Find the nearest setup to `wanted` that reads from `target`, with the reason for each step down."""
        reasons, trying = [], dict(wanted)
        if trying["ioengine"] == "auto":
            trying["ioengine"] = LADDER[0]
        if trying.get("hipri") and not self._polls():
            reasons.append("hipri: the drives have no polling queues (boot with nvme.poll_queues)")
            del trying["hipri"]
        while problem := self._problem(trying, target):
            feature = next((name for name in URING_FEATURES if name in trying), None)
            if feature and not self._problem({"ioengine": "io_uring", "direct": trying["direct"]}, target):
                reasons.append(f"{feature}: {problem}")
                del trying[feature]
            elif trying["ioengine"] in LADDER[:-1]:
                reasons.append(f"{trying['ioengine']}: {problem}")
                trying = {"ioengine": LADDER[LADDER.index(trying["ioengine"]) + 1], "direct": trying["direct"]}
            else:
                way_out = " If its filesystem has no direct I/O, set direct: false." if trying["direct"] else ""
                raise SampleError(f"fio cannot read from the pool with any engine: {problem}.{way_out}")
        if wanted["ioengine"] == "auto" and trying == {"ioengine": "io_uring", "direct": True} and self._defers(target):
            reasons.append("io_uring: this kernel hands each I/O on these devices to a worker thread")
            trying["ioengine"] = "libaio"
        return {"wanted": dict(wanted), "used": trying, "reasons": reasons}

    def _defers(self, target: str) -> bool:
        """Whether the reads that `_problem` has just made with io_uring reached the drives only through its workers.

        libaio must then do better, which also shows that the kernel keeps these counts.
        """
        if not self.located["drives"] or self._sent_by_job():
            return False
        return not self._problem({"ioengine": "libaio", "direct": True}, target) and self._sent_by_job()

    def _sent_by_job(self) -> bool:
        listing = self.folder / "probe.postrun.txt"
        return listing.exists() and read_by_jobs(listing.read_text()) >= PROBE_BYTES / 2

    def _problem(self, setup: Options, target: str) -> str | None:
        job = {"name": "probe", **setup, "filename": [target], "rw": "read", "bs": 4096, "size": PROBE_BYTES}
        try:
            self.run([{**job, "exec_postrun": LIST_THREADS}], SECONDS_TO_PROBE)
        except FioError as error:
            return str(error)
        return None

    def _polls(self) -> bool:
        """Without polling queues, some kernels take `hipri` and use interrupts all the same."""
        probe = Probe()
        queues = [queue for drive in self.located["drives"] for queue in devices.queues_of(probe, drive)]
        return bool(queues) and all(probe.read(f"/sys/block/{queue}/queue/io_poll") == "1" for queue in queues)
