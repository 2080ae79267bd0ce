"""sysbench's tables in one instance: what is known of them, and how a copy puts them back."""

from __future__ import annotations

import os
import shutil
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..system import state
from ..system.errors import ServiceError
from ..system.probe import Probe
from . import datadir
from .client import Client
from .layout import ROW_BYTES, USER, schema_name, slices, socket_path, space_needed

SUFFIXES = (".ibd", ".cfg")
MOST_COPIES = 16  # at one time


@dataclass(frozen=True)
class Dataset:
    """`sessions` is how many connections may work on it at once."""

    client: Client
    datadir: Path
    tables: int
    rows: int
    roomy: bool
    sessions: int

    @property
    def schema(self) -> str:
        return schema_name(self.tables, self.rows, self.roomy)

    @property
    def names(self) -> list[str]:
        return [f"sbtest{number}" for number in range(1, self.tables + 1)]

    @property
    def _copies(self) -> Path:
        return self.datadir / datadir.COPIES / self.schema

    @property
    def record(self) -> dict[str, Any]:
        """loaded   the rows and the indexes are there, and take `leaf_pages`.
        saved    a copy exists.
        written  the tables must be put back from it.
        used     they must be tidied in place.
        """
        found = state.load(self._copies / "state.json") if (self.datadir / self.schema).is_dir() else None
        return {"loaded": False, "saved": False, "written": False, "used": False, **(found or {})}

    def note(self, **facts: Any) -> None:
        state.save(self._copies / "state.json", {**self.record, **facts})

    def make_room(self, copied: bool) -> None:
        """Drop the other datasets, which can be loaded again, if this one would not fit beside them."""
        sizes = datadir.datasets(Probe(), str(self.datadir))
        needed = space_needed(self.tables * self.rows, copied) - sizes.pop(self.schema, 0)
        for other in sorted(sizes, key=sizes.__getitem__, reverse=True):
            if needed > shutil.disk_usage(self.datadir).free:
                self.drop(other)
        if needed > shutil.disk_usage(self.datadir).free:
            raise ServiceError(f"The data needs {needed >> 20}M more than it has in {self.datadir}, which is too full.")

    def drop(self, schema: str) -> None:
        shutil.rmtree(self.datadir / datadir.COPIES / schema, ignore_errors=True)
        self.client.rows(f"DROP DATABASE IF EXISTS {schema}")

    def leaf_pages(self) -> dict[str, int]:
        """Renew the statistics, and give the size of the rows and of the secondary indexes over all tables."""
        self.client.rows_in_parallel([f"ANALYZE TABLE {self.schema}.{name}" for name in self.names], self.sessions)
        found = self.client.rows(
            "SELECT IF(index_name = 'PRIMARY', 'rows', 'index') AS part, SUM(stat_value) FROM mysql.innodb_index_stats "
            f"WHERE database_name = '{self.schema}' AND stat_name = 'n_leaf_pages' GROUP BY part"
        )
        return {part: int(pages) for part, pages in found}

    def reset(self, writes: bool) -> bool:
        """Put the tables back from their copy. A sample that `writes` always starts from the copy, the first too."""
        if writes and not self.record["saved"]:
            self._each(self._save)
            self.note(saved=True)
        if not (writes or self.record["written"]):
            return False
        self.note(written=True)
        self._each(self._restore)
        self.note(written=writes)
        return True

    def warm(self, buffer_pool: int, anew: bool) -> None:
        """Read as much as the buffer pool holds, unless this server has done so since it started."""
        marker = Path(socket_path(self.client.instance)).with_name("warm")
        if not anew and marker.exists() and marker.read_text() == self.schema:
            return
        self.client.rows("SET GLOBAL innodb_buffer_pool_load_abort = ON")
        scans = [
            f"SELECT COUNT(k) FROM {self.schema}.{name} FORCE INDEX (k_{number}) WHERE k BETWEEN {first} AND {last};"
            f"SELECT MAX(pad) FROM {self.schema}.{name} WHERE id BETWEEN {first} AND {last}"
            for first, last in slices(min(self.rows, buffer_pool // ROW_BYTES // self.tables))
            for number, name in enumerate(self.names, 1)
        ]
        self.client.rows_in_parallel(scans, self.sessions)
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

    def _each(self, work: Callable[[str], object]) -> None:
        with ThreadPoolExecutor(min(MOST_COPIES, 2 * (os.cpu_count() or 1))) as pool:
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
