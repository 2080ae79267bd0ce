"""Differences for the terminal."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping

from ..core.display import table
from ..doctor.check import some
from .sorting import KINDS, Difference

WIDEST_VALUE = 44
TO_LOCKED = "Remove each accidental difference, or give its name and a reason in lock_accepted."


def sentence(it: Difference, here: str, there: str) -> str:
    return f"{it.name} is {it.baseline} {here}, but {it.candidate} {there}{f' ({it.reason})' if it.reason else ''}."


def failures(found: list[Difference], causes: Mapping[str, str], release: str) -> list[str]:
    """Why `verify` fails, each with its way out. `causes` holds what the release itself changed."""
    own = [sentence(it, "in the lock", "here") for it in found if it.kind == "accidental" and it.name not in causes]
    problems = [*own, TO_LOCKED] if own else []
    for cause in dict.fromkeys(causes.values()):
        problems.append(f"{some(name for name in causes if causes[name] == cause)}: {cause}.")
    if causes:
        problems.append(
            f"The cause is the release, not the lab: the lock is from an earlier one than this benchlab.poc {release}. "
            "Measure every vendor with one release: run provision and lock with this one, or install the earlier one. "
            "To go on regardless, name these differences in lock_accepted."
        )
    return problems


def tally(found: list[Difference]) -> str:
    counts = Counter(it.kind for it in found)
    return ", ".join(f"{counts[kind]} {kind}" for kind in KINDS)


def differences_table(found: list[Difference]) -> str:
    rows = [(it.kind, it.name, *_short(it.baseline, it.candidate), it.reason) for it in found]
    return table(("kind", "what differs", "in the lock", "here", "reason"), rows) if rows else ""


def _short(one: str, other: str) -> list[str]:
    """Cut long values so that the place where they part stays in view."""
    shared = next((at for at, pair in enumerate(zip(one, other)) if pair[0] != pair[1]), min(len(one), len(other)))
    out_of_view = max(len(one), len(other)) > WIDEST_VALUE and shared > WIDEST_VALUE // 2
    start = shared - WIDEST_VALUE // 3 if out_of_view else 0
    texts = [f"…{text[start:]}" if start else text for text in (one, other)]
    return [text if len(text) <= WIDEST_VALUE else text[: WIDEST_VALUE - 1] + "…" for text in texts]
