"""sysbench's tables in one instance: loaded once, and put back from a copy before each sample that follows a write."""

from __future__ import annotations

import os
import re
import shutil
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypedDict

from ..services.units import PATIENCE
from ..system import state
from ..system.errors import ServiceError
from ..system.probe import Probe, last_lines
from . import datadir
from .client import Client
from .layout import ROW_BYTES, USER, schema_name, socket_path, space_needed

INSTALMENT_SECONDS = 15
SETTLE_SECONDS = 120
SUFFIXES = (".ibd", ".cfg")
FAILURE = re.compile(r"FATAL: (?!error 1156|unable to connect)")  # the script tries such a login again


class Backlog(TypedDict):
    unpurged_transactions: int
    dirty_pages: int


@dataclass(frozen=True)
class Dataset:
    client: Client
    datadir: Path
    tables: int
    rows: int

    @property
    def schema(self) -> str:
        return schema_name(self.tables, self.rows)

    @property
    def names(self) -> list[str]:
        return [f"sbtest{number}" for number in range(1, self.tables + 1)]

    @property
    def _copies(self) -> Path:
        return self.datadir / datadir.COPIES / self.schema

    @property
    def record(self) -> dict[str, Any]:
        """`loaded`, `saved` (a copy of the fresh tables exists) and `written` (they may differ from it)."""
        found = state.load(self._copies / "state.json") if (self.datadir / self.schema).is_dir() else None
        return {"loaded": False, "saved": False, "written": False, **(found or {})}

    def _note(self, **facts: bool) -> None:
        state.save(self._copies / "state.json", {**self.record, **facts})

    def make_room(self, writes: bool) -> None:
        """Drop the other datasets, which can be loaded again, if this one would not fit beside them."""
        sizes = datadir.datasets(Probe(), str(self.datadir))
        needed = space_needed(self.tables * self.rows, writes) - sizes.pop(self.schema, 0)
        for other in sorted(sizes, key=sizes.__getitem__, reverse=True):
            if needed > shutil.disk_usage(self.datadir).free:
                self._drop(other)
        if needed > shutil.disk_usage(self.datadir).free:
            raise ServiceError(f"The data needs {needed >> 20}M more than it has in {self.datadir}, which is too full.")

    def fill(self, script: str, threads: int) -> float:
        """Load for a while. Give the share that is done; 1 only once every table has its index."""
        if self.record["loaded"]:
            return 1
        if not (self.datadir / self.schema).is_dir():
            self._drop(self.schema)
            self.client.rows(f"CREATE DATABASE {self.schema}")
        with tempfile.NamedTemporaryFile("w", encoding="utf-8", suffix=".lua") as file:
            file.write(script)
            file.flush()
            login = [
                f"--mysql-socket={socket_path(self.client.instance)}",
                "--mysql-user=root",
                f"--mysql-db={self.schema}",
            ]
            shape = [f"--tables={self.tables}", f"--table-size={self.rows}", f"--threads={min(threads, self.tables)}"]
            argv = ["sysbench", file.name, "--db-driver=mysql", *login, *shape, f"--time={INSTALMENT_SECONDS}", "fill"]
            done = Probe().run(argv, 24 * PATIENCE)
        if done.rc != 0 or FAILURE.search(done.stdout):  # a failed thread leaves the exit code alone
            raise ServiceError(
                f"sysbench could not load {self.schema}: {last_lines(done.stdout + done.stderr, 3)[:400]}"
            )
        counts = [f"SELECT COALESCE(MAX(id), 0) FROM {self.schema}.{name}" for name in self.names]
        share = sum(int(row[0]) for row in self.client.rows(";".join(counts))) / (self.tables * self.rows)
        if share == 1:
            self._each(lambda name: self.client.rows(f"ANALYZE TABLE {self.schema}.{name}"))
            self._note(loaded=True)
        return share

    def reset(self, writes: bool) -> bool:
        """Bring the tables to their loaded state. A sample that writes always starts from the copy, the first too."""
        if writes and not self.record["saved"]:
            self._each(self._save)
            self._note(saved=True)
        if not (writes or self.record["written"]):
            return False
        self._note(written=True)
        self._each(self._restore)
        self._note(written=writes)
        return True

    def warm(self, buffer_pool: int, anew: bool) -> None:
        """Read as much as the buffer pool holds, unless this server has done so since it started."""
        marker = Path(socket_path(self.client.instance)).with_name("warm")
        if not anew and marker.exists() and marker.read_text() == self.schema:
            return
        last = min(self.rows, buffer_pool // ROW_BYTES // self.tables)
        self.client.rows("SET GLOBAL innodb_buffer_pool_load_abort = ON")
        scans = "SELECT COUNT(k) FROM {0} FORCE INDEX (k_{1}) WHERE k <= {2}; SELECT MAX(pad) FROM {0} WHERE id <= {2}"
        self._each(lambda name: self.client.rows(scans.format(f"{self.schema}.{name}", name[len("sbtest") :], last)))
        marker.write_text(self.schema)

    def _save(self, name: str) -> None:
        with self.client.holding(f"FLUSH TABLES {self.schema}.{name} FOR EXPORT"):
            for suffix in SUFFIXES:
                # Under another ending, or InnoDB would find two files for one tablespace at its next start.
                _copy(self.datadir / self.schema / f"{name}{suffix}", self._copies / f"{name}{suffix}.saved")

    def _restore(self, name: str) -> None:
        self.client.rows(f"ALTER TABLE {self.schema}.{name} DISCARD TABLESPACE")
        for suffix in SUFFIXES:
            _copy(self._copies / f"{name}{suffix}.saved", self.datadir / self.schema / f"{name}{suffix}")
        self.client.rows(f"ALTER TABLE {self.schema}.{name} IMPORT TABLESPACE; ANALYZE TABLE {self.schema}.{name}")
        (self.datadir / self.schema / f"{name}.cfg").unlink(missing_ok=True)

    def _drop(self, schema: str) -> None:
        shutil.rmtree(self.datadir / datadir.COPIES / schema, ignore_errors=True)
        self.client.rows(f"DROP DATABASE IF EXISTS {schema}")

    def _each(self, work: Callable[[str], object]) -> None:
        with ThreadPoolExecutor(min(16, 2 * (os.cpu_count() or 1))) as pool:
            list(pool.map(work, self.names))


def _copy(source: Path, target: Path) -> None:
    """A real copy, on disk before the sample starts: shared extents would make the first write to each one slower."""
    with source.open("rb") as reader, target.open("wb") as writer:
        shutil.copyfileobj(reader, writer, 4 << 20)
        writer.flush()
        os.fsync(writer.fileno())
        for stream in (reader, writer):
            os.posix_fadvise(stream.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    shutil.chown(target, USER, USER)


def drop_binary_logs(client: Client) -> None:
    if client.value("SELECT @@log_bin") == "1":
        newest = client.rows("FLUSH BINARY LOGS; SHOW BINARY LOGS")[-1][0]
        client.rows(f"PURGE BINARY LOGS TO '{newest}'")


def settle(client: Client) -> Backlog:
    """Wait until the last sample's undo is purged and its pages are flushed. Give what is left of either."""
    names = ("trx_rseg_history_len", "buffer_pool_pages_dirty", "buffer_pool_pages_total")
    deadline = time.monotonic() + SETTLE_SECONDS
    while True:
        rows = client.rows(f"SELECT name, count FROM information_schema.innodb_metrics WHERE name IN {names}")
        found = {row[0]: row[1] for row in rows}
        history, dirty, pages = (int(found[name]) for name in names)
        if (history <= 1000 and dirty <= pages // 50) or time.monotonic() > deadline:
            return {"unpurged_transactions": history, "dirty_pages": dirty}
        time.sleep(0.25)
