"""A rehearsal in words: a few lines a host for the terminal, and all of it for a file."""

from __future__ import annotations

import shlex
import textwrap
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from ..contract.point import Point, assignments
from ..core.display import cell, counted, duration_text, size_text, table

Entry = Mapping[str, Any]
NAMES_SHOWN = 6
WIDEST_VALUE = 60


def summary(document: Entry) -> str:
    hosts = ["\n".join([_heading(name, it), *_indented(_in_short(it))]) for name, it in document["hosts"].items()]
    return "\n\n".join([*hosts, document["overview"] or "Nothing would be measured."])


def account(document: Entry) -> str:
    sections = [
        f"== {name}: {title}\n\n{body}"
        for name, host in document["hosts"].items()
        for title, body in (
            ("drives", _drives(host)),
            ("what provision would do", "\n".join(host["actions"])),
            ("settings", _settings(host["settings"])),
            *((f"settings under {assignments(it['variant'])}", _settings(it["settings"])) for it in host["variants"]),
            ("skipped", "\n".join(f"{_label(it)}: {it['reason']}" for it in host["skipped"])),
            ("commands", "\n\n".join(map(_commands, host["points"]))),
        )
        if body
    ]
    return "\n\n".join([summary(document), *sections]) + "\n"


def _indented(lines: Iterable[str]) -> list[str]:
    return [textwrap.indent(line, "  ") for line in lines]


def _heading(name: str, host: Entry) -> str:
    it = host["hardware"]
    if it is None:
        return f"{name} ({host['role']})"
    cpus = f"{counted(it['cores'], 'core')}, {counted(it['cpus'], 'CPU')}, {counted(it['nodes'], 'node')}"
    return f"{name} ({host['role']}): {it['system']} on {it['architecture']}, {cpus}, {size_text(it['memory'])}"


def _in_short(host: Entry) -> Iterable[str]:
    if host["refusals"]:
        yield from (f"REFUSED: {refusal}" for refusal in host["refusals"])
        return
    for name, pool in host["pools"].items():
        drives = _some([drive["name"] for drive in pool["drives"]])
        size = f", {size_text(pool['size'])}" if pool["size"] else ""
        yield f"Pool {name}: {pool['layout']}{size}" + (f" on {drives}" if drives else "")
    yield from (f"Would {it.partition(': ')[2]}" for it in host["actions"] if it.startswith("storage: erase"))
    if host["sync_seconds"]:
        yield f"Before the run, provision waits about {duration_text(host['sync_seconds'])} for RAID to synchronise"
    if host["packages"]:
        yield f"Installs: {', '.join(host['packages'])}"
    yield from _settings_in_short(host["settings"])
    if host["points"]:
        load = f", load from {', '.join(host['clients'])}" if host["clients"] else ""
        time, written = duration_text(host["seconds"]), size_text(host["bytes_written"])
        yield f"Run: {counted(len(host['points']), 'point')}{load}, about {time}, {written} written"
    yield from (f"Note: {note}" for note in host["notes"])


def _settings_in_short(settings: list[Entry]) -> Iterable[str]:
    statuses = Counter(it["status"].replace("_", " ") for it in settings)
    lacking = [it["name"] for it in settings if it["status"] == "unsupported"]
    if statuses:
        tally = ", ".join(f"{count} {status}" for status, count in statuses.most_common() if status != "unsupported")
        unsupported = f"{len(lacking)} unsupported ({_some(lacking)})" if lacking else ""
        yield f"Settings: {', '.join(filter(None, (tally, unsupported)))}"


def _some(names: list[str]) -> str:
    more = len(names) - NAMES_SHOWN
    return ", ".join(names[:NAMES_SHOWN]) + (f" and {more} more" if more > 0 else "")


def _drives(host: Entry) -> str:
    rows = [
        (name, drive["name"], drive["identity"], size_text(drive["size"]), drive["numa_node"])
        for name, pool in host["pools"].items()
        for drive in pool["drives"]
    ]
    return table(("pool", "drive", "serial", "size", "node"), rows) if rows else ""


def _settings(settings: list[Entry]) -> str:
    rows = [
        (it["role"], it["name"], _short(it["wanted"]), it["status"].replace("_", " "), it["reason"] or it["risk"] or "")
        for it in settings
    ]
    return table(("role", "setting", "wanted", "status", "remark"), rows) if rows else ""


def _short(value: Any) -> str:
    text = cell(value)
    return text if len(text) <= WIDEST_VALUE else text[: WIDEST_VALUE - 1] + "…"


def _label(point: Entry) -> str:
    return Point(point["suite"], point["case"], point["params"], point["variant"]).label


def _commands(point: Entry) -> str:
    samples = f"{counted(point['repeats'], 'sample')} of {duration_text(point['sample_seconds'])}"
    start = ", where the search for the peak starts" if "peak" in point["params"].values() else ""
    lines = [f"{host}: {shlex.join(argv)}" for host, commands in point["commands"].items() for argv in commands]
    return "\n".join([f"{_label(point)} (stage {point['stage']}, {samples}{start})", *_indented(lines)])
