"""Take a host into a benchmark run, fit the plan to it, and let it go again."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar

from ..plugin_utils.actions.run import RunAction
from ..plugin_utils.contract.point import digest
from ..plugin_utils.core import forms
from ..plugin_utils.core.errors import LabError
from ..plugin_utils.core.readback import faults
from ..plugin_utils.lab import Inspection
from ..plugin_utils.record.host_file import host_file
from ..plugin_utils.run import extension
from ..plugin_utils.run.estimate import time_a_call
from ..plugin_utils.run.fitting import Fitter
from ..plugin_utils.run.participant import Participant
from ..plugin_utils.run.state import HostState, InForce, RunState

NOT_AS_DECLARED = "Run provision first. To measure the host as it is, set benchmark_allow_drift: true."


class ActionModule(RunAction):
    OPTIONS: ClassVar[dict[str, dict[str, Any]]] = {
        **RunAction.OPTIONS,
        "part": {"type": "str", "choices": ("join", "fit", "leave"), "required": True},
        "caught_up": {"type": "bool", "default": False},
    }

    def perform(self, options: dict[str, Any]) -> dict[str, Any]:
        if options["part"] == "join":
            return self.join(RunState(Path(options["run_state"])), options["caught_up"])
        return self.take_part(options, self.fit if options["part"] == "fit" else Participant.leave)

    def join(self, state: RunState, caught_up: bool) -> dict[str, Any]:
        """Refuse a host that is not as declared, and take the lease of one that is."""
        desired = self.desired()
        inspection = desired.plan(self.observe(desired, record=True))
        host, run = inspection.host, state.run()
        self.check_may_change(host, run.name)
        tools = inspection.plans["benchmark"]
        if (tools.packages or tools.actions) and not caught_up:
            return {"catch_up": True, "roles": [] if host.observed["variant"] else ["benchmark"]}  # none means all
        allowed = self.variables().need("benchmark_allow_drift", forms.boolean)
        found = faults(inspection.to_data(), ("drifted", "pending_reboot") if allowed else ())
        if found:
            raise LabError(*found, NOT_AS_DECLARED)
        record = host_file(host, inspection.settings, "server" if self.is_server() else "client")
        own = HostState(host, record, InForce(settings=inspection.settings))
        Participant(self, state, run, own).take_lease()
        state.keep(own)
        return {"catch_up": False}

    def fit(self, participant: Participant) -> None:
        """Plan every variant and check every point against the hardware, before anything runs."""
        own = participant.own
        declared, seen = self.selection(), {digest(self.request(self.desired())): own.host.observed}
        if not declared.points:
            own.selection = declared
            return
        own.call_seconds = time_a_call(lambda: self.observe(self.desired()), declared.points)

        def inspect(variant: Mapping[str, Any]) -> Inspection:
            desired = self.desired(variant)
            request = self.request(desired)
            if digest(request) not in seen:
                seen[digest(request)] = self.call("observe", **request)["observed"]
            return desired.plan(self.located(seen[digest(request)]))

        fitter = Fitter(inspect, participant.context)
        own.selection, own.governed = fitter.fit(declared), fitter.governed
        own.varied_files = fitter.service_files()
        for note in fitter.notes(own.selection):
            participant.say(note)
        participant.measure_idle_power()
        if participant.run.extends:
            for note in extension.corrections(participant.run.folder, self.host, own.selection.points, fitter.context):
                participant.say(note, "yellow")
