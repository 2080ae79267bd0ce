"""go-tpc takes a password only as an argument. So it gets an account that lasts for one sample, or for one load."""

from __future__ import annotations

import hashlib
import secrets
from collections.abc import Sequence
from contextlib import suppress

from ..mysql.accounts import METHOD
from ..mysql.client import Client, literal
from ..system.errors import ServiceError
from ..system.state import RUN_DIR

ACCOUNT = "benchlab_tpcc"
PASSWORD_FILE = f"{RUN_DIR}/tpcc-password"
ROW_RIGHTS = "SELECT, INSERT, UPDATE, DELETE"


def new_password() -> str:
    return secrets.token_hex(16)


def admit(client: Client, hosts: Sequence[str], password: str, schema: str, rights: str = ROW_RIGHTS) -> None:
    """MySQL is given only the hash, so none of its logs can hold the password."""
    hashed = hashlib.sha1(hashlib.sha1(password.encode()).digest()).hexdigest().upper()
    only = schema.replace("_", r"\_")
    for user in (f"{ACCOUNT}@{literal(host)}" for host in hosts):
        client.rows(
            f"CREATE USER {user} IDENTIFIED WITH {METHOD} AS '*{hashed}'; GRANT {rights} ON `{only}`.* TO {user}"
        )


def revoke(client: Client) -> None:
    """Also ends the account's sessions, such as those of a go-tpc that has outlived its run."""
    for (host,) in client.rows(f"SELECT host FROM mysql.user WHERE user = '{ACCOUNT}'"):
        client.rows(f"DROP USER {ACCOUNT}@{literal(host)}")
    for (session,) in client.rows(f"SELECT id FROM information_schema.processlist WHERE user = '{ACCOUNT}'"):
        with suppress(ServiceError):  # it has just ended
            client.rows(f"KILL {session}")
