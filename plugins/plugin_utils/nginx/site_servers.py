"""Put the server blocks of a user's site on the role's ports."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from .site_file import Notes
from .syntax import Directive

USUAL_PORTS = {"http": "80", "https": "443"}
ON_LOOPBACK = re.compile(r"\d+$|unix:|\*|localhost|127\.|0\.0\.0\.0|\[::1?\]")
CONTENT = ("location", "root", "try_files")


@dataclass(frozen=True, eq=False)
class Server:
    block: Directive

    @cached_property
    def listens(self) -> dict[str, str]:
        """The protocol of each port or Unix socket. Without `listen`, nginx takes port 80."""
        old_style = any(it.first == "on" for it in self.block.inner("ssl"))
        found = {
            _port(it.first): "https" if old_style or "ssl" in it.args or _port(it.first) == "443" else "http"
            for it in self.block.inner("listen")
            if "quic" not in it.args
        }
        return found or {"80": "http"}

    @property
    def local_ports(self) -> set[str]:
        """Those of `listens` that a backend's address on loopback can mean."""
        return {_port(it.first) for it in self.block.inner("listen") if ON_LOOPBACK.match(it.first)}

    @property
    def names(self) -> list[str]:
        return [name for it in self.block.inner("server_name") for name in it.args]

    @property
    def host(self) -> str | None:
        """A name that a client can send."""
        return next((it.lstrip(".") for it in self.names if re.fullmatch(r"\.?[A-Za-z0-9][\w.-]*", it)), None)

    @property
    def rank(self) -> tuple[bool, bool]:
        """Lowest for one that serves something: many a default server only redirects, or refuses."""
        serves = not self.block.inner("return") and any(map(self.block.inner, CONTENT))
        return not serves, not any({"default_server", "default"} & set(it.args) for it in self.block.inner("listen"))


def _port(address: str) -> str:
    if address.startswith("unix:"):
        return address
    found = re.search(r"(?:^|:)(\d+)$", address)
    return found[1] if found else "80"


@dataclass(frozen=True)
class Front:
    """The servers that answer one protocol, each with the name that it is given. `main` answers every other name."""

    main: Server
    servers: list[tuple[Server, str | None]]


def front(protocol: str, servers: Sequence[Server], inner: Sequence[str], notes: Notes) -> Front:
    """`inner` are the ports that the site passes requests to. A site that lacks the protocol gets it for all."""
    outer = [it for it in servers if set(it.listens) - set(inner)] or list(servers)
    ports = {it: [port for port, kind in it.listens.items() if kind == protocol] for it in outer}
    if not any(ports.values()):
        notes.add(outer[0].block, f"the site has no server for {protocol.upper()}, so its others answer that too")
        ports = {it: list(it.listens) for it in outer}
    every = [port for own in ports.values() for port in own]
    usual = USUAL_PORTS[protocol] if USUAL_PORTS[protocol] in every else every[0]
    placed: list[tuple[Server, str | None]] = [(it, None) for it, own in ports.items() if usual in own]
    main = min((it for it, _name in placed), key=lambda it: it.rank)
    for server, own in ports.items():
        if own and usual not in own:
            taken = {name for it, _name in placed for name in it.names}
            name = None if server.host and not taken & set(server.names) else f"port-{re.sub(r'[^0-9a-z]', '', own[0])}"
            notes.add(server.block, f"the server on port {own[0]} answers to headers: {{Host: {name or server.host}}}")
            placed.append((server, name))
    notes.add(main.block, f"{protocol.upper()} goes to {main.host or 'this server'}, unless headers has another Host")
    return Front(main, placed)
