"""What the pack and unpack actions share."""

from __future__ import annotations

from typing import Any, ClassVar

from ..core.display import cell
from ..core.errors import LabError
from ..core.roledata import check_libraries
from ..pack import jobs
from .base import LabAction


class PackingAction(LabAction):
    """`JOB` is the function in jobs.py."""

    JOB: ClassVar[str]
    NAMES_HOST = False

    def perform(self, options: dict[str, Any]) -> dict[str, Any]:
        self.check_spelling("pa")
        for note in self.unread_variables("pack_"):
            self.say(note, "yellow")
        try:
            outcome: jobs.PackResult = getattr(jobs, self.JOB)(self.variables(), dry_run=self._task.check_mode)
        except OSError as error:
            raise LabError(f"{error.filename or 'The archive'}: {error.strerror or error}.") from error
        except ModuleNotFoundError:
            check_libraries()
            raise
        self.say("\n".join(map(cell, outcome.lines)))
        return outcome.result
