"""The labels of a plan's suites, cases and entries, as a run keeps them for its report."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from ..contract.point import Point, digest
from . import catalogue

POINT_KEYS = ("suite", "case", "params", "variant")


def listed(stored: Iterable[Mapping[str, Any]], points: Iterable[Point]) -> list[dict[str, Any]]:
    """For run.json: each label beside the suite, case or point that it names. The plan's replace the `stored` ones."""
    found: dict[str, dict[str, Any]] = {}
    for point in points:
        for keys, label in (
            (("suite",), catalogue.folder(point.suite).label),
            (("suite", "case"), point.case_label),
            (POINT_KEYS, point.entry_label),
        ):
            named = {key: getattr(point, key) for key in keys}
            if not found.get(_subject(named), {}).get("label"):
                found[_subject(named)] = {**named, "label": label}
    return [dict(it) for it in {**{_subject(it): it for it in stored}, **found}.values() if it.get("label")]


def _subject(named: Mapping[str, Any]) -> str:
    return digest([named.get(key) for key in POINT_KEYS])
