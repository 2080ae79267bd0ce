"""Where the parts of the benchmark's MySQL live. An instance is known by its unit's name, without `.service`."""

from __future__ import annotations

NAME = "benchlab-mysql"
USER = "benchlab-mysql"
ETC = "/etc/benchlab/mysql"
BUILDS = "/opt/benchlab/mysql"
START_SCRIPT = f"{ETC}/start.sql"
PASSWORD_FILE = f"{ETC}/sysbench.cnf"
ACCOUNT = "benchlab"
SCHEMA_PREFIX = "benchlab_"
SCRIPT_PREFIX = "benchlabscript_"  # of a user's script. The narrower grant on SCHEMA_PREFIX would hide its own
ROOMY = "_roomy"  # ends the name of a schema whose secondary indexes have room for writes
ROW_BYTES = 240  # of sysbench's tables on disk, with the secondary index
SLICE_ROWS = 250_000


def config_path(name: str) -> str:
    return f"{ETC}/{name}.cnf"


def socket_path(name: str) -> str:
    return f"/run/{name}/mysql.sock"


def schema_name(tables: int, rows: int, roomy: bool) -> str:
    return f"{SCHEMA_PREFIX}{tables}x{rows}{ROOMY if roomy else ''}"


def space_needed(rows: int, copied: bool) -> int:
    """Bytes for so many rows, with a quarter more for building the index, and for a copy to start over from."""
    return rows * ROW_BYTES * (9 if copied else 5) // 4


def slices(last: int, first: int = 1) -> list[tuple[int, int]]:
    """The first and the last id of each stretch of a table that one connection loads, reads or deletes."""
    return [(start, min(start + SLICE_ROWS - 1, last)) for start in range(first, last + 1, SLICE_ROWS)]
