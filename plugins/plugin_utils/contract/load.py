"""What the suites that load a service share: dividing the load, merging latencies, and comparing counts."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import Any, cast

from ...module_utils.measure.model import GaugeRecord, LoadRecord
from ...module_utils.services.model import ServiceCounters
from ..core import forms
from ..core.errors import DoesNotFit, LabError
from ..core.forms import Form
from ..core.host import Host, Service
from .suite import Check, Command, Load, Metric, Raw, SampleContext, judged, unknown

PERCENTILES = {"p50": 0.5, "p90": 0.9, "p95": 0.95, "p99": 0.99, "p99_9": 0.999, "p99_99": 0.9999}
FOREIGN_SHARE = 0.01
USUAL_FILE_LIMIT = 1024
SPARE_PORTS = 64  # for whatever else a host connects to
EARLIEST_START = 0.5  # seconds; beyond that, the hosts' clocks disagree


def count_or_multiple(value: Any) -> int | str:
    """The form: a number, or `4x` for four times the service's CPUs."""
    word = str(value).strip().lower()
    try:
        return f"{forms.integer(1)(word[:-1])}x" if word.endswith("x") else forms.integer(1)(value)
    except ValueError:
        raise ValueError(
            f"{forms.shown(value)} is neither a count from 1 up, nor one for each CPU such as 4x."
        ) from None


def concurrency(declared: int | str, service: Service) -> int:
    return declared if isinstance(declared, int) else int(declared[:-1]) * len(service.cpus)


def whole_seconds(least: int) -> Form[str]:
    def read(value: Any) -> str:
        seconds = forms.seconds(value)
        if seconds != int(seconds) or seconds < least:
            raise ValueError(f"{forms.shown(value)} is not a whole number of seconds from {least} up.")
        return forms.seconds_label(value)

    return read


def service_of(context: SampleContext, name: str) -> Service:
    if name not in context.server.services:
        raise DoesNotFit(f"It needs {name}, which is not deployed here. Remove {name}_enabled: false.")
    return context.server.services[name]


def shares(total: int, parts: int) -> list[int]:
    """Divide as evenly as can be, losing nothing."""
    return [total // parts + (part < total % parts) for part in range(parts)]


def weighted_shares(total: int, weights: Sequence[float]) -> list[int]:
    """Divide in proportion to `weights`, losing nothing. While there is enough, no part stays empty."""
    given = [0] * len(weights)
    for _unit in range(total):
        given[min(range(len(given)), key=lambda part: (given[part] / weights[part], -weights[part]))] += 1
    return given


def within_quota(cpus: float, host: Host) -> float:
    """How many CPUs' worth of time the host can spend on so many CPUs. Older recordings of a host have no limits."""
    quota = host.limits["cpu_quota"] if "limits" in host.system else None
    return min(cpus, quota or cpus)


def need_ports(loader: Host, connections: int) -> None:
    """Each connection to one address and port takes one of the loader's local ports."""
    ports = loader.limits["local_ports"]
    if ports is not None and connections > ports - SPARE_PORTS:
        raise DoesNotFit(
            f"{loader.name} would open {connections:,} connections, and has local ports for "
            f"{max(0, ports - SPARE_PORTS):,}. Add a host to lab_clients, or widen net.ipv4.ip_local_port_range there."
        )


def need_open_files(loader: Host, count: int) -> None:
    """`with_open_files` can raise a process's limit only as far as the hard one."""
    most = loader.limits["open_files"]
    if count > most:
        raise DoesNotFit(
            f"A process on {loader.name} would open {count:,} files, and may open {most:,}. Add a host to lab_clients, "
            "or raise the hard limit on open files there (nofile in /etc/security/limits.conf)."
        )


def load_cpus(context: SampleContext, loader: Host, service: Service) -> tuple[int, ...]:
    """On the server itself, the cores that the service leaves free; on a client, or with none free, all."""
    taken = set(service.cpus) if context.local else set()
    return tuple(sorted(cpu for core in loader.cores if not taken & set(core.cpus) for cpu in core.cpus)) or loader.cpus


def apart(context: SampleContext, service: Service) -> list[Check]:
    if not context.local:
        return []
    shared = len(set(load_cpus(context, context.server, service)) & set(service.cpus))
    advice = f"The load shares CPUs with {service.name}. Add a host to lab_clients, or narrow {service.name}_cpus."
    return [judged("load_apart", shared > 0, shared, 0, advice)]


def with_open_files(count: int, argv: list[str]) -> list[str]:
    """A command that may open so many files."""
    return ["prlimit", f"--nofile={count}:", *argv] if count > USUAL_FILE_LIMIT else argv


def idle(seconds: float) -> Load:
    """For a client that has no share, as when there are fewer connections than clients."""
    return Load([Command("idle", ["sleep", f"{seconds:g}"])])


def outputs(raw: Raw) -> list[tuple[str, str]]:
    """The name and the output of each measured command."""
    return [
        (f"{name} on {host}", command["stdout"])
        for host, load in raw.loads.items()
        for name, command in load["commands"].items()
        if _is_measured(name)
    ]


def _is_measured(command: str) -> bool:
    return not command.startswith(("warmup", "idle"))


def records(label: str, output: str) -> list[dict[str, Any]]:
    return [json.loads(line) for line in re.findall(rf"^{label} (\{{.*\}})\s*$", output, re.MULTILINE)]


def result(name: str, output: str) -> dict[str, Any]:
    found = records("RESULT", output)
    if not found:
        raise LabError(f"{name} printed no result. Its output ends: {output.strip()[-200:] or 'nothing'}")
    return found[-1]


def latency_units(prefix: str = "", figures: Iterable[str] = ("mean", *PERCENTILES, "max")) -> dict[str, str]:
    """For a suite's METRICS."""
    return {f"{prefix}latency_{figure}": "s" for figure in figures}


def percentiles(bins: Iterable[tuple[float, int]], longest: float, names: Iterable[str]) -> dict[str, Metric]:
    """Read percentiles off all clients' pooled bins (seconds, count). One that too few operations back is unknown."""
    ordered = sorted(bins)
    running = list(accumulate(count for _seconds, count in ordered))
    total = running[-1] if running else 0

    def metric(share: float) -> Metric:
        needed = round(1 / (1 - share))
        if total < needed:
            return Metric(None, "s", "lower", f"It takes {needed:,} operations to see this percentile, not {total:,}.")
        rank = round(share * total, 6)
        return Metric(min(longest, next(it[0] for it, seen in zip(ordered, running) if seen >= rank)), "s", "lower")

    return {f"latency_{name}": metric(PERCENTILES[name]) for name in names}


def growth(gauge: GaugeRecord, service: str) -> dict[str, int]:
    """How far each of the server's counters moved."""
    before, after = cast(ServiceCounters, gauge["before"]), cast(ServiceCounters, gauge["after"])
    if before["pids"] != after["pids"]:
        raise LabError(f"{service} restarted during the sample. See its log: journalctl --unit 'benchlab-{service}*'.")
    return {name: after["counters"][name] - count for name, count in before["counters"].items()}


def _first_counted(raw: Raw) -> float:
    return cast(ServiceCounters, raw.gauge["before"])["time"]


def _unseen(raw: Raw, rate: float) -> int:
    """How many operations the server's first reading may have missed, since clients start only nearly on time."""
    commands = [it for load in raw.loads.values() for name, it in load["commands"].items() if _is_measured(name)]
    early = _first_counted(raw) - min(command["started"] for command in commands)
    return int(2 * rate * min(max(early, 0), EARLIEST_START))


def agreement(raw: Raw, clients: int, server: int, rate: float, slack: int) -> Check:
    """Hold the clients' count against the server's, which may have `slack` more: retries, and those in flight."""
    least, most = max(clients - _unseen(raw, rate), clients // 2), clients + slack + int(FOREIGN_SHARE * clients)
    observed, limit = {"clients": clients, "server": server}, [least, most]
    if server < least and raw.gauge.get("exact") is False:
        return unknown("server_count", "The server's first count was taken after the clients had started.", limit)
    if server < least:
        advice = "The server saw less work than the clients count, so something else answered. Check lab_address."
        return judged("server_count", True, observed, limit, advice, "invalid")
    if server > most and any(_warmed_up_late(load, _first_counted(raw)) for load in raw.loads.values()):
        return unknown("server_count", "A client's warm-up ran on after the server's first count.", limit)
    advice = "The server saw more work than the clients count, so another client is loading it. Stop that one."
    return judged("server_count", server > most, observed, limit, advice)


def _warmed_up_late(load: LoadRecord, counted_at: float) -> bool:
    ends = [it["started"] + it["seconds"] for name, it in load["commands"].items() if name.startswith("warmup")]
    return bool(ends) and (load["late"] > 0 or max(ends) > counted_at)
