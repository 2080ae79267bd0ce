"""Read the `kernel` section of an observation."""

from __future__ import annotations

import re

from ..system.probe import Probe
from ..tunables.base import Machine
from ..tunables.observe import read_tunables
from .boot import read_boot
from .model import KernelRequest, KernelSection

SCHEDULER_MODULES = {"bfq": "bfq", "kyber-iosched": "kyber", "mq-deadline": "mq-deadline"}


def read(probe: Probe, request: KernelRequest) -> KernelSection:
    machine, names = Machine(probe), request["tunables"]
    queues = "queue.scheduler" in names
    # Where a scheduler may have to be persisted as elevator=, the boot loader matters unasked.
    legacy = queues and any("noop" in (probe.read(path) or "") for path in probe.glob("/sys/block/*/queue/scheduler"))
    page = re.search(r"Hugepagesize:\s+(\d+) kB", probe.read("/proc/meminfo") or "")
    return {
        **read_tunables(machine, "kernel", names),
        "drives": machine.drives if queues else {},
        "loadable_schedulers": loadable_schedulers(probe) if queues else [],
        "honours_elevator": legacy,
        "hugepage_size": int(page[1]) * 1024 if page else None,
        "open_files": read_open_files(probe) if request["open_files"] else None,
        "boot": read_boot(machine, request["boot"] or legacy),
    }


def loadable_schedulers(probe: Probe) -> list[str]:
    """Schedulers that are missing from a queue's menu until someone asks for them."""
    modules = probe.read(f"/lib/modules/{probe.read('/proc/sys/kernel/osrelease')}/modules.dep") or ""
    return [name for module, name in SCHEDULER_MODULES.items() if f"kernel/block/{module}.ko" in modules]


def read_open_files(probe: Probe) -> int | None:
    """The limit that systemd gives to a service which names none."""
    shown = probe.run(["systemctl", "show", "--value", "--property=DefaultLimitNOFILESoft"]).stdout.strip()
    return int(shown) if shown.isdigit() else None
