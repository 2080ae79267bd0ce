"""The differences that the user accepts, each with its reason."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import Any

from ..core.fields import Fields

Accepted = Mapping[str, str]


def read_accepted(variables: Fields) -> dict[str, str]:
    given = variables.child("lock_accepted")
    return {str(pattern).strip(): given.get(pattern, _reason) or _missing(given, pattern) for pattern in given}


def reason_for(name: str, accepted: Accepted) -> str | None:
    """The reason of the longest pattern that matches."""
    patterns = [pattern for pattern in accepted if matches(pattern, name)]
    return accepted[max(patterns, key=len)] if patterns else None


def idle(accepted: Accepted, names: Iterable[str]) -> list[str]:
    """Point out each pattern that matches nothing that is compared."""
    known = sorted(names)
    return [
        f'lock_accepted: "{pattern}" names nothing that is compared.{_guess(pattern, known)}'
        for pattern in accepted
        if not any(matches(pattern, name) for name in known)
    ]


def _guess(pattern: str, names: list[str]) -> str:
    close = [name for name in names if name.endswith(f".{pattern}")] or get_close_matches(pattern, names, n=1)
    return f' Did you mean "{close[0]}"?' if close else ""


def matches(pattern: str, name: str) -> bool:
    """Only * is special: a point's name holds brackets."""
    return re.fullmatch(".*".join(map(re.escape, pattern.split("*"))), name) is not None


def _reason(value: Any) -> str:
    if not isinstance(value, str):
        raise ValueError("give the reason in words. The report prints it.")
    return " ".join(value.split())


def _missing(given: Fields, pattern: str) -> str:
    raise given.error(pattern, "give the reason for accepting it. The report prints it.")
