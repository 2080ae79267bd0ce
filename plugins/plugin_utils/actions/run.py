"""The base of the actions that work for one host of a run."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, ClassVar

from ...module_utils.observation import Observation
from ..core.host import Host
from ..run import evidence
from ..run.participant import Participant, ReadBack, take_part
from ..run.state import RunState
from .host import HostAction


class RunAction(HostAction):
    """The run's `Channel` to this host."""

    OPTIONS: ClassVar[dict[str, dict[str, Any]]] = {"run_state": {"type": "str", "required": True, "aliases": ["desk"]}}
    _supports_check_mode = False

    def take_part(
        self, options: dict[str, Any], work: Callable[[Participant], dict[str, Any] | None]
    ) -> dict[str, Any]:
        return take_part(self, RunState(Path(options["run_state"])), work)

    def instruments(self) -> evidence.InstrumentChoice:
        return evidence.read_settings(self.variables())

    def read_back(self, variant: Mapping[str, Any]) -> ReadBack:
        desired = self.desired(variant)

        def inspect(observed: Observation) -> tuple[Host, list[dict[str, Any]]]:
            inspection = desired.plan(self.located(observed))
            return inspection.host, inspection.settings

        return ReadBack(self.request(desired), inspect)
