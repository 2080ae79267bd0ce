"""Boot arguments on Debian and Ubuntu: a drop-in that is read last, and a menu entry for the trial."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import PurePosixPath

from ..system.files import write_atomically
from . import cmdline, grubcfg
from .loader import TRIAL_ID, Edit, Loader

DROP_INS = "/etc/default/grub.d"
OUR_SUFFIX = "z-benchlab.cfg"
TRIAL_SCRIPT = "/etc/grub.d/99_benchlab_trial"  # last, so that the other entries keep their positions
# With the first, a trial would become the default. With the second, a failed one would stop the next boot at the menu.
LEFT_OUT_OF_TRIAL = ("savedefault", "recordfail")

DROP_IN = """\
# Managed by benchlab.poc. It is named to be read last, and edits what the other files have set.
benchlab_without() (
    set -f
    for word in $1; do
        case $word in
            {patterns}) ;;
            *) printf '%s ' "$word" ;;
        esac
    done
)
GRUB_CMDLINE_LINUX="$(benchlab_without "${{GRUB_CMDLINE_LINUX:-}}"){added}"
GRUB_CMDLINE_LINUX_DEFAULT="$(benchlab_without "${{GRUB_CMDLINE_LINUX_DEFAULT:-}}")"
"""


def drop_in(keys: Sequence[str], added: Sequence[str]) -> str:
    names = [key.replace("_", "[-_]") for key in keys]
    return DROP_IN.format(patterns=" | ".join(f"{name} | {name}=*" for name in names), added=" ".join(added))


class Debian(Loader):
    FOLDER = "/boot/grub"
    TOOLS = "grub"

    def default_arguments(self) -> list[str] | None:
        entry = self._default_entry()
        text = grubcfg.arguments(entry) if entry else None
        return None if text is None else cmdline.split(text)

    def add_trial(self, edit: Edit) -> str:
        entry = self._default_entry()
        body = [
            grubcfg.LINUX_LINE.sub(lambda found: f"{found[1]} {' '.join(edit(cmdline.split(found[2])))}", line)
            for line in (entry.lines if entry else [])
            if line.strip() not in LEFT_OUT_OF_TRIAL
        ]
        head = f"menuentry 'One boot with new arguments (benchlab.poc)' --unrestricted --id {TRIAL_ID} {{"
        script = ["#!/bin/sh", 'exec tail -n +3 "$0"', head, *body, "}", ""]
        write_atomically(self.probe.path(TRIAL_SCRIPT), "\n".join(script), 0o755)
        self.machine.run("update-grub")
        return TRIAL_ID

    def keep(self, keys: Sequence[str], added: Sequence[str], released: dict[str, list[str]]) -> None:
        wanted = self._drop_ins(keys, added)
        for path, content in wanted.items():
            write_atomically(self.probe.path(path), content)
        for path in {TRIAL_SCRIPT, *self._our_drop_ins()} - set(wanted):
            self.probe.path(path).unlink(missing_ok=True)
        self.machine.run("update-grub")

    def intact(self, keys: Sequence[str], added: Sequence[str]) -> bool:
        return {path: self.probe.content(path) for path in self._our_drop_ins()} == self._drop_ins(keys, added)

    def _default_entry(self) -> grubcfg.MenuEntry | None:
        return grubcfg.default_entry(self.probe.read(f"{self.FOLDER}/grub.cfg") or "", self.environment())

    def _our_drop_ins(self) -> list[str]:
        return self.probe.glob(f"{DROP_INS}/*{OUR_SUFFIX}")

    def _drop_ins(self, keys: Sequence[str], added: Sequence[str]) -> dict[str, str]:
        """Our file, under a name that starts with more z's than any other's."""
        others = [PurePosixPath(it).name.lower() for it in self.probe.glob(f"{DROP_INS}/*.cfg")]
        most = max([1, *(len(it) - len(it.lstrip("z")) for it in others if not it.endswith(OUR_SUFFIX))])
        return {f"{DROP_INS}/{'z' * most}{OUR_SUFFIX}": drop_in(keys, added)} if keys else {}
