"""From the hosts of a lab to the entries of its lock."""

from __future__ import annotations

from collections.abc import Mapping

from ..core.errors import LabError
from .accepted import Accepted
from .entry import LockEntry
from .sorting import differences
from .text import sentence


def gather(hosts: Mapping[str, tuple[str, LockEntry]], accepted: Mapping[str, Accepted]) -> dict[str, LockEntry]:
    """`hosts` gives each host's entry with its name. An entry's first host stands for the rest, which must agree."""
    entries: dict[str, LockEntry] = {}
    first: dict[str, str] = {}
    problems = []
    for host in sorted(hosts):
        name, entry = hosts[host]
        model = first.setdefault(name, host)
        for it in differences(entries.setdefault(name, entry), entry, accepted[host]):
            if it.kind == "accidental":
                problems.append(sentence(it, f"on {model}", f"on {host}"))
    if problems:
        raise LabError(
            *problems,
            "Hosts that share an entry of the lock must agree, so no lock was written. Make them alike, give them "
            "entries of their own with lock_entry, accept the difference in lock_accepted, or lock some with --limit.",
        )
    return entries
