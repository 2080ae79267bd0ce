"""Finds fio's reports for people in a text, as versions 1 to 3 print them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timezone
from typing import Any

from ...suites.fio.output import EVERY_WAY
from ..text import NUMBER, figure, first, phrase
from .model import ALL_CLIENTS, Entry, Printout

HEADING = phrase(r"^(\S.{0,200}?): \(groupid=(\d+), jobs=(\d+)\): err= ?(\d+)")
AMOUNT = rf"{NUMBER} ?[kKMGTP]?i?(?:B|bit)?"
DIRECTION = phrase(
    rf"^(?P<way>read|write|trim|mixed) ?: (?:"
    rf"IOPS=(?P<iops>{AMOUNT}), BW=(?P<bw>{AMOUNT})(?:/s)? \([^()]*\) ?\([^()/]*/(?P<runtime>\d+)msec\)|"
    rf"io= ?{AMOUNT} ?, bw= ?(?P<old_bw>{AMOUNT})/s, iops= ?(?P<old_iops>{AMOUNT}) ?, runt= ?(?P<old_runtime>\d+)msec)"
)
TOTALS = phrase(r"^Run status group \d+")
BOUNDARY = phrase(r"^Run status group \d+|^Disk stats|: \(g=\d+\): rw=|\"fio version\"|\bfio -")
DATE = r"pid=\d+: \w{3} (\w{3} \d+ \d\d:\d\d:\d\d \d{4})"
NANOSECONDS = {"nsec": 1, "usec": 1e3, "msec": 1e6}
ONE_REPORT = 2  # seconds between the dates in its headings


def printouts(text: str) -> Iterator[Printout]:
    """Jobs make one report until its totals, another run's start or another date comes between them."""
    headings = list(HEADING.finditer(text))
    current = None
    for heading, limit in zip(headings, [*(it.start() for it in headings[1:]), len(text)]):
        boundary = BOUNDARY.search(text, heading.end(), limit)
        body = text[heading.start() : boundary.start() if boundary else limit]
        entry, time = _entry(heading, body), _time(body)
        if current and (entry.name == ALL_CLIENTS or abs((time or 0) - (current.time or 0)) > ONE_REPORT):
            yield current
            current = None
        current = current or Printout(heading.start(), heading.end(), time=time, closed=entry.name == ALL_CLIENTS)
        current.entries.append(entry)
        current.end = max((heading.start() + it.end() for it in DIRECTION.finditer(body)), default=heading.end())
        if boundary:
            if TOTALS.match(text, boundary.start()):
                ending = re.split(r"\(g=\d+\)", text[boundary.start() : limit])[0]
                current.closed, current.totals, current.disk_ios = True, _totals(ending), _disk_ios(ending)
            yield current
            current = None
    if current:
        yield current


def _time(body: str) -> float | None:
    with suppress(ValueError):
        date = " ".join((first(DATE, body) or "").split())
        return datetime.strptime(date, "%b %d %H:%M:%S %Y").replace(tzinfo=timezone.utc).timestamp()
    return None


def _totals(text: str) -> dict[int, float]:
    rates = phrase(rf"^(?:READ|WRITE|TRIM): (?:bw=({AMOUNT})|io=[^,]*, aggrb=({AMOUNT}))/s")
    groups = phrase(r"^Run status group (\d+)[^:]*:((?: ?[A-Z]+: [\s\S]*?msec)*)").findall(text)
    return {
        int(group): sum(_amount(new or old, binary=not new) for new, old in rates.findall(lines))
        for group, lines in reversed(groups)
    }


def _disk_ios(text: str) -> int | None:
    counts = phrase(r"\b(?:ios|merge)=(\d+)/(\d+),").findall(text)
    return sum(int(count) for pair in counts for count in pair) if counts else None


def _entry(heading: re.Match[str], body: str) -> Entry:
    own, _flushes, flushed = body.partition("fsync/fdatasync")
    issued = re.split("[,/]", first(r"issued[^=]{0,20}total=([\d,/=rwd]+)", body) or "")
    counts = {way: int(count[0]) for way, it in zip(EVERY_WAY, issued) if (count := re.search(r"\d+", it))}
    lines = list(DIRECTION.finditer(own))
    figures: dict[str, Any] = {
        line["way"]: _direction(line, own[line.end() : end], counts.get(line["way"]))
        for line, end in zip(lines, [*(it.start() for it in lines[1:]), len(own)])
    }
    depths = first(r"IO depths ?: ((?:\S+%,? ?){7})", body) or ""
    figures.update(
        iodepth_level={depth: float(share) for depth, share in re.findall(rf"((?:>=)?\d+)=({NUMBER})%", depths)},
        latency_depth=figure(r"%, depth=#", body),
        usr_cpu=figure("usr=#%", body),
        sys_cpu=figure("sys=#%", body),
        sync={"lat_ns": _timing("sync", flushed, 0)},
    )
    tolerated = figure(r"errors ?: total=#", body)
    figures.update({} if tolerated is None else {"total_err": int(tolerated)})
    cause = first(r"error=([^()]+)\)", body)
    error = f"error {heading[4]}" + (f" ({' '.join(cause.split())})" if cause else "")
    failed = int(heading[4]) and not tolerated
    process = first(r"pid=(\d+)", body) or ""
    return Entry(heading[1], int(heading[2]), int(heading[3]), figures, None, error if failed else None, "", process)


def _direction(line: re.Match[str], below: str, issued: int | None) -> dict[str, Any]:
    """The count of I/Os gives the digits that the printed rate lacks."""
    runtime, iops = int(line["runtime"] or line["old_runtime"]), _amount(line["iops"] or line["old_iops"])
    if issued and runtime and abs(issued * 1000 / runtime - iops) <= 0.005 * iops + 1:
        iops = issued * 1000 / runtime
    count = round(iops * runtime / 1000)
    return {
        "iops": iops,
        "bw_bytes": _amount(line["bw"] or line["old_bw"], binary=not line["bw"]),
        "runtime": runtime,
        "total_ios": count,
        **{f"{kind}_ns": _timing(kind, below, count) for kind in ("lat", "clat")},
    }


def _timing(kind: str, text: str, count: int) -> dict[str, Any]:
    spread = phrase(rf"^{kind} \((\w+)\): min=[^,]*, max= ?({AMOUNT}) ?, avg= ?({NUMBER}),").search(text)
    table = phrase(rf"^{kind} percentiles \((\w+)\):((?:[\s|,]*{NUMBER}th=\[ ?\d+\])+)").search(text)
    scale = NANOSECONDS.get(spread[1], 0) if spread else 0
    rows = re.findall(rf"({NUMBER})th=\[\s*(\d+)", table[2]) if table else []
    return {
        "mean": float(spread[3]) * scale if spread else 0,
        "max": _amount(spread[2]) * scale if spread else 0,
        "N": count if spread else 0,
        "percentile": {float(share): int(it) * NANOSECONDS.get(table[1], 0) for share, it in rows if table},
    }


def _amount(text: str, binary: bool = False) -> float:
    """Before version 2.17, fio wrote KB for 1024 bytes."""
    digits, prefix, rest = re.findall(rf"({NUMBER})\s*([kKMGTP]?)(.*)", text)[0]
    base = 1024 if binary or rest.startswith("i") else 1000
    return float(float(digits) * base ** " KMGTP".index(prefix.upper() or " ") / (8 if "bit" in rest else 1))
