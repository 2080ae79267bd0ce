"""Tools that come as Go modules, built with conda-forge's Go into archives for `benchmark_archives`."""

from __future__ import annotations

import asyncio
import platform
import tarfile
import tempfile
from pathlib import Path

from .system import cache_dir, cached, run

COMPILER = "go-nocgo 1.26.*"


async def _install(prefix: Path) -> None:
    import rattler  # slow to import, and needed once

    records = await rattler.solve(["conda-forge"], [COMPILER], virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, prefix, cache_dir=prefix.parent / "packages", show_progress=False)


def archive(name: str, package: str, version: str, stamp: str) -> Path:
    """Like the makers' own, it holds one static program. `stamp` sets the variable that it prints as its version."""

    def build(target: Path) -> None:
        with tempfile.TemporaryDirectory(dir=cache_dir()) as folder:
            scratch = Path(folder)
            asyncio.run(_install(scratch / "prefix"))
            places = [f"{variable}={scratch / variable}" for variable in ("GOPATH", "GOMODCACHE", "GOCACHE", "GOBIN")]
            go = ["env", "--unset=GOROOT", *places, "CGO_ENABLED=0", "GOTOOLCHAIN=local", f"{scratch}/prefix/bin/go"]
            run(*go, "install", "-modcacherw", "-trimpath", f"-ldflags=-s -X {stamp}", f"{package}@v{version}")
            with tarfile.open(target, "w:gz") as packed:
                packed.add(scratch / "GOBIN" / name, name)

    return cached(cache_dir(name) / f"{name}-{version}-{platform.machine()}.tar.gz", build)
