"""Find suites and shipped experiments. A suite is a folder with suite.py and suite.yml, here or in any collection."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from itertools import pairwise
from pathlib import Path
from typing import Any

import yaml

from ..contract.suite import Suite
from ..core import forms, roledata
from ..core.errors import LabError
from ..core.fields import Fields
from ..core.services import declared_services
from . import parameters
from .tools import ToolDeclaration, read_tools

SHIPPED = Path(__file__).parents[1] / "suites"
QUALIFIED = re.compile(r"(\w+\.\w+)\.(\w+)")
LENGTHS = ("quick", "full")
CASE_KEYS = ("label", "description", "params")
LONGEST_LABEL = 80
case_name = forms.matching(r"[A-Za-z0-9][\w.+-]{0,63}", "a case's name: letters, digits and _ . + -")


@dataclass(frozen=True)
class SuiteFolder:
    """A suite with its suite.yml. Each case has a `label`, a `description` and its `params` over the `defaults`."""

    suite: Suite
    defaults: dict[str, Any]
    cases: dict[str, dict[str, Any]]
    lengths: dict[str, dict[str, Any]]  # an experiment's parameters at each length
    tools: dict[str, ToolDeclaration]
    label: str = ""  # the area that it measures


@cache
def suite_names() -> list[str]:
    """The suites that ship with this collection."""
    return sorted(path.parent.name for path in SHIPPED.glob("*/suite.yml"))


def suite_name(value: Any) -> str:
    """The form: a shipped suite, or namespace.collection.suite."""
    typed = forms.text(value).removeprefix("benchlab.poc.")
    if QUALIFIED.fullmatch(typed):
        try:
            folder(typed)
        except LabError as error:
            raise ValueError(" ".join(error.problems)) from error
        return typed
    try:
        return forms.choice(*suite_names(), what="suite")(typed)
    except ValueError as error:
        raise ValueError(f"{error} A suite of another collection is written namespace.collection.suite.") from error


@cache
def folder(name: str) -> SuiteFolder:
    found, path = _import(name)
    try:
        data = Fields(roledata.shipped_yaml(path), str(path), ("label", "defaults", "cases", "lengths", "tools"))
    except (OSError, yaml.YAMLError) as error:
        raise LabError(f"The suite {name} needs a readable suite.yml beside its suite.py: {error}") from error
    defaults, listed, cases = data.child("defaults", found.PARAMS).data, data.child("cases"), {}
    for key in listed:
        case = labelled(listed.child(key), case_keys(found))
        params = {**defaults, **case_params(case, found).data}
        cases[key] = {"label": label_of(case), "description": case.get("description", str, ""), "params": params}
    by_length = {length: data.child("lengths", LENGTHS).child(length, found.PARAMS).data for length in LENGTHS}
    return SuiteFolder(found, defaults, cases, by_length, read_tools(data.child("tools")), label_of(data))


def labelled(fields: Fields, known: Iterable[str]) -> Fields:
    """A mapping that may have a label. Between braces, YAML takes what follows a comma in it for another key."""
    keys = list(known)
    for key, following in pairwise(fields):
        if key == "label" and following not in keys and fields.data[following] is None:
            raise fields.error(key, f'YAML cut it at the comma before "{following}". Put quotes around the label.')
    return Fields(fields.data, fields.where, keys)


def label_of(fields: Fields) -> str:
    """Empty where there is none."""
    label = " ".join(fields.get("label", forms.text, "").split())
    if len(label) > LONGEST_LABEL:
        raise fields.error("label", f"it has {len(label)} characters. Shorten it to {LONGEST_LABEL}, to fit a chart.")
    return label


def case_keys(of: Suite) -> tuple[str, ...]:
    return (*CASE_KEYS, *of.PARAMS) if of.OWN_PROGRAMS else CASE_KEYS


def case_params(case: Fields, of: Suite) -> Fields:
    """All that a case sets. Where it makes up its `params`, those of the suite stand beside them."""
    if not of.OWN_PROGRAMS:
        return parameters.checked(case.child("params"), of)
    beside, own = {key: case.data[key] for key in of.PARAMS if key in case}, case.child("params")
    for key in own:
        if key in beside or not re.fullmatch(r"[A-Za-z_]\w*", key, re.ASCII) or key == "pool":
            raise own.error(key, "choose another name, of letters, digits and _, that the case has not as a key.")
    return Fields({**beside, **own.data}, case.where)


def _import(name: str) -> tuple[Suite, Path]:
    """The suite, and the path of its suite.yml."""
    foreign = QUALIFIED.fullmatch(name)
    package = f"ansible_collections.{foreign[1]}.plugins.plugin_utils" if foreign else __name__.rsplit(".", 2)[0]
    place = f"{package}.suites.{foreign[2] if foreign else name}.suite"
    try:
        module = import_module(place)
    except Exception as error:  # anything can go wrong in another collection's code
        absent = error.name if isinstance(error, ModuleNotFoundError) else None
        if not (foreign and absent and f"{place}.".startswith(f"{absent}.")):
            raise LabError(f"The suite {name} cannot be loaded: {type(error).__name__}: {error}") from error
        if absent.count(".") < 3:
            raise LabError(
                f"The collection {foreign[1]} is not installed. See `ansible-galaxy collection list`."
            ) from error
        raise LabError(
            f"The collection {foreign[1]} has no plugins/plugin_utils/suites/{foreign[2]}/suite.py."
        ) from error
    found = getattr(module, "SUITE", None)
    if not isinstance(found, Suite) or not hasattr(found, "PARAMS"):
        raise LabError(f"{module.__file__} must set SUITE to an instance of a Suite that has PARAMS.")
    if found.SERVICE and (found.SERVER or found.SERVICE not in declared_services()):
        raise LabError(f"{module.__file__}: SERVICE must be one of {', '.join(declared_services())}, without a SERVER.")
    return found, Path(str(module.__file__)).with_name("suite.yml")


def suite(name: str) -> Suite:
    return folder(name).suite


def cases(name: str) -> dict[str, dict[str, Any]]:
    return folder(name).cases


def tools(suites: Iterable[str] = ()) -> dict[str, ToolDeclaration]:
    """What the role, the shipped suites and these declare of their tools. Another collection cannot redefine ours."""
    declared = [folder(name).tools for name in (*sorted(suites), *suite_names())]
    own = read_tools(Fields(roledata.load("benchmark", "data/tools.yml")))
    return {name: tool for found in (*declared, own) for name, tool in found.items()}


def preload() -> None:
    """Import the suites and read the roles' data in the playbook's process, so that no task's fork has to."""
    roledata.defaults()
    tools()


def experiment_names() -> list[str]:
    return sorted(path.stem for path in (roledata.ROLES / "benchmark/data/experiments").glob("*.yml"))


def experiment(name: str) -> dict[str, Any]:
    found: dict[str, Any] = roledata.load("benchmark", f"data/experiments/{name}.yml")
    return found
