"""Pack a run folder as one archive."""

from __future__ import annotations

import gzip
import json
import shutil
import tarfile
from pathlib import Path
from typing import NamedTuple

from ..core.errors import LabError
from ..results.reader import LOGS
from .checksums import checksum, listing
from .masking import Masks

FORMAT = 1
MANIFEST, CHECKSUMS = "pack.json", "SHA256SUMS"
RENDERED = ("report.html", "summary.json", "summary.md", "samples.csv", "junit.xml")


class Staged(NamedTuple):
    folder: Path
    left_out: list[str]


def files_of(folder: Path) -> dict[str, Path]:
    """Every file by its name in the archive. A link could lead out of the run, so it is refused."""
    files = {}
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder).as_posix()
        if path.is_symlink() or not (path.is_file() or path.is_dir()) or not name.isprintable() or "\\" in name:
            raise LabError(f"{path} is not a plain file with a plain name. Move it out of the run folder.")
        if path.is_file():
            files[name] = path
    return files


def stage(run: Path, scratch: Path, masks: Masks | None) -> Staged:
    """Copy a run. A masked copy lacks the rendered files, and those that are not text and so cannot be masked."""
    folder, left_out = scratch / (masks.run if masks else run.name), []
    for name, source in files_of(run).items():
        if name in (MANIFEST, CHECKSUMS) or (masks and name in RENDERED):
            continue
        target = folder / (masks.text(name) if masks else name)
        target.parent.mkdir(parents=True, exist_ok=True)
        if masks is None:
            shutil.copyfile(source, target)
        elif not _mask_file(source, target, name, masks):
            target.unlink()
            left_out.append(name)
    return Staged(folder, left_out)


def write_archive(folder: Path, archive: Path, masked: bool) -> None:
    """Add the checksums and write the archive. The same files give the same bytes, and no owner's name."""
    (folder / MANIFEST).write_text(json.dumps({"format": FORMAT, "masked": masked}, indent=2) + "\n", encoding="utf-8")
    checksums = {name: checksum(path) for name, path in files_of(folder).items()}
    (folder / CHECKSUMS).write_text(listing(checksums), encoding="utf-8")
    with (
        archive.open("wb") as stream,
        gzip.GzipFile("", "wb", compresslevel=6, fileobj=stream, mtime=0) as zipped,
        tarfile.open(fileobj=zipped, mode="w") as tar,
    ):
        for name, path in files_of(folder).items():
            member = tarfile.TarInfo(f"{folder.name}/{name}")
            member.size, member.mtime = path.stat().st_size, 10**9  # tar warns of a time of 0
            with path.open("rb") as content:
                tar.addfile(member, content)


def _mask_file(source: Path, target: Path, name: str, masks: Masks) -> bool:
    """Tell whether the file was text."""
    with (
        target.open("x", encoding="utf-8", newline="") as masked,
        source.open(encoding="utf-8-sig", newline="") as text,
    ):
        try:
            if name in LOGS:
                masked.writelines(map(masks.document, text))
                return True
            content = text.read()
        except UnicodeError as error:
            if name in LOGS:
                raise LabError(f"{source} is not text in UTF-8, so it cannot be masked.") from error
            return False
        is_record = name == "run.json" or name.startswith("hosts/")
        masked.write(masks.document(content, indent=2) if is_record else masks.text(content))
        return "\0" not in content
