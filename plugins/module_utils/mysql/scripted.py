"""The data of a user's sysbench script in one instance: made by its `prepare`, in a schema that only it works on."""

from __future__ import annotations

import grp
import re
import secrets
import shutil
import tempfile
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..system import state
from ..system.errors import ServiceError
from ..system.probe import Probe, last_lines
from . import accounts, datadir
from .client import Client, literal
from .layout import ACCOUNT, USER, socket_path
from .settling import drop_binary_logs

LOADER_NAME = f"{ACCOUNT}_script"
LOADER = f"{LOADER_NAME}@localhost"
LOOK_EVERY = 5  # seconds
SPARE_SHARE, MOST_SPARE = 0.05, 16 << 30  # of the pool, below which a load is stopped; MySQL would wait for ever
CHANGES = re.compile(r"Com_(insert|replace|update|delete|load|truncate|(create|alter|drop|rename)_(table|index)).*")


@dataclass(frozen=True)
class ScriptData:
    """`argv` runs the script among its `files`, and lacks only the login and the command."""

    client: Client
    datadir: Path
    schema: str
    files: Mapping[str, str]
    argv: Sequence[str]

    @property
    def _state(self) -> Path:
        return self.datadir / datadir.COPIES / self.schema / "state.json"

    @property
    def _pattern(self) -> str:
        return self.schema.replace("_", "\\_")

    @property
    def record(self) -> dict[str, Any]:
        """stage    `announced` before the load, and `loaded` after it.
        changes  the server's count of writes when a sample began, until that is known to have made none.
        sampled  a sample has begun on it.
        """
        found = state.load(self._state) if (self.datadir / self.schema).is_dir() else None
        return {"stage": None, "changes": None, **(found or {})}

    def note(self, **facts: Any) -> None:
        state.save(self._state, {**self.record, **facts})

    def start_anew(self) -> None:
        self.remove()
        self.client.rows(f"CREATE DATABASE {self.schema}")
        self.note(stage="announced")

    def load(self) -> None:
        self.note(stage=None)
        with self._within_the_pool():
            self._command("prepare")
        self.client.rows(";".join(["DO 0", *(f"ANALYZE TABLE {name}" for name in self._tables())]))
        drop_binary_logs(self.client)
        self.note(stage="loaded")

    def remove(self) -> None:
        """The schema goes whatever the script's `cleanup` leaves in it, and also if that fails."""
        self.stop()
        if self.record["stage"] == "loaded":
            self.note(stage=None)
            with suppress(ServiceError):
                self._command("cleanup")
        self._drop(self.schema)
        for user, host in self.client.rows(f"SELECT user, host FROM mysql.db WHERE db = {literal(self._pattern)}"):
            self.client.rows(f"REVOKE ALL ON `{self._pattern}`.* FROM {literal(user)}@{literal(host)}")

    def stop(self) -> None:
        """End what the script has running in the server, which would outlast its client."""
        query = f"SELECT id FROM information_schema.processlist WHERE user = '{LOADER_NAME}'"
        self.client.rows(f"ALTER USER IF EXISTS {LOADER} ACCOUNT LOCK")
        for (session,) in self.client.rows(query):
            with suppress(ServiceError):  # it has just ended
                self.client.rows(f"KILL {session}")

    def admit_clients(self) -> None:
        hosts = self.client.rows(f"SELECT host FROM mysql.user WHERE user = '{ACCOUNT}'")
        self.client.rows(";".join(self._grant(f"{ACCOUNT}@{literal(host)}") for (host,) in hosts))

    def warm(self, buffer_pool: int, sessions: int) -> None:
        """Read every row if they fit, unless this server has done so since it started or worked on other data."""
        marker = Path(socket_path(self.client.instance)).with_name("warm")
        fits = datadir.datasets(Probe(), str(self.datadir))[self.schema] <= buffer_pool
        if fits and not (marker.exists() and marker.read_text() == self.schema):
            self.client.rows_in_parallel([f"CHECKSUM TABLE {name}" for name in self._tables()], sessions)
        marker.write_text(self.schema)

    def changes(self) -> list[int]:
        """The server's process, and how many statements it has run that write, in stored programs too."""
        counts = self.client.rows("SHOW GLOBAL STATUS LIKE 'Com%'")
        pid = Probe().number(f"/run/{self.client.instance}/pid") or 0
        return [pid, sum(int(count) for name, count in counts if CHANGES.fullmatch(name))]

    def _tables(self) -> list[str]:
        where = f"table_schema = '{self.schema}' AND table_type = 'BASE TABLE'"
        names = self.client.rows(f"SELECT REPLACE(table_name, '`', '``') FROM information_schema.tables WHERE {where}")
        return [f"{self.schema}.`{name}`" for (name,) in names]

    def _grant(self, account: str) -> str:
        return f"GRANT ALL ON `{self._pattern}`.* TO {account}"

    def _drop(self, schema: str) -> None:
        shutil.rmtree(self.datadir / datadir.COPIES / schema, ignore_errors=True)
        self.client.rows(f"DROP DATABASE IF EXISTS {schema}")

    def _command(self, command: str) -> None:
        """The account has a password for this one command. It stays, locked, as the definer of what the script made."""
        password = secrets.token_hex(16)
        login = f"IDENTIFIED WITH {accounts.METHOD} AS '{accounts.hashed(password)}' ACCOUNT UNLOCK"
        self.client.rows(f"CREATE USER IF NOT EXISTS {LOADER} {login}; ALTER USER {LOADER} {login}")
        self.client.rows(self._grant(LOADER))
        with tempfile.TemporaryDirectory(dir=state.RUN_DIR) as name:
            for file, text in {**self.files, "login.cnf": f"mysql-password={password}\n"}.items():
                Path(name, file).parent.mkdir(parents=True, exist_ok=True)
                Path(name, file).write_text(text, encoding="utf-8")
            probe = Probe(cwd=Path(name), settings={"BENCHLAB_GROUP": str(grp.getgrnam(USER).gr_gid)})
            socket = f"--mysql-socket={socket_path(self.client.instance)}"
            try:
                done = probe.run([*self.argv, socket, f"--mysql-user={LOADER_NAME}", command], timeout=None)
            finally:
                self.stop()
        fatal = list(dict.fromkeys(re.findall(r"FATAL: (.*)", done.stdout)))  # a failed thread leaves the exit code
        if (done.rc != 0 or fatal) and f"does not implement the '{command}' command" not in done.stderr:
            said = " ".join(line[:300] for line in fatal[:2]) or last_lines(done.stderr or done.stdout, 3)[:600]
            raise ServiceError(f"The script's {command} failed: {said}")

    @contextmanager
    def _within_the_pool(self) -> Iterator[None]:
        """Nobody knows how much the script will load, so the free space is watched meanwhile."""
        over, full = threading.Event(), threading.Event()

        def watch() -> None:
            while not over.wait(LOOK_EVERY):
                with suppress(ServiceError):  # the script's own statements then fail too
                    if not self._has_room():
                        full.set()
                        self.stop()

        watcher = threading.Thread(target=watch, daemon=True)
        watcher.start()
        try:
            yield
        finally:
            over.set()
            watcher.join()
            if full.is_set():
                self._drop(self.schema)
                drop_binary_logs(self.client)
                raise ServiceError(
                    f"The script's prepare nearly filled {self.datadir} and was stopped. "
                    "Have it load less, or choose another mysql_pool."
                )

    def _has_room(self) -> bool:
        """The binary logs make way, and then the other datasets, which can be loaded again."""

        def enough() -> bool:
            usage = shutil.disk_usage(self.datadir)
            return usage.free > min(SPARE_SHARE * usage.total, MOST_SPARE)

        drop_binary_logs(self.client)
        sizes = datadir.datasets(Probe(), str(self.datadir))
        for other in sorted(sizes.keys() - {self.schema}, key=sizes.__getitem__, reverse=True):
            if not enough():
                self._drop(other)
        return enough()
