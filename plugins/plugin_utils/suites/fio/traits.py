"""What a job does, by its options."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from .values import per_direction

BLANKING = ("zero_buffers", "buffer_pattern", "verify_pattern", "buffer_compress_percentage")


def is_background(job: Mapping[str, Any]) -> bool:
    return str(job["name"]).startswith("background")


def ways(job: Mapping[str, Any]) -> tuple[str, ...]:
    pattern = job["rw"].partition(":")[0].removeprefix("rand")
    return {"rw": ("read", "write"), "trimwrite": ("trim", "write")}.get(pattern, (pattern,))


def writes(job: Mapping[str, Any]) -> bool:
    return "write" in ways(job)


def trims(job: Mapping[str, Any]) -> bool:
    return "trim" in ways(job) or bool(job.get("trim_percentage"))


def flushes(job: Mapping[str, Any]) -> bool:
    return writes(job) and bool(job.get("fsync") or job.get("fdatasync"))


def verifies(job: Mapping[str, Any]) -> bool:
    return bool(job.get("verify", "pattern" if "verify_pattern" in job else "0") != "0")


def rate_limits(job: Mapping[str, Any]) -> list[tuple[str, str, int]]:
    """Each option, direction and amount a second to which a job holds every one of its clones."""
    limits = ((option, per_direction(job.get(option, 0))) for option in ("rate", "rate_iops"))
    return [(option, way, amounts[way]) for option, amounts in limits for way in ways(job) if way in amounts]


def blanks(job: Mapping[str, Any]) -> bool:
    """Whether it may leave blocks that read as if they had never been written."""
    return trims(job) or (writes(job) and any(job.get(name) for name in BLANKING))


def write_share(job: Mapping[str, Any]) -> float:
    return float(1 - job.get("rwmixread", 50) / 100 if ways(job) == ("read", "write") else writes(job))
