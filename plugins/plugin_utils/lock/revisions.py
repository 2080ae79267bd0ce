"""Tell which differences from an older lock come from the collection itself, and not from the lab."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..core import roledata
from ..core.display import cell
from .accepted import matches
from .entry import LockEntry
from .sorting import Difference

FIRST = 1
OTHER_EXPERIMENT = "this release changed the shipped experiment"


def _revisions() -> dict[int, list[dict[str, Any]]]:
    return dict(roledata.load("lock", "data/revisions.yml")["lock_revisions"])


def current_revision() -> int:
    return max(_revisions())


def corrections_since(revision: int) -> list[dict[str, Any]]:
    return [it for number, corrections in _revisions().items() if number > revision for it in corrections]


def with_experiments_of(revision: int, variables: Mapping[str, Any]) -> dict[str, Any]:
    """The variables with each shipped experiment replaced by its file from that revision."""
    folder = roledata.ROLES / "lock/data/experiments" / str(revision)
    files = {path.stem: path for path in folder.glob("*.yml")}

    def replaced(values: Mapping[str, Any], key: str) -> dict[str, Any]:
        path: Path | None = files.get(str(values.get(key)))
        return {**values, key: str(path)} if path else dict(values)

    plan = variables.get("benchmark_plan")
    if isinstance(plan, list):
        plan = [replaced(it, "experiment") if isinstance(it, Mapping) else it for it in plan]
    return {**replaced(variables, "benchmark_experiment"), "benchmark_plan": plan}


def causes(
    found: list[Difference],
    locked: LockEntry,
    here: LockEntry,
    corrections: list[dict[str, Any]],
    former_plan: Mapping[str, Any],
) -> dict[str, str]:
    """By name, what the release changed. `former_plan` is the plan that this inventory gave with the lock's release.

    A point that the inventory never gave, and a setting that was declared or has drifted, are not the release's doing.
    """
    named = {}
    for it in found:
        point = it.name.removeprefix("benchmark.")
        if point in locked.benchmark or point in here.benchmark:
            if former_plan.get(point) == locked.benchmark.get(point):
                named[it.name] = OTHER_EXPERIMENT
        elif correction := next((each for each in corrections if _explains(each, it.name, locked, here)), None):
            named[it.name] = f"this release {correction['what']}"
    return named


def _explains(correction: Mapping[str, Any], name: str, locked: LockEntry, here: LockEntry) -> bool:
    def by_rule(entry: LockEntry, key: str) -> bool:
        return name not in entry.settings or cell(entry.settings[name]) in map(cell, correction.get(key, ()))

    named = any(matches(pattern, name) for pattern in correction["names"])
    return named and by_rule(locked, "was") and by_rule(here, "now")
