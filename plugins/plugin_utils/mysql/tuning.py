"""From a profile, the user's choices and an instance's share of the hardware to the server's variables."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ..core import forms
from ..core.errors import DoesNotFit, each
from ..core.forms import Form
from ..core.variables import Variables
from .config_file import ConfigFile
from .options import PAGE_SIZES, Value, read_settings, same, unprefixed

MIB, GIB = 1024**2, 1024**3
CHUNK = 128 * MIB  # InnoDB rounds the buffer pool to this, times the number of its parts
FEWEST_CONNECTIONS, MOST_CONNECTIONS = 4096, 16384  # the second is as far as max_prepared_stmt_count can follow
POOL = "innodb_buffer_pool_size"
IO_CAPACITIES = ("innodb_io_capacity", "innodb_io_capacity_max")
DEDICATED = ("innodb_redo_log_capacity", "innodb_flush_method")  # which innodb_dedicated_server sets beside the pool

# What both series do unless told otherwise, where a benchmark has to know it in advance.
SERVER_DEFAULTS: dict[str, Value] = {
    "innodb_buffer_pool_size": 128 * MIB,
    "innodb_redo_log_capacity": 100 * MIB,
    "innodb_page_size": 16 * 1024,
    "innodb_doublewrite": "ON",
    "innodb_flush_log_at_trx_commit": 1,
    "sync_binlog": 1,
    "log_bin": "ON",
    "max_connections": 151,
    "max_prepared_stmt_count": 16382,
}


def _buffer_pool(value: Any) -> int | float:
    """Bytes, or a share of memory below 1."""
    percent = re.fullmatch(r"(\d+(?:\.\d+)?) ?%", str(value).strip())
    if percent and not 0 < float(percent[1]) <= 90:
        raise ValueError(f"{forms.shown(value)} is out of range. Use up to 90%.")
    return float(percent[1]) / 100 if percent else _size_within(8 * MIB, 2**60)(value)


def _size_within(low: int, high: int) -> Form[int]:
    def read(value: Any) -> int:
        if not low <= forms.size(value) <= high:
            bounds = f"{forms.size_label(low)} to {forms.size_label(high)}"
            raise ValueError(f"{forms.shown(value)} is out of range. Use {bounds}, with the unit.")
        return forms.size(value) // MIB * MIB

    return read


def _page_size(value: Any) -> int:
    if forms.size(value) not in PAGE_SIZES:
        raise ValueError(f"{forms.shown(value)} is not a page size of InnoDB. Choose from: 4k, 8k, 16k, 32k, 64k.")
    return forms.size(value)


FORMS: dict[str, Form[Any]] = {
    "buffer_pool": _buffer_pool,
    "redo_capacity": _size_within(8 * MIB, 128 * GIB),
    "io_threads": forms.integer(1, 64),
    "io_capacity": forms.integer(100, 2**31 - 1),
    "flush_method": forms.choice("fsync", "O_DSYNC", "O_DIRECT", "O_DIRECT_NO_FSYNC", what="flush method"),
    "page_size": _page_size,
    "binlog": forms.boolean,
    "doublewrite": forms.boolean,
    "undo_truncation": forms.boolean,
    "parallel_read_threads": forms.integer(1, 256),
    "name_resolution": forms.boolean,
    "numa_policy": forms.choice("default", "interleave", "bind", what="NUMA policy"),
}


@dataclass(frozen=True)
class Share:
    """What one of `instances` has to itself. `space` is the size of the redo log's filesystem, where known."""

    cpus: int
    memory: int
    instances: int = 1
    space: int | None = None
    nvme_drives: int = 0
    redo_apart: bool = False


@dataclass(frozen=True)
class Tuning:
    """Each overrules those before it: the profile, the user's `file`, what was `chosen`, and `settings`."""

    profile: str
    relaxed: bool
    chosen: Mapping[str, Any]
    settings: Mapping[str, Value]
    file: ConfigFile = field(default_factory=ConfigFile)

    @classmethod
    def read(cls, variables: Variables, file: ConfigFile | None = None) -> Tuning:
        """What a my.cnf leaves out has the server's default where it came from, so its profile is `stock`."""
        given = [name for name in FORMS if f"mysql_{name}" in variables]
        return cls(
            variables.get(
                "mysql_profile", forms.choice("stock", "tuned", what="profile"), "stock" if file else "tuned"
            ),
            variables.need("mysql_durability", forms.choice("full", "relaxed", what="durability")) == "relaxed",
            dict(each(given, lambda name: (name, variables.need(f"mysql_{name}", FORMS[name])))),
            read_settings(variables.child("mysql_settings")),
            file or ConfigFile(),
        )

    def options(self, share: Share) -> dict[str, Value]:
        """The variables to set. Any other keeps the server's default."""
        pool = self._buffer_pool(share)
        options = _tuned(share, pool or CHUNK) if self.profile == "tuned" else {}
        theirs = self.from_file(share.instances)
        if theirs.keys() & IO_CAPACITIES:  # each limits the other
            options = {name: value for name, value in options.items() if name not in IO_CAPACITIES}
        if self.is_dedicated():
            options = {name: value for name, value in options.items() if name not in DEDICATED}
        if pool and POOL not in theirs:
            parts = int(theirs.get("innodb_buffer_pool_instances") or _parts(pool, share.cpus))
            step = int(theirs.get("innodb_buffer_pool_chunk_size") or CHUNK) * parts
            options |= {POOL: pool // step * step or pool, "innodb_buffer_pool_instances": parts}
        return {**options, **theirs, **self.declared()}

    def from_file(self, instances: int = 1) -> dict[str, Value]:
        """The file's options that nothing overrules. Several instances divide its buffer pool."""
        overruled = {unprefixed(name) for name in self.declared()}
        overruled |= {POOL} if "buffer_pool" in self.chosen or instances > 1 else set()
        return {name: value for name, value in self.file.options.items() if unprefixed(name) not in overruled}

    def is_dedicated(self) -> bool:
        """Whether the file leaves the sizes to the server."""
        return same("ON", str(self.from_file().get("innodb_dedicated_server")))

    def derived(self, cpus: int = 1) -> set[str]:
        """The variables whose values follow the hardware. The limits on connections do so only on many `cpus`."""
        sized = {"innodb_buffer_pool_instances"}
        if not isinstance(self.chosen.get("buffer_pool"), int):
            sized.add("innodb_buffer_pool_size")
        small, large = _tuned(Share(1, GIB), CHUNK), _tuned(Share(128, 1024 * GIB, nvme_drives=8), 512 * GIB)
        large |= _connection_limits(cpus) if self.profile == "tuned" else {}
        sized |= {name for name in large if small.get(name) != large[name]}
        return sized - {*self.declared(), *self.from_file()}

    def rules(self) -> dict[str, tuple[str, str]]:
        """By name, what was declared for a value that may follow the hardware, and the setting that it decides."""
        pool = self.chosen.get("buffer_pool")
        share = f"{pool * 100:g}%" if isinstance(pool, float) else forms.size_label(pool) if pool else self.profile
        return {
            "buffer_pool_rule": (share, "innodb_buffer_pool_size"),
            "numa_policy_rule": (self.chosen.get("numa_policy", self.profile), "numa_policy"),
        }

    def numa_policy(self, nodes: int, instances: int) -> str:
        """An instance that spans nodes spreads its buffer pool evenly; one of several keeps to its own node."""
        tuned = "interleave" if nodes > 1 else "bind" if instances > 1 else "default"
        return str(self.chosen.get("numa_policy", tuned if self.profile == "tuned" else "default"))

    def places_memory(self) -> bool:
        """Whether the NUMA policy is the role's to set, and not the server's."""
        chosen = self.profile == "tuned" or "numa_policy" in self.chosen
        return chosen and not any(
            name.endswith("innodb_numa_interleave") for name in (*self.settings, *self.from_file())
        )

    def _buffer_pool(self, share: Share) -> int | None:
        wanted = self.settings.get(POOL, self.chosen.get("buffer_pool", self.file.options.get(POOL)))
        if wanted is None and self.is_dedicated():
            if share.instances > 1:
                raise DoesNotFit(
                    "With innodb_dedicated_server in mysql_config_file, each instance would take most of the memory. "
                    "Set mysql_buffer_pool."
                )
            return None
        if wanted is None:
            # The rest is for connections, the redo log's cache and the system, which need a gigabyte on any host.
            return max(CHUNK, min(share.memory * 7 // 10, share.memory - GIB)) if self.profile == "tuned" else None
        if POOL in self.settings:
            size = int(wanted)
        else:
            size = int(wanted * share.memory) if isinstance(wanted, float) else int(wanted) // share.instances
        if size > share.memory:
            raise DoesNotFit(
                f"A buffer pool of {size // MIB}M does not fit in the {share.memory // MIB}M that the instance may "
                "use. Lower mysql_buffer_pool, or write it as a share such as 50%."
                + (" It overrules the size in mysql_config_file." if POOL in self.file.options else "")
            )
        return max(8 * MIB, size // MIB * MIB)

    def declared(self) -> dict[str, Value]:
        """The server variables that the user chose."""

        def switch(name: str, on: bool = True) -> str | None:
            return None if name not in self.chosen else "ON" if self.chosen[name] == on else "OFF"

        capacity = self.chosen.get("io_capacity")
        options = {
            "innodb_redo_log_capacity": self.chosen.get("redo_capacity"),
            "innodb_read_io_threads": self.chosen.get("io_threads"),
            "innodb_write_io_threads": self.chosen.get("io_threads"),
            "innodb_io_capacity": capacity,
            "innodb_io_capacity_max": capacity and 2 * capacity,
            "innodb_flush_method": self.chosen.get("flush_method"),
            "innodb_page_size": self.chosen.get("page_size"),
            "log_bin": switch("binlog"),
            "innodb_doublewrite": switch("doublewrite"),
            "innodb_undo_log_truncate": switch("undo_truncation"),
            "innodb_parallel_read_threads": self.chosen.get("parallel_read_threads"),
            "skip_name_resolve": switch("name_resolution", on=False),
            **({"innodb_flush_log_at_trx_commit": 2, "sync_binlog": 0} if self.relaxed else {}),
        }
        return {**{name: value for name, value in options.items() if value is not None}, **self.settings}


def dedicated_pool(memory: int) -> int:
    """What innodb_dedicated_server takes."""
    return CHUNK if memory < GIB else memory // 2 if memory <= 4 * GIB else memory * 3 // 4


def _tuned(share: Share, buffer_pool: int) -> dict[str, Value]:
    redo = min(buffer_pool // 2, share.cpus * 2 * GIB, 32 * GIB, (share.space or 2**60) // 10 // share.instances)
    capacity = max(4000, min(10000 * share.nvme_drives, 40000) // share.instances)
    io_threads = max(4, min(share.cpus // 2, 16))
    return {
        "innodb_redo_log_capacity": max(100 * MIB, redo // MIB * MIB),  # rare checkpoints, so a page is written less
        "innodb_io_capacity": capacity,  # the default of 8.0 is a hard disk's 200
        "innodb_io_capacity_max": 2 * capacity,  # room to catch up before a checkpoint stalls commits
        "innodb_read_io_threads": io_threads,  # completions keep up with many cores
        "innodb_write_io_threads": io_threads,
        # No second copy in the page cache. The redo log's flushes cover the data too, if both are on one device.
        "innodb_flush_method": "O_DIRECT" if share.redo_apart else "O_DIRECT_NO_FSYNC",
        "innodb_use_fdatasync": "ON",  # as durable, and spares the filesystem's journal a change of time stamps
        "innodb_log_writer_threads": "ON" if share.cpus >= 32 else "OFF",  # they spin, which pays only on many CPUs
        "innodb_log_buffer_size": 64 * MIB,  # commits do not wait for room in it
        "innodb_adaptive_hash_index": "OFF",  # its latches cost more than it saves once there are writes
        "innodb_change_buffering": "none",  # it saves seeks, which flash does not have
        "innodb_undo_log_truncate": "OFF",  # a truncation stalls commits in the middle of a sample
        "innodb_parallel_read_threads": max(4, min(share.cpus, 64)),  # a full count uses the CPUs that it has
        "skip_name_resolve": "ON",  # no DNS query for each new client
        **_connection_limits(share.cpus),
    }


def _connection_limits(cpus: int) -> dict[str, Value]:
    """back_log and innodb_open_files follow these by themselves."""
    connections = min(max(FEWEST_CONNECTIONS, 32 * cpus), MOST_CONNECTIONS)
    limits: dict[str, Value] = {
        "max_connections": connections,  # a search for the peak doubles the threads twice beyond it
        "max_prepared_stmt_count": 256 * connections,  # sysbench prepares nine for each table and thread
    }
    if connections > FEWEST_CONNECTIONS:
        limits["table_open_cache"] = connections  # each running statement holds an entry, and the default has 4000
    return limits


def _parts(buffer_pool: int, cpus: int) -> int:
    """Parts of a gigabyte or more spread the pool's locks. A large pool gets one for every four CPUs, as in 8.4."""
    return max(1, min(buffer_pool // GIB, cpus, 16), min(buffer_pool // (8 * GIB), cpus // 4, 64))
