"""What the fio suite does on a target."""

from __future__ import annotations

import hashlib
import json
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
from .fio_model import DriveCounts, FlushRequest, Located, PoolFiles, PoolReady, PoolRequest, StartRequest, StartState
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
        notes = {"filled": {}, "refilled": {}, "workloads": {}, **(state.load(path) or {})}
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


def _forget(targets: list[str], notes: dict[str, Any]) -> None:
    """Have them filled and conditioned anew."""
    for target in targets:
        del notes["filled"][target]
        notes["refilled"].pop(target, None)
        notes["workloads"] = {}


def _advance(runner: Runner, request: PoolRequest, notes: dict[str, Any]) -> Progress | PoolReady:
    needs, steady, until = request["needs"], request["steady_state"], time.monotonic() + fio_fill.SECONDS_OF_A_CALL
    _forget(fio_fill.blanked(runner, needs, notes["filled"]), notes)
    if progress := fio_fill.write_pass(runner, needs, notes["filled"], until):
        return {"progress": f"filling fio's data: {progress}"}
    if request["precondition"] and (progress := fio_fill.write_pass(runner, needs, notes["refilled"], until)):
        return {"progress": f"preconditioning: {progress}"}
    engines = [runner.engine(setup, next(iter(needs))) for setup in request["setups"]]
    convergence = None
    if steady:
        jobs = [with_engine(job, engines) for job in steady["jobs"]]
        key = hashlib.sha256(json.dumps([jobs, steady["seconds"]], sort_keys=True).encode()).hexdigest()
        workload = notes["workloads"].setdefault(key, {"rounds": [], "earlier": 0})
        rounds = workload["rounds"]
        while fio_steady.wants_a_round(rounds, workload["earlier"]):
            rounds.append(fio_steady.run_round(runner, jobs, steady["seconds"]))
            if time.monotonic() > until and fio_steady.wants_a_round(rounds, workload["earlier"]):
                return {"progress": f"towards steady state: round {len(rounds)} gave {rounds[-1]:,.0f} IOPS"}
        workload["earlier"], convergence = len(rounds), fio_steady.convergence(rounds)
    if request["trims"]:
        _forget(list(needs), notes)
    written = {target: fio_steady.PASSES * size for target, size in needs.items() if request["precondition"]}
    return {"located": runner.located, "engines": engines, "written": written, "steady_state": convergence}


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


def flush(request: FlushRequest) -> dict[str, None]:
    """Wait until what a sample left in the page cache is on the drives."""
    located = fio_place.locate(Probe(), request["place"])
    for target in request["targets"]:
        with suppress(FileNotFoundError), fio_place.path_of(located, target).open("rb") as file:
            os.fsync(file.fileno())
    return {}


def cleanup(place: PoolFiles) -> dict[str, None]:
    with turn():
        _notes(place).unlink(missing_ok=True)
        if place["directory"]:
            for path in fio_fill.own_files(Path(place["directory"])):
                path.unlink()
            with suppress(OSError):  # something else is in there
                Path(place["directory"]).rmdir()
    return {}


HOOKS = (prepare, before, gauge, flush, cleanup)
