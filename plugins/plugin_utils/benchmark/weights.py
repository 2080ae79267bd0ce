"""Refuse a weight whose name is no suite and no case, since it would silently count for nothing."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress
from difflib import get_close_matches

from ..core.errors import LabError, each
from ..core.fields import Fields
from ..core.spelling import advice
from ..lock.weights import VARIABLES, read_weights
from . import catalogue

Known = dict[str, list[str]]  # the cases, by suite


def check_weights(variables: Fields, added: Callable[[], Iterable[Fields]]) -> None:
    """`added` gives the `benchmark_cases` of every server. It is called only for a name that no suite has itself."""

    def check(variable: str, name: str) -> None:
        known = {suite: list(catalogue.cases(suite)) for suite in (*catalogue.suite_names(), *_foreign(name))}
        if name not in _names(known) and name not in _names(known := _with_added(known, added())):
            raise LabError(f'{variable}: "{name}" {_why_unknown(name, known)}')

    each(VARIABLES, lambda variable: each(read_weights(variables, variable), lambda name: check(variable, name)))


def _foreign(name: str) -> list[str]:
    """The suite of another collection that the name starts with, if that is installed."""
    with suppress(ValueError):
        return [catalogue.suite_name(".".join(name.split(".")[:3]))]
    return []


def _with_added(known: Known, added: Iterable[Fields]) -> Known:
    found = dict(known)
    for by_suite in added:
        for typed in by_suite:
            with suppress(ValueError, LabError):  # the plan's own check names what is wrong here
                suite = catalogue.suite_name(typed)
                found[suite] = list(dict.fromkeys([*found.get(suite, catalogue.cases(suite)), *by_suite.child(typed)]))
    return found


def _names(known: Known) -> list[str]:
    return [*known, *(f"{suite}.{case}" for suite, cases in known.items() for case in cases)]


def _why_unknown(name: str, known: Known) -> str:
    for suite, cases in known.items():
        if name.startswith(f"{suite}."):
            return f"is not a case of {suite}. {advice(name, (f'{suite}.{case}' for case in cases))}"
    return (
        f"is not a known suite or case.{_guess(name.lower(), known)} Name a suite ({', '.join(known)}), one of an "
        "installed collection as namespace.collection.suite, or a case as suite.case."
    )


def _guess(typed: str, known: Known) -> str:
    """People also write a case without its suite, and a suite by the label that a report gives it."""
    close = [
        *(suite for suite in known if catalogue.folder(suite).label.lower() == typed),
        *(name for name in _names(known) if name.lower().endswith(f".{typed}")),
    ] or get_close_matches(typed, _names(known), n=1)
    quoted = " or ".join(f'"{name}"' for name in close)
    return f" Did you mean {quoted}?" if close else ""
