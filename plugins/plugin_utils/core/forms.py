"""Read values in the forms that people type them.

A form takes what YAML, an INI inventory or `-e` delivered and returns one canonical value, or raises
ValueError with the end of a sentence. `Fields` puts the variable's name in front of it.
"""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import yaml

from .spelling import advice

T = TypeVar("T")
Form = Callable[[Any], T]

SIZE_UNITS = "bkmgtp"
SECONDS_IN = {"": 1.0, "us": 1e-6, "ms": 1e-3, "s": 1.0, "sec": 1.0, "m": 60.0, "min": 60.0, "h": 3600.0, "d": 86400.0}
TRUTH = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}


def shown(value: Any) -> str:
    """Quote a value for a message."""
    return f'"{value}"' if isinstance(value, str) else str(value)


def anything(value: Any) -> Any:
    return value


def boolean(value: Any) -> bool:
    word = str(value).strip().lower()
    if word not in TRUTH:
        raise ValueError(f"{shown(value)} is neither true nor false. Write true or false.")
    return TRUTH[word]


def number(value: Any) -> float:
    try:
        result = math.nan if isinstance(value, bool) else float(value)
    except (TypeError, ValueError):
        result = math.nan
    if not math.isfinite(result):
        raise ValueError(f"{shown(value)} is not a number.")
    return result


def integer(low: int = 0, high: int | None = None) -> Form[int]:
    def read(value: Any) -> int:
        match = re.fullmatch(r"([+-]?\d+)(\.0*)?", str(value).strip())
        if not match:
            raise ValueError(f"{shown(value)} is not a whole number.")
        result = int(match[1])
        if result < low or (high is not None and result > high):
            bounds = f"{low} or more" if high is None else f"{low} to {high}"
            raise ValueError(f"{result} is out of range. Use {bounds}.")
        return result

    return read


def size(value: Any) -> int:
    """Read bytes. As in fio, mdadm and LVM, every spelling is a power of 1024: 4k, 4K, 4KB and 4KiB are 4096."""
    match = re.fullmatch(r"(\d+(?:\.\d+)?) ?(?:([kmgtp])i?)?b?", str(value).strip().lower())
    if not match:
        raise ValueError(f"{shown(value)} is not a size. Write it like 4k, 512M or 1.5TiB.")
    return int(float(match[1]) * 1024 ** SIZE_UNITS.index(match[2] or "b"))


def seconds(value: Any) -> float:
    """Read a duration: 30, 30s, 5m, 1h30m."""
    part = r"(\d+(?:\.\d+)?) ?(us|ms|sec|min|s|m|h|d|$) ?"
    typed = str(value).strip().lower()
    if not re.fullmatch(f"(?:{part})+", typed):
        raise ValueError(f"{shown(value)} is not a duration. Write it like 30, 30s or 5m.")
    return sum(float(amount) * SECONDS_IN[unit] for amount, unit in re.findall(part, typed))


def share(value: Any) -> float:
    """Read a share below 100%: 5%, 5 or 0.05."""
    typed = str(value).strip()
    amount = number(typed.removesuffix("%").replace(",", "."))
    if not typed.endswith("%") and 0.5 <= amount < 1:
        raise ValueError(f"{typed} could mean {amount:g}% or {amount:.0%}. Write it with a percent sign.")
    if not 0 <= amount < 100:
        raise ValueError(f"{shown(value)} is out of range. Write a share below 100%, such as 5%.")
    return amount / 100 if typed.endswith("%") or amount >= 1 else amount


def size_label(value: Any) -> str:
    """Read a size into one spelling (4k, 10G), so that a parameter names the same point however it was typed."""
    count = size(value)
    power = max(power for power in range(len(SIZE_UNITS)) if count % 1024**power == 0) if count else 0
    return f"{count // 1024**power}{('', 'k', 'M', 'G', 'T', 'P')[power]}"


def seconds_label(value: Any) -> str:
    """Read a duration into one spelling: 300s."""
    return f"{seconds(value):.6f}".rstrip("0").rstrip(".") + "s"


def text(value: Any) -> str:
    """Read one line of text. A number counts as its digits."""
    if isinstance(value, bool) or not isinstance(value, (str, int, float)):
        raise ValueError(f"{shown(value)} is not text. Put quotes around it.")
    if re.search(r"[\x00-\x1f\x7f]", str(value).strip()):
        raise ValueError(f"{value!r} holds a line break or another control character. Write it on one line.")
    return str(value).strip()


def exact_text(value: Any) -> str:
    """Read text whose every character matters, such as a serial number."""
    if isinstance(value, (int, float)):
        raise ValueError(
            f"YAML read this as the number {value}, which may not be what was typed (0012345 becomes 5349). "
            "Put quotes around it."
        )
    return text(value)


def matching(pattern: str, meaning: str) -> Form[str]:
    def read(value: Any) -> str:
        if not re.fullmatch(pattern, text(value)):
            raise ValueError(f"{shown(value)} is not {meaning}.")
        return text(value)

    return read


def choice(*names: str, what: str = "value") -> Form[str]:
    """Read one of `names`, in any case. YAML's bare on and off, and 8.0 without quotes, count too."""

    def read(value: Any) -> str:
        spellings = [str(value).strip().lower()]
        if isinstance(value, bool):
            spellings += [word for word, truth in TRUTH.items() if truth is value]
        for name in names:
            if name.lower() in spellings:
                return name
        raise ValueError(f"{shown(value)} is not a known {what}. {advice(value, names)}")

    return read


def _unpacked(value: Any) -> Any:
    """Turn the text of a list or mapping, as `-e` and INI inventories deliver it, into the thing itself."""
    if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
        try:
            return yaml.safe_load(value)
        except yaml.YAMLError as error:
            raise ValueError(f"{shown(value)} starts like a list or mapping, but is not valid YAML or JSON.") from error
    return value


def items(value: Any) -> list[Any]:
    """Read a list. One item alone, or text with commas between the items, counts too."""
    value = _unpacked(value)
    if isinstance(value, str):
        return [item.strip() for item in value.split(",") if item.strip()]
    return list(value) if isinstance(value, (list, tuple)) else [value]


def listing(form: Form[T]) -> Form[tuple[T, ...]]:
    return lambda value: tuple(form(item) for item in items(value))


def mapping(value: Any) -> dict[str, Any]:
    value = _unpacked(value)
    if not isinstance(value, Mapping):
        raise ValueError(f"{shown(value)} is not a mapping. Write it like {{key: value}}.")
    return {str(key): item for key, item in value.items()}
