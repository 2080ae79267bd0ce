"""Guess what a mistyped name was meant to be."""

from __future__ import annotations

from collections.abc import Iterable
from difflib import get_close_matches

MOST_CHOICES_LISTED = 12
NEAREST_LISTED = 5


def one_slip_apart(typed: str, name: str) -> bool:
    """Tell whether the two differ by case alone, or by one letter added, dropped, changed or swapped."""
    if typed == name:
        return False
    typed, name = typed.lower(), name.lower()
    start = next((at for at, (a, b) in enumerate(zip(typed, name)) if a != b), min(len(typed), len(name)))
    a, b = typed[start:], name[start:]
    return a[1:] == b[1:] or a[1:] == b or a == b[1:] or (a[:2] == b[1::-1] and a[2:] == b[2:])


def nearest(typed: object, names: Iterable[str], most: int, likeness: float = 0.0) -> list[str]:
    return get_close_matches(str(typed).lower(), list(names), n=most, cutoff=likeness)


def advice(typed: object, choices: Iterable[str]) -> str:
    """Say what could stand in place of an unknown name."""
    names = list(choices)
    if not names:
        return "There is none to choose from."
    close = nearest(typed, names, 1, 0.7)
    guess = f'Did you mean "{close[0]}"?' if close else ""
    if len(names) <= MOST_CHOICES_LISTED:
        return f"{guess} Choose from: {', '.join(names)}.".lstrip()
    return guess or f"The nearest of the {len(names):,} choices: {', '.join(nearest(typed, names, NEAREST_LISTED))}."
