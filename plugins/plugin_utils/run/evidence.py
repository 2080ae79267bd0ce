"""What the instruments recorded beside the tool: counters, telemetry, and the checks that rest on them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from statistics import median
from typing import Any, TypedDict

from ...module_utils.instruments.model import InstrumentOptions, PerfScope, WindowRecord
from ...module_utils.measure.model import CommandRecord
from ...module_utils.measure.server import NAME as SERVER_UNIT
from ..benchmark import catalogue
from ..checks import bottleneck, counters, efficiency, generator, power, surroundings, thermal, topdown
from ..checks.activity import SHORTEST_STEP, Activity, Span
from ..checks.bottleneck import Candidate
from ..checks.generator import GeneratorUse
from ..contract.load import within_quota
from ..contract.suite import Check, Metric, Outcome, Raw, SampleContext, Workload
from ..core import forms
from ..core.host import Host
from ..core.placement import physical_cores
from ..core.variables import Variables

STACKS_WANTED = 50_000  # in a profile, however many CPUs work and however long
MOST_STACKS_A_SECOND = 997  # on each CPU; a prime keeps out of step with timers
# What the instruments may add to the metrics of any suite, with the units.
METRICS = {
    **dict.fromkeys(("busy_cpus", "cycles_per_operation", "throttle_events", *counters.RATIOS), "1"),
    **{f"topdown_{name}": "1" for name in (*topdown.SHARES, topdown.SIBLING)},
    **{f"{mode}_time_per_operation": "s" for mode in efficiency.CPU_MODES},
    **{f"{scope}_power": "W" for scope in (*power.NO_SENSOR, "memory")},
    **{f"operations_per_{scope}_joule": "1/J" for scope in power.NO_SENSOR},
    "operations_per_core": "1/s",
    "cpu_clock": "Hz",
    "cpu_temperature": "degC",
}


class Profiled(TypedDict, total=False):
    profiled_cpus: float  # for a sample that records stacks, how many CPUs it is expected to keep busy


class InstrumentChoice(Profiled):
    events: list[str]
    spare_events: list[list[str]]
    thread_states: bool


@dataclass
class Evidence:
    counters: dict[str, dict[str, Any]] = field(default_factory=dict)
    telemetry: dict[str, dict[str, Any]] = field(default_factory=dict)
    metrics: dict[str, Metric] = field(default_factory=dict)
    checks: list[Check] = field(default_factory=list)
    limit: dict[str, Any] | None = None
    power_sources: dict[str, str] = field(default_factory=dict)


def read_settings(variables: Variables) -> InstrumentChoice:
    """The role variables that choose what is recorded."""
    return {
        "events": variables.need("benchmark_perf_events", counters.event_list),
        "spare_events": variables.need("benchmark_perf_events", counters.spare_events),
        "thread_states": variables.need("benchmark_thread_states", forms.boolean),
    }


def traceable(settings: InstrumentChoice, context: SampleContext, workload: Workload) -> Workload:
    """For a profile, the tool starts on the measured CPUs: before 6.7, perf has no symbols of what starts on others."""
    if "profiled_cpus" not in settings or _is_generated(context):
        return workload
    load = workload.loads[context.server.name]
    commands = [replace(it, cpus=it.cpus or workload.cpus) for it in load.commands]
    return replace(workload, loads={context.server.name: replace(load, commands=commands)})


def instruments(settings: InstrumentChoice, context: SampleContext, workload: Workload, host: str) -> InstrumentOptions:
    """The instruments to run on `host` during the window, each with its options."""
    container = _in_container(next(it for it in (context.server, *context.loaders) if it.name == host))
    if host != context.server.name:
        return {"telemetry": {"container": container, "unit": None, "quiet": None}}
    unit = _serving_unit(context)
    chosen: InstrumentOptions = {
        "telemetry": {"container": container, "unit": unit, "quiet": surroundings.tolerated(len(workload.cpus))},
        "sensors": {"cpus": list(workload.cpus), "power": not container},
    }
    scope = PerfScope(cpus=list(workload.cpus), cgroup=container)
    if "profiled_cpus" in settings:
        cpu_seconds = max(1.0, settings["profiled_cpus"]) * max(1.0, workload.seconds or context.point.seconds)
        chosen["stacks"] = {**scope, "rate": min(MOST_STACKS_A_SECOND, STACKS_WANTED / cpu_seconds)}
    elif settings["events"]:
        chosen["perf"] = {**scope, "events": settings["events"], "spare": settings["spare_events"]}
    if settings["thread_states"]:
        chosen["threads"] = {"unit": unit}
    return chosen


def idle_instruments(server: Host) -> InstrumentOptions:
    container, cpus = _in_container(server), list(server.cpus)
    return {
        "telemetry": {"container": container, "unit": None, "quiet": None, "cpus": cpus},
        "sensors": {"cpus": cpus, "power": not container},
    }


def assess(context: SampleContext, workload: Workload, raw: Raw, outcome: Outcome) -> Evidence:
    """Besides the outcome's figures this reads its `details`: the `drives` measured and their `link_share`, and by host
    the share of the generator's CPU time that was `polling`.
    """
    evidence = Evidence()
    window = raw.windows[context.server.name]
    if "perf" in window:
        perf = window["perf"]
        evidence.counters = counters.parse(perf)
        operations = outcome.operations * perf["seconds"] if outcome.operations and perf["seconds"] else None
        evidence.metrics.update(counters.ratios(evidence.counters, operations))
        evidence.metrics.update(topdown.metrics(perf))
        evidence.checks.append(counters.check(evidence.counters))

    loaders = [loader for loader in context.loaders if workload.loads[loader.name].commands]
    hosts = {loader.name: _activity(loader, loader.cpus, raw) for loader in loaders}
    server = hosts[context.server.name] = _activity(context.server, workload.cpus, raw)
    evidence.telemetry = {name: activity.series() for name, activity in hosts.items()}
    if "threads" in window:
        evidence.telemetry[context.server.name]["thread_states"] = window["threads"]["rows"]
    evidence.checks += _server_checks(context, workload, raw, server, outcome)

    busy, generated = server.busy_cpus(), _is_generated(context)
    share = None if busy is None else min(1.0, _busy_share(server))
    shared = generated and context.local and server.container  # one cgroup holds both
    if busy is not None and shared:
        busy = max(0.0, busy - generator.cpus_used(_commands(context.server, workload, raw)))
        share = min(1.0, busy / server.capacity)
    evidence.metrics.update(efficiency.metrics(busy, working_cores(context, workload), outcome.operations))
    evidence.metrics.update(efficiency.times_by_mode(server, outcome.operations, shared))
    if "sensors" in window:
        _add_sensors(evidence, window, server, outcome.operations)
    use, host = generator.busiest([_use(it, hosts[it.name], context, workload, raw, outcome) for it in loaders], share)
    candidates = list(bottleneck.server_candidates(server, share, None if generated else use))
    if generated:
        check = generator.check(use, host, share)
        evidence.checks.append(check)
        client = Candidate("client", use, f"the load generator on {host} used {use:.0%} of its CPU time")
        others = list(_client_candidates(context, hosts, outcome))
        server_has_room = (share or 0) < surroundings.SATURATED
        candidates = [*others, *candidates] if server_has_room else [*candidates, *others]
        candidates.insert(0 if check.status == "suspect" else len(candidates), client)
    candidates = [*bottleneck.link_candidates(hosts), *candidates]
    if link := outcome.details.get("link_share"):
        candidates.insert(0, Candidate("link", link / 0.9, f"the drives moved {link:.0%} of what PCIe can signal"))
    evidence.limit = bottleneck.likely_limit(candidates)
    return evidence


def _add_sensors(evidence: Evidence, window: WindowRecord, server: Activity, operations: float | None) -> None:
    climate, drawn = thermal.Climate.of(window["sensors"], server), power.draws(window["sensors"])
    cycles = evidence.counters.get("cycles", {}).get("value")
    counted = thermal.counted_clock(cycles and cycles / window["perf"]["seconds"], server, climate)
    evidence.metrics.update({**thermal.metrics(climate, counted), **power.metrics(drawn, operations, server.container)})
    evidence.checks.append(thermal.check(climate))
    evidence.power_sources = {scope: draw.source for scope, draw in drawn.items()}


def working_cores(context: SampleContext, workload: Workload) -> float | None:
    """The server's cores that could do the measured work, by which a result per core is divided.

    They are no more than its threads: a local tool's own, or a service's `server_threads` among the resolved values.
    """
    threads = workload.resolved.get("server_threads") if _is_generated(context) else _threads(context.server, workload)
    cores = physical_cores(workload.cpus, context.server)
    return within_quota(min(cores, threads or cores), context.server) or None


def _is_generated(context: SampleContext) -> bool:
    """Whether the commands only bring the load, and something else does the measured work."""
    return context.point.remote or _serving_unit(context) is not None


def _serving_unit(context: SampleContext) -> str | None:
    """How the names of the units begin that answer the load."""
    suite = catalogue.suite(context.point.suite)
    return f"benchlab-{suite.SERVICE}" if suite.SERVICE else SERVER_UNIT if suite.servers(context) else None


def _in_container(host: Host) -> bool:
    return bool(host.system["container"])


def _activity(host: Host, cpus: tuple[int, ...], raw: Raw) -> Activity:
    return Activity(raw.windows[host.name]["telemetry"], cpus, _in_container(host))


def _busy_share(activity: Activity) -> float:
    """Of the whole window or of its median second, if that is more: a slow start must not hide saturated CPUs."""
    ticks = activity.record["ticks"]
    seconds = [activity.busy_cpus(span) or 0 for span in map(Span, ticks, ticks[1:]) if span.seconds >= SHORTEST_STEP]
    return max(activity.busy_cpus() or 0, median(seconds or [0])) / activity.capacity


def _commands(host: Host, workload: Workload, raw: Raw) -> list[CommandRecord]:
    return [raw.loads[host.name]["commands"][command.name] for command in workload.loads[host.name].commands]


def _threads(host: Host, workload: Workload) -> int | None:
    """Of all its commands together. A command that does not state its own has the workload's resolved `threads`."""
    counts = [it.threads or workload.resolved.get("threads") for it in workload.loads[host.name].commands]
    known = [count for count in counts if isinstance(count, int)]
    return sum(known) if len(known) == len(counts) else None


def _use(
    host: Host, activity: Activity, context: SampleContext, workload: Workload, raw: Raw, outcome: Outcome
) -> GeneratorUse:
    """How much of the CPU time open to it the load on `host` used. A client's interrupts count too."""
    cpus = len({cpu for command in workload.loads[host.name].commands for cpu in command.cpus or host.cpus})
    runnable = min(cpus, _threads(host, workload) or cpus)
    capacity = min(runnable, activity.record["quota"] or runnable)
    own = generator.cpus_used(_commands(host, workload, raw)) / capacity
    share = own if context.local else max(own, _busy_share(activity))
    return GeneratorUse(host.name, share, outcome.details.get("polling", {}).get(host.name, 0.0), capacity < runnable)


def _client_candidates(context: SampleContext, hosts: Mapping[str, Activity], outcome: Outcome) -> Iterator[Candidate]:
    """What a client can run out of besides the generator's CPU time."""
    for check in outcome.checks:
        if check.name == "client_ports" and check.status == "suspect":
            yield Candidate("client", 1.0, f"closed connections held {check.observed:.0%} of a client's local ports")
    yield from bottleneck.interrupt_candidates({name: it for name, it in hosts.items() if name != context.server.name})


def _shares_cpus(client: Host, server: Host) -> bool:
    """Containers on one machine have the same boot, with which a host's identity begins."""
    boots = {host.system["identity"].partition(":")[0] for host in (client, server)}
    return client.name != server.name and len(boots) == 1 and bool(set(client.cpus) & set(server.cpus))


def _neighbours(context: SampleContext, workload: Workload, raw: Raw, server: Activity) -> Check:
    inside = surroundings.neighbours("neighbours", server.record["others"], len(server.cpus), "during the window")
    if not server.container:
        return inside
    beside = (it for it in context.loaders if not context.local and _shares_cpus(it, context.server))
    clients = sum(generator.cpus_used(_commands(it, workload, raw)) for it in beside)
    outside = surroundings.outside_container(server, context.server.cpus, clients)
    return surroundings.with_outside(inside, outside, len(context.server.cpus))


def _server_checks(
    context: SampleContext, workload: Workload, raw: Raw, server: Activity, outcome: Outcome
) -> Iterator[Check]:
    if before := server.record["before"]:
        yield surroundings.neighbours("quiet_before", before, len(server.cpus), "before the start")
    yield _neighbours(context, workload, raw, server)
    yield surroundings.stolen_time(server)
    yield surroundings.arrays(server, set(outcome.details.get("drives", ())))
    claimed = outcome.metrics.get("bandwidth")
    if not context.local and claimed and claimed.value and claimed.unit == "B/s":
        yield surroundings.nic_ceiling(server, claimed.value)
