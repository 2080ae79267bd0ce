"""Hold data from outside against the types that the readers declare."""

from __future__ import annotations

import dataclasses
import math
import types
import typing
from functools import cache
from typing import Any, Union, get_args, get_origin, get_type_hints

NAMES = {
    dict: "a mapping",
    list: "a list",
    str: "text",
    bool: "true or false",
    int: "a whole number",
    float: "a number",
}


def flaw(value: Any, kind: Any, place: str) -> str | None:
    """Say where `value`, as JSON delivers it, first departs from the type `kind`."""
    origin, arguments = get_origin(kind), get_args(kind)
    if origin in (Union, types.UnionType):
        flaws = [flaw(value, choice, place) for choice in arguments]
        return None if None in flaws else flaws[0]
    if dataclasses.is_dataclass(kind) or typing.is_typeddict(kind):
        return _kind_flaw(value, dict, place) or _fields_flaw(value, kind, place)
    if origin is dict:
        pairs = value.items() if isinstance(value, dict) else ()
        inner = (flaw(item, arguments[1], f"{place}.{key}") for key, item in pairs)
        return _kind_flaw(value, dict, place) or next(filter(None, inner), None)
    if origin in (list, tuple):
        items = enumerate(value if isinstance(value, list) else ())
        inner = (flaw(item, arguments[0], f"{place}[{index}]") for index, item in items)
        return _kind_flaw(value, list, place) or next(filter(None, inner), None)
    if kind is type(None):
        return None if value is None else f"{place} is not null"
    return _kind_flaw(value, kind, place) if kind in NAMES else None


def _kind_flaw(value: Any, kind: type, place: str) -> str | None:
    fits = isinstance(value, (int, float)) and abs(value) < math.inf if kind is float else isinstance(value, kind)
    return None if fits else f"{place} is not {NAMES[kind]}"


def _fields_flaw(value: dict[str, Any], kind: Any, place: str) -> str | None:
    fields, within = _fields(kind), f"{place}." if place else ""
    lacking = [key for key in _required(kind) if key not in value]
    strange = [key for key in value if key not in fields] if dataclasses.is_dataclass(kind) else []
    if lacking or strange:
        return f"{within}{min(lacking)} is missing" if lacking else f"{within}{strange[0]} does not belong there"
    return next(filter(None, (flaw(value[key], fields[key], within + key) for key in fields if key in value)), None)


@cache
def _fields(kind: Any, extras: bool = False) -> dict[str, Any]:
    return get_type_hints(kind, localns={"NotRequired": typing.NotRequired}, include_extras=extras)


@cache
def _required(kind: Any) -> list[str]:
    """A TypedDict does not see NotRequired in annotations that are kept as text."""
    fields = _fields(kind, extras=True)
    declared = getattr(kind, "__required_keys__", fields)
    return [key for key in declared if get_origin(fields[key]) is not typing.NotRequired]
