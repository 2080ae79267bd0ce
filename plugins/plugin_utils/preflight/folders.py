"""Whether a run and its report can be stored, asked before any host is changed."""

from __future__ import annotations

import os
from pathlib import Path

from ..core import forms
from ..core.variables import Variables
from ..results.reader import SAMPLES
from ..run.options import RunOptions


def run_problems(options: RunOptions) -> list[str]:
    if options.stored_run:
        return _unwritable("benchmark_extend" if options.extend else "benchmark_resume", options.stored_run)
    if options.name and os.path.lexists(folder := options.results / options.name):
        return [f"{folder} exists. Choose another benchmark_run_name, or resume it with benchmark_resume."]
    return _unwritable("benchmark_results_dir", options.results)


def report_problems(variables: Variables, options: RunOptions) -> list[str]:
    typed = variables.get("report_output", forms.text)
    if typed is None:
        return []
    folder = Path(typed).expanduser().resolve()
    if os.path.lexists(folder / SAMPLES) and folder != (options.stored_run and options.stored_run.resolve()):
        return [f"report_output: {folder} is a run folder, and its own report would be lost. Name another folder."]
    return _unwritable("report_output", folder)


def _unwritable(variable: str, folder: Path) -> list[str]:
    present = next(it for it in (folder, *folder.parents) if os.path.lexists(it))
    if present.is_dir() and os.access(present, os.W_OK | os.X_OK):
        return []
    cause = "may not be written to" if present.is_dir() else "is not a folder"
    return [f"{variable}: nothing can be stored in {folder}, because {present} {cause}. Choose another folder."]
