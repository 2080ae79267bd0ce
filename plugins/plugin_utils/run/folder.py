"""Write a run folder in format 1. It gets no secret, and what a run reads back of it has them again."""

from __future__ import annotations

import fcntl
import json
import os
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from ...module_utils.system import state
from ...module_utils.system.errors import StateError
from ...module_utils.system.files import write_atomically
from ..contract.point import digest
from ..core.documents import decode, encoding_of
from ..core.errors import LabError
from ..core.vault import hidden, revealed
from ..results.reader import PILOTS, PROFILES, SAMPLES
from .decisions import Decisions, key_of
from .schedule import Stored

T = TypeVar("T")
FORMAT = 1
Repeat = tuple[str, str, int]  # a host, a point's key and a repeat


class Measured(NamedTuple):
    """How a point's latest sample was measured."""

    method: int
    pool: str | None


def file_name(text: str) -> str:
    """A name that is safe on any filesystem, and as distinct as the text."""
    text = hidden(text)
    safe = re.sub(r"[^\w.-]|^\.", "_", text, flags=re.ASCII)
    return safe if safe == text else f"{safe}-{digest(text)[:6]}"


@dataclass(frozen=True)
class RunFolder:
    path: Path

    def create(self) -> None:
        try:
            self.path.mkdir(parents=True)
        except FileExistsError as error:
            raise LabError(f"{self.path} exists. Choose another benchmark_run_name, or resume it.") from error
        except OSError as error:
            raise LabError(f"{self.path} cannot be made: {error.strerror}. Change benchmark_results_dir.") from error
        (self.path / SAMPLES).touch()

    def read_run(self) -> dict[str, Any]:
        try:
            return revealed(state.load(self.path / "run.json", FORMAT) or {})
        except StateError as error:
            raise LabError(str(error)) from error

    def read_host(self, name: str) -> dict[str, Any]:
        file = self.path / f"hosts/{file_name(name)}.json"
        try:
            record = state.load(file, FORMAT)
        except StateError as error:
            raise LabError(str(error)) from error
        if not record:
            raise LabError(f"{file} is missing, so nothing tells whether {name} has changed. Put it back.")
        return revealed(record)

    def write_run(self, run: Mapping[str, Any]) -> None:
        self._write("run.json", {"format": FORMAT, **run})

    def write_host(self, record: Mapping[str, Any]) -> None:
        self._write(f"hosts/{file_name(record['host'])}.json", record)

    def append(self, sample: Mapping[str, Any], raw: Mapping[str, str]) -> None:
        """Store a sample's raw files, then its line, so that a line never points at files that are not there."""
        for name, text in hidden(dict(raw)).items():
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            (self.path / name).write_text(text, encoding="utf-8")
        log = PILOTS if "pilot" in sample else PROFILES if "profile" in sample else SAMPLES
        with (self.path / log).open("a", encoding="utf-8") as stream:
            fcntl.flock(stream, fcntl.LOCK_EX)
            stream.write(json.dumps(hidden(dict(sample)), allow_nan=False) + "\n")
            stream.flush()
            os.fsync(stream.fileno())

    def mend(self) -> None:
        """End each file of samples with a whole line: drop a half-written one, which is the sample that was lost."""
        (self.path / SAMPLES).touch()
        for file in self._logs():
            if encoding_of(saved := file.read_bytes()) == "utf-16":  # new lines are added in UTF-8
                write_atomically(file, decode(saved, "replace"), mode=None)
            with file.open("a+b") as stream:
                stream.seek(0)
                content = stream.read()
                last = content.rpartition(b"\n")[2]
                try:
                    json.loads(last)
                    stream.write(b"\n")
                except ValueError:
                    stream.truncate(len(content) - len(last))

    def statuses(self) -> dict[Repeat, str]:
        """The status of each stored sample, in the order of the file."""
        return dict(self._read(self.path / SAMPLES, lambda it: ((it["host"], key_of(it), it["repeat"]), it["status"])))

    def measured(self, host: str) -> dict[str, Measured]:
        """By a point's key. A sample that failed before it ran tells nothing."""

        def read(record: dict[str, Any]) -> tuple[str, Measured] | None:
            if record["host"] != host or "resolved" not in record:
                return None
            return key_of(record), Measured(record["work"].get("method", 1), record["resolved"].get("pool"))

        return dict(filter(None, self._read(self.path / SAMPLES, read)))

    def replay(self, decisions: Mapping[str, Decisions]) -> set[Stored]:
        """Show each host's decisions the stored pilots and samples, and give which those are."""

        def note(record: dict[str, Any]) -> Stored:
            decisions[record["host"]].note(record)
            return record["host"], key_of(record), record["repeat"], "pilot" in record

        return {stored for file in self._logs() for stored in self._read(file, note)}

    def _read(self, file: Path, read: Callable[[dict[str, Any]], T]) -> Iterator[T]:
        for number, line in enumerate(decode(file.read_bytes() if file.exists() else b"").split("\n"), 1):
            try:
                if line.strip():
                    yield read(revealed(json.loads(line)))
            except (ValueError, KeyError, TypeError) as error:
                raise LabError(f"{file}, line {number}, is damaged. Remove that line.") from error

    def _logs(self) -> list[Path]:
        return [self.path / name for name in (PILOTS, SAMPLES, PROFILES) if (self.path / name).exists()]

    def _write(self, name: str, record: Mapping[str, Any]) -> None:
        text = json.dumps(hidden(dict(record)), indent=2, ensure_ascii=False)
        write_atomically(self.path / name, f"{text}\n", mode=None)
