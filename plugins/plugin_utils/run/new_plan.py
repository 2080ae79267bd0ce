"""Whether a host is still what a run measured, now that it has another plan.

A plan brings its own tools, services and files, so the digests that a resumed run compares would always differ.
"""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from typing import Any

from ...module_utils.record.reading import is_unknown
from ..benchmark.desired import BenchmarkTools, services_needed
from ..contract.point import digest
from ..core.display import some
from ..core.services import declared_services
from ..record.host_file import identity
from . import own_files, variants
from .folder import RunFolder
from .state import HostState

BY_PLAN = ("tools", "libraries", "packages")  # the parts of a record's software that list what the plan uses


def point_basis(state: HostState) -> dict[str, str]:
    """By a point's key, a digest of the work that the key does not name."""
    points = state.selection.points if state.selection else []
    return {it.key: digest([it.options, own_files.contents(it, state.host)]) for it in points}


def changes(folder: RunFolder, stored: Mapping[str, Any], states: Mapping[str, HostState]) -> list[str]:
    """What differs on these hosts, apart from what their plan brings or no longer needs."""
    found = [f"{path} changed since it began." for path in own_files.edited(stored.get("files", []), states.values())]
    for name, state in states.items():
        then, now = folder.read_host(name), json.loads(json.dumps(state.record))
        differing = {
            "settings": _settings(then, now, state),
            "hardware or software": _hardware_and_software(then, now),
            "parameters or files of a point": list(_points(folder, stored, state)),
        }
        found += [f"{name}: the {part} changed since it began: {some(it)}." for part, it in differing.items() if it]
    return found


def _roles(record: Mapping[str, Any]) -> set[str]:
    return {setting["role"] for setting in record["settings"]}


def _settings(then: Mapping[str, Any], now: Mapping[str, Any], state: HostState) -> list[str]:
    """A service may come if the plan needs it. One that the plan no longer needs is left as it is, and is not read."""
    points, skipped = (state.selection.points, state.selection.skipped) if state.selection else ([], [])
    needed = services_needed({*(it.suite for it in points), *(it["suite"] for it in skipped)})
    may_come = {BenchmarkTools.role, *(needed - _roles(then))}
    may_go = {BenchmarkTools.role, *(declared_services().keys() - _roles(now))}
    old, new = variants.states(then["settings"]), variants.states(now["settings"])
    return sorted(
        [
            *(name for name in old.keys() & new.keys() if old[name] != new[name]),
            *(name for name in new.keys() - old.keys() if name.partition(" ")[0] not in may_come),
            *(name for name in old.keys() - new.keys() if name.partition(" ")[0] not in may_go),
        ]
    )


def _hardware_and_software(then: Mapping[str, Any], now: Mapping[str, Any]) -> list[str]:
    old, new = (
        {**it["hardware"], "drives' serials": it["serials"], **it["software"]} for it in map(identity, (then, now))
    )
    found = [name for name in {**old, **new} if name not in BY_PLAN and old.get(name) != new.get(name)]
    for part in (it for it in BY_PLAN if it in old):
        if is_unknown(old[part]) or is_unknown(new[part]):
            found += [part] if old[part] != new[part] else []
        else:
            found += [name for name, version in old[part].items() if new[part].get(name, version) != version]
    return found


def _points(folder: RunFolder, stored: Mapping[str, Any], state: HostState) -> Iterator[str]:
    """Runs of earlier releases have no digests, and there only the default pool can change under a point."""
    name, now = state.host.name, point_basis(state)
    then, measured = stored.get("point_basis", {}).get(name, {}), folder.measured(name)
    for point in state.selection.points if state.selection else []:
        if point.key not in measured:
            continue
        moved = measured[point.key].pool not in (None, point.options.get("pool"))
        if then[point.key] != now[point.key] if point.key in then else moved:
            yield point.label


def new_services(then: Mapping[str, Any], now: Mapping[str, Any]) -> list[str]:
    return [name for name in declared_services() if name in _roles(now) - _roles(then)]


def widened(then: Mapping[str, Any], now: Mapping[str, Any]) -> dict[str, Any]:
    """The stored record with the settings, software and findings that the plan brought. No value of it changes."""
    known = variants.states(then["settings"])
    settings = [it for it in now["settings"] if not variants.states([it]).keys() <= known.keys()]
    if not settings:
        return dict(then)
    old, new = then["software"], now["software"]
    software = {it: {**new[it], **old[it]} for it in BY_PLAN if not (is_unknown(old[it]) or is_unknown(new[it]))}
    named = {finding["name"] for finding in then["findings"]}
    return {
        **then,
        "software": {**old, **software},
        "settings": [*then["settings"], *settings],
        "findings": [*then["findings"], *(it for it in now["findings"] if it["name"] not in named)],
    }
