"""The collection's own records on a host."""

from __future__ import annotations

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from .errors import StateError
from .files import write_atomically

STATE_DIR = "/var/lib/benchlab"
RUN_DIR = "/run/benchlab"  # for what a reboot may forget


def save(path: Path, record: Mapping[str, object], version: int = 1) -> None:
    write_atomically(path, json.dumps({"format": version, **record}, indent=2, sort_keys=True) + "\n")


def load(path: Path, version: int = 1) -> dict[str, Any] | None:
    """Read a record of format `version` or older; None if there is none."""
    try:
        record: dict[str, Any] = json.loads(path.read_bytes())
        newer = record["format"] > version
    except FileNotFoundError:
        return None
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise StateError(f"{path} cannot be read ({error}). Repair it, or move it away to do without it.") from error
    if newer:
        raise StateError(f"{path} has format {record['format']}, from a newer benchlab.poc. Upgrade the collection.")
    return record
