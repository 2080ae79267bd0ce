"""The servers side by side, each part in a few words."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple

from ..core.display import counted
from ..results.model import Record, mapping, mappings, number
from . import words
from .cells import Cell, Row, Table
from .decision import Decision


class _Kind(NamedTuple):
    amount: float
    size: str
    model: str


def machines_table(decision: Decision) -> Table:
    """In the order of the ranking."""
    servers = {server.label: server for server in decision.servers}
    rows: list[Row] = []
    for name in decision.ranking.order or servers:
        record = servers[name].record
        hardware = mapping(record.get("hardware"))
        parts = (
            _processor(record),
            _memory(hardware),
            _kinds(hardware, "drives", _drive),
            _kinds(hardware, "nics", _nic),
        )
        rows.append([Cell(name, "name strong"), *parts, words.amount(decision.costs[name].price)])
    table = Table.of(["Server", "CPU", "Memory", "Drives", "NIC", "Price"], rows, ["Price"])
    return table if len(table.headers) > 1 else Table([])


def _processor(record: Record) -> Cell:
    cpu = mapping(mapping(record.get("hardware")).get("cpu"))
    model = " ".join(re.sub(r"\((R|TM)\)|(\d+-Core )?Processor|CPU(?= )", "", _text(cpu.get("model"))).split())
    sockets, cores = number(cpu.get("sockets")), number(cpu.get("cores"))
    quota = number(mapping(record.get("limits")).get("cpu_quota"))
    count = [counted(int(cores), "core") if cores else "", f"limited to {quota:g}" if quota else ""]
    return _cell(
        ", ".join(filter(None, count)), f"{sockets:g} × {model}" if model and sockets and sockets > 1 else model
    )


def _memory(hardware: Record) -> Cell:
    """The modules' size where it is known, since the kernel keeps a part for itself."""
    memory = mapping(hardware.get("memory"))
    dimms, usable = mappings(memory.get("dimms")), number(memory.get("bytes")) or 0
    fitted = sum(number(dimm.get("size")) or 0 for dimm in dimms)
    if not 0 < usable <= fitted <= usable * 1.1:
        return _cell(_binary(usable) if usable else "")
    speed = min(filter(None, (number(dimm.get("running_mts")) for dimm in dimms)), default=None)
    return _cell(_binary(fitted), counted(len(dimms), "DIMM") + (f" at {speed:g} MT/s" if speed else ""))


def _kinds(hardware: Record, part: str, describe: Callable[[Record], _Kind]) -> Cell:
    """Alike devices are counted. The kind that adds up to most is named, and the others follow in brief."""
    found = hardware.get(part)
    kinds = Counter(map(describe, mappings(list(found.values()) if isinstance(found, dict) else found)))
    ordered = sorted((it for it in kinds if it.size or it.model), key=lambda it: -it.amount * kinds[it])
    if not ordered:
        return _cell("")
    first, *others = (f"{kinds[it]} × {it.size or it.model}" for it in ordered)
    rest = [ordered[0].model if ordered[0].size else "", f"also {words.listing(others, 2)}" if others else ""]
    return _cell(first, "; ".join(filter(None, rest)))


def _drive(drive: Record) -> _Kind:
    size = number(drive.get("size")) or 0
    return _Kind(size, words.quantity(size, "B") if size else "", _text(drive.get("model")))


def _nic(nic: Record) -> _Kind:
    """A port without a link took no part."""
    if nic.get("up") is False:
        return _Kind(0, "", "")
    megabits = number(nic.get("megabits")) or 0
    return _Kind(megabits, f"{megabits / 1000:g} Gb/s" if megabits else "", _text(nic.get("driver")))


def _binary(size: float) -> str:
    return f"{size / 2**40:.3g} TiB" if size >= 2**40 else f"{size / 2**30:.{4 if size >= 1000 * 2**30 else 3}g} GiB"


def _cell(figure: str, detail: str = "") -> Cell:
    return Cell(figure or detail or words.UNKNOWN, "part", detail if figure else "")


def _text(value: Any) -> str:
    return value if isinstance(value, str) else ""
