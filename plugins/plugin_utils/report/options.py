"""What the user asked of a report or a comparison. It imports no SciPy, so `validate` can afford it."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..core import forms
from ..core.fields import Fields
from ..lock.accepted import read_accepted
from ..lock.weights import read_weights
from ..results.model import Record, mapping
from ..results.sample import includes

_SECONDS = {"ns": 1e-9, "us": 1e-6, "µs": 1e-6, "μs": 1e-6, "ms": 1e-3, "s": 1.0}
_NUMBER = re.compile(r"([1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?|\d*\.?\d+(?:e[-+]?\d\d?)?) *(.*)", re.IGNORECASE)
_PREFIXED = re.compile(r"(?:([kKMGT])(i)?)? *(B/s|B|Hz|/s|/min|IOPS|iops)?")
_RATES = {"/s": "1/s", "IOPS": "1/s", "iops": "1/s", "/min": "1/min"}
_MOST_YEARS = 30
_THRESHOLD_KEYS = ("suite", "case", "host", "params", "variant", "metric", "min", "max")


class Quantity(NamedTuple):
    """An amount in base units. `unit` is None when the user gave none."""

    amount: float
    unit: str | None

    def expressed_in(self, unit: str) -> float | None:
        """The amount in a metric's unit, or None if it is of another kind."""
        if self.unit is None or self.unit == unit:
            return self.amount
        return self.amount / _SECONDS[unit] if self.unit == "s" and unit in _SECONDS else None


@dataclass(frozen=True)
class Threshold:
    """A bound on a metric (None: the primary one), for every point that `where`, `params` and `variant` select."""

    name: str
    where: dict[str, str]
    params: Record
    variant: Record
    metric: str | None
    minimum: Quantity | None
    maximum: Quantity | None

    def selects(self, workload: Record) -> bool:
        return (
            all(self.where.get(key, workload.get(key)) == workload.get(key) for key in ("suite", "case"))
            and includes(mapping(workload.get("params")), self.params)
            and includes(mapping(workload.get("variant")), self.variant)
        )


class Amounts(NamedTuple):
    """A figure for each server, by any of its names. `inherited` tells that `compare` took it from `report`."""

    variable: str
    by_name: dict[str, float]
    inherited: bool


@dataclass(frozen=True)
class Options:
    role: str
    margin: float
    gate: bool
    max_charts: int
    prices: Amounts
    watts: Amounts
    energy_price: float | None
    years: float
    weights: dict[str, float]
    weights_variable: str
    locked_weights: dict[str, float] | None = None
    title: str | None = None
    baseline_host: str | None = None
    baseline_variant: Record = field(default_factory=dict)
    p99_limit: Quantity | None = None
    thresholds: list[Threshold] = field(default_factory=list)
    accepted: dict[str, str] = field(default_factory=dict)


def read_options(role: str, variables: Fields) -> Options:
    """Read the variables of the role `report` or `compare`."""

    def twin(name: str) -> str:
        """`compare` falls back on what the inventory says for `report`."""
        return f"{role}_{name}" if variables.data.get(f"{role}_{name}") not in (None, "", {}) else f"report_{name}"

    def amounts(name: str, form: forms.Form[float]) -> Amounts:
        given = variables.child(twin(name))
        return Amounts(twin(name), {key: given.need(key, form) for key in given}, twin(name) != f"{role}_{name}")

    return Options(
        role=role,
        margin=variables.need(f"{role}_margin", forms.share),
        gate=variables.need(f"{role}_gate", forms.boolean),
        max_charts=variables.need(f"{role}_max_charts", forms.integer()),
        baseline_host=variables.get(f"{role}_baseline_host", forms.text),
        baseline_variant=variables.child("report_baseline_variant").data if role == "report" else {},
        p99_limit=variables.get(twin("p99_limit"), _latency),
        title=variables.get(f"{role}_title", forms.text),
        prices=amounts("prices", _price),
        watts=amounts("watts", _watts),
        energy_price=variables.get(twin("energy_price"), _energy_price),
        years=variables.need(twin("years"), _years),
        weights=read_weights(variables, twin("weights")),
        weights_variable=twin("weights"),
        thresholds=[_threshold(entry) for entry in variables.children(f"{role}_thresholds", _THRESHOLD_KEYS)],
        accepted=read_accepted(variables),
    )


def quantity(value: Any) -> Quantity:
    """Read 500k, 1.5 GB/s, 2 GiB/s, 800us or a bare number. As on a data sheet, k is 1000 and Ki is 1024."""
    amount, suffix = _split(value)
    if amount is not None and suffix in _SECONDS:
        return Quantity(amount * _SECONDS[suffix], "s")
    match = _PREFIXED.fullmatch(suffix)
    if amount is None or match is None:
        raise ValueError(f"{forms.shown(value)} is not an amount. Write it like 500k, 1.5 GB/s, 2ms or 800us.")
    prefix, binary, unit = match.groups()
    factor = (1024 if binary else 1000) ** " KMGT".index((prefix or " ").upper())
    return Quantity(amount * factor, _RATES.get(unit, unit))


def _split(value: Any) -> tuple[float | None, str]:
    match = _NUMBER.fullmatch(str(value).strip())
    return (float(match[1].replace(",", "")), match[2]) if match else (None, "")


def _latency(value: Any) -> Quantity:
    limit = quantity(value)
    if limit.unit is None and limit.amount >= 1:
        raise ValueError(f"{value} has no unit. Write {value}ms, {value}us or {value}s.")
    if limit.unit not in (None, "s") or limit.amount == 0:
        raise ValueError(f"{forms.shown(value)} is not a time above zero. Write it like 2ms.")
    return Quantity(limit.amount, "s")


def _price(value: Any) -> float:
    amount, suffix = _split(value)
    if not amount or suffix not in ("", "k", "K"):
        raise ValueError(f"{forms.shown(value)} is not a price. Write a number above zero, without the currency.")
    return amount * (1000 if suffix else 1)


def _watts(value: Any) -> float:
    amount, suffix = _split(value)
    if not amount or suffix.lower() not in ("", "w", "kw"):
        raise ValueError(f"{forms.shown(value)} is not a power. Write watts above zero, such as 620 or 1.2 kW.")
    return amount * (1000 if suffix.lower() == "kw" else 1)


def _energy_price(value: Any) -> float:
    amount, suffix = _split(re.sub(r"^0,", "0.", str(value).strip()))
    if amount is None or suffix.lower().replace(" ", "") not in ("", "/kwh"):
        raise ValueError(f"{forms.shown(value)} is not the price of a kWh. Write it like 0.18, without the currency.")
    return amount


def _years(value: Any) -> float:
    amount, suffix = _split(value)
    if not amount or amount > _MOST_YEARS or suffix.lower() not in ("", "y", "year", "years"):
        raise ValueError(f"{forms.shown(value)} is not a number of years up to {_MOST_YEARS}. Write it like 5.")
    return amount


def _threshold(entry: Fields) -> Threshold:
    if "min" not in entry and "max" not in entry:
        raise entry.error("min", "a threshold needs min, max or both.")
    metric = entry.get("metric", forms.text)
    bound = _latency if metric and metric.startswith("latency_") else quantity
    return Threshold(
        name=entry.where,
        where={key: entry.need(key, forms.text) for key in ("suite", "case", "host") if key in entry},
        params=entry.child("params").data,
        variant=entry.child("variant").data,
        metric=metric,
        minimum=entry.get("min", bound),
        maximum=entry.get("max", bound),
    )
