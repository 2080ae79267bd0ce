"""Finds fio's JSON reports in a text."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from ...results.model import mapping, mappings, number
from ...suites.fio.output import EVERY_WAY
from ..model import Omission
from ..text import line_of
from .model import MIXED, Entry, Printout

KEY = re.compile(r'"fio\s+version"\s*:')
DISK_COUNTS = ("read_ios", "write_ios", "read_merges", "write_merges")
FARTHEST_KEY = 50  # braces before the version, as when a program has sorted the keys


def printouts(text: str) -> Iterator[Printout | Omission]:
    end = 0
    for key in KEY.finditer(text):
        if key.start() < end:
            continue
        try:
            start, end, document = _document(text, key.start(), end)
            yield _printout(start, end, document)
        except json.JSONDecodeError as error:
            yield Omission(key.start(), f"fio's JSON is cut short or damaged at line {line_of(text, error.pos)}")
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            yield Omission(key.start(), "this JSON lacks figures that fio always prints")


def _document(text: str, key: int, earliest: int) -> tuple[int, int, dict[str, Any]]:
    """The object that has the key. A mail program may have broken a line within a string."""
    decoder, start, failure = json.JSONDecoder(strict=False, object_pairs_hook=_rejoined), key, None
    for _attempt in range(FARTHEST_KEY):
        if (start := text.rfind("{", earliest, start)) < 0:
            break
        try:
            document, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            failure = failure or error
            continue
        if end > key and "fio version" in document:
            return start, end, document
    raise failure or json.JSONDecodeError("no opening brace", text, key)


def _rejoined(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    return {" ".join(key.split()): value for key, value in pairs}


def _printout(start: int, end: int, document: Mapping[str, Any]) -> Printout:
    jobs = mappings(document.get("jobs") or document.get("client_stats"))
    shared = document.get("global options")
    disks = mappings(document.get("disk_util"))
    return Printout(
        start,
        end,
        [_entry(job, shared[0] if isinstance(shared, list) else mapping(shared)) for job in jobs],
        time=(number(document.get("timestamp_ms")) or 0) / 1000 or number(document.get("timestamp")),
        elapsed=max((number(job.get("elapsed")) or 0 for job in jobs), default=None),
        version=str(document["fio version"]).removeprefix("fio-"),
        disk_ios=sum(int(disk.get(count, 0)) for disk in disks for count in DISK_COUNTS) if disks else None,
        is_json=True,
    )


def _entry(job: Mapping[str, Any], shared: Mapping[str, Any]) -> Entry:
    figures = {**job, **{way: _direction(job[way]) for way in (*EVERY_WAY, MIXED) if way in job}}
    figures["iodepth_level"] = {depth: _amount(it) for depth, it in job.get("iodepth_level", {}).items()}
    figures["sync"] = {
        "lat_ns": _timing(job.get("sync", {}).get("lat_ns", {}), 1, job.get("sync", {}).get("total_ios"))
    }
    listed = "job options" in job or (shared and "hostname" not in job)  # a server may send none
    options = {name: str(it) for name, it in {**shared, **job.get("job options", {})}.items()} if listed else None
    error = f"error {job['error']}" if job.get("error") and not job.get("total_err") else None
    entry = Entry(str(job["jobname"]), int(job.get("groupid", 0)), 1, figures, options, error, job.get("hostname", ""))
    if entry.seconds:  # the jobs' times are added up
        entry.jobs = max(1, round(_amount(job.get("job_runtime", 0)) / 1000 / entry.seconds))
    return entry


def _direction(given: Mapping[str, Any]) -> dict[str, Any]:
    """Before fio 3, times were in microseconds. Where `io_kbytes` is absent, `io_bytes` is in KiB."""
    iops, runtime = _amount(given["iops"]), _amount(given["runtime"])
    count = _amount(given.get("total_ios", round(iops * runtime / 1000))) if runtime else 0
    timings = {
        f"{kind}_ns": _timing(given.get(f"{kind}_ns", given.get(kind, {})), 1 if "lat_ns" in given else 1000, count)
        for kind in ("lat", "clat")
    }
    return {
        "iops": iops,
        "bw_bytes": _amount(given["bw_bytes"]) if "bw_bytes" in given else _amount(given["bw"]) * 1024,
        "runtime": runtime,
        "total_ios": count,
        **timings,
    }


def _timing(given: Mapping[str, Any], scale: int, count: float | None) -> dict[str, Any]:
    """The bins of fio 2 are numbered, and do not say which latency they stand for."""
    mean = _amount(given.get("mean", 0)) * scale
    bins = given.get("bins", {}) if scale == 1 else {}
    return {
        "mean": mean,
        "max": _amount(given.get("max", 0)) * scale,
        "N": _amount(given.get("N", count or 0)) if mean else 0,
        "percentile": {float(share): _amount(it) * scale for share, it in given.get("percentile", {}).items()},
        "bins": {int(nanoseconds): _amount(it) for nanoseconds, it in bins.items()},
    }


def _amount(value: Any) -> float:
    amount = number(value)
    if amount is None or amount < 0:
        raise ValueError(value)
    return amount
