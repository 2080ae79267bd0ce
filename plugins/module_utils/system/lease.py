"""The lease that keeps others off a host under measurement, and the journal of the variant in force."""

from __future__ import annotations

import fcntl
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from . import state
from .errors import StateError
from .files import make_folder
from .model import Journal, Lease

LEASE = "lease.json"
JOURNAL = "variant.json"


def read_lease(folder: Path) -> Lease | None:
    """The lease in force, with the seconds that it has left by this host's clock."""
    lease = state.load(folder / LEASE)
    if lease is None or lease["expires"] <= time.time():
        return None
    return {"run": lease["run"], "holder": lease["holder"], "seconds_left": lease["expires"] - time.time()}


def held_message(lease: Lease) -> str:
    return (
        f'Run "{lease["run"]}" is measuring here, and its lease has {lease["seconds_left"]:.0f} s left. Wait for it. '
        f"If that run is dead, resume it with -e benchmark_resume={lease['run']}, "
        f"or take the host over with -e lab_break_lease={lease['run']}."
    )


def hold(folder: Path, run: str, holder: str, seconds: float, breaking: str | None = None) -> None:
    """Take or renew the lease for the control process `holder`, unless another one than `breaking` holds it."""
    with _alone(folder):
        lease = read_lease(folder)
        if lease and lease["holder"] not in (holder, breaking):
            raise StateError(held_message(lease))
        state.save(folder / LEASE, {"run": run, "holder": holder, "expires": time.time() + seconds})


def release(folder: Path, holder: str) -> None:
    with _alone(folder):
        lease = read_lease(folder)
        if lease is None or lease["holder"] == holder:
            (folder / LEASE).unlink(missing_ok=True)


def read_journal(folder: Path) -> Journal | None:
    stored = state.load(folder / JOURNAL)
    return {"run": stored["run"], "variant": stored["variant"]} if stored else None


def journal(folder: Path, run: str, variant: dict[str, Any]) -> None:
    state.save(folder / JOURNAL, {"run": run, "variant": variant})


def close_journal(folder: Path) -> None:
    (folder / JOURNAL).unlink(missing_ok=True)


@contextmanager
def _alone(folder: Path) -> Iterator[None]:
    make_folder(folder)
    with (folder / ".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield
