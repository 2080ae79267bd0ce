"""What APT and DNF share, on a target and on the control node."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from ..system.errors import HostError
from ..system.probe import Probe


class SupplyError(HostError):
    """Software cannot be had. Each argument is a sentence for the user."""


def run(argv: Sequence[str | Path], cwd: Path | None = None, settings: Mapping[str, str] | None = None) -> str:
    """A failure names only the program, since a repository's address among the arguments may hold a password."""
    words = [str(word) for word in argv]
    return Probe(cwd=cwd, settings=settings).run_or_raise(words, SupplyError, timeout=None, what=words[0])


def unavailable(
    names: Collection[str], versions: Mapping[str, str], offers: Mapping[str, Collection[str]], where: str
) -> list[str]:
    """Name each package, or locked version of one, that is not among the `offers` of `where`."""
    absent = sorted(name for name in names if name not in versions and not offers.get(name))
    problems = [f"There is no package {', '.join(absent)} in {where}."] if absent else []
    locked = [
        f"The lock has {name} {versions[name]}; {where} can supply {', '.join(offers.get(name, ())) or 'no version'}."
        for name in sorted(names)
        if name in versions and versions[name] not in offers.get(name, ())
    ]
    way_out = "Use a repository or bundle that has the locked versions, or list these packages in lab_lock_except."
    return [*problems, *locked, *([way_out] if locked else [])]
