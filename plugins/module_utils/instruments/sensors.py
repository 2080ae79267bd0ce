"""Follow the processor's clock and temperature, and the power that is drawn, through the window."""

from __future__ import annotations

import os
import time
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from ..system.probe import Probe
from . import sensor_files, ticks
from .model import SensorsOptions, SensorsRecord, SensorTrace
from .sensor_files import Sensor
from .slow_sensors import SlowReading
from .tasks import read_short
from .ticker import Ticker

FIRST_SLOW, BETWEEN_SLOW = 3, 4  # seconds


class Sensors:
    """An energy counter wraps after two minutes or more, so a reading each second misses no wrap."""

    def __init__(self, options: SensorsOptions, folder: Path, probe: Probe | None = None) -> None:
        self._cpus, self._probe = options["cpus"], probe or Probe()
        power = sensor_files.power_sensors(self._probe) if options["power"] else []
        self._sensors = [*power, *sensor_files.temperature_sensors(self._probe)]
        self._readings: dict[Sensor, list[tuple[float, int]]] = defaultdict(list)
        self._ticker = Ticker(1.0, self.tick, first=self._note_start)
        self._opened, self._seconds, self._ticks = 0.0, 0.0, 0
        self._throttled: dict[str, int] = {}
        self._cpu_times: ticks.CounterTexts | None = None
        self._slow: tuple[float, SlowReading] | None = None
        self._slow_cost = 0.0

    def start(self) -> None:
        self._opened = time.monotonic()
        self._read(it for it in self._sensors if it.kind == "energy")
        self._ticker.start()

    def _note_start(self) -> None:
        if self._clock_of(self._cpus[0]):
            self._cpu_times = ticks.read_counters(self._probe, 0)
        self._throttled = self._numbers(sensor_files.throttle_counts(self._probe, self._cpus))

    def tick(self) -> None:
        if self._seconds:
            return
        self._ticks += 1
        if self._cpu_times:
            self._follow_busiest(self._cpu_times)
        self._read(it for it in self._sensors if not it.slow)
        slow = [sensor for sensor in self._sensors if sensor.slow]
        if self._slow and not self._slow[1].pending:
            self._collect_slow()
        if slow and not self._slow and self._ticks % BETWEEN_SLOW == FIRST_SLOW:
            self._slow = time.monotonic() - self._opened, SlowReading(self._probe, slow)

    def _clock_of(self, cpu: int) -> Sensor | None:
        return sensor_files.clock_sensor(self._probe, cpu, x86=os.uname().machine == "x86_64")

    def _follow_busiest(self, at_start: ticks.CounterTexts) -> None:
        """An idle CPU's clock says nothing, so those that were busiest in the first second are chosen."""
        first, last = map(ticks.parse_tick, (at_start, ticks.read_counters(self._probe, 1)))
        first["cpus"] = {cpu: first["cpus"][cpu] for cpu in map(str, self._cpus) if cpu in first["cpus"]}
        clocks = (self._clock_of(int(cpu)) for cpu in ticks.busiest_cpus(first, last))
        self._sensors, self._cpu_times = [*self._sensors, *filter(None, clocks)], None

    def _read(self, sensors: Iterable[Sensor]) -> None:
        for sensor in sensors:
            moment = time.monotonic() - self._opened
            for value in self._numbers([sensor.path]).values():
                self._readings[sensor].append((moment, value))

    def _numbers(self, paths: Iterable[str]) -> dict[str, int]:
        texts = {path: read_short(self._probe, path) or "" for path in paths}
        return {path: int(text) for path, text in texts.items() if text.isdecimal()}

    def _collect_slow(self, late: bool = False) -> None:
        """What was not there at the window's last tick may have been read after the load had ended."""
        if self._slow:
            (moment, reading), self._slow = self._slow, None
            reading.give_up()
            for sensor, value in reading.values():
                self._readings[sensor] += [] if late else [(moment, value)]
            self._slow_cost += reading.cpu_seconds

    def stop(self) -> None:
        """The ticker may be in the middle of a reading, and is not waited for."""
        self._read(it for it in self._sensors if it.kind == "energy")
        self._seconds = time.monotonic() - self._opened

    def result(self) -> SensorsRecord:
        self.close()
        grown = [count - self._throttled[path] for path, count in self._numbers(self._throttled).items()]
        return {
            "traces": [self._trace(sensor) for sensor in self._sensors],
            "throttle_events": max(grown, default=None),
            "seconds": self._seconds,
            "cpu_seconds": self._ticker.cpu_seconds + self._slow_cost,
        }

    def _trace(self, sensor: Sensor) -> SensorTrace:
        inside = sorted(reading for reading in self._readings[sensor] if reading[0] <= self._seconds)
        return {
            "kind": sensor.kind,
            "subject": sensor.subject,
            "source": sensor.source,
            "lag": sensor.lag,
            "wraps_at": sensor.wraps_at,
            "times": [round(moment, 4) for moment, _value in inside],
            "values": [value for _moment, value in inside],
        }

    def close(self) -> None:
        self._ticker.stop()
        self._collect_slow(late=True)
