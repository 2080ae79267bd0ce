"""Check one host's variables without contacting it."""

from __future__ import annotations

import json
from collections.abc import Callable
from dataclasses import asdict
from typing import Any, ClassVar

from ..plugin_utils.actions.host import HostAction
from ..plugin_utils.benchmark.expansion import Selection
from ..plugin_utils.benchmark.weights import check_weights
from ..plugin_utils.core import forms, members
from ..plugin_utils.core.errors import LabError, each
from ..plugin_utils.core.fields import Fields
from ..plugin_utils.core.roledata import check_libraries
from ..plugin_utils.report.options import read_options
from ..plugin_utils.run import evidence
from ..plugin_utils.run.forecast import RunLimits
from ..plugin_utils.run.options import RunOptions

NO_SERVERS = (
    "The inventory has no host in the group lab_servers. Start the demo lab with `make lab`, "
    "or copy inventories/examples/server-and-client and pass your copy with -i."
)


def _as_shown(data: Any) -> Any:
    """A parameter may keep a secret behind its text, and Ansible's variables take only the text."""
    return json.loads(json.dumps(data))


class ActionModule(HostAction):
    OPTIONS: ClassVar[dict[str, dict[str, Any]]] = {"undoing": {"type": "bool", "default": False}}

    def perform(self, options: dict[str, Any]) -> dict[str, Any]:
        if not self.group("lab_servers"):
            return {"failed": True, "msg": NO_SERVERS}
        if self.host not in self.group("lab_servers") + self.group("lab_clients"):
            return {"skipped": True, "msg": "This host is not in the lab."}
        variables = self.variables()
        inventories = self.task_vars.get("ansible_inventory_sources", [])
        checks: list[Callable[[], object]] = [
            self.check_spelling,
            self.check_not_control_node,
            lambda: self.desired(undoing=options["undoing"]),
            (lambda: Selection(skips_unfit=False)) if options["undoing"] else self.selection,
            check_libraries,
            lambda: RunOptions.read(variables, inventories).check_stored_run(variables),
            lambda: RunLimits.read(variables),
            lambda: evidence.read_settings(variables),
            lambda: read_options("report", variables),
        ]
        if self.is_server() and not options["undoing"]:
            checks.append(lambda: check_weights(variables, self.cases_of_servers))
        selection = next(it for it in each(checks, lambda check: check()) if isinstance(it, Selection))
        points = _as_shown([asdict(point) for point in selection.points])
        run = {"limits": asdict(RunLimits.read(variables)), "resumes": bool(variables.get("benchmark_resume", str))}
        run["extends"] = str(RunOptions.read(variables, inventories).extend or "")
        run["skips_unfit"] = selection.skips_unfit or any(point.optional for point in selection.points)
        return {"points": points, "left_out": _as_shown(selection.skipped), "clients": self.clients(), **run}

    def cases_of_servers(self) -> list[Fields]:
        """A lab's weights may name a case that only some of its servers have."""
        others = (self.host_variable(it, "benchmark_cases") for it in self.group("lab_servers") if it != self.host)
        return [self.variables().child("benchmark_cases"), *(Fields(it, "benchmark_cases") for it in others if it)]

    def check_not_control_node(self) -> None:
        allowed = self.variables().need("lab_allow_control_node", forms.boolean)
        if members.looks_like_control_node(self.host, self.task_vars) and not allowed:
            raise LabError(members.CONTROL_NODE)
