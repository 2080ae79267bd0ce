"""Build the C benchmarks on a target, and read the caches that size their work."""

from __future__ import annotations

import hashlib
import json
import shutil
from pathlib import Path
from typing import TypedDict

from ..system.errors import SampleError
from ..system.files import make_folder
from ..system.model import SharedCache
from ..system.probe import Probe
from ..system.state import STATE_DIR
from ..system.topology import last_level_caches

BUILDS = Path(STATE_DIR) / "native"


class ProgramSource(TypedDict):
    program: str
    sources: dict[str, str]
    flags: list[str]


class BuiltProgram(TypedDict):
    path: str
    compiler: str
    flags: list[str]


class ProgramReady(BuiltProgram):
    caches: list[SharedCache]


def prepare(arguments: ProgramSource) -> ProgramReady:
    probe = Probe()
    return {**build(probe, BUILDS, **arguments), "caches": last_level_caches(probe)}


def build(probe: Probe, builds: Path, program: str, sources: dict[str, str], flags: list[str]) -> BuiltProgram:
    """Compile PROGRAM.c afresh, so that the binary always suits the compiler and the CPU that are here now."""
    version = probe.run(["gcc", "--version"])
    if version.rc:
        raise SampleError(f"gcc does not run ({version.stderr.strip()}). Run provision with this plan to install it.")
    folder = builds / hashlib.sha256(json.dumps([sources, flags], sort_keys=True).encode()).hexdigest()[:12]
    make_folder(folder)
    for name, text in sources.items():
        (folder / name).write_text(text, encoding="utf-8")
    draft = folder / f"{program}.new"  # a killed run's copy of the program may still be running
    compiled = probe.run(["gcc", *flags, "-o", str(draft), str(folder / f"{program}.c")])
    if compiled.rc:
        raise SampleError(f"gcc could not build {program}.c: {compiled.stderr.strip()[-600:]}")
    return {"path": str(draft.replace(folder / program)), "compiler": version.stdout.partition("\n")[0], "flags": flags}


def remove(_arguments: object) -> dict[str, None]:
    if BUILDS.exists():
        shutil.rmtree(BUILDS)
    return {}


HOOKS = (prepare, remove)
