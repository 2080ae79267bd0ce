"""Pool the tallies of all vegeta processes, and hold them against the rate asked for and the server's own counts."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import cast

from ....module_utils.nginx.request import mismatch
from ....module_utils.suites.http import ClientProof
from ....module_utils.suites.vegeta_tally import SECOND, TICK, TIMED_OUT
from ....module_utils.suites.wrk import OVERFLOWS, REQUESTS
from ...checks.throughput import steadiness
from ...contract import load, peak
from ...contract.suite import Check, Metric, Outcome, Raw, SampleContext, Workload, judged, unknown
from ...core.errors import LabError
from ..wrk import request, sockets
from ..wrk.sockets import Results

LATE_SHARE = 0.2  # of p99; a generator that caused more of it was the limit
IDLE_SHARE = 0.5  # of the connections; no more may be needed when every answer is as quick as the quickest


def outcome(context: SampleContext, workload: Workload, raw: Raw) -> Outcome:
    nginx, offered, seconds = context.server.services["nginx"], context.options["rate"], workload.seconds or 1
    named = {name: load.result(name, text) for name, text in load.outputs(raw)}
    results = list(named.values())
    for name, result in named.items():
        if not result["statuses"]:
            causes = ", ".join(result["errors"]) or "it sent nothing"
            raise LabError(f"{name} got no answer at all ({causes}). Check benchlab-nginx.service, and the way to it.")
    statuses, errors = _summed(results, "statuses"), _summed(results, "errors")
    answers = [sum(second) for second in zip(*(it["answers"] for it in results))]
    rate, answered, due = sum(answers) / seconds, sum(statuses.values()), sum(it["due"] for it in results)
    unanswered = due - sum(count for it in results for _time, count in it["latencies"])
    metrics = {"requests": Metric(rate, "1/s", "higher"), **_latencies(results, due, unanswered)}
    server, connections = load.growth(raw.gauge, "nginx"), workload.resolved["connections"]
    served, failed = server[REQUESTS] - 1, sum(errors.values())  # less the gauge's own
    fastest = min(it["fastest"] for it in results) / SECOND
    # Without a warm-up, no earlier requests make up for those that are under way at the end.
    under_way = len(results) + offered * (TICK / SECOND + (0 if workload.delay else fastest))
    advice = f"Lower the rate. If the site is slow even when idle, raise connections from {connections:,}."
    by_client = {
        host: [named[f"{it.name} on {host}"] for it in workload.loads[host].commands]
        for host, share in workload.resolved["by_client"].items()
        if share["processes"]
    }
    probes = len(by_client)
    surplus = request.passes(context.point, nginx) * (answered + failed + probes) - answered
    checks = [
        _status_check(statuses, request.request_of(context.point, nginx).status),
        peak.rate_check(_sustained(answers), offered, advice, under_way / seconds),
        *peak.limit_checks(context.point, metrics["latency_p99"], metrics["latency_max"]),
        *_loss_checks(errors, unanswered, answered),
        _pacing_check(by_client),
        _connections_check(offered * fastest, connections),
        _listen_queue_check(server.get(OVERFLOWS)),
        *([] if context.local or context.options["keepalive"] else [sockets.ports_check(context, by_client)]),
        load.agreement(raw, answered, served, offered, surplus),
        *steadiness(answers),
        *load.apart(context, nginx),
    ]
    longest = [max(second) / SECOND or None for second in zip(*(it["longest"] for it in results))]
    series = {"requests": {"unit": "1/s", "values": answers}, "latency_max": {"unit": "s", "values": longest}}
    proof = next(cast(ClientProof, it["before"]) for it in raw.loads.values() if it["before"])
    details = {
        "due": due,
        "unanswered": unanswered,
        "statuses": statuses,
        "errors": errors,
        "server_requests": served,
        "retransmitted_segments": server["RetransSegs"],
        "tls": proof["answer"]["tls"],
        "nginx": nginx.details["version"],
    }
    primary = "requests" if context.point.peak else "latency_p99"  # servers that keep up with one rate all tie on it
    return Outcome(primary, metrics, {"name": "vegeta", "version": proof["version"]}, checks, series, rate, details)


def _sustained(answers: Sequence[int]) -> float:
    """A queue that grows shows a second before the end too. A hiccup at the very end does not."""
    return max(fmean(answers), fmean(answers[:-1]) if len(answers) > 2 else 0)


def _summed(results: Results, key: str) -> dict[str, int]:
    return dict(sum((Counter(it[key]) for it in results), Counter[str]()).most_common())


def _bins(results: Results, key: str) -> list[tuple[float, int]]:
    return [(time / SECOND, count) for it in results for time, count in it[key]]


def _latencies(results: Results, due: int, unanswered: int) -> dict[str, Metric]:
    """A request that got no answer ranks as slower than any that did."""
    longest = math.inf if unanswered else max(it["latency_max"] for it in results) / SECOND
    mean = math.inf if unanswered else sum(it["latency_sum"] for it in results) / SECOND / due
    metrics = {
        "latency_mean": Metric(mean, "s", "lower"),
        **load.percentiles([*_bins(results, "latencies"), (math.inf, unanswered)], longest, load.PERCENTILES),
        "latency_max": Metric(longest, "s", "lower"),
    }
    cut_off = Metric(None, "s", "lower", f"{unanswered:,} of {due:,} requests got no answer within the timeout.")
    return {name: cut_off if metric.value == math.inf else metric for name, metric in metrics.items()}


def _status_check(statuses: Mapping[str, int], expected: Sequence[int]) -> Check:
    wrong = {int(status): count for status, count in statuses.items() if int(status) not in expected}
    usual = next(iter(wrong), 0)
    advice = f"{wrong.get(usual, 0):,} requests were answered {usual}, {mismatch(usual, list(expected))}"
    return judged("error_answers", bool(wrong), sum(wrong.values()), 0, advice, "invalid")


def _loss_checks(errors: Mapping[str, int], unanswered: int, answered: int) -> list[Check]:
    broken = {cause: count for cause, count in errors.items() if cause != TIMED_OUT}
    count, slow = sum(broken.values()), max(0, unanswered - sum(broken.values()))
    advice = (
        f"Connections failed or broke: {next(iter(broken), '')}. "
        "Look at nginx's log, its backlog and the limits on open files."
    )
    disproved = count > sockets.TOLERATED_ERRORS * answered
    late = "Requests were given up, so the percentiles that they fall in are cut off. Lower the rate, or raise timeout."
    return [
        judged("socket_errors", count > 0, count, 0, advice, "invalid" if disproved else "suspect"),
        judged("timeouts", slow > 0, slow, 0, late),
    ]


def _pacing_check(by_client: Mapping[str, Results]) -> Check:
    """The part of the answers' p99 that came from the generator sending late although a connection was free."""

    def share(results: Results) -> float | None:
        measured, punctual = (
            load.percentiles(_bins(results, key), math.inf, ["p99"])["latency_p99"].value
            for key in ("latencies", "punctual")
        )
        return 1 - punctual / measured if measured and punctual else None

    caused = share([it for own in by_client.values() for it in own])
    if caused is None:
        return unknown("pacing", "It takes 100 answers to see what the generator added to p99.", LATE_SHARE)
    host = max(by_client, key=lambda name: share(by_client[name]) or 0)
    advice = (
        f"The generator on {host} sent requests late, which made {caused:.0%} of p99, so the server may be faster "
        "than this. Stop other work there, give it more CPUs, or add a client."
    )
    return judged("pacing", caused > LATE_SHARE, caused, LATE_SHARE, advice)


def _connections_check(needed: float, connections: int) -> Check:
    advice = (
        f"Even the quickest answers keep {needed:,.0f} of the {connections:,} connections busy at this rate, so "
        f"requests wait for one and not for the server. Set connections to {math.ceil(4 * needed):,} or more."
    )
    share = needed / connections
    return judged("enough_connections", share > IDLE_SHARE, share, IDLE_SHARE, advice)


def _listen_queue_check(drops: int | None) -> Check:
    if drops is None:
        return unknown("listen_queue", "The server's kernel does not count overflows of its listen queues.", 0)
    advice = (
        f"nginx's listen queue was full {drops:,} times, and each adds a second or more to a request. "
        "Raise nginx_backlog and net.core.somaxconn, set nginx_reuseport, or lower connections."
    )
    return judged("listen_queue", drops > 0, drops, 0, advice)
