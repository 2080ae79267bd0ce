"""The errors that are meant for a user's eyes."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")


class LabError(Exception):
    """One or more problems, each a sentence that names the thing, the cause and the way out."""

    def __init__(self, *problems: str) -> None:
        super().__init__("\n".join(problems))
        self.problems = problems


class Malformed(str):
    """A problem with the value or the key at `place`, whatever else the inventory says."""

    place: str


def malformed(place: str, problem: str) -> Malformed:
    made = Malformed(problem)
    made.place = place
    return made


class DoesNotFit(LabError):
    """The request is well formed, but this host lacks what it needs. Experiments skip such points."""


def each(items: Iterable[T], read: Callable[[T], R]) -> list[R]:
    """Map `read` over `items`, and report the problems of all of them at once."""
    results: list[R] = []
    problems: list[str] = []
    for item in items:
        try:
            results.append(read(item))
        except LabError as error:
            problems += error.problems
    if problems:
        raise LabError(*dict.fromkeys(problems))
    return results
