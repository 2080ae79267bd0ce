"""Read sensors that may take seconds to answer, in such a way that the window never waits for one."""

from __future__ import annotations

import resource
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import suppress

from ..system.probe import Probe, environment
from .sensor_files import IPMI, IPMI_COMMAND, Sensor, ipmi_microwatts


class SlowReading:
    """Each kind is read by a process of the lowest priority. One that has not answered when asked is given up."""

    def __init__(self, probe: Probe, sensors: Sequence[Sensor]) -> None:
        self._files = {str(probe.path(sensor.path)): sensor for sensor in sensors if sensor.path != IPMI}
        self._bmc = next((sensor for sensor in sensors if sensor.path == IPMI), None)
        self._grep = _launch(["grep", "--with-filename", "--text", "", *self._files]) if self._files else None
        self._ipmitool = _launch(IPMI_COMMAND) if self._bmc else None
        self._running = [process for process in (self._grep, self._ipmitool) if process]
        self._answered: list[subprocess.Popen[bytes]] = []
        self.cpu_seconds = 0.0

    @property
    def pending(self) -> bool:
        """Also takes note of those that have ended."""
        spent = _spent_by_children()
        ended = [process for process in self._running if process.poll() is not None]
        self.cpu_seconds += _spent_by_children() - spent
        self._running = [process for process in self._running if process not in ended]
        self._answered += ended
        return bool(self._running)

    def give_up(self) -> None:
        """Nobody waits for these: one that hangs in firmware would not end."""
        for process in self._running if self.pending else ():
            process.kill()
            if process.stdout:
                process.stdout.close()
        self._running = []

    def values(self) -> Iterator[tuple[Sensor, int]]:
        while self._answered:
            process = self._answered.pop()
            output = process.communicate()[0].decode("utf-8", "replace")
            if process is self._grep:
                for path, _colon, value in (line.rpartition(":") for line in output.splitlines()):
                    with suppress(KeyError, ValueError):
                        yield self._files[path], int(value)
            elif self._bmc and (microwatts := ipmi_microwatts(output)):
                yield self._bmc, microwatts


def _launch(argv: Sequence[str]) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        ["nice", "-n", "19", *argv],
        env=environment(),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    )


def _spent_by_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
