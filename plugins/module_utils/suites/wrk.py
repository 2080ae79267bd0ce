"""What the wrk suite does on a target."""

from __future__ import annotations

import os
import re
import time
from contextlib import suppress
from typing import TypedDict

from ..nginx import site
from ..services.model import ServiceCounters
from ..system.errors import SampleError, ServiceError
from ..system.probe import Probe

REQUESTS = "requests"  # nginx's own count, among the gauge's counters
OVERFLOWS = "ListenOverflows"
TCP_COUNTERS = ("InSegs", "OutSegs", "RetransSegs", OVERFLOWS)


class SiteFile(TypedDict):
    """`size` is None for the answer from memory."""

    home: str
    size: int | None


class SiteRequest(TypedDict):
    server: str
    size: int | None


class SiteProof(TypedDict):
    """The TLS version and cipher of the answer, and the version of wrk."""

    tls: str | None
    version: str | None


def prepare(arguments: SiteFile) -> dict[str, None]:
    """On the server: make the file to serve, and empty the access log, which would fill the pool."""
    if arguments["size"] is not None:
        site.make_file(arguments["home"], arguments["size"])
    with suppress(FileNotFoundError):
        os.truncate(f"{arguments['home']}/logs/access.log", 0)
    return {}


def probe(arguments: SiteRequest) -> SiteProof:
    """On a client: wrk counts any answer and exits 0 on none, so status and length are proved first."""
    from ..nginx.request import prove  # with ssl, too slow an import for every other suite's samples

    tls = prove(arguments["server"], arguments["size"])
    version = re.match(r"wrk (\S+)", Probe().run(["wrk", "--version"]).stdout)
    return {"tls": tls, "version": version[1] if version else None}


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
