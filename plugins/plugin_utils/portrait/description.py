"""A server in a few words, as a quotation gives it."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any

from ..core import forms, roledata
from ..core.display import counted
from ..core.fields import Fields
from ..core.spelling import advice
from ..supply.platforms import ARCHITECTURES

KEYS = (
    *("distribution", "architecture", "sockets", "cores", "threads_per_core", "nodes"),
    *("memory", "drives", "nic_speed"),
)
GIB = 1 << 30
MOST_CPUS = 8192  # the kernel's own limit
MOST_DRIVES = 256
USUAL_CORES, USUAL_MEMORY_PER_CORE = 64, 8 * GIB
USUAL_DRIVES, USUAL_DRIVE_SIZE = 4, 3_840_755_982_336  # sold as 3.84 TB
USUAL_MEGABITS = 25_000
OTHER_NAMES = {"alma": "almalinux", "redhat": "rhel", "rockylinux": "rocky"}


@dataclass(frozen=True)
class Description:
    """`cores` counts those of all sockets, and `drives` holds the size of each data drive."""

    distribution: str
    release: str
    architecture: str
    sockets: int
    cores: int
    threads_per_core: int
    nodes: int
    memory: int
    drives: tuple[int, ...]
    megabits: int

    @classmethod
    def read(cls, value: Any, where: str) -> Description:
        fields = Fields(value, where, KEYS)
        name, release = fields.get("distribution", _distribution, ("ubuntu", "24.04"))
        architecture = fields.get("architecture", forms.choice(*ARCHITECTURES, what="architecture"), "x86_64")
        architecture = ARCHITECTURES[architecture]
        sockets = fields.get("sockets", forms.integer(1, 64), 1)
        nodes = fields.get("nodes", forms.integer(1, 64), sockets)
        cores = fields.get("cores", forms.integer(1, MOST_CPUS), USUAL_CORES)
        threads = fields.get("threads_per_core", forms.integer(1, 8), 2 if architecture == "x86_64" else 1)
        for key, count in (("sockets", sockets), ("nodes", nodes)):
            if count > cores:
                raise fields.error(
                    key,
                    f"{count} {key} cannot share {counted(cores, 'core')}. "
                    f"Give fewer {key}, or more cores: cores counts those of the whole server.",
                )
        if cores * threads > MOST_CPUS:
            raise fields.error("cores", f"{cores * threads} CPUs are more than Linux runs. Count cores, not threads.")
        memory = fields.get("memory", _capacity(GIB // 4), cores * USUAL_MEMORY_PER_CORE)
        megabits = fields.get("nic_speed", _megabits, USUAL_MEGABITS)
        return cls(name, release, architecture, sockets, cores, threads, nodes, memory, _drives(fields), megabits)

    @property
    def installation(self) -> dict[str, Any]:
        """What a fresh installation of its distribution is like."""
        known = installations()[self.distribution]
        return {**known, **known["releases"][self.release]}


def installations() -> dict[str, Any]:
    known: dict[str, Any] = roledata.load("capture", "data/installations.yml")
    return known


def _distribution(value: Any) -> tuple[str, str]:
    """Read `rocky 9`, `Rocky Linux 9.4`, `ubuntu-24.04` or `debian`, which is its newest release."""
    typed = re.fullmatch(r"([a-z ]+?)(?: linux)?[ _:-]*(\d[\d.]*)?(?: lts)?", forms.text(value).lower())
    name = OTHER_NAMES.get(typed[1].replace(" ", ""), typed[1]) if typed else None
    if typed and name in installations():
        releases = list(installations()[name]["releases"])
        for release in releases:
            if f"{typed[2] or releases[-1]}.".startswith(f"{release}."):
                return str(name), release
    choices = [f"{name} {release}" for name, it in installations().items() for release in it["releases"]]
    raise ValueError(f"{forms.shown(value)} is not a known distribution. {advice(value, choices)}")


def _capacity(least: int) -> forms.Form[int]:
    def read(value: Any) -> int:
        if forms.size(value) < least:
            raise ValueError(
                f"{forms.shown(value)} is less than {forms.size_label(least)}. Write it with its unit, like 512G."
            )
        return forms.size(value)

    return read


def _megabits(value: Any) -> int:
    typed = re.fullmatch(r"(\d+(?:\.\d+)?) ?([gm])(?:b|be|bit|bits|bps|b/s|bit/s)?", str(value).strip().lower())
    megabits = round(float(typed[1]) * (1000 if typed[2] == "g" else 1)) if typed else 0
    if not megabits:
        raise ValueError(f"{forms.shown(value)} is not a link's speed. Write it in bits a second, like 25G or 1000M.")
    return megabits


def _drives(fields: Fields) -> tuple[int, ...]:
    """A count alone, one {count, size}, or a list of those."""
    given: Any = fields.get("drives", forms.anything, {})
    count = forms.integer(0, MOST_DRIVES)
    if re.fullmatch(r"-?\d+", str(given).strip()):
        return (USUAL_DRIVE_SIZE,) * fields.need("drives", count)
    known = ("count", "size")
    several = isinstance(given, list) or str(given).lstrip().startswith("[")
    groups = fields.children("drives", known) if several else [fields.child("drives", known)]
    return tuple(
        size
        for group in groups
        for size in [group.get("size", _capacity(GIB // 16), USUAL_DRIVE_SIZE)]
        * group.get("count", count, USUAL_DRIVES)
    )
