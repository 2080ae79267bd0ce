"""Why an inventory has no server, which Ansible's own warnings leave open for a file that Windows saved."""

from __future__ import annotations

from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterable
from pathlib import Path


def no_servers(sources: Iterable[str]) -> str:
    files = [it for source in map(Path, sources) for it in (source, *sorted(source.glob("*"))) if it.is_file()]
    marked = [it for it in files if it.read_bytes().startswith((BOM_UTF8 + b"[", BOM_UTF16_LE, BOM_UTF16_BE))]
    if marked:
        return f"{marked[0]} starts with a byte order mark, which Ansible cannot read. Save it as UTF-8 without one."
    return (
        "The inventory has no host in the group lab_servers. If Ansible could not parse it, a warning above says why. "
        "For a first one, run `make lab`, or copy inventories/examples/server-and-client and pass your copy with -i."
    )
