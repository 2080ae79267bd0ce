"""Who is in the lab, and how its hosts reach each other."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from . import forms
from .errors import LabError
from .spelling import advice
from .variables import Variables

LOOPBACK = ("localhost", "127.0.0.1", "::1")
CONTROL_NODE = (
    "This is the control node itself, and the roles repartition, tune and reboot what they are given. "
    "If that is what you want, set lab_allow_control_node: true for this host."
)


def lab_address(host: str, variable: Callable[[str, str], Any]) -> str:
    """The name or address at which the lab's other hosts reach `host`."""
    return str(variable(host, "lab_address") or variable(host, "ansible_host") or host)


def clients_of(server: str, variables: Variables, lab_clients: Sequence[str]) -> list[str]:
    """The load generators that drive `server`. None means that the load runs on the server."""
    chosen = variables.get("lab_load_clients", forms.listing(forms.text), lab_clients)
    for name in chosen:
        if name not in lab_clients:
            raise LabError(f'lab_load_clients: "{name}" is not in the group lab_clients. {advice(name, lab_clients)}')
    return [name for name in dict.fromkeys(chosen) if name != server]


def looks_like_control_node(host: str, connection: Mapping[str, Any]) -> bool:
    """Judge from the inventory alone. A loopback address with a port of its own is a forward to a guest."""
    plugin = str(connection.get("ansible_connection") or "ssh").rpartition(".")[2]
    loopback = (connection.get("ansible_host") or host) in LOOPBACK
    return plugin == "local" or (plugin == "ssh" and loopback and str(connection.get("ansible_port") or 22) == "22")
