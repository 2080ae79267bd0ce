"""Plan the block queues of the drives beneath each pool."""

from __future__ import annotations

from collections.abc import Mapping

from ..core.host import Pool
from ..core.plan import Setting
from ..tunables.planner import NO_READING, WantedValue, shown
from .declared import Choice
from .queue_forms import SUCCESSORS, scheduler_tunables
from .system import KernelPlanner

SCHEDULER = "queue.scheduler"
POLL = "queue.io_poll"
PREDECESSORS = {new: old for old, new in SUCCESSORS.items()}


def is_queue(name: str) -> bool:
    return name.startswith(("queue.", "iosched."))


def setting_name(pool: str, name: str) -> str:
    return f"queue.{pool}.{name.partition('.')[2]}"


def plan_pool(planner: KernelPlanner, pool: Pool, choices: Mapping[str, Choice]) -> str | None:
    """Give the scheduler that needs `elevator=` to persist, if one does."""
    drives = _identities(planner, [drive.name for drive in pool.drives])
    usable = {}
    for name, choice in choices.items():
        setting = setting_name(pool.name, name)
        if not drives:
            planner.unsupported(setting, shown(choice.value), pool.problem or "no drive was found beneath the pool")
        elif pool.layout == "directory" and not choice.typed:
            planner.unsupported(setting, shown(choice.value), "a profile leaves a directory pool's shared drive alone")
        else:
            usable[name] = choice

    schedulers = {it: str(reading["value"]) for it, reading in planner.targets(SCHEDULER).items() if it in drives}
    coming = _plan_scheduler(planner, pool, usable.pop(SCHEDULER), drives) if SCHEDULER in usable else {}
    switching = any(schedulers[drive] != name for drive, name in coming.items())
    offered = [scheduler_tunables().get(name, []) for name in (schedulers | coming).values()]
    for name, choice in usable.items():
        setting, family = setting_name(pool.name, name), name.partition(".")
        if family[0] == "iosched" and not (offered and all(family[2] in names for names in offered)):
            planner.unsupported(setting, shown(choice.value), "the pool's scheduler has no such tunable")
            continue
        targets = _with_stack(planner, drives) if name == "queue.read_ahead_kb" else drives
        soon = switching and family[0] == "iosched"
        values = dict.fromkeys(targets, choice.value)
        planner.want(WantedValue(setting, shown(choice.value), name, values, choice.typed, soon=soon))
    legacy = [name for drive, name in coming.items() if "noop" in _menu(planner, drive)]
    return legacy[0] if legacy else None


def polling(planner: KernelPlanner, pool: Pool, booted: bool) -> list[Setting]:
    """Whether the pool's NVMe drives got the poll queues that the boot argument asks for."""
    drives = _identities(planner, [drive.name for drive in pool.drives if drive.name.startswith("nvme")])
    name, readings = setting_name(pool.name, POLL), planner.targets(POLL)
    without = [planner.seen["drives"][it]["name"] for it in drives if readings.get(it, NO_READING)["value"] != "1"]
    if not without:
        return [Setting(name, 1, 1, "applied")] if drives else []
    if not booted:
        return [Setting(name, 1, 0, "pending_reboot", "poll queues are made at boot")]
    return [Setting(name, 1, 0, "unsupported", f"the driver made no poll queue for {', '.join(without)}")]


def _plan_scheduler(planner: KernelPlanner, pool: Pool, choice: Choice, drives: list[str]) -> dict[str, str]:
    """Give the scheduler that each drive will have, under the name that its queue knows."""
    setting, readings = setting_name(pool.name, SCHEDULER), planner.targets(SCHEDULER)
    values = {}
    for drive in drives:
        legacy = "noop" in _menu(planner, drive)
        values[drive] = PREDECESSORS.get(choice.value, choice.value) if legacy else choice.value
        menu = list(dict.fromkeys([*_menu(planner, drive), *([] if legacy else planner.seen["loadable_schedulers"])]))
        if drive in readings and values[drive] not in menu:
            reason = f"for {readings[drive]['label']} this kernel offers only {', '.join(sorted(menu))}"
            planner.does_not_fit(setting, choice.value, choice.typed, reason, readings[drive]["value"])
            return {}
    planner.want(WantedValue(setting, choice.value, SCHEDULER, values, choice.typed))
    return {drive: name for drive, name in values.items() if drive in readings}


def _menu(planner: KernelPlanner, drive: str) -> list[str]:
    return planner.targets(SCHEDULER).get(drive, NO_READING).get("menu", [])


def _identities(planner: KernelPlanner, names: list[str]) -> list[str]:
    return sorted(identity for identity, drive in planner.seen["drives"].items() if drive["name"] in names)


def _with_stack(planner: KernelPlanner, drives: list[str]) -> list[str]:
    above = [name for drive in drives for name in planner.seen["drives"][drive]["above"]]
    return [*drives, *_identities(planner, above)]
