"""What the playbooks pack and unpack do, from the role's variables."""

from __future__ import annotations

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from ...module_utils.system.files import move_into_place
from ..core import forms
from ..core.display import counted, size_text
from ..core.errors import LabError
from ..core.fields import Fields
from ..core.variables import Variables
from ..results.reader import read_run
from . import arrival, packing
from .checksums import checksum, listing
from .masking import Masks

sha256 = forms.matching(r"[0-9a-fA-F]{64}", "a SHA-256 checksum of 64 hexadecimal digits")


class PackResult(NamedTuple):
    lines: list[str]
    result: dict[str, Any]


def pack(variables: Fields, dry_run: bool = False) -> PackResult:
    run = read_run(_required(variables, "pack_run", "the run folder to pack: -e pack_run=results/RUN"))
    words = variables.get("pack_mask_words", forms.listing(forms.text), ())
    if words and not variables.need("pack_mask", forms.boolean):
        raise variables.error("pack_mask_words", "these are masked only with pack_mask: true. Set that too.")
    masks = Masks(run, words) if variables.need("pack_mask", forms.boolean) else None
    with TemporaryDirectory() as scratch:
        staged = packing.stage(run.folder, Path(scratch, "run"), masks)
        name = f"{staged.folder.name}{'-masked' if masks else ''}.tar.gz"
        archive = variables.get("pack_archive", _path, run.folder.parent)
        archive = archive / name if archive.is_dir() else archive
        if archive.is_relative_to(run.folder):
            raise variables.error("pack_archive", f"{archive} is inside the run that it holds. Choose another place.")
        if masks:
            _render_report(staged.folder)
        draft = Path(scratch, "archive")
        packing.write_archive(staged.folder, draft, masked=bool(masks))
        digest, size, changed = checksum(draft), draft.stat().st_size, not archive.exists()
        if not changed and checksum(archive) != digest:
            raise variables.error("pack_archive", f"{archive} exists and differs. Remove it, or name another file.")
        if not dry_run:
            _deliver(draft, archive, digest)
    lines = [f"{host} is {stand_in} in the archive." for host, stand_in in (masks.hosts if masks else {}).items()]
    lines += [f"The run is {masks.run} in the archive."] if masks else []
    lines += [f'"{word}" is not masked: the files use it as a common word.' for word in (masks.kept if masks else [])]
    lines += [f"{name} is left out: it is not text, so it cannot be masked." for name in staged.left_out]
    if run.info.get("state") == "running":
        lines.append("This run has not ended: the archive holds the samples so far.")
    lines += [f"Archive{' (not written in check mode)' if dry_run else ''}: {archive} ({size_text(size)})"]
    result = {"changed": changed, "path": str(archive), "sha256": digest, "masks": masks.hosts if masks else {}}
    return PackResult([*lines, f"SHA-256: {digest}"], result)


def unpack(variables: Fields, dry_run: bool = False) -> PackResult:
    archive = _required(variables, "pack_archive", "the archive to unpack: -e pack_archive=RUN.tar.gz")
    destination = variables.need("pack_destination", _path)
    digest = checksum(archive)
    stated = variables.get("pack_sha256", sha256) or arrival.stated_checksum(archive)
    if stated and stated.lower() != digest:
        raise LabError(f"{archive} has the checksum {digest}, not {stated}.", arrival.ASK_AGAIN)
    if not dry_run:
        destination.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".unpacking-", dir=None if dry_run else destination) as scratch:
        arrived = arrival.open_checked(archive, Path(scratch))
        target = destination / arrived.folder.name
        changed = not target.exists()
        if not changed and arrival.checksums_in(target) != arrival.checksums_in(arrived.folder):
            raise variables.error("pack_destination", f"{target} exists and differs. Choose another folder.")
        if changed and not dry_run:
            move_into_place(arrived.folder, target)
    lines = [
        f"All {counted(arrived.files, 'file')} match their checksums{'; the run is masked' * arrived.masked}.",
        f"SHA-256: {digest} ({'as stated' if stated else 'hold it against the one that the sender gave you'})",
        f"Run{' (not unpacked in check mode)' if dry_run else ''}: {target}",
    ]
    return PackResult(lines, {"changed": changed, "path": str(target), "sha256": digest, "masked": arrived.masked})


def _deliver(draft: Path, archive: Path, digest: str) -> None:
    archive.parent.mkdir(parents=True, exist_ok=True)
    if not archive.exists():
        with TemporaryDirectory(prefix=".packing-", dir=archive.parent) as beside:
            move_into_place(shutil.copyfile(draft, Path(beside, "archive")), archive)
    arrival.sidecar(archive).write_text(listing({archive.name: digest}), encoding="utf-8")


def _render_report(folder: Path) -> None:
    """With the default options, since prices and thresholds name hosts. Only this needs SciPy."""
    from ..report import publish

    publish.report(Variables({"report_run": str(folder)})).write()


def _required(variables: Fields, name: str, meaning: str) -> Path:
    if name not in variables:
        raise variables.error(name, f"this is required. Give {meaning}")
    return variables.need(name, _path)


def _path(value: Any) -> Path:
    return Path(forms.text(value)).expanduser().resolve()
