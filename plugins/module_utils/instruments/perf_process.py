"""A perf that is started ahead of the window with its events off, and is switched on and off through a pipe."""

from __future__ import annotations

import os
import select
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path

from ..system.probe import environment

SECONDS_TO_ANSWER = 30
BOILERPLATE = ("Usage:", "Run 'perf list'")
NOT_INSTALLED = "perf is not installed"


def complaint(stderr: str) -> str:
    """What perf had to say, on one line and without its usage text."""
    for marker in BOILERPLATE:
        stderr = stderr.partition(marker)[0]
    words = stderr.replace("\\___", "").replace("Error:", "").replace("Events disabled", "").split()
    return " ".join(words)[:240] or "perf ended without a word"


class PerfProcess:
    """`seconds` is how long its events were on, and `reason` why it gave up."""

    def __init__(self, output: Path) -> None:
        self.output, self._errors = output, output.with_name(f"{output.name}.errors")
        self._process: subprocess.Popen[bytes] | None = None
        self._started = 0.0
        self.argv: list[str] = []
        self.seconds: float | None = None
        self.reason: str | None = None

    def launch(self, argv: list[str], first_order: str = "disable") -> bool:
        """perf waits on `cat`, whose input closes if this process dies."""
        (orders, self._order), (self._answer, answers) = os.pipe(), os.pipe()
        control = ["--delay=-1", f"--control=fd:{orders},{answers}", "--output", str(self.output)]
        self.argv, self.reason = [*argv, *control, "--", "cat"], None
        with self._errors.open("wb") as errors:
            self._process = subprocess.Popen(
                self.argv,
                env=environment(),
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=errors,
                pass_fds=[orders, answers],
                start_new_session=True,
            )
        os.close(orders)
        os.close(answers)
        return self._tell(first_order)

    def _tell(self, order: str) -> bool:
        if self._process is None:
            return False
        with suppress(OSError):
            os.write(self._order, f"{order}\n".encode())
            if select.select([self._answer], [], [], SECONDS_TO_ANSWER)[0] and os.read(self._answer, 64):
                return True
        self.close()
        self.reason = complaint(self._errors.read_text("utf-8", "replace"))
        return False

    def start(self) -> None:
        """perf goes from CPU to CPU, which takes a while on hundreds of busy ones. The average one is half way."""
        asked = time.monotonic()
        self._tell("enable")
        self._started = (asked + time.monotonic()) / 2

    def stop(self) -> None:
        asked = time.monotonic()
        if self._tell("disable"):
            self.seconds = (asked + time.monotonic()) / 2 - self._started

    def close(self) -> None:
        process, self._process = self._process, None
        if process is None:
            return
        try:
            process.communicate(timeout=SECONDS_TO_ANSWER)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        os.close(self._order)
        os.close(self._answer)
