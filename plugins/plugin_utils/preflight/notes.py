"""What an inventory says to no effect. None of it is a reason to refuse it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from ..benchmark.expansion import Selection
from ..benchmark.experiments import chosen_plan
from ..core import forms, vault
from ..core.display import counted, some
from ..core.services import declared_services
from ..core.variables import Variables
from ..lock.file import lock_path
from ..run.options import CARRYING_ON

ARCHIVES = ("mysql_archives", "benchmark_archives", "benchmark_sources")
# What the first of each pair leaves without effect, if it is set.
OVERRULED = (
    *((first, second) for first in CARRYING_ON for second in ("benchmark_run_name", "benchmark_seed")),
    ("benchmark_experiment", "benchmark_plan"),
)


def overruled(variables: Variables, selection: Selection) -> list[str]:
    declared = {name for role in ("benchmark", "mysql", *declared_services()) for name in _typed(variables, role)}
    found = [f"{first} is set, so {second} is not used." for first, second in OVERRULED if {first, second} <= declared]
    return [*found, *_of_the_plan(variables, declared, selection), *_of_services(variables, declared)]


def _typed(variables: Variables, role: str) -> list[str]:
    return [name for name in variables.declared(role) if name in variables]


def _of_the_plan(variables: Variables, declared: set[str], selection: Selection) -> Iterator[str]:
    entries = chosen_plan(variables).entries
    own = [entry for entry in entries if entry.origin == "plan"]
    if "benchmark_pool" in declared and own and own == entries:
        yield "benchmark_pool is for experiments, so it is not used. An entry of benchmark_plan has the key pool."
    if (
        "benchmark_repeats" in declared
        and own == entries
        and own
        and all("repeats" in it and not it.quick for it in own)
    ):
        yield "Every entry of benchmark_plan has its own repeats, so benchmark_repeats is not used."
    if any(entry.quick for entry in own):
        cut = f", and cuts its {some(sorted(selection.shortened), 6)}" if selection.shortened else ""
        most = counted(chosen_plan(variables).repeats, "repeat")
        yield f"benchmark_length is quick, which gives benchmark_plan at most {most}{cut}."


def _of_services(variables: Variables, declared: set[str]) -> Iterator[str]:
    for service in declared_services():
        switch = f"{service}_enabled"
        unused = sorted(name for name in declared if name.startswith(f"{service}_") and name != switch)
        if unused and variables.get(switch, forms.boolean) is False:
            yield f"{switch} is false, so nothing uses {some(unused)}."
    source = variables.get("mysql_source", forms.text, "").lower()
    for name, serving in (("mysql_archives", "archive"), ("mysql_repository_url", "oracle")):
        if name in declared and source not in ("", serving):
            yield f"mysql_source is {source}, so {name} is not used."


def absent_files(variables: Variables) -> list[str]:
    """A host that has these programs needs no archive, and the lock may be yet to write."""
    archives = () if "lab_bundle" in variables else ARCHIVES
    named = [(name, path) for name in archives for path in _paths(variables.child(name).data)]
    named += [("lock_file", str(path)) for path in [lock_path(variables)] if path]
    return [
        f"{name}: the control node has no file {path}. A host that needs it will be refused."
        for name, path in named
        if not Path(path).expanduser().is_file()
    ]


def _paths(entries: Mapping[str, Any]) -> Iterator[str]:
    for key, value in entries.items():
        if isinstance(value, Mapping):
            yield from _paths(value)
        elif key == "path" and value:
            yield str(value)


def exposed(secrets: Iterable[tuple[str, str]]) -> list[str]:
    """`secrets` are pairs of a variable and a text."""
    names = sorted({variable for variable, text in secrets if text.strip() and not vault.can_hide(text)})
    if not names:
        return []
    return [f"{some(names)}: a secret that is a number, or under {vault.SHORTEST} characters long, cannot be hidden."]
