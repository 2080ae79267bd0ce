"""What the report and compare actions share."""

from __future__ import annotations

from collections import Counter
from typing import Any, ClassVar

from ..core.messages import message
from ..core.roledata import check_libraries
from . import validated
from .base import LabAction

_FAILURES_SHOWN = 20


class PublishingAction(LabAction):
    """`JOB` is both the role whose variables are read and the function in publish.py."""

    JOB: ClassVar[str]
    NAMES_HOST = False

    def perform(self, options: dict[str, Any]) -> dict[str, Any]:
        self.check_spelling(self.JOB[:3])
        for note in [] if validated.VARIABLE in self.task_vars else self.unread_variables(f"{self.JOB}_"):
            self.say(note, "yellow")
        check_libraries()
        # Ansible imports an action plugin in its main process, where all this would weigh on every later fork.
        from ..report import publish, text, words

        variables = publish.with_latest_run(self.variables()) if options.get("latest") else self.variables()
        publication: publish.Publication = getattr(publish, self.JOB)(variables)
        changed = publication.write(dry_run=self._task.check_mode)
        analysis, page = publication.analysis, publication.folder / publish.PAGE
        ending = f"Check mode: {page} was not written." if self._task.check_mode else f"Report: {page}"
        whole, brief = text.terminal_summary(analysis), text.terminal_summary(analysis, brief=True)
        self.say(message(f"\n{whole}\n\n{ending}\n", f"{brief}\n\n{ending}", closing=True))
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
