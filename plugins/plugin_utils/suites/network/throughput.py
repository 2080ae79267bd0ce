"""iperf3's commands, and what its reports come to. Both use only what 3.5, the version of RHEL 8, has."""

from __future__ import annotations

import json
from dataclasses import dataclass
from typing import Any

from ...checks.throughput import steadiness
from ...contract.suite import Check, Command, Metric, Outcome, Raw, SampleContext, ServerProcess, judged
from ...core import forms
from ...core.errors import LabError
from . import streams
from .links import MeasuredPaths, least_counted
from .streams import IperfPair

MOST_RETRANSMITS = 0.01  # of the segments; TCP finds a full link's limit by losing a few
ACKNOWLEDGEMENT = 120  # bytes at most, with IPv6 and selective ones; a segment brings back no more than one
OTHER_SHARE, OTHER_BYTES = 0.05, 16 << 20  # beside the load: SSH, and segments that are not full
LONGEST_SPAN = 1.1  # of the duration
COUNTER_OF = {"to_server": "rx_bytes", "from_server": "tx_bytes"}


def server(pair: IperfPair) -> ServerProcess:
    argv = ("iperf3", "--server", "--bind={address}", f"--port={pair.port}", "--interval=0")
    return ServerProcess(argv, (pair.port,))


def command(context: SampleContext, pair: IperfPair, seconds: int) -> Command:
    argv = ["iperf3", f"--client={context.server.address}", f"--port={pair.port}", f"--time={seconds}"]
    argv += [f"--parallel={pair.streams}", "--connect-timeout=10000", "--json"]
    return Command(pair.name, [*argv, *(["--reverse"] if pair.direction == "from_server" else [])], threads=1)


@dataclass(frozen=True)
class Transfer:
    """What one pair moved, as its receiver counted it. `start` is in seconds after the agreed time."""

    pair: IperfPair
    start: float
    seconds: float
    sent: int
    received: int
    retransmits: int
    series: list[float]
    version: str
    congestion_control: str | None

    @classmethod
    def read(cls, pair: IperfPair, raw: Raw) -> Transfer:
        load = raw.loads[pair.client]
        record, first = load["commands"][pair.name], min(it["started"] for it in load["commands"].values())
        report: dict[str, Any] = json.loads(record["stdout"][record["stdout"].index("{") :])  # after any warning
        if "error" in report:  # some versions still exit with 0
            raise LabError(f"iperf3 on {pair.client} failed: {report['error']}")
        end, intervals = report["end"], [it["sum"] for it in report["intervals"]]
        if not end["sum_received"]["bytes"]:
            raise LabError(f"iperf3 moved nothing {pair.direction} for {pair.client}, on port {pair.port}.")
        return cls(
            pair,
            start=load["late"] + record["started"] - first,
            seconds=end["sum_received"]["seconds"],
            sent=max(end["sum_sent"]["bytes"], end["sum_received"]["bytes"]),
            received=end["sum_received"]["bytes"],
            retransmits=end["sum_sent"]["retransmits"],
            series=_by_second(intervals, report["start"]["test_start"]["duration"]),
            version=report["start"]["version"].split()[1],
            congestion_control=end.get("sender_tcp_congestion"),
        )


def _by_second(intervals: list[dict[str, float]], seconds: int) -> list[float]:
    """A process that was held up reports one long interval, or short ones to catch up."""
    series = [0.0] * seconds
    for it in intervals:
        for second in range(int(it["start"]), min(seconds, int(it["end"]) + 1)):
            overlap = min(it["end"], second + 1) - max(it["start"], second)
            series[second] += it["bytes"] * overlap / (it["end"] - it["start"]) if overlap > 0 else 0
    return series


def _span(transfers: list[Transfer]) -> float:
    """From the first start to the last end. Rates of processes that did not quite overlap would add up to too much."""
    return max(it.start + it.seconds for it in transfers) - min(it.start for it in transfers)


def _rate(transfers: list[Transfer]) -> float:
    return sum(it.received for it in transfers) / _span(transfers)


def outcome(context: SampleContext, raw: Raw) -> Outcome:
    paths = MeasuredPaths.of(context.server.name, raw)
    transfers = [Transfer.read(pair, raw) for pair in streams.pairs(context)]
    ways = {way: [it for it in transfers if it.pair.direction == way] for way in streams.directions(context)}
    clients = list(dict.fromkeys(it.pair.client for it in transfers))
    rates = {way: _rate(own) for way, own in ways.items()}
    wire = {way: _on_the_wire(own, paths) / _span(own) for way, own in ways.items()}
    series = {way: [round(sum(second)) for second in zip(*(it.series for it in own))] for way, own in ways.items()}
    slowest, ceiling = min(rates, key=lambda way: rates[way]), paths.line_rate(clients)
    retransmits = sum(it.retransmits for it in transfers)
    resent = {way: sum(it.retransmits for it in own) / _segments(own, paths) for way, own in ways.items()}
    metrics = {
        "bandwidth": Metric(rates[slowest], "B/s", "higher"),
        **{f"bandwidth_{way}": Metric(rate, "B/s", "higher") for way, rate in rates.items() if len(rates) > 1},
        "line_rate_share": Metric(
            ceiling and min(wire.values()) / ceiling, "1", "higher", None if ceiling else "the link states no speed"
        ),
        "retransmits": Metric(retransmits / _span(transfers), "1/s", "lower"),
        "retransmit_share": Metric(retransmits / _segments(transfers, paths), "1", "lower"),
        **paths.metrics(),
    }
    checks = [
        *paths.checks(context.options["mtu"]),
        paths.line_rate_check(wire, clients, pushed=context.options["streams"] == "auto"),
        _counters_check(transfers, paths),
        _retransmits_check(resent),
        _overlap_check(max(map(_span, ways.values())), forms.seconds(context.options["duration"])),
        *steadiness(series[slowest]),
    ]
    details = {
        **paths.details(),
        "by_client": {
            client: {way: _rate([it for it in own if it.pair.client == client]) for way, own in ways.items()}
            for client in clients
        },
        "retransmitted_segments": retransmits,
        "congestion_control": {way: own[0].congestion_control for way, own in ways.items()},
        "measures_link": True,
    }
    named = {"bandwidth": series[slowest], **{f"bandwidth_{way}": it for way, it in series.items() if len(series) > 1}}
    tool: dict[str, str | None] = {"name": "iperf3", "version": ", ".join(sorted({it.version for it in transfers}))}
    shown = {name: {"unit": "B/s", "values": values} for name, values in named.items()}
    return Outcome("bandwidth", metrics, tool, checks, shown, details=details)


def _segments(transfers: list[Transfer], paths: MeasuredPaths) -> float:
    """Those that were sent, the repeated ones included."""
    return sum(it.sent / paths.proofs[it.pair.client]["payload"] + it.retransmits for it in transfers)


def _on_the_wire(transfers: list[Transfer], paths: MeasuredPaths) -> float:
    """The bytes that arrived, with their headers."""
    return sum(it.received / paths.proofs[it.pair.client]["payload"] * paths.frame(it.pair.client) for it in transfers)


def _retransmits_check(shares: dict[str, float]) -> Check:
    way = max(shares, key=lambda it: shares[it])
    advice = (
        f"{shares[way]:.1%} of the segments {way} were sent again. "
        "Look for drops on the switch's ports, and in the receiver's `ethtool -S`; network_rings: max may end those."
    )
    return judged("retransmits", shares[way] > MOST_RETRANSMITS, shares[way], MOST_RETRANSMITS, advice)


def _overlap_check(span: float, seconds: float) -> Check:
    advice = (
        f"The streams began and ended over {span:.1f} s, not {seconds:g}, so the link may carry more than this. "
        "Use fewer streams, or a longer duration."
    )
    return judged("streams_together", span > LONGEST_SPAN * seconds, span / seconds, LONGEST_SPAN, advice)


def _counters_check(transfers: list[Transfer], paths: MeasuredPaths) -> Check:
    limits = {}
    for way, counter in COUNTER_OF.items():
        own = [it for it in transfers if it.pair.direction == way]
        frames = sum(_segments([it], paths) * paths.frame(it.pair.client) for it in own)
        answers = ACKNOWLEDGEMENT * _segments([it for it in transfers if it.pair.direction != way], paths)
        total = sum(it.received for it in transfers)
        least = least_counted(sum(it.received for it in own), _span(transfers))
        limits[counter] = least, int(frames + answers + OTHER_SHARE * total + OTHER_BYTES)
    return paths.counters_check(limits)
