"""wrk against the lab's nginx."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar

from ....module_utils.nginx import site
from ....module_utils.suites import wrk as hooks
from ...contract import load
from ...contract.point import Point
from ...contract.suite import Call, Command, Load, Outcome, Preparation, Raw, SampleContext, Suite, Workload
from ...core import forms
from ...core.errors import DoesNotFit
from ...core.forms import Form
from ...core.host import Host
from . import output

SCRIPT = "wrk_report.lua"
SPARE_FILES = 64  # what a process has open besides its connections
USUAL_FILE_LIMIT = 1024
WARMUP_OVERRUN = 0.6  # wrk ends a little late, and the server's count is taken a little early


def _body(value: Any) -> str:
    if str(value).strip().lower() == "memory":
        return "memory"
    try:
        return forms.size_label(value)
    except ValueError:
        raise ValueError(f"{forms.shown(value)} is neither memory nor a size such as 0, 1k or 100k.") from None


def _threads(value: Any) -> int | str:
    return "auto" if str(value).strip().lower() == "auto" else forms.integer(1)(value)


def threads_for(connections: int, most: int) -> int:
    """wrk drops the connections that do not divide among its threads, so take a number that leaves none."""
    return max(count for count in range(1, min(most, connections) + 1) if connections % count == 0)


class Wrk(Suite):
    PARAMS: ClassVar[Mapping[str, Form[Any]]] = {
        "protocol": forms.choice("http", "https", what="protocol"),
        "certificate": forms.choice(*site.CERTIFICATES, what="certificate"),
        "keepalive": forms.boolean,
        "body": _body,
        "connections": load.count_or_multiple,
        "threads": _threads,
        "duration": load.whole_seconds(1),
        "warmup": load.whole_seconds(0),
        "timeout": load.whole_seconds(1),
    }
    LOAD_PARAMS = ("connections", "threads")
    TOOLS = ("wrk",)
    FROM_CLIENTS = True
    SERVICE = "nginx"
    MODULE = "benchlab.poc.measure_wrk"

    def seconds(self, point: Point) -> float:
        return forms.seconds(point.options["duration"]) + forms.seconds(point.options["warmup"])

    def fit(self, context: SampleContext) -> list[Point]:
        service = load.service_of(context, "nginx")
        nginx, connections = service.details, load.concurrency(context.options["connections"], service)
        room = nginx["workers"] * (min(nginx["connections_per_worker"], nginx["open_files"]) - SPARE_FILES // 4)
        if connections > room:
            raise DoesNotFit(
                f"{connections} connections are more than the {room} that nginx's workers can hold. "
                "Raise nginx_connections_per_worker and nginx_open_files."
            )
        return [context.point]

    def preparation(self, context: SampleContext) -> Preparation | None:
        nginx, size = load.service_of(context, "nginx").details, _size(context)
        if not nginx["log_requests"] and (size is None or size in nginx["sizes"]):
            return None
        return Preparation(Call.of(hooks.prepare, hooks.SiteFile(home=nginx["home"], size=size)), every_time=True)

    def workload(self, context: SampleContext) -> Workload:
        service, options = load.service_of(context, "nginx"), context.options
        connections = load.concurrency(options["connections"], service)
        portions = dict(
            zip((loader.name for loader in context.loaders), load.shares(connections, len(context.loaders)))
        )
        threads = {
            loader.name: threads_for(portions[loader.name], self._most_threads(context, loader))
            for loader in context.loaders
            if portions[loader.name]
        }
        seconds, warmup = forms.seconds(options["duration"]), forms.seconds(options["warmup"])
        return Workload(
            loads={
                it.name: self._load(context, it, portions[it.name], threads.get(it.name, 0)) for it in context.loaders
            },
            seconds=seconds,
            warmup=warmup and warmup + WARMUP_OVERRUN,
            deadline=max(seconds, warmup) + 60,
            cpus=service.cpus,
            gauge=Call.of(hooks.gauge, {}),
            resolved={
                "connections": connections,
                "threads": max(threads.values()),
                "path": site.url_path(_size(context)),
            },
            work={"seconds": seconds},
        )

    def parse(self, context: SampleContext, workload: Workload, raw: Raw) -> Outcome:
        return output.outcome(context, workload, raw)

    def cleanup(self, context: SampleContext) -> Call | None:
        return Call.of(hooks.prepare, hooks.SiteFile(home=load.service_of(context, "nginx").details["home"], size=None))

    def _most_threads(self, context: SampleContext, loader: Host) -> int:
        declared = context.options["threads"]
        return (
            len(load.load_cpus(context, loader, context.server.services["nginx"]))
            if declared == "auto"
            else int(declared)
        )

    def _load(self, context: SampleContext, loader: Host, connections: int, threads: int) -> Load:
        if not connections:
            return load.idle(forms.seconds(context.options["duration"]))
        service, options = context.server.services["nginx"], context.options
        server = service.details["urls"]["http" if options["protocol"] == "http" else options["certificate"]]
        files = connections + 2 * threads + SPARE_FILES
        argv = [
            *(["prlimit", f"--nofile={files}:"] if files > USUAL_FILE_LIMIT else []),
            *("wrk", f"--threads={threads}", f"--connections={connections}", f"--timeout={options['timeout']}"),
            *([] if options["keepalive"] else ["--header=Connection: close"]),
        ]
        url = server + site.url_path(_size(context))
        cpus = load.load_cpus(context, loader, service) if context.local else ()
        measured = [*argv, f"--duration={options['duration']}", f"--script={SCRIPT}", url, str(connections)]
        warmup = [Command("warmup", [*argv, f"--duration={options['warmup']}", url], cpus)]
        return Load(
            commands=[Command("wrk", measured, cpus)],
            warmup=warmup if forms.seconds(options["warmup"]) else [],
            before=Call.of(hooks.probe, hooks.SiteRequest(server=server, size=_size(context))),
            files={SCRIPT: Path(__file__).with_name(SCRIPT).read_text(encoding="utf-8")},
        )


def _size(context: SampleContext) -> int | None:
    return None if context.options["body"] == "memory" else forms.size(context.options["body"])


SUITE = Wrk()
