"""The base of actions that hold one host against its desired state."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import Any

from ...module_utils.observation import Observation, ObservationRequest
from ...module_utils.system.lease import held_message
from ...module_utils.system.observe import machine_identity
from ...module_utils.system.probe import Probe
from ..benchmark import catalogue
from ..benchmark.desired import load_of
from ..benchmark.expansion import Selection, expand
from ..contract.point import Point
from ..core import forms, members
from ..core.errors import LabError
from ..core.holder import stands_against
from ..core.host import Host
from ..lab import DesiredHost, check_supported, declared_supply, locate
from ..supply.packages import Supply
from . import validated
from .base import LabAction

catalogue.preload()


class HostAction(LabAction):
    def clients(self) -> list[str]:
        return members.clients_of(self.host, self.variables(), self.group("lab_clients")) if self.is_server() else []

    def desired(
        self, variant: Mapping[str, Any] | None = None, needs: Collection[str] = (), undoing: bool = False
    ) -> DesiredHost:
        return DesiredHost.resolve(
            self.variables(variant),
            needs,
            server=self.is_server(),
            driven=bool(self.clients()),
            **load_of(self._points_driven()),
            under_variant=bool(variant),
            undoing=undoing,
        )

    def selection(self) -> Selection:
        """The points of this host's benchmark plan, before they are fitted to its hardware."""
        if not self.is_server():
            return Selection(skips_unfit=False)
        return expand(self.variables(), lambda variant: self.desired(variant).lab)

    def validated(self) -> dict[str, dict[str, Any]]:
        """What the `validate` action found for each server of this playbook."""
        answers = {server: self.host_variable(server, validated.VARIABLE) for server in self.group("lab_servers")}
        return {
            server: validated.unpacked(answer) for server, answer in answers.items() if answer and "points" in answer
        }

    def request(self, desired: DesiredHost, record: bool = False) -> ObservationRequest:
        return desired.request(self.address_names().values(), record)

    def observe(self, desired: DesiredHost, record: bool = False) -> Host:
        return self.located(self.call("observe", **self.request(desired, record))["observed"])

    def located(self, observed: Observation) -> Host:
        return locate(self.host, observed, self.address_names())

    def supply(self) -> Supply:
        return declared_supply(self.variables(), self.is_server())

    def check_may_change(self, host: Host, run: str | None) -> None:
        system, lease, variables = host.system, host.observed["lease"], self.variables()
        allowed = variables.need("lab_allow_control_node", forms.boolean)
        if system["identity"] == machine_identity(Probe()) and not allowed:
            raise LabError(members.CONTROL_NODE)
        check_supported(host)
        if not system["root"]:
            raise LabError("The roles need root. Set become: true on the play.")
        if lease and stands_against(lease, run, variables.get("lab_break_lease", forms.text)):
            raise LabError(held_message(lease))

    def address_names(self) -> dict[str, str]:
        """The name or address of this server and of each of its clients; none without clients."""
        names = {client: members.lab_address(client, self.host_variable) for client in self.clients()}
        own = self.variables().get("lab_address", forms.text) or members.lab_address(self.host, self.host_variable)
        return {self.host: own, **names} if names else {}

    def _points_driven(self) -> list[Point]:
        if self.host not in self.group("lab_clients"):
            return []
        driven = (answer for answer in self.validated().values() if self.host in answer["clients"])
        return [point for answer in driven for point in answer["points"] if point.remote]
