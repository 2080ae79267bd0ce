"""The summary as text: for the terminal, and as Markdown for a ticket."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator

from ..core import display
from . import answer, recommendation, standings, tables, why, words
from .analysis import Analysis
from .cells import Table
from .decision import Decision
from .machines import machines_table
from .recommendation import FrontPage
from .reported import claims_table
from .variants import VariantRanking

_TERMINAL_ROWS = 60
_MARKDOWN_ROWS = 100
_REPORTED = "Reported figures, unchecked"
_MARKUP = re.compile(r"[\\`*\[\]|~$#!@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")


def terminal_summary(analysis: Analysis, brief: bool = False) -> str:
    """The answer comes last here, since that is what stays on the screen.

    In `brief`, the results give way to their comparisons, and the notes to those of the report's first page.
    """
    blocks = (*_terminal_tables(analysis, brief), *_terminal_answer(analysis, brief))
    return "\n\n".join(block for block in blocks if block)


def _terminal_tables(analysis: Analysis, brief: bool) -> Iterator[str]:
    if len(analysis.runs) == 1 and not analysis.claims and not (brief and analysis.decision):
        yield words.one_line(answer.title(analysis))
        yield _aligned(tables.summary_table(analysis)) or "No sample was recorded."
    for contest in analysis.contests:
        if contest.comparisons:
            title = words.one_line(answer.contest_title(contest))
            yield f"{title}\n{_aligned(tables.comparison_table(analysis, contest))}"
    if analysis.claims:
        yield f"{_REPORTED}\n{_aligned(claims_table(analysis.claims))}"


def _terminal_answer(analysis: Analysis, brief: bool) -> Iterator[str]:
    decision = analysis.decision
    front = decision and recommendation.front_page(analysis, decision)
    caveats = [*front.caveats, *front.further_caveats] if front else analysis.caveats
    if brief and front and front.further_caveats:
        caveats = [*front.caveats, f"The report has {display.counted(len(front.further_caveats), 'further note')}."]
    yield "\n".join(f"Note: {words.one_line(caveat)}" for caveat in caveats)
    if accidents := answer.accidents(analysis):
        yield _indented(f"{answer.ACCIDENTS}:", *accidents)
    yield from (_indented(item.headline, *item.details) for item in answer.answers(analysis) if item.leads)
    if causes := why.headlines(analysis):
        yield _indented("Why:", *causes)
    for variants in analysis.variant_rankings:
        yield _aligned(standings.ranking_table(variants.ranking, "Variant"))
        yield words.one_line(recommendation.variants_headline(variants, len(analysis.servers) > 1))
        yield words.printable(variants.inventory_lines or "")
        if variants.confirming_command:
            yield f"{recommendation.CONFIRM}\n{words.printable(variants.confirming_command)}"
    if decision and front:
        yield _aligned(standings.ranking_table(decision.ranking, "Server", decision))
        yield _indented(front.recommendation, front.firmness)
    if analysis.gate and analysis.gate.passed:
        yield analysis.gate.headline


def _indented(*lines: str) -> str:
    return "\n  ".join(words.one_line(line) for line in lines if line)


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
    front = analysis.decision and recommendation.front_page(analysis, analysis.decision)
    if analysis.decision and front:
        yield from _decision(analysis, analysis.decision, front)
    if accidents := answer.accidents(analysis):
        yield f"**{answer.ACCIDENTS}.**"
        yield _bullets(accidents)
    if analysis.gate:
        yield f"**{analysis.gate.headline}**"
        yield _bullets([f"{failure.subject}: {failure.detail}" for failure in analysis.gate.failures[:_MARKDOWN_ROWS]])
    for variants in analysis.variant_rankings:
        yield from _variants(variants, len(analysis.servers) > 1)
    for item in (item for item in answer.answers(analysis) if item.leads):
        yield f"**{_escaped(item.headline)}**"
        yield _bullets(item.details)
    yield from _section("By case", answer.scoreboard(analysis))
    if causes := why.headlines(analysis):
        yield "## Why"
        yield _bullets(causes)
    if caveats := front.further_caveats if front else analysis.caveats:
        yield "## Further caveats" if front else "## Before you rely on it"
        yield _bullets(caveats)
    yield from _section(_REPORTED, claims_table(analysis.claims))
    for contest in analysis.contests:
        yield from _section(answer.contest_title(contest), tables.comparison_table(analysis, contest))
    yield from _section(tables.best_title(analysis), tables.best_table(analysis))
    if len(analysis.runs) == 1:
        yield from _section("Results", tables.summary_table(analysis))


def _decision(analysis: Analysis, decision: Decision, front: FrontPage) -> Iterator[str]:
    yield f"**{_escaped(front.recommendation)}**"
    yield _escaped(front.firmness)
    yield from _section("Ranking", standings.ranking_table(decision.ranking, "Server", decision))
    yield from _section("The machines", machines_table(decision).with_remarks())
    if front.caveats:
        yield "## Before you rely on it"
        yield _bullets(front.caveats)
    for table in standings.areas_tables(decision, analysis.labels):
        yield from _section(f"By area, against {decision.ranking.baseline}", table.with_remarks())
    yield from _section("Money", standings.money_table(decision).with_remarks())


def _variants(variants: VariantRanking, named_host: bool) -> Iterator[str]:
    yield from _section(
        f"The variants on {variants.system.label}, ranked", standings.ranking_table(variants.ranking, "Variant")
    )
    yield f"**{_escaped(recommendation.variants_headline(variants, named_host))}**"
    yield _code(variants.inventory_lines or "")
    if variants.confirming_command:
        yield recommendation.CONFIRM
        yield _code(variants.confirming_command)


def _code(text: str) -> str:
    """Indented, since no text can end such a block early."""
    return textwrap.indent(words.printable(text), "    ")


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
