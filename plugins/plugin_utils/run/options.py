"""The variables that hold for a run as a whole."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..core import forms
from ..core.errors import LabError
from ..core.variables import Variables
from ..lock.revisions import FIRST, current_revision, with_experiments_of
from .folder import RunFolder

run_name = forms.matching(r"\w[\w.+-]{0,99}", "a run's name: letters, digits and . _ + -")


@dataclass(frozen=True)
class RunOptions:
    results: Path
    name: str | None
    resume: Path | None
    seed: int | None
    allow_drift: bool

    @classmethod
    def read(cls, variables: Variables, inventories: Iterable[str]) -> RunOptions:
        results = Path(variables.need("benchmark_results_dir", forms.text)).expanduser().absolute()
        for inventory in map(Path, inventories):
            if inventory.is_dir() and results.resolve().is_relative_to(inventory.resolve()):
                raise variables.error(
                    "benchmark_results_dir",
                    f"{results} is inside the inventory {inventory}, where Ansible would read the results as hosts. "
                    "Choose a folder outside it.",
                )
        return cls(
            results=results,
            name=variables.get("benchmark_run_name", run_name),
            resume=_resumed(variables, results),
            seed=variables.get("benchmark_seed", forms.integer()),
            allow_drift=variables.need("benchmark_allow_drift", forms.boolean),
        )


def as_resumed(values: dict[str, Any]) -> dict[str, Any]:
    """A host's variables. A run that an earlier release began keeps the shipped experiments of that release."""
    if not values.get("benchmark_resume"):
        return values
    try:
        folder = RunOptions.read(Variables(values), ()).resume
        revision = RunFolder(folder).read_run().get("revision", FIRST) if folder else current_revision()
    except LabError:  # `validate` names the problem beside all others
        return values
    return values if revision == current_revision() else with_experiments_of(revision, values)


def _resumed(variables: Variables, results: Path) -> Path | None:
    """A run is named by its folder's name or by its path."""
    typed = variables.get("benchmark_resume", forms.text)
    if typed is None:
        return None
    for folder in (results / typed, Path(typed).expanduser().absolute()):
        if (folder / "run.json").is_file():
            return folder
    runs = sorted(path.parent.name for path in results.glob("*/run.json"))
    latest = f"The latest there: {', '.join(runs[-3:])}." if runs else "It holds no run."
    raise variables.error("benchmark_resume", f'there is no run "{typed}" in {results}. {latest}')
