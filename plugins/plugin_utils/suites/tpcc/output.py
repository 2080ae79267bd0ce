"""Read what one go-tpc printed, behind the uptime that launch.bash puts before each line."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass

from ...core.errors import LabError

MIX = {"new_order": 0.45, "payment": 0.43, "order_status": 0.04, "delivery": 0.04, "stock_level": 0.04}
PERCENTILES = {"p50": "50th", "p90": "90th", "p95": "95th", "p99": "99th", "p99_9": "99.9th", "max": "Max"}
FAILED = "_ERR"
EARLIEST_TICK = 0.25  # seconds by which a line may seem early


@dataclass(frozen=True)
class Transactions:
    """Those of one kind that ended well. `rate` is a second, from when the first one ended; `seconds` is their sum."""

    count: int
    rate: float
    seconds: float
    percentiles: Mapping[str, float]


@dataclass(frozen=True)
class Summary:
    """`orders` are the New-Orders of each second, and `seconds` how long the process ran."""

    kinds: Mapping[str, Transactions]
    failed: int
    orders: list[int]
    seconds: float


def summary(name: str, output: str) -> Summary:
    lines = [(float(time), text) for time, text in re.findall(r"^(\d+\.\d+) (.*)$", output, re.MULTILINE)]
    tables = [(time - lines[0][0], json.loads(text)) for time, text in lines if text.startswith('[{"')]
    totals = {it["Operation"]: it for _time, rows in tables for it in rows if it.get("Prefix") == "[Summary] "}
    if "NEW_ORDER" not in totals:  # it exits with 0 all the same
        said = " ".join(text for _time, text in lines[1:][-3:])[-300:]
        raise LabError(f"{name} finished no New-Order transaction. Its output ends: {said or 'nothing'}")
    return Summary(
        kinds={kind: _transactions(totals[kind.upper()]) for kind in MIX if kind.upper() in totals},
        failed=sum(int(row["Count"]) for operation, row in totals.items() if operation.endswith(FAILED)),
        orders=_each_second([(time, rows) for time, rows in tables if rows[0].get("Prefix") == "[Current] "]),
        seconds=tables[-1][0],
    )


def _transactions(row: Mapping[str, str]) -> Transactions:
    percentiles = {name: float(row[f"{column}(ms)"]) / 1000 for name, column in PERCENTILES.items()}
    return Transactions(int(row["Count"]), float(row["TPM"]) / 60, float(row["Sum(ms)"]) / 1000, percentiles)


def _each_second(tables: list[tuple[float, list[dict[str, str]]]]) -> list[int]:
    """A second that has no table had no transaction."""
    counts: list[int] = []
    for time, rows in tables:
        counts += [0] * (int(time + EARLIEST_TICK) - 1 - len(counts))
        counts.append(sum(int(it["Count"]) for it in rows if it["Operation"] == "NEW_ORDER"))
    return counts
