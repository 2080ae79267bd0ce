"""The files on the control node that make up a user's own workload, each known by its checksum."""

from __future__ import annotations

import codecs
import hashlib
import io
import os
import stat
import tarfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from ...module_utils.system.files import sha256, write_atomically
from .documents import decode
from .errors import LabError

SMALL = 16 << 20  # bytes
PAGE = 4096


@dataclass(frozen=True)
class UserFile:
    """A file or a folder. `name` is the part that it plays, such as `script`, and does not depend on where it lies.

    sha256   of the file as it was saved, or of a folder's `manifest`.
    content  what must be equal for the work to be equal: for text, its checksum in UTF-8 with Unix line ends.
    masked   the text that a run folder gets in its place, if the file holds a secret.
    """

    name: str
    path: str
    sha256: str
    content: str
    masked: str | None = None

    def masked_as(self, text: str) -> UserFile:
        """The secret is no part of the work, so two files that differ only in it are the same work."""
        return replace(self, content=checksum(text), masked=text)


def checksum(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


@contextmanager
def _reading(name: str, typed: str) -> Iterator[Path]:
    try:
        yield Path(typed).expanduser().absolute()
    except OSError as error:
        where = f"The path is on the control node, relative to {Path.cwd()}."
        raise LabError(f"{name}: {error.filename or typed} cannot be read ({error.strerror}). {where}") from error
    except UnicodeError as error:
        raise LabError(f"{name}: {typed} is not text in UTF-8. Save it as that.") from error


def read_text(name: str, typed: str) -> tuple[UserFile, str]:
    """A text file, and its text with Unix line ends and no byte-order mark."""
    with _reading(name, typed) as path:
        saved = path.read_bytes()
        if saved.startswith(b"$ANSIBLE_VAULT;"):
            raise LabError(f"{name}: {typed} is encrypted, and a run stores its files. Give the file in the clear.")
        text = decode(saved).replace("\r\n", "\n").replace("\r", "\n")
        return UserFile(name, str(path), hashlib.sha256(saved).hexdigest(), checksum(text)), text


def read_data(name: str, typed: str) -> UserFile:
    """A file whose every byte matters, or a folder of them."""
    with _reading(name, typed) as path:
        found = _remembered(path, lambda: checksum(manifest(path)) if path.is_dir() else sha256(path))
        return UserFile(name, str(path), found, found)


def read_any(name: str, typed: str) -> UserFile:
    """As `read_data`, but a script counts as text: it would not start with the line ends of Windows."""
    with _reading(name, typed) as path:
        return read_text(name, typed)[0] if _is_script(path) and _is_text(path) else read_data(name, typed)


def _is_script(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as stream:
        return stream.read(5).removeprefix(codecs.BOM_UTF8).startswith(b"#!")


def _is_text(path: Path) -> bool:
    """An installer may be a script with an archive behind it."""
    return path.stat().st_size < SMALL and b"\0" not in path.read_bytes()


def members(path: Path) -> dict[str, Path]:
    """A folder's files and folders by their names within it, with links followed. A file alone has the name ""."""
    if not path.is_dir():
        if not stat.S_ISREG(path.stat().st_mode):
            raise OSError(0, "it is neither a file nor a folder", str(path))
        return {"": path}
    inner = (
        (f"{child.name}/{name}".rstrip("/"), it) for child in path.iterdir() for name, it in members(child).items()
    )
    return {"": path, **dict(sorted(inner))}


def manifest(folder: Path) -> str:
    """A folder's files as sha256sum lists them, in the order of their names."""
    return "".join(f"{sha256(path)}  {name}\n" for name, path in members(folder).items() if path.is_file())


def _remembered(path: Path, compute: Callable[[], str]) -> str:
    """Every task plans anew, and must not read gigabytes again for that."""
    found = {name: it.stat() for name, it in members(path).items()}
    if sum(it.st_size + PAGE for it in found.values()) < SMALL:
        return compute()
    stamps = [(name, it.st_ino, it.st_size, it.st_mtime_ns, it.st_ctime_ns) for name, it in found.items()]
    note = cache_folder("checksums") / checksum(repr((path, stamps)))
    if not note.exists():
        write_atomically(note, compute(), mode=None)
    return note.read_text(encoding="utf-8")


def cache_folder(kind: str) -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "benchlab", kind)


def pack(file: UserFile, archive: tarfile.TarFile, top: str) -> None:
    """Add what `read_any` found, under the name `top`. Scripts and programs may be run, and nothing else is kept."""
    if read_any(file.name, file.path) != file:
        raise LabError(f"{file.name}: {file.path} has just changed. Run again.")
    for name, path in members(Path(file.path)).items():
        entry = tarfile.TarInfo(f"{top}/{name}".rstrip("/"))
        entry.mode = 0o755 if path.stat().st_mode & stat.S_IXUSR or _is_script(path) else 0o644
        if path.is_dir():
            entry.type = tarfile.DIRTYPE
            archive.addfile(entry)
            continue
        as_saved = file.content == file.sha256
        with path.open("rb") if as_saved else io.BytesIO(read_text(file.name, file.path)[1].encode()) as stream:
            entry.size = stream.seek(0, os.SEEK_END)
            stream.seek(0)
            archive.addfile(entry, stream)
