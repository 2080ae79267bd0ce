"""What loading, resetting and settling MySQL's data are expected to cost.

The rates are cautious figures for one core of a current server and for one flash drive.
"""

from __future__ import annotations

from collections.abc import Iterator

from ....module_utils.mysql.layout import slices
from ...contract.suite import Cost, SampleContext
from ...core import forms
from .sizing import GIB, MIB, Sizing

LOADED_ROWS = 35_000  # a second for each session, with the index
LOADED_ROWS_BY_TABLE, LOADED_ROWS_BY_INSTANCE = 500_000, 2_000_000  # page splits and the redo log set these
LOAD_WRITES = 3.5  # times the data: redo, doublewrite, the pages and the index's sort files
DRIVE_BYTES = 800 * MIB  # a second
SCANNED_BYTES, SCANNED_BYTES_BY_INSTANCE = 150 * MIB, 4 * GIB  # a second; the first for each session
RESTORED_BYTES = 100 * MIB  # a second for each table: InnoDB reads and rewrites every page of an imported file
MOST_RESTORED = 16
TRANSACTIONS, TRANSACTIONS_BY_INSTANCE = 500, 100_000  # a second; the first for each CPU
PAGES_DIRTIED, REDO_BYTES = 5, 1500  # by a transaction
SAMPLE_WRITES = 8  # times the redo: the binary log, undo, and pages twice over
STARTED_BYTES = 20 * GIB  # of buffer pool a second
FLUSHED_PAGES = 100_000  # a second, by one instance
# Seconds that even the smallest data takes.
LOAD_BASE, CHECK_BASE, RESTORE_BASE, SETTLE_BASE, RESTART_BASE = 1.5, 0.3, 0.7, 1.5, 4.0


def costs(context: SampleContext, sizing: Sizing) -> Iterator[Cost]:
    drives = DRIVE_BYTES * max(1, sizing.service.details.get("drives", 1))
    subject = f"{sizing.instances[0]['datadir']}/{sizing.schema}"
    warming = sizing.cached / min(drives, _each(sizing, SCANNED_BYTES * sizing.sessions, SCANNED_BYTES_BY_INSTANCE))
    kept = not sizing.own or context.options.get("keep_data")
    if kept and sizing.size and (missing := _missing(context, sizing)):
        yield Cost(
            "loading", missing * _loading(sizing, drives), int(missing * LOAD_WRITES * sizing.size), "run", subject
        )
    if any(name.startswith("mysql_") for name in context.point.variant):
        pool = sizing.least("innodb_buffer_pool_size")
        yield Cost("restarting", RESTART_BASE * len(sizing.instances) + pool / STARTED_BYTES, 0, "variant", "mysql")
    if sizing.own:
        again = (0, 0) if kept else (_loading(sizing, drives), int(LOAD_WRITES * sizing.size))
        yield Cost("resetting", CHECK_BASE + again[0], again[1])
    elif sizing.reset == "copy":
        tables = min(sizing.tables, MOST_RESTORED, sizing.sessions)
        copying = sizing.size / min(drives / 2, RESTORED_BYTES * tables * len(sizing.instances))
        yield Cost("loading", copying / 2, sizing.size, "run", f"copy of {subject}")
        yield Cost("resetting", RESTORE_BASE + copying + warming, 2 * sizing.size)
    else:
        yield Cost("warming", warming, 0, "variant", subject)
        yield Cost("resetting", CHECK_BASE)
    if sizing.kind.writes:
        yield from _after_writes(context, sizing, drives)


def _missing(context: SampleContext, sizing: Sizing) -> float:
    """The share of the data that is not on the host. A variant of the pool starts without any."""
    if any(name.startswith("storage_pools") for name in context.point.variant):
        return 1
    present: int = sum((it["datasets"] or {}).get(sizing.schema, 0) for it in sizing.instances)
    return max(0.0, 1 - present / sizing.size)


def _each(sizing: Sizing, *limits: float) -> float:
    """The rate of all instances together, of which each is held by the lowest of `limits`."""
    return len(sizing.instances) * min(limits)


def _loading(sizing: Sizing, drives: float) -> float:
    cpus = len(sizing.service.cpus) / len(sizing.instances)
    sessions = min(sizing.sessions, cpus, sizing.tables * (1 if sizing.own else len(slices(sizing.rows))))
    rate = _each(sizing, LOADED_ROWS * sessions, LOADED_ROWS_BY_TABLE * sizing.tables, LOADED_ROWS_BY_INSTANCE)
    return LOAD_BASE + max(sizing.total_rows / rate, LOAD_WRITES * sizing.size / drives)


def _after_writes(context: SampleContext, sizing: Sizing, drives: float) -> Iterator[Cost]:
    """No more pages are dirty than the buffer pool holds, or than the redo log has room to describe."""
    seconds = forms.seconds(context.options["time"]) + forms.seconds(context.options["warmup"])
    cpus = len(sizing.service.cpus) / len(sizing.instances)
    transactions = seconds * _each(sizing, TRANSACTIONS * cpus, TRANSACTIONS_BY_INSTANCE)
    page = sizing.least("innodb_page_size")
    unflushed = min(transactions, _each(sizing, sizing.least("innodb_redo_log_capacity") / REDO_BYTES))
    dirty = min(sizing.cached, unflushed * PAGES_DIRTIED * page)
    flushed = _each(sizing, page * FLUSHED_PAGES)
    written = int(transactions * REDO_BYTES * SAMPLE_WRITES + 2 * dirty)
    yield Cost("settling", SETTLE_BASE + dirty / min(drives / 2, flushed), written)
    if sizing.reset == "in_place" and context.options["script"] == "oltp_insert":
        yield Cost("resetting", SETTLE_BASE + seconds / 4)  # rows go in batches, and so faster than they came
