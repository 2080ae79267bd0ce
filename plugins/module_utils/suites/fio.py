"""What the fio suite does on a target."""

from __future__ import annotations

import os
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..measure.model import Progress
from ..measure.processes import RUN_DIR, turn
from ..system import devices, state
from ..system.errors import SampleError
from ..system.probe import Probe
from . import fio_fill, fio_place, fio_steady
from .fio_command import with_engine
from .fio_model import DriveCounts, Located, PoolFiles, PoolReady, PoolRequest, StartRequest, StartState
from .fio_run import Runner

SECONDS_TO_WAIT = 10  # between two reports of progress


def _notes(place: PoolFiles) -> Path:
    """How far a pool has been filled and conditioned. A reboot forgets it, which costs only time."""
    return RUN_DIR / f"fio-{place['name']}.json"


def prepare(request: PoolRequest) -> Progress | PoolReady:
    """Take the next step towards a pool that is idle, filled and conditioned; then say which engines work on it."""
    probe, path = Probe(), _notes(request["place"])
    with turn() as lock, tempfile.TemporaryDirectory(dir=RUN_DIR) as folder:
        located = fio_place.locate(probe, request["place"])
        if request["wait"] and fio_place.background_work(probe, located):
            if work := _await_idle(probe, located):
                return {"progress": f"waiting for {work}"}
            located = fio_place.locate(probe, request["place"])  # it may have been unmounted meanwhile
        _make_room(located, request["needs"])
        notes = state.load(path) or {"filled": {}}
        if notes.get("request") != request:  # another workload has had the drives since
            notes.update(request=request, written={}, rounds=[], engines=None)
        try:
            return _advance(Runner(located, Path(folder), lock), request, notes)
        finally:
            state.save(path, notes)


def _await_idle(probe: Probe, located: Located) -> str | None:
    until = time.monotonic() + SECONDS_TO_WAIT
    while (work := fio_place.background_work(probe, located)) and time.monotonic() < until:
        time.sleep(0.5)
    return work


def _make_room(located: Located, needs: dict[str, int]) -> None:
    if located["directory"]:
        fio_fill.allocate(Path(located["directory"]), needs)
        return
    for target, size in needs.items():
        with fio_place.path_of(located, target).open("rb") as device:
            if (end := device.seek(0, os.SEEK_END)) < size:
                raise SampleError(f"{device.name} holds {end:,} bytes, and size comes to {size:,}. Lower size.")


def _advance(runner: Runner, request: PoolRequest, notes: dict[str, Any]) -> Progress | PoolReady:
    needs, steady = request["needs"], request["steady_state"]
    progress = fio_fill.fill(runner, needs, notes["filled"])
    if not progress and request["precondition"]:
        progress = fio_steady.precondition(runner, needs, notes["written"])
    if progress:
        return {"progress": progress}
    engines = notes["engines"] or [runner.engine(setup, next(iter(needs))) for setup in request["setups"]]
    if steady:
        jobs = [with_engine(job, engines) for job in steady["jobs"]]
        if progress := fio_steady.next_round(runner, jobs, steady["seconds"], notes["rounds"]):
            notes["engines"] = engines
            return {"progress": progress}
    convergence = fio_steady.convergence(notes["rounds"]) if steady else None
    del notes["request"]  # whoever asks again has changed something
    return {"located": runner.located, "engines": engines, "written": notes["written"], "steady_state": convergence}


def before(request: StartRequest) -> StartState:
    """Just ahead of each sample: make sure of the target once more, and leave nothing of it in the page cache."""
    probe = Probe()
    located = fio_place.locate(probe, request["place"])
    if located != request["located"]:
        raise SampleError(f'The devices of pool "{request["place"]["name"]}" have changed. Nothing was written.')
    unwritten = 0.0
    for target, size in request["needs"].items():
        path = fio_place.path_of(located, target)
        if path.is_symlink() and located["directory"]:
            raise SampleError(f"{path} has become a link. Nothing was written. Remove it.")
        with path.open("rb") as file:
            os.fsync(file.fileno())
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
        unwritten = max(unwritten, fio_fill.unwritten_share(path, size))
    virtual = devices.is_virtual(probe)
    return {
        "cue": request["cue"],
        "unwritten": unwritten,
        "zeroing_inodes": fio_place.zeroing_inodes(probe, located),
        "links": {drive: None if virtual else devices.pcie_ceiling(probe, drive) for drive in located["drives"]},
    }


def gauge(request: Located) -> DriveCounts:
    """The bytes that each drive beneath the target has moved."""
    probe, directory = Probe(), request["directory"]
    drives = devices.drives_among(probe, fio_place.beneath(probe, directory)) if directory else request["drives"]
    return {"moved": {drive: devices.bytes_moved(probe, drive) for drive in drives}}


def cleanup(place: PoolFiles) -> dict[str, None]:
    with turn():
        _notes(place).unlink(missing_ok=True)
        if place["directory"]:
            for path in fio_fill.own_files(Path(place["directory"])):
                path.unlink()
            with suppress(OSError):  # something else is in there
                Path(place["directory"]).rmdir()
    return {}


HOOKS = (prepare, before, gauge, cleanup)
