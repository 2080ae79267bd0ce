"""Pack documents for the way to a server, in parcels that fit any temporary folder."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..core.errors import LabError
from .documents import VARIABLE, Documents

PARCEL = 128 * 1024**2  # bytes: Ansible's temporary folder is on the system disk, and a module call takes a second


def parcels(documents: Documents, paths: Iterable[str], parcel: Path, most: int = PARCEL) -> Iterator[int]:
    """Fill the file `parcel` again and again, and give the bytes of documents that it holds each time.

    A piece of a file is a line of JSON with its path, offset and length, and then its bytes.
    """
    with parcel.open("wb") as stream:
        held = 0
        for path in paths:
            (source, name), size, offset = documents.origins[path], documents.manifest[path][0], 0
            with (source.path / name).open("rb") as document:
                while True:
                    length = min(size - offset, max(1, most - stream.tell()))
                    piece = document.read(length)
                    if len(piece) != length:
                        raise LabError(f"{VARIABLE}: {source.path / name} changed while it was sent. Run again.")
                    stream.write(json.dumps([path, offset, length]).encode() + b"\n")
                    stream.write(piece)
                    offset, held = offset + length, held + length
                    if stream.tell() >= most:
                        stream.flush()
                        yield held
                        held = stream.truncate(stream.seek(0))
                    if offset == size:
                        break
        if stream.tell():
            stream.flush()
            yield held
