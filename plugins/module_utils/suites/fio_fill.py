"""Make and fill what fio will read: a drive answers for a block never written without looking at the flash."""

from __future__ import annotations

import errno
import mmap
import os
import shutil
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from ..system.errors import SampleError
from ..system.files import make_folder
from .fio_command import SUFFIX
from .fio_place import path_of
from .fio_run import FioError, Runner

MIB = 2**20
BLOCK = 4096
SPOT_CHECKS = 32
HEADROOM = 0.02  # of the filesystem, which may be the system's own
FIRST_STRIDE = 2**30  # bytes for each drive, until their speed is known
SECONDS_OF_A_STRIDE = 60  # one run of fio
FASTEST_GROWTH = 8  # from one stride to the next, since the first ones may end in a cache
SECONDS_OF_A_CALL = 300  # after which no stride is begun, and the progress is told
LONGEST_STRIDE = 1500  # seconds; two attempts and the call's own time stay within the hour that a call may take
WRITERS_OF_A_DRIVE = 2  # beneath a filesystem
LEAST_PIECE = 64 * MIB  # for a writer of its own
MOST_TARGETS = 256  # of one stride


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


def pieces(spans: Mapping[str, tuple[int, int]], writers: int) -> Iterator[tuple[str, int, int]]:
    """Cut the spans into whole MiB for about so many writers: each piece's target, start and length."""
    for target, (start, end) in spans.items():
        length = max(LEAST_PIECE, -(-(end - start) // (-(-writers // len(spans)) * MIB)) * MIB)
        yield from ((target, offset, min(length, end - offset)) for offset in range(start, end, length))


def write(runner: Runner, spans: Mapping[str, tuple[int, int]]) -> None:
    """Write in order, in blocks of 128 KiB, to the `(start, end)` of every target at once.

    fio's buffers are random, and it changes every sector of one before each write. That costs next to no CPU.
    """
    writers = WRITERS_OF_A_DRIVE * len(runner.located["drives"]) if runner.located["directory"] else 0
    job = {"rw": "write", "bs": "128k", "direct": True, "iodepth": 32, "scramble_buffers": True, "end_fsync": True}
    jobs = [
        {"name": f"fill{index}", **job, "filename": [target], "offset": start, "size": length}
        for index, (target, start, length) in enumerate(pieces(spans, max(1, writers)))
    ]
    with suppress(FioError):
        runner.run([{**it, "ioengine": "libaio"} for it in jobs], LONGEST_STRIDE)
        return
    try:
        runner.run([{**it, "ioengine": "psync", "direct": False} for it in jobs], LONGEST_STRIDE)
    except FioError as error:
        raise SampleError(f"fio could not fill the pool: {error}") from None


def blanked(runner: Runner, needs: Mapping[str, int], filled: Mapping[str, int]) -> list[str]:
    """The targets that no longer hold what was written, as after a rebuild of the pool."""
    return [it for it in needs if filled.get(it) and unwritten_share(path_of(runner.located, it), filled[it])]


def write_pass(runner: Runner, needs: Mapping[str, int], done: dict[str, int], until: float) -> str | None:
    """Carry a pass over every target on from where `done` has it, in strides that follow the drives' speed.

    If the monotonic clock passes `until` first, give the progress.
    """
    stride = FIRST_STRIDE * max(1, len(runner.located["drives"]))
    while due := [target for target, size in needs.items() if done.get(target, 0) < size][:MOST_TARGETS]:
        each = max(1, stride // len(due) // MIB) * MIB
        spans = {it: (done.get(it, 0), min(needs[it], done.get(it, 0) + each)) for it in due}
        began = time.monotonic()
        write(runner, spans)
        rate = sum(end - start for start, end in spans.values()) / (time.monotonic() - began)
        for target, (_start, end) in spans.items():
            if unwritten_share(path_of(runner.located, target), end):
                raise SampleError(f"{path_of(runner.located, target)} reads as blank just after it was written.")
            done[target] = end
        stride = int(min(rate * SECONDS_OF_A_STRIDE, stride * FASTEST_GROWTH))
        left = sum(max(0, size - done.get(target, 0)) for target, size in needs.items())
        if left and time.monotonic() > until:
            share = 1 - left / sum(needs.values())
            return f"{share:.0%} at {rate / MIB:,.0f} MiB/s, about {left / rate / 60:.0f} min left"
    return None
