"""The capture's reader as one file of plain source, which a vendor runs with Python alone."""

from __future__ import annotations

import json
import re

from ..core import roledata
from .pruning import Reachable
from .request import portrait_request

READER = "capture_portrait.py"
QUOTES = "'''"


def reader_text() -> str:
    reachable = Reachable.starting_at("portrait.program", "main")
    ordered = sorted(reachable.names, key=lambda name: (not name.startswith("portrait."), name))
    sources = {name: re.sub(r"\n{4,}", "\n\n\n", reachable.source(name)) for name in ordered}
    if any(QUOTES in source for source in sources.values()):
        raise AssertionError("these quotes would end a module's text")
    text = roledata.render(
        "capture",
        f"{READER}.j2",
        name=READER,
        request=json.dumps(portrait_request(), indent=4),
        sources=sources,
    )
    return text.encode("ascii", "backslashreplace").decode()  # which no mail program or editor garbles
