"""What each tunable was before a role first changed it, kept on the host."""

from __future__ import annotations

from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from ..system import state
from ..system.errors import StateError
from ..system.probe import Probe

ROLES = ("kernel", "network")


class Knob(NamedTuple):
    """One tunable on one target."""

    tunable: str
    target: str


class Key(NamedTuple):
    knob: Knob
    context: str


def record_path(role: str) -> str:
    return f"{state.STATE_DIR}/{role}-originals.json"


class Originals:
    """`managed` lists the knobs that the kernel was found to keep to itself."""

    def __init__(self, probe: Probe, role: str) -> None:
        self.path: Path = probe.path(record_path(role))
        record = state.load(self.path) or {"originals": [], "managed": []}
        try:
            self.values = {
                Key(Knob(it["tunable"], it["target"]), it["context"]): str(it["value"]) for it in record["originals"]
            }
            self.managed = {Knob(it["tunable"], it["target"]) for it in record["managed"]}
        except (KeyError, TypeError) as error:
            raise StateError(
                f"{self.path} is damaged ({error!r}). Repair it, or move it away to do without it."
            ) from error

    def save(self) -> None:
        if not self.values and not self.managed:
            self.path.unlink(missing_ok=True)
            return
        originals = [
            {**key.knob._asdict(), "context": key.context, "value": value} for key, value in sorted(self.values.items())
        ]
        state.save(self.path, {"originals": originals, "managed": [knob._asdict() for knob in sorted(self.managed)]})

    def forget(self, keys: Collection[Key]) -> None:
        self.values = {key: value for key, value in self.values.items() if key not in keys}
