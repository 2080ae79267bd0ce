"""What a point comes to on a server: its warehouses, its threads, and whether there is room for both."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from ....module_utils.mysql import layout
from ....module_utils.suites.tpcc_data import WAREHOUSE_BYTES, room_as_rows, schema_name
from ...contract import load
from ...contract.suite import SampleContext
from ...core.display import counted, size_text
from ...core.errors import DoesNotFit
from ...core.host import Service
from ..sysbench.processes import LOGINS, PREPARES, SPARE_FILES, assignments
from ..sysbench.sizing import CONNECTION_BYTES, SPARE_CONNECTIONS

STATEMENTS, STATEMENT_BYTES = 63, 72 << 10  # that a thread of go-tpc prepares, and the server's memory for one
MOST_SESSIONS = 64  # that load or reset one instance; more would only wait for each other's page splits
ORDERS, ORDERS_BY_INSTANCE = 300, 30_000  # New-Orders a second, generously; the first for each CPU
ORDER_BYTES = 16 << 10  # that each adds to the tables, the undo and the binary log, with its share of the others


class GoTpcProcess(NamedTuple):
    """`suffix` ends the name of its commands."""

    suffix: str
    port: int
    threads: int


@dataclass(frozen=True)
class Scale:
    """Several instances divide the warehouses and the threads. `each` is the warehouses of one."""

    context: SampleContext
    service: Service
    each: int
    threads: int

    @classmethod
    def of(cls, context: SampleContext) -> Scale:
        service = load.service_of(context, "mysql")
        warehouses, threads = (load.concurrency(context.options[it], service) for it in ("warehouses", "threads"))
        return cls(context, service, warehouses // len(service.details["instances"]), threads)

    @property
    def instances(self) -> list[Mapping[str, Any]]:
        return list(self.service.details["instances"])

    @property
    def warehouses(self) -> int:
        return self.each * len(self.instances)

    @property
    def schema(self) -> str:
        return schema_name(self.each)

    @property
    def size(self) -> int:
        return self.warehouses * WAREHOUSE_BYTES

    @property
    def cached(self) -> int:
        """Bytes of the data that the buffer pools hold."""
        return min(self.size, self.least("innodb_buffer_pool_size") * len(self.instances))

    @property
    def cpus(self) -> int:
        """Those of one instance."""
        return max(1, len(self.service.cpus) // len(self.instances))

    @property
    def sessions(self) -> int:
        """How many connections load, reset or read one instance at once."""
        return max(2, min(self.cpus, MOST_SESSIONS, self.least("max_connections") // 2))

    def least(self, variable: str) -> int:
        return min(int(it["variables"][variable]) for it in self.instances)

    def orders(self, seconds: float) -> float:
        """How many a sample may add."""
        return seconds * len(self.instances) * min(ORDERS * self.cpus, ORDERS_BY_INSTANCE)

    @property
    def processes(self) -> dict[str, list[GoTpcProcess]]:
        """By loader: one for each instance on which it has threads."""
        rows = assignments(self.threads, len(self.instances), self._capacities)
        return {
            loader.name: [
                GoTpcProcess(instance["name"].removeprefix(layout.NAME), instance["port"], threads)
                for instance, threads in zip(self.instances, row)
                if threads
            ]
            for loader, row in zip(self.context.loaders, rows)
        }

    @property
    def start_seconds(self) -> float:
        """How long the threads take to log in and prepare their statements."""
        cpus = min(len(self.service.cpus), sum(self._capacities))
        return self.threads / len(self.instances) / LOGINS + self.threads * STATEMENTS / PREPARES / cpus

    @property
    def _capacities(self) -> list[float]:
        context = self.context
        return [load.within_quota(len(load.load_cpus(context, it, self.service)), it) for it in context.loaders]

    def check(self, seconds: float) -> None:
        for name, count in (("warehouses", self.each), ("threads", self.threads // len(self.instances))):
            if not count:
                raise DoesNotFit(f"MySQL's {len(self.instances)} instances need as many {name}. Raise {name}.")
        if problem := next(self.overruns(self.threads), None):
            raise DoesNotFit(problem)
        for loader, own in zip(self.context.loaders, self.processes.values()):
            for process in own:
                load.need_ports(loader, process.threads)
                load.need_open_files(loader, process.threads + SPARE_FILES)
        self._check_space(seconds)

    def overruns(self, threads: int) -> Iterator[str]:
        """Why the server cannot take so many threads. go-tpc keeps one more connection, on each loader."""
        busiest = math.ceil(threads / len(self.instances))
        needs = {
            "max_connections": busiest + len(self.context.loaders) + SPARE_CONNECTIONS,
            "max_prepared_stmt_count": busiest * STATEMENTS,
        }
        for name, needed in needs.items():
            if needed > self.least(name):
                yield (
                    f"{busiest} threads need {name} of {needed}, and MySQL has {self.least(name)}. "
                    f"Set mysql_settings: {{{name}: {needed}}}, or use fewer threads."
                )
        needed = threads * (CONNECTION_BYTES + STATEMENTS * STATEMENT_BYTES)
        if needed > (spare := self.context.server.memory - self.cached):
            yield (
                f"{threads} threads need {size_text(needed)} of the server's memory, and the buffer pool leaves "
                f"{size_text(spare)}. Lower mysql_buffer_pool, or use fewer threads."
            )

    def _check_space(self, seconds: float) -> None:
        """Other datasets count as free, since they make way. An instance that is yet to be made needs its redo log."""
        free = self.service.details["free"]
        if free is None:
            return
        free += sum(size for it in self.instances for size in (it["datasets"] or {}).values())
        data = layout.space_needed(room_as_rows(self.each), copied=False) * len(self.instances)
        data += sum(it["variables"]["innodb_redo_log_capacity"] for it in self.instances if it["datasets"] is None)
        written = self.orders(seconds) * ORDER_BYTES
        if data + written > free:
            raise DoesNotFit(
                f"MySQL's pool has {size_text(free)}, too little for {counted(self.warehouses, 'warehouse')} "
                f"({size_text(data)}) and what a sample may write ({size_text(written)}). "
                "Lower warehouses or time, or choose another mysql_pool."
            )
