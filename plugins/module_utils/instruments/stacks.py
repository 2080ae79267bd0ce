"""Record call stacks with `perf record` while the window is open, and fold them before they travel."""

from __future__ import annotations

import subprocess
from pathlib import Path

from ..system.cpulist import format_cpus
from ..system.perf import find_perf, has_pmu
from ..system.probe import Probe, environment
from . import folding
from .model import StacksOptions, StacksRecord
from .perf_process import NOT_INSTALLED, SECONDS_TO_ANSWER, PerfProcess

CYCLES, CLOCK = "cycles", "cpu-clock"
TRACKING = "tracking"  # an event that is on ahead of the window, or a tool that starts then would have no symbols
PERIODS = {CYCLES: 3e9, CLOCK: 1e9}  # events in a busy second, roughly; the clock's are nanoseconds
MOST_RECORDED = "48M"  # several times what the rate is chosen for. The file is in memory
BUFFER_PAGES = 32  # for each CPU
SECONDS_TO_READ = 600


class Stacks(PerfProcess):
    """Samples come at a fixed period, so all weigh the same, and an idle CPU gives none."""

    def __init__(self, options: StacksOptions, folder: Path) -> None:
        super().__init__(folder / ".perf.data")
        self._options, self._program, self._event = options, find_perf(Probe()) or "", CLOCK
        if not self._program:
            self.reason = NOT_INSTALLED
            return
        for event in (CYCLES, CLOCK) if self._samples_cycles() else (CLOCK,):
            self._event = event
            if self.launch(self._argv(), f"enable {TRACKING}"):
                break

    def _samples_cycles(self) -> bool:
        """Where perf cannot open cycles it takes the clock by itself, but keeps a period that was meant for cycles."""
        argv = [self._program, "stat", "-x", ";", "--event=cycles", "--", "true"]
        return has_pmu(Probe()) and Probe().run(argv, SECONDS_TO_ANSWER).stderr[:1].isdigit()

    def _argv(self) -> list[str]:
        period = round(PERIODS[self._event] / self._options["rate"])
        event = f"{CLOCK}:I" if self._event == CLOCK else CYCLES  # I leaves out the idle task
        return [
            *(self._program, "record", "-g", f"--event=dummy/name={TRACKING}/,{event}", f"--count={period}"),
            *("--cpu", format_cpus(self._options["cpus"])),
            *(("--all-cpus", "--cgroup", "/") if self._options["cgroup"] else ()),  # --cpu still narrows it
            *(f"--mmap-pages={BUFFER_PAGES}", f"--max-size={MOST_RECORDED}", "--no-buildid", "--no-buildid-cache"),
        ]

    def result(self) -> StacksRecord:
        """perf ends by itself at the size limit, and what it has recorded until then counts."""
        self.close()
        folded = self._folded() if self.output.exists() else ""
        reason = None if folded else self.reason or "perf took no sample"
        return {"argv": self.argv, "event": self._event, "output": folded, "reason": reason}

    def _folded(self) -> str:
        script = [self._program, "script", "--input", str(self.output), "--fields=comm,ip,sym,dso", "--no-inline"]
        with subprocess.Popen(
            ["timeout", str(SECONDS_TO_READ), *script],
            env={**environment(), "DEBUGINFOD_URLS": ""},  # or perf would ask the internet for symbols
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            encoding="utf-8",
            errors="replace",
        ) as process:
            return folding.folded(process.stdout or ())
