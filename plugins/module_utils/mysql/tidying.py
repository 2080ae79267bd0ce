"""Reset roomy tables in place, at a cost that follows what a sample wrote and not how much data there is.

Under a uniform distribution, sysbench's updates replace random values with others of the same length and
distribution, and each delete is followed by an insert of the same id. An index page that is three quarters full then
neither splits nor merges. So only appended rows have to go, and the count of pages shows that the rest is as it was.
"""

from __future__ import annotations

from collections.abc import Mapping

from .dataset import Dataset
from .layout import slices
from .loading import indexed

TOLERATED_DRIFT = 0.02
SPARE_PAGES = 2  # of each table, for its ends


def remove_appended(data: Dataset) -> list[str]:
    """Give the tables that had rows beyond the loaded ones."""
    query = ";".join(f"SELECT COALESCE(MAX(id), 0) FROM {data.schema}.{name}" for name in data.names)
    ends = {name: int(row[0]) for name, row in zip(data.names, data.client.rows(query))}
    deletes = [
        f"DELETE FROM {data.schema}.{name} WHERE id BETWEEN {first} AND {last}"
        for name, end in ends.items()
        for first, last in slices(end, data.rows + 1)
    ]
    # Without gap locks, the sessions of neighbouring slices do not wait for each other.
    data.client.rows_in_parallel(
        [f"SET transaction_isolation = 'READ-COMMITTED';{it}" for it in deletes], data.sessions
    )
    return [name for name, end in ends.items() if end > data.rows]


def rewind(data: Dataset, names: list[str]) -> None:
    """Once the deleted rows are purged, let the next insert take the first id after the loaded ones."""
    statements = [f"ALTER TABLE {data.schema}.{name} AUTO_INCREMENT = {data.rows + 1}" for name in names]
    data.client.rows_in_parallel(statements, data.sessions)


def drifted(loaded: Mapping[str, int], now: Mapping[str, int], tables: int) -> set[str]:
    """The parts that take other pages than they were loaded with."""
    return {
        part
        for part, pages in loaded.items()
        if abs(now.get(part, 0) - pages) > TOLERATED_DRIFT * pages + SPARE_PAGES * tables
    }


def verify(data: Dataset) -> None:
    """Drop what has drifted, so that it is loaded again. That takes a sample which writes much of the data's size."""
    parts = drifted(data.record["leaf_pages"], data.leaf_pages(), data.tables)
    if "rows" in parts:
        data.drop(data.schema)
        return
    if parts:
        for name in indexed(data):
            data.client.rows(f"ALTER TABLE {data.schema}.{name} DROP INDEX k_{name.removeprefix('sbtest')}")
    data.note(used=False, loaded=not parts)
