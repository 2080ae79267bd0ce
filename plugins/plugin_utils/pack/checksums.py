"""Lists of checksums, as sha256sum writes and checks them."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Mapping
from pathlib import Path

from ..core.documents import decode

LINE = re.compile(r"([0-9a-fA-F]{64}) [ *](.+)")
BLOCK = 2**20


def checksum(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as stream:
        while block := stream.read(BLOCK):
            digest.update(block)
    return digest.hexdigest()


def listing(checksums: Mapping[str, str]) -> str:
    return "".join(f"{checksums[name]}  {name}\n" for name in sorted(checksums))


def parse_listing(content: bytes) -> dict[str, str]:
    """Raises ValueError for a line that is no checksum."""
    checksums = {}
    for number, line in enumerate(decode(content, "replace").split("\n"), 1):
        if match := LINE.fullmatch(line.removesuffix("\r")):
            checksums[match[2]] = match[1].lower()
        elif line.strip():
            raise ValueError(f"line {number} is not a checksum and a name")
    return checksums


def mismatches(listed: Mapping[str, str], found: Mapping[str, str]) -> list[str]:
    return [
        f"{name} {'is missing' if name not in found else 'was changed' if name in listed else 'was added'}."
        for name in sorted({**listed, **found})
        if listed.get(name) != found.get(name)
    ]
