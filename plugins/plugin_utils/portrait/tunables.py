"""The tunables of a described server, at their usual defaults."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, cast

from ...module_utils.storage.model import Device
from ...module_utils.tunables.base import WHOLE_HOST
from ...module_utils.tunables.ethtool import OFFLOAD_NAMES, Channels, Coalescing, Offload, Ring
from ...module_utils.tunables.model import Reading
from ..core import roledata
from .description import Description
from .hardware import NIC, NIC_IDENTITY, nic_queues

IDLE_LATENCIES = [0, 1, 170]  # microseconds: polling, a halt and a deep state


def usual() -> dict[str, Any]:
    values: dict[str, Any] = roledata.load("capture", "data/tunables.yml")
    return values


def tunables_of(server: Description, drives: list[Device]) -> dict[str, dict[str, Reading]]:
    cpus, queues = range(server.cores * server.threads_per_core), nic_queues(server)
    system = server.installation

    def each(targets: Iterable[str], **reading: Any) -> dict[str, Reading]:
        return {target: cast(Reading, {"label": target, **reading}) for target in targets}

    def on_nic(words: Iterable[object]) -> dict[str, Reading]:
        return {NIC_IDENTITY: {"label": NIC["name"], "value": " ".join(map(str, words)), "queues": queues}}

    whole = {
        **usual()["host"],
        "thp": {"value": system["thp"], "choices": ["always", "madvise", "never"]},
        "smt": {"value": "on" if server.threads_per_core > 1 else None, "fixed": False},
        "swap": {"value": "-1:/swapfile", "used": 0, "available": server.memory},
        **{f"service.{name}": {"value": "running"} for name in system["daemons"]},
    }
    per_policy = usual()["cpufreq"][server.architecture]
    return {
        **{name: each([WHOLE_HOST], **reading) for name, reading in whole.items()},
        **{name: each((f"policy{cpu}" for cpu in cpus), **reading) for name, reading in per_policy.items()},
        "cpu_idle_states": each((f"cpu{cpu}" for cpu in cpus), value="on on on", latencies=IDLE_LATENCIES),
        **{
            name: {it.drive.identity: cast(Reading, {"label": it.name, **reading}) for it in drives}
            for name, reading in usual()["drive"].items()
        },
        "mtu": {NIC_IDENTITY: {"label": NIC["name"], "value": "1500"}},
        "irq_affinity": on_nic(range(queues)),
        "rps": on_nic(["none"] * queues),
        "rfs": on_nic([0] * queues),
        "xps": on_nic(range(queues)),
    }


def sysctls_of(server: Description) -> dict[str, str | None]:
    own = server.installation.get("sysctls", {})
    return {**usual()["sysctls"], **own, "kernel.numa_balancing": str(int(server.nodes > 1))}


def ethtool_of(server: Description) -> dict[str, str]:
    """As ethtool prints it, by option."""
    channels = f"Combined:\t{nic_queues(server)}\n"
    return {
        Channels.SHOW: f"Pre-set maximums:\n{channels}Current hardware settings:\n{channels}",
        Ring.SHOW: "Pre-set maximums:\nRX:\t8192\nTX:\t8192\nCurrent hardware settings:\nRX:\t1024\nTX:\t1024\n",
        Coalescing.SHOW: "Adaptive RX: on  TX: on\nrx-usecs: 8\nrx-frames: 128\ntx-usecs: 8\ntx-frames: 128\n",
        Offload.SHOW: "".join(
            f"{name}: {'off' if short in ('lro', 'ntuple') else 'on'}\n" for short, name in OFFLOAD_NAMES.items()
        ),
    }
