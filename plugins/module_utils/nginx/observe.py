"""Read the `nginx` section of an observation."""

from __future__ import annotations

import hashlib
import re
import ssl
from collections.abc import Iterable
from pathlib import Path

from ..services.access import read_access
from ..services.live import read_instance, read_listeners, read_process
from ..services.model import Process, ServiceRequest
from ..system.probe import Probe
from . import documents, site
from .model import NginxSection, UserSiteState


def read(probe: Probe, request: ServiceRequest) -> NginxSection | None:
    """None if nginx is neither wanted nor there."""
    homes = {home: _read_home(probe, home) for home in request["homes"] if probe.exists(home)}
    if not (request["wanted"] or homes or probe.exists(site.ETC)):
        return None
    instance = read_instance(probe, site.NAME, site.CONFIG)
    master = instance["process"]["pid"] if instance["process"] else None
    program = probe.which("nginx")
    version = re.search(r"nginx/(\S+)", probe.run([program, "-v"]).stderr) if program else None
    section: NginxSection = {
        **instance,  # type: ignore[typeddict-item]  # mypy misses the optional key "site" here
        "version": version[1] if version else None,
        "workers": read_workers(probe, master) if master else [],
        "certificates": [kind for kind in site.CERTIFICATES if is_sound(probe.path(f"{site.ETC}/{kind}.pem"))],
        "most_open_files": _most_open_files(probe),
        "homes": homes,
        "listeners": read_listeners(probe, [master] if master else []),
        "access": read_access(probe, "nginx", "/usr/sbin/nginx"),
    }
    users_site = _read_site(probe, homes)
    if any(users_site.values()):
        section["site"] = users_site
    return section


def _read_site(probe: Probe, homes: Iterable[str]) -> UserSiteState:
    used = [home for home in homes if any(probe.exists(f"{home}/{it}") for it in (*documents.FOLDERS, documents.SEAL))]
    files = {path: probe.content(path) or "" for path in probe.glob(site.USER_SITES)}
    return {
        "files": {path: hashlib.sha256(text.encode()).hexdigest() for path, text in files.items()},
        "documents": {home: documents.read_content(probe.path(home)) for home in used},
    }


def is_sound(certificate: Path) -> bool:
    """Tell whether the file holds a certificate and the key that belongs to it."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.set_ciphers("DEFAULT:@SECLEVEL=0")  # the host's policy on key sizes is for nginx to apply
    try:
        context.load_cert_chain(certificate, password="")
    except OSError:
        return False
    return True


def _read_home(probe: Probe, home: str) -> dict[str, int]:
    """The size of each file that the role or the wrk suite made, by path."""
    served = [path for path in probe.glob(f"{home}/www/*/*") if re.search(r"/(small|large)/\d+$", path)]
    others = [*probe.glob(f"{home}/www/.draft"), *site.logs(probe, home)]
    return {path: probe.path(path).stat().st_size for path in (*served, *others)}


def read_workers(probe: Probe, master: int) -> list[Process]:
    pids = [int(name) for name in probe.names("/proc") if name.isdigit()]
    titled = [pid for pid in pids if (probe.read(f"/proc/{pid}/cmdline") or "").startswith("nginx: worker process")]
    children = [pid for pid in titled if f"\nPPid:\t{master}\n" in (probe.read(f"/proc/{pid}/status") or "")]
    return [worker for worker in (read_process(probe, pid) for pid in children) if worker]


def _most_open_files(probe: Probe) -> int | None:
    """systemd's own hard limit."""
    limit = re.search(r"^Max open files\s+\S+\s+(\d+)", probe.read("/proc/1/limits") or "", re.MULTILINE)
    return int(limit[1]) if limit else None
