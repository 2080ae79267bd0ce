"""The content of run.json, and what it tells of whether a run can be resumed."""

from __future__ import annotations

import json
import platform
import time
from collections.abc import Collection, Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import Any

import yaml
from ansible.release import __version__ as ansible_version

from ..benchmark import labels
from ..benchmark.experiments import chosen_plan
from ..contract.point import digest
from ..core import forms, roledata
from ..core.display import counted
from ..core.redaction import without
from ..core.variables import Variables
from ..lock.revisions import FIRST, current_revision
from ..lock.weights import weights_in_force
from ..record.host_file import compared_limits, identity
from . import own_files, schedule
from .folder import file_name
from .forecast import ALL_STAGES, Forecast, RunLimits
from .samples import timestamp
from .state import HostState, Run
from .variants import fingerprint


def collection_version() -> str:
    """An installed collection has a manifest in place of its galaxy.yml."""
    manifest = roledata.COLLECTION / "MANIFEST.json"
    if manifest.exists():
        return str(json.loads(manifest.read_text(encoding="utf-8"))["collection_info"]["version"])
    return str(yaml.safe_load((roledata.COLLECTION / "galaxy.yml").read_text(encoding="utf-8"))["version"])


def fresh_name(results: Path, variables: Variables) -> str:
    experiment = chosen_plan(variables).experiment
    subject = file_name(experiment["name"]) if experiment else variables.need("lab_name", forms.text)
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
    expected = {**stored.get("expected_by_host", {}), **{it: sum(p.repeats for p in points[it]) for it in points}}
    skipped = [{"host": name, **skip} for name, selection in selections.items() for skip in selection.skipped]
    return {
        **first,
        **stored,
        "state": "running",
        "ended": None,
        "budget": budget and {"seconds": budget, "last_stage": forecast.last_stage},
        "expected": sum(expected.values()),
        "expected_by_host": expected,
        "basis": {**stored.get("basis", {}), **{name: basis(state) for name, state in states.items()}},
        "skipped": [skip for skip in stored.get("skipped", []) if skip["host"] not in states] + skipped,
        "files": own_files.listed(stored.get("files", []), states.values()),
        "labels": [{**it, "label": without(hidden, it["label"])} for it in named],
        "lost": {},
        "notes": [*stored["notes"], f"Resumed at {now}."] if stored else [],
    }


def closed(
    record: Mapping[str, Any],
    invited: Sequence[str],
    active: Collection[str],
    states: Mapping[str, HostState],
    statuses: Sequence[str],
) -> dict[str, Any]:
    reasons = {name: _why_lost(states.get(name), name in active) for name in invited}
    expected = {**record["expected_by_host"], **{name: _expected(it) for name, it in states.items() if it.selection}}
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
    return {**ended, "state": "failed" if problems(ended, statuses) else "complete"}


def _expected(state: HostState) -> int:
    points = state.selection.points if state.selection else []
    return sum(state.decisions.repeats(point) or point.repeats for point in points)


def problems(record: Mapping[str, Any], statuses: Sequence[str]) -> list[str]:
    found = [f"{name}: {reason}" for name, reason in record["lost"].items()]
    if "failed" in statuses:
        found.append(f"{statuses.count('failed')} of {counted(len(statuses), 'sample')} failed. The report says why.")
    if len(statuses) < record["expected"]:
        missing = counted(record["expected"] - len(statuses), "sample")
        found.append(f"{missing} did not run. To carry on, add -e benchmark_resume={record['run']}.")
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


def changes_since(stored: Mapping[str, Any], states: Mapping[str, HostState], limits: RunLimits) -> list[str]:
    """What differs from when the run began, so that new samples would not be repeats of the old ones.

    A host that was lost from the start may join now.
    """
    found = [f"{name} was not in it." for name in states if name not in stored["hosts"]]
    for name, state in states.items():
        then, now = stored["basis"].get(name, {}), basis(state)
        found += [f"{name}: the {part} changed since it began." for part in then if then[part] != now[part]]
    if stored.get("precision") != limits.precision:
        began = f"{stored['precision']:.2%}" if stored.get("precision") else "none"
        found.append(f"benchmark_precision changed: it began with {began}.")
    release = (stored.get("versions") or {}).get("benchlab.poc")
    if found and release and release != collection_version():
        found.append(
            f"It began with benchlab.poc {release}, and this is {collection_version()}, which may have corrected "
            f"a setting. If you changed nothing, finish it with {release}."
        )
    return found


def last_stage(stored: Mapping[str, Any], limits: RunLimits) -> int | None:
    """Under the same budget, a resumed run measures the same stages. Under another, they are chosen anew."""
    budget = stored.get("budget")
    return (budget["last_stage"] or ALL_STAGES) if budget and budget["seconds"] == limits.budget else None
