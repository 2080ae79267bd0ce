"""Read a captured portrait, however it travelled."""

from __future__ import annotations

import json
from pathlib import Path
from typing import cast

from ...module_utils.portrait.model import PortraitFile


def read_file(path: Path) -> PortraitFile:
    try:
        return cast(PortraitFile, json.loads(path.read_bytes()))
    except OSError as error:
        raise ValueError(f"{path} cannot be read: {error.strerror}.") from error
