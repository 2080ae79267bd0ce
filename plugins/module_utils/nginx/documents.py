"""The documents of a user's site on the server: receive them, prove them, and notice that they changed."""

from __future__ import annotations

import hashlib
import json
import os
import shutil
import stat
from collections.abc import Mapping
from pathlib import Path

from ..system import room, state
from ..system.errors import ServiceError, StateError
from ..system.files import make_folder, remove_durably, remove_if_empty, sha256
from ..system.probe import Probe

Manifest = Mapping[str, tuple[int, str]]  # each file's size and checksum, by its path below the site's folder
FOLDERS = ("site", "cache")
SEAL = "site.json"
BLOCK_SIZE = 4096


def content_of(manifest: Manifest) -> str:
    return hashlib.sha256("".join(f"{manifest[it][1]}  {it}\n" for it in sorted(manifest)).encode()).hexdigest()


def lacking(home: Path, manifest: Manifest) -> list[str]:
    """Remove every file that is not as listed, and give those that have to be sent."""
    tree = home / "site"
    remove_durably(home / SEAL)
    sound = set()
    for path, status in _files(tree).items():
        size, checksum = manifest.get(path, (None, ""))
        if (status.st_mode, status.st_size) == (stat.S_IFREG | 0o644, size) and sha256(tree / path) == checksum:
            sound.add(path)
        else:
            (tree / path).unlink()
    for folder, _folders, _names in os.walk(tree, topdown=False):
        if not any(Path(folder).iterdir()):
            Path(folder).rmdir()
    missing = [path for path in manifest if path not in sound]
    room.require([home], sum(manifest[it][0] + BLOCK_SIZE for it in missing), "the site's documents")
    tree.mkdir(parents=True, exist_ok=True)
    return missing


def receive(home: Path, parcel: Path) -> None:
    """A piece of a file is a line of JSON with its path, offset and length, and then its bytes."""
    with parcel.open("rb") as stream:
        while line := stream.readline():
            path, offset, length = json.loads(line)
            target = home / "site" / path
            target.parent.mkdir(parents=True, exist_ok=True)
            with target.open("ab" if offset else "wb") as document:
                os.fchmod(document.fileno(), 0o644)
                document.write(stream.read(length))


def seal(home: Path, sent: Manifest, content: str) -> None:
    """Read back what was sent, as `lacking` has read the rest. From then on, sizes and times vouch for the files."""
    tree = home / "site"
    Probe().run_or_raise(["sync", "--file-system", str(tree)], ServiceError, None)  # and not during a sample
    for path, (_size, checksum) in sent.items():
        if sha256(tree / path) != checksum:
            raise ServiceError(f"{tree / path} does not read back as it was on the control node. Run again.")
    state.save(home / SEAL, {"content": content, "listing": _listing(tree)})


def read_content(home: Path) -> str | None:
    """The checksum of the documents, unless one has changed, come or gone since they were read back."""
    try:
        sealed = state.load(home / SEAL)
        return sealed["content"] if sealed and sealed["listing"] == _listing(home / "site") else None
    except (StateError, ServiceError, KeyError, OSError):
        return None


def remove(home: Path) -> None:
    remove_durably(home / SEAL)
    for folder in FOLDERS:
        _remove_tree(home / folder)
    remove_if_empty([home])


def empty_cache(home: Path) -> None:
    _remove_tree(home / "cache")
    make_folder(home / "cache")


def _remove_tree(tree: Path) -> None:
    if tree.is_dir():
        _refuse_foreign(tree)
        shutil.rmtree(tree)


def _refuse_foreign(tree: Path) -> None:
    mounts = Path("/proc/self/mounts").read_text(encoding="utf-8", errors="replace")
    escaped = str(tree.resolve()).replace(" ", r"\040")
    if tree.is_symlink() or any(f" {escaped}{end}" in mounts for end in " /"):
        raise ServiceError(
            f"{tree} is a link or holds a mount, whose files are not the role's. Remove or unmount that."
        )


def _listing(tree: Path) -> str:
    stamps = sorted((path, it.st_size, it.st_mtime_ns, it.st_mode) for path, it in _files(tree).items())
    return hashlib.sha256(json.dumps(stamps).encode()).hexdigest()


def _files(tree: Path) -> dict[str, os.stat_result]:
    """All but folders, by path. What a link or a mount leads to is somebody else's."""
    if not os.path.lexists(tree):
        return {}
    _refuse_foreign(tree)
    found, pending = {}, [str(tree)]
    while pending:
        with os.scandir(pending.pop()) as entries:
            for entry in entries:
                if entry.is_dir(follow_symlinks=False):
                    pending.append(entry.path)
                else:
                    found[entry.path[len(str(tree)) + 1 :]] = entry.stat(follow_symlinks=False)
    return found
