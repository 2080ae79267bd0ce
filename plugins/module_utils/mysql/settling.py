"""Wait for what writes leave behind in an instance: binary logs, undo to purge and pages to flush."""

from __future__ import annotations

import time
from typing import TypedDict

from .client import Client

INSTALMENT_SECONDS = 60
QUIET_HISTORY = 1000  # transactions; InnoDB shortens the list only now and then
QUIET_PAGES = 1000
HURRIED_CAPACITY = 200_000  # pages a second
METRICS = ("trx_rseg_history_len", "buffer_pool_pages_dirty", "buffer_pool_pages_total")
# An idle server flushes no more than innodb_io_capacity pages a second. The session that raises it also puts it back,
# which it does even if this process is killed.
HURRY = f"""
SET @usual = @@innodb_io_capacity, @most = @@innodb_io_capacity_max;
SET GLOBAL innodb_io_capacity_max = CAST(GREATEST(@most, {HURRIED_CAPACITY}) AS UNSIGNED);
SET GLOBAL innodb_io_capacity = CAST(GREATEST(@usual, {HURRIED_CAPACITY}) AS UNSIGNED);
DO SLEEP(1);
SET GLOBAL innodb_io_capacity = @usual;
SET GLOBAL innodb_io_capacity_max = @most"""


class Backlog(TypedDict):
    unpurged_transactions: int
    dirty_pages: int


def drop_binary_logs(client: Client) -> None:
    if client.value("SELECT @@log_bin") == "1":
        newest = client.rows("FLUSH BINARY LOGS; SHOW BINARY LOGS")[-1][0]
        client.rows(f"PURGE BINARY LOGS TO '{newest}'")


def settle(client: Client) -> tuple[Backlog, bool]:
    """Wait for a while. Give what is left, and whether more waiting is needed and would help."""
    deadline = time.monotonic() + INSTALMENT_SECONDS
    first, quiet = _backlog(client)
    left = first
    while not quiet and time.monotonic() < deadline:
        if left["dirty_pages"] > QUIET_PAGES:
            client.rows(HURRY)
        else:
            time.sleep(0.25)
        left, quiet = _backlog(client)
    return left, not quiet and shrinking(first, left)


def shrinking(before: Backlog, after: Backlog) -> bool:
    """Purge dirties pages, so either may shrink alone. Neither does behind a transaction that was left open."""
    purging = max(QUIET_HISTORY, after["unpurged_transactions"]) < before["unpurged_transactions"]
    return purging or QUIET_PAGES < after["dirty_pages"] < before["dirty_pages"]


def _backlog(client: Client) -> tuple[Backlog, bool]:
    rows = client.rows(f"SELECT name, count FROM information_schema.innodb_metrics WHERE name IN {METRICS}")
    found = {row[0]: row[1] for row in rows}
    history, dirty, pages = (int(found[name]) for name in METRICS)
    quiet = history <= QUIET_HISTORY and dirty <= min(QUIET_PAGES, pages // 50)
    return {"unpurged_transactions": history, "dirty_pages": dirty}, quiet
