"""Read, try and keep boot arguments.

`keys` names the arguments that are managed, and `added` lists the words that stand for them; a key without a word is
removed. The record holds each managed key's original words, what was last kept, and the trial under way.
"""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any

from ..system import state
from ..system.files import remove_if_empty
from ..system.state import RUN_DIR
from ..tunables.base import Machine, TuningError
from . import cmdline
from .debian import Debian
from .loader import Loader
from .model import BootArguments, BootState, BootTrial
from .redhat import RedHat

RECORD = f"{state.STATE_DIR}/boot-originals.json"
RELEASED = f"{RUN_DIR}/boot-released.json"  # keys given back during this boot; the next boot forgets them


def find_loader(machine: Machine) -> Loader | None:
    if machine.probe.exists("/boot/loader/entries") and machine.probe.which("grubby"):
        return RedHat(machine)
    if machine.probe.exists(f"{Debian.FOLDER}/grub.cfg") and machine.probe.which("update-grub"):
        return Debian(machine)
    return None


def read_boot(machine: Machine, asked: bool) -> BootState:
    """The boot loader is read only if arguments are asked for, or were in the past."""
    probe, record = machine.probe, _load(machine)
    released = (state.load(probe.path(RELEASED)) or {}).get("keys", [])
    loader = find_loader(machine) if asked or released or probe.exists(RECORD) else None
    return {
        "running": cmdline.split(probe.read("/proc/cmdline") or ""),
        "default": loader.default_arguments() if loader else None,
        "originals": record["originals"],
        "kept": record["kept"],
        "intact": loader.intact(**record["kept"]) if loader else None,
        "released": released,
        "trial": _trial(machine, record["trial"]) if record["trial"] else None,
        "armed": loader.armed() if loader else None,
        "trial_obstacle": loader.trial_obstacle() if loader else None,
    }


def _trial(machine: Machine, stored: dict[str, Any]) -> BootTrial:
    booted = stored["boot"] != _boot_id(machine)
    return {"keys": stored["keys"], "added": stored["added"], "default": stored["default"], "booted": booted}


def try_once(machine: Machine, keys: Sequence[str], added: Sequence[str]) -> None:
    """Have the next boot, and only that one, run with these arguments."""
    loader, default, record = _open(machine, keys)
    obstacle = loader.trial_obstacle()
    if obstacle:
        raise TuningError(f"Boot arguments cannot be tried for one boot: {obstacle}.")
    released = _released(record, keys)
    originals = [word for words in released.values() for word in words]
    loader.disarm()
    trial = {"keys": list(keys), "added": list(added), "default": default, "boot": _boot_id(machine)}
    state.save(machine.probe.path(RECORD), {**record, "trial": trial})
    entry = loader.add_trial(lambda words: cmdline.edited(words, [*keys, *released], [*originals, *added]))
    loader.arm(entry)
    os.sync()


def keep(machine: Machine, keys: Sequence[str], added: Sequence[str]) -> None:
    """Have every boot run with these arguments, and with the originals of those no longer named."""
    loader, _default, record = _open(machine, keys)
    probe, released = machine.probe, _released(record, keys)
    state.save(probe.path(RECORD), record)
    if released:
        earlier = (state.load(probe.path(RELEASED)) or {}).get("keys", [])
        state.save(probe.path(RELEASED), {"keys": sorted({*earlier, *released})})
    loader.disarm()
    loader.keep(keys, added, released)
    os.sync()
    default = loader.default_arguments() or []
    lost = [key for key in keys if cmdline.of_key(default, key) != cmdline.of_key(added, key)]
    if lost:
        raise TuningError(
            f'The generated boot entry reads "{" ".join(default)}": something overrides {", ".join(lost)}. '
            "Look for it in /etc/default/grub.d and /etc/grub.d."
        )
    if keys:
        kept = BootArguments(keys=list(keys), added=list(added))
        originals = {key: record["originals"][key] for key in keys}
        state.save(probe.path(RECORD), {"originals": originals, "kept": kept, "trial": None})
    else:
        probe.path(RECORD).unlink()
        remove_if_empty([probe.path(state.STATE_DIR)])


def _open(machine: Machine, keys: Sequence[str]) -> tuple[Loader, list[str], dict[str, Any]]:
    """The loader, its default arguments, and the record with the originals of `keys` in it."""
    loader = find_loader(machine)
    default = loader.default_arguments() if loader else None
    if loader is None or default is None:
        raise TuningError("No GRUB entry was found that this host boots from.")
    record = _load(machine)
    record["originals"] = {key: cmdline.of_key(default, key) for key in keys} | record["originals"]
    return loader, default, record


def _released(record: dict[str, Any], keys: Sequence[str]) -> dict[str, list[str]]:
    return {key: words for key, words in record["originals"].items() if key not in keys}


def _load(machine: Machine) -> dict[str, Any]:
    empty: dict[str, Any] = {"originals": {}, "kept": {"keys": [], "added": []}, "trial": None}
    return {**empty, **(state.load(machine.probe.path(RECORD)) or {})}


def _boot_id(machine: Machine) -> str | None:
    return machine.probe.read("/proc/sys/kernel/random/boot_id")
