"""What the report and compare actions share."""

from __future__ import annotations

from collections import Counter
from typing import Any, ClassVar

from ..core.errors import LabError
from ..core.roledata import check_libraries
from ..core.variables import misspelt
from .base import LabAction

_FAILURES_SHOWN = 20


class PublishingAction(LabAction):
    """`JOB` is both the role whose variables are read and the function in publish.py."""

    JOB: ClassVar[str]
    NAMES_HOST = False

    def perform(self, options: dict[str, Any]) -> dict[str, Any]:
        typos = misspelt(name for name in self.task_vars if name.lower().startswith(self.JOB[:3]))
        if typos:
            raise LabError(*typos)
        check_libraries()
        # Ansible imports an action plugin in its main process, where all this would weigh on every later fork.
        from ..report import publish, text, words

        publication: publish.Publication = getattr(publish, self.JOB)(self.variables())
        changed = publication.write(dry_run=self._task.check_mode)
        analysis, page = publication.analysis, publication.folder / publish.PAGE
        ending = f"Check mode: {page} was not written." if self._task.check_mode else f"Report: {page}"
        self.say(f"\n{text.terminal_summary(analysis)}\n\n{ending}\n")
        gate = analysis.gate
        result = {
            "changed": changed,
            "path": str(page),
            "verdicts": dict(Counter(item.verdict for contest in analysis.contests for item in contest.comparisons)),
            "winner": analysis.decision and analysis.decision.ranking.winner,
            "gate_passed": gate.passed if gate else None,
        }
        if gate is None or gate.passed:
            return result
        failures = [
            words.one_line(f"{failure.subject}: {failure.detail}") for failure in gate.failures[:_FAILURES_SHOWN]
        ]
        return {**result, "failed": True, "msg": "\n".join([gate.headline, *failures, f"All of them are in {page}."])}
