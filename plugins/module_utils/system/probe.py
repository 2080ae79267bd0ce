"""Read a host's files and run its programs. Tests point it at a captured tree."""

from __future__ import annotations

import os
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from .errors import HostError

SYSTEM_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
LINES_QUOTED = 25


class Output(NamedTuple):
    """`rc` is 127 for a command that is absent and 124 for one that timed out."""

    rc: int
    stdout: str
    stderr: str


def environment() -> dict[str, str]:
    """The environment in which tools are found and print what parsers expect."""
    return {**os.environ, "LC_ALL": "C", "PATH": f"{SYSTEM_PATH}:{os.environ.get('PATH', '')}"}


def last_lines(text: str, count: int = LINES_QUOTED) -> str:
    return "\n".join(text.strip().splitlines()[-count:])


class Probe:
    """Paths are given and returned as the host sees them, and looked up under `root`.

    Programs run in `cwd`, with `settings` added to their environment.
    """

    def __init__(
        self, root: str | Path = "/", cwd: Path | None = None, settings: Mapping[str, str] | None = None
    ) -> None:
        self.root, self.cwd, self.settings = Path(root).resolve(), cwd, settings or {}

    def path(self, path: str) -> Path:
        return self.root / path.lstrip("/")

    def content(self, path: str) -> str | None:
        """A file's exact text, or None if it cannot be read."""
        try:
            return self.path(path).read_bytes().decode("utf-8", "replace")
        except OSError:
            return None

    def read(self, path: str) -> str | None:
        """A file's text without surrounding white space, or None if it cannot be read."""
        text = self.content(path)
        return None if text is None else text.strip()

    def number(self, path: str) -> int | None:
        try:
            return int(self.read(path) or "")
        except ValueError:
            return None

    def exists(self, path: str) -> bool:
        return os.path.exists(self.path(path))  # noqa: PTH110 - Path.exists raises without permission

    def glob(self, pattern: str) -> list[str]:
        return sorted(f"/{found.relative_to(self.root)}" for found in self.root.glob(pattern.lstrip("/")))

    def names(self, directory: str) -> list[str]:
        try:
            return sorted(entry.name for entry in self.path(directory).iterdir())
        except OSError:
            return []

    def resolve(self, path: str) -> str:
        """Follow links."""
        return "/" + os.path.relpath(self.path(path).resolve(), self.root).removeprefix(".")

    def which(self, command: str) -> str | None:
        return shutil.which(command, path=environment()["PATH"])

    def run(self, argv: Sequence[str], timeout: float | None = 120, stdin: str = "") -> Output:
        try:
            done = subprocess.run(
                argv,
                input=stdin.encode(),
                capture_output=True,
                timeout=timeout,
                cwd=self.cwd,
                env={**environment(), **self.settings},
                check=False,
            )
        except OSError as error:
            return Output(127, "", f"{argv[0]}: {error.strerror}")
        except subprocess.TimeoutExpired:
            return Output(124, "", f"{argv[0]} did not answer within {timeout:g} s")
        return Output(done.returncode, done.stdout.decode("utf-8", "replace"), done.stderr.decode("utf-8", "replace"))

    def run_or_raise(
        self, argv: Sequence[str], error: type[HostError], timeout: float | None, stdin: str = "", what: str = ""
    ) -> str:
        """Give a command's output, or raise `error` with the end of it. `what` names the command in place of `argv`."""
        done = self.run(argv, timeout, stdin)
        if done.rc != 0:
            named = what or f"`{' '.join(argv)}`"
            raise error(f"{named} failed with exit code {done.rc}: {last_lines(done.stdout + done.stderr)}")
        return done.stdout
