"""What the wrk suite does on a target."""

from __future__ import annotations

import json
import os
import re
import time
from pathlib import Path
from typing import TypedDict

from ..nginx import site
from ..nginx.model import RequestProbe
from ..services.model import ServiceCounters
from ..system.errors import SampleError, ServiceError
from ..system.probe import Probe, last_lines

REQUESTS = "requests"  # nginx's own count, among the gauge's counters
OVERFLOWS = "ListenOverflows"
TCP_COUNTERS = ("InSegs", "OutSegs", "RetransSegs", OVERFLOWS)


class SiteFile(TypedDict):
    """`size` is None for the answer from memory."""

    home: str
    size: int | None


class SiteRequest(TypedDict):
    """With a user's Lua script, `script` is the command that sends its first requests."""

    request: RequestProbe
    script: list[str] | None


class SiteProof(TypedDict):
    """The TLS version and cipher of the answer, its length unless a script asks, and the version of wrk."""

    tls: str | None
    length: int | None
    version: str | None


def prepare(arguments: SiteFile) -> dict[str, None]:
    """On the server: make the file to serve, and empty the access logs, which would fill the pool."""
    if arguments["size"] is not None:
        site.make_file(arguments["home"], arguments["size"])
    for log in site.logs(Probe(), arguments["home"]):
        os.truncate(log, 0)
    return {}


def probe(arguments: SiteRequest) -> SiteProof:
    """On a client: wrk counts any answer and exits 0 on none, so status and length are proved first."""
    from ..nginx.request import prove, prove_request  # with ssl, too slow an import for every other suite's samples

    shown, found = arguments["request"]["shown"], re.match(r"wrk (\S+)", Probe().run(["wrk", "--version"]).stdout)
    version = found[1] if found else None
    if arguments["script"]:
        tls = prove(shown["server"], None)
        _try_script(arguments["script"], shown["status"])
        return {"tls": tls, "length": None, "version": version}
    answer = prove_request(arguments["request"])
    return {"tls": answer["tls"], "length": answer["length"], "version": version}


def _try_script(argv: list[str], expected: list[int]) -> None:
    from ..nginx.request import mismatch

    tried = Probe(cwd=Path.cwd()).run(argv)
    printed = re.findall(r"^SCRIPT (\{.*\})$", tried.stdout, re.MULTILINE)
    if tried.rc != 0 or not printed:
        raise SampleError(f"The script failed: {last_lines(tried.stderr, 3) or 'it ended wrk before any answer.'}")
    statuses = sorted(map(int, json.loads(printed[-1])["statuses"] or {}))
    for status in statuses:
        if status not in expected:
            raise SampleError(f"A request of the script was answered {status}, {mismatch(status, expected, statuses)}")


def tcp_counters(probe: Probe) -> dict[str, int]:
    """In both files, a line of names precedes each line of values."""
    lines = [line for name in ("snmp", "netstat") for line in (probe.read(f"/proc/net/{name}") or "").splitlines()]
    rows = [line.split() for line in lines if line.startswith(("Tcp:", "TcpExt:"))]
    pairs = (pair for names, values in zip(rows[::2], rows[1::2]) for pair in zip(names, values))
    return {name: int(value) for name, value in pairs if name in TCP_COUNTERS}


def gauge(_arguments: object) -> ServiceCounters:
    """On the server: nginx's count of requests, and the kernel's of TCP segments and of full listen queues."""
    try:
        requests = site.request_count()
    except (OSError, ServiceError) as error:
        raise SampleError(f"nginx does not answer on its status socket ({error}). Run provision.") from error
    tcp = tcp_counters(Probe())
    return {"time": time.time(), "pids": [Probe().number(f"{site.RUN}/pid")], "counters": {REQUESTS: requests, **tcp}}


HOOKS = (prepare, probe, gauge)
