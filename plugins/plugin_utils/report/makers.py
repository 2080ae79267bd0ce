"""Keeps apart the counters that mean different things on different makers' processors.

`cache-misses`, for one, counts another level of the cache on Intel, on AMD and on Arm.
"""

from __future__ import annotations

import re
from collections.abc import Iterable

from ..results.model import mapping
from ..stats.pairing import System

_OF_THE_ARCHITECTURE = re.compile(r"(instructions|ipc)\b")
_METRICS_OF_THE_MAKER = re.compile(r".*_miss_rate|.*stall_share|topdown_.*")
_SAME_EVERYWHERE = re.compile(r"(cycles|context-switches|cpu-migrations|(page|major|minor)-faults|(task|cpu)-clock)\b")


def architecture(system: System) -> str | None:
    named = _cpu(system).get("architecture")
    return named if isinstance(named, str) else None


def maker(system: System) -> str:
    """Arm's licensees count events alike only within one design, so there the model stands for the maker."""
    model = _cpu(system).get("model")
    found = re.search("Intel|AMD", model) if isinstance(model, str) else None
    return found[0] if found else model if isinstance(model, str) else "unknown maker"


def _cpu(system: System) -> dict[str, object]:
    return mapping(mapping(system.record.get("hardware")).get("cpu"))


class Columns:
    """Where the servers of a table differ in what a counter means, each meaning gets a column of its own."""

    def __init__(self, systems: Iterable[System]) -> None:
        unique = set(systems)
        self._makers = self._if_unlike({system: maker(system) for system in unique})
        self._architectures = self._if_unlike({system: architecture(system) or "unknown" for system in unique})

    def of_event(self, event: str, system: System) -> str:
        return self._title(event, system, not _SAME_EVERYWHERE.match(event))

    def of_metric(self, metric: str, system: System) -> str:
        return self._title(metric, system, bool(_METRICS_OF_THE_MAKER.fullmatch(metric)))

    def _title(self, name: str, system: System, of_the_maker: bool) -> str:
        kinds = self._architectures if _OF_THE_ARCHITECTURE.match(name) else self._makers if of_the_maker else {}
        return f"{name} ({kinds[system]})" if kinds else name

    @staticmethod
    def _if_unlike(kinds: dict[System, str]) -> dict[System, str]:
        return kinds if len(set(kinds.values())) > 1 else {}
