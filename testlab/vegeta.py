"""vegeta as an archive for `benchmark_archives`."""

from __future__ import annotations

from pathlib import Path

from . import go

VERSION = "12.13.0"


def archive() -> Path:
    return go.archive("vegeta", "github.com/tsenart/vegeta/v12", VERSION, f"main.Version=v{VERSION}")
