"""The content of run.json, and what it tells of whether a run can be resumed."""

from __future__ import annotations

import json
import platform
import time
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import Any

import yaml
from ansible.release import __version__ as ansible_version

from ..benchmark import labels
from ..benchmark.experiments import chosen_plan
from ..contract.point import Point, digest
from ..core import forms, roledata
from ..core.display import counted
from ..core.redaction import without
from ..core.variables import Variables
from ..lock.revisions import FIRST, current_revision
from ..lock.weights import weights_in_force
from ..record.host_file import compared_limits, identity
from . import extension, new_plan, own_files, schedule
from .folder import Repeat, file_name
from .forecast import ALL_STAGES, Forecast, RunLimits
from .samples import timestamp
from .state import HostState, Run
from .variants import fingerprint

APART_FROM_PLAN = ("limit on CPU time, memory or files", "load generators")  # the parts of a basis that no plan alters


def collection_version() -> str:
    """An installed collection has a manifest in place of its galaxy.yml."""
    manifest = roledata.COLLECTION / "MANIFEST.json"
    if manifest.exists():
        return str(json.loads(manifest.read_text(encoding="utf-8"))["collection_info"]["version"])
    return str(yaml.safe_load((roledata.COLLECTION / "galaxy.yml").read_text(encoding="utf-8"))["version"])


def fresh_name(results: Path, variables: Variables) -> str:
    experiment = chosen_plan(variables).experiment
    subject = file_name(experiment["name"] if experiment else variables.need("lab_name", forms.text))
    stem = f"{time.strftime('%Y%m%d-%H%M%S', time.gmtime())}-{subject}"
    names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    return next(name for name in names if not (results / name).exists())


def opened(
    stored: Mapping[str, Any],
    run: Run,
    invited: Sequence[str],
    states: Mapping[str, HostState],
    forecast: Forecast,
    variables: Variables,
) -> dict[str, Any]:
    """The record of a run that starts, or that carries on from `stored`."""
    chosen, now = chosen_plan(variables), timestamp(time.time())
    selections, budget = forecast.selections, forecast.limits.budget
    points = {name: selection.points for name, selection in selections.items()}
    hidden = {text for state in states.values() if state.selection for text in state.selection.secrets}
    first = {
        "run": run.name,
        "lab": variables.need("lab_name", forms.text),
        "started": now,
        "seed": run.seed,
        "repeats": chosen.repeats,
        "precision": forecast.limits.precision,
        "estimate": {"seconds": round(forecast.seconds), "by_kind": {k: round(it) for k, it in forecast.spent.items()}},
        "experiment": chosen.experiment,
        "plan": without(hidden, [entry.data for entry in chosen.entries]),
        "versions": {
            "benchlab.poc": collection_version(),
            "ansible-core": ansible_version,
            "python": platform.python_version(),
        },
        "revision": FIRST if stored else current_revision(),
        "hosts": list(invited),
        "interleaved": schedule.interleaved(point for plan in points.values() for point in plan),
        "timing": {"switch_seconds": 0.0, "prepare_seconds": 0.0},
    }
    if not stored and (weights := weights_in_force(variables)):
        first["weights"] = weights
    named = labels.listed(stored.get("labels", []), (point for plan in points.values() for point in plan))
    held = list(run.folder.statuses())
    planned = {repeat for name in points for it in points[name] for repeat in _repeats(name, it, it.repeats)}
    expected = {**stored.get("expected_by_host", {}), **_by_host({*held, *planned}, points)}
    skipped = [{"host": name, **skip} for name, selection in selections.items() for skip in selection.skipped]
    stored = extension.begun(stored, first, held) if run.extends else stored
    record = {
        **first,
        **stored,
        "state": "running",
        "ended": None,
        "budget": budget and {"seconds": budget, "last_stage": forecast.last_stage},
        "expected": sum(expected.values()),
        "expected_by_host": expected,
        "basis": {**stored.get("basis", {}), **{name: basis(state) for name, state in states.items()}},
        "point_basis": _point_basis(stored.get("point_basis", {}), states),
        "skipped": [skip for skip in stored.get("skipped", []) if skip["host"] not in states] + skipped,
        "files": own_files.listed(stored.get("files", []), states.values()),
        "labels": [{**it, "label": without(hidden, it["label"])} for it in named],
        "idle_power": {**_idle_power(states), **stored.get("idle_power", {})},
        "lost": {},
        "notes": [*stored.get("notes", []), *([f"Resumed at {now}."] if stored and not run.extends else [])],
    }
    if not stored.get("extensions"):
        return record
    return {
        **record,
        "interleaved": stored["interleaved"] and first["interleaved"],
        "skipped": extension.still_skipped([*stored["skipped"], *skipped], {*held, *planned}),
        "extensions": extension.tallied(stored["extensions"], held, planned, states),
    }


def _idle_power(states: Mapping[str, HostState]) -> dict[str, Any]:
    drawing = {name: state.idle_power for name, state in states.items() if state.idle_power}
    return {name: {scope: it._asdict() for scope, it in draws.items()} for name, draws in drawing.items()}


def _repeats(host: str, point: Point, total: int) -> list[Repeat]:
    return [(host, point.key, repeat) for repeat in range(1, total + 1)]


def _by_host(repeats: Iterable[Repeat], hosts: Iterable[str]) -> dict[str, int]:
    """What a host holds is expected of it too, although the present plan may not ask for it."""
    counts = Counter(host for host, _key, _repeat in repeats)
    return {name: counts[name] for name in hosts}


def _point_basis(stored: Mapping[str, Any], states: Mapping[str, HostState]) -> dict[str, Any]:
    return {**stored, **{name: {**stored.get(name, {}), **new_plan.point_basis(it)} for name, it in states.items()}}


def closed(
    record: Mapping[str, Any],
    invited: Sequence[str],
    active: Collection[str],
    states: Mapping[str, HostState],
    statuses: Mapping[Repeat, str],
) -> dict[str, Any]:
    reasons = {name: _why_lost(states.get(name), name in active) for name in invited}
    fitted = {name: it for name, it in states.items() if it.selection}
    decided = {repeat for name, it in fitted.items() for repeat in _decided(name, it)}
    expected = {**record["expected_by_host"], **_by_host({*statuses, *decided}, fitted)}
    ended = {
        **record,
        "expected": sum(expected.values()),
        "expected_by_host": expected,
        "ended": timestamp(time.time()),
        "lost": {name: reason for name, reason in reasons.items() if reason},
        "timing": {
            name: spent + sum(state.timing[name] for state in states.values())
            for name, spent in record["timing"].items()
        },
    }
    if record.get("extensions"):
        ended["extensions"] = extension.tallied(record["extensions"], list(statuses), (), ())
    return {**ended, "state": "failed" if problems(ended, list(statuses.values())) else "complete"}


def _decided(host: str, state: HostState) -> list[Repeat]:
    points = state.selection.points if state.selection else []
    return [repeat for it in points for repeat in _repeats(host, it, state.decisions.repeats(it) or it.repeats)]


def problems(record: Mapping[str, Any], statuses: Sequence[str]) -> list[str]:
    found = [f"{name}: {reason}" for name, reason in record["lost"].items()]
    if "failed" in statuses:
        found.append(f"{statuses.count('failed')} of {counted(len(statuses), 'sample')} failed. The report says why.")
    if len(statuses) < record["expected"]:
        missing = counted(record["expected"] - len(statuses), "sample")
        instead = " in place of benchmark_extend" if record.get("extensions") else ""
        found.append(f"{missing} did not run. To carry on, add -e benchmark_resume={record['run']}{instead}.")
    return found


def _why_lost(state: HostState | None, active: bool) -> str | None:
    if state is None or state.selection is None:
        return "It was unreachable, or failed, before the first sample. The playbook's output has the cause."
    if state.lost:
        return state.lost
    if state.in_force.variant or state.in_force.problem:
        return f"It is not back in its declared state; run provision. {state.in_force.problem or ''}".strip()
    return None if active else "A task failed on it. The playbook's output has the cause."


def basis(state: HostState) -> dict[str, Any]:
    """What a host's samples rest on, each part as a digest."""
    points = state.selection.points if state.selection else []
    return {
        "benchmark plan": digest(sorted([point.key, point.repeats, digest(point.options)] for point in points)),
        "settings": fingerprint(state.in_force.settings),
        "hardware or software": digest(identity(state.record)),
        "limit on CPU time, memory or files": digest(compared_limits(state.record)),
        "load generators": digest(sorted(state.host.clients)),
        "content of the workload's files": digest(sorted({it.content for it in own_files.of_host(state)})),
    }


def changes_since(
    stored: Mapping[str, Any], states: Mapping[str, HostState], limits: RunLimits, replanned: Collection[str] = ()
) -> list[str]:
    """What differs from when the run began, so that new samples would not be repeats of the old ones.

    A host that was lost from the start may join now. Of those that are `replanned`, `new_plan` compares the rest.
    """
    found = changes_in_inventory(stored, states, limits)
    for name, state in states.items():
        then, now = stored["basis"].get(name, {}), basis(state)
        parts = (part for part in then if name not in replanned or part in APART_FROM_PLAN)
        found += [f"{name}: the {part} changed since it began." for part in parts if then[part] != now[part]]
    return found


def changes_in_inventory(stored: Mapping[str, Any], hosts: Iterable[str], limits: RunLimits) -> list[str]:
    found = [f"{name} was not in it." for name in hosts if name not in stored["hosts"]]
    if stored.get("precision") != limits.precision:
        began = f"{stored['precision']:.2%}" if stored.get("precision") else "none"
        found.append(f"benchmark_precision changed: it began with {began}.")
    return found


def other_release(stored: Mapping[str, Any], extends: bool) -> list[str]:
    """A possible cause of changes that the user did not make."""
    release = (stored.get("versions") or {}).get("benchlab.poc")
    if not release or release == collection_version():
        return []
    return [
        f"It began with benchlab.poc {release}, and this is {collection_version()}, which may have corrected "
        f"a setting." + ("" if extends else f" If you changed nothing, finish it with {release}.")
    ]


def last_stage(stored: Mapping[str, Any], limits: RunLimits) -> int | None:
    """Under the same budget, a resumed run measures the same stages. Under another, they are chosen anew."""
    budget = stored.get("budget")
    return (budget["last_stage"] or ALL_STAGES) if budget and budget["seconds"] == limits.budget else None
