"""Open the folder of a run that is new, resumed or extended, and fix what is to be measured."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ..core.errors import LabError
from ..core.variables import Variables
from . import extension, new_plan, own_files, run_file
from .decisions import Decisions
from .folder import RunFolder
from .forecast import ALL_STAGES, Forecast, RunLimits, ServerPlan, forecast
from .schedule import Stored
from .state import HostState, Run


def preview_extension(folder: RunFolder, servers: Mapping[str, ServerPlan], limits: RunLimits) -> Forecast:
    """What the run lacks, as far as the inventory alone tells it. The budget waits until more is known."""
    stored = folder.read_run()
    extension.check_finished(folder)
    _refuse(stored["run"], "extended", run_file.changes_in_inventory(stored, servers, limits))
    decisions, done = _replayed(folder, limits)
    servers = {name: replace(it, decisions=decisions[name]) for name, it in servers.items()}
    lacking = forecast(servers, limits, stored["seed"], done, ALL_STAGES)
    extension.check_adds(stored["run"], lacking, decisions)
    return lacking


def open_run(
    run: Run, invited: Sequence[str], hosts: Mapping[str, HostState], variables: Variables
) -> tuple[Forecast, dict[str, HostState]]:
    """Give the schedule, and the hosts with their share of it. A run that is refused stays as it was."""
    folder, limits = run.folder, RunLimits.read(variables)
    stored = folder.read_run() if run.resumed else {}
    joining = {name: hosts[name] for name in extension.joining(stored, hosts, run.extends)}
    if run.extends:
        extension.check_finished(folder)
    if run.resumed:
        changed = [*new_plan.changes(folder, stored, joining), *run_file.changes_since(stored, hosts, limits, joining)]
        changed += run_file.other_release(stored, run.extends) if changed else []
        _refuse(run.name, "extended" if run.extends else "resumed", changed)
    if run.resumed and not run.extends:
        folder.mend()
    decisions, done = _replayed(folder if run.resumed else None, limits)
    servers = {
        name: ServerPlan(it.selection, list(it.host.clients), it.call_seconds, decisions[name])
        for name, it in hosts.items()
        if it.selection
    }
    expected = forecast(servers, limits, run.seed, done, None if run.extends else run_file.last_stage(stored, limits))
    if run.extends:
        extension.check_adds(run.name, expected, decisions)
        folder.mend()
    if not run.resumed:
        folder.create()
    own_files.store(folder.path, hosts.values())
    record = run_file.opened(stored, run, invited, hosts, expected, variables)
    record["notes"] += _widen_records(folder, joining)
    folder.write_run(record)
    for name, host in hosts.items():
        if name not in stored.get("basis", {}):
            folder.write_host(host.record)
    shares = {
        name: replace(it, selection=expected.selections[name], decisions=decisions[name]) for name, it in hosts.items()
    }
    return expected, shares


def _refuse(name: str, what: str, changes: Sequence[str]) -> None:
    if changes:
        raise LabError(f'Run "{name}" cannot be {what}. Undo the change, or start a new run.', *changes)


def _replayed(folder: RunFolder | None, limits: RunLimits) -> tuple[Mapping[str, Decisions], set[Stored]]:
    decisions: defaultdict[str, Decisions] = defaultdict(lambda: Decisions(limits.precision))
    return decisions, folder.replay(decisions) if folder else set()


def _widen_records(folder: RunFolder, states: Mapping[str, HostState]) -> list[str]:
    """Give a note for each service that the earlier samples did not have beside them."""
    notes = []
    for name, state in states.items():
        then = folder.read_host(name)
        if (record := new_plan.widened(then, state.record)) != then:
            folder.write_host(record)
        came = new_plan.new_services(then, state.record)
        notes += [f"{name}: {service} joined the lab only when the run was extended." for service in came]
    return notes
