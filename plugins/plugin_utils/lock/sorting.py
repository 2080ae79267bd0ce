"""Sort the differences between two hosts: accidental, accepted, derived from the hardware, or hardware."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from ..core import roledata
from ..core.display import cell
from ..core.redaction import alike
from ..record.hardware import UNKNOWN
from ..record.host_file import BINDING_LIMITS
from .accepted import Accepted, matches, reason_for
from .entry import ABSENT, NOT_OFFERED, LockEntry

KINDS = ("accidental", "accepted", "derived", "hardware")  # in the order in which they are shown
NO_LIMITS = {"cpu_quota": UNKNOWN}
MEMORY_PRECISION = 0.1  # hardware counts as the same with this much more memory, and so must what is sized from it


class Difference(NamedTuple):
    """`kind` is one of KINDS, and `reason` an optional remark that is printed with it."""

    kind: str
    name: str
    baseline: str
    candidate: str
    reason: str = ""


def differences(baseline: LockEntry, candidate: LockEntry, accepted: Accepted) -> list[Difference]:
    hardware = list(
        _differing("hardware", _named("hardware", baseline.hardware), _named("hardware", candidate.hardware))
    )
    declared, limits = list(_settings(baseline, candidate, bool(hardware))), list(_limits(baseline, candidate))
    explained = (
        bool(hardware or declared) or any(it.name == "limits.cpu_quota" for it in limits) or not baseline.hardware
    )
    found = [
        *_software(baseline, candidate),
        *limits,
        *declared,
        *_derived(baseline, candidate, explained),
        *_plan(baseline, candidate),
        *hardware,
    ]
    return ordered(_without_echoes([accept(difference, accepted) for difference in found]))


def accept(difference: Difference, accepted: Accepted) -> Difference:
    reason = reason_for(difference.name, accepted) if difference.kind == "accidental" else None
    return difference._replace(kind="accepted", reason=reason) if reason else difference


def ordered(found: list[Difference]) -> list[Difference]:
    return sorted(found, key=lambda it: (KINDS.index(it.kind), it.name))


def names(entry: LockEntry) -> set[str]:
    """All that is compared of an entry."""
    parts = (_named(part, getattr(entry, part)) for part in ("software", "limits", "benchmark", "hardware"))
    return {*entry.settings, *entry.unsupported, *entry.derived}.union(*parts)


def _named(prefix: str, values: Mapping[str, Any]) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in values.items():
        flat.update(_named(f"{prefix}.{key}", value) if isinstance(value, dict) else {f"{prefix}.{key}": value})
    return flat


def _text(value: Any) -> str:
    if isinstance(value, list):
        parts = [cell(item) for item in value]
        return ("; " if any(", " in part for part in parts) else ", ").join(parts) or "none"
    return cell(dict(sorted(value.items(), key=str)) if isinstance(value, dict) else value)


def _differing(kind: str, ours: Mapping[str, Any], theirs: Mapping[str, Any]) -> Iterator[Difference]:
    for name in {**ours, **theirs}:
        one, other = _text(ours.get(name, ABSENT)), _text(theirs.get(name, ABSENT))
        if not alike(one, other):
            yield Difference(kind, name, one, other)


def _software(baseline: LockEntry, candidate: LockEntry) -> Iterator[Difference]:
    for it in _differing("accidental", _named("software", baseline.software), _named("software", candidate.software)):
        yield it._replace(reason="it could not be read on one side") if UNKNOWN in (it.baseline, it.candidate) else it


def _limits(baseline: LockEntry, candidate: LockEntry) -> Iterator[Difference]:
    """Against a side from before limits were recorded, only a CPU quota is worth a line."""
    ours, theirs = (_named("limits", side.limits or NO_LIMITS) for side in (baseline, candidate))
    for it in _differing("accidental", ours, theirs):
        if not (baseline.limits and candidate.limits):
            if it.name == "limits.cpu_quota" and "none" not in (it.baseline, it.candidate):
                yield it._replace(kind="hardware", reason="an earlier release did not record it")
        elif it.name == "limits.memory_limit":
            yield it._replace(kind="hardware")  # it stands for the host's memory wherever something is sized
        elif it.name.removeprefix("limits.") in BINDING_LIMITS:
            yield it
        else:
            yield it._replace(kind="derived", reason="it only bounds how many connections or jobs can be asked for")


def _settings(baseline: LockEntry, candidate: LockEntry, other_hardware: bool) -> Iterator[Difference]:
    """What is declared or found. A side that derives what the other declares is compared here too."""
    sides = baseline, candidate
    for name in dict.fromkeys(name for side in sides for name in (*side.settings, *side.unsupported)):
        in_force = [_text(side.settings.get(name, side.derived.get(name, ABSENT))) for side in sides]
        unmet = [name in side.unsupported for side in sides]
        wanted = [_text(side.unsupported.get(name, value)) for side, value in zip(sides, in_force)]
        lacking = [value == NOT_OFFERED or (value == ABSENT and it) for value, it in zip(in_force, unmet)]
        if any(unmet) and not alike(*wanted):
            shown = [f"{value} (unsupported)" if it else value for value, it in zip(wanted, unmet)]
            yield Difference("accidental", name, shown[0], shown[1])
        elif alike(*in_force) or all(lacking):
            continue
        elif name == "kernel.tuned_profile" and ABSENT in in_force:
            reason = "tuned does not run on one side, or an earlier release did not record it"
            yield Difference("derived", name, in_force[0], in_force[1], reason)
        elif any(lacking):
            yield Difference("derived", name, in_force[0], in_force[1], "one side's hardware or kernel lacks it")
        elif other_hardware and _outgrown(name, baseline, candidate):
            yield Difference("derived", name, in_force[0], in_force[1])
        else:
            reason = f"one side cannot have {wanted[0]}" if any(unmet) else ""
            yield Difference("accidental", name, in_force[0], in_force[1], reason)


def _outgrown(name: str, *sides: LockEntry) -> bool:
    """Whether one side derives what the other leaves at its floor."""
    floors = roledata.load("lock", "data/floors.yml")["lock_floors"]
    at_floor = any(matches(it, name) and side.settings.get(name) == floors[it] for it in floors for side in sides)
    return at_floor and any(name in side.derived for side in sides)


def _derived(baseline: LockEntry, candidate: LockEntry, explained: bool) -> Iterator[Difference]:
    """On equal hardware and equal settings, nothing that is derived has cause to differ."""
    declared = {name for side in (baseline, candidate) for name in (*side.settings, *side.unsupported)}
    for it in _differing("derived", baseline.derived, candidate.derived):
        if it.name in declared:
            continue
        if explained or ABSENT in (it.baseline, it.candidate) or _close(it.baseline, it.candidate):
            yield it
        else:
            yield it._replace(kind="accidental", reason="it is derived from the hardware, but that is the same")


def _close(one: str, other: str) -> bool:
    if not (one.isdecimal() and other.isdecimal()):
        return False
    return abs(int(one) - int(other)) <= MEMORY_PRECISION * max(int(one), int(other))


def _plan(baseline: LockEntry, candidate: LockEntry) -> Iterator[Difference]:
    """Of a point's many options, show those that differ."""
    plans = (_named("benchmark", side.benchmark) for side in (baseline, candidate))
    for it in _differing("accidental", *plans):
        if not it.baseline.startswith("repeats=") and not it.candidate.startswith("repeats="):
            yield it
        elif ABSENT in (it.baseline, it.candidate):
            one, other = (ABSENT if side == ABSENT else "planned" for side in (it.baseline, it.candidate))
            yield it._replace(baseline=one, candidate=other)
        else:
            yield it._replace(baseline=_only(it.baseline, it.candidate), candidate=_only(it.candidate, it.baseline))


def _only(words: str, others: str) -> str:
    return " ".join(word for word in words.split() if word not in others.split()) or "no such option"


def _without_echoes(found: list[Difference]) -> list[Difference]:
    """Name a change once: another package of fio is also another fio. An accepted package hides nothing."""
    accidental = {it.name for it in found if it.kind == "accidental"}
    packages = [name.removeprefix("software.packages.") for name in accidental if name.startswith("software.packages.")]

    def echoes(name: str) -> bool:
        if name.startswith("software.tools."):
            tool = name.removeprefix("software.tools.")
            return f"{tool}.build" in accidental or any(tool in package.split("-") for package in packages)
        if name.startswith("benchmark.tool."):
            return name.replace("benchmark.tool.", "software.tools.") in accidental
        pool, _dot, key = name.rpartition(".")
        return key in ("live_options", "fstab_options") and f"{pool}.mount_options" in accidental

    return [it for it in found if not echoes(it.name)]
