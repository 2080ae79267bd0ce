"""Install, run and remove the systemd units of the collection's own service instances."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from ..system.errors import ServiceError
from ..system.files import make_folder, write_atomically
from ..system.probe import Probe, last_lines

UNIT_DIR = "/etc/systemd/system"
WANTS_DIR = f"{UNIT_DIR}/multi-user.target.wants"
PATIENCE = 3600.0  # a database may take long to flush or to recover


def run(argv: Sequence[str], what: str = "") -> str:
    return Probe().run_or_raise(argv, ServiceError, PATIENCE, what=what)


def systemctl(verb: str, *units: str) -> None:
    run(["systemctl", verb, *units])


def stop(units: Iterable[str]) -> None:
    installed = [unit for unit in units if Path(UNIT_DIR, unit).exists()]
    if installed:
        systemctl("stop", *installed)


def install(files: Mapping[str, str | None]) -> None:
    """Write each file, or remove it for None. Units among them start at boot."""
    for name, content in files.items():
        path = Path(name)
        link = Path(WANTS_DIR, path.name) if str(path.parent) == UNIT_DIR else None
        if content is None:
            if link:
                link.unlink(missing_ok=True)
            path.unlink(missing_ok=True)
            continue
        write_atomically(path, content)
        if link and not link.is_symlink():
            make_folder(link.parent)
            link.symlink_to(path)
    systemctl("daemon-reload")


def relabel(*directories: str | Path) -> None:
    """Give files the SELinux labels that the policy has for them, up to the root of a fresh filesystem."""
    if Path("/sys/fs/selinux/enforce").exists():
        parents = sorted({str(parent) for it in directories for parent in Path(it).parents} - {"/"})
        run(["restorecon", *parents])
        run(["restorecon", "-R", *map(str, directories)])


def wait_until(ready: Callable[[], bool], unit: str, seconds: float = PATIENCE) -> None:
    """Wait for as long as the unit is alive and not ready."""
    deadline, pause = time.monotonic() + seconds, 0.05
    while not ready():
        if not is_active(unit) or time.monotonic() > deadline:
            raise ServiceError(f"{unit} did not come up. Its log ends:\n{log_end(unit)}")
        time.sleep(pause)
        pause = min(pause * 1.5, 2.0)


def is_active(unit: str) -> bool:
    return Probe().run(["systemctl", "is-active", "--quiet", unit]).rc == 0


def log_end(unit: str) -> str:
    return last_lines(Probe().run(["journalctl", f"--unit={unit}", "--lines=8", "--output=cat", "--no-pager"]).stdout)
