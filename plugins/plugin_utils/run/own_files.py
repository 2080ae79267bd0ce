"""The user's own files in a run: stored in its folder, and part of what makes two samples the same work."""

from __future__ import annotations

import shutil
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from ...module_utils.system.files import move_into_place, write_atomically
from ..benchmark import catalogue
from ..contract import peak
from ..contract.point import Point
from ..contract.suite import SampleContext
from ..core.errors import LabError
from ..core.host import Host
from ..core.user_files import UserFile, manifest, members
from .folder import file_name
from .state import HostState

FOLDER = "files"
LARGEST_COPY = 1 << 30  # bytes


def _of_point(point: Point) -> list[UserFile]:
    suite = catalogue.suite(point.suite)
    return suite.user_files(peak.at_load(point, suite)) if point.files else []


def _of_service(point: Point, server: Host) -> tuple[UserFile, ...]:
    service = server.services.get(catalogue.suite(point.suite).SERVICE or "")
    return service.files if service else ()


def of_host(state: HostState) -> list[UserFile]:
    """Those of its services under every variant too."""
    points = state.selection.points if state.selection else []
    named = {(point.suite, *point.files.items()): point for point in points}.values()
    found = [file for point in named for file in (*_of_point(point), *_of_service(point, state.host))]
    return list(dict.fromkeys([*found, *state.varied_files]))


def contents(point: Point, server: Host) -> dict[str, str]:
    """Of the point's files and its service's, by name."""
    return {**point.files, **{it.name: it.content for it in _of_service(point, server)}}


def edited(stored: Sequence[Mapping[str, Any]], states: Iterable[HostState]) -> list[str]:
    """The paths of files that have taken the place of a stored one: the same part and name, with other content."""
    files, known = _of_hosts(states), {it["content"] for it in stored}
    in_use = {file.content for file in files}
    gone = {(it["name"], it["stored"] and Path(it["stored"]).name) for it in stored if it["content"] not in in_use}
    new = (file for file in files if file.content not in known)
    return sorted({file.path for file in new if gone & {(file.name, Path(_name(file)).name), (file.name, None)}})


def check_unchanged(point: Point) -> None:
    for file in catalogue.suite(point.suite).user_files(point) if point.files else ():
        if point.files.get(file.name) != file.content:
            raise LabError(f"Not measured, because {file.path} has changed since the run began.")


def summary(context: SampleContext) -> str:
    """For a sample's `work`."""
    files = contents(context.point, context.server)
    return " ".join(f"{name}={content[:12]}" for name, content in sorted(files.items())) or "none"


def _name(file: UserFile) -> str:
    return f"{FOLDER}/{file.content[:12]}/{file_name(Path(file.path).name)}"


def _is_copied(file: UserFile) -> bool:
    return sum(path.stat().st_size for path in members(Path(file.path)).values()) <= LARGEST_COPY


def listed(stored: Sequence[Mapping[str, Any]], states: Iterable[HostState]) -> list[Mapping[str, Any]]:
    """For run.json. The checksum of a file that holds a secret would let the secret be guessed."""
    records = [
        {
            "name": file.name,
            "stored": _name(file) if _is_copied(file) else None,
            "sha256": file.sha256 if file.masked is None else file.content,
            "content": file.content,
            "masked": file.masked is not None,
        }
        for file in _of_hosts(states)
    ]
    return list({(it["name"], it["content"]): it for it in (*records, *stored)}.values())


def _of_hosts(states: Iterable[HostState]) -> list[UserFile]:
    return list(dict.fromkeys(file for state in states for file in of_host(state)))


def store(run: Path, states: Iterable[HostState]) -> None:
    """A folder gets a listing of its files' checksums beside it, also where it is too large to copy."""
    for file in _of_hosts(states):
        source, target = Path(file.path), run / _name(file)
        draft, listing = target.with_name(f".{target.name}.draft"), target.with_name(f"{target.name}.sha256")
        try:
            if source.is_dir() and not listing.exists():
                write_atomically(listing, manifest(source), mode=None)
            if _is_copied(file) and not target.exists():
                draft.parent.mkdir(parents=True, exist_ok=True)
                _copy(file, draft)
                move_into_place(draft, target)
        except OSError as error:
            raise LabError(f"{file.path} cannot be stored in the run folder: {error}") from error


def _copy(file: UserFile, target: Path) -> None:
    if file.masked is not None:
        target.write_text(file.masked, encoding="utf-8")
        return
    for name, path in members(Path(file.path)).items():
        if path.is_dir():
            (target / name).mkdir(exist_ok=True)
        else:
            shutil.copyfile(path, target / name)
