"""What is found in a text that somebody sent."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, NamedTuple, Union

from ..contract.suite import Outcome


@dataclass
class Result:
    """One run of a tool, which starts at `position` in its text.

    `params` holds only what the text states or proves, and `work` the seconds and where the load came from.
    A run that the tool itself calls failed has a `failure`, and no figures.
    """

    position: int
    suite: str
    case: str
    params: dict[str, Any]
    outcome: Outcome
    work: dict[str, Any] = field(default_factory=dict)
    argv: list[str] = field(default_factory=list)
    failure: str | None = None


class Omission(NamedTuple):
    """A tool's output that gave no result, and why. It is `lost` unless another result stands for it."""

    position: int
    reason: str
    lost: bool = True


Found = Union[Result, Omission]


def stated(values: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}
