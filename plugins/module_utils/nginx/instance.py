"""Set up and start the benchmark's nginx."""

from __future__ import annotations

import re
import shutil
import tempfile
from pathlib import Path

from ..services import units
from ..system.errors import ServiceError
from ..system.files import make_folder, write_atomically
from ..system.probe import Probe
from ..system.tether import interruptible
from . import documents, site
from .model import NginxDeployment
from .observe import is_sound, read_workers
from .request import prove

KEYS = {"rsa": ["rsa:2048"], "ecdsa": ["ec", "-pkeyopt", "ec_paramgen_curve:prime256v1"]}
UNIT = f"{site.NAME}.service"


def deploy(wanted: NginxDeployment) -> None:
    home, config, sizes = wanted["home"], wanted["config"], wanted["sizes"]
    included = any(f"include {path};" in config for path in Probe().glob(site.USER_SITES))
    for directory in (site.ETC, site.RUN, f"{home}/logs", *([f"{home}/cache"] if included else [])):
        make_folder(Path(directory))
    for kind in site.CERTIFICATES:
        _make_certificate(kind)
    _validate(wanted["program"], config)
    if user := re.search(r"^user ([\w-]+)", config, re.MULTILINE):
        units.admit(user[1], f"{home}/www/small", f"{home}/www/large", *([f"{home}/site"] if included else []))
    units.stop([UNIT])  # before the files change: a stopped instance cannot be mistaken for an updated one
    # It was made for the test above. systemd gives it its SELinux label only if it makes the folder itself.
    shutil.rmtree(site.RUN, ignore_errors=True)
    for size in sizes:
        site.make_file(home, size)
    units.install({site.CONFIG: config, f"{units.UNIT_DIR}/{UNIT}": wanted["unit"]})
    _remove_unused_sites()
    if included:  # what was cached is of other documents, or of another configuration
        documents.empty_cache(Path(home))
    units.relabel(home, site.ETC)
    units.start(UNIT)
    with interruptible():
        units.wait_until(lambda: _answers() and has_all_workers(Probe(), config), UNIT)
    try:
        for url in wanted["urls"]:
            for body in (None, *sizes):
                prove(url, body)
    except ServiceError as error:
        log = units.log_end(UNIT)
        units.stop([UNIT])  # so that the next run does not take it for sound
        raise ServiceError(f"{error} Its log ends:\n{log}") from error


def has_all_workers(probe: Probe, config: str) -> bool:
    """The first worker answers while the master still starts the others, which takes seconds for hundreds."""
    wanted, master = re.search(r"^worker_processes (\d+);", config, re.MULTILINE), probe.number(f"{site.RUN}/pid")
    return master is not None and len(read_workers(probe, master)) >= (int(wanted[1]) if wanted else 1)


def _make_certificate(kind: str) -> None:
    """The key and its certificate share one file, so neither can be left without the other."""
    path = Path(site.ETC, f"{kind}.pem")
    if is_sound(path):
        return
    with tempfile.TemporaryDirectory(dir=site.ETC) as folder:
        key = Path(folder, "key")
        options = ["-x509", "-nodes", "-days", "3650", "-subj", "/CN=benchlab", "-keyout", str(key)]
        certificate = units.run(["openssl", "req", *options, "-newkey", *KEYS[kind]], "Making a certificate")
        write_atomically(path, key.read_text() + certificate, 0o600)


def _validate(program: str, config: str) -> None:
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", dir=site.ETC, suffix=".conf") as draft:
        draft.write(config)
        draft.flush()
        tested = Probe().run([program, "-t", "-q", "-c", draft.name])
    if tested.rc != 0:
        reason = tested.stderr.replace(draft.name, "nginx.conf").strip()
        reason = re.sub(rf"({site.ETC}/site-\w+\.conf):(\d+)", _origin, reason)
        _remove_unused_sites()
        advice = " It may belong to a module that this nginx lacks." if "unknown directive" in reason else ""
        raise ServiceError(f"nginx rejects the configuration, so it was not installed. {reason}{advice}")


def _origin(place: re.Match[str]) -> str:
    """Each line of a user's site ends with where it came from."""
    lines = Path(place[1]).read_text(encoding="utf-8").split("\n")[: int(place[2])]
    return next((found[1] for line in reversed(lines) if (found := re.search(r".*[;{]  # (.+)$", line))), place[0])


def _remove_unused_sites() -> None:
    installed = Probe().content(site.CONFIG) or ""
    for path in Probe().glob(site.USER_SITES):
        if f"include {path};" not in installed:
            Path(path).unlink()


def _answers() -> bool:
    try:
        site.request_count()
    except OSError:
        return False
    return True
