"""Check one host's variables without contacting it."""

from __future__ import annotations

import json
from collections.abc import Callable
from dataclasses import asdict
from typing import Any, ClassVar

from ..plugin_utils.actions.host import HostAction
from ..plugin_utils.actions.validated import points_as_text
from ..plugin_utils.benchmark.expansion import Selection
from ..plugin_utils.benchmark.weights import check_weights
from ..plugin_utils.core import forms, members
from ..plugin_utils.core.errors import LabError, each
from ..plugin_utils.core.fields import Fields
from ..plugin_utils.core.mistakes import check_fully
from ..plugin_utils.core.roledata import check_libraries
from ..plugin_utils.lock.accepted import read_accepted
from ..plugin_utils.lock.file import lock_path
from ..plugin_utils.preflight import folders, notes
from ..plugin_utils.preflight.no_servers import no_servers
from ..plugin_utils.preflight.tags import BENCHMARK, REPORT, STAGES
from ..plugin_utils.report.options import read_options
from ..plugin_utils.run import evidence
from ..plugin_utils.run.forecast import RunLimits
from ..plugin_utils.run.options import RunOptions


class ActionModule(HostAction):
    OPTIONS: ClassVar[dict[str, dict[str, Any]]] = {
        "undoing": {"type": "bool", "default": False},
        "stages": {"type": "list", "elements": "str", "choices": STAGES},
        "defer": {"type": "bool", "default": False},
    }

    def perform(self, options: dict[str, Any]) -> dict[str, Any]:
        if not self.tags(options["stages"]).anything:
            return {"skipped": True, "msg": "No tag selects anything here."}
        if not (self.group("lab_servers") or options["defer"]):
            return {"failed": True, "msg": no_servers(self.task_vars.get("ansible_inventory_sources", []))}
        if self.host not in self.group("lab_servers") + self.group("lab_clients"):
            return {"skipped": True, "msg": "This host is not in the lab."}
        stages = self.tags(options["stages"]).chosen_stages
        checked = check_fully(lambda: self.check(options["undoing"], stages))
        if checked.problems and not options["defer"]:
            raise LabError(*checked.problems)
        # What is left of a plan with mistakes says nothing of the report's options.
        whole = not any(it.startswith(("benchmark_", "storage_")) for it in checked.left_out)
        return {**(checked.value if checked.value and whole else {}), "problems": checked.problems, "stages": stages}

    def check(self, undoing: bool, stages: list[str]) -> dict[str, Any]:
        variables = self.variables()
        inventories = self.task_vars.get("ansible_inventory_sources", [])
        checks: list[Callable[[], object]] = [
            self.check_spelling,
            self.check_not_control_node,
            lambda: self.desired(undoing=undoing),
            (lambda: Selection(skips_unfit=False)) if undoing else self.selection,
            check_libraries,
            lambda: RunOptions.read(variables, inventories).check_stored_run(variables),
            lambda: RunLimits.read(variables),
            lambda: evidence.read_settings(variables),
            lambda: read_options("report", variables),
            lambda: read_accepted(variables),
        ]
        if self.is_server() and not undoing:
            checks.append(lambda: check_weights(variables, self.cases_of_servers))
        if stages and (lock := lock_path(variables)) and lock.is_file():
            checks.append(self.supply)
        selection = next(it for it in each(checks, lambda check: check()) if isinstance(it, Selection))
        run = RunOptions.read(variables, inventories)
        unfit = folders.run_problems(run) if BENCHMARK in stages and selection.points else []
        unfit += folders.report_problems(variables, run) if REPORT in stages and selection.points else []
        return {
            "points": points_as_text(selection.points),
            "left_out": json.dumps(selection.skipped),
            "clients": self.clients(),
            "limits": asdict(RunLimits.read(variables)),
            "resumes": bool(variables.get("benchmark_resume", str)),
            "extends": str(run.extend or ""),
            "skips_unfit": selection.skips_unfit or any(point.optional for point in selection.points),
            "report": {name: variables.data[name] for name in variables.declared("report")},
            "folder_problems": unfit,
            "notes": [] if undoing else self.notes(selection, bool(stages)),
        }

    def notes(self, selection: Selection, building: bool) -> list[str]:
        found, variables = [*self.unread_variables(), *notes.exposed(self.secrets)], self.variables()
        if self.is_server():
            found += [*notes.overruled(variables, selection), *(notes.absent_files(variables) if building else ())]
        return found

    def cases_of_servers(self) -> list[Fields]:
        """A lab's weights may name a case that only some of its servers have."""
        others = (self.host_variable(it, "benchmark_cases") for it in self.group("lab_servers") if it != self.host)
        return [self.variables().child("benchmark_cases"), *(Fields(it, "benchmark_cases") for it in others if it)]

    def check_not_control_node(self) -> None:
        allowed = self.variables().need("lab_allow_control_node", forms.boolean)
        if members.looks_like_control_node(self.host, self.task_vars) and not allowed:
            raise LabError(members.CONTROL_NODE)
