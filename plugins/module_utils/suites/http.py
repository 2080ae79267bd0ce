"""What the http suite does on a target, besides what it shares with the wrk suite."""

from __future__ import annotations

import re
import sys
from pathlib import Path
from typing import TypedDict

from ..nginx.model import RequestProbe, RequestProof
from ..nginx.request import prove_request
from ..system.probe import Probe
from .wrk import gauge, prepare

PYTHON = "python"


class ClientProof(TypedDict):
    answer: RequestProof
    version: str | None


def ready_client(arguments: RequestProbe) -> ClientProof:
    """In the sample's directory: prove the answer, and link this Python for the tally, whatever its name here."""
    Path(PYTHON).symlink_to(sys.executable)
    version = re.match(r"Version: v?(\S+)", Probe().run(["vegeta", "-version"]).stdout)
    return {"answer": prove_request(arguments), "version": version[1] if version else None}


HOOKS = (prepare, ready_client, gauge)
