"""Reads the text that sysbench prints, from version 0.4 on."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any

from ..checks.throughput import steadiness
from ..contract.suite import Check, Metric, Outcome, judged
from ..results.sample import canonical
from ..suites.sysbench.output import SLOWEST_STEADY, TOLERATED_RETRIES
from . import checks
from .model import Found, Omission, Result, stated
from .text import NUMBER, Section, commands, figure, first, phrase, sections, the_one

VERSION = r"^sysbench v?(\d+\.\d+[\w.-]*)(?::| \(using|\s*$)"
OPTIONS, STATISTICS = "Running the test with following options", "(?:SQL|OLTP test) statistics:"
TIME, EVENTS = r"\b(?:total time|time elapsed): ?#s", "total number of events: ?#"
LANDMARKS = (
    VERSION,
    OPTIONS,
    r"^Number of threads: \d",
    STATISTICS,
    r"^transactions: \d+ \(",
    "total number of events:",
)
LAST_LINE = r"execution time \(avg/stddev\).*"
# Reads, and all other statements, in a transaction. A write that changes no row counts as another statement.
MIXES = {
    "oltp_point_select": (1, 0),
    "oltp_read_only": (14, 2),
    "oltp_read_write": (14, 6),
    "oltp_write_only": (0, 6),
}
MIX_TOLERANCE = 0.1  # retries add statements
BUILT_IN = {
    "cpu": "CPU speed:|Prime numbers limit|Doing CPU performance",
    "memory": r"memory (?:operations )?speed test|transferred \([\d.]+ Mi?B/sec",
    "fileio": "File operations:|Extra file open flags",
}
SQL_DEFAULTS = {"tables": 1, "table_size": 10000, "db_driver": "mysql"}


def read(text: str) -> Iterator[Found]:
    for section in sections(text, LANDMARKS):
        end = phrase(LAST_LINE).search(section.text)
        own = section._replace(text=section.text[: end.end() if end else None])
        if figure(r"^transactions: \d+ \(# per sec", own.text) is not None or _event_rate(own.text) is not None:
            yield _result(own)
        elif failure := first(r"^FATAL: (.+)", own.text):
            yield Omission(own.position, f"sysbench failed: {failure.rstrip(' .')}")
        elif phrase(f"{OPTIONS}|{STATISTICS}|total number of events:").search(own.text):
            yield Omission(own.position, "sysbench's output is cut short before its totals")


def _event_rate(text: str) -> float | None:
    events, seconds = figure(EVENTS, text), figure(TIME, text)
    return events / seconds if events is not None and seconds else None


def _result(section: Section) -> Result:
    text = section.text
    events, seconds = figure(EVENTS, text), figure(TIME, text)
    threads = figure("Number of threads: #", text)
    if not threads and events and (each := figure(r"events \(avg/stddev\): #", text)):
        threads = round(events / each)
    argv = _command(section.above, threads)
    options, version = _options(argv), first(VERSION, text)
    test = next((name for name, pattern in BUILT_IN.items() if phrase(pattern).search(text)), _test(argv))
    paced = figure("Target transaction rate: #", text) or options.get("rate") or None
    params = {"threads": threads and int(threads), "rate": canonical(paced)}
    suite, headline = "sysbench", figure(r"^transactions: \d+ \(# per sec", text)
    if headline is not None:
        transactions = figure("^transactions: #", text) or 0
        case, found = _sql(text, _test(argv), transactions)
        params.update(_data(options, version) if argv else {}, script=None if case == "oltp" else case)
        metrics = _rates(transactions=headline, queries=figure(r"^queries: \d+ \(# per sec", text))
        derived = transactions / seconds if seconds else None
    else:
        headline, derived = figure("events per second: #", text), _event_rate(text)
        metrics, found = {**_built_in(test, text), **_rates(events=headline or derived)}, []
        suite, case = ("cpu", "primes") if test == "cpu" else (suite, test or "events")
        params["max_prime"] = canonical(figure("(?:Prime numbers limit|checked in CPU test): #", text))
    rate, latencies, series = headline or derived or 0.0, _latencies(text, events), _series(text)
    if suite == "cpu" or "transactions" in metrics:  # the events of the other tests are shorter than their timing
        found += [checks.in_flight(rate, latencies, threads, bool(paced))]
        found += steadiness(series) if rate >= SLOWEST_STEADY else []
    found += [checks.adds_up(headline, derived, "its count and its time")] if headline else []
    found += [checks.long_enough(seconds), checks.complete(None if latencies else "its latencies are missing")]
    tool = {"name": "sysbench", "version": version}
    return Result(
        section.position,
        suite,
        case,
        stated(params),
        Outcome(next(iter(metrics)), {**metrics, **latencies}, tool, found, operations=rate),
        stated({"seconds": seconds, "load": _load(options) if argv and "transactions" in metrics else None}),
        ["sysbench", *argv] if argv else [],
        None if rate else "sysbench finished no event.",
    )


def _command(above: str, threads: float | None) -> list[str]:
    def fits(argv: list[str]) -> bool:
        asked = _options(argv).get("threads", None if "config_file" in _options(argv) else 1)
        return "run" in argv and bool(_options(argv)) and (None in (asked, threads) or asked == threads)

    return the_one([argv for argv in commands("sysbench", above) if fits(argv)])


def _options(argv: list[str]) -> dict[str, Any]:
    """Under their names of today. A shell's variable has no value here."""
    older = {
        "num_threads": "threads",
        "oltp_table_size": "table_size",
        "oltp_tables_count": "tables",
        "tx_rate": "rate",
    }
    pairs = (word[2:].partition("=") for word in argv if word.startswith("--"))
    named = ((name.replace("-", "_"), None if "$" in value else canonical(value)) for name, _equals, value in pairs)
    return {older.get(name, name): value for name, value in named}


def _test(argv: list[str]) -> str | None:
    """The script or the built-in test."""
    words = [str(_options(argv).get("test") or ""), *(it for it in argv if not it.startswith("-") and it != "run")]
    names = (PurePosixPath(word).name.removesuffix(".lua") for word in words)
    return next((name for name in names if re.fullmatch(r"[A-Za-z][\w.-]*", name)), None)


def _data(options: dict[str, Any], version: str | None) -> dict[str, Any]:
    """The defaults are known for the scripts of version 1, and the distribution's only for 1.0."""
    known = "config_file" not in options and not (version or "").startswith("0.")
    defaults = {**SQL_DEFAULTS, "rand_type": "special" if (version or "").startswith("1.0") else None}
    return {name: options.get(name, default if known else None) for name, default in defaults.items()}


def _load(options: dict[str, Any]) -> str | None:
    if "config_file" in options:
        return None
    host = options.get("mysql_host", options.get("pgsql_host", "localhost"))
    return "local" if host in ("localhost", "127.0.0.1", "::1") else None


def _sql(text: str, script: str | None, transactions: float) -> tuple[str, list[Check]]:
    """The script, which the output does not name but its statements may tell, and the checks on those."""
    reads, writes, others = (figure(f"^{kind}: #", text) for kind in ("read", "write", "other"))
    retries, lost = figure("(?:ignored errors|deadlocks): #", text) or 0, figure("^reconnects: #", text) or 0
    share = retries / max(1, transactions)
    advice = f"{retries:,.0f} errors were ignored, in {transactions:,.0f} transactions. This measures contention."
    found = [
        judged("retries", share > TOLERATED_RETRIES, share, TOLERATED_RETRIES, advice),
        judged("reconnects", lost > 0, lost, 0, f"The database dropped {lost:,.0f} connections.", "invalid"),
    ]
    if reads is None or writes is None or others is None or not transactions:
        return script or "oltp", found
    mix = [round(reads / transactions, 1), round((writes + others) / transactions, 1)]
    alike = [name for name, it in MIXES.items() if all(abs(a - b) <= MIX_TOLERANCE * b for a, b in zip(mix, it))]
    if script in MIXES:
        advice = (
            f"A transaction had {mix[0]:g} reads and {mix[1]:g} other statements, where {script} has "
            f"{' and '.join(map(str, MIXES[script]))}. Options such as --skip-trx and --range-selects change its work."
        )
        found.append(judged("statement_mix", script not in alike, mix, list(MIXES[script]), advice))
    return (script if script != "oltp" else None) or next(iter(alike), "oltp"), found


def _rates(**values: float | None) -> dict[str, Metric]:
    return {name: Metric(value, "1/s", "higher") for name, value in values.items() if value is not None}


def _built_in(test: str | None, text: str) -> dict[str, Metric]:
    def total(*patterns: str) -> float:
        return sum(figure(pattern, text) or 0 for pattern in patterns)

    if test == "fileio":
        iops = total("^reads/s: #", "^writes/s: #", "^read: IOPS=#", "^write: IOPS=#")
        moved = total("^read, MiB/s: #", "^written, MiB/s: #", r"^read: IOPS=\S+ # MiB/s", r"^write: IOPS=\S+ # MiB/s")
    else:
        iops, moved = 0, total(r"transferred \(# Mi?B/sec")
    return {**_rates(iops=iops or None), **({"bandwidth": Metric(moved * 2**20, "B/s", "higher")} if moved else {})}


def _latencies(text: str, events: float | None) -> dict[str, Metric]:
    """The sum gives a finer mean than the two decimals of the printed one."""
    spent = figure("^sum: #", text) or 1000 * (figure("taken by event execution: #", text) or 0)
    percentile = phrase(rf"(\d+)(?:th)? percentile: ({NUMBER})(?=[^\d.])").search(text)
    milliseconds = {
        "latency_mean": spent / events if spent and events else figure("^avg: #", text),
        **({f"latency_p{percentile[1]}": float(percentile[2])} if percentile else {}),
        "latency_max": figure("^max: #", text),
    }
    return {name: Metric(value / 1000, "s", "lower") for name, value in milliseconds.items() if value}


def _series(text: str) -> list[float]:
    """A rate for each second, from reports at any interval."""
    series: list[float] = []
    for second, rate in phrase(rf"^\[ ?(\d{{1,5}})s ?\] th\w+: \d+,? [te]ps: ({NUMBER})").findall(text):
        series += [float(rate)] * (int(second) - len(series))
    return series
