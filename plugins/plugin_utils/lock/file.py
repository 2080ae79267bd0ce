"""Read and write a lock file."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import yaml

from ..core import forms
from ..core.documents import read_yaml
from ..core.errors import LabError
from ..core.fields import Fields
from ..core.spelling import advice
from ..core.vault import hidden
from .entry import LockEntry
from .revisions import FIRST, current_revision
from .weight_form import read_weights

FORMAT = 1
PARTS = ("software", "limits", "settings", "unsupported", "derived", "benchmark")
HEADER = """\
# A lock of benchlab.poc, written by the playbook benchlab.poc.lock. Keep it in git.
# To hold a lab against it: ansible-playbook benchlab.poc.verify -i INVENTORY -e lock_file=THIS_FILE
"""
WAY_OUT = "Restore it from git, or write it again with the playbook lock."

entry_name = forms.matching(r"[A-Za-z][\w-]*", "an entry's name: letters, digits, _ and -, starting with a letter")


@dataclass(frozen=True)
class Lock:
    """Both mappings are keyed by the names of the entries."""

    path: Path
    entries: dict[str, dict[str, Any]]
    hardware: dict[str, dict[str, Any]]
    revision: int
    weights: dict[str, float] | None = None

    def entry(self, name: str) -> LockEntry:
        if name not in self.entries:
            raise LabError(
                f'{self.path} has no entry "{name}". {advice(name, self.entries)} '
                "Set lock_entry for this host to one of them, or leave the host out."
            )
        return LockEntry(**self.entries[name], hardware=self.hardware.get(name, {}))


def lock_path(variables: Fields) -> Path | None:
    typed = variables.get("lock_file", forms.text)
    return Path(typed).expanduser().resolve() if typed else None


def name_of_entry(variables: Fields, server: bool) -> str:
    return hidden(variables.get("lock_entry", entry_name, "server" if server else "client"))


def locked_entry(variables: Fields, server: bool) -> dict[str, Any] | None:
    """This host's part of `lock_file`; None when no lock is named."""
    path = lock_path(variables)
    return asdict(read_lock(path).entry(name_of_entry(variables, server))) if path else None


def locked_packages(variables: Fields, server: bool) -> dict[str, str]:
    """The version of each package that the lock holds for this host; none when no lock is named."""
    entry = locked_entry(variables, server)
    return dict(entry["software"].get("packages", {})) if entry else {}


def render(entries: Mapping[str, LockEntry], weights: Mapping[str, float] | None = None) -> str:
    """The same entries give the same bytes."""
    document = {
        "format": FORMAT,
        "revision": current_revision(),
        **({"weights": {name: _plain(weights[name]) for name in sorted(weights)}} if weights else {}),
        "entries": {
            name: {part: _sorted(getattr(entries[name], part)) for part in PARTS if getattr(entries[name], part)}
            for name in sorted(entries)
        },
        "hardware": {name: _sorted(entries[name].hardware) for name in sorted(entries)},
    }
    return HEADER + yaml.safe_dump(document, sort_keys=False, width=10_000)


def read_lock(path: Path) -> Lock:
    document = hidden(_load(path))
    if not isinstance(document, dict) or not {"format", "entries"} <= document.keys():
        raise LabError(f"lock_file: {path} is not a lock: it lacks format or entries. Name another file.")
    if isinstance(document["format"], bool) or not isinstance(document["format"], int) or document["format"] < 1:
        raise LabError(f"lock_file: {path} has the format {forms.shown(document['format'])}. {WAY_OUT}")
    if document["format"] > FORMAT:
        raise LabError(
            f"lock_file: {path} has format {document['format']}, from a newer benchlab.poc. Upgrade the collection."
        )
    try:
        fields = Fields(document, "the file", ("format", "revision", "weights", "entries", "hardware"))
        entries, hardware = (Fields(fields.get(key, forms.anything, {}), key) for key in ("entries", "hardware"))
        if not entries.data or entries.data.keys() != hardware.data.keys():
            raise LabError("entries and hardware must name the same entries. It may have been cut short.")
        return Lock(
            path,
            {name: _entry(entries.child(name, PARTS)) for name in entries},
            {name: hardware.child(name).data for name in hardware},
            fields.get("revision", forms.integer(FIRST), FIRST),
            read_weights(fields, "weights") or None,
        )
    except LabError as error:
        raise LabError(*(f"lock_file: {path}: {problem}" for problem in error.problems), WAY_OUT) from error


def _entry(fields: Fields) -> dict[str, Any]:
    fields.child("software").need("distribution", forms.text)
    for part in ("packages", "libraries", "tools"):
        versions = fields.child("software").child(part)
        for name in versions:
            versions.need(name, _version)
    return {part: fields.child(part).data for part in PARTS}


def _version(value: Any) -> str:
    if not isinstance(value, str):
        raise ValueError(f"YAML did not read {value} as text, and may have dropped digits. Put the version in quotes.")
    return value


def _load(path: Path) -> Any:
    try:
        return read_yaml(path)
    except OSError as error:
        raise LabError(
            f"lock_file: {path} cannot be read: {error.strerror}. Correct the path, or write it with the playbook lock."
        ) from error
    except ValueError as error:
        raise LabError(f"lock_file: {error} {WAY_OUT}") from error


def _plain(weight: float) -> float:
    return int(weight) if weight % 1 == 0 else weight


def _sorted(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _sorted(value[key]) for key in sorted(value, key=str)}
    return [_sorted(item) for item in value] if isinstance(value, (list, tuple)) else value
