"""A suite's own server process. systemd runs it for one sample, without root, and ends it if nobody else does."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..services import units
from ..services.live import read_listeners
from ..system.cpulist import format_cpus
from ..system.errors import ServiceError
from ..system.probe import Probe
from .model import ServerJob

NAME = "benchlab-server"
UNIT = f"{NAME}.service"
SECONDS_TO_LISTEN = 60


def start(job: ServerJob | None) -> None:
    """Return once it listens on all its ports. One that an interrupted run left is stopped first, in any case."""
    stop_server()
    if job is None:
        return
    ports = set(job["ports"])
    if taken := ports & _listening():
        raise ServiceError(f"{job['argv'][0]} needs port {min(taken)}, on which another program listens. Stop that.")
    properties = {
        "User": "nobody",
        "RuntimeDirectory": NAME,
        "WorkingDirectory": f"/run/{NAME}",
        "CPUAffinity": format_cpus(job["cpus"]),
        "LimitNOFILE": 524288,  # systemd's hard limit; its soft one of 1,024 is too few connections
        "RuntimeMaxSec": round(job["seconds"]),
        "TimeoutStopSec": 10,
    }
    options = [f"--unit={UNIT}", *(f"--property={name}={value}" for name, value in properties.items())]
    argv = [word.replace("$", "$$") for word in job["argv"]]  # or systemd would put in variables
    units.run(["systemd-run", "--quiet", "--collect", *options, "--", *argv], f"Starting {argv[0]}")
    units.wait_until(lambda: ports <= _listening(), UNIT, SECONDS_TO_LISTEN)


def finish(job: ServerJob | None) -> str | None:
    """Stop it. Give the problem if it did not last until now."""
    if job is None:
        return None
    lasted = units.is_active(UNIT)
    stop_server()
    return None if lasted else f"{job['argv'][0]} ended during the sample. Its log ends:\n{units.log_end(UNIT)}"


def stop_server(_arguments: object = None) -> Mapping[str, Any]:
    """Also a hook of every measuring module, for the end of a run."""
    if Probe().exists(f"/run/systemd/transient/{UNIT}"):
        Probe().run(["systemctl", "stop", UNIT])  # it fails for a unit that has just ended by itself
    return {}


def _listening() -> set[int]:
    return {listener["port"] for listener in read_listeners(Probe(), [])}
