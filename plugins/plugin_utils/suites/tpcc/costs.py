"""What loading and resetting the warehouses are expected to cost.

The rates are cautious figures for one core of a current server and for one flash drive.
"""

from __future__ import annotations

from collections.abc import Iterator

from ...contract.suite import Cost
from ..sysbench import costs as mysql
from .sizing import ORDER_BYTES, Scale

SEED_SECONDS = 12
COPY_SECONDS, MOST_COPYING = 4.0, 16  # for a warehouse; page splits let only so many sessions get on at once
SCAN_SECONDS = 0.15  # to find what a sample changed in a warehouse, and as much to read it in
COMPARE_SECONDS = 1.5
UNDONE_ORDERS, MOST_UNDOING = 1500, 32  # a second for each session, with the purge
SAMPLE_WRITES = 6  # times the bytes that stay: redo, and pages twice over, for the sample and for its reset


def costs(scale: Scale, seconds: float) -> Iterator[Cost]:
    drives = mysql.DRIVE_BYTES * max(1, scale.service.details.get("drives", 1))
    subject, sessions = f"{scale.instances[0]['datadir']}/{scale.schema}", min(scale.sessions, scale.cpus, scale.each)
    if missing := _missing(scale):
        written = missing * mysql.LOAD_WRITES * scale.size
        copying = max(missing * scale.each * COPY_SECONDS / min(sessions, MOST_COPYING), written / drives)
        yield Cost("loading", SEED_SECONDS + copying, int(written), "run", subject)
    if any(name.startswith("mysql_") for name in scale.context.point.variant):
        starting = scale.least("innodb_buffer_pool_size") / mysql.STARTED_BYTES
        yield Cost("restarting", mysql.RESTART_BASE * len(scale.instances) + starting, 0, "variant", "mysql")
    scanning = scale.each * SCAN_SECONDS / sessions
    yield Cost("warming", max(scanning * scale.cached / scale.size, scale.cached / drives), 0, "variant", subject)
    orders = scale.orders(seconds)
    undoing = orders / len(scale.instances) / UNDONE_ORDERS / min(sessions, MOST_UNDOING)
    yield Cost("resetting", COMPARE_SECONDS + max(scanning, (scale.size - scale.cached) / drives) + undoing)
    flushed = min(drives / 2, len(scale.instances) * scale.least("innodb_page_size") * mysql.FLUSHED_PAGES)
    dirty = min(scale.cached, orders * ORDER_BYTES * SAMPLE_WRITES)
    yield Cost("settling", mysql.SETTLE_BASE + dirty / flushed, int(orders * ORDER_BYTES * SAMPLE_WRITES))


def _missing(scale: Scale) -> float:
    """The share of the data that is not on the host. A variant of the pool starts without any."""
    if any(name.startswith("storage_pools") for name in scale.context.point.variant):
        return 1
    present: int = sum((it["datasets"] or {}).get(scale.schema, 0) for it in scale.instances)
    return max(0.0, 1 - present / scale.size)
