"""Where the pipeline's slots went: the first level of the top-down method, as perf works it out."""

from __future__ import annotations

import re
from collections import defaultdict

from ...module_utils.instruments.model import PerfRecord
from ...module_utils.instruments.perf import TOPDOWN
from ..contract.suite import Metric

SHARES = ("retiring", "bad_speculation", "frontend_bound", "backend_bound")
SIBLING = "smt_contention"  # AMD's fifth
# Intel's names start with tma_ since perf 6.1. AmpereOne has two of its own.
ALIASES = {"retired_fraction": "retiring", "slots_lost_misspeculation_fraction": "bad_speculation"}
SLACK = 0.1
_FIGURE = re.compile(r";(\d+(?:\.\d+)?); *([^;\n]*?) *(?:tma_)?(\w+)$", re.MULTILINE)


def metrics(record: PerfRecord) -> dict[str, Metric]:
    if TOPDOWN not in record["events"]:
        return {}
    found = _figures(record["output"])
    if reason := record["refused"].get(TOPDOWN) or record["reason"] or _flaw(found):
        return {f"topdown_{name}": _metric(name, None, reason) for name in SHARES}
    return {f"topdown_{name}": _metric(name, found[name][0]) for name in (*SHARES, SIBLING) if name in found}


def _figures(output: str) -> dict[str, list[float]]:
    """A line ends with a metric's value, then its unit and name."""
    found = defaultdict(list)
    for value, unit, name in _FIGURE.findall(output):
        if (share := ALIASES.get(name, name.lower())) in (*SHARES, SIBLING):
            found[share].append(float(value) / (100 if re.match("%|percent", unit) else 1))
    return found


def _flaw(found: dict[str, list[float]]) -> str | None:
    if missing := [name for name in SHARES if name not in found]:
        return f"perf gave no figure for {', '.join(missing)}"
    if any(len(values) > 1 for values in found.values()):
        return "the measured CPUs are of two kinds, and each has shares of its own. They are in perf.txt"
    total = sum(values[0] for values in found.values())
    return f"perf's shares add up to {total:.0%}" if abs(total - 1) > SLACK else None


def _metric(name: str, value: float | None, reason: str | None = None) -> Metric:
    return Metric(value, "1", "higher" if name == "retiring" else "lower", reason)
