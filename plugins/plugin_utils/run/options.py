"""The variables that hold for a run as a whole."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..core import forms
from ..core.errors import LabError
from ..core.variables import Variables
from ..core.vault import hidden
from ..lock.revisions import FIRST, current_revision, with_experiments_of
from .folder import RunFolder

run_name = forms.matching(r"\w[\w.+-]{0,99}", "a run's name: letters, digits and . _ + -")
CARRYING_ON = ("benchmark_resume", "benchmark_extend")
OF_EVERY_RUN = ("run", "seed", "hosts", "plan", "repeats", "expected", "basis", "notes", "timing")


@dataclass(frozen=True)
class RunOptions:
    results: Path
    name: str | None
    resume: Path | None
    extend: Path | None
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
        if all(variables.get(name, forms.text) for name in CARRYING_ON):
            raise variables.error(
                "benchmark_extend",
                "benchmark_resume is set too. Keep benchmark_extend to add to a finished run, "
                "or benchmark_resume to finish one that was interrupted, also in an extension.",
            )
        return cls(
            results=results,
            name=hidden(variables.get("benchmark_run_name", run_name)),
            resume=_stored_run(variables, "benchmark_resume", results),
            extend=_stored_run(variables, "benchmark_extend", results),
            seed=variables.get("benchmark_seed", forms.integer()),
            allow_drift=variables.need("benchmark_allow_drift", forms.boolean),
        )

    @property
    def stored_run(self) -> Path | None:
        return self.resume or self.extend

    def check_stored_run(self, variables: Variables) -> None:
        """Only a run that the collection measured can be carried on."""
        folder, name = self.stored_run, "benchmark_extend" if self.extend else "benchmark_resume"
        if folder is None:
            return
        stored = RunFolder(folder).read_run()
        if stored.get("reported") is True:
            raise variables.error(
                name,
                f"{folder} holds figures that somebody reported, and measured samples are never mixed with those. "
                "Start a new run, and compare the two.",
            )
        if not stored.keys() >= set(OF_EVERY_RUN):
            raise variables.error(name, f"the run.json of {folder} is not one that benchmark wrote. Start a new run.")


def as_resumed(values: dict[str, Any]) -> dict[str, Any]:
    """A host's variables. A run that an earlier release began keeps the shipped experiments of that release."""
    if not any(map(values.get, CARRYING_ON)):
        return values
    try:
        folder = RunOptions.read(Variables(values), ()).stored_run
        revision = RunFolder(folder).read_run().get("revision", FIRST) if folder else current_revision()
    except LabError:  # `validate` names the problem beside all others
        return values
    return values if revision == current_revision() else with_experiments_of(revision, values)


def _stored_run(variables: Variables, name: str, results: Path) -> Path | None:
    """A run is named by its folder's name or by its path."""
    typed = variables.get(name, forms.text)
    if typed is None:
        return None
    for folder in (results / typed, results / hidden(typed), Path(typed).expanduser().absolute()):
        if (folder / "run.json").is_file():
            return folder
    runs = sorted(path.parent.name for path in results.glob("*/run.json"))
    latest = f"The latest there: {', '.join(runs[-3:])}." if runs else "It holds no run."
    raise variables.error(name, f'there is no run "{typed}" in {results}. {latest}')
