"""The benchmark's account. Its password stays in one root-only file; MySQL is given only the hash."""

from __future__ import annotations

import hashlib
import json
import re
import secrets
from pathlib import Path
from typing import Any

from ..system.errors import ServiceError
from ..system.files import write_atomically
from ..system.probe import Probe
from .client import Client, literal
from .layout import ACCOUNT, PASSWORD_FILE, SCHEMA_PREFIX
from .model import Accounts

# The one method that every distribution's sysbench can use without TLS, which would otherwise differ between them.
METHOD = "mysql_native_password"
SCHEMAS = SCHEMA_PREFIX.replace("_", r"\_") + "%"
QUERY = f"""
SELECT JSON_ARRAYAGG(JSON_OBJECT(
    'user', user, 'host', host, 'method', plugin, 'hash', authentication_string, 'locked', account_locked = 'Y',
    'granted', (SELECT COUNT(*) FROM mysql.db d WHERE d.user = u.user AND d.host = u.host AND d.db = {literal(SCHEMAS)})
)) FROM (
    SELECT user, host, plugin, account_locked,
        IF(plugin = '{METHOD}' OR authentication_string = '', authentication_string, '?') AS authentication_string
    FROM mysql.user
) u"""


def password_hash(probe: Probe) -> str | None:
    """None if the file is absent, or holds no password that sysbench would read as it is."""
    found = re.search(r"^mysql-password=([A-Za-z0-9_.+-]{12,})$", probe.read(PASSWORD_FILE) or "", re.MULTILINE)
    return hashed(found[1]) if found else None


def hashed(password: str) -> str:
    return "*" + hashlib.sha1(hashlib.sha1(password.encode()).digest()).hexdigest().upper()


def summarise(rows: list[dict[str, Any]], expected_hash: str | None) -> Accounts:
    """What planners may know of the rows of QUERY."""
    ours = [row for row in rows if row["user"] == ACCOUNT]
    unguarded = [row for row in rows if not row["user"] or (not row["hash"] and row["method"] != "auth_socket")]
    return {
        "hosts": sorted(row["host"] for row in ours),
        "working": sorted(
            it["host"] for it in ours if it["hash"] == expected_hash and it["granted"] and not it["locked"]
        ),
        "open": sorted([row["user"], row["host"]] for row in unguarded if not row["locked"] and row not in ours),
        "root": next((row["method"] for row in rows if (row["user"], row["host"]) == ("root", "localhost")), None),
    }


def converge(client: Client, hosts: list[str]) -> None:
    """Admit the account from `hosts` alone, and lock every account that needs no password."""
    stored = _ensure_password()
    seen = summarise(json.loads(client.value(QUERY)), stored)
    statements = [f"ALTER USER {literal(user)}@{literal(host)} ACCOUNT LOCK" for user, host in seen["open"]]
    statements += [
        f"DROP USER {ACCOUNT}@{literal(it)}" for it in seen["hosts"] if it not in hosts or it not in seen["working"]
    ]
    for host in sorted(set(hosts) - set(seen["working"])):
        statements += [
            f"CREATE USER {ACCOUNT}@{literal(host)} IDENTIFIED WITH {METHOD} AS '{stored}'",
            f"GRANT SELECT, INSERT, UPDATE, DELETE ON `{SCHEMAS}`.* TO {ACCOUNT}@{literal(host)}",
        ]
    if statements:
        client.rows(";\n".join(statements))


def _ensure_password() -> str:
    path = Path(PASSWORD_FILE)
    if not path.exists():
        write_atomically(path, f"mysql-password={secrets.token_hex(16)}\n", 0o600)
    path.chmod(0o600)
    stored = password_hash(Probe())
    if stored is None:
        raise ServiceError(
            f"{path} must hold the line mysql-password=PASSWORD, with 12 or more letters, digits or _.+- "
            "Delete the file to have a password generated."
        )
    return stored
