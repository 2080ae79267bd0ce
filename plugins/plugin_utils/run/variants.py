"""Whether a variant is really in force, and whether it stays so."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from ..contract.point import digest
from ..contract.suite import Check
from ..core.display import cell

Settings = Iterable[Mapping[str, Any]]
UNSETTLED = ("drifted", "pending_reboot")


def _by_name(settings: Settings) -> dict[str, Mapping[str, Any]]:
    return {f"{setting['role']} {setting['name']}": setting for setting in settings}


def governed(settings: Settings, without: Settings) -> list[str]:
    """The settings that a variable decides: those wanted differently when it is left at its default."""
    others = {name: setting["wanted"] for name, setting in _by_name(without).items()}
    return [name for name, it in _by_name(settings).items() if it["wanted"] not in (None, others.get(name))]


def effect(settings: Settings, governs: Mapping[str, list[str]]) -> tuple[str | None, list[str]]:
    """Give why a variant has no effect on this host, if so, and otherwise the settings of it that the host lacks."""
    by_name, gaps = _by_name(settings), []
    for variable, names in governs.items():
        present = [name for name in names if name in by_name]
        lacking = [name for name in present if by_name[name]["status"] in ("unsupported", "kernel_managed")]
        if lacking and lacking == present:
            first = by_name[lacking[0]]
            return f"{variable} cannot take effect here: {lacking[0]} is {first['status']} ({first['reason']}).", []
        gaps += lacking
    return None, gaps


def states(settings: Settings) -> dict[str, Any]:
    """Details of what is observed may move (IRQ numbers), and the kernel may finish its own work (a resync)."""
    return {
        name: [it["wanted"], *((it["status"], it["observed"]) if it["status"] in UNSETTLED else ())]
        for name, it in _by_name(settings).items()
    }


def fingerprint(settings: Settings) -> str:
    return digest(states(settings))


def steadiness(before: Settings, after: Settings) -> Check:
    old, new = states(before), states(after)
    moved = sorted(name for name in old.keys() | new.keys() if old.get(name) != new.get(name))
    observed = {name: cell(it["observed"]) for name, it in _by_name(after).items()}
    return Check(
        "settings_unchanged",
        "invalid" if moved else "passed",
        [f"{name}: {observed.get(name, 'gone')}" for name in moved],
        "no setting changes during a run",
        "Something changed the host behind the run's back. Find it, run provision, and measure again.",
    )


def completeness(gaps: list[str]) -> Check:
    return Check(
        "variant_complete",
        "suspect" if gaps else "passed",
        gaps,
        "every setting of the variant is applied",
        "This host lacks some of the variant's settings, so another host under the same label may differ.",
    )


def nic_in_path(variant: Mapping[str, Any], local: bool) -> list[Check]:
    """A NIC's settings read back just as well when the load never passes through it."""
    varied = sorted(name for name in variant if name.startswith("network_"))
    advice = "The load stayed on the server, so no NIC carried it. Load a service from a host in lab_clients."
    check = Check("nic_in_path", "suspect" if local else "passed", varied, "the load comes from a client", advice)
    return [check] if varied else []
