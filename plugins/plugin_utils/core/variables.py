"""One host's role variables, with a variant laid over them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from . import forms, roledata
from .errors import LabError
from .fields import Fields, read
from .spelling import advice


class Variables(Fields):
    """Every role variable: the user's value where there is one, else the role's default."""

    def __init__(self, given: Mapping[str, Any]) -> None:
        super().__init__(given)
        self.data = {**roledata.defaults(), **self.data}

    def declared(self, role: str) -> list[str]:
        """The role's variables that differ from their defaults."""
        defaults = roledata.defaults()
        return [name for name in defaults if name.startswith(f"{role}_") and self.data[name] != defaults[name]]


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
