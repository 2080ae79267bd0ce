"""Tunables of the processors."""

from __future__ import annotations

from .base import KernelFile, KernelManagedError, Machine, Rank, Tunable
from .model import Limits

CPU = "/sys/devices/system/cpu"


class Smt(KernelFile):
    def __init__(self, name: str) -> None:
        super().__init__(name, f"{CPU}/smt/control", Rank.TOPOLOGY)

    def read(self, machine: Machine, target: str) -> str | None:
        value = super().read(machine, target)
        return {"notsupported": None, "notimplemented": None, "forceoff": "off"}.get(value or "", value)

    def limits(self, machine: Machine, target: str) -> Limits:
        return {"fixed": machine.probe.read(self.path) == "forceoff"}


class Governor(KernelFile):
    def limits(self, machine: Machine, target: str) -> Limits:
        return {"choices": (machine.probe.read(f"{CPU}/cpufreq/{target}/scaling_available_governors") or "").split()}


class EnergyPreference(KernelFile):
    def context(self, machine: Machine, target: str) -> str:
        return machine.probe.read(f"{CPU}/cpufreq/{target}/scaling_governor") or ""


class Boost(Tunable):
    """`on` or `off`. intel_pstate has a switch of its own, the other way round."""

    SWITCHES = ((f"{CPU}/intel_pstate/no_turbo", ("on", "off")), (f"{CPU}/cpufreq/boost", ("off", "on")))

    def read(self, machine: Machine, target: str) -> str | None:
        states = ((machine.probe.number(path), words) for path, words in self.SWITCHES)
        return next((words[state] for state, words in states if state is not None), None)

    def write(self, machine: Machine, target: str, value: str) -> None:
        path, words = next(switch for switch in self.SWITCHES if machine.probe.exists(switch[0]))
        try:
            machine.write(path, str(words.index(value)))
        except PermissionError as error:
            raise KernelManagedError("the firmware has switched boost off") from error


class IdleStates(Tunable):
    """For each CPU, `on` or `off` for each of its idle states, the shallowest first."""

    def targets(self, machine: Machine) -> list[str]:
        found = [path.split("/")[-3] for path in machine.probe.glob(f"{CPU}/cpu*/cpuidle/state0")]
        return [cpu for cpu in found if machine.probe.read(f"{CPU}/{cpu}/online") != "0"]

    def read(self, machine: Machine, target: str) -> str | None:
        disabled = [machine.probe.number(f"{state}/disable") for state in self._states(machine, target)]
        return " ".join("off" if it else "on" for it in disabled) or None

    def write(self, machine: Machine, target: str, value: str) -> None:
        for state, word in zip(self._states(machine, target), value.split()):
            machine.write(f"{state}/disable", "1" if word == "off" else "0")

    def limits(self, machine: Machine, target: str) -> Limits:
        return {"latencies": [machine.probe.number(f"{it}/latency") or 0 for it in self._states(machine, target)]}

    def _states(self, machine: Machine, target: str) -> list[str]:
        return machine.probe.glob(f"{CPU}/{target}/cpuidle/state[0-9]")
