"""The benchmark's site: where its parts live, what it answers, and how to ask it."""

from __future__ import annotations

import hashlib
import re
import socket
from pathlib import Path

from ..system import room
from ..system.errors import ServiceError
from ..system.files import make_folder, move_into_place
from ..system.probe import Probe

NAME = "benchlab-nginx"
ETC = "/etc/benchlab/nginx"
CONFIG = f"{ETC}/nginx.conf"
USER_SITES = f"{ETC}/site-*.conf"
RUN = f"/run/{NAME}"
STATUS_SOCKET = f"{RUN}/status.sock"
CERTIFICATES = ("rsa", "ecdsa")
OWN_HOST = "benchlab"  # beside a user's site, the Host header that reaches the answers below
MEMORY_PATH = "/memory"
MEMORY_BODY = "benchlab"
SMALL = 16 * 1024  # up to here a header and its body fit one write, which is cheaper than sendfile
BLOCK = 1024 * 1024


def url_path(size: int | None) -> str:
    """Where the file of `size` bytes is served; for None, the answer from memory."""
    if size is None:
        return MEMORY_PATH
    return f"/{'small' if size <= SMALL else 'large'}/{size}"


def body_length(size: int | None) -> int:
    return len(MEMORY_BODY) if size is None else size


def listening_sockets(workers: int, reuseport: bool) -> int:
    """One for each port, or with reuseport one for each port and worker, and the status socket."""
    return (1 + len(CERTIFICATES)) * (workers if reuseport else 1) + 1


def logs(probe: Probe, home: str) -> list[str]:
    """The role's access log, and those of a user's site."""
    return [
        f"{home}/logs/{name}" for name in probe.names(f"{home}/logs") if re.fullmatch(r"(access|site-\d+)\.log", name)
    ]


def make_file(home: str, size: int) -> None:
    """The bytes are the same on every host, and do not compress."""
    path = Path(f"{home}/www{url_path(size)}")
    if path.is_file() and path.stat().st_size == size:
        return
    make_folder(path.parent)
    draft = Path(home, "www/.draft")
    try:
        draft.unlink(missing_ok=True)
        room.require([path.parent], size, "the file that nginx serves")
        with draft.open("wb") as stream:
            for start in range(0, size, BLOCK):
                stream.write(hashlib.shake_128(str(start).encode()).digest(min(BLOCK, size - start)))
        draft.chmod(0o644)
        move_into_place(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def request_count() -> int:
    """How many requests nginx has read since it started, this one included."""
    with socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(30)
        connection.connect(STATUS_SOCKET)
        connection.sendall(b"GET / HTTP/1.0\r\n\r\n")
        with connection.makefile("rb") as stream:
            answer = stream.read().decode("ascii", "replace")
    counts = re.search(r"requests\s+\d+ \d+ (\d+)", answer)
    if not counts:
        raise ServiceError(f"nginx answered its status request with {answer.partition(chr(13))[0]!r}.")
    return int(counts[1])
