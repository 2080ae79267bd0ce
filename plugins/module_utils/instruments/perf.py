"""Count events with `perf stat` for exactly as long as the window is open."""

from __future__ import annotations

import re
from contextlib import suppress
from pathlib import Path

from ..system.cpulist import format_cpus
from ..system.perf import find_perf, has_pmu
from ..system.probe import Output, Probe
from .model import PerfOptions, PerfRecord
from .perf_process import NOT_INSTALLED, SECONDS_TO_ANSWER, PerfProcess, complaint

TOPDOWN = "topdown"
# perf's names for the first level: on Intel and Arm, on AMD, and on Arm in some of its versions.
TOPDOWN_GROUPS = ("TopdownL1", "PipelineL1", "Topdown_L1")
NO_TOPDOWN = "this perf has no top-down metrics for this processor, or cannot count their events"
NO_ROOM = "left out, since the processor has too few free counters. Name it in benchmark_perf_events to count it anyway"
TRIAL_SECONDS = "0.05"  # the kernel rotates events that share a counter every few milliseconds


def took_turns(output: str) -> bool:
    """Whether an event that `perf stat -x ';'` counted had the hardware for only a part of the time."""
    return any(float(share) < 99 for share in re.findall(r"^\d[^;]*;[^;]*;[^;]*;\d+;([\d.]+)", output, re.MULTILINE))


class Perf(PerfProcess):
    def __init__(self, options: PerfOptions, folder: Path, probe: Probe | None = None) -> None:
        super().__init__(folder / ".perf.csv")
        self._options, self._probe = options, probe or Probe()
        self._refused: dict[str, str] = {}
        self._program = find_perf(self._probe) or ""
        if not self._program:
            self.reason = NOT_INSTALLED
            return
        events = self._fitting([event for event in options["events"] if event != TOPDOWN])
        metrics = self._topdown() if TOPDOWN in options["events"] else []
        if (events or metrics) and not self.launch(self._argv([*_selected(events), *metrics])):
            accepted = [event for event in events if self._accepts(event)]  # one bad event ends perf
            if accepted or metrics:
                self.launch(self._argv([*_selected(accepted), *metrics]))

    def _argv(self, selection: list[str], one_cpu: bool = False) -> list[str]:
        cpus = format_cpus(self._options["cpus"][: 1 if one_cpu else None])
        scope = ["--cgroup", "/"] if self._options["cgroup"] and not one_cpu else []
        return [self._program, "stat", "-x", ";", "--cpu", cpus, *selection, *scope]

    def _try(self, argv: list[str], seconds: str = "0") -> Output:
        return self._probe.run([*argv, "--", "sleep", seconds], SECONDS_TO_ANSWER)

    def _accepts(self, event: str) -> bool:
        answer = self._try(self._argv(_selected([event])))
        if answer.rc != 0:
            self._refused[event] = complaint(answer.stderr)
        return answer.rc == 0

    def _fitting(self, events: list[str]) -> list[str]:
        """Give up spare events until the rest need not share. The NMI watchdog and a hypervisor both take counters."""
        for spare in self._options["spare"] if has_pmu(self._probe) else ():
            if not took_turns(self._try(self._argv(_selected(events), one_cpu=True), TRIAL_SECONDS).stderr):
                break
            events = [event for event in events if event not in spare]
            self._refused.update(dict.fromkeys(spare, NO_ROOM))
        return events

    def _topdown(self) -> list[str]:
        """perf knows each model's formulas and errata, so it works the shares out."""
        for group in TOPDOWN_GROUPS:
            if self._try(self._argv([f"--metrics={group}"])).rc == 0:
                return [f"--metrics={group}"]
        self._refused[TOPDOWN] = NO_TOPDOWN
        return []

    def result(self) -> PerfRecord:
        self.close()
        output = ""
        with suppress(OSError):
            output = self.output.read_text("utf-8", "replace") if self.seconds else ""
        return {
            **self._options,
            "argv": self.argv,
            "output": output,
            "seconds": self.seconds,
            "refused": self._refused,
            "reason": self.reason,
        }


def _selected(events: list[str]) -> list[str]:
    return [f"--event={event}" for event in events]
