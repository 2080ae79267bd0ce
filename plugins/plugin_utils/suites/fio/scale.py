"""What a working set and a number of jobs come to on a pool."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ...core import forms
from ...core.errors import DoesNotFit
from ...core.host import Drive, Pool
from .params import MIB, MOST_JOBS

RAW_MARGIN = 32 * MIB  # of a raw drive, for its partition table and alignment
USABLE = 0.9  # of a filesystem
DIRECTORY_SHARE = 0.25  # of a filesystem that may be the system's own, for a size that is only bound by time
# Bytes a second written in order, for hours on end. They are assumed, so that a plan is the same before the loan.
NVME_RATE = 1.5e9
OTHER_RATE = 4e8  # SATA, SAS and virtual drives
PARITY_RATE = 8e8  # md computes the parity of RAID 5 and 6 in one thread
MACHINE_RATE = 2.4e10


@dataclass(frozen=True)
class Extent:
    """The `drives` of a pool, or the `volume` of it, that a point works on."""

    pool: Pool
    drives: tuple[Drive, ...]
    volume: str | None = None

    @property
    def raw(self) -> bool:
        return self.pool.layout == "raw"

    @property
    def count(self) -> int:
        """A directory may show no drive beneath it."""
        return max(1, len(self.drives))

    @property
    def room(self) -> int | None:
        """The most that `size` can be: on a raw pool, that of each drive."""
        if self.raw:
            partitions = {device["identity"]: device["size"] for device in self.pool.details["raw"]}
            return int(min(partitions.get(drive.identity, drive.size - RAW_MARGIN) for drive in self.drives))
        size = self.pool.details["volumes"][self.volume]["size"] if self.volume else self.pool.size
        return None if size is None else int(size * USABLE)

    @property
    def write_rate(self) -> float:
        """The bytes a second that all the drives together are expected to take."""
        each = NVME_RATE if self.drives and all(it.name.startswith("nvme") for it in self.drives) else OTHER_RATE
        if self.pool.layout in ("raid5", "raid6"):
            return min(each, PARITY_RATE)
        abreast = {"raid1": 1, "lvm_linear": 1, "raid10": self.count / 2}.get(self.pool.layout, self.count)
        return min(each * abreast, MACHINE_RATE)

    def size(self, declared: str, memory: int, limits: Mapping[str, Any]) -> int:
        """The bytes of a working set, on a raw pool for each drive. `max_size` and `max_fill_time` beat `min_size`."""
        sizes = [max(self._bytes(it, memory) for it in (declared, limits.get("min_size", declared)))]
        sizes += [self._bytes(limits["max_size"], memory)] if "max_size" in limits else []
        if "max_fill_time" in limits:
            sizes.append(forms.seconds(limits["max_fill_time"]) * self.write_rate / (self.count if self.raw else 1))
            if self.pool.layout == "directory" and self.room:
                sizes.append(self.room * DIRECTORY_SHARE)
        return max(1, int(min(sizes)) // MIB) * MIB

    def _bytes(self, size: str, memory: int) -> float:
        if size.endswith("/drive"):
            return forms.size(size.removesuffix("/drive")) * (1 if self.raw else self.count)
        if size[-1] not in "%x":
            return forms.size(size)
        whole = memory if size[-1] == "x" else (self.room or 0) / 100
        if not whole:
            raise DoesNotFit("The size of the pool is not known. Give size in bytes.")
        return float(size[:-1]) * whole

    def jobs(self, declared: int | str, cores: int, copies: int, others: int) -> int:
        """The jobs on all drives together. A number and `cores` count `copies` times, and `others` run beside them."""
        if isinstance(declared, int):
            return declared * copies
        if declared == "cores":
            return max(1, min(cores, (MOST_JOBS - others) // copies)) * copies
        count, _slash, unit = declared.partition("/")
        return min(int(count) * self.count, cores) if unit == "drive" else int(count)
