"""What a point comes to on a server: its data, its threads, and whether the instances have room for both."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from ....module_utils.mysql.layout import ROW_BYTES, SCRIPT_PREFIX, schema_name, space_needed
from ....module_utils.suites.sysbench import Reset
from ...contract import load
from ...contract.point import Point, digest
from ...contract.suite import SampleContext
from ...core import forms
from ...core.errors import DoesNotFit
from ...core.host import Service
from .own_script import OwnScript, is_own

KIB, MIB, GIB = 1024, 1024**2, 1024**3
FEWEST_ROWS, MOST_ROWS = 100, 2**31 - 1  # a range query spans 100 rows; the key is a signed INT
SPARE_CONNECTIONS = 2
BINLOG_RATE = 2 * MIB  # a second and CPU, which a write case stays under
LARGEST_COPIED = 16 * GIB
MEMORY_PARTS = 3  # size_per_cpu takes at most a third of memory, which the tuned buffer pool holds
CONNECTION_BYTES, STATEMENT_BYTES = 256 * KIB, 16 * KIB  # of the server's memory
SIZES = ("table_size", "data_size", "size_per_cpu")
THREADS_AT_A_RATE = 4  # for each CPU, so that a transaction waits for the server and not for a connection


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


def script(value: Any) -> str:
    """The form: a shipped script, or the path of the user's own."""
    try:
        return forms.text(value) if is_own(str(value).strip()) else forms.choice(*KINDS, what="script")(value)
    except ValueError as error:
        raise ValueError(f"{error} The path of your own ends in .lua.") from error


def given_sizes(point: Point) -> list[str]:
    """Which of `tables` and `table_size` a script is told. The user's own keeps its defaults for what is not set."""
    sized = {name for name in ("tables", *SIZES) if name in point.declared or not is_own(point.options["script"])}
    return ["tables", "table_size"] if sized - {"tables", "table_size"} else sorted(sized, reverse=True)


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


def size_per_cpu(value: Any) -> str:
    if forms.size(value) < MIB:
        raise ValueError(f"{forms.shown(value)} is too little. Use 1M or more, with the unit.")
    return forms.size_label(value)


def is_roomy(options: Mapping[str, Any]) -> bool:
    """Whether the data may be too large to copy for each sample. The answer is the same on every host."""
    if "size_per_cpu" in options or options.get("data_size", "").endswith("x"):
        return True
    if "data_size" in options:
        return forms.size(options["data_size"]) > LARGEST_COPIED
    return bool(options["tables"] * options["table_size"] * ROW_BYTES > LARGEST_COPIED)


def _table_rows(context: SampleContext, buffer_pool: int) -> int:
    """`size_per_cpu` follows the host and not the service, so that all variants work on the same data."""
    options, server = context.options, context.server
    if "size_per_cpu" in options:
        size = min(forms.size(options["size_per_cpu"]) * len(server.cpus), server.memory // MEMORY_PARTS)
    elif declared := options.get("data_size"):
        size = int(float(declared[:-1]) * buffer_pool) if declared.endswith("x") else forms.size(declared)
    else:
        return int(options["table_size"])
    return int(size // (ROW_BYTES * options["tables"]))


@dataclass(frozen=True)
class Sizing:
    """`rows` are those of one table in one instance: several instances divide the data and the threads.

    Of the user's `own` script, the size of the data is known only as far as the point tells it.
    """

    service: Service
    kind: Kind
    tables: int
    rows: int
    threads: int
    roomy: bool
    uniform: bool
    memory: int
    schema: str
    own: OwnScript | None = None

    @classmethod
    def of(cls, context: SampleContext) -> Sizing:
        service, options = load.service_of(context, "mysql"), context.options
        rows = _table_rows(context, _buffer_pool(service)) // len(service.details["instances"])
        sizing = cls(
            service=service,
            kind=KINDS.get(options["script"], Kind(writes=True, per_table=0)),
            tables=options["tables"],
            rows=rows,
            threads=load.concurrency(options["threads"], service),
            roomy=is_roomy(options),
            uniform=options["rand_type"] == "uniform",
            memory=context.server.memory,
            schema=schema_name(options["tables"], rows, is_roomy(options)),
        )
        sizing = sizing._of_own_script(context.point) if is_own(options["script"]) else sizing
        if "rate" in options and "threads" not in context.point.declared and options["script"] != "full_count":
            most = range(THREADS_AT_A_RATE * len(service.cpus), sizing.threads, -1)
            return replace(sizing, threads=next((it for it in most if not any(sizing.overruns(it))), sizing.threads))
        return sizing

    def _of_own_script(self, point: Point) -> Sizing:
        """Whatever may change what its `prepare` loads is in the schema's name."""
        own, given = OwnScript.read(point.options), given_sizes(point)
        tables, rows = self.tables if "tables" in given else 1, self.rows if "table_size" in given else 0
        choices = [point.options.get(name) for name in ("script_options", "rand_type", "keep_data")]
        schema = SCRIPT_PREFIX + digest([own.texts, given, tables, rows, choices])
        kind = KINDS["oltp_read_write"] if own.builds_on_oltp else self.kind
        return replace(self, kind=kind, tables=tables, rows=rows, schema=schema, own=own)

    @property
    def instances(self) -> list[Mapping[str, Any]]:
        return list(self.service.details["instances"])

    @property
    def total_rows(self) -> int:
        return self.tables * self.rows * len(self.instances)

    @property
    def size(self) -> int:
        return self.total_rows * ROW_BYTES

    @property
    def cached(self) -> int:
        """Bytes of the data that the buffer pools hold."""
        return min(self.size, _buffer_pool(self.service))

    @property
    def reset(self) -> Reset:
        """Skewed writes gather the index's entries in the hot range, which only a copy undoes."""
        return "none" if not self.kind.writes else "in_place" if self.roomy and self.uniform else "copy"

    @property
    def statements(self) -> int:
        """How many each thread prepares."""
        return self.kind.per_table * self.tables + self.kind.besides

    @property
    def sessions(self) -> int:
        """How many connections load or read the data of one instance at once."""
        return max(2, min(len(self.service.cpus) // len(self.instances), self.least("max_connections") // 2))

    def least(self, variable: str) -> int:
        return min(int(it["variables"][variable]) for it in self.instances)

    def check(self, seconds: float) -> None:
        if not FEWEST_ROWS <= self.rows <= MOST_ROWS and not (self.own and not self.rows):
            raise DoesNotFit(
                f"A table would have {self.rows:,} rows, and sysbench needs {FEWEST_ROWS} to {MOST_ROWS:,}. "
                "Change the size of the data, or tables."
            )
        if self.threads < len(self.instances):
            raise DoesNotFit(f"{self.threads} threads cannot load {len(self.instances)} instances. Raise threads.")
        if problem := next(self.overruns(self.threads), None):
            raise DoesNotFit(problem)
        self._check_space(seconds)

    def overruns(self, threads: int) -> Iterator[str]:
        """Why the server cannot take so many threads."""
        busiest = load.shares(threads, len(self.instances))[0]
        needs = {"max_connections": busiest + SPARE_CONNECTIONS, "max_prepared_stmt_count": busiest * self.statements}
        for name, needed in needs.items():
            if needed > self.least(name):
                yield (
                    f"{busiest} threads on {self.tables} tables need {name} of {needed}, and MySQL has "
                    f"{self.least(name)}. Set mysql_settings: {{{name}: {needed}}}, or use fewer threads."
                )
        needed, spare = threads * (CONNECTION_BYTES + self.statements * STATEMENT_BYTES), self.memory - self.cached
        if needed > spare:
            yield (
                f"{threads} threads on {self.tables} tables need {needed // MIB:,}M of the server's memory, and the "
                f"buffer pool leaves {spare // MIB:,}M. Lower mysql_buffer_pool, or use fewer threads or tables."
            )

    def _check_space(self, seconds: float) -> None:
        """Other datasets count as free, since they make way. An instance that is yet to be made needs its redo log."""
        free, variables = self.service.details["free"], self.instances[0]["variables"]
        if free is None:
            return
        free += sum(size for it in self.instances for size in (it["datasets"] or {}).values())
        needed = space_needed(self.total_rows, self.reset == "copy" and not self.own)
        needed += sum(it["variables"]["innodb_redo_log_capacity"] for it in self.instances if it["datasets"] is None)
        if self.kind.writes and variables["log_bin"] == "ON":
            needed += int(BINLOG_RATE * len(self.service.cpus) * seconds)
        if needed > free:
            raise DoesNotFit(
                f"{self.total_rows:,} rows need {needed // MIB:,}M on MySQL's pool, which has {free // MIB:,}M. "
                "Lower table_size, data_size or size_per_cpu, or choose another mysql_pool."
            )


def _buffer_pool(service: Service) -> int:
    return sum(int(it["variables"]["innodb_buffer_pool_size"]) for it in service.details["instances"])
