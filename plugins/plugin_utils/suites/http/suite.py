"""HTTP requests at a fixed rate against the lab's nginx, sent by vegeta."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

from ....module_utils.suites import http as hooks
from ....module_utils.suites import vegeta_tally
from ....module_utils.suites.wrk import gauge
from ...contract import load, peak
from ...contract.load import latency_units
from ...contract.point import Point
from ...contract.suite import Call, Command, Cost, Load, Outcome, Raw, SampleContext, Workload
from ...core import forms
from ...core.errors import LabError
from ...core.forms import Form
from ...core.host import Host
from ...core.plan import Lab
from ...core.user_files import UserFile
from ..wrk import request
from ..wrk.sizing import SPARE, refuse_sharing, usable_cpus
from ..wrk.suite import Wrk
from . import output, sizing
from .sizing import Attack

TALLY, TARGET = Path(vegeta_tally.__file__), "target.json"
FIRST_RATE = 4000  # for each busy CPU of nginx or of the clients, whichever are fewer
LOG_LINE = 200  # bytes
FLAGS = (
    "-format=json",
    f"-targets={TARGET}",
    "-redirects=-1",  # a redirect is an answer, and may lead out of the lab
    "-max-body=0",  # bodies are read, but not kept
    "-http2=false",
    "-dns-ttl=-1",
    "-insecure",  # the lab's certificates are self-signed
)


def _connections(value: Any) -> int | str:
    return "auto" if str(value).strip().lower() == "auto" else load.count_or_multiple(value)


class FixedRate(Wrk):
    """It has the wrk suite's requests, and prepares the server in the same way."""

    PARAMS: ClassVar[Mapping[str, Form[Any]]] = {
        "rate": peak.rate,
        peak.LIMIT: peak.latency,
        **{
            name: Wrk.PARAMS[name] for name in ("protocol", "certificate", "keepalive", "duration", "warmup", "timeout")
        },
        **request.PARAMS,
        "connections": _connections,
    }
    LOAD_PARAMS = ("rate",)  # type: ignore[assignment]
    METRICS: ClassVar[Mapping[str, str]] = {"requests": "1/s", **latency_units()}
    TOOLS = ("vegeta",)
    MODULE = "benchlab.poc.measure_http"

    def validate(self, point: Point, lab: Lab) -> None:
        request.validate(point)
        limit, timeout = peak.p99_limit(point), point.options["timeout"]
        if limit and limit >= forms.seconds(timeout):
            raise LabError(f"A request is given up after {timeout}, which is within p99_limit. Raise timeout.")

    def user_files(self, point: Point) -> list[UserFile]:
        return request.user_files(point)

    def secrets(self, point: Point) -> list[str]:
        return request.secrets(point)

    def fit(self, context: SampleContext) -> list[Point]:
        refuse_sharing(context)
        sizing.refuse_excess(context)
        return [context.point]

    def method(self, context: SampleContext) -> int:
        return 1

    def costs(self, context: SampleContext) -> list[Cost]:
        logged = int(context.options["rate"] * self.seconds(context.point) * LOG_LINE)
        costs = (it for it in super().costs(context) if it.kind != "warming up")
        return [replace(it, written=logged) if it.kind == "logging" else it for it in costs]

    def first_load(self, context: SampleContext, parameter: str) -> int:
        service = load.service_of(context, "nginx")
        workers = load.within_quota(min(len(service.cpus), service.details["workers"]), context.server)
        return round(FIRST_RATE * min(workers, sum(usable_cpus(context, loader) for loader in context.loaders)))

    def workload(self, context: SampleContext) -> Workload:
        service, attacks = load.service_of(context, "nginx"), sizing.attacks_of(context)
        seconds, warmup, timeout = _times(context)
        clients = {
            name: {
                "processes": len(own),
                "rate": sum(it.rate for it in own),
                "connections": sum(it.connections for it in own),
            }
            for name, own in attacks.items()
        }
        return Workload(
            loads={loader.name: _load(context, loader, attacks[loader.name]) for loader in context.loaders},
            seconds=seconds,
            delay=warmup,
            deadline=warmup + seconds + 2 * timeout + 60,
            cpus=service.cpus,
            gauge=Call.of(gauge, {}),
            resolved={
                "connections": sum(it["connections"] for it in clients.values()),
                "by_client": clients,
                "server_threads": service.details["workers"],
                "path": str(request.request_of(context.point, service).path),
            },
            work={"seconds": float(seconds)},
        )

    def parse(self, context: SampleContext, workload: Workload, raw: Raw) -> Outcome:
        return output.outcome(context, workload, raw)


def _times(context: SampleContext) -> list[int]:
    return [int(forms.seconds(context.options[name])) for name in ("duration", "warmup", "timeout")]


def _load(context: SampleContext, loader: Host, attacks: list[Attack]) -> Load:
    service, (seconds, warmup, timeout) = load.service_of(context, "nginx"), _times(context)
    if not attacks:
        return load.idle(warmup + seconds)
    wanted = request.request_of(context.point, service)
    cpus = load.load_cpus(context, loader, service) if context.local else ()

    def command(number: int, attack: Attack) -> Command:
        """The load goes on until the window's last request has ended, or has been due for as long as the timeout."""
        argv = [f"./{hooks.PYTHON}", "-I", TALLY.name, f"--warmup={warmup}", f"--seconds={seconds}", "--"]
        argv += ["vegeta", f"-cpus={min(sizing.CPUS_EACH, usable_cpus(context, loader))}", "attack"]
        argv += [f"-rate={attack.rate}", f"-duration={warmup + seconds + timeout}s", f"-timeout={timeout}s"]
        argv += [
            f"-{name}={attack.connections}" for name in ("workers", "max-workers", "connections", "max-connections")
        ]
        argv += [f"-keepalive={str(context.options['keepalive']).lower()}", *FLAGS]
        # Its encoder and the tally together need less than one more CPU.
        return Command(f"vegeta-{number}", load.with_open_files(attack.connections + SPARE, argv), cpus, 3)

    target = {TARGET: _target(wanted)}
    return Load(
        commands=[command(number, it) for number, it in enumerate(attacks, 1)],
        before=Call.of(hooks.ready_client, wanted.probe),
        files={TALLY.name: TALLY.read_text(encoding="utf-8"), **({} if wanted.private else target)},
        secret_files={**wanted.secret_files, **(target if wanted.private else {})},
    )


def _target(wanted: request.PointRequest) -> str:
    """Unless it is told an encoding, Go asks for gzip and unpacks it."""
    sent = wanted.sent
    header = {name: [it] for name, it in {"Accept-Encoding": "identity", **sent["headers"]}.items()}
    target = {"method": sent["method"], "url": sent["server"] + sent["path"], "header": header, "body": sent["body"]}
    return json.dumps(target) + "\n"


SUITE = FixedRate()
