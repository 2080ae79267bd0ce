"""Turns the texts of a delivery into the records of a run folder."""

from __future__ import annotations

import json
from collections import Counter
from dataclasses import asdict, dataclass, field
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from ..contract.point import Point
from ..core.display import cell
from ..run import samples
from ..run.folder import file_name
from . import sysbench, wrk
from .fio import reading
from .mail import Delivery, Received
from .model import Found, Omission, Result
from .text import cleaned, line_of

LONGEST_NAME = 120


class Sourced(NamedTuple):
    """A result with the file and the line where it stands, and the path of that file's copy."""

    result: Result
    source: dict[str, Any]
    stored: str


@dataclass
class Collected:
    """`raw` holds the texts by their paths in the run folder. `losses` and `remarks` are sentences for the user."""

    samples: list[dict[str, Any]] = field(default_factory=list)
    raw: dict[str, str] = field(default_factory=dict)
    losses: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)


def outputs_in(text: str, job_files: dict[str, str]) -> list[Found]:
    """All that the tools printed in a cleaned text, in its order."""
    return sorted([*reading.read(text, job_files), *sysbench.read(text), *wrk.read(text)], key=lambda it: it.position)


def collect(delivery: Delivery, host: str) -> Collected:
    collected = Collected(losses=list(delivery.unread))
    texts = [cleaned(received.text) for received in delivery.texts]
    job_files = {_base_name(received.name): text for received, text in zip(delivery.texts, texts)}
    outputs = [outputs_in(text, job_files) for text in texts]
    named = {_base_name(word) for found in outputs for it in found if isinstance(it, Result) for word in it.argv}
    results: dict[str, Sourced] = {}
    for received, text, found in zip(delivery.texts, texts, outputs):
        if not found and _base_name(received.name) not in named:
            collected.remarks.append(f"{received.name} holds no output of fio, sysbench or wrk.")
            continue
        stored = _keep(collected, received)
        for it in found:
            source = {"file": received.name, "line": line_of(text, it.position)}
            if isinstance(it, Omission):
                (collected.losses if it.lost else collected.remarks).append(f"{place(source)}: {it.reason}.")
                continue
            own = Sourced(it, source, stored)
            if (known := results.setdefault(_identity(it), own)) is not own:
                collected.remarks.append(f"{place(source)} repeats {place(known.source)}, and counts once.")
                results[_identity(it)] = max(known, own, key=lambda each: len(each.result.params))
    repeats: Counter[str] = Counter()
    for result, source, stored in results.values():
        point = Point(result.suite, result.case, result.params)
        repeats[point.key] += 1
        record = {**samples.heading(host, point, repeats[point.key]), **_record(result, host)}
        collected.samples.append(samples.finite({**record, "source": source, "raw": [stored]}))
    return collected


def _base_name(path: str) -> str:
    return PurePosixPath(path).name


def place(source: dict[str, Any]) -> str:
    return f"{source['file']}, line {source['line']}"


def _keep(collected: Collected, received: Received) -> str:
    path = f"raw/{len(collected.raw) + 1}-{file_name(_base_name(received.name))[-LONGEST_NAME:]}"
    path += "" if path.endswith((".txt", ".json", ".log", ".fio")) else ".txt"
    collected.raw[path] = received.text
    return path


def _identity(result: Result) -> str:
    """Two runs never agree in all their figures, but a reply quotes the mail before it."""
    figures = {name: metric.value for name, metric in result.outcome.metrics.items()}
    return json.dumps(
        [result.suite, result.failure and result.params, result.failure, result.work.get("seconds"), figures]
    )


def _record(result: Result, host: str) -> dict[str, Any]:
    outcome = result.outcome
    common = {
        "reported": True,
        "resolved": result.params,
        "work": result.work,
        "tool": outcome.tool,
        "commands": [{"host": host, "argv": result.argv}] if result.argv else [],
    }
    if result.failure:
        return {**samples.failed(result.failure), **common}
    status = next((it for it in ("invalid", "suspect") if any(check.status == it for check in outcome.checks)), "valid")
    faults = [f"{it.name}: {cell(it.advice)}" for it in outcome.checks if it.status == status]
    return {
        "status": status,
        "reason": " ".join(faults) or None,
        "primary": outcome.primary,
        "metrics": {name: asdict(metric) for name, metric in outcome.metrics.items()},
        "operations": outcome.operations,
        "seconds": result.work.get("seconds"),
        "checks": [asdict(check) for check in outcome.checks],
        **common,
    }
