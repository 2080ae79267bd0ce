"""What the preparation would answer, judged from what is known of a host without running fio there."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from ....module_utils.suites.fio_model import Engine, Located, PoolReady
from ...core.host import Host
from .jobs import Layout

MD_WITHOUT_WORKERS = (5, 17)  # the first Linux whose md takes io_uring's requests without a worker thread


def preparation(layout: Layout, host: Host) -> PoolReady:
    engines = [_engine(setup, layout, host) for setup in layout.setups]
    return {"located": _located(layout), "engines": engines, "written": {}, "steady_state": None}


def _located(layout: Layout) -> Located:
    extent = layout.extent
    drives = sorted(drive.name for drive in extent.drives)
    if not extent.raw:
        return {"directory": layout.place["directory"], "devices": {}, "drives": drives}
    paths = {device["identity"]: device["path"] for device in extent.pool.details["raw"]}
    devices = {it.identity: paths.get(it.identity, f"/dev/{it.name}") for it in extent.drives}
    return {"directory": None, "devices": devices, "drives": drives}


def _engine(wanted: Mapping[str, Any], layout: Layout, host: Host) -> Engine:
    used = dict(wanted)
    if wanted["ioengine"] in ("auto", "io_uring"):
        kernel = tuple(map(int, re.findall(r"\d+", host.system["kernel"])[:2]))
        workers = layout.extent.pool.layout.startswith("raid") and kernel < MD_WITHOUT_WORKERS
        refused = not host.limits["io_uring"] or (workers and wanted["ioengine"] == "auto" and wanted["direct"])
        used = {"ioengine": "libaio", "direct": wanted["direct"]} if refused else {**wanted, "ioengine": "io_uring"}
    if not any(drive.name.startswith("nvme") for drive in layout.extent.drives):  # only those have polling queues
        used.pop("hipri", None)
    return {"wanted": dict(wanted), "used": used, "reasons": []}
