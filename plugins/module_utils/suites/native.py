"""Build the C benchmarks on a target."""

from __future__ import annotations

import hashlib
import json
import shutil
from pathlib import Path
from typing import TypedDict

from ..system.errors import SampleError
from ..system.files import make_folder
from ..system.probe import Probe
from ..system.state import STATE_DIR

BUILDS = Path(STATE_DIR) / "native"


class ProgramSource(TypedDict):
    program: str
    sources: dict[str, str]
    flags: list[str]


class BuiltProgram(TypedDict):
    path: str
    compiler: str
    flags: list[str]


def prepare(arguments: ProgramSource) -> BuiltProgram:
    return build(Probe(), BUILDS, **arguments)


def program_path(builds: Path, program: str, sources: dict[str, str], flags: list[str]) -> Path:
    return builds / hashlib.sha256(json.dumps([sources, flags], sort_keys=True).encode()).hexdigest()[:12] / program


def build(probe: Probe, builds: Path, program: str, sources: dict[str, str], flags: list[str]) -> BuiltProgram:
    """Compile PROGRAM.c afresh, so that the binary always suits the compiler and the CPU that are here now."""
    version = probe.run(["gcc", "--version"])
    if version.rc:
        raise SampleError(f"gcc does not run ({version.stderr.strip()}). Run provision with this plan to install it.")
    folder = program_path(builds, program, sources, flags).parent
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
