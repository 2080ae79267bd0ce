"""Variables that look like the collection's and are not: slips, and those of other roles."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from fnmatch import fnmatchcase
from typing import Any

from . import roledata
from .display import some
from .spelling import nearest, one_slip_apart

VARIABLE = "lab_other_variables"
WELL_KNOWN = ("nginx_enable", "benchmark_run")  # another role's, and the one that a run registers
MOST_LISTED = 20


def is_listed(name: str, patterns: Iterable[str]) -> bool:
    return name != VARIABLE and any(fnmatchcase(name, pattern) for pattern in patterns)


def misspelt(names: Iterable[str], among: Iterable[str] | None = None, listed: Collection[str] = ()) -> list[str]:
    """Name each variable that is one slip away from a role variable, or one `among` these."""
    return [
        f'{name}: there is no such variable. Did you mean "{meant}"? If it is another role\'s, list it in {VARIABLE}.'
        for name, meant in _slips(names, roledata.defaults() if among is None else among, listed).items()
    ]


def unread(names: Collection[str], listed: Collection[str]) -> list[str]:
    """A sentence on the variables with our prefixes that nothing reads, and one on those that a pattern hides."""
    ours = roledata.defaults()
    prefixes, slips = tuple({f"{name.partition('_')[0]}_" for name in ours}), _slips(names, ours, listed)
    strangers = sorted(name for name in _strangers(names, listed) if name.startswith(prefixes) and name not in slips)
    notes = []
    if strangers:
        guessed = some([_with_guess(name) for name in strangers], MOST_LISTED)
        notes.append(
            f"Not variables of benchlab.poc, so not used: {guessed}. List other roles' variables in {VARIABLE}."
        )
    if hidden := sorted(name for name in names if name in ours and name not in listed and is_listed(name, listed)):
        notes.append(f"Not used, because a pattern of {VARIABLE} matches them: {some(hidden, MOST_LISTED)}.")
    return notes


def _strangers(names: Iterable[str], listed: Collection[str]) -> list[str]:
    ours, others = roledata.defaults(), (*WELL_KNOWN, "_*", *listed)
    return [name for name in names if name not in ours and not is_listed(name, others)]


def _slips(names: Iterable[str], ours: Iterable[str], listed: Collection[str]) -> dict[str, str]:
    values = names if isinstance(names, Mapping) else {}
    return {
        name: meant
        for name in _strangers(names, listed)
        for meant in ours
        if abs(len(name) - len(meant)) < 2 and one_slip_apart(name, meant) and _could_be(meant, values.get(name))
    }


def _could_be(meant: str, value: Any) -> bool:
    """Inventories from before benchmark_cases may have a benchmark_case of their own, which holds no cases by suite."""
    by_suite = isinstance(value, Mapping) and all(isinstance(it, Mapping) for it in value.values())
    return meant != "benchmark_cases" or by_suite


def _with_guess(name: str) -> str:
    """The prefix is left out of the comparison, since it would make all of a role's names alike."""
    role, _mark, rest = name.partition("_")
    own = [it.removeprefix(f"{role}_") for it in roledata.defaults() if it.startswith(f"{role}_")]
    close = [it for it in own if len(rest) > 3 and it.startswith(rest)] or nearest(rest, own, 1, 0.8)
    return f"{name} ({role}_{close[0]}?)" if close else name
