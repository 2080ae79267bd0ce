"""A chart as data, between the modules that choose it and the one that draws it."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from ..stats.robust import Interval

MAX_LINES = 8


class Axis(NamedTuple):
    label: str
    unit: str = ""
    log: bool = False
    ticks: dict[float, str] | None = None


class ChartMark(NamedTuple):
    x: float
    y: float
    interval: Interval | None = None


class Line(NamedTuple):
    """`chosen` is the x of a mark to draw a ring around."""

    label: str
    marks: list[ChartMark]
    chosen: float | None = None


@dataclass
class Chart:
    """`kind` is curves, series, bars, heat or areas.

    A line's marks are at their row in bars, the cells of one row in heat, and one server's ratios in areas.
    """

    kind: str
    title: str
    subtitle: str
    x: Axis
    y: Axis
    lines: list[Line] = field(default_factory=list)
    limit: float | None = None  # the p99 limit of curves; the darkest value of a heat map
