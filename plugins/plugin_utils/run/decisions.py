"""What one server's samples have decided so far: the load of each peak, and how many repeats each point gets."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ..contract.point import Point
from ..results.model import USABLE
from ..stats.precision import FIRST_REPEATS, repeats_needed
from .schedule import Step
from .search import Peak, Pilot, usual_pilots


def key_of(record: Mapping[str, Any]) -> str:
    return Point(record["suite"], record["case"], record["params"], record["variant"]).key


@dataclass
class Decisions:
    """By a point's key. It follows from the stored records alone, so a resumed run decides as the first would have."""

    precision: float | None = None
    pilots: dict[str, list[Pilot]] = field(default_factory=dict)
    peaks: dict[str, Peak] = field(default_factory=dict)
    first_values: dict[str, dict[int, float | None]] = field(default_factory=dict)  # by repeat; None if rejected
    busy_cpus: dict[str, float] = field(default_factory=dict)

    def note(self, record: Mapping[str, Any]) -> None:
        """Take in a stored sample or pilot. A profile decides nothing."""
        key = key_of(record)
        if "profile" in record:
            return
        if busy := record["metrics"].get("busy_cpus", {}).get("value"):
            self.busy_cpus[key] = busy
        if "pilot" in record:
            self.pilots.setdefault(key, []).append(Pilot.of(record))
            return
        if found := record.get("peak"):
            self.peaks[key] = Peak(found["value"], found["ended"], found["reason"], found["reached"])
        if record["repeat"] <= FIRST_REPEATS:
            usable = record["status"] in USABLE
            value = record["metrics"][record["primary"]]["value"] if usable else None
            self.first_values.setdefault(key, {})[record["repeat"]] = value

    def repeats(self, point: Point) -> int | None:
        """How many the point gets in all; None until its first ones have decided that."""
        if self.precision is None or point.repeats <= FIRST_REPEATS:
            return point.repeats
        first = self.first_values.get(point.key, {})
        values = [value for value in first.values() if value is not None]
        return repeats_needed(values, self.precision, point.repeats) if len(first) == FIRST_REPEATS else None

    def may_need(self, step: Step) -> bool:
        """False once it is certain that the step is not measured."""
        key = step.point.key
        if step.pilot:
            return key not in self.peaks or step.repeat <= len(self.pilots.get(key, ()))
        return step.repeat <= (self.repeats(step.point) or step.repeat)

    def is_due(self, step: Step) -> bool:
        """Whether to measure it now that its turn has come. What is still undecided is left for a resumed run."""
        if step.pilot:
            return step.point.key not in self.peaks and step.repeat == len(self.pilots.get(step.point.key, ())) + 1
        return step.repeat <= (self.repeats(step.point) or FIRST_REPEATS)

    def expects(self, step: Step) -> bool:
        """Whether the estimate counts it."""
        likely = max(usual_pilots(step.point.peak), len(self.pilots.get(step.point.key, ())) + 1)
        return self.may_need(step) and not (step.pilot and step.repeat > likely)
