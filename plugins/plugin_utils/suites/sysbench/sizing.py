"""What a point comes to on a server: its data, its threads, and whether the instances have room for both."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ....module_utils.mysql.layout import ROW_BYTES, schema_name, space_needed
from ...contract import load
from ...contract.suite import SampleContext
from ...core import forms
from ...core.errors import DoesNotFit
from ...core.host import Service

MIB = 1024**2
FEWEST_ROWS, MOST_ROWS = 100, 2**31 - 1  # a range query spans 100 rows; the key is a signed INT
SPARE_CONNECTIONS = 2
BINLOG_RATE = 2 * MIB  # a second and CPU, which a write case stays under


@dataclass(frozen=True)
class Kind:
    """A thread prepares `per_table` statements for each table, and `besides` more."""

    writes: bool
    per_table: int
    besides: int = 0


KINDS = {
    "oltp_point_select": Kind(writes=False, per_table=1),
    "oltp_read_only": Kind(writes=False, per_table=5, besides=2),
    "oltp_read_write": Kind(writes=True, per_table=9, besides=2),
    "oltp_write_only": Kind(writes=True, per_table=4, besides=2),
    "oltp_update_index": Kind(writes=True, per_table=1),
    "oltp_insert": Kind(writes=True, per_table=0),
    "full_count": Kind(writes=False, per_table=0),
}


def data_size(value: Any) -> str:
    """The form: a size, or a multiple of the buffer pool such as `2x` or `0.5x`."""
    multiple = re.fullmatch(r"(\d+(?:\.\d+)?) ?x", str(value).strip().lower())
    if multiple and float(multiple[1]):
        return f"{float(multiple[1]):g}x"
    try:
        if forms.size(value) >= MIB:
            return forms.size_label(value)
    except ValueError:
        pass
    raise ValueError(f"{forms.shown(value)} is neither a size from 1M up, nor a multiple of the buffer pool like 2x.")


@dataclass(frozen=True)
class Sizing:
    """`rows` are those of one table in one instance: several instances divide the data and the threads."""

    service: Service
    kind: Kind
    tables: int
    rows: int
    threads: int

    @classmethod
    def of(cls, context: SampleContext) -> Sizing:
        service, options = load.service_of(context, "mysql"), context.options
        instances, tables = service.details["instances"], options["tables"]
        rows = options["table_size"]
        if "data_size" in options:
            pool = sum(it["variables"]["innodb_buffer_pool_size"] for it in instances)
            declared = options["data_size"]
            rows = int(float(declared[:-1]) * pool if declared.endswith("x") else forms.size(declared))
            rows //= ROW_BYTES * tables
        threads = load.concurrency(options["threads"], service)
        return cls(service, KINDS[options["script"]], tables, rows // len(instances), threads)

    @property
    def instances(self) -> list[Mapping[str, Any]]:
        return list(self.service.details["instances"])

    @property
    def schema(self) -> str:
        return schema_name(self.tables, self.rows)

    @property
    def total_rows(self) -> int:
        return self.tables * self.rows * len(self.instances)

    def assignments(self, loaders: int) -> list[list[int]]:
        """The threads of each loader on each instance. Dealt out in turn, they leave both kinds of total even."""
        threads = [[0] * len(self.instances) for _loader in range(loaders)]
        dealt = 0
        for instance, count in enumerate(load.shares(self.threads, len(self.instances))):
            for offset, share in enumerate(load.shares(count, loaders)):
                threads[(dealt + offset) % loaders][instance] = share
            dealt += count
        return threads

    def check(self, seconds: float) -> None:
        if not FEWEST_ROWS <= self.rows <= MOST_ROWS:
            raise DoesNotFit(
                f"A table would have {self.rows:,} rows, and sysbench needs {FEWEST_ROWS} to {MOST_ROWS:,}. "
                "Change the size of the data, or tables."
            )
        if self.threads < len(self.instances):
            raise DoesNotFit(f"{self.threads} threads cannot load {len(self.instances)} instances. Raise threads.")
        busiest = load.shares(self.threads, len(self.instances))[0]
        needs = {
            "max_connections": busiest + SPARE_CONNECTIONS,
            "max_prepared_stmt_count": busiest * (self.kind.per_table * self.tables + self.kind.besides),
        }
        for name, needed in needs.items():
            allowed = min(int(it["variables"][name]) for it in self.instances)
            if needed > allowed:
                raise DoesNotFit(
                    f"{busiest} threads on {self.tables} tables need {name} of {needed}, and MySQL has {allowed}. "
                    f"Set mysql_settings: {{{name}: {needed}}}, or use fewer threads."
                )
        self._check_space(seconds)

    def _check_space(self, seconds: float) -> None:
        """Other datasets count as free, since they make way. An instance that is yet to be made needs its redo log."""
        free, variables = self.service.details["free"], self.instances[0]["variables"]
        if free is None:
            return
        free += sum(size for it in self.instances for size in (it["datasets"] or {}).values())
        needed = space_needed(self.total_rows, self.kind.writes)
        needed += sum(it["variables"]["innodb_redo_log_capacity"] for it in self.instances if it["datasets"] is None)
        if self.kind.writes and variables["log_bin"] == "ON":
            needed += int(BINLOG_RATE * len(self.service.cpus) * seconds)
        if needed > free:
            raise DoesNotFit(
                f"{self.total_rows:,} rows need {needed // MIB:,}M on MySQL's pool, which has {free // MIB:,}M. "
                "Lower table_size or data_size, or choose another mysql_pool."
            )
