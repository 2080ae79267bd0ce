"""A point: one case with its parameters, under one variant."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from ..core.display import cell


def digest(data: Any) -> str:
    """A short name for plain data that does not depend on the order of keys."""
    return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()[:12]


def assignments(values: Mapping[str, Any]) -> str:
    return " ".join(f"{name}={cell(value)}" for name, value in values.items())


@dataclass(frozen=True)
class Point:
    """`params` are those the user declared, and name the point. `options` are the case's with `params` over them."""

    suite: str
    case: str
    params: Mapping[str, Any] = field(default_factory=dict)
    variant: Mapping[str, Any] = field(default_factory=dict)
    options: Mapping[str, Any] = field(default_factory=dict)
    repeats: int = 1
    stage: int = 1
    seconds: float = 0.0  # what one sample is expected to take
    remote: bool = False  # whether clients generate the load, where the server has any
    case_params: Mapping[str, Any] = field(default_factory=dict)  # those of a case from benchmark_cases
    optional: bool = False  # whether a host that cannot run it leaves it out, as for an experiment's
    peak: str | None = None  # the load parameter that was declared as `peak`
    files: Mapping[str, str] = field(default_factory=dict)  # the content of each of the user's files, as a checksum
    entry_label: str = field(default="", compare=False)  # what a report calls it; no part of what is measured
    case_label: str = field(default="", compare=False)

    def with_values(self, values: Mapping[str, Any]) -> Point:
        """The point as if it had been declared with these parameters too."""
        return replace(self, params={**self.params, **values}, options={**self.options, **values})

    @property
    def declared(self) -> dict[str, Any]:
        """Every parameter that the user wrote, in the plan or in a case of their own."""
        return {**self.case_params, **self.params}

    @cached_property
    def key(self) -> str:
        return digest([self.suite, self.case, self.params, self.variant])

    @property
    def label(self) -> str:
        variant = f"[{assignments(self.variant)}]" if self.variant else ""
        return " ".join(filter(None, (self.suite, self.case, assignments(self.params), variant)))
