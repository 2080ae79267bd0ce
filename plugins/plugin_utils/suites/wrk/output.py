"""Add up what the clients' wrk printed, and hold it against the server's own counts."""

from __future__ import annotations

from typing import cast

from ....module_utils.suites.wrk import OVERFLOWS, REQUESTS, SiteProof
from ...checks.activity import Activity
from ...checks.throughput import littles_law, steadiness
from ...contract import load
from ...contract.suite import Check, Metric, Outcome, Raw, SampleContext, Workload, judged
from ...core.errors import LabError
from . import answers, request, sockets
from .sockets import Results

MICROSECOND = 1e-6
ERRORS = ("connect", "read", "write", "status", "timeout")


def outcome(context: SampleContext, workload: Workload, raw: Raw) -> Outcome:
    named = {name: load.result(name, text) for name, text in load.outputs(raw)}
    results = list(named.values())
    by_client = {
        host: [named[f"{it.name} on {host}"] for it in workload.loads[host].commands]
        for host, share in workload.resolved["by_client"].items()
        if share["connections"]
    }
    for name, result in named.items():
        if not result["requests"]:
            raise LabError(f"{name} got no answer at all. Check benchlab-nginx.service, and the way to it.")
    requests, nginx = sum(it["requests"] for it in results), context.server.services["nginx"]
    scripted = answers.Scripted.of([text for _name, text in load.outputs(raw)])
    probe = next(cast(SiteProof, it["before"]) for it in raw.loads.values() if it["before"])
    errors = {kind: sum(it["errors"][kind] for it in results) for kind in ERRORS}
    rate, server = _rate(results, "requests"), load.growth(raw.gauge, "nginx")
    # On loopback, each segment is counted once as sent and once more as received.
    segments = server["OutSegs"] + (0 if context.local else server["InSegs"])
    served = server[REQUESTS] - 1  # less the gauge's own
    passes = request.passes(context.point, nginx)
    metrics = {
        "requests": Metric(rate, "1/s", "higher"),
        "bandwidth": Metric(_rate(results, "bytes"), "B/s", "higher"),
        **_latencies(results, errors["timeout"], scripted.pipeline),
        "segments_per_request": Metric(segments / max(served if passes == 1 else requests, 1), "1", "lower"),
    }
    connections = workload.resolved["connections"]
    unfinished = (connections + errors["read"] + errors["write"]) * scripted.pipeline
    surplus = passes * (requests + unfinished) - requests
    # wrk does not time the making of a connection, and a busy one waits about as long outside its timer as inside.
    least_in_flight = 0.3 if context.options["keepalive"] and not scripted.delays else 0
    wanted, received = request.request_of(context.point, nginx), sum(it["bytes"] for it in results)
    probed = probe["length"] if wanted.length is None else None
    checks = [
        answers.status_check(wanted.status, requests, errors["status"], scripted.statuses),
        *([answers.length_check(probed, requests, received)] if probed else []),
        _timeouts_check(errors["timeout"]),
        sockets.errors_check(errors, requests, connections),
        sockets.listen_queue_check(context, server.get(OVERFLOWS), requests, connections),
        *([] if context.local or context.options["keepalive"] else [sockets.ports_check(context, by_client)]),
        load.agreement(raw, requests, served, rate, surplus),
        littles_law(rate / scripted.pipeline, metrics["latency_mean"].value, connections, low=least_in_flight),
        *steadiness(_packets_sent(context, raw)),
        *load.apart(context, nginx),
    ]
    details = {
        "requests": {name: result["requests"] for name, result in named.items()},
        "server_requests": served,
        "errors": errors,
        "retransmitted_segments": server["RetransSegs"],
        "polling": {
            host: round(sockets.polling_share(context, own, workload.resolved["by_client"][host]["connections"]), 3)
            for host, own in by_client.items()
        },
        "tls": probe["tls"],
        "nginx": nginx.details["version"],
        **({"statuses": {str(status): it for status, it in scripted.statuses.items()}} if scripted.statuses else {}),
        **({"pipeline": scripted.pipeline} if scripted.pipeline > 1 else {}),
    }
    return Outcome("requests", metrics, {"name": "wrk", "version": probe["version"]}, checks, {}, rate, details)


def _rate(results: Results, key: str) -> float:
    return float(sum(it[key] / (it["duration"] * MICROSECOND) for it in results))


def _packets_sent(context: SampleContext, raw: Raw) -> list[float]:
    """wrk keeps no series, so stalls are looked for in the packets that the server sent in each second."""
    activity = Activity(raw.windows[context.server.name]["telemetry"], context.server.cpus, container=False)
    nics = [it["values"] for name, it in activity.series().items() if name.endswith(".packets_sent")]
    return [sum(value or 0 for value in second) for second in zip(*nics)]


def _latencies(results: Results, timeouts: int, pipeline: int) -> dict[str, Metric]:
    """A row of a histogram has a latency, the answers that took so long, and wrk's count with its made-up ones."""
    rows = [row for result in results for row in result["histogram"]]
    timed, longest = sum(row[1] for row in rows), max(it["latency_max"] for it in results) * MICROSECOND
    untimed = sum(it["requests"] for it in results) - (timed + timeouts) * pipeline  # of writes that were cut short
    if untimed < 0 or (untimed and pipeline == 1):
        raise LabError(
            "wrk's histogram does not add up to its requests. Use wrk 4.1 or 4.2, and let a script's request() "
            "return equally many requests each time."
        )
    cut_off = Metric(None, "s", "lower", f"{timeouts:,} answers took longer than the timeout, and were not timed.")
    late = [(float("inf"), timeouts)]
    measured = [(row[0] * MICROSECOND, row[1]) for row in rows] + late
    corrected = [(row[0] * MICROSECOND, row[2]) for row in rows] + late
    top = float("inf") if timeouts else longest
    mean = sum(it["latency_sum"] for it in results) * MICROSECOND / timed if timed else None
    metrics = {
        "latency_mean": cut_off if timeouts else Metric(mean, "s", "lower"),
        **load.percentiles(measured, top, load.PERCENTILES),
        "latency_max": Metric(top, "s", "lower"),
        "corrected_latency_p99": load.percentiles(corrected, top, ["p99"])["latency_p99"],
    }
    return {name: cut_off if metric.value == float("inf") else metric for name, metric in metrics.items()}


def _timeouts_check(timeouts: int) -> Check:
    advice = "Slow answers left the histogram, so the percentiles that they fall in are cut off. Raise timeout."
    return judged("timeouts", timeouts > 0, timeouts, 0, advice)
