"""The cases that an inventory adds with `benchmark_cases`."""

from __future__ import annotations

from typing import Any, NamedTuple

from ..core.errors import each
from ..core.fields import Fields, read
from ..core.variables import Variables
from . import catalogue
from .parameters import read_params


class AddedCase(NamedTuple):
    params: dict[str, Any]
    label: str


AddedCases = dict[str, dict[str, AddedCase]]  # by suite and case


def added_cases(variables: Variables) -> AddedCases:
    """Every one is checked, whether or not the plan uses it."""
    given, added = variables.child("benchmark_cases"), AddedCases()

    def add(typed: str) -> None:
        suite, listed = read(catalogue.suite_name, typed, given.where), given.child(typed)
        added.setdefault(suite, {}).update(each(listed, lambda name: _case(suite, listed, name)))

    each(given, add)
    return added


def _case(suite: str, listed: Fields, typed: str) -> tuple[str, AddedCase]:
    name, folder = read(catalogue.case_name, typed, listed.where), catalogue.folder(suite)
    if name.lower() in map(str.lower, folder.cases):
        raise listed.error(typed, f"{suite} has a case of this name. Rename yours, so that results are not mixed up.")
    case = catalogue.labelled(listed.child(typed), catalogue.case_keys(folder.suite))
    params = read_params(catalogue.case_params(case, folder.suite), folder.suite)
    for key in folder.suite.PARAMS if folder.cases and not folder.suite.OWN_PROGRAMS else ():
        if key not in {**folder.defaults, **params} and all(key in it["params"] for it in folder.cases.values()):
            raise case.error("params", f"every case of {suite} sets {key}, which has no default. Add it.")
    return name, AddedCase(params, catalogue.label_of(case))
