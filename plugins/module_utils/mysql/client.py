"""Administer an instance as root over its socket. Statements go through standard input, never a command line."""

from __future__ import annotations

import re
import subprocess
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO, cast

from ..services.units import PATIENCE
from ..system.errors import ServiceError
from ..system.probe import Probe, last_lines
from .layout import socket_path

# Whatever limits the user's configuration sets, a scan may take hours, and a session may idle while it holds a lock.
SESSION = (
    "SET sql_log_bin = 0, sql_mode = '', autocommit = 1, max_execution_time = 0, sql_big_selects = 1, "
    "wait_timeout = 604800;\n"
)


def literal(text: str) -> str:
    return "'" + text.replace("\\", "\\\\").replace("'", "''") + "'"


@dataclass(frozen=True)
class Client:
    program: str
    instance: str

    @property
    def _argv(self) -> list[str]:
        options = ["--no-defaults", "--batch", "--raw", "--skip-column-names", "--unbuffered", "--user=root"]
        return [self.program, *options, f"--socket={socket_path(self.instance)}"]

    def rows(self, statements: str, timeout: float = 24 * PATIENCE) -> list[list[str]]:
        """Run statements outside the binary log, and give the rows of all of them."""
        done = Probe().run(self._argv, timeout, f"{SESSION}{statements};")
        if done.rc != 0:
            raise ServiceError(f"{self.instance}: {last_lines(done.stderr, 2)}")
        return [line.split("\t") for line in done.stdout.splitlines()]

    @contextmanager
    def holding(self, statement: str) -> Iterator[None]:
        """Keep a session open after a statement, and with it the statement's locks."""
        pipe = subprocess.PIPE
        with subprocess.Popen(self._argv, stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT, text=True) as session:
            questions, answers = cast(tuple[IO[str], IO[str]], (session.stdin, session.stdout))
            questions.write(f"{SESSION}{statement}; SELECT 'held';\n")
            questions.flush()
            answer = answers.readline().strip()
            if answer != "held":
                raise ServiceError(f"{self.instance}: {answer}")
            yield

    def rows_in_parallel(self, statements: Sequence[str], sessions: int) -> list[list[str]]:
        """Deal statements out to so many sessions, and give the rows of all of them in no particular order."""
        hands = [";\n".join(statements[first::sessions]) for first in range(min(sessions, len(statements)))]
        with ThreadPoolExecutor(max(1, len(hands))) as pool:
            return [row for rows in pool.map(self.rows, hands) for row in rows]

    def value(self, query: str) -> str:
        return self.rows(query)[0][0]

    def made_otherwise(self, schema: str) -> bool:
        """Whether a schema, and so its tables, has another character set or collation than a new one would get."""
        where = f"schema_name = {literal(schema)} AND default_collation_name != @@GLOBAL.collation_server"
        return bool(self.rows(f"SELECT 1 FROM information_schema.schemata WHERE {where}"))

    def answers(self) -> bool:
        """A refusal is an answer too. Errors from 2000 to 2999 are the client's own, such as no connection."""
        done = Probe().run(self._argv, 60, "DO 0;")
        return done.rc == 0 or bool(re.match(r"ERROR [13]\d{3}", done.stderr))
