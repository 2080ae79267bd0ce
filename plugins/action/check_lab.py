"""Say once what `validate` found on each host, and check what concerns the lab as a whole."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, ClassVar

from ansible import context

from ..plugin_utils.actions import validated
from ..plugin_utils.actions.base import LabAction
from ..plugin_utils.core.errors import LabError
from ..plugin_utils.core.variables import Variables
from ..plugin_utils.preflight import report_options
from ..plugin_utils.preflight.by_host import merged
from ..plugin_utils.preflight.no_servers import no_servers
from ..plugin_utils.preflight.tags import BENCHMARK, REPORT, STAGES, is_own_playbook
from ..plugin_utils.report.options import read_options


class ActionModule(LabAction):
    NAMES_HOST = False
    OPTIONS: ClassVar[dict[str, dict[str, Any]]] = {
        "stages": {"type": "list", "elements": "str", "choices": STAGES},
        "tags_only": {"type": "bool", "default": False},
    }

    def perform(self, options: dict[str, Any]) -> dict[str, Any]:
        tags, own_playbook = self.tags(options["stages"]), is_own_playbook(context.CLIARGS.get("args", ()))
        idle = tags.idle(own_playbook)
        problems, notes = (idle, []) if own_playbook else ([], idle)
        if tags.anything and not options["tags_only"]:
            found, remarks = self.findings(tags.chosen_stages)
            problems, notes = [*problems, *found], [*notes, *remarks]
        for note in notes:
            self.say(note, "yellow")
        if problems:
            raise LabError(*problems)
        return {}

    def findings(self, stages: list[str]) -> tuple[list[str], list[str]]:
        """The problems, and the notes."""
        if not self.group("lab_servers"):
            return [no_servers(self.task_vars.get("ansible_inventory_sources", []))], []
        lab = dict.fromkeys([*self.group("lab_servers"), *self.group("lab_clients")])
        answers = {host: answer for host in lab if (answer := self.host_variable(host, validated.VARIABLE))}
        servers = {host: it for host, it in answers.items() if host in self.group("lab_servers")}
        problems = merged({host: it.get("problems", ()) for host, it in answers.items()}, unnamed=max(2, len(servers)))
        notes = merged({host: it.get("notes", ()) for host, it in answers.items()}, unnamed=len(servers))
        if BENCHMARK not in stages or not servers or not all("points" in it for it in servers.values()):
            return problems, notes
        problems += next(iter(servers.values()))["folder_problems"]
        failing, passed_over = _against_plans(servers)
        if REPORT in stages and not any(it["extends"] or it["resumes"] for it in servers.values()):
            return [*problems, *failing], [*notes, *passed_over]
        return problems, [*notes, *failing, *passed_over]  # the report may be written with other options or points


def _against_plans(servers: Mapping[str, Any]) -> tuple[list[str], list[str]]:
    """The report is written with the variables of the first server."""
    plans = {host: points for host, it in servers.items() if (points := validated.unpacked(it)["points"])}
    if not plans:
        return [], []
    try:
        options = read_options("report", Variables(next(iter(servers.values()))["report"]))
    except LabError:  # it is among that server's problems
        return [], []
    return report_options.problems(options, plans), report_options.notes(options, plans)
