"""What a server draws while it does nothing."""

from __future__ import annotations

import time
from contextlib import closing
from pathlib import Path

from ..system.probe import Probe
from ..system.state import RUN_DIR
from .clock import SteadyClock
from .model import InstrumentOptions, WindowRecord
from .sensor_files import power_sensors
from .window import Window

SECONDS = 16  # enough for the slowest meter that is used to forget what came before


def record_idle(options: InstrumentOptions) -> WindowRecord:
    """A hook of every measuring module. It takes no time on a host that cannot tell its power."""
    if not (options["sensors"]["power"] and power_sensors(Probe())):
        return {}
    with closing(Window(options, Path(RUN_DIR))) as window:
        return window.record(lambda: time.sleep(SECONDS), SteadyClock())
