"""Whether a host is in its declared state."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from .display import cell, some, table
from .messages import Message, message
from .vault import hidden

WIDEST_VALUE = 40
BECAUSE = ", likely because "  # in a setting's reason, before the evidence of who changed it


def faults(plan: Mapping[str, Any], tolerate: Collection[str] = ()) -> list[str]:
    """Say what keeps the result of `plan` from being the declared state."""
    found = [
        f"{it['role']} {it['name']} is {it['status']}: wanted {cell(it['wanted'])}, observed {cell(it['observed'])}"
        f"{''.join((it.get('reason') or '').partition(BECAUSE)[1:])}."
        for it in plan["settings"]
        if it["status"] in ("drifted", "pending_reboot") and it["status"] not in tolerate
    ]
    if "drifted" in tolerate:
        return found
    return [*plan["refusals"], *found] or [
        f"Still to do: {action}." for action in plan["pending"] if action not in plan.get("updates", ())
    ]


def settings_table(settings: Iterable[Mapping[str, Any]]) -> str:
    """The settings that are not applied; empty when all are."""
    rows = [
        (it["role"], it["name"], _short(it["wanted"]), _short(it["observed"]), it["status"], it["reason"])
        for it in settings
        if it["status"] != "applied"
    ]
    return table(("role", "setting", "wanted", "observed", "status", "reason"), rows) if rows else ""


def _short(value: Any) -> str:
    text = cell(hidden(value))  # before it is cut
    return text if len(text) <= WIDEST_VALUE else text[: WIDEST_VALUE - 1] + "…"


def summary(settings: Collection[Mapping[str, Any]]) -> tuple[dict[str, int], Message]:
    """How many settings have each status, and that in words above the table of those that are not applied.

    In brief, the table leaves out what the host cannot have or manages itself, which the tally counts.
    """
    statuses = Counter(setting["status"] for setting in settings)
    tally = "settings read back: " + ", ".join(f"{count} {status}" for status, count in statuses.most_common())
    lacking = [it["name"] for it in settings if it["status"] == "unsupported"]
    named = f". Unsupported: {some(lacking)}" if lacking else ""
    unsettled = settings_table(it for it in settings if it["status"] in ("drifted", "pending_reboot"))
    whole, brief = f"{tally}\n{settings_table(settings)}".rstrip(), f"{tally}{named}\n{unsettled}".rstrip()
    return dict(statuses), message(whole, brief)
