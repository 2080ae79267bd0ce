"""Draws a chart with Matplotlib, as SVG that can stand inside the page."""

from __future__ import annotations

import io
import math
import re
import textwrap
import warnings
from typing import TYPE_CHECKING, Any

from . import words
from .figures import Axis, Chart, ChartMark

if TYPE_CHECKING:  # a collection's files must import without its libraries
    from matplotlib.axes import Axes

# Okabe and Ito's colours, which colour-blind readers tell apart; the markers do it on a monochrome print.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#6a3d9a", "#444444")
SYMBOLS = "●■▲◆▼✚✖★"
_MARKERS = "os^DvPX*"
_WIDTH = 5.2
_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "text.parse_math": False,  # a $ in a host's text is a dollar sign
    "font.size": 9.5,
    "text.color": "#1c2430",
    "axes.labelcolor": "#566070",
    "axes.edgecolor": "#aab2bd",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "xtick.color": "#566070",
    "ytick.color": "#566070",
    "grid.color": "#e6e9ee",
}
_NOT_FOR_INLINE = re.compile(r' xmlns(?::\w+)?="[^"]*"|(?<=<g) id="[^"]*"')


def draw(chart: Chart, salt: str) -> str:
    """`salt` keeps the ids inside this drawing apart from those of the others on the page."""
    import matplotlib
    from matplotlib.figure import Figure

    with matplotlib.rc_context(), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # mostly of glyphs that Matplotlib's font lacks and the browser has
        matplotlib.rcdefaults()
        matplotlib.rcParams.update({**_STYLE, "svg.hashsalt": salt})
        height = 0.75 + 0.42 * len(chart.x.ticks or ()) if chart.kind == "bars" else 3.1
        width, left, right = _WIDTH, 0.25 if chart.kind == "bars" else 0.95, 0.3
        if chart.kind == "areas":
            width, height, left, right = 7.2, 2.3, 0.62, 0.02
        figure = Figure(figsize=(width, height))
        axes = figure.add_axes((left / width, 0.52 / height, (width - left - right) / width, 1 - 0.62 / height))
        {"bars": _bars, "heat": _heat, "areas": _areas}.get(chart.kind, _lines)(axes, chart)
        output = io.StringIO()
        figure.savefig(output, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    svg = output.getvalue()
    return re.sub(r"<[^>]*>", _tidy, re.sub(r"<style.*?</style>", "", svg[svg.index("<svg") :], flags=re.DOTALL))


def legend(chart: Chart) -> list[tuple[str, str, str]]:
    """The colour, the symbol and the label of each line that is drawn."""
    if chart.kind not in ("curves", "series", "areas"):
        return []
    styles = map(_style, range(len(chart.lines)))
    return [(COLOURS[tone], SYMBOLS[shape], it.label) for (tone, shape), it in zip(styles, chart.lines) if it.marks]


def _style(place: int) -> tuple[int, int]:
    """Once the colours are used up, they come again with other symbols."""
    return place % len(COLOURS), (place + place // len(COLOURS)) % len(SYMBOLS)


def _tidy(tag: re.Match[str]) -> str:
    return _NOT_FOR_INLINE.sub("", tag[0])


def _lines(axes: Axes, chart: Chart) -> None:
    for colour, marker, line in zip(COLOURS, _MARKERS, chart.lines):
        xs, ys = [mark.x for mark in line.marks], [mark.y for mark in line.marks]
        every = max(1, len(xs) // 8) if chart.kind == "series" else 1
        axes.plot(xs, ys, color=colour, marker=marker, markersize=4.5, markevery=every, linewidth=1.4)
        if spans := [(mark.x, *mark.interval) for mark in line.marks if mark.interval]:
            places, lows, highs = zip(*spans)
            axes.vlines(places, lows, highs, color=colour, linewidth=3, alpha=0.4)
        for mark in line.marks:
            if mark.x == line.chosen:
                axes.plot(mark.x, mark.y, "o", markersize=12, color=colour, markerfacecolor="none", clip_on=False)
    if chart.limit:
        axes.axhline(chart.limit, color="#b3261e", linewidth=1, linestyle="--")
        axes.text(0.01, chart.limit, " p99 limit", color="#b3261e", va="bottom", transform=axes.get_yaxis_transform())
    marks = [mark for line in chart.lines for mark in line.marks if not math.isnan(mark.y)]
    axes.set_xscale("log" if chart.x.log else "linear")
    axes.set_yscale("log" if chart.y.log else "linear")
    axes.set_ylim(*_value_range(marks + ([ChartMark(0, chart.limit)] if chart.limit else []), chart.y.log))
    if not chart.x.ticks:
        axes.set_xlim(left=0)
    _label(axes.xaxis, chart.x)
    _label(axes.yaxis, chart.y)
    axes.grid(axis="y")


def _value_range(marks: list[ChartMark], log: bool) -> tuple[float, float]:
    """A linear axis includes zero. A very wide interval runs off the chart and does not flatten the rest."""
    centres = [mark.y for mark in marks] or [1.0]
    ends = centres + [end for mark in marks for end in mark.interval or ()]
    high = min(max(ends), max(centres) * 1.5) if max(centres) > 0 else 0.0
    if log:
        return max(min(ends), min(centres) / 1.5) / 1.5, high * 1.5
    low = min(0.0, min(centres) * 1.08)
    return low, high * 1.08 or float(low == 0)


def _label(target: Any, axis: Axis) -> None:
    from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

    target.set_label_text(words.one_line(axis.label))
    target.set_minor_locator(NullLocator())
    if axis.ticks:
        shown = list(axis.ticks.items())[:: math.ceil(len(axis.ticks) / 12)]
        shown = _spaced(axis.ticks) if axis.log else shown
        target.set_ticks([place for place, _text in shown], [words.one_line(text) for _place, text in shown])
        return
    low, high = target.get_view_interval()
    if axis.log:
        target.set_major_locator(LogLocator(subs=(1, 2, 5) if high / low < 300 else (1,)))
    else:
        target.set_major_locator(MaxNLocator(5, steps=[1, 2, 2.5, 5, 10], integer=axis.label == "seconds"))
    target.set_major_formatter(FuncFormatter(lambda value, _place: _tick(value, axis.unit)))


def _spaced(ticks: dict[float, str]) -> list[tuple[float, str]]:
    """Those ticks of a logarithmic axis whose labels do not touch."""
    first, *rest = sorted(ticks)
    letter = math.log(max(ticks) / first) / 42  # about so many digits fit along the axis
    kept = [first]
    for place in rest:
        if math.log(place / kept[-1]) >= letter * ((len(ticks[place]) + len(ticks[kept[-1]])) / 2 + 0.5):
            kept.append(place)
    return [(place, ticks[place]) for place in kept]


def _tick(value: float, unit: str) -> str:
    factor, suffix = words.scale(value, unit)
    return words.one_line(f"{value / factor:.4g}{suffix}") if value else "0"


def _areas(axes: Axes, chart: Chart) -> None:
    """The axis is logarithmic, so that twice as good and half as good lie equally far from the baseline."""
    names, step = chart.x.ticks or {}, min(0.16, 0.8 / len(chart.lines))
    for place, line in enumerate(chart.lines):
        tone, shape = _style(place)
        xs = [mark.x + (place - (len(chart.lines) - 1) / 2) * step for mark in line.marks]
        ys = [mark.y for mark in line.marks]
        axes.vlines(xs, 1, ys, color=COLOURS[tone], linewidth=min(9, 300 * step / len(names)), alpha=0.22)
        axes.vlines(xs, *zip(*(mark.interval or (1, 1) for mark in line.marks)), color=COLOURS[tone], linewidth=1.4)
        axes.plot(xs, ys, _MARKERS[shape], color=COLOURS[tone], markersize=5)
    marks = [mark for line in chart.lines for mark in line.marks]
    ends = [min(max(end, mark.y / 1.3), mark.y * 1.3) for mark in marks for end in mark.interval or ()]
    low, high = min(0.95, *ends), max(1.05, *ends)
    room = (high / low) ** 0.06
    axes.set(yscale="log", ylim=(low / room, high * room), xlim=(-0.5, len(names) - 0.5))
    axes.axhline(1, color="#566070", linewidth=0.9)
    axes.axvspan(-0.5, 0.5, color="#f0f3f7", zorder=0, linewidth=0)
    axes.minorticks_off()
    gains = _gain_ticks(low / room, high * room)
    axes.set_yticks(gains, [f"{gain - 1:+,.0%}" if gain != 1 else "0" for gain in gains])
    width = 92 // len(names)
    labels = [textwrap.fill(words.one_line(name), width, max_lines=3, placeholder="…") for name in names.values()]
    axes.set_xticks(list(names), labels)
    axes.tick_params(axis="x", length=0, pad=5, labelcolor="#1c2430")
    axes.grid(axis="y")


def _gain_ticks(low: float, high: float) -> list[float]:
    """Round percentages, far enough apart on a logarithmic axis."""
    from matplotlib.ticker import MaxNLocator

    even = [1 + float(it) for it in MaxNLocator(6, steps=[1, 2, 5, 10]).tick_values(low - 1, high - 1)]
    wide = [0.01, 0.1, 0.25, 0.5, 0.75, 1.5, 2, 3, 5, 11, 21, 101, 1001]
    kept = [1.0]
    for gain in sorted(even if high / low < 2.5 else wide, key=lambda it: abs(it - 1)):
        if low <= gain <= high and all(abs(math.log(gain / it)) > math.log(high / low) / 10 for it in kept):
            kept.append(gain)
    return kept


def _bars(axes: Axes, chart: Chart) -> None:
    marks = [mark for line in chart.lines for mark in line.marks]
    low, high = _value_range(marks, log=False)
    for place, line in enumerate(chart.lines):
        colour = COLOURS[place % len(COLOURS)]
        axes.barh([mark.x for mark in line.marks], [mark.y for mark in line.marks], height=0.4, color=colour)
    for mark in marks:
        _beside(axes, 0, mark.x - 0.42, (chart.x.ticks or {})[mark.x])
        end = min(high, mark.interval[1] if mark.interval else mark.y)
        _beside(axes, max(end, 0), mark.x, words.quantity(mark.y, chart.y.unit))
        if mark.interval:
            axes.hlines(mark.x, mark.interval[0], end, color="#1c2430", linewidth=1.4)
    axes.set(xlim=(low, high * 1.12), ylim=(len(marks) - 0.6, -0.7), yticks=[])
    _label(axes.xaxis, chart.y)


def _beside(axes: Axes, x: float, y: float, text: str) -> None:
    axes.annotate(words.one_line(text), (x, y), (4, 0), textcoords="offset points", va="center", fontsize=8.5)


def _heat(axes: Axes, chart: Chart) -> None:
    columns = len(chart.x.ticks or ())
    cells = [[{mark.x: mark.y for mark in line.marks}.get(x, math.nan) for x in range(columns)] for line in chart.lines]
    top = chart.limit or 1.0
    edges = [[place - 0.5 for place in range(size + 1)] for size in (columns, len(cells))]
    # From zero, so that a difference of a few percent does not look like night and day.
    axes.pcolormesh(*edges, cells, cmap="Blues", vmin=min(0, top), vmax=abs(top), edgecolors="white", linewidth=1)
    factor, suffix = words.scale(top, chart.y.unit)
    for row, line in enumerate(chart.lines):
        for mark in line.marks:
            colour = "white" if mark.y > 0.6 * top else "#1c2430"
            text, size = words.digits(mark.y / factor), min(10.0, 95 / columns)
            axes.text(mark.x, row, text, ha="center", va="center", color=colour, fontsize=size)
    _label(axes.xaxis, chart.x._replace(label=f"{chart.x.label}; {chart.y.label} in {suffix.strip() or 'units'}"))
    _label(axes.yaxis, Axis("CPU node", ticks={float(row): line.label for row, line in enumerate(chart.lines)}))
    axes.invert_yaxis()
    axes.spines[:].set_visible(False)
