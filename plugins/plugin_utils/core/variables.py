"""One host's role variables, with a variant laid over them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from . import forms, roledata
from .errors import LabError
from .fields import Fields, read
from .spelling import advice, one_slip_apart

OTHER_ROLES = frozenset({"nginx_enable"})  # well-known variables that happen to be one slip from ours


class Variables(Fields):
    """Every role variable: the user's value where there is one, else the role's default."""

    def __init__(self, given: Mapping[str, Any]) -> None:
        super().__init__({**roledata.defaults(), **given})

    def declared(self, role: str) -> list[str]:
        """The role's variables that differ from their defaults."""
        defaults = roledata.defaults()
        return [name for name in defaults if name.startswith(f"{role}_") and self.data[name] != defaults[name]]


def misspelt(names: Iterable[str], among: Iterable[str] | None = None) -> list[str]:
    """Name each variable that is one slip away from a role variable, or one `among` these. Other roles' pass."""
    ours, values = roledata.defaults(), names if isinstance(names, Mapping) else {}
    return [
        f'{name}: there is no such variable. Did you mean "{meant}"? Correct or rename it.'
        for name in names
        if name not in ours and name not in OTHER_ROLES and not name.startswith("_")
        for meant in (ours if among is None else among)
        if abs(len(name) - len(meant)) < 2 and one_slip_apart(name, meant) and _could_be(meant, values.get(name))
    ]


def _could_be(meant: str, value: Any) -> bool:
    """Inventories from before benchmark_cases may have a benchmark_case of their own, which holds no cases by suite."""
    by_suite = isinstance(value, Mapping) and all(isinstance(it, Mapping) for it in value.values())
    return meant != "benchmark_cases" or by_suite


def overlaid(values: Mapping[str, Any], variant: Mapping[str, Any]) -> dict[str, Any]:
    """Give the variables that `variant` changes.

    A key is a variable, or a path into one: `kernel_sysctl.vm.swappiness` sets one key of a mapping, and
    `storage_pools.data.layout` one key of the list item named `data`.
    """
    changed: dict[str, Any] = {}
    for key, value in variant.items():
        name, _dot, path = key.partition(".")
        if name not in values:
            raise LabError(f'"{name}" is not a role variable. {advice(name, values)}')
        changed[name] = _replaced(changed.get(name, values[name]), name, path, value) if path else value
    return changed


def _replaced(current: Any, name: str, path: str, value: Any) -> Any:
    if not isinstance(roledata.defaults()[name], list):
        return {**read(forms.mapping, current or {}, name), path: value}
    entries = [read(forms.mapping, entry, name) for entry in read(forms.items, current, name)]
    item, _dot, key = path.partition(".")
    names = [str(entry.get("name")) for entry in entries]
    if item not in names or not key:
        raise LabError(f'"{name}.{path}" must read {name}.NAME.KEY with a declared NAME. {advice(item, names)}')
    return [{**entry, key: value} if str(entry.get("name")) == item else entry for entry in entries]
