"""The summary as text: for the terminal, and as Markdown for a ticket."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..core import display
from . import answer, tables, words
from .analysis import Analysis
from .cells import Table

_TERMINAL_ROWS = 60
_MARKDOWN_ROWS = 100
_MARKUP = re.compile(r"[\\`*\[\]|~$#!@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")


def terminal_summary(analysis: Analysis) -> str:
    """The answer comes last here, since that is what stays on the screen."""
    blocks = []
    if len(analysis.runs) == 1:
        blocks.append(words.one_line(answer.title(analysis)))
        blocks.append(_aligned(tables.summary_table(analysis)) or "No sample was recorded.")
    for contest in analysis.contests:
        if contest.comparisons:
            title = words.one_line(answer.contest_title(contest))
            blocks.append(f"{title}\n{_aligned(tables.comparison_table(analysis, contest))}")
    blocks.append("\n".join(f"Note: {words.one_line(caveat)}" for caveat in analysis.caveats))
    if accidents := answer.accidents(analysis):
        blocks.append("\n  ".join(map(words.one_line, [f"{answer.ACCIDENTS}:", *accidents])))
    for item in answer.answers(analysis):
        blocks.append("\n  ".join(map(words.one_line, [item.headline, *item.details])))
    if analysis.gate and analysis.gate.passed:
        blocks.append(analysis.gate.headline)
    return "\n\n".join(block for block in blocks if block)


def _aligned(table: Table) -> str:
    if not table.rows:
        return ""
    shown = table.texts(_TERMINAL_ROWS)
    lines = [shown.headers, *([cell.text for cell in row] for row in shown.rows)]
    widths = [max(map(len, column)) if right else 0 for column, right in zip(zip(*lines), shown.alignment)]
    header, *rows = ([text.rjust(width) for text, width in zip(line, widths)] for line in lines)
    return "\n".join([display.table(header, rows), *_rest(table, _TERMINAL_ROWS)])


def _rest(table: Table, most: int) -> list[str]:
    return [f"{len(table.rows) - most:,} more rows are in report.html."] if len(table.rows) > most else []


def markdown_summary(analysis: Analysis) -> str:
    return "\n\n".join(block for block in _markdown_blocks(analysis) if block) + "\n"


def _markdown_blocks(analysis: Analysis) -> Iterator[str]:
    yield f"# {_escaped(answer.title(analysis))}"
    if accidents := answer.accidents(analysis):
        yield f"**{answer.ACCIDENTS}.**"
        yield _bullets(accidents)
    if analysis.gate:
        yield f"**{analysis.gate.headline}**"
        yield _bullets([f"{failure.subject}: {failure.detail}" for failure in analysis.gate.failures[:_MARKDOWN_ROWS]])
    for item in answer.answers(analysis):
        yield f"**{_escaped(item.headline)}**"
        yield _bullets(item.details)
    yield from _section("By case", answer.scoreboard(analysis))
    if analysis.caveats:
        yield "## Before you rely on it"
        yield _bullets(analysis.caveats)
    for contest in analysis.contests:
        yield from _section(answer.contest_title(contest), tables.comparison_table(analysis, contest))
    yield from _section(tables.best_title(analysis), tables.best_table(analysis))
    if len(analysis.runs) == 1:
        yield from _section("Results", tables.summary_table(analysis))


def _bullets(items: list[str]) -> str:
    return "\n".join(f"- {_escaped(item)}" for item in items)


def _section(title: str, table: Table) -> Iterator[str]:
    if not table.rows:
        return
    shown = table.texts(_MARKDOWN_ROWS)
    lines = [
        [_escaped(header) for header in shown.headers],
        ["--:" if right else "---" for right in shown.alignment],
        *([_escaped(cell.text) for cell in row] for row in shown.rows),
    ]
    yield f"## {_escaped(title)}"
    yield "\n".join(f"| {' | '.join(line)} |" for line in lines)
    yield from _rest(table, _MARKDOWN_ROWS)


def _escaped(text: str) -> str:
    """Text that Markdown shows as it is: no markup, link, mention or HTML."""
    marked = _MARKUP.sub(r"\\\g<0>", words.one_line(text))
    return marked.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
