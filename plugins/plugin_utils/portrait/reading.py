"""A portrait stands in for a host: it answers what the module observe would, and contacts nothing."""

from __future__ import annotations

import ipaddress
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePath
from typing import Any, cast

from ...module_utils.observation import Observation, ObservationRequest, Sections
from ...module_utils.portrait.model import NOT_ROOT, PortraitFile
from ...module_utils.system.model import Address
from ...module_utils.tunables.system import sysctl_path
from ..core import forms
from .answers import ANSWERS
from .description import Description
from .file import read_file
from .fresh import fresh_portrait
from .tunables import usual

VARIABLE = "lab_portrait"
STAND_INS = ipaddress.ip_network("203.0.113.0/24")  # set aside for documentation


@dataclass(frozen=True)
class Portrait:
    """Observations share their data with `seen`: do not change them."""

    seen: PortraitFile
    described: bool = False

    @property
    def call_seconds(self) -> float | None:
        """How long the capture's one module call took from the control node."""
        return self.seen["call_seconds"]

    @property
    def caveats(self) -> list[str]:
        """What a reader of the rehearsal must know about this portrait."""
        return [] if self.seen["system"]["root"] else [NOT_ROOT]

    def observe(self, request: ObservationRequest, address: str | None = None) -> Observation:
        """`address` is the host's own among those of the request. Without it, any of them may be."""
        addresses = self._addresses(request["addresses"], address)
        seen = self._assuming(request, addresses) if self.described else self.seen
        return {
            "system": seen["system"],
            "lease": None,  # whatever ran then is over by the time of the real run
            "variant": seen["variant"],
            "commands": {name: self._commands.get(name) for name in request["commands"]},
            "files": {path: self._files.get(path) for path in request["files"]},
            "units": {name: {} for name in request["units"]},
            "packages": {name: seen["packages"].get(name) for name in request["packages"]},
            "addresses": addresses,
            **cast(Sections, {name: ANSWERS[name](seen, section) for name, section in request["sections"].items()}),
        }

    @cached_property
    def _commands(self) -> dict[str, str]:
        """By name and by path. The first folder wins."""
        paths = [(name, f"{folder}/{name}") for folder, names in self.seen["commands"].items() for name in names]
        return {spelling: path for name, path in reversed(paths) for spelling in (name, path)}

    @cached_property
    def _files(self) -> dict[str, str | None]:
        sysctls = {sysctl_path(key): f"{value}\n" for key, value in self.seen["sysctls"].items() if value is not None}
        return {**sysctls, **self.seen["files"]}

    def _addresses(self, names: list[str], own: str | None) -> dict[str, Address]:
        """An address that the capture did not look up is believed: the host may get it before the loan begins."""
        known = self.seen["addresses"]
        taken = {*names, *(it["ip"] for it in known.values())}
        free = (str(ip) for ip in STAND_INS.hosts() if str(ip) not in taken)
        return {
            name: known.get(name) or {"ip": _literal(name) or next(free, None), "local": own in (None, name)}
            for name in names
        }

    def _assuming(self, request: ObservationRequest, addresses: Mapping[str, Address]) -> PortraitFile:
        """A described server has its lab address on its NIC, and any sysctl that kernels are not known to lack."""
        sections, network = request["sections"], self.seen["network"]
        asked = [name for it in (sections.get("kernel"), sections.get("network")) if it for name in it["tunables"]]
        keys = [name.removeprefix("sysctl.") for name in asked if name.startswith("sysctl.")]
        assumed = {key: "default" for key in keys if not re.fullmatch("|".join(usual()["absent_sysctls"]), key)}
        ips = [it["ip"] for it in addresses.values() if it["ip"] and it["local"]]
        nics = {name: {**it, "addresses": [*it["addresses"], *ips]} for name, it in network["nics"].items()}
        changes = {"sysctls": {**assumed, **self.seen["sysctls"]}, "network": {**network, "nics": nics}}
        return cast(PortraitFile, {**self.seen, **changes})


def _literal(name: str) -> str | None:
    try:
        return str(ipaddress.ip_address(name))
    except ValueError:
        return None


def portrait(value: Any) -> Portrait:
    """The form: the path of a captured file, or a description."""
    if isinstance(value, Mapping) or str(value).lstrip().startswith("{"):
        return Portrait(fresh_portrait(Description.read(value, VARIABLE)), described=True)
    if not isinstance(value, (str, PurePath)):
        raise ValueError(
            f"{forms.shown(value)} is not a portrait. Give the path of a captured file, "
            "or a description like {cores: 64, memory: 512G}."
        )
    return Portrait(read_file(Path(forms.text(str(value))).expanduser()))
