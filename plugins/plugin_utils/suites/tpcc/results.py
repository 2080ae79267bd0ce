"""Add up the go-tpc processes of a sample, and hold them against what the server counted."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import cast

from ....module_utils.suites.tpcc import OrderCounters, WarehousesReady, WarehouseState
from ...checks.throughput import littles_law, steadiness
from ...contract import load
from ...contract.load import latency_units
from ...contract.suite import Check, Metric, Outcome, Raw, judged
from ...core import forms
from ..sysbench import output as sysbench
from . import output
from .output import MIX, Summary, Transactions
from .sizing import Scale

COUNTERS = [*sysbench.COUNTERS, "Com_rollback", "Innodb_row_lock_time"]
LEAST_LATENCY = 0.001  # seconds; go-tpc counts anything shorter as this
CHANCE = 5  # standard deviations by which a share of the mix may be off; go-tpc draws each transaction anew
LONGEST_OVERRUN = 0.05  # of the time, and a second more
# MySQL's client probes the server's syntax when the gauge connects, and go-tpc's amounts are rounded to cents.
USUAL_ERRORS = ("ER_PARSE_ERROR", "WARN_DATA_TRUNCATED")
MOST_WAITING = 0.5  # of the transactions' time
MOST_GROWTH = 0.05  # of the pages that the data was loaded with


def outcome(scale: Scale, raw: Raw) -> Outcome:
    named = {name: output.summary(name, text) for name, text in load.outputs(raw)}
    processes, server = list(named.values()), load.growth(raw.gauge, "mysql")
    kinds = {kind: [it.kinds[kind] for it in processes if kind in it.kinds] for kind in MIX}
    counts = {kind: sum(it.count for it in found) for kind, found in kinds.items()}
    total, failed = sum(counts.values()), sum(it.failed for it in processes)
    orders = sum(it.rate for it in kinds["new_order"])
    # go-tpc starts each kind's clock when the first of them ends, which is late for the rare ones.
    rate, spent = orders * total / counts["new_order"], sum(it.seconds for found in kinds.values() for it in found)
    waiting, series = server["Innodb_row_lock_time"] / 1000 / spent, _series(scale, processes)
    metrics = {
        "tpmC": Metric(60 * orders, "1/min", "higher"),
        "transactions": Metric(rate, "1/s", "higher"),
        **_latencies("", kinds["new_order"], output.PERCENTILES),
        **{
            name: metric
            for kind in list(MIX)[1:]
            for name, metric in _latencies(f"{kind}_", kinds[kind], ("p90", "p99")).items()
        },
        "row_lock_share": Metric(waiting, "1", "lower"),
        **sysbench.server_metrics(server, total),
    }
    start = cast(WarehousesReady, scale.context.prepared).get("start", {})
    checks = [
        load.agreement(raw, total + failed, server["Com_begin"], rate, scale.threads),
        _orders(raw, scale, counts["new_order"], orders, server, failed),
        _mix(counts),
        *_failures(raw, server, failed, total),
        _overrun(scale, processes),
        judged(
            "row_locks",
            waiting > MOST_WAITING,
            waiting,
            MOST_WAITING,
            "Transactions spent most of their time waiting for each other's rows. Use more warehouses for each thread.",
        ),
        sysbench.purged(start.values()),
        _same_pages(start.values()),
        littles_law(rate, spent / total, scale.threads),
        *(steadiness(series) if rate >= sysbench.SLOWEST_STEADY else []),
        *load.apart(scale.context, scale.service),
    ]
    versions = {it["before"].get("version") for it in raw.loads.values()} - {None}
    return Outcome(
        primary="tpmC",
        metrics=metrics,
        tool={"name": "go-tpc", "version": ", ".join(sorted(map(str, versions))) or None},
        checks=checks,
        series={"tpmC": {"unit": "1/min", "values": series}},
        operations=rate,
        details={
            "transactions": counts,
            "new_orders": {name: it.kinds["new_order"].count for name, it in named.items()},
            "failed": failed,
            "server": server,
            "start": start,
        },
    )


def metric_units() -> dict[str, str]:
    others = (latency_units(f"{kind}_", ("mean", "p90", "p99")) for kind in list(MIX)[1:])
    latencies = {
        name: unit for it in (latency_units("", ("mean", *output.PERCENTILES)), *others) for name, unit in it.items()
    }
    return {"tpmC": "1/min", "transactions": "1/s", **latencies, "row_lock_share": "1", **sysbench.SERVER_METRICS}


def _latencies(prefix: str, found: Sequence[Transactions], names: Iterable[str]) -> dict[str, Metric]:
    """go-tpc prints no histogram to merge. A percentile of all processes is at most the highest of theirs."""
    count = sum(it.count for it in found)

    def percentile(name: str) -> Metric:
        needed = 1 if name == "max" else round(1 / (1 - load.PERCENTILES[name]))
        if count < needed:
            return Metric(None, "s", "lower", f"It takes {needed:,} transactions to see this, not {count:,}.")
        highest = max(it.percentiles[name] for it in found)
        if highest <= LEAST_LATENCY:
            return Metric(None, "s", "lower", "It is 1 ms or less, and go-tpc tells no shorter times apart.")
        return Metric(highest, "s", "lower")

    mean = sum(it.seconds for it in found) / count if count else None
    return {
        f"{prefix}latency_mean": Metric(mean, "s", "lower", None if count else "No such transaction ended."),
        **{f"{prefix}latency_{name}": percentile(name) for name in names},
    }


def _series(scale: Scale, processes: Sequence[Summary]) -> list[float]:
    """Without the seconds in which the threads connect, and the last, which go-tpc may or may not print."""
    whole = range(math.ceil(scale.start_seconds), int(forms.seconds(scale.context.options["time"])) - 1)
    return [60 * sum(it.orders[second] for it in processes if second < len(it.orders)) for second in whole]


def _orders(raw: Raw, scale: Scale, counted: int, rate: float, server: Mapping[str, int], failed: int) -> Check:
    """tpmC includes the one New-Order in a hundred that is rolled back on purpose. Each other is in the tables."""
    on_purpose = min(
        max(0, server["Com_rollback"] - failed), int(counted / 100 + CHANCE * math.sqrt(counted / 100)) + 1
    )
    return replace(
        load.agreement(raw, counted - on_purpose, server["orders"], rate, scale.threads), name="orders_stored"
    )


def _mix(counts: Mapping[str, int]) -> Check:
    total = sum(counts.values())
    off = [
        kind
        for kind, share in MIX.items()
        if abs(counts[kind] - share * total) > max(CHANCE * math.sqrt(total * share * (1 - share)) + 1, total / 200)
    ]
    shares = {kind: round(count / total, 4) for kind, count in counts.items()}
    advice = (
        f"The share of {' and '.join(off)} is not TPC-C's, so this is another workload. See the failed transactions."
    )
    return judged("mix", bool(off), shares, MIX, advice, "invalid")


def _failures(raw: Raw, server: Mapping[str, int], failed: int, total: int) -> Iterator[Check]:
    """go-tpc repeats no transaction, and only counts those that fail. Why they did is known to the server."""
    before, after = cast(OrderCounters, raw.gauge["before"]), cast(OrderCounters, raw.gauge["after"])
    raised = [name for name, count in after["errors"].items() if count > before["errors"].get(name, 0)]
    raised = [name for name in raised if name not in USUAL_ERRORS]
    conflicts = min(failed, server["lock_deadlocks"] + server["lock_timeouts"])
    advice = f"Transactions failed, and not over a lock. MySQL raised {', '.join(raised) or 'no error'}. See its log."
    yield judged("errors", failed > conflicts, failed - conflicts, 0, advice, "invalid")
    share, advice = conflicts / total, "Transactions failed in deadlocks or waiting for locks. Use more warehouses."
    yield judged("deadlocks", share > sysbench.TOLERATED_RETRIES, share, sysbench.TOLERATED_RETRIES, advice)
    lost = server["Aborted_clients"]
    yield judged("reconnects", lost > 0, lost, 0, "MySQL dropped connections. See its log.", "invalid")
    unbalanced = after["counters"]["unbalanced"]
    advice = "Warehouses have taken other sums than their districts, so transactions were not atomic, or not alone."
    yield judged("consistent", unbalanced > 0, unbalanced, 0, advice, "invalid")


def _overrun(scale: Scale, processes: Sequence[Summary]) -> Check:
    """go-tpc's rates count the time until its last transaction has ended."""
    time, longest = forms.seconds(scale.context.options["time"]), max(it.seconds for it in processes)
    most = round(time * (1 + LONGEST_OVERRUN) + 1, 2)
    advice = "go-tpc waited long for its last transactions, and that lowers tpmC. Raise time, or use fewer threads."
    return judged("ended_in_time", longest > most, longest, most, advice)


def _same_pages(states: Iterable[WarehouseState]) -> Check:
    pages = [(sum(it["leaf_pages"].values()), sum(it["loaded_leaf_pages"].values())) for it in states]
    grown = max((now / loaded - 1 for now, loaded in pages), default=0)
    advice = "The rows are as loaded, but earlier samples have spread them over more pages. Use more warehouses."
    return judged("same_pages", grown > MOST_GROWTH, grown, MOST_GROWTH, advice)
