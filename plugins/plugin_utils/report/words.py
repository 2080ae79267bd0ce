"""How numbers, settings and points are written, in every kind of output."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Iterable
from typing import Any

from ..results.model import Record, StoredPeak, WorkloadKey, mapping
from ..stats.robust import Estimate, Interval

UNKNOWN = "–"
_DECIMAL = ((1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k"), (1.0, ""))
_TIME = ((1.0, "s"), (1e-3, "ms"), (1e-6, "µs"), (1e-9, "ns"))
_LARGEST_GAIN = 10001
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Text without the control characters that would steer a terminal or reverse a line."""
    return _UNPRINTABLE.sub("\ufffd", text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def digits(value: float) -> str:
    """Three significant digits, and every digit before the point."""
    size = abs(float(f"{value:.3g}"))
    if not 1e-3 <= size < 1e9:
        return f"{value:.3g}"
    return f"{value:,.{max(0, 2 - math.floor(math.log10(size)))}f}"


def scale(value: float, unit: str) -> tuple[float, str]:
    """The divisor that suits a value, and the text that then follows its digits."""
    size = abs(float(f"{value:.3g}"))
    if unit == "s":
        factor, name = next((step for step in _TIME if size >= step[0]), _TIME[-1] if size else _TIME[0])
        return factor, f" {name}"
    factor, prefix = next((step for step in _DECIMAL if size >= step[0]), _DECIMAL[-1])
    if unit in ("B", "B/s", "Hz"):
        return factor, f" {prefix}{unit}"
    if unit in ("1/s", "1/min", "1/J", "1", ""):
        return factor, prefix + unit[1:]
    return 1.0, " °C" if unit == "degC" else f" {unit}"


def quantity(value: float | None, unit: str) -> str:
    """A value with its unit, such as 98.6k/s or 1.20 ms."""
    if value is None:
        return UNKNOWN
    if unit in ("1", "") and abs(value) < 1000 and value % 1 == 0:
        return f"{value:.0f}"
    factor, suffix = scale(value, unit)
    return digits(value / factor) + suffix


def count(value: float) -> str:
    """A load on an axis: exact while it is short."""
    return f"{value:g}" if value < 10000 else quantity(value, "")


def load(peak: StoredPeak) -> str:
    """What a search chose: numjobs=16."""
    return f"{peak.parameter}={peak.value}"


def centre(estimate: Estimate | None, unit: str) -> str:
    return quantity(estimate.centre if estimate else None, unit)


def span(interval: Interval | None, unit: str) -> str:
    """Two values in one unit, such as 0.980 to 1.02 ms or 97.1k to 99.8k/s."""
    if interval is None:
        return UNKNOWN
    low, high = interval
    if unit in ("1", "") and high < 1000:
        return f"{quantity(low, unit)} to {quantity(high, unit)}"
    factor, suffix = scale(high, unit)
    prefix = "" if suffix.startswith(" ") else suffix.partition("/")[0]
    return f"{digits(low / factor)}{prefix} to {digits(high / factor)}{suffix}"


def change(gain: float | None) -> str:
    """A ratio above 1 for better, as people say it: +31.0%, -4.2% or +250%."""
    if gain is None:
        return UNKNOWN
    if gain > _LARGEST_GAIN:
        return f"over {_LARGEST_GAIN - 1:+,.0%}"
    return f"{gain - 1:+,.0%}" if gain >= 3 else f"{round(gain - 1, 3) or 0.0:+.1%}"


def change_span(interval: Interval | None) -> str:
    return f"{change(interval[0])} to {change(interval[1])}" if interval else UNKNOWN


def share(part: float) -> str:
    """A share that is not nothing never reads as 0%, nor one that is not all as 100%."""
    part = round(part, 9)
    return "under 1%" if 0 < part < 0.01 else "over 99%" if 0.99 < part < 1 else f"{part:.0%}"


def amount(value: float | None) -> str:
    """Money, watts or kWh."""
    return UNKNOWN if value is None else f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def names(items: list[str], last: str = "and", most: int = 5) -> str:
    """Names as a sentence lists them: a, b and c."""
    if len(items) > most:
        return f"{', '.join(items[: most - 1])} {last} {len(items) - most + 1:,} more"
    return f" {last} ".join(filter(None, (", ".join(items[:-1]), *items[-1:])))


def plain(value: Any) -> str:
    """A value from a record as text. An unknown one gives its reason."""
    if isinstance(value, str):
        return value
    if is_unknown(value):
        reason = value.get("reason") if value else None
        return f"unknown ({reason})" if reason else "unknown"
    if isinstance(value, list) and not any(isinstance(item, (dict, list)) for item in value):
        return ", ".join(map(plain, value)) or "none"
    return json.dumps(value, ensure_ascii=False, default=str)


def is_unknown(value: Any) -> bool:
    if isinstance(value, dict):
        return "value" in value and value["value"] is None and value.keys() <= {"value", "reason"}
    return value is None


def settings(values: Record, names: Iterable[str] | None = None) -> str:
    """Settings as name=value, all of them or only `names`. A pool's go by its name alone: data.layout=raid0."""
    shown = (name for name in sorted(values if names is None else names) if name in values)
    return " ".join(f"{name.removeprefix('storage_pools.')}={plain(values[name])}" for name in shown)


def workload_name(workload: WorkloadKey) -> str:
    """A workload in full: fio randread_4k iodepth=32 kernel_io_scheduler=bfq."""
    return planned_name(workload.as_record())


def planned_name(point: Record) -> str:
    """The same for a point as run.json lists it."""
    parts = [str(point.get(key) or "") for key in ("suite", "case")]
    parts += [settings(mapping(point.get(key))) for key in ("params", "variant")]
    return " ".join(part for part in parts if part)


def listing(items: list[str], most: int = 3) -> str:
    """The first few items, and how many were left out."""
    separator = "; " if any(", " in item for item in items[:most]) else ", "
    return separator.join(items[:most]) + (f" and {len(items) - most:,} more" if len(items) > most else "")
