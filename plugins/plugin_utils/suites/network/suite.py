"""The network between a server and its clients: throughput with iperf3, round trips, and the MTU."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, ClassVar

from ....module_utils.suites import network as hooks
from ...contract import load
from ...contract.load import latency_units
from ...contract.point import Point
from ...contract.suite import Call, Cost, Load, Outcome, Raw, SampleContext, ServerProcess, Suite, Workload
from ...core import forms, placement
from ...core.errors import DoesNotFit, LabError
from ...core.forms import Form
from ...core.plan import Lab
from . import round_trips, streams, throughput
from .streams import ECHO_PORT, IPERF_PORTS

USED = {"throughput": ("direction", "streams"), "latency": ("size",)}
SHARED = ("mtu", "cores", "duration")
LONGEST = 86400  # seconds; iperf.h: MAX_TIME
LARGEST_MESSAGE = 64 << 10  # a larger one could fill both sides' buffers before either reads
SECONDS_TO_SERVE = 0.05  # to start and stop one server process
NO_CLIENTS = "It measures the way from a client to the server, and this server has none. Add a host to lab_clients."


def _auto_or(form: Form[int]) -> Form[int | str]:
    def read(value: Any) -> int | str:
        try:
            return "auto" if str(value).strip().lower() == "auto" else form(value)
        except ValueError as error:
            raise ValueError(f"{error} auto suits the hosts.") from error

    return read


def _size(value: Any) -> str:
    if not 1 <= forms.size(value) <= LARGEST_MESSAGE:
        raise ValueError(f"{forms.shown(value)} is out of range. Use 1 byte to {forms.size_label(LARGEST_MESSAGE)}.")
    return forms.size_label(value)


def _duration(value: Any) -> str:
    if forms.seconds(value) > LONGEST:
        raise ValueError(f"{forms.shown(value)} is longer than iperf3 runs. Use at most 24h, and more repeats.")
    return load.whole_seconds(1)(value)


class NetworkSuite(Suite):
    PARAMS: ClassVar[Mapping[str, Form[Any]]] = {
        "measure": forms.choice(*USED, what="measurement"),
        "direction": forms.choice("both", *streams.DIRECTIONS, what="direction"),
        "streams": _auto_or(forms.integer(1, len(IPERF_PORTS) * streams.MOST_PARALLEL)),
        "size": _size,
        "mtu": _auto_or(forms.integer(576, 65535)),
        "cores": placement.as_declared,
        "duration": _duration,
    }
    LOAD_PARAMS = ("streams",)
    METRICS: ClassVar[Mapping[str, str]] = {
        **dict.fromkeys(("bandwidth", "bandwidth_to_server", "bandwidth_from_server"), "B/s"),
        **dict.fromkeys(("round_trips", "retransmits"), "1/s"),
        **dict.fromkeys(("line_rate_share", "retransmit_share"), "1"),
        **latency_units(),
        **dict.fromkeys(("latency_min", "probe_overhead"), "s"),
        "path_mtu": "B",
    }
    TOOLS = SERVER_TOOLS = ("iperf3", "python3")
    HELPERS = ("ip",)
    FROM_CLIENTS = NEEDS_CLIENTS = True
    PORTS = (ECHO_PORT, *IPERF_PORTS)
    MODULE = "benchlab.poc.measure_network"

    def validate(self, point: Point, lab: Lab) -> None:
        """A parameter that changes nothing would still label the results."""
        used = (*USED[point.options["measure"]], *SHARED)
        if "measure" in point.params:
            raise LabError("measure is what tells the cases apart. Choose the other case instead.")
        if idle := [name for name in point.declared if name not in (*used, "measure")]:
            raise LabError(f"{point.case} takes no {idle[0]}. Its parameters are: {', '.join(used)}.")
        if not lab.driven:
            raise DoesNotFit(NO_CLIENTS)

    def seconds(self, point: Point) -> float:
        return forms.seconds(point.options["duration"])

    def fit(self, context: SampleContext) -> list[Point]:
        self.workload(context)
        return [context.point]

    def costs(self, context: SampleContext) -> list[Cost]:
        return [Cost("starting servers", SECONDS_TO_SERVE * len(self.servers(context)))]

    def servers(self, context: SampleContext) -> list[ServerProcess]:
        return [round_trips.server(), *map(throughput.server, _pairs(context))]

    def workload(self, context: SampleContext) -> Workload:
        seconds, pairs, server = int(self.seconds(context.point)), _pairs(context), context.server
        proof = Call.of(hooks.prove_path, hooks.EchoServer(address=server.address, port=ECHO_PORT))

        def load_of(client: str) -> Load:
            if not pairs:
                files = {round_trips.CLIENT: round_trips.source(round_trips.CLIENT)}
                return Load([round_trips.command(context, seconds)], before=proof, files=files)
            commands = [throughput.command(context, pair, seconds) for pair in pairs if pair.client == client]
            return Load(commands or load.idle(seconds).commands, before=proof)

        return Workload(
            loads={loader.name: load_of(loader.name) for loader in context.loaders},
            seconds=seconds,
            deadline=seconds + 60,
            cpus=streams.server_cpus(context),
            gauge=Call.of(hooks.read_links, hooks.LinkEnds(address=server.address, clients=dict(server.clients))),
            resolved={
                **({"streams": streams.stream_count(context), "processes": len(pairs)} if pairs else {}),
                "server_threads": len(pairs or context.loaders),
            },
            work={"engine": "iperf3" if pairs else "ping_pong", "seconds": seconds},
        )

    def parse(self, context: SampleContext, workload: Workload, raw: Raw) -> Outcome:
        return throughput.outcome(context, raw) if _pairs(context) else round_trips.outcome(context, raw)


def _pairs(context: SampleContext) -> list[streams.IperfPair]:
    return streams.pairs(context) if context.options["measure"] == "throughput" else []


SUITE = NetworkSuite()
