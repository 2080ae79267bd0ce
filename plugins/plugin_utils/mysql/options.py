"""Server variables: as users type them, as my.cnf takes them, and as the running server reports them."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Any, Union

from ..core import forms
from ..core.fields import Fields

Value = Union[int, float, str]

PAGE_SIZES = tuple(1024 * size for size in (4, 8, 16, 32, 64))
SHOWN_AS = {"default_time_zone": "time_zone", "memlock": "locked_in_memory"}  # options whose variable has another name

# These say where the data lies and who may reach it, so they are the role's. Each with what to use in its place.
RESERVED = {
    r"datadir|tmpdir|innodb_(data_home_dir|undo_directory|directories|doublewrite_dir)": "mysql_pool",
    r"innodb_log_group_home_dir": "mysql_redo_pool",
    r"innodb_page_size": "mysql_page_size",
    r"(log_)?bin|log_bin_(index|basename)": "mysql_binlog",
    r"port|admin_port|mysqlx(_port)?": "mysql_first_port",
    r"(mysqlx_)?bind_address|admin_address|networking": "lab_address",
    r"basedir|plugin_dir": "mysql_source",
    r"user|socket|pid_file|init_file|initialize(_insecure)?|grant_tables|daemonize|persisted_globals_load": None,
}


def read_settings(fields: Fields) -> dict[str, Value]:
    settings = {}
    for key in (key for key in fields if fields.data[key] is not None):
        name = key.strip().lower().replace("-", "_")
        if not re.fullmatch(r"[a-z][a-z0-9_.]*", name):
            raise fields.error(key, "this is not the name of a server variable.")
        for pattern, variable in RESERVED.items():
            if re.fullmatch(pattern, unprefixed(name)):
                raise fields.error(key, f"the role sets this. {f'Use {variable}' if variable else 'Remove it'}.")
        settings[name] = fields.get(key, forms.size if name.endswith("buffer_pool_size") else _value, "")
    return settings


def unprefixed(name: str) -> str:
    return re.sub(r"^((loose|skip|enable|disable|maximum)_)+", "", name)


def _value(value: Any) -> Value:
    if isinstance(value, bool):
        return "ON" if value else "OFF"
    text = forms.text(value)
    if re.fullmatch(r"\d+", text):
        return int(text)
    return forms.size(text) if re.fullmatch(r"[\d.]+ ?[kmgt](i?b)?", text, re.IGNORECASE) else text


def lines(options: Mapping[str, Value], loose: Collection[str] = ()) -> list[str]:
    """A build that lacks one of the `loose` options starts without it."""

    def line(name: str, value: Value) -> str:
        if name == "log_bin":  # as an option, it takes a file's name
            return "log_bin = binlog" if value == "ON" else "skip_log_bin"
        name = f"loose_{name}" if name in loose else name
        if re.fullmatch(r"[\w.]+", str(value)):
            return f"{name} = {value}"
        escaped = str(value).replace("\\", "\\\\").replace('"', '\\"')
        return f'{name} = "{escaped}"'

    return [line(name, value) for name in sorted(options) for value in str(options[name]).split("\n")]


def same(wanted: Value, shown: str) -> bool:
    """The server shows 1 as ON, 0.5 as 0.500000, and a list in its own order and case."""
    return _canonical(wanted) == _canonical(shown)


def means(name: str, wanted: Value, shown: str) -> bool:
    """Whether the server shows what a line of a my.cnf asks for, in whichever of its own spellings."""
    asked, found = _canonical(re.sub(r"(?i)^utf8(?=_|$)", "utf8mb3", str(wanted))), _canonical(shown)
    if name == "open_files_limit":  # it shows the unit's limit, where that is higher
        return int(shown) >= int(wanted)
    if isinstance(asked, set) and isinstance(found, set) and name in ("sql_mode", "optimizer_switch"):
        return asked - {"default"} <= found  # it adds the modes that one implies, and every other flag
    return asked == found or (isinstance(asked, int) and isinstance(found, set))  # a choice by its number


def _canonical(value: Value) -> float | set[str]:
    word = str(value).strip().lower()
    word = {"on": "1", "true": "1", "off": "0", "false": "0"}.get(word, word)
    with suppress(ValueError):
        return int(word) if word.isdigit() else float(word)
    return {part.strip() for part in word.split(",")}


def risk(name: str, value: Value, redo_apart: bool) -> str | None:
    """What a value gives up on power loss."""
    if name == "innodb_flush_log_at_trx_commit" and not same(1, str(value)):
        return "a power loss takes the last commits"
    if name == "sync_binlog" and not same(1, str(value)):
        return "a power loss takes the last commits from the binary log"
    if name == "innodb_doublewrite" and (same("OFF", str(value)) or same("DETECT_ONLY", str(value))):
        return "a page torn by a power loss cannot be repaired"
    if name == "innodb_flush_method" and str(value).lower() in ("nosync", "littlesync"):
        return "data files are not flushed"
    if name == "innodb_flush_method" and same("O_DIRECT_NO_FSYNC", str(value)) and redo_apart:
        return "with the redo log on another device, a power loss takes what is in the data drives' caches"
    return None
