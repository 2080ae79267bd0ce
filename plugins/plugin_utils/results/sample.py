"""Checks one decoded line of samples.jsonl and turns it into a Sample."""

from __future__ import annotations

import json
import shlex
from collections.abc import Mapping
from functools import lru_cache
from sys import intern
from typing import Any

from .harness import harness_limit
from .model import (
    FORMAT,
    SERVER_ENDINGS,
    STATUSES,
    USABLE,
    USUAL_LOAD_PARAMS,
    Record,
    Sample,
    StoredCommand,
    StoredMetric,
    StoredPeak,
    StoredPilot,
    StoredProfile,
    WorkloadKey,
    mapping,
    mappings,
    number,
    sequence,
)

_NAMES = ("host", "suite", "case", "status", "primary")
_REQUIRED = {
    "host": (str, "text"),
    "suite": (str, "text"),
    "case": (str, "text"),
    "params": (dict, "an object"),
    "variant": (dict, "an object"),
    "repeat": (int, "a whole number"),
    "status": (str, "text"),
    "primary": (str, "text"),
    "metrics": (dict, "an object"),
}


class Damage(ValueError):
    """A record that breaks the format. The reader adds the file and the line."""


def check_format(record: Any) -> Record:
    """Return the record if it is an object in a format that this release reads."""
    if not isinstance(record, dict):
        raise Damage(f"expected a JSON object, found {_shown(record)}")
    version = number(record.get("format"))
    if version is not None and version > FORMAT:
        raise Damage(
            f"format {version:g} is newer than this benchlab.poc reads (format {FORMAT}). Upgrade the collection"
        )
    if version != FORMAT:
        raise Damage(
            f'"format" must be {FORMAT}, found {_shown(record["format"]) if "format" in record else "no such field"}'
        )
    return record


def canonical(value: Any) -> Any:
    """One spelling for values that mean the same: 32, 32.0 and an INI inventory's "32"."""
    if isinstance(value, dict):
        return {name: canonical(item) for name, item in value.items()}
    if isinstance(value, list):
        return [canonical(item) for item in value]
    if isinstance(value, str):
        for kind in (int, float):
            try:
                if str(kind(value)) == value and number(kind(value)) is not None:
                    return canonical(kind(value))
            except ValueError:
                continue
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return value


def identity(value: Any) -> str:
    """Text that is equal for two values exactly when they mean the same."""
    return json.dumps(canonical(value), sort_keys=True, default=str)


def includes(settings: Mapping[str, Any], wanted: Mapping[str, Any]) -> bool:
    """Whether `settings` has every value in `wanted`."""
    return all(name in settings and identity(settings[name]) == identity(value) for name, value in wanted.items())


class SampleParser:
    """Parses the samples of one run. What repeats from sample to sample is kept in memory once."""

    def __init__(self) -> None:
        self._workloads: dict[str, WorkloadKey] = {}
        self._mappings: dict[str, Record] = {}

    def parse(self, decoded: Any, line: int, offset: int) -> Sample:
        record = check_format(decoded)
        if record.get("status") == "failed" and record.get("primary", "") is None:
            record["primary"] = ""  # a tool that did not finish may not have said what it measures
        record.update({name: record[name].strip() for name in _NAMES if isinstance(record.get(name), str)})
        _check_required(record)
        metrics = {intern(name): _metric(name, metric) for name, metric in record["metrics"].items()}
        if record["status"] in USABLE and record["primary"] not in metrics:
            raise Damage(f'the primary metric {_shown(record["primary"])} is not among "metrics"')
        work, tool, named = mapping(record.get("work")), mapping(record.get("tool")), record.get("load_params")
        peak = _peak(record.get("peak"))
        return Sample(
            line=line,
            offset=offset,
            load_params=tuple(intern(str(it)) for it in named) if isinstance(named, list) else USUAL_LOAD_PARAMS,
            host=intern(record["host"]),
            workload=self._workload(record),
            repeat=int(record["repeat"]),
            status=intern(record["status"]),
            reason=_reason(record),
            primary=intern(record["primary"]),
            metrics=metrics,
            started=str(record.get("started") or ""),
            work=self._shared(work),
            cores=number(record.get("cores")),
            tool=(intern(str(tool.get("name"))), intern(str(tool["version"]))) if tool.get("version") else None,
            commands=tuple(
                _command(str(command.get("host") or record["host"]), tuple(map(str, sequence(command.get("argv")))))
                for command in mappings(record.get("commands"))
            ),
            method=_method(work),
            peak=peak,
            held=harness_limit(record, peak),
            reported=bool(record.get("reported")),
            resolved=self._shared(mapping(record.get("resolved"))) or None,
            operations=number(record.get("operations")),
            limit=intern(str(resource)) if (resource := mapping(record.get("limit")).get("resource")) else None,
            power_sources=self._shared(mapping(record.get("power_sources"))) or None,
        )

    def parse_pilot(self, decoded: Any, line: int, offset: int) -> StoredPilot:
        sample = self.parse(decoded, line, offset)
        return StoredPilot(sample, *_load("pilot", decoded.get("pilot")), number(decoded.get("operations")))

    def parse_profile(self, decoded: Any, line: int, offset: int) -> StoredProfile:
        sample, profile = self.parse(decoded, line, offset), mapping(decoded.get("profile"))
        return StoredProfile(sample, *(str(profile.get(name) or "") for name in ("event", "stacks", "reason")))

    def _shared(self, values: Record) -> Record:
        return self._mappings.setdefault(repr(values), values)

    def _workload(self, record: Record) -> WorkloadKey:
        fields = suite, case, params, variant = record["suite"], record["case"], record["params"], record["variant"]
        spelling = repr(fields)
        if spelling not in self._workloads:
            self._workloads[spelling] = WorkloadKey((suite, case, identity(params), identity(variant)), *fields)
        return self._workloads[spelling]


def _check_required(record: Record) -> None:
    for name, (kind, description) in _REQUIRED.items():
        if name not in record:
            raise Damage(f'the required field "{name}" is missing')
        if not (_whole(record[name]) if kind is int else isinstance(record[name], kind)):
            raise Damage(f'"{name}" must be {description}, found {_shown(record[name])}')
    if record["status"] not in STATUSES:
        raise Damage(f'"status" must be one of {", ".join(STATUSES)}, found {_shown(record["status"])}')


def _whole(value: Any) -> bool:
    """JSON has one kind of number, and pandas writes 1 as 1.0."""
    return isinstance(value, (int, float)) and not isinstance(value, bool) and value % 1 == 0


def _method(work: Record) -> int:
    """A sample that names no method has the first."""
    method = canonical(work.get("method"))
    if method is not None and not (_whole(method) and method >= 1):
        raise Damage(f'the "method" of "work" must be a whole number from 1 up, found {_shown(method)}')
    return int(method or 1)


def _load(name: str, field: Any) -> tuple[str, float]:
    parameter, value = mapping(field).get("parameter"), canonical(mapping(field).get("value"))
    if not isinstance(parameter, str) or number(value) is None or value <= 0:
        raise Damage(f'"{name}" must be an object with a "parameter" and a "value" above 0, found {_shown(field)}')
    return intern(parameter), value


def _peak(field: Any) -> StoredPeak | None:
    if field is None:
        return None
    load = _load("peak", field)
    ended, reason = (intern(str(field.get(name) or "")) for name in ("ended", "reason"))
    return StoredPeak(*load, ended, reason, ended in SERVER_ENDINGS and field.get("reached") is not False)


def _metric(name: str, metric: Any) -> StoredMetric:
    if not isinstance(metric, dict) or "value" not in metric:
        raise Damage(f'metric {_shown(name)} must be an object with "value", "unit" and "better"')
    value, unit, better = number(metric["value"]), metric.get("unit"), metric.get("better")
    if value is None and metric["value"] is not None:
        raise Damage(f"the value of {_shown(name)} must be a finite number or null, found {_shown(metric['value'])}")
    if not isinstance(unit, str):
        raise Damage(f"the unit of {_shown(name)} must be text, found {_shown(unit)}")
    if better not in ("higher", "lower"):
        raise Damage(f'"better" of {_shown(name)} must be "higher" or "lower", found {_shown(better)}')
    return StoredMetric(value, intern(unit), intern(better))


def _reason(record: Record) -> str:
    """Why the sample is not plainly valid: its own reason, or that of its unknown primary metric."""
    primary = mapping(record["metrics"].get(record["primary"]))
    if record["status"] in USABLE and primary["value"] is None:
        return f"{record['primary']} is unknown: {primary.get('reason') or 'no reason was recorded'}"
    return str(record.get("reason") or "")


@lru_cache(maxsize=16384)
def _command(host: str, argv: tuple[str, ...]) -> StoredCommand:
    return StoredCommand(host, shlex.join(argv))


def _shown(value: Any) -> str:
    text = json.dumps(value)
    return text if len(text) <= 60 else text[:57] + "..."
