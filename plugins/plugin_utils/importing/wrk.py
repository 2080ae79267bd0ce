"""Reads the text that wrk and wrk2 print."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ..contract.suite import Check, Metric, Outcome, judged
from ..core.forms import SECONDS_IN, SIZE_UNITS
from ..suites.wrk import sockets
from . import checks
from .model import Found, Omission, Result, stated
from .text import NUMBER, Section, commands, figure, first, phrase, sections, the_one

START, STATISTICS, COUNT = r"Running \d+[smh] test @", r"Thread Stats Avg", r"\b\d+ requests in [\d.]+[a-z]+,"
LANDMARKS = (START, r"^\d+ threads and \d+ connections\s*$", STATISTICS, COUNT, r"^Requests/sec: ?\d")
TIME = rf"({NUMBER}(?:us|ms|s|m|h))\b"
PERCENTILES = {"p50": "50", "p90": "90", "p99": "99", "p99_9": r"99\.9", "p99_99": r"99\.99"}
# wrk leaves connecting out of its latency, and adds made-up answers for those that a slow one held up.
IN_FLIGHT = {"low": 0.3, "high": 3.0}


def read(text: str) -> Iterator[Found]:
    for section in sections(text, LANDMARKS):
        rate = first(r"^Requests/sec: ?(\d+\.\d\d)\b", section.text)
        if rate and phrase(f"{START}|{COUNT}|Transfer/sec").search(section.text):
            yield _result(section, float(rate))
        elif phrase(f"{START}|{STATISTICS}|{COUNT}").search(section.text):
            yield Omission(section.position, "wrk's output is cut short before the figure of Requests/sec")


def _result(section: Section, rate: float) -> Result:
    text = section.text
    url = first(r"test @ <?(\w+://[^\s<>]+)", text)
    threads, connections = figure("# threads and", text), figure("threads and # connections", text)
    argv = _command(section.above, url, connections)
    paced = bool(re.search("Thread calibration|HdrHistogram", text) or _option(argv, "R", "rate"))
    params = {
        "protocol": url and url.partition(":")[0].lower(),
        "url": url,
        "threads": threads and int(threads),
        "connections": connections and int(connections),
        "rate": (_option(argv, "R", "rate") or "fixed") if paced else None,
        **(_asked(argv) if argv else {}),
    }
    requests, seconds = figure("# requests in", text), _seconds(first(f"requests in {TIME}", text))
    moved = phrase(rf"Transfer/sec: ?({NUMBER})([KMGTP]?)B").search(text)
    metrics = {
        "requests": Metric(rate, "1/s", "higher"),
        **({"bandwidth": Metric(_bytes(moved), "B/s", "higher")} if moved else {}),
        **{name: Metric(value, "s", "lower") for name, value in _latencies(text).items() if value},
    }
    opened = connections // threads * threads if threads and connections else None
    found = [
        *_errors(text, requests or 0, opened or 0),
        checks.in_flight(rate, metrics, opened, paced, **IN_FLIGHT),
        checks.adds_up(rate, requests / seconds if requests and seconds else None, "its requests and its time"),
        checks.long_enough(seconds),
        checks.complete(None if moved and requests is not None else "lines that stand beside Requests/sec are missing"),
    ]
    local = url and re.match(r"\w+://([^/]*@)?(localhost|127\.[\d.]+|0\.0\.0\.0|\[::1\])(?![\w.-])", url)
    case = "new_connection" if params.get("keepalive") is False else "keepalive"
    return Result(
        section.position,
        "wrk",
        f"https_{case}" if params["protocol"] == "https" else case,
        stated(params),
        Outcome("requests", metrics, {"name": "wrk2" if paced else "wrk", "version": None}, found, operations=rate),
        stated({"seconds": seconds, "load": "local" if local else None}),
        ["wrk", *argv] if argv else [],
        None if rate else "wrk got no answer at all.",
    )


def _command(above: str, url: str | None, connections: float | None) -> list[str]:
    def fits(argv: list[str]) -> bool:
        asked, urls = _option(argv, "c", "connections") or "10", [word for word in argv if "://" in word]
        other_load = connections and asked.isdigit() and int(asked) != connections
        return bool(urls) and (url in (None, *urls) or "$" in urls[0]) and not other_load

    return the_one([argv for argv in commands("wrk2?", above) if fits(argv)])


def _option(argv: list[str], letter: str, name: str) -> str | None:
    for word, following in zip(argv, [*argv[1:], ""]):
        if found := re.fullmatch(rf"(?:--{name}=?|-{letter})(.*)", word):
            return found[1] or following
    return None


def _asked(argv: list[str]) -> dict[str, Any]:
    """A script may set any header."""
    script = _option(argv, "s", "script")
    closes = any(re.search(r"connection: *close", word, re.IGNORECASE) for word in argv)
    return {"script": script or "none", "keepalive": False if closes else None if script else True}


def _seconds(time: str | None) -> float | None:
    found = re.fullmatch(rf"({NUMBER})(\w+)", time or "")
    return float(found[1]) * SECONDS_IN[found[2]] if found else None


def _bytes(amount: re.Match[str]) -> float:
    return float(float(amount[1]) * 1024 ** SIZE_UNITS.index(amount[2].lower() or "b"))


def _latencies(text: str) -> dict[str, float | None]:
    spread = phrase(rf"Latency {TIME} {TIME} {TIME}").search(text)
    table = text.partition("Distribution")[2]
    return {
        "latency_mean": _seconds(spread[1]) if spread else None,
        **{f"latency_{name}": _seconds(first(rf"^{it}\.?0*% {TIME}", table)) for name, it in PERCENTILES.items()},
        "latency_max": _seconds(spread[3]) if spread else None,
    }


def _errors(text: str, requests: float, connections: float) -> Iterator[Check]:
    """wrk prints these lines only where there is something to count."""
    text = text.partition("Requests/sec")[0]
    wrong = int(figure("Non-2xx or 3xx responses: #", text) or 0)
    advice = f"{wrong:,} of {requests:,.0f} answers were errors, which wrk counts as work done. Ask for a clean run."
    yield judged("error_answers", wrong > 0, wrong, 0, advice, "invalid")
    counts = text.partition("Socket errors")[2]
    errors = {kind: int(figure(f"{kind} #", counts) or 0) for kind in ("connect", "read", "write", "timeout")}
    check = sockets.errors_check(errors, int(requests), int(connections))
    advice = f"Connections failed or broke {check.observed:,} times. Ask for a clean run."
    yield replace(check, advice=check.advice and advice)
    advice = f"{errors['timeout']:,} answers timed out, and are in no latency. Ask for a run with a longer --timeout."
    yield judged("timeouts", errors["timeout"] > 0, errors["timeout"], 0, advice)
