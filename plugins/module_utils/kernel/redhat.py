"""Boot arguments on the RHEL family: Boot Loader Specification entries, edited with grubby."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ..system.files import write_atomically
from ..tunables.base import TuningError
from . import cmdline
from .loader import TRIAL_ID, Edit, Loader

ENTRIES = "/boot/loader/entries"


class RedHat(Loader):
    FOLDER = "/boot/grub2"
    TOOLS = "grub2"

    def default_arguments(self) -> list[str] | None:
        entry = self._default_entry()
        if "args" not in entry:
            return None
        return [*([f"root={entry['root']}"] if entry.get("root") else []), *cmdline.split(entry["args"])]

    def add_trial(self, edit: Edit) -> str:
        self._remove_trial()
        default = self._default_entry().get("id", "")
        source = self.probe.read(f"{ENTRIES}/{default}.conf")
        if source is None:
            raise TuningError(f"The default boot entry has no file in {ENTRIES}, so it cannot be copied for a trial.")
        # Version 0 sorts below every kernel, as the rescue entry does, so the others keep their positions.
        name = f"{default.partition('-')[0]}-0-{TRIAL_ID}"
        kept = [line for line in source.splitlines() if not re.match(r"(title|version|options|id)\s", line)]
        head = ["title One boot with new arguments (benchlab.poc)", f"version 0-{TRIAL_ID}"]
        lines = [*head, *kept, f"options {' '.join(edit(self.default_arguments() or []))}", ""]
        write_atomically(self.probe.path(f"{ENTRIES}/{name}.conf"), "\n".join(lines))
        if self._default_entry().get("id") != default:
            self._remove_trial()
            raise TuningError("The trial entry would have become the default. Pin one with `grubby --set-default`.")
        return name

    def keep(self, keys: Sequence[str], added: Sequence[str], released: dict[str, list[str]]) -> None:
        self._remove_trial()
        names = {*keys, *released}
        # grubby compares names letter by letter, so remove them as they are spelt in the entry.
        spelt = {word.partition("=")[0] for word in self.default_arguments() or [] if cmdline.key_of(word) in names}
        words = [*(word for original in released.values() for word in original), *added]
        options = {"--remove-args": sorted(spelt), "--args": words}
        given = [f"{option}={' '.join(value)}" for option, value in options.items() if value]
        if given:
            self.machine.run("grubby", "--update-kernel=ALL", *given)

    def _default_entry(self) -> dict[str, str]:
        shown = self.probe.run(["grubby", "--info=DEFAULT"])
        pairs = [line.partition("=") for line in shown.stdout.splitlines()] if shown.rc == 0 else []
        # Entries that share a kernel are all listed; the first comes first in the menu.
        return {key: re.sub(r'^"(.*)"$', r"\1", value) for key, _equals, value in reversed(pairs)}

    def _remove_trial(self) -> None:
        for path in self.probe.glob(f"{ENTRIES}/*-{TRIAL_ID}.conf"):
            self.probe.path(path).unlink()
