"""The explanations as the page, the summaries and the JSON show them."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

from ..results.model import Record, WorkloadKey
from ..stats.factors import Factor
from ..stats.pairing import System
from . import flames, words
from .analysis import Analysis
from .causes import FACTORS, Explanation
from .cells import Cell, Row, Table
from .flames import FlameGraph
from .profiles import FunctionChange, Profile

CHARTS_FOR_A_PROFILE = 4  # of the budget of charts
DIFFERENCES_NAMED = 4
HEADLINES = 3


class ProfileView(NamedTuple):
    title: str
    notes: list[str]
    functions: Table
    graphs: list[FlameGraph]


def why_table(analysis: Analysis, explanations: list[Explanation]) -> Table:
    shown = [it for it in explanations if it.split or it.sentence]
    rows: list[Row] = [
        [
            _point(analysis, it.comparison.candidate.workload),
            Cell(words.change(it.comparison.gain), f"strong {it.comparison.verdict}", it.comparison.verdict),
            Cell("\n".join(_factor_lines(it)), "factors"),
            Cell(" against ".join(limit or "none" for limit in reversed(it.limits)) if any(it.limits) else "", "quiet"),
            Cell(it.sentence, "why", bearing_text(it)),
        ]
        for it in shown
    ]
    return Table.of(["Point", "Change", "Factors", "Likely limits", "Why"], rows, ["Change"])


def _point(analysis: Analysis, workload: WorkloadKey) -> Cell:
    return Cell(analysis.short_name(workload), "label", analysis.label(workload))


def _factor_lines(explanation: Explanation) -> Iterator[str]:
    if explanation.split:
        yield from map(_factor_line, explanation.split.factors)
        for mode, (baseline, candidate) in explanation.split.modes.items():
            yield f"\t{mode} time: {words.quantity(candidate, 's')} against {words.quantity(baseline, 's')}"


def _factor_line(factor: Factor) -> str:
    title, unit, _shortfall = FACTORS[factor.name]
    ours, theirs = (words.quantity(value, unit) for value in (factor.candidate, factor.baseline))
    return f"\N{MULTIPLICATION SIGN}{factor.gain:.2f}\t{title}: {ours} against {theirs}"


def bearing_text(explanation: Explanation) -> str:
    """The slower side's value comes first, as in the sentence."""
    if explanation.contest.kind == "variants" or explanation.slower is None:
        return ""
    values = ((it.name, (it.baseline, it.candidate)) for it in explanation.bearing)
    named = [f"{name} ({it[explanation.slower]} against {it[1 - explanation.slower]})" for name, it in values]
    return f"May bear on it: {words.listing(named, DIFFERENCES_NAMED)}." if named else ""


def headlines(analysis: Analysis) -> list[str]:
    """The causes of the widest gaps, one for each case."""
    caused = [it for found in analysis.explanations for it in found if it.cause]
    widest: dict[tuple[str, ...], Explanation] = {}
    for it in sorted(caused, key=_gap, reverse=True):
        widest.setdefault(it.comparison.candidate.workload.key[:2], it)
    return [
        f"{analysis.short_name(it.comparison.candidate.workload)}: {it.sentence} {bearing_text(it)}".strip()
        for it in list(widest.values())[:HEADLINES]
    ]


def _gap(explanation: Explanation) -> float:
    return abs(math.log(explanation.comparison.gain or 1))


def profile_views(analysis: Analysis) -> list[ProfileView]:
    """Each comparison that has profiles, the widest gap first, and then each profile that is in none."""
    views: list[ProfileView] = []
    shown: set[tuple[System, WorkloadKey]] = set()

    def may_draw() -> bool:
        return len(views) < analysis.options.max_charts // CHARTS_FOR_A_PROFILE

    for it in sorted((it for found in analysis.explanations for it in found), key=_gap, reverse=True):
        sides = list(zip((it.contest.baseline, it.contest.candidate), (point.workload for point in it.points)))
        baseline, candidate = (analysis.profile(*side) for side in sides)
        if baseline and candidate:
            shown.update(sides)
            views.append(_compared(analysis, it, (baseline, candidate), may_draw()))
    for server in analysis.servers:
        for workload in server.points:
            if (server, workload) not in shown and (profile := analysis.profile(server, workload)):
                graphs = [flames.flame_graph(server.label, profile)] if profile.stacks and may_draw() else []
                title = f"{analysis.short_name(workload)} on {server.label}"
                views.append(ProfileView(title, list(profile.notes()), Table([]), graphs))
    return views


def _compared(analysis: Analysis, it: Explanation, profiles: tuple[Profile, Profile], draws: bool) -> ProfileView:
    said = [list(profile.notes()) for profile in profiles]
    notes = [note for note in said[0] if note in said[1]]
    notes += [f"{name}: {note}" for name, own in zip(it.names, said) for note in own if note not in notes]
    graphs = [flames.flame_graph(name, one) for name, one in zip(it.names, profiles) if one.stacks and draws]
    graphs += filter(None, [flames.difference(it.names, profiles)] if draws else [])
    title = f"{analysis.short_name(it.comparison.candidate.workload)}: {it.names[1]} against {it.names[0]}"
    return ProfileView(title, notes, _functions_table(it.names, analysis.changed_functions(it)), graphs)


def _functions_table(names: tuple[str, str], changes: list[FunctionChange]) -> Table:
    rows: list[Row] = [
        [
            it.function.name,
            Cell("in the kernel" if it.function.in_kernel else "with its system calls", "quiet"),
            *(words.quantity(seconds, "s") for seconds in (it.baseline, it.candidate)),
            words.quantity(abs(it.candidate - it.baseline), "s") + (" more" if it.candidate > it.baseline else " less"),
        ]
        for it in changes
    ]
    return Table.of(["Function", "Its time", *names, "For each operation"], rows, [*names, "For each operation"])


def explanation_record(analysis: Analysis, it: Explanation) -> Record:
    split = it.split
    return {
        "factors": [factor._asdict() for factor in split.factors] if split else None,
        "cpu_time": {mode: _by_side(*times) for mode, times in split.modes.items()} if split else None,
        "limits": _by_side(*it.limits),
        "largest": it.largest and it.largest.name,
        "cause": it.cause,
        "mode": it.mode,
        "sentence": it.sentence or None,
        "differences": [difference.name for difference in it.bearing],
        "functions": [
            {**change.function._asdict(), **_by_side(change.baseline, change.candidate)}
            for change in analysis.changed_functions(it)
        ],
    }


def _by_side(baseline: object, candidate: object = None) -> Record:
    return {"baseline": baseline, "candidate": candidate}
