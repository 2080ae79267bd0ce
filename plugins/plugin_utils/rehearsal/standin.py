"""A portrait in the place of a host: it is observed and planned as the host would be."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from ...module_utils.observation import Observation
from ..contract.point import digest
from ..core.plan import Plan
from ..lab import DesiredHost, Inspection, locate
from ..portrait.reading import Portrait
from ..supply.packages import Supply
from . import provisioned


@dataclass
class StandIn:
    """`desired` resolves the host's variables under a variant. `address_names` are its own and its clients'."""

    name: str
    portrait: Portrait
    desired: Callable[[Mapping[str, Any]], DesiredHost]
    address_names: Mapping[str, str]
    supply: Supply
    _inspections: dict[str, Inspection] = field(default_factory=dict)

    @cached_property
    def declared(self) -> DesiredHost:
        return self.desired({})

    @cached_property
    def first_plan(self) -> Inspection:
        """What `provision` would find to do."""
        return self._plan(self.declared).supplied(self.supply, correct=True)

    def inspect(self, variant: Mapping[str, Any]) -> Inspection:
        """The host as a run would find it: provisioned, and switched to the variant."""
        if digest(variant) not in self._inspections:
            self._inspections[digest(variant)] = self._provisioned(variant)
        return self._inspections[digest(variant)]

    def _provisioned(self, variant: Mapping[str, Any]) -> Inspection:
        if not variant:
            return self.first_plan
        varied = self.desired(variant)
        inspection = self._plan(varied)
        refusals = provisioned.rebuild_refusals(self.declared, self.first_plan.host, varied)
        return replace(inspection, plans={**inspection.plans, "lab": Plan[Any](refusals)})

    def _plan(self, desired: DesiredHost) -> Inspection:
        host = locate(self.name, self._observe(desired), self.address_names)
        return desired.plan(host, applied=provisioned.applied)

    def _observe(self, desired: DesiredHost) -> Observation:
        request = desired.request(self.address_names.values())
        request["packages"] = sorted({*request["packages"], *self.supply.pins.versions})
        return self.portrait.observe(request, self.address_names.get(self.name))
