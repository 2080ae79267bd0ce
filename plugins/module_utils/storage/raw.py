"""The devices of a raw pool, the only block devices that a benchmark may write to."""

from __future__ import annotations

from typing import TypedDict

from ..system.probe import Probe
from .mark import READY
from .model import StorageError
from .safety import Built, built_pools
from .scan import scan


class RawDevice(TypedDict):
    """`path` and `name` are the partition's. The mark lies outside it, beyond the reach of any write."""

    path: str
    name: str
    number: str
    size: int
    drive: str
    identity: str
    sector_size: int


def raw_devices(probe: Probe, lab: str, pool: str) -> list[RawDevice]:
    """Prove that the pool is whole, unused and still this lab's, and give its devices. Call it before every sample."""
    found = [it for it in built_pools(scan(probe).tree, lab, pool) if it.state == READY]
    whole = [it for it in found if not it.damage()] or found
    if len(whole) != 1:
        problem: str | None = "its drives are gone, or hold something else now"
    elif whole[0].mark.shape.layout != "raw":
        problem = f"it was built as {whole[0].mark.shape.layout}"
    else:
        problem = raw_problem(whole[0])
    if problem:
        raise StorageError(f'Pool "{pool}" cannot be written to: {problem}. Run verify to see more.')
    return describe(whole[0])


def raw_problem(built: Built) -> str | None:
    above = [holder for partition in built.partitions for holder in built.tree.children(partition)]
    return built.damage() or built.protection() or (f"{above[0].title} was built on it" if above else None)


def describe(built: Built) -> list[RawDevice]:
    return [
        {
            "path": partition.path,
            "name": partition.name,
            "number": partition.number,
            "size": partition.size,
            "drive": drive.name,
            "identity": drive.drive.identity,
            "sector_size": drive.drive.sector_size,
        }
        for drive in built.drives
        for partition in built.tree.partitions(drive)
    ]
