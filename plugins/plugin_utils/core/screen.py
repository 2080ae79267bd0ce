"""The brief form of messages, above a progress bar."""

from __future__ import annotations

import time
from collections.abc import Collection
from dataclasses import dataclass, field

from .display import duration_text
from .messages import Message, Position

ERASE_LINE = "\r\x1b[K"
WIDEST_BAR = 40


@dataclass
class Screen:
    """What has been said so far, and how far each server is."""

    subjects: set[str] = field(default_factory=set)
    errors: set[str] = field(default_factory=set)
    progress: dict[str, Position] = field(default_factory=dict)

    def brief(self, said: Message) -> str:
        if said.progress and said.progress.host:
            self.progress.pop("", None)
        if said.progress:
            self.progress = {**self.progress, said.progress.host: said.progress} if said.progress.total else {}
        remark = "" if said.subject in self.subjects else said.remark
        self.subjects.add(said.subject)
        return said.brief + remark

    def error(self, host: str, text: str) -> str:
        """Each line is said once. A host that has nothing new to say is still named."""
        lines = [line.removeprefix(f"{host}: ") for line in text.splitlines()]
        new = [whole for whole, line in zip(text.splitlines(), lines) if line not in self.errors]
        named = host in self.errors
        self.errors.update([*lines, host])
        if len(new) == len(lines):
            return text
        return "\n".join([*([] if named and not new else [f"{host}: failed as above."]), *new])

    def bar(self, columns: int, now: float) -> str:
        return progress_bar(self.progress.values(), columns, now) if self.progress else ""


def progress_bar(servers: Collection[Position], columns: int, now: float) -> str:
    """Servers that share no client measure side by side, and the slowest counts. It fits on one line."""
    share, left = min(it.done / it.total for it in servers), max(it.seconds_left for it in servers)
    ending = time.strftime("%a %H:%M" if left > 12 * 3600 else "%H:%M", time.localtime(now + left))
    words = f"{int(share * 100):3d}%  {duration_text(left)} left, until {ending}"
    width = max(0, min(WIDEST_BAR, columns - len(words) - 4))
    return f"[{'#' * int(share * width):-<{width}}] {words}"[: columns - 1]
