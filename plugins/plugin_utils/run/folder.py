"""Write a run folder in format 1."""

from __future__ import annotations

import fcntl
import json
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...module_utils.system import state
from ...module_utils.system.errors import StateError
from ...module_utils.system.files import write_atomically
from ..contract.point import Point, digest
from ..core.documents import decode, encoding_of
from ..core.errors import LabError

FORMAT = 1


def file_name(text: str) -> str:
    """A name that is safe on any filesystem, and as distinct as the text."""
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
        (self.path / "samples.jsonl").touch()

    def read_run(self) -> dict[str, Any]:
        try:
            return state.load(self.path / "run.json", FORMAT) or {}
        except StateError as error:
            raise LabError(str(error)) from error

    def write_run(self, run: Mapping[str, Any]) -> None:
        self._write("run.json", {"format": FORMAT, **run})

    def write_host(self, record: Mapping[str, Any]) -> None:
        self._write(f"hosts/{file_name(record['host'])}.json", record)

    def append(self, sample: Mapping[str, Any], raw: Mapping[str, str]) -> None:
        """Store a sample's raw files, then its line, so that a line never points at files that are not there."""
        for name, text in raw.items():
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            (self.path / name).write_text(text, encoding="utf-8")
        with (self.path / "samples.jsonl").open("a", encoding="utf-8") as stream:
            fcntl.flock(stream, fcntl.LOCK_EX)
            stream.write(json.dumps(sample, allow_nan=False) + "\n")
            stream.flush()
            os.fsync(stream.fileno())

    def mend(self) -> None:
        """End the samples with a whole line: drop a half-written one, which is the sample that was lost."""
        file = self.path / "samples.jsonl"
        if file.exists() and encoding_of(saved := file.read_bytes()) == "utf-16":  # new lines are added in UTF-8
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

    def statuses(self) -> dict[tuple[str, str, int], str]:
        """The status of each stored sample, by host, point's key and repeat."""
        found = {}
        lines = decode((self.path / "samples.jsonl").read_bytes()).split("\n")
        for number, line in enumerate(lines, 1):
            try:
                if line.strip():
                    it = json.loads(line)
                    key = Point(it["suite"], it["case"], it["params"], it["variant"]).key
                    found[it["host"], key, it["repeat"]] = it["status"]
            except (ValueError, KeyError, TypeError) as error:
                raise LabError(f"{self.path}/samples.jsonl, line {number}, is damaged. Remove that line.") from error
        return found

    def _write(self, name: str, record: Mapping[str, Any]) -> None:
        write_atomically(self.path / name, json.dumps(record, indent=2, ensure_ascii=False) + "\n", mode=None)
