"""The answer of `validate` for a server, on its way through Ansible's variables.

Its points travel as one text, since Ansible takes seconds to look through thousands of mappings, in every task that
reads them. A parameter that keeps a secret behind its text arrives as the text alone.
"""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from dataclasses import fields
from typing import Any

from ..contract.point import Point

VARIABLE = "__lab_validated"


def points_as_text(points: Iterable[Point]) -> str:
    return json.dumps([{it.name: getattr(point, it.name) for it in fields(point)} for point in points])


def unpacked(answer: Mapping[str, Any]) -> dict[str, Any]:
    points = [Point(**it) for it in json.loads(answer["points"])]
    return {**answer, "points": points, "left_out": json.loads(answer["left_out"])}
