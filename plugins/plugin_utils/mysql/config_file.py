"""What a user's my.cnf means for the lab's MySQL: the options that it gets, and those that are set aside."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cache

from ..core import roledata
from ..core.errors import LabError, each
from ..core.plan import Setting
from ..core.user_files import UserFile
from .option_file import VARIABLE, OptionFile, OptionLine
from .options import PAGE_SIZES, Value, same

PREFIX = re.compile(r"(loose|skip|disable|enable|maximum)_")
SUFFIXES = " kmgtpe"
FRACTIONAL = re.compile(r"long_query_time|innodb_(max_dirty_pages_pct.*|segment_reserve_factor)|.*_cost_threshold")
LOG_FILES = {"innodb_log_file_size": 48 * 1024**2, "innodb_log_files_in_group": 2}  # the server's defaults
NEEDED_ON = {
    "autocommit": "sysbench would never commit a statement outside a transaction",
    "innodb_file_per_table": "the data is reset a table's file at a time",
}


@dataclass(frozen=True)
class SetAside:
    name: str
    place: str
    reason: str

    @property
    def setting(self) -> Setting:
        """Nothing is wanted, so neither a lock nor a variant counts it as missing. Its value may be a secret."""
        return Setting(f"config_file.{self.name}", None, None, "unsupported", f"{self.place}: {self.reason}")


@dataclass(frozen=True)
class ConfigFile:
    """An option that MySQL takes several times has its values on a line each."""

    options: Mapping[str, Value] = field(default_factory=dict)
    set_aside: tuple[SetAside, ...] = ()
    files: tuple[UserFile, ...] = ()

    @classmethod
    def read(cls, typed: str, series: str) -> ConfigFile:
        found, groups = OptionFile.read(typed), ("mysqld", "server", f"mysqld-{series}")
        if not any(it.group in groups for it in found.options):
            listed = ", ".join(f"[{it}]" for it in groups)
            raise LabError(f"{VARIABLE}: {typed} has no option in {listed}. Give the server's file, not a client's.")
        options: dict[str, Value] = {}
        aside = [
            SetAside(f"!include {it.name}", it.place, "no such file lies beside the my.cnf") for it in found.missing
        ]

        def take(option: OptionLine) -> None:
            if option.group in groups:
                aside.extend(_take(option, series, options))
            else:
                aside.append(SetAside(f"[{option.group}]", option.place, f"mysqld {series} reads no such group"))

        each(found.options, take)
        first = {it.name: it for it in reversed(aside)}
        return cls(_completed(options), tuple(it for it in aside if first[it.name] is it), tuple(found.files))

    def notes(self) -> list[str]:
        by_reason: dict[str, list[str]] = {}
        for it in self.set_aside:
            by_reason.setdefault(it.reason, []).append(it.name)
        return [f"{VARIABLE} sets aside {', '.join(names)}: {reason}." for reason, names in by_reason.items()]


@cache
def kinds() -> dict[str, str]:
    listed = roledata.load("mysql", "data/options.yml")
    return {name: kind for kind in ("switch", "number", "text") for name in listed[kind].split()}


def why_set_aside(name: str, series: str) -> str | None:
    if name in roledata.load("mysql", "data/options.yml")[series].split():
        return f"MySQL {series} has no such option"
    reasons: dict[str, str] = roledata.load("mysql", "data/set_aside.yml")
    return next((reason for reason, names in reasons.items() if re.fullmatch("|".join(names.split()), name)), None)


def _take(option: OptionLine, series: str, options: dict[str, Value]) -> list[SetAside]:
    """Put an option into `options`, or give it as set aside. Only one that is known to be harmless is put there."""
    typed = option.name.replace("-", "_").removeprefix("loose_")
    prefixes, name = _prefixed(option.name.replace("-", "_"))
    if not re.fullmatch(r"[\w.]+", name):
        raise option.error("this is no option. Write it as name = value, or put # in front of it.")
    reason = why_set_aside(name, series) or why_set_aside(typed, series)
    if reason is None and name not in kinds():
        if "loose" not in prefixes:
            way_out = "Correct or remove it. If your build has it, move it to mysql_settings."
            guess = "".join(f' Did you mean "{it}"?' for it in get_close_matches(name.lower(), kinds(), 1, 0.8))
            raise option.error(f'"{option.name}" is not an option of MySQL {series}.{guess} {way_out}')
        reason = f"MySQL {series} has no such option"
    if reason is None and "maximum" in prefixes:
        reason = "such an option only limits what a session may set"
    if reason:
        return [SetAside(typed, option.place, reason)]
    value = _value(option, name, prefixes[-1] if prefixes else "")
    if reason := _hindrance(name, value):
        options.pop(name, None)
        return [SetAside(name, option.place, reason)]
    if name == "skip_host_cache":
        name, value = "host_cache_size", 0
    options[name] = _merged(name, options.get(name), value)
    named = name == "log_bin" and value == "ON" and option.value
    return [SetAside("log_bin_basename", option.place, why_set_aside("log_bin_index", series) or "")] if named else []


def _prefixed(name: str) -> tuple[list[str], str]:
    """Prefixes come off until an option is left. Some options' own names begin like one."""
    prefixes = []
    while name not in kinds() and (prefix := PREFIX.match(name)):
        prefixes.append(prefix[1])
        name = name[prefix.end() :]
    return prefixes, name


def _value(option: OptionLine, name: str, prefix: str) -> Value:
    kind, text = kinds()[name], option.value
    if prefix in ("skip", "disable", "enable"):
        on = (prefix == "enable") != (text == "0")
        return int(on) if kind == "number" else "ON" if on else "OFF"
    if name == "log_bin":  # whatever follows is a file's name, even OFF
        return "ON"
    if kind == "number":
        return _number(option, name)
    if text is None:
        return "DEFAULT" if name == "myisam_recover_options" else "ON"
    if re.search(r"[\x00-\x1f]", text):
        raise option.error(f"the value of {name} holds a control character. Write a backslash as \\\\.")
    return text


def _number(option: OptionLine, name: str) -> Value:
    """MySQL reads one letter after the digits and no further, so 16GB is 16G, and 1.5G is an error."""
    text = option.value or ""
    if FRACTIONAL.fullmatch(name) and re.fullmatch(r"\d*\.\d*", text) and text != ".":
        return text
    found = re.fullmatch(r"([+-]?[0-9]+)(?:([kmgtpe]).*)?", text, re.IGNORECASE)
    if not found:
        raise option.error(f"MySQL cannot read the value of {name}. Write a whole number, such as 500 or 1536M.")
    number: int = int(found[1]) * 1024 ** SUFFIXES.index((found[2] or " ").lower())
    if name == "innodb_page_size" and number not in PAGE_SIZES:
        raise option.error(f"{number} is not a page size of InnoDB. Choose from: 4k, 8k, 16k, 32k, 64k.")
    return number


def _hindrance(name: str, value: Value) -> str | None:
    if name == "default_time_zone" and not re.fullmatch(r"[+-]\d+:\d+|system", str(value), re.IGNORECASE):
        return "the lab's server has no tables of time zones, and takes only an offset such as +01:00"
    return NEEDED_ON[name] if name in NEEDED_ON and not same("ON", str(value)) else None


def _merged(name: str, earlier: Value | None, value: Value) -> Value:
    """The last value wins, except where each adds to those before it."""
    if earlier is not None and name == "performance_schema_instrument":
        return f"{earlier}\n{value}"
    if earlier is not None and name == "optimizer_switch" and "default" not in str(value).split(","):
        return ",".join({flag.partition("=")[0]: flag for flag in f"{earlier},{value}".split(",")}.values())
    return value


def _completed(options: dict[str, Value]) -> dict[str, Value]:
    """What MySQL works out from several options, and the role has to know beforehand."""
    if options.keys() & LOG_FILES and not same("ON", str(options.get("innodb_dedicated_server"))):
        size, count = (int(options.get(name, default)) for name, default in LOG_FILES.items())
        options.setdefault("innodb_redo_log_capacity", size * count)
    if options.keys() >= {"innodb_io_capacity", "innodb_io_capacity_max"}:
        options["innodb_io_capacity"] = min(int(options["innodb_io_capacity"]), int(options["innodb_io_capacity_max"]))
    return options
