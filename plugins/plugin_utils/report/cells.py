"""A table as text cells, which the page, the Markdown and the terminal all draw on."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar, Union

from . import words

T = TypeVar("T")

_WIDEST_TABLE = 11


class Bar(NamedTuple):
    """An interval drawn against the margin, as percentages of the cell's width. No difference is at 50."""

    centre: float
    interval: tuple[float, float] | None
    margin: tuple[float, float]


class Cell(NamedTuple):
    """Text, with what only the page can show: a style, a remark in small print, and a bar or badges in its place."""

    text: str
    style: str = ""
    remark: str = ""
    shape: Bar | None = None
    badges: tuple[tuple[str, str], ...] = ()


Row = Sequence[Union[str, Cell]]


def _says_something(cell: Cell) -> bool:
    return bool(cell.shape) or (cell.text or cell.remark) not in ("", words.UNKNOWN)


@dataclass
class Table:
    """`figures` names the columns that are aligned to the right. A column with nothing in it is dropped."""

    headers: list[str]
    rows: list[list[Cell]] = field(default_factory=list)
    figures: Sequence[str] = ()

    @classmethod
    def of(cls, headers: Sequence[str], rows: Sequence[Row], figures: Sequence[str] = ()) -> Table:
        cells = [[Cell(cell) if isinstance(cell, str) else cell for cell in row] for row in rows]
        used = [column for column in range(len(headers)) if any(_says_something(row[column]) for row in cells)]
        return cls([headers[i] for i in used], [[row[i] for i in used] for row in cells], figures)

    @property
    def alignment(self) -> list[bool]:
        """For each column, whether it is aligned to the right."""
        return [header in self.figures for header in self.headers]

    @property
    def parts(self) -> list[Table]:
        """The table cut into pieces that fit a sheet of paper, each starting with the point and the host."""
        if len(self.headers) <= _WIDEST_TABLE:
            return [self]
        lead = sum(header in ("Point", "Host") for header in self.headers)
        step = _WIDEST_TABLE - lead - 2  # the headers of such tables are long

        def piece(items: list[T], start: int) -> list[T]:
            return items[:lead] + items[start : start + step]

        return [
            Table(piece(self.headers, start), [piece(row, start) for row in self.rows], self.figures)
            for start in range(lead, len(self.headers), step)
        ]

    def with_remarks(self) -> Table:
        """Each remark after its cell's text, for output that has no small print."""
        rows = [[Cell(f"{it.text} ({it.remark})" if it.remark else it.text) for it in row] for row in self.rows]
        return Table(self.headers, rows, self.figures)

    def texts(self, most: int) -> Table:
        """The first rows, each cell on one line and without the bars."""
        rows = [[words.one_line(cell.text) for cell in row] for row in self.rows[:most]]
        return Table.of([words.one_line(header) for header in self.headers], rows, self.figures)
