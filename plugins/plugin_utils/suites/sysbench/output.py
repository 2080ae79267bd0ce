"""Add up what the clients' sysbench printed, and hold it against the server's own counters."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, cast

from ....module_utils.mysql.settling import QUIET_HISTORY, Backlog
from ....module_utils.suites.sysbench import DataReady
from ...checks.throughput import littles_law, steadiness
from ...contract import load, peak
from ...contract.suite import Check, Metric, Outcome, Raw, SampleContext, judged
from ...core import forms
from ...core.errors import LabError
from . import offered
from .sizing import Sizing

STATEMENTS = [f"Com_{verb}" for verb in ("select", "insert", "update", "delete", "begin", "commit")]
COUNTERS = [
    *STATEMENTS,
    *("Questions", "Connections"),
    *(f"Innodb_buffer_pool_{name}" for name in ("read_requests", "reads", "wait_free", "pages_flushed")),
    *(f"Innodb_data_{name}" for name in ("read", "written", "reads", "writes", "fsyncs")),
    *(
        "Innodb_pages_read",
        "Innodb_os_log_written",
        "Innodb_os_log_fsyncs",
        "Innodb_log_waits",
        "Innodb_row_lock_waits",
    ),
]
GAUGE_STATEMENTS = 2  # what MySQL's client asks by itself when it connects
GAUGE_QUESTIONS = 6  # those, its settings and its query, and the goodbyes
FEWEST_FOR_P99 = 200  # transactions that fall due in a sample
EARLY_END = 0.95  # of its time
TOLERATED_RETRIES = 0.01
SLOWEST_STEADY = 20  # events a second; below it, a second without one is no stall

Results = Sequence[Mapping[str, Any]]


def outcome(context: SampleContext, sizing: Sizing, raw: Raw) -> Outcome:
    texts = dict(load.outputs(raw))
    paced = "rate" in context.options
    if paced and offered.overflowed(texts):
        return _overflow(context, sizing, texts)
    named = {name: load.result(name, text) for name, text in texts.items()}
    for name, result in named.items():
        if not result["events"]:
            raise LabError(f"{name} finished no transaction. See journalctl --unit 'benchlab-mysql*'.")
    results, server = list(named.values()), load.growth(raw.gauge, "mysql")
    rate, events = _rate(results, "events"), _total(results, "events")
    mean = sum(it["latency_sum"] for it in results) / events
    longest = max(it["latency_max"] for it in results)
    bins = [row for text in texts.values() for row in histogram(text)]
    counting = context.options["script"] == "full_count"
    metrics = {
        **({"rows": Metric(rate * sizing.rows, "1/s", "higher")} if counting else {}),
        "transactions": Metric(rate, "1/s", "higher"),
        "queries": Metric(_rate(results, "reads", "writes", "other"), "1/s", "higher"),
        "latency_mean": Metric(mean, "s", "lower"),
        **load.percentiles(bins, longest, ("p50", "p90", "p95", "p99", "p99_9")),
        "latency_max": Metric(longest, "s", "lower"),
        **server_metrics(server, events),
    }
    series, retries, lost = per_second(list(texts.values())), _total(results, "errors"), _total(results, "reconnects")
    queries = _total(results, "reads", "writes", "other")
    if not queries:
        raise LabError("The script sent MySQL no statement, so there is nothing to measure. Check its event().")
    served, slack = _served(server, sizing)
    start = cast(DataReady, context.prepared).get("start")
    checks = [
        load.agreement(raw, queries, served, rate * queries / events, retries + slack),
        judged(
            "retries",
            retries > TOLERATED_RETRIES * events,
            retries / events,
            TOLERATED_RETRIES,
            "Deadlocks made transactions start over, so this measures contention for rows. Use more data."
            + (" Errors that mysql_ignore_errors names count too." if sizing.own else ""),
        ),
        judged("reconnects", lost > 0, lost, 0, "MySQL dropped connections. See its log.", "invalid"),
        purged((start or {}).values()),
        *(offered.checks(context, sizing, texts, rate) if paced else [littles_law(rate, mean, sizing.threads)]),
        *(peak.limit_checks(context.point, metrics["latency_p99"], metrics["latency_max"]) if paced else []),
        *([_full_time(context, results)] if sizing.own else []),
        *(steadiness(series) if rate >= SLOWEST_STEADY else []),
        *load.apart(context, sizing.service),
    ]
    return Outcome(
        primary=_primary(context),
        metrics=metrics,
        tool=_tool(texts),
        checks=checks,
        series={"transactions": {"unit": "1/s", "values": series}},
        operations=rate,
        details={
            "transactions": {name: result["events"] for name, result in named.items()},
            "retries": retries,
            "server": server,
            "start": start,
        },
    )


def _primary(context: SampleContext) -> str:
    """Every server that keeps up with a given rate has the same throughput, so the latency tells them apart."""
    options = context.options
    if "rate" in options and context.point.peak is None:
        return "latency_p99" if options["rate"] * forms.seconds(options["time"]) >= FEWEST_FOR_P99 else "latency_mean"
    return "rows" if options["script"] == "full_count" and "rate" not in options else "transactions"


def _tool(texts: Mapping[str, str]) -> dict[str, str | None]:
    version = re.search(r"^sysbench (\S+)", next(iter(texts.values())), re.MULTILINE)
    return {"name": "sysbench", "version": version and version[1]}


def _overflow(context: SampleContext, sizing: Sizing, texts: Mapping[str, str]) -> Outcome:
    """sysbench has printed only each second's count. That tells a search how much the server can do."""
    series = per_second(list(texts.values()))
    reached, rate = sum(series) / max(1, len(series)), context.options["rate"]
    reason = f"Over {offered.QUEUE:,} transactions were waiting, so sysbench gave up."
    if context.point.peak is None or reached >= peak.RATE_KEPT * rate:
        raise LabError(f"{reason} MySQL had served {reached:,.0f} of the {rate:,} a second. Lower rate.")
    return Outcome(
        primary="transactions",
        metrics={"transactions": Metric(reached, "1/s", "higher"), "latency_p99": Metric(None, "s", "lower", reason)},
        tool=_tool(texts),
        checks=offered.checks(context, sizing, texts, reached),
        series={"transactions": {"unit": "1/s", "values": series}},
        operations=reached,
    )


def _served(server: Mapping[str, int], sizing: Sizing) -> tuple[int, int]:
    """The server's count of statements, and how many of them may be none of the script's.

    A user's script may send any kind, and call procedures, so all that clients sent is counted: goodbyes too.
    """
    if sizing.own:
        return server["Questions"], server["Connections"] + GAUGE_QUESTIONS * len(sizing.instances)
    return sum(server[name] for name in STATEMENTS), GAUGE_STATEMENTS * len(sizing.instances)


def _full_time(context: SampleContext, results: Results) -> Check:
    share = min(it["time_total"] for it in results) / forms.seconds(context.options["time"])
    advice = "The script ended early, as when event() returns a value. Have it return none, or lower time."
    return judged("full_time", share < EARLY_END, share, EARLY_END, advice, "invalid")


def histogram(output: str) -> list[tuple[float, int]]:
    """sysbench's bins, about 2% apart, as (seconds, count)."""
    rows = re.findall(r"^\s*(\d+\.\d+) \|[* ]*?(\d+)\s*$", output, re.MULTILINE)
    return [(float(milliseconds) / 1000, int(count)) for milliseconds, count in rows]


def per_second(outputs: Sequence[str]) -> list[float]:
    rates = [[it["events"] / it["time_interval"] for it in load.records("SECOND", text)] for text in outputs]
    return [round(sum(second), 2) for second in zip(*rates)]


def _total(results: Results, *keys: str) -> int:
    return int(sum(result[key] for result in results for key in keys))


def _rate(results: Results, *keys: str) -> float:
    return float(sum(_total([result], *keys) / result["time_total"] for result in results))


def purged(backlogs: Iterable[Backlog]) -> Check:
    unpurged = max((it["unpurged_transactions"] for it in backlogs), default=0)
    advice = "MySQL could not purge the last sample's undo. End the transaction in information_schema.innodb_trx."
    return judged("purged", unpurged > QUIET_HISTORY, unpurged, QUIET_HISTORY, advice)


SERVER_METRICS = {"buffer_pool_hit_rate": "1", "pages_read_per_transaction": "1", "bytes_written_per_transaction": "B"}


def server_metrics(server: Mapping[str, int], events: int) -> dict[str, Metric]:
    asked, missed = server["Innodb_buffer_pool_read_requests"], server["Innodb_buffer_pool_reads"]
    hit_rate = max(0.0, 1 - missed / asked) if asked else None
    return {
        "buffer_pool_hit_rate": Metric(hit_rate, "1", "higher", None if asked else "InnoDB asked for no page."),
        "pages_read_per_transaction": Metric(server["Innodb_pages_read"] / events, "1", "lower"),
        "bytes_written_per_transaction": Metric(server["Innodb_data_written"] / events, "B", "lower"),
    }
