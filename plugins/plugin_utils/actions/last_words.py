"""Tell of a run that was cut short, when the playbook's process ends.

Ansible tells no plugin of a Ctrl-C, and runs no task once every host has failed. So a run leaves a note in Ansible's
temporary folder for as long as it is open.
"""

from __future__ import annotations

import atexit
import os
import sys
from contextlib import suppress
from pathlib import Path

from ansible import constants
from ansible.utils.display import Display

from ..core import vault
from ..core.errors import LabError
from ..core.messages import NO_PROGRESS, message
from ..run.ending import ending
from ..run.folder import RunFolder
from .secrets import shared_folder

NOTE = Path(constants.DEFAULT_LOCAL_TMP) / "open-run"


def opened(folder: RunFolder) -> None:
    NOTE.write_bytes(os.fsencode(folder.path))


def said() -> None:
    NOTE.unlink(missing_ok=True)


def _say(playbook: int) -> None:
    if os.getpid() == playbook and NOTE.exists():
        folder = RunFolder(Path(os.fsdecode(NOTE.read_bytes())))
        vault.learn((), shared_folder())
        statuses: list[str] = []
        with suppress(LabError):  # a line may be half written
            statuses = list(folder.statuses().values())
        text = ending(folder.read_run(), statuses, folder.path, sys.argv, reported=False)
        Display().display(message(vault.hidden(text), progress=NO_PROGRESS), color="yellow")


atexit.register(_say, os.getpid())  # Ansible imports an action plugin in the playbook's own process
