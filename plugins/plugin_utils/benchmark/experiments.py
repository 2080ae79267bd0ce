"""The plan that a host is to run: its `benchmark_plan` with the experiments that it includes, or one experiment."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from ..core import forms, roledata
from ..core.documents import read_yaml
from ..core.errors import each
from ..core.fields import Fields
from ..core.variables import Variables
from . import catalogue
from .catalogue import LENGTHS
from .parameters import respelt

AXES = ("params", "sweep", "vary")
ENTRY_KEYS = ("suite", "case", "label", "pool", *AXES, "repeats", "stage")
INCLUDE_KEYS = ("experiment", "length", "pool", "repeats", "stage")
FILE_ENDINGS = (".yml", ".yaml", ".json")
Origin = Literal["plan", "shipped experiment", "experiment file"]
length_name = forms.choice(*LENGTHS, what="length")


class PlanEntry(Fields):
    """An entry of the user's own plan is `quick` if it is to be shortened. An experiment's comes at its length."""

    def __init__(self, data: Any, where: str, origin: Origin = "plan", quick: bool = False) -> None:
        super().__init__(data, where, ENTRY_KEYS)
        self.origin, self.quick = origin, quick

    def repeats(self, usual: int) -> int:
        own = self.get("repeats", forms.integer(1), usual)
        return min(own, usual) if self.quick else own


@dataclass(frozen=True)
class Experiment:
    """`where` is what messages call it: its name, or its file."""

    name: str
    where: str
    question: str
    plan: list[Any]
    origin: Origin

    def entries(self, length: str, pool: str | None) -> list[PlanEntry]:
        def entry(index: int) -> PlanEntry:
            fields = catalogue.labelled(Fields(self.plan[index], f"{self.where}[{index}]"), (*ENTRY_KEYS, *LENGTHS))
            return PlanEntry(at_length(fields, length, pool), fields.where, self.origin)

        return each(range(len(self.plan)), entry)


@dataclass(frozen=True)
class ChosenPlan:
    entries: list[PlanEntry]
    repeats: int
    experiment: dict[str, str] | None  # name, question and length
    skips_unfit: bool


def chosen_plan(variables: Variables) -> ChosenPlan:
    whole, length = variables.get("benchmark_experiment", experiment), variables.need("benchmark_length", length_name)
    if whole:
        about = {"name": whole.name, "question": whole.question, "length": length}
        entries = whole.entries(length, variables.get("benchmark_pool", forms.text))
        return ChosenPlan(entries, _repeats(variables, length), about, True)

    def expanded(item: Fields) -> list[PlanEntry]:
        if "experiment" in item.data:
            return _included(Fields(item.data, item.where, INCLUDE_KEYS), variables, length)
        return [
            PlanEntry(catalogue.labelled(item, (*ENTRY_KEYS, "experiment")).data, item.where, quick=length == "quick")
        ]

    entries = [entry for found in each(variables.children("benchmark_plan"), expanded) for entry in found]
    return ChosenPlan(entries, _repeats(variables, length), None, variables.need("benchmark_skip_unfit", forms.boolean))


def experiment(value: Any) -> Experiment:
    """The form: a shipped experiment's name, or the path of a file like theirs on the control node."""
    typed = forms.text(value)
    if "/" not in typed and not typed.lower().endswith(FILE_ENDINGS):
        name = forms.choice(*catalogue.experiment_names(), what="experiment")(typed)
        shipped = catalogue.experiment(name)
        return Experiment(name, name, shipped["question"], shipped["plan"], "shipped experiment")
    path = Path(typed).expanduser()
    try:
        document = read_yaml(path)
    except OSError as error:
        where = f"The path is on the control node, relative to {Path.cwd()}."
        raise ValueError(f"{typed} cannot be read ({error.strerror}). {where}") from error
    data = Fields({"plan": document} if isinstance(document, list) else document or {}, typed, ("question", "plan"))
    if not data.get("plan", forms.items):
        raise ValueError(f"{typed} has nothing to measure. Give it a plan: a list of entries as in benchmark_plan.")
    question = " ".join(data.get("question", str, "").split())
    origin: Origin = "shipped experiment" if path.is_relative_to(roledata.ROLES) else "experiment file"
    return Experiment(path.stem, typed, question, data.need("plan", forms.items), origin)


def at_length(entry: Fields, length: str, pool: str | None) -> dict[str, Any]:
    """Lay an entry over its suite's parameters for that length, and its `quick` or `full` part over both."""
    own, folder = entry.child(length, AXES), catalogue.folder(entry.need("suite", catalogue.suite_name))
    merged = {
        key: {**respelt(entry.child(key), folder.suite).data, **respelt(own.child(key), folder.suite).data}
        for key in AXES
    }
    shared = {name: value for name, value in folder.lengths[length].items() if name not in merged["sweep"]}
    chosen = {"pool": pool} if pool and folder.suite.POOL else {}
    rest = {key: value for key, value in entry.data.items() if key not in LENGTHS}
    return {**rest, **merged, "params": {**shared, **merged["params"]}, **chosen}


def _included(item: Fields, variables: Variables, length: str) -> list[PlanEntry]:
    """The experiment's entries as it would run alone. Its stages count from the including entry's."""
    length = item.get("length", length_name, length)
    pool = item.get("pool", forms.text, variables.get("benchmark_pool", forms.text))
    entries = item.need("experiment", experiment).entries(length, pool)
    for entry in entries:
        repeats = entry.get("repeats", forms.integer(1), _repeats(variables, length))
        entry.data["repeats"] = item.get("repeats", forms.integer(1), repeats)
        entry.data["stage"] = entry.get("stage", forms.integer(1), 1) + item.get("stage", forms.integer(1), 1) - 1
    return entries


def _repeats(variables: Variables, length: str) -> int:
    usual: int = roledata.load("benchmark", "data/lengths.yml")[length]
    return variables.get("benchmark_repeats", forms.integer(1), usual)
