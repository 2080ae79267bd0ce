"""The two jobs from end to end: report on a run, and compare runs."""

from __future__ import annotations

import json
import os
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from ...module_utils.system.files import write_atomically
from ..core import forms
from ..core.errors import LabError
from ..core.fields import Fields
from ..core.vault import hidden
from ..lock.file import lock_path
from ..lock.weights import locked_weights
from ..results.model import Record
from ..results.reader import SAMPLES, read_run
from . import exports, text
from .analysis import Analysis, analyse_run, analyse_sides
from .junit import junit_xml
from .options import Options, read_options
from .page import render_page
from .sides import Side, named_sides, unnamed_sides

PAGE, JUNIT = "report.html", "junit.xml"


class Publication(NamedTuple):
    """The files of a report, not yet written."""

    analysis: Analysis
    folder: Path
    files: dict[str, bytes]

    def write(self, dry_run: bool = False) -> bool:
        """Put the files in place, each whole or not at all. Tell whether any of them differed.

        An earlier gate's result is removed, so that no CI takes it for this report's.
        """
        outdated = JUNIT not in self.files and (self.folder / JUNIT).is_file()
        try:
            if outdated and not dry_run:
                (self.folder / JUNIT).unlink()
            stale = [name for name, content in self.files.items() if not _holds(self.folder / name, content)]
            for name in [] if dry_run else stale:
                write_atomically(self.folder / name, self.files[name], mode=None)
        except OSError as error:
            variable = f"{self.analysis.options.role}_output"
            raise LabError(
                f"Cannot write to {self.folder}: {error.strerror}. Name another folder in {variable}."
            ) from error
        return bool(stale) or outdated


def with_latest_run(variables: Fields) -> Fields:
    """Unless report_run names one, the run that the variables name, or else the last to be written to."""
    if "report_run" in variables:
        return variables
    results, name = variables.need("benchmark_results_dir", _path), variables.get("benchmark_run_name", forms.text)
    runs = [results / name / SAMPLES] if name else sorted(results.glob(f"*/{SAMPLES}"), key=os.path.getmtime)
    if not runs:
        raise LabError(f"{results} holds no run to report on. Name one with -e report_run=FOLDER.")
    return Fields({**variables.data, "report_run": str(runs[-1].parent)})


def report(variables: Fields) -> Publication:
    options = _options("report", variables)
    run = read_run(_path(_required(variables, "report_run", "the run folder to report on")))
    folder = variables.get("report_output", _path, run.folder)
    if folder != run.folder:
        _refuse_run_folder("report_output", folder)
    analysis = analyse_run(run, options)
    files = {"summary.json": _json(exports.summary_document(analysis)), "samples.csv": exports.samples_csv(run)}
    return Publication(analysis, folder, {**files, **_readable(analysis)})


def compare(variables: Fields) -> Publication:
    options = _options("compare", variables)
    folder = variables.need("compare_output", _path)
    _refuse_run_folder("compare_output", folder)
    analysis = analyse_sides(_sides(variables), options)
    files = {"comparison.json": _json(exports.comparison_document(analysis))}
    return Publication(analysis, folder, {**files, **_readable(analysis)})


def _options(role: str, variables: Fields) -> Options:
    """A report needs no lock: a run keeps the weights that its lock had."""
    lock = lock_path(variables)
    weights = locked_weights(variables) if lock and lock.is_file() else None
    return replace(read_options(role, Fields(hidden(variables.data))), locked_weights=weights)


def _sides(variables: Fields) -> list[Side]:
    given = variables.child("compare_runs")
    if not given.data:
        baseline = _path(_required(variables, "compare_baseline", "the run folder to compare against"))
        _required(variables, "compare_candidate", "the run folder, or the list of them, to compare")
        return unnamed_sides([read_run(path) for path in (baseline, *variables.need("compare_candidate", _paths))])
    for name in ("compare_baseline", "compare_candidate"):
        if variables.data.get(name):
            raise variables.error(name, "compare_runs names the runs too, and its first is the baseline. Keep one.")
    folders = {name: given.need(name, _paths) for name in given}
    if empty := next((name for name in folders if not folders[name]), None):
        raise given.error(empty, "the list is empty. Give it a run folder, or remove it.")
    if sum(map(len, folders.values())) < 2:
        raise variables.error("compare_runs", "there is one run, and nothing to compare it with. Add another side.")
    return named_sides({hidden(name): [read_run(path) for path in paths] for name, paths in folders.items()})


def _required(variables: Fields, name: str, meaning: str) -> Any:
    if name not in variables or variables.data[name] == []:
        raise variables.error(name, f"this is required. Give {meaning}: -e {name}=results/RUN")
    return variables.data[name]


def _path(value: Any) -> Path:
    return Path(str(value)).expanduser().resolve()


def _paths(value: Any) -> list[Path]:
    """One folder or several. A folder that exists may have a comma in its name."""
    if isinstance(value, str) and os.path.exists(Path(value).expanduser()):  # noqa: PTH110 - Path.exists raises on a long text
        return [_path(value)]
    return list(dict.fromkeys(map(_path, forms.items(value))))


def _refuse_run_folder(variable: str, folder: Path) -> None:
    if (folder / SAMPLES).exists():
        raise LabError(f"{variable}: {folder} is a run folder, and its own report would be lost. Name another folder.")


def _readable(analysis: Analysis) -> dict[str, bytes]:
    files = {"summary.md": text.markdown_summary(analysis).encode(), PAGE: render_page(analysis).encode()}
    return {**files, JUNIT: junit_xml(analysis.gate, analysis.options.role)} if analysis.gate else files


def _json(document: Record) -> bytes:
    """One line for each item of a list: short to read, to search and to compare, and quick to write."""
    lines = []
    for name, value in document.items():
        if isinstance(value, list) and value:
            items = ",\n".join(f"    {json.dumps(item)}" for item in value)
            lines.append(f'  "{name}": [\n{items}\n  ]')
        else:
            lines.append(f'  "{name}": {json.dumps(value)}')
    return ("{\n" + ",\n".join(lines) + "\n}\n").encode()


def _holds(file: Path, content: bytes) -> bool:
    return file.is_file() and file.stat().st_size == len(content) and file.read_bytes() == content
