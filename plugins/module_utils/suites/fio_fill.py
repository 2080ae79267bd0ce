"""Make and fill what fio will read: a drive answers for a block never written without looking at the flash."""

from __future__ import annotations

import errno
import mmap
import os
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..system.errors import SampleError
from ..system.files import make_folder
from .fio_command import SUFFIX
from .fio_place import path_of
from .fio_run import FioError, Runner

MIB = 2**20
BLOCK = 4096
SPOT_CHECKS = 32
HEADROOM = 0.02  # of the filesystem, which may be the system's own
STRIDE = 8 * 2**30  # bytes written to a target between two reports of progress
SECONDS_FOR_A_STRIDE = 3600


def own_files(directory: Path) -> list[Path]:
    if directory.is_symlink() or directory.parent.is_symlink():
        return []
    return list(directory.glob(f"*{SUFFIX}"))


def allocate(directory: Path, needs: Mapping[str, int]) -> None:
    """Give each file its size, if the space is there. Files of earlier points make way."""
    make_folder(directory)
    held = {path.name: path.lstat().st_blocks * 512 for path in own_files(directory)}
    lacking = sum(max(0, size - held.get(name, 0)) for name, size in needs.items())
    headroom = int(HEADROOM * shutil.disk_usage(directory).total)
    if lacking + headroom > shutil.disk_usage(directory).free:
        for name in held.keys() - needs.keys():
            (directory / name).unlink()
    free = shutil.disk_usage(directory).free
    if lacking and lacking + headroom > free:
        raise SampleError(
            f"{directory} has {free // MIB:,} MiB free, and fio's files need {lacking // MIB:,} MiB more, "
            f"with {headroom // MIB:,} MiB to spare. Make room, or lower size."
        )
    for name, size in needs.items():
        with os.fdopen(os.open(directory / name, os.O_WRONLY | os.O_CREAT | os.O_NOFOLLOW, 0o600), "wb") as file:
            if os.fstat(file.fileno()).st_size < size:
                os.posix_fallocate(file.fileno(), 0, size)


def _open_uncached(path: Path) -> int:
    try:
        return os.open(path, os.O_RDONLY | os.O_DIRECT)
    except OSError as error:
        if error.errno != errno.EINVAL:
            raise
        return os.open(path, os.O_RDONLY)


def unwritten_share(path: Path, size: int) -> float:
    """Of blocks spread over the first `size` bytes, the share that reads as a hole or as erased flash does."""
    offsets = {(size // BLOCK - 1) * step // (SPOT_CHECKS - 1) * BLOCK for step in range(SPOT_CHECKS)}
    with os.fdopen(_open_uncached(path), "rb", buffering=0) as file, mmap.mmap(-1, BLOCK) as block:
        blank = sum(
            os.preadv(file.fileno(), [block], offset) < BLOCK or block[:] in (bytes(BLOCK), b"\xff" * BLOCK)
            for offset in offsets
        )
    return blank / len(offsets)


def write(runner: Runner, spans: Mapping[str, tuple[int, int]]) -> None:
    """Write incompressible data in order, in blocks of 128 KiB, to the `(start, end)` of every target at once."""
    job = {"rw": "write", "bs": "128k", "direct": True, "iodepth": 16, "refill_buffers": True, "end_fsync": True}
    jobs = [
        {"name": f"fill{index}", **job, "filename": [target], "offset": start, "size": end - start}
        for index, (target, (start, end)) in enumerate(spans.items())
    ]
    with suppress(FioError):
        runner.run([{**it, "ioengine": "libaio"} for it in jobs], SECONDS_FOR_A_STRIDE)
        return
    try:
        runner.run([{**it, "ioengine": "psync", "direct": False} for it in jobs], SECONDS_FOR_A_STRIDE)
    except FioError as error:
        raise SampleError(f"fio could not fill the pool: {error}") from None


def fill(runner: Runner, needs: Mapping[str, int], filled: dict[str, Any]) -> str | None:
    """Write the next stride of what `filled` does not cover, or no longer holds. Give the progress until done."""
    for target in needs:
        if filled.get(target) and unwritten_share(path_of(runner.located, target), filled[target]):
            del filled[target]
    starts = {target: filled.get(target, 0) for target in needs}
    spans = {it: (start, min(needs[it], start + STRIDE)) for it, start in starts.items() if start < needs[it]}
    if spans:
        write(runner, spans)
    for target, (_start, end) in spans.items():
        if unwritten_share(path_of(runner.located, target), end):
            raise SampleError(f"{path_of(runner.located, target)} reads as blank just after it was written.")
        filled[target] = end
    done = sum(min(filled[target], size) for target, size in needs.items()) / sum(needs.values())
    return f"filling fio's data: {done:.0%}" if done < 1 else None
