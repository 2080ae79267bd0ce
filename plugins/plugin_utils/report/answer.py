"""The answer in sentences: who wins where, by how much, how sure, and what differed."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from ..core.display import counted
from ..lock.sorting import Difference
from ..lock.text import sentence
from ..results.model import Record, mapping
from ..stats.pairing import Contest
from ..stats.points import MeasuredPoint
from ..stats.verdicts import VERDICTS, Comparison
from . import words
from .analysis import Analysis, Case
from .cells import Cell, Row, Table
from .differences import accepted_sentences
from .tables import held_text

ACCIDENTS = "More than the hardware differed"
_OBSTACLES = {"method": "another method", "harness": "held by the harness"}
_ACCIDENTS_NAMED = 12  # of each contest; its table has them all


class ReportAnswer(NamedTuple):
    """One candidate against one baseline. `contest` is the place of its table among the analysis's contests.

    It `leads` unless a ranking has answered the same question, since counting points does not weigh them.
    """

    headline: str
    details: list[str]
    tally: dict[str, int]
    contest: int
    leads: bool


def title(analysis: Analysis) -> str:
    if analysis.options.title:
        return analysis.options.title
    if analysis.decision:
        return f"Which server to buy: {words.names([server.label for server in analysis.servers], 'or', 6)}"
    if len(analysis.runs) > 1 and analysis.contests:
        candidates = list(dict.fromkeys(contest.candidate.label for contest in analysis.contests))
        baselines = list(dict.fromkeys(contest.baseline.label for contest in analysis.contests))
        return f"{words.listing(candidates)} against {words.listing(baselines)}"
    run = analysis.runs[0]
    return str(mapping(run.info.get("experiment")).get("name") or f"Benchmark run {run.name}")


def contest_title(contest: Contest) -> str:
    if contest.kind == "variants":
        return f"Variants on {contest.candidate.label}"
    return f"{contest.candidate.label} against {contest.baseline.label}"


def accidents(analysis: Analysis) -> list[str]:
    """The accidental differences, which come before any verdict because they may be its cause."""
    sides: dict[tuple[Difference, str], list[str]] = defaultdict(list)
    rests = []
    for contest in analysis.contests:
        found = [it for it in analysis.differences(contest) or [] if it.kind == "accidental"]
        for difference in found[:_ACCIDENTS_NAMED]:
            sides[difference, contest.baseline.label].append(contest.candidate.label)
        if rest := found[_ACCIDENTS_NAMED:]:
            rests.append(f"{contest_title(contest)}: {len(rest):,} more are in the report, under What differed.")
    return [sentence(it, f"on {here}", f"on {words.names(there)}") for (it, here), there in sides.items()] + rests


def answers(analysis: Analysis) -> list[ReportAnswer]:
    found = []
    for place, contest in enumerate(analysis.contests):
        for (candidate, baseline), comparisons in _matches(contest).items():
            tally = Counter(item.verdict for item in comparisons)
            headline = _headline(candidate, baseline, tally, comparisons)
            if contest.kind == "variants" and len(analysis.systems) > 1:
                headline = f"On {contest.candidate.label}, {headline}"
            details = list(_details(analysis, comparisons, named=contest.kind == "variants"))
            if contest.kind != "variants":
                details += _circumstances(analysis, contest)
            counts = {name: tally[name] for name in VERDICTS if tally[name]}
            found.append(ReportAnswer(headline, details, counts, place, not _is_ranked(analysis, contest, comparisons)))
    return found


def _is_ranked(analysis: Analysis, contest: Contest, comparisons: list[Comparison]) -> bool:
    if contest.kind != "variants":
        return bool(analysis.decision and analysis.decision.ranking.shares)
    rankings = (it.ranking for it in analysis.variant_rankings if it.system is contest.candidate)
    ranked = {point for ranking in rankings for points in ranking.sides.values() for point in points.values()}
    return all(item.baseline in ranked and item.candidate in ranked for item in comparisons)


def scoreboard(analysis: Analysis) -> Table:
    """Who wins where: a row for each case, a column for each host that is compared with a baseline."""
    contests = [contest for contest in analysis.contests if contest.kind != "variants" and contest.comparisons]
    cells: dict[tuple[str, str], dict[int, list[Comparison]]] = defaultdict(lambda: defaultdict(list))
    for place, contest in enumerate(contests):
        for item in contest.comparisons:
            cells[item.baseline.workload.key[:2]][place].append(item)
    if len(cells) < 2:
        return Table([])
    rows: list[Row] = [
        [_case_cell(analysis, analysis.cases[key]), *(_score(row[place]) for place in range(len(contests)))]
        for key, row in cells.items()
    ]
    return Table.of(["Case", *map(contest_title, contests)], rows)


def _case_cell(analysis: Analysis, case: Case) -> Cell:
    label = analysis.labels.case(case.suite, case.case)
    return Cell(case.name, "name", "" if label == case.case else label)


def _score(comparisons: list[Comparison]) -> Cell:
    tally = Counter(item.verdict for item in comparisons)
    ratios = sorted(item.gain for item in comparisons if item.interval and item.gain and not item.obstacle)
    extent = " … ".join(dict.fromkeys(map(words.change, ratios[:1] + ratios[-1:])))
    obstacles = dict.fromkeys(_OBSTACLES[item.obstacle] for item in comparisons if item.obstacle)
    extent = "; ".join(filter(None, [extent, *obstacles]))
    counts = [(f"{tally[name]} {name}" if len(comparisons) > 1 else name, name) for name in VERDICTS if tally[name]]
    text = ", ".join(text for text, _tone in counts) + (f" ({extent})" if extent else "")
    return Cell(text, badges=(*counts, (extent, "extent")))


def highlights(analysis: Analysis) -> Table:
    """For a run that compares nothing: the best and the worst point of each case on each host."""
    rows: list[Row] = []
    for case in analysis.cases.values():
        for system in analysis.systems:
            if points := _ranked([point for owner, point in case.entries if owner is system and point.result]):
                best, worst = points[0], points[-1]
                result = best.estimates[best.primary]
                doubt = (
                    best.flaw or held_text(best) or (counted(best.suspect, "suspect sample") if best.suspect else "")
                )
                figures: Row = [
                    Cell(words.centre(result, best.unit), "strong", doubt),
                    words.span(result.interval, best.unit),
                ]
                other = ["", ""] if worst is best else [words.centre(worst.result, worst.unit), _at(case, worst)]
                rows.append([_case_cell(analysis, case), system.label, best.primary, *figures, _at(case, best), *other])
    first = "Best" if any(row[-1] for row in rows) else "Result"
    headers = ["Case", "Host", "Metric", first, "95% interval", "At", "Worst", "At"]
    return Table.of(headers, rows, [first, "95% interval", "Worst"])


def _at(case: Case, point: MeasuredPoint) -> str:
    return case.point_label(point).removeprefix("at ")


def _ranked(points: list[MeasuredPoint]) -> list[MeasuredPoint]:
    """The best first. A flawed point is shown only when there is no other."""
    points = [point for point in points if not point.flaw] or points
    if not points:
        return []
    first = points[0]
    alike = [point for point in points if (point.primary, point.unit) == (first.primary, first.unit)]
    higher = first.metrics[first.primary].better == "higher"
    return sorted(alike, key=lambda point: point.estimates[point.primary].centre, reverse=higher)


def _matches(contest: Contest) -> dict[tuple[str, str], list[Comparison]]:
    if contest.kind != "variants":
        return {(contest.candidate.label, contest.baseline.label): contest.comparisons}
    sides = [(item.candidate.workload.variant, item.baseline.workload.variant) for item in contest.comparisons]
    matches, telling = defaultdict(list), _not_common([variant for pair in sides for variant in pair])
    for item, pair in zip(contest.comparisons, sides):
        candidate, baseline = (words.settings(variant, telling) for variant in pair)
        matches[candidate, baseline or "the declared state"].append(item)
    return matches


def _not_common(variants: list[Record]) -> set[str]:
    """The variables, without those that have one value in every variant and so only lengthen a headline."""
    names = {name for variant in variants for name in variant}
    return {name for name in names if len({words.settings(variant, [name]) for variant in variants}) > 1}


def _headline(candidate: str, baseline: str, tally: Counter[str], comparisons: list[Comparison]) -> str:
    total = len(comparisons)

    def share(verdict: str) -> str:
        if total == 1:
            return ""
        if tally[verdict] < total:
            return f" at {tally[verdict]:,} of {total:,} points"
        return " at both points" if total == 2 else f" at all {total:,} points"

    if not total:
        return f"{candidate} and {baseline} have no point in common."
    if tally["better"] and tally["worse"]:
        return f"{candidate} is better than {baseline}{share('better')}, and worse at {tally['worse']:,}."
    for verdict, phrase in (("better", "better than"), ("worse", "worse than"), ("equivalent", "equivalent to")):
        if tally[verdict]:
            return f"{candidate} is {phrase} {baseline}{share(verdict)}."
    return f"{candidate} against {baseline} is inconclusive{share('inconclusive')}."


def _details(analysis: Analysis, comparisons: list[Comparison], named: bool) -> Iterator[str]:
    """`named` tells that the headline has named the variant already."""

    def largest(items: list[Comparison]) -> str:
        item = max(items, key=lambda item: abs(math.log(item.ratio or 1)))
        workload = item.candidate.workload
        where = analysis.short_name(replace(workload, variant={}) if named else workload)
        interval = f" ({words.change_span(item.gain_interval)})" if item.interval else ""
        bound = ", or more: the winner was held by the harness" if item.bounded else ""
        return f"{item.candidate.primary} {words.change(item.gain)}{interval} on {where}{bound}"

    decided = False
    for verdict, noun in (("better", "gain"), ("worse", "loss")):
        if items := [item for item in comparisons if item.verdict == verdict]:
            decided = True
            yield f"{f'Largest {noun}' if len(items) > 1 else noun.capitalize()}: {largest(items)}."
    measured = [item for item in comparisons if (item.interval or item.repeats_needed) and not item.obstacle]
    if measured and not decided:
        yield f"{'Largest difference seen' if len(measured) > 1 else 'Difference seen'}: {largest(measured)}."
    yield from _doubts(comparisons)


def _doubts(comparisons: list[Comparison]) -> Iterator[str]:
    """The commonest reason of each kind, since more repeats mend neither an older method nor the harness."""
    kinds: dict[str, list[Comparison]] = defaultdict(list)
    for item in comparisons:
        if item.verdict == "inconclusive":
            kinds[item.obstacle].append(item)
    for kind, items in kinds.items():
        reason, n = Counter(item.reason for item in items).most_common(1)[0]
        share = f" at {counted(len(items), 'point')}" if len(items) < len(comparisons) else ""
        example = next(item for item in items if item.reason == reason)
        held = example.candidate.held or example.baseline.held
        advice = f" {held.advice}" if held and kind == "harness" else ""
        yield f"No verdict{share}{', for example' if n < len(items) else ''}: {reason}.{advice}"


def _circumstances(analysis: Analysis, contest: Contest) -> Iterator[str]:
    if contest.missing:
        yield f"Measured on one side only: {counted(len(contest.missing), 'point')}."
    found = analysis.differences(contest)
    if found is None:
        yield "What differed is unknown: a side has no host record."
    elif not found:
        yield "What differed: nothing in the recorded hardware, software or settings."
    else:
        names = defaultdict(list)
        for difference in found:
            names[difference.kind].append(difference.name)
        yield "What differed: " + "; ".join(f"{kind} ({words.listing(items)})" for kind, items in names.items()) + "."
        yield from accepted_sentences(found)
