"""Read weights as people type them. Whether their names exist is for `benchmark/weights.py` to say."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from ..core import forms
from ..core.errors import each
from ..core.fields import Fields, read

HEAVIEST = 1_000_000


def read_weights(variables: Fields, name: str) -> dict[str, float]:
    """The mapping `name`, from a suite or `suite.case` to a number of 0 or more. Empty if it is not set."""
    given, weights = variables.child(name), dict[str, float]()

    def add(typed: str) -> None:
        key = read(forms.text, typed, given.where).removeprefix("benchlab.poc.")
        if typed not in given:
            raise given.error(typed, _why_empty(key))
        if key in weights:
            raise given.error(typed, f"{key} has a weight already. Keep one of the two.")
        weights[key] = given.need(typed, _weight)

    each(given, add)
    return weights


def _why_empty(key: str) -> str:
    """Between braces, YAML makes a key of the 5 in {fio: 1,5}, and of all of {fio:2}."""
    if key.isdecimal():
        return "YAML took a decimal comma for the end of a weight. Write a point, as in 1.5."
    if re.search(r"[:=]", key):
        return "write a colon and a space between the name and its weight, as in {fio: 2}."
    return "it has no weight. Give it a number of 0 or more, or remove it."


def _weight(value: Any) -> float:
    if isinstance(value, Mapping):
        raise ValueError("a weight is one number. Name a case beside its suite, as in {fio: 2, fio.commit_4k: 4}.")
    typed = str(value).strip()
    if typed.endswith("%"):
        raise ValueError(
            f"{typed} could be a share of the score or of the usual weight. Write plain numbers: "
            "2 counts twice as much as 1, and what is not named weighs 1."
        )
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", typed):
        raise ValueError(
            f"{typed} could mean {typed.replace(',', '.')} or {typed.replace(',', '')}. Write one of them."
        )
    weight = forms.number(typed.replace(",", ".") if re.fullmatch(r"-?\d+,\d+", typed) else value)
    if not 0 <= weight <= HEAVIEST:
        raise ValueError(f"{typed} is out of range. Use 0 to {HEAVIEST}; 0 leaves it out of the score.")
    return abs(weight)  # -0.0 is in range
