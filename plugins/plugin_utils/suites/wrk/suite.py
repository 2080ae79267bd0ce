"""wrk against the lab's nginx."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, ClassVar

from ....module_utils.nginx import site
from ....module_utils.suites import wrk as hooks
from ...contract import load
from ...contract.load import latency_units
from ...contract.point import Point
from ...contract.suite import Call, Command, Cost, Load, Outcome, Preparation, Raw, SampleContext, Suite, Workload
from ...core import forms
from ...core.forms import Form
from ...core.host import Host
from ...core.plan import Lab
from ...core.redaction import Masked
from ...core.user_files import UserFile
from . import output, request, script, sizing
from .sizing import WrkProcess

FIRST_CONNECTIONS = 2  # for each worker; with so few, some workers still wait for their clients
PILOT_SECONDS = {"duration": 5, "warmup": 1}
SCRIPT_PROBE = "2s"  # at most, for the first answers to a script's requests
FILL_RATE = 300e6  # bytes a second that one core hashes into a file to serve
LOG_RATE = 30_000 * 90  # bytes a second that a busy worker logs: its requests, times the length of a line
WARMUP_OVERRUN = 0.6  # wrk ends a little late, and the server's count is taken a little early


def _threads(value: Any) -> int | str:
    return "auto" if str(value).strip().lower() == "auto" else forms.integer(1)(value)


class Wrk(Suite):
    PARAMS: ClassVar[Mapping[str, Form[Any]]] = {
        "protocol": forms.choice("http", "https", what="protocol"),
        "certificate": forms.choice(*site.CERTIFICATES, what="certificate"),
        "keepalive": forms.boolean,
        **request.PARAMS,
        **script.PARAMS,
        "connections": load.count_or_multiple,
        "threads": _threads,
        "duration": load.whole_seconds(1),
        "warmup": load.whole_seconds(0),
        "timeout": load.whole_seconds(1),
    }
    LOAD_PARAMS = ("connections", "threads")
    METRICS: ClassVar[Mapping[str, str]] = {
        "requests": "1/s",
        "bandwidth": "B/s",
        **latency_units(),
        "corrected_latency_p99": "s",
        "segments_per_request": "1",
    }
    TOOLS = ("wrk",)
    FROM_CLIENTS = True
    SERVICE = "nginx"
    MODULE = "benchlab.poc.measure_wrk"

    def validate(self, point: Point, lab: Lab) -> None:
        request.validate(point)
        script.validate(point)

    def user_files(self, point: Point) -> list[UserFile]:
        return [*request.user_files(point), *script.user_files(point)]

    def secrets(self, point: Point) -> list[str]:
        return request.secrets(point)

    def seconds(self, point: Point) -> float:
        return forms.seconds(point.options["duration"]) + forms.seconds(point.options["warmup"])

    def fit(self, context: SampleContext) -> list[Point]:
        sizing.refuse_sharing(context)
        sizing.refuse_excess(context)
        return [context.point]

    def method(self, context: SampleContext) -> int:
        """Revision 2 divides the connections by the clients' CPUs. It must not vary between the hosts of one run."""
        undivided = 1 in (context.options["threads"], context.options["connections"]) and not context.point.peak
        return 1 if undivided else 2

    def costs(self, context: SampleContext) -> list[Cost]:
        nginx, size = load.service_of(context, "nginx").details, request.served_size(context.point)
        costs = [Cost("warming up", WARMUP_OVERRUN)] if forms.seconds(context.options["warmup"]) else []
        if size and size not in nginx["sizes"]:
            costs.append(Cost("filling", size / FILL_RATE, size, "run", f"nginx {site.url_path(size)}"))
        if _logs(nginx):
            costs.append(Cost("logging", 0, int(nginx["workers"] * LOG_RATE * self.seconds(context.point))))
        return costs

    def first_load(self, context: SampleContext, parameter: str) -> int:
        if parameter == "threads":
            return max(1, min(sizing.usable_cpus(context, loader) for loader in context.loaders) // 4)
        service = load.service_of(context, "nginx")
        workers = load.within_quota(min(len(service.cpus), service.details["workers"]), context.server)
        return max(FIRST_CONNECTIONS * math.ceil(workers), len(context.loaders))

    def pilot(self, point: Point) -> Point:
        lengths = {name: min(forms.seconds(point.options[name]), most) for name, most in PILOT_SECONDS.items()}
        return replace(point, options={**point.options, **{k: forms.seconds_label(v) for k, v in lengths.items()}})

    def preparation(self, context: SampleContext) -> Preparation | None:
        nginx, size = load.service_of(context, "nginx").details, request.served_size(context.point)
        if not _logs(nginx) and (size is None or size in nginx["sizes"]):
            return None
        return Preparation(Call.of(hooks.prepare, hooks.SiteFile(home=nginx["home"], size=size)), every_time=True)

    def workload(self, context: SampleContext) -> Workload:
        service, options = load.service_of(context, "nginx"), context.options
        processes = sizing.processes_of(context)
        clients = {
            name: {"threads": sum(it.threads for it in own), "connections": sum(it.connections for it in own)}
            for name, own in processes.items()
        }
        seconds, warmup = forms.seconds(options["duration"]), forms.seconds(options["warmup"])
        return Workload(
            loads={loader.name: _load(context, loader, processes[loader.name]) for loader in context.loaders},
            seconds=seconds,
            warmup=warmup and warmup + WARMUP_OVERRUN,
            deadline=max(seconds, warmup) + 60,
            cpus=service.cpus,
            gauge=Call.of(hooks.gauge, {}),
            resolved={
                "connections": sizing.connections_of(context),
                "threads": max(it["threads"] for it in clients.values()),
                "by_client": clients,
                "server_threads": service.details["workers"],
                "path": str(request.request_of(context.point, service).path),
            },
            work={"seconds": seconds},
        )

    def parse(self, context: SampleContext, workload: Workload, raw: Raw) -> Outcome:
        return output.outcome(context, workload, raw)

    def cleanup(self, context: SampleContext) -> Call | None:
        return Call.of(hooks.prepare, hooks.SiteFile(home=load.service_of(context, "nginx").details["home"], size=None))


def _load(context: SampleContext, loader: Host, processes: list[WrkProcess]) -> Load:
    service, options = context.server.services["nginx"], context.options
    if not processes:
        return load.idle(forms.seconds(options["duration"]))
    point, wanted = context.point, request.request_of(context.point, service)
    cpus = load.load_cpus(context, loader, service) if context.local else ()
    scripted = script.is_needed(point, wanted)
    headers = {name: it for name, it in wanted.headers.items() if not isinstance(it, Masked)}
    headers |= {} if options["keepalive"] else {"Connection": "close"}

    def argv(process: WrkProcess, duration: str, part: str) -> list[str]:
        words = ["wrk", f"--threads={process.threads}", f"--connections={process.connections}"]
        words += [f"--timeout={options['timeout']}", *(f"--header={name}: {it}" for name, it in headers.items())]
        words += [f"--duration={duration}"]
        if scripted:
            return [*words, f"--script={script.OWN}", wanted.url, str(process.connections), part]
        if part == "measure":
            return [*words, f"--script={script.REPORT}", wanted.url, str(process.connections)]
        return [*words, wanted.url]

    def commands(name: str, duration: str, part: str) -> list[Command]:
        return [
            Command(name + suffix, load.with_open_files(it.open_files, argv(it, duration, part)), cpus, it.threads)
            for suffix, it in zip(("", "-2"), processes)
        ]

    trying = argv(WrkProcess(1, 1), SCRIPT_PROBE, "probe") if "script" in options else None
    return Load(
        commands=commands("wrk", options["duration"], "measure"),
        warmup=commands("warmup", options["warmup"], "warmup") if forms.seconds(options["warmup"]) else [],
        before=Call.of(hooks.probe, hooks.SiteRequest(request=wanted.probe, script=trying)),
        files=script.files(point, wanted),
        secret_files={**wanted.secret_files, **script.secret_files(point, wanted)},
    )


def _logs(nginx: Mapping[str, Any]) -> bool:
    return bool(nginx["log_requests"] or nginx.get("site", {}).get("logs"))


SUITE = Wrk()
