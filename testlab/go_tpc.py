"""go-tpc as an archive for `benchmark_archives`."""

from __future__ import annotations

from pathlib import Path

from . import go

VERSION = "1.0.12"


def archive() -> Path:
    return go.archive("go-tpc", "github.com/pingcap/go-tpc/cmd/go-tpc", VERSION, f"main.version={VERSION}")
