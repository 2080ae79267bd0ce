"""The documents of a user's site on the control node: where each belongs, and its checksum."""

from __future__ import annotations

import os
import re
import stat
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any

from ...module_utils.nginx.documents import Manifest, content_of
from ...module_utils.system.files import sha256, write_atomically
from ..core import forms
from ..core.display import counted, size_text
from ..core.errors import LabError
from ..core.redaction import SECRET
from ..core.user_files import PAGE, SMALL, UserFile, cache_folder, checksum
from .site_rules import customers_path

VARIABLE = "nginx_site_documents"
MAIN_ROOT = ""  # the place of a folder that is given without one


def declared(value: Any) -> dict[str, str]:
    """The form: one folder, or a folder or file for each of the customer's paths."""
    if isinstance(value, Mapping) or str(value).lstrip().startswith("{"):
        given = {customers_path(place).rstrip("/") or "/": forms.text(it) for place, it in forms.mapping(value).items()}
    else:
        given = {MAIN_ROOT: forms.text(value)}
    for place, typed in given.items():
        path = Path(typed).expanduser()
        if not (path.is_dir() or (place and path.is_file())):
            what = "neither a folder nor a file" if place else "not a folder"
            raise ValueError(f"{typed} is {what}. The path is on the control node, relative to {Path.cwd()}.")
    return {place: str(Path(typed).expanduser().absolute()) for place, typed in given.items()}


def placed(given: Mapping[str, str], roots: Sequence[str]) -> dict[str, str]:
    """One folder is the main root, or a folder above it if it holds the rest of that path and no index page."""
    if MAIN_ROOT not in given:
        return dict(given)
    folder, root = Path(given[MAIN_ROOT]), PurePosixPath(roots[0])
    above = () if any(folder.glob("index.*")) else reversed(root.parents)
    return {str(next((it for it in above if (folder / root.relative_to(it)).is_dir()), root)): str(folder)}


@dataclass(frozen=True)
class Source:
    """A folder or a file, and the customer's path that it stands for."""

    place: str
    path: Path

    @cached_property
    def files(self) -> dict[str, os.stat_result]:
        """By their names in the folder, with links followed. Plain text for paths, since there may be a million."""
        if not self.path.is_dir():
            return {"": self.path.stat()}
        found, skip = {}, len(str(self.path)) + 1
        for folder, _folders, names in os.walk(self.path, onerror=_fail, followlinks=True):
            for path in (f"{folder}/{name}" for name in names):
                found[path[skip:]] = status = os.stat(path)  # noqa: PTH116
                if not stat.S_ISREG(status.st_mode) or re.search(r"[\n\ud800-\udfff]", path):
                    raise LabError(f"{VARIABLE}: {path!r} is no ordinary file with a name in UTF-8. Remove it.")
        return dict(sorted(found.items()))

    @cached_property
    def checksums(self) -> dict[str, str]:
        """Every task plans anew, and must not read gigabytes again for that."""
        stamps = [(name, it.st_ino, it.st_size, it.st_mtime_ns, it.st_ctime_ns) for name, it in self.files.items()]
        kept = cache_folder("documents") / checksum(str(self.path))
        stamp = checksum(repr(stamps))
        known = kept.read_text(encoding="ascii").split() if kept.exists() else []
        if known[:1] != [stamp]:
            known = [stamp, *(sha256(self.path / name) for name in self.files)]
            if sum(it.st_size + PAGE for it in self.files.values()) >= SMALL:
                write_atomically(kept, "\n".join(known), mode=None)
        return dict(zip(self.files, known[1:]))

    @property
    def user_file(self) -> UserFile:
        """With the checksum that `read_data` would give."""
        listed = "".join(f"{it}  {name}\n" for name, it in self.checksums.items())
        found = self.checksums.get("") or checksum(listed)
        return UserFile(f"{VARIABLE}{self.place}".rstrip("/"), str(self.path), found, found)

    @property
    def note(self) -> str:
        amount = f"{counted(len(self.files), 'file')}, {size_text(sum(it.st_size for it in self.files.values()))}"
        return f"{self.place} is {self.path} ({amount})"


def _fail(error: OSError) -> None:
    raise error


@dataclass(frozen=True)
class Documents:
    """`manifest` and `origins` are by the path below the site's folder on the server."""

    sources: list[Source]
    manifest: Manifest
    origins: dict[str, tuple[Source, str]]

    @classmethod
    def read(cls, places: Mapping[str, str]) -> Documents:
        sources = [Source(place, Path(path)) for place, path in sorted(places.items())]  # a deeper place wins
        try:
            origins = {f"{it.place}/{name}".strip("/"): (it, name) for it in sources for name in it.checksums}
        except OSError as error:
            raise LabError(f"{VARIABLE}: {error.filename} cannot be read ({error.strerror}).") from error
        manifest = {path: (it.files[name].st_size, it.checksums[name]) for path, (it, name) in origins.items()}
        return cls(sources, manifest, origins)

    @cached_property
    def content(self) -> str:
        return content_of(self.manifest)

    def user_files(self, logins: Sequence[str]) -> list[UserFile]:
        """A file of passwords stays out of the run folder."""
        return [it.user_file.masked_as(f"{SECRET}\n") if it.place in logins else it.user_file for it in self.sources]

    def notes(self, needed: Sequence[str]) -> list[str]:
        empty = [it for it in needed if not any(f"/{path}/".startswith(f"{it.rstrip('/')}/") for path in self.manifest)]
        lacking = (
            [f"there is nothing at {', '.join(empty)}. To serve files from there, set {VARIABLE}"] if empty else []
        )
        return [*(it.note for it in self.sources), *lacking]
