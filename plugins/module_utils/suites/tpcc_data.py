"""TPC-C's warehouses in one instance: loaded and reset in instalments, of which any may be interrupted."""

from __future__ import annotations

import random
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ..mysql.client import Client
from ..mysql.dataset import Dataset
from ..mysql.layout import ROW_BYTES, SCHEMA_PREFIX, socket_path
from ..services.units import PATIENCE
from ..system.errors import ServiceError
from ..system.probe import Probe, last_lines
from . import tpcc_login as login
from . import tpcc_sql as sql

WAREHOUSE_BYTES = 86 << 20  # on disk, with the indexes
SPARE_WAREHOUSES = 2  # room for the seed and the items
INSTALMENT_SECONDS = 60
MOST_COMPARED = 8  # warehouses, before a sample


def schema_name(warehouses: int) -> str:
    return f"{SCHEMA_PREFIX}tpcc_{warehouses}"


def room_as_rows(warehouses: int) -> int:
    """Room on MySQL's pool is counted in sysbench's rows."""
    return (warehouses + SPARE_WAREHOUSES) * WAREHOUSE_BYTES // ROW_BYTES


class Warehouses(Dataset):
    """Beside `loaded`, its record has the seed's `checksums` and the warehouses that are `unreset`."""

    @classmethod
    def of(cls, client: Client, datadir: Path, count: int, sessions: int) -> Warehouses:
        return cls(client, datadir, tables=count, rows=room_as_rows(count) // count, roomy=False, sessions=sessions)

    @property
    def numbers(self) -> list[int]:
        return list(range(1, self.tables + 1))

    @property
    def schema(self) -> str:
        return schema_name(len(self.numbers))

    @property
    def names(self) -> list[str]:
        return [*sql.TABLES, "item"]

    def ask(self, statements: str) -> list[list[str]]:
        return self.client.rows(f"USE {self.schema};{statements}")

    def leaf_pages(self) -> dict[str, int]:
        """Renew the statistics, and give the size of each table with its indexes."""
        self.client.rows_in_parallel([f"ANALYZE TABLE {self.schema}.{name}" for name in self.names], self.sessions)
        found = self.client.rows(
            "SELECT table_name, SUM(stat_value) FROM mysql.innodb_index_stats "
            f"WHERE database_name = '{self.schema}' AND stat_name = 'n_leaf_pages' GROUP BY table_name"
        )
        return {table: int(pages) for table, pages in found if table in self.names}

    def columns(self) -> sql.Columns:
        """Without the key that sql_generate_invisible_primary_key adds."""
        shown = {
            table: self.ask(f"SHOW COLUMNS FROM {table} WHERE Extra NOT LIKE '%INVISIBLE%'") for table in sql.TABLES
        }
        return {table: [row[0] for row in rows] for table, rows in shown.items()}


def load(data: Warehouses, address: str, port: int) -> int:
    """Load for a while, and give the number of warehouses that are there."""
    if data.record["loaded"]:
        return len(data.numbers)
    data.make_room(copied=False)
    if "checksums" not in data.record:
        _seed(data, address, port)
    present, columns = {int(row[0]) for row in data.ask("SELECT w_id FROM warehouse")}, data.columns()
    missing = _instalment(data, lambda it: sql.copy(columns, it), [it for it in data.numbers if it not in present])
    if not missing:
        if tables := altered(data):
            data.drop(data.schema)
            raise ServiceError(f"Just after loading, {data.schema} had wrong rows in {', '.join(tables)}. See dmesg.")
        data.note(loaded=True, leaf_pages=data.leaf_pages())
    return len(data.numbers) - len(missing)


def reset(data: Warehouses) -> int:
    """Undo the last sample for a while, and give the number of warehouses that are left."""
    left = data.record.get("unreset", [])
    if left:
        left = _instalment(data, sql.reset, left)
        data.note(unreset=left)
    return len(left)


def altered(data: Warehouses) -> list[str]:
    """The tables that differ from the seed: in any warehouse or district, or in any row of a few warehouses."""
    columns, expected, count = data.columns(), data.record["checksums"], len(data.numbers)
    whole = data.ask(";".join(sql.checksum(columns, it, it) for it in ("warehouse", "district")))
    chosen = random.sample(data.numbers, min(count, data.sessions, MOST_COMPARED))
    queries = [f"USE {data.schema};{sql.checksum(columns, it, it, number)}" for it in sql.TABLES for number in chosen]
    parts = data.client.rows_in_parallel(queries, data.sessions)
    differing = {table for table, found in whole if int(found) != count * expected[table]}
    return sorted(differing | {table for table, found in parts if int(found) != expected[table]})


def warm(data: Warehouses, buffer_pool: int) -> None:
    """Read as much as the buffer pool holds, unless these are the last data that the server has read so."""
    marker = Path(socket_path(data.client.instance)).with_name("warm")
    if marker.exists() and marker.read_text() == data.schema:
        return
    data.client.rows("SET GLOBAL innodb_buffer_pool_load_abort = ON")
    scans = [*map(sql.scan, data.numbers[: buffer_pool // WAREHOUSE_BYTES]), "SELECT MAX(i_data) FROM item"]
    data.client.rows_in_parallel([f"USE {data.schema};{it}" for it in scans], data.sessions)
    marker.write_text(data.schema)


def _instalment(data: Warehouses, statements: Callable[[int], str], warehouses: Sequence[int]) -> list[int]:
    """Begin no warehouse after the deadline, and give those that are left."""
    deadline = time.monotonic() + INSTALMENT_SECONDS

    def is_left(warehouse: int) -> bool:
        if time.monotonic() > deadline:
            return True
        data.ask(statements(warehouse))
        return False

    with ThreadPoolExecutor(data.sessions) as pool:
        return [warehouse for warehouse, left in zip(warehouses, pool.map(is_left, warehouses)) if left]


def _seed(data: Warehouses, address: str, port: int) -> None:
    """go-tpc cannot go on with a load that was cut short, so it generates one warehouse, which is then copied."""
    data.drop(data.schema)
    data.client.rows(f"CREATE DATABASE {data.schema}")
    password = login.new_password()
    argv = [  # it prints why an insert failed only when it tries again
        *("go-tpc", "tpcc", "prepare", "--warehouses=1", "--no-check", "--retry-count=1", "--retry-interval=0s"),
        *(f"--host={address}", f"--port={port}", f"--db={data.schema}", f"--user={login.ACCOUNT}"),
        *(f"--password={password}", f"--threads={min(data.sessions, len(sql.DISTRICTS))}"),
    ]
    try:
        login.admit(data.client, [address], password, data.schema, "CREATE, INSERT")
        done = Probe().run(argv, 4 * PATIENCE)
    finally:
        login.revoke(data.client)
    if done.rc != 0 or not _is_populated(data):  # it exits with 0 after a failed insert
        complaints = [it for it in (done.stdout + done.stderr).splitlines() if "err" in it.lower()]
        said = complaints[0] if complaints else last_lines(done.stdout + done.stderr, 2)
        raise ServiceError(f"go-tpc could not load {data.schema}: {said[:400]}")
    data.ask(sql.set_seed_aside())
    columns = data.columns()
    sums = data.ask(";".join(sql.checksum(columns, it, f"seed_{it}") for it in sql.TABLES))
    data.note(checksums={table: int(found) for table, found in sums})


def _is_populated(data: Warehouses) -> bool:
    if not set(data.names) <= {row[0] for row in data.ask("SHOW TABLES")}:
        return False
    counts = data.ask(";".join(f"SELECT '{it}', COUNT(*) FROM {it}" for it in data.names))
    lines = data.ask("SELECT COALESCE(SUM(o_ol_cnt), 0) FROM orders")[0][0]
    return {table: int(count) for table, count in counts} == {**sql.ROWS, "order_line": int(lines)}
