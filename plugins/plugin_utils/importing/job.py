"""What the playbook import does."""

from __future__ import annotations

import shlex
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from ...module_utils.system.files import move_into_place
from ..core import forms
from ..core.display import cell, counted, table
from ..core.errors import LabError
from ..core.fields import Fields
from ..report import words
from ..run.folder import RunFolder, file_name
from .collected import Collected, collect, place
from .mail import delivery

CAVEAT = "These figures were reported by somebody else, and are unchecked: only the tools' output was read."
MOST_LISTED = 20


class Imported(NamedTuple):
    lines: list[str]
    result: dict[str, Any]


def import_results(variables: Fields, dry_run: bool = False) -> Imported:
    if "import_path" not in variables:
        raise variables.error("import_path", "this is required. Give the file or folder: -e import_path=mail.eml")
    source = variables.need("import_path", _path)
    if not source.exists():
        raise variables.error("import_path", f"{source} does not exist. Name a file, or a folder of files.")
    target = variables.get("import_output", _path)
    host = variables.get("import_host", forms.text) or (target.name if target else source.stem)
    target = target or _path(f"results/{file_name(host)}-reported")
    collected = collect(delivery(source), host)
    if not collected.samples:
        nothing = f"No result of fio, sysbench or wrk was found in {source}, so nothing was written."
        raise LabError(nothing, *_shortened(collected.losses or collected.remarks))
    changed = _store(collected, host, target, dry_run)
    state = " (not written in check mode)" if dry_run and changed else "" if changed else " (as it was)"
    lines = [
        f"{counted(len(collected.samples), 'result')} for {host}, reported and unchecked:",
        *table(("Where", "Workload", "Figure", "Checks"), map(_row, collected.samples)).split("\n"),
        *(f"Not imported: {loss}" for loss in collected.losses),
        *_shortened(collected.remarks),
        f"Run{state}: {target}",
        f"To read it: ansible-playbook benchlab.poc.report -e {shlex.quote(f'report_run={shlex.quote(str(target))}')}",
    ]
    result = {"changed": changed, "path": str(target), "samples": len(collected.samples), "omitted": collected.losses}
    return Imported([cell(line) for line in lines], result)


def _store(collected: Collected, host: str, target: Path, dry_run: bool) -> bool:
    """Whether the folder is new. It is made beside its place, so that it appears whole or not at all."""
    taken = target.exists() and (not target.is_dir() or any(target.iterdir()))
    writes = not (taken or dry_run)
    if writes:
        target.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".importing-", dir=target.parent if writes else None) as scratch:
        draft = RunFolder(Path(scratch, "run"))
        draft.create()
        notes = [CAVEAT, *(f"Not imported: {loss}" for loss in _shortened(collected.losses))]
        draft.write_run({"run": target.name, "reported": True, "state": "complete", "hosts": [host], "notes": notes})
        for index, sample in enumerate(collected.samples):
            draft.append(sample, {} if index else collected.raw)
        if taken and not _holds(target, draft.path):
            raise LabError(f"import_output: {target} exists, and holds something else. Name a new folder.")
        if writes:
            move_into_place(draft.path, target)
    return not taken


def _holds(folder: Path, draft: Path) -> bool:
    """Whether it has the draft's files. A report may have been added to them."""
    pairs = ((folder / file.relative_to(draft), file) for file in draft.rglob("*") if file.is_file())
    return all(theirs.is_file() and theirs.read_bytes() == ours.read_bytes() for theirs, ours in pairs)


def _row(sample: dict[str, Any]) -> tuple[str, ...]:
    metric = sample["metrics"].get(sample["primary"])
    loads = words.settings(sample["params"], sample["load_params"])
    failed = [check["name"] for check in sample.get("checks", ()) if check["status"] in ("suspect", "invalid")]
    return (
        place(sample["source"]),
        f"{sample['suite']} {sample['case']} {loads}",
        words.quantity(metric["value"], metric["unit"]) if metric else words.UNKNOWN,
        "passed" if sample["status"] == "valid" else f"{sample['status']}: {', '.join(failed) or sample['reason']}",
    )


def _shortened(sentences: list[str]) -> list[str]:
    more = len(sentences) - MOST_LISTED
    return [*map(cell, sentences[:MOST_LISTED]), *([f"And {more:,} more."] if more > 0 else [])]


def _path(value: Any) -> Path:
    return Path(forms.text(value)).expanduser().resolve()
