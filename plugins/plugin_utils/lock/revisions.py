"""Tell which differences from an older lock come from the collection itself, and not from the lab."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from ..core import forms, roledata
from ..core.display import cell
from .accepted import matches
from .entry import FILES_OF, LockEntry
from .sorting import Difference

FIRST = 1
WITH_FILES = 3
WITH_QUICK_PLANS = 4
PLAN = "benchmark."
OTHER_EXPERIMENT = "this release changed the shipped experiment, or the quick length of a plan"


def _revisions() -> dict[int, list[dict[str, Any]]]:
    return dict(roledata.load("lock", "data/revisions.yml")["lock_revisions"])


def current_revision() -> int:
    return max(_revisions())


def corrections_since(revision: int) -> list[dict[str, Any]]:
    return [it for number, corrections in _revisions().items() if number > revision for it in corrections]


def as_far_as_locked(plan: Mapping[str, Any], revision: int) -> dict[str, Any]:
    """An older lock says nothing of the content of a user's files, so that cannot differ from it."""
    return {name: it for name, it in plan.items() if revision >= WITH_FILES or not name.startswith(FILES_OF)}


def with_experiments_of(revision: int, variables: Mapping[str, Any]) -> dict[str, Any]:
    """The variables with each shipped experiment replaced by its file from that revision, and lengths as they were."""
    folder = roledata.ROLES / "lock/data/experiments" / str(revision)
    files = {path.stem: path for path in folder.glob("*.yml")}

    def replaced(values: Mapping[str, Any], key: str) -> dict[str, Any]:
        path: Path | None = files.get(str(values.get(key)))
        return {**values, key: str(path)} if path else dict(values)

    plan = variables.get("benchmark_plan")
    if isinstance(plan, list):
        plan = [replaced(it, "experiment") if isinstance(it, Mapping) else it for it in plan]
    former = {**replaced(variables, "benchmark_experiment"), "benchmark_plan": plan}
    if revision >= WITH_QUICK_PLANS or variables.get("benchmark_experiment") or not variables.get("benchmark_length"):
        return former
    length = {"length": variables["benchmark_length"]}
    entries = forms.items(plan or [])
    entries = [{**length, **it} if isinstance(it, Mapping) and "experiment" in it else it for it in entries]
    return {**former, "benchmark_plan": entries, "benchmark_length": "full"}


def plan_causes(found: Iterable[Difference], locked: LockEntry, former_plan: Mapping[str, Any]) -> dict[str, str]:
    """The points that differ although this inventory, with the lock's release, gave them as they are locked."""
    points = (it.name.removeprefix(PLAN) for it in found if it.name.startswith(PLAN))
    return {PLAN + it: OTHER_EXPERIMENT for it in points if former_plan.get(it) == locked.benchmark.get(it)}


def setting_causes(
    found: Iterable[Difference],
    locked: LockEntry,
    settings: Sequence[Mapping[str, Any]],
    corrections: Iterable[Mapping[str, Any]],
) -> dict[str, str]:
    """By name, what the release changed. The host may be provisioned again since, or be as that release left it."""
    here = {f"{it['role']}.{it['name']}": it for it in settings}
    differing = [*(it.name for it in found), *(name for name, it in here.items() if it["status"] == "drifted")]
    named: dict[str, str] = {}
    for correction in corrections:
        changed = [it for it in _among(differing, correction.get("names")) if _rederived(it, locked, here, correction)]
        if changed or _holds(correction.get("when"), locked):
            along = _among(differing, correction.get("follows"))
            named = {**dict.fromkeys([*changed, *along], f"this release {correction['what']}"), **named}
    return named


def _among(names: Iterable[str], patterns: Sequence[str] | None) -> list[str]:
    return [name for name in names if any(matches(pattern, name) for pattern in patterns or ())]


def _rederived(
    name: str, locked: LockEntry, here: Mapping[str, Mapping[str, Any]], correction: Mapping[str, Any]
) -> bool:
    """A value that the user declared on either side, or that was changed by hand, is not the release's doing."""
    if name not in here or here[name]["origin"] != "derived":
        return False
    if name in locked.settings and locked.settings[name] not in correction.get("was", ()):
        return False
    as_locked = {**locked.settings, **locked.derived}.get(name) in (None, here[name]["observed"])
    return as_locked or here[name]["status"] != "drifted"


def _holds(conditions: Mapping[str, str] | None, locked: LockEntry) -> bool:
    values = {**locked.settings, **{f"hardware.{name}": it for name, it in locked.hardware.items()}}
    return conditions is not None and all(
        any(matches(wanted, cell(values[name])) for name in _among(values, [pattern]))
        for pattern, wanted in conditions.items()
    )
