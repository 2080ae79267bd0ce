"""Find all of an inventory's mistakes in one pass.

A reader stops at the first field that it cannot use. So the check is made again with those fields left out, until it
finds nothing new. What may only follow from leaving something out is not reported.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from typing import Generic, NamedTuple, TypeVar

from .errors import LabError, Malformed
from .fields import leaving_out

T = TypeVar("T")
MOST_ROUNDS = 50
MOST_OF_A_PLACE = 5
# Other variables refer to what these declare, with this word.
DECLARES = {"storage_pools": "pool", "benchmark_cases": "case", "kernel_profiles": "profile"}


class Checked(NamedTuple, Generic[T]):
    """`value` is what the check gave once `left_out` was, or None if it never passed."""

    value: T | None
    problems: list[str]
    left_out: frozenset[str]


def check_fully(check: Callable[[], T]) -> Checked[T]:
    problems: dict[str, None] = {}
    left_out: frozenset[str] = frozenset()
    for _round in range(MOST_ROUNDS):
        try:
            with leaving_out(left_out):
                return Checked(check(), _thinned(problems), left_out)
        except LabError as error:
            problems.update((it, None) for it in error.problems if not _may_follow(it, left_out))
            blamed = {_whole(it) if it in left_out else it for it in map(_place, error.problems)} - {""}
        if blamed <= left_out:
            break
        left_out |= blamed
    return Checked(None, _thinned(problems), left_out)


def _place(problem: str) -> str:
    """By convention a problem starts with its place, such as `storage_pools[0].layout`."""
    if isinstance(problem, Malformed):
        return problem.place
    found = re.match(r"([a-z]+_[^\s:]+): ", problem)
    return found[1] if found else ""


def _whole(place: str) -> str:
    """What cannot do without the field at this place."""
    return re.sub(r"(\.[^.\[]*|\[\d+\])$", "", place)


def _may_follow(problem: str, left_out: Collection[str]) -> bool:
    if _place(problem) in left_out:
        return True
    for place in left_out:
        variable = re.split(r"[.\[]", place)[0]
        if variable in DECLARES and DECLARES[variable] in problem and not problem.startswith(variable):
            return True
        entry = re.match(r"\w+\[\d+\]", place)
        subject = entry[0] if entry else variable if problem.startswith("benchmark_plan[") else place.partition("_")[0]
        if not isinstance(problem, Malformed) and subject in problem.lower():
            return True
    return False


def _thinned(problems: Iterable[str]) -> list[str]:
    """A sweep can repeat a mistake a thousand times, each with another value."""
    by_place: dict[str, list[str]] = defaultdict(list)
    for problem in problems:
        by_place[_place(problem) or problem].append(str(problem))
    found = []
    for place, same in by_place.items():
        found += same[:MOST_OF_A_PLACE]
        found += [f"{place}: {len(same) - MOST_OF_A_PLACE:,} more problems."] if same[MOST_OF_A_PLACE:] else []
    return found
