"""The commands of the echo server and of ping_pong.py, and what the clients' round trips come to."""

from __future__ import annotations

from pathlib import Path

from ...checks.throughput import steadiness
from ...contract import load
from ...contract.point import digest
from ...contract.suite import Check, Command, Metric, Outcome, Raw, SampleContext, ServerProcess, judged
from ...core import forms
from .links import MeasuredPaths, least_counted
from .streams import ECHO_PORT

CLIENT = "ping_pong.py"
PYTHON = ("python3", "-I", "-S")
MOST_RETRANSMITS = 0.001  # of the round trips; an idle link loses nothing
PACKETS_OF_A_SEGMENT = 2  # itself, and the acknowledgement of one that came the other way
OTHER_SHARE, OTHER_PACKETS = 0.1, 20_000  # beside the load: the untimed round trips, and SSH


def source(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


def server() -> ServerProcess:
    return ServerProcess((*PYTHON, "-c", source("echo_server.py"), "{address}", str(ECHO_PORT)), (ECHO_PORT,))


def command(context: SampleContext, seconds: int) -> Command:
    arguments = (context.server.address, ECHO_PORT, forms.size(context.options["size"]), seconds)
    return Command("ping_pong", [*PYTHON, CLIENT, *map(str, arguments)], threads=1)


def outcome(context: SampleContext, raw: Raw) -> Outcome:
    paths = MeasuredPaths.of(context.server.name, raw)
    results = {
        client: load.result(f"{CLIENT} on {client}", it["commands"]["ping_pong"]["stdout"])
        for client, it in raw.loads.items()
    }
    counts = {client: sum(count for _seconds, count in it["histogram"]) for client, it in results.items()}
    total, seconds = sum(counts.values()), max(it["seconds"] for it in results.values())
    rate = sum(counts[client] / it["seconds"] for client, it in results.items())
    retransmits = sum(it["retransmits"] for it in results.values())
    series = [sum(second) for second in zip(*(it["series"] for it in results.values()))]
    metrics = {
        **_latencies([row for it in results.values() for row in it["histogram"]]),
        "round_trips": Metric(rate, "1/s", "higher"),
        "probe_overhead": Metric(2 * max(it["own_time"] for it in results.values()), "s", "lower"),
        "retransmits": Metric(retransmits / seconds, "1/s", "lower"),
        **paths.metrics(),
    }
    advice = f"{retransmits:,} of {total:,} messages were sent again, on an idle link. Check the cables and the switch."
    checks = [
        *paths.checks(context.options["mtu"]),
        _counters_check(counts, forms.size(context.options["size"]), seconds, paths),
        judged("retransmits", retransmits > MOST_RETRANSMITS * total, retransmits / total, MOST_RETRANSMITS, advice),
        *steadiness(series),
    ]
    details = {
        **paths.details(),
        "by_client": {
            client: {
                "round_trips": counts[client],
                **{name: metric.value for name, metric in _latencies(it["histogram"]).items()},
                "python": it["python"],
            }
            for client, it in results.items()
        },
        "retransmitted_segments": retransmits,
        "measures_link": True,
    }
    tool: dict[str, str | None] = {"name": "benchlab-ping_pong", "version": digest([source(CLIENT), server().argv])}
    return Outcome(
        "latency_p50", metrics, tool, checks, {"round_trips": {"unit": "1/s", "values": series}}, rate, details
    )


def _latencies(rows: list[tuple[float, int]]) -> dict[str, Metric]:
    times = [seconds for seconds, _count in rows]
    mean = sum(seconds * count for seconds, count in rows) / sum(count for _seconds, count in rows)
    return {
        **load.percentiles(rows, max(times), load.PERCENTILES),
        "latency_mean": Metric(mean, "s", "lower"),
        "latency_min": Metric(min(times), "s", "lower"),
        "latency_max": Metric(max(times), "s", "lower"),
    }


def _counters_check(counts: dict[str, int], size: int, seconds: float, paths: MeasuredPaths) -> Check:
    """Offloads may count a long message as one packet, or as many as it has segments."""
    segments = sum(count * -(-size // paths.proofs[client]["payload"]) for client, count in counts.items())
    most = int(segments * (PACKETS_OF_A_SEGMENT + OTHER_SHARE)) + OTHER_PACKETS
    limits = dict.fromkeys(("rx_packets", "tx_packets"), (least_counted(sum(counts.values()), seconds), most))
    return paths.counters_check(limits)
