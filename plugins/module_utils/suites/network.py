"""The network suite's hooks: a client proves its path to the server, and the server reads its NICs' counters."""

from __future__ import annotations

from typing import TypedDict

from ..system.probe import Probe
from . import network_mtu
from .network_link import RoutedLink, link_to


class EchoServer(TypedDict):
    address: str
    port: int


class PathProof(TypedDict):
    """IP packets of `mtu` bytes, which hold `payload` bytes of a TCP stream, went to the server and came back."""

    mtu: int
    payload: int
    link: RoutedLink


class LinkEnds(TypedDict):
    address: str
    clients: dict[str, str]


def prove_path(server: EchoServer) -> PathProof:
    found = network_mtu.prove(server["address"], server["port"])
    return {"mtu": found.packet, "payload": found.payload, "link": link_to(Probe(), found.peer, found.source)}


def read_links(ends: LinkEnds) -> dict[str, RoutedLink]:
    """The server's link to each client."""
    return {name: link_to(Probe(), address, ends["address"]) for name, address in ends["clients"].items()}


HOOKS = (prove_path, read_links)
