"""Take a host into a benchmark run, fit the plan to it, and let it go again."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, ClassVar

from ..plugin_utils.actions.run import RunAction
from ..plugin_utils.benchmark import catalogue
from ..plugin_utils.benchmark.expansion import Selection
from ..plugin_utils.contract.point import Point, digest
from ..plugin_utils.core import forms, roledata
from ..plugin_utils.core.errors import DoesNotFit, LabError, each
from ..plugin_utils.core.readback import faults
from ..plugin_utils.lab import Inspection
from ..plugin_utils.record.host_file import host_file
from ..plugin_utils.run import variants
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
        self._observations = {digest(self.request(self.desired())): own.host.observed}
        self._inspections: dict[str, Inspection] = {}
        declared = self.selection()
        fitted = Selection(declared.skips_unfit, skipped=declared.skipped)

        def admit(point: Point) -> None:
            try:
                context = participant.context(point, self._under(point.variant, own).host)
                fitted.points += catalogue.suite(point.suite).fit(context)
            except DoesNotFit as error:
                fitted.leave_out(point, error)

        each(declared.points, admit)
        own.selection = fitted

    def _under(self, variant: Mapping[str, Any], own: HostState) -> Inspection:
        """The host as it would be under a variant, which must be one that can take effect."""
        inspection = self._inspect(variant)
        if not variant:
            return inspection
        refusals = inspection.to_data()["refusals"]
        if refusals:
            raise DoesNotFit(*refusals)
        governs = {key: variants.governed(inspection.settings, self._without(variant, key)) for key in variant}
        problem, _gaps = variants.effect(inspection.settings, governs)
        if problem:
            raise DoesNotFit(problem)
        own.governed[digest(variant)] = governs
        return inspection

    def _without(self, variant: Mapping[str, Any], key: str) -> list[dict[str, Any]]:
        """The settings with one variable at its default or, where it needs a value, as the inventory has it.

        Where the rest of the variant cannot do without it, as ext4's mount options, they are those of no variant.
        """
        rest = {name: value for name, value in variant.items() if name != key}
        for other in ({**rest, key: roledata.defaults().get(key)}, rest):
            with suppress(LabError):
                return self._inspect(other).settings
        return self._inspect({}).settings

    def _inspect(self, variant: Mapping[str, Any]) -> Inspection:
        if digest(variant) not in self._inspections:
            desired = self.desired(variant)
            request = self.request(desired)
            if digest(request) not in self._observations:
                self._observations[digest(request)] = self.call("observe", **request)["observed"]
            self._inspections[digest(variant)] = desired.plan(self.located(self._observations[digest(request)]))
        return self._inspections[digest(variant)]
