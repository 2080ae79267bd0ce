"""Make a sample's record, and the files of its raw output."""

from __future__ import annotations

import json
import math
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from datetime import datetime, timezone
from typing import Any

from ...module_utils.measure.model import Answer
from ..benchmark import catalogue
from ..checks import timing
from ..contract.point import Point, assignments
from ..contract.suite import Check, Metric, Raw, SampleContext, Workload
from ..core.display import cell
from ..core.errors import LabError
from . import evidence, jobs, own_files
from .folder import FORMAT, file_name
from .schedule import PROFILE

Answers = Mapping[str, Answer]
QUOTING = ("reason", "resolved", "work", "commands", "details")  # the fields that may quote an option


def timestamp(moment: float) -> str:
    return datetime.fromtimestamp(moment, timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")


def heading(host: str, point: Point, repeat: int, pilot: bool = False) -> dict[str, Any]:
    turn = "profile" if repeat == PROFILE else f"{'pilot-' * pilot}{repeat}"
    return {
        "format": FORMAT,
        "id": f"{file_name(host)}/{point.suite}-{point.case}-{point.key}-{turn}",
        "host": host,
        "suite": point.suite,
        "case": point.case,
        "params": point.params,
        "variant": point.variant,
        "repeat": repeat,
        "load_params": list(catalogue.suite(point.suite).LOAD_PARAMS),
    }


def failed(reason: str) -> dict[str, Any]:
    return {"status": "failed", "reason": reason, "primary": None, "metrics": {}}


def measured(context: SampleContext, workload: Workload, answers: Answers, checks: Sequence[Check]) -> dict[str, Any]:
    """Parse and check what the hosts answered. `checks` are those that do not depend on the tool."""
    raw = jobs.gathered(context.server.name, answers)
    setup = {
        "resolved": {**context.options, **workload.resolved},
        "work": {
            **workload.work,
            **_own_case(context.point),
            "files": own_files.summary(context),
            "load": "local" if context.local else "remote",
            "method": catalogue.suite(context.point.suite).method(context),
        },
        "cores": evidence.working_cores(context, workload),
        "clients": [] if context.local else [loader.name for loader in context.loaders],
        "commands": [
            {"host": host, "argv": it["argv"]} for host, load in raw.loads.items() for it in load["commands"].values()
        ],
    }
    reason = jobs.failure(answers)
    try:
        return {**(failed(reason) if reason else _judged(context, workload, raw, checks)), **setup}
    except LabError as error:
        return {**failed(" ".join(error.problems)), **setup}
    except (ValueError, LookupError, TypeError, ArithmeticError) as error:
        return {**failed(f"The tool's output could not be read ({error!r}). It is kept under raw/."), **setup}


def _own_case(point: Point) -> dict[str, str]:
    """Two inventories may give one name to different cases, and those must not be compared."""
    in_force = {name: it for name, it in sorted(point.case_params.items()) if name not in point.params}
    return {"case": assignments(in_force)} if in_force else {}


def _fault(check: Check) -> str:
    observed, limit = (assignments(it) if isinstance(it, dict) else cell(it) for it in (check.observed, check.limit))
    return f"{check.name}: {observed} (limit: {limit}). {check.advice}"


def _judged(context: SampleContext, workload: Workload, raw: Raw, general: Sequence[Check]) -> dict[str, Any]:
    outcome = catalogue.suite(context.point.suite).parse(context, workload, raw)
    beside = evidence.assess(context, workload, raw, outcome)
    checks = [*outcome.checks, *beside.checks, *timing.checks(context, workload, raw), *general]
    status = next((worst for worst in ("invalid", "suspect") if any(it.status == worst for it in checks)), "valid")
    faults = [_fault(it) for it in checks if it.status == status]
    return {
        "status": status,
        "reason": " ".join(faults) or None,
        "primary": outcome.primary,
        "metrics": {name: _metric(metric) for name, metric in {**outcome.metrics, **beside.metrics}.items()},
        "operations": outcome.operations,
        "seconds": raw.windows[context.server.name]["seconds"],
        "checks": [asdict(check) for check in checks],
        "limit": beside.limit,
        "counters": beside.counters,
        "series": outcome.series,
        "telemetry": beside.telemetry,
        "tool": outcome.tool,
        "details": outcome.details,
        **({"power_sources": beside.power_sources} if beside.power_sources else {}),
    }


def profile_record(sample: Mapping[str, Any], answers: Answers) -> dict[str, Any]:
    """What a profile's line says of its stacks."""
    stacks = answers.get(sample["host"], Answer()).get("window", {}).get("stacks")
    if not stacks or not stacks["output"]:
        return {"event": None, "stacks": None, "reason": stacks["reason"] if stacks else sample["reason"]}
    path = f"raw/{sample['id']}/{file_name(sample['host'])}/stacks.txt"
    return {"event": stacks["event"], "stacks": path, "reason": None}


def _metric(metric: Metric) -> dict[str, Any]:
    return {key: value for key, value in asdict(metric).items() if key != "reason" or value}


def finite(data: Any) -> Any:
    """JSON has no NaN and no infinity; they are unknowns."""
    if isinstance(data, Mapping):
        return {key: finite(value) for key, value in data.items()}
    if isinstance(data, (list, tuple)):
        return [finite(value) for value in data]
    return None if isinstance(data, float) and not math.isfinite(data) else data


def raw_files(sample_id: str, workload: Workload | None, answers: Answers) -> dict[str, str]:
    """Each text as a file of its own, and all else that a host answered as its `record.json`."""
    files = {}
    for host, answer in answers.items():
        record = json.loads(json.dumps(answer))
        load = record.get("load", {})
        texts = {**(workload.loads[host].files if workload and load else {}), **load.pop("files", {})}
        for name, command in load.get("commands", {}).items():
            texts[f"{name}.command"] = shlex.join(command["argv"]) + "\n"
            texts.update({f"{name}.{stream}": command.pop(stream) for stream in ("stdout", "stderr")})
        for name, instrument in record.get("window", {}).items():
            if isinstance(instrument, dict) and "output" in instrument:
                texts[f"{name}.txt"] = instrument.pop("output")
        texts["record.json"] = json.dumps(record) + "\n"
        files.update({f"raw/{sample_id}/{file_name(host)}/{file_name(name)}": it for name, it in texts.items() if it})
    return files
