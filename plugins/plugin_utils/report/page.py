"""Assembles report.html: one file, with no script and nothing to fetch."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
from markupsafe import Markup

from ..core.display import counted, duration_text
from ..results.model import MIN_REPEATS, StoredRun, mapping, number
from ..stats.robust import MAX_REJECTED
from . import answer, energy, evidence, peaks, plot, recommendation, standings, tables, why, words
from .analysis import Analysis
from .charts import choose_charts
from .decision import Decision
from .differences import flatten
from .figures import Chart
from .footnotes import Footnotes
from .machines import machines_table
from .reported import claims_table


class Drawing(NamedTuple):
    chart: Chart
    svg: Markup
    legend: list[tuple[str, str, str]]


def render_page(analysis: Analysis) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    notes = environment.globals["notes"] = Footnotes()
    return words.printable(notes.resolved(environment.get_template("report.html.j2").render(_content(analysis))))


def _content(analysis: Analysis) -> dict[str, Any]:
    charts, more_charts = choose_charts(analysis)
    doubtful, more_doubtful = evidence.doubtful_table(analysis)
    details = evidence.typical_details(analysis)
    commands, abridged = evidence.command_listings(analysis, details)
    hosts = evidence.host_records(analysis)
    answers = answer.answers(analysis)
    return {
        "title": answer.title(analysis),
        "question": mapping(analysis.runs[0].info.get("experiment")).get("question"),
        "runs": [(run.name, _run_line(run)) for run in analysis.runs],
        "options": analysis.options,
        "decision": analysis.decision and _decision(analysis, analysis.decision),
        "variants": [
            {
                "headline": recommendation.variants_headline(variants, len(analysis.servers) > 1),
                "cases": words.listing(
                    list(dict.fromkeys(analysis.labels.case(*it.key[:2]) for it in variants.ranking.shares))
                ),
                "table": standings.ranking_table(variants.ranking, "Variant"),
                "left_out": standings.left_out_table(variants.ranking, analysis.labels),
                "lines": variants.inventory_lines,
                "command": variants.confirming_command,
            }
            for variants in analysis.variant_rankings
        ],
        "confirm": recommendation.CONFIRM,
        "claims": claims_table(analysis.claims),
        "several_days": any(server.days for server in analysis.servers),
        "gate": analysis.gate,
        "conditions": analysis.gate and {passed: tables.gate_table(analysis.gate, passed) for passed in (False, True)},
        "accidents": answer.accidents(analysis),
        "accidents_title": answer.ACCIDENTS,
        "answers": answers,
        "highlights": None if any(item.tally for item in answers) else answer.highlights(analysis),
        "scoreboard": answer.scoreboard(analysis),
        "caveats": analysis.caveats,
        "contests": [
            {
                "title": answer.contest_title(contest),
                "differences": evidence.differences_table(analysis, contest),
                "table": tables.comparison_table(analysis, contest),
                "missing": tables.missing_table(analysis, contest),
            }
            for contest in analysis.contests
        ],
        "tested": sum(bool(item.interval) for contest in analysis.contests for item in contest.comparisons),
        **_why(analysis),
        "best": tables.best_table(analysis),
        "best_title": tables.best_title(analysis),
        "cases": [
            {
                "name": case.name,
                "label": analysis.labels.case(case.suite, case.case),
                "metric": ", ".join(dict.fromkeys(point.primary for _system, point in case.entries if point.primary)),
                "fixed": words.settings(case.fixed),
                "table": tables.case_table(case, analysis.labels),
                "metrics": tables.metrics_table(case),
                "drawings": [_drawing(chart, f"{place}.{i}") for i, chart in enumerate(charts.get(case.name, []))],
            }
            for place, case in enumerate(analysis.cases.values())
        ],
        "searches": [
            {
                "name": name,
                "table": peaks.outcomes_table(searches),
                "pilots": peaks.pilots_table(searches),
                "drawings": [_drawing(chart, f"peak{place}.{i}") for i, chart in enumerate(charts.get(name, []))],
            }
            for place, (name, searches) in enumerate(peaks.search_groups(analysis).items())
        ],
        "two_stage": any(run.precision for run in analysis.runs),
        "more_charts": more_charts,
        "counters": evidence.counters_tables(analysis, details),
        "doubtful": doubtful,
        "more_doubtful": more_doubtful,
        "skipped": evidence.skipped_table(analysis),
        "findings": evidence.findings_table(hosts),
        "facts": {kind: evidence.facts_tables(hosts, kind) for kind in ("overview", "hardware", "limits", "software")},
        "settings": [(label, evidence.settings_table(record)) for label, record in hosts],
        "commands": commands,
        "abridged": abridged,
        "provenance": [(run.name, _provenance(run)) for run in analysis.runs],
        "min_repeats": MIN_REPEATS,
        "max_rejected": f"{MAX_REJECTED:.0%}",
        "margin": f"{analysis.options.margin * 100:g}%",
    }


def _why(analysis: Analysis) -> dict[str, Any]:
    titles = [answer.contest_title(contest) for contest in analysis.contests]
    entries = [entry for case in analysis.cases.values() for entry in case.entries]
    names = {point.workload: analysis.short_name(point.workload) for _system, point in entries}
    explained = (why.why_table(analysis, found) for found in analysis.explanations)
    efficiency = (energy.efficiency_table(contest, names) for contest in analysis.contests)
    return {
        "why": [(title, table) for title, table in zip(titles, explained) if table.rows],
        "profiles": why.profile_views(analysis),
        "charts_for_a_profile": why.CHARTS_FOR_A_PROFILE,
        "idle": energy.idle_table(analysis.systems),
        "power": energy.power_table([(names[point.workload], system, point) for system, point in entries]),
        "efficiency": [(title, table) for title, table in zip(titles, efficiency) if table.rows],
    }


def _decision(analysis: Analysis, decision: Decision) -> dict[str, Any]:
    ranking, labels = decision.ranking, analysis.labels
    in_gate = set(analysis.gate.failures if analysis.gate else ())
    return {
        **recommendation.front_page(analysis, decision)._asdict(),
        "tone": "better"
        if ranking.winner
        else "equivalent"
        if ranking.representative and ranking.ranks
        else "inconclusive",
        "baseline": ranking.baseline,
        "metered": decision.metered,
        "ranking": standings.ranking_table(ranking, "Server", decision),
        "drawing": _drawing(standings.areas_chart(decision, labels), "areas") if ranking.shares else None,
        "machines": machines_table(decision),
        "areas": standings.areas_tables(decision, labels),
        "pairs": standings.pairs_table(ranking),
        "tipping": standings.tipping_table(decision, labels),
        "left_out": standings.left_out_table(ranking, labels),
        "unmet": tables.conditions_table(
            [it for unmet in decision.unmet.values() for it in unmet if it not in in_gate]
        ),
        "money": standings.money_table(decision),
    }


def _drawing(chart: Chart, salt: str) -> Drawing:
    return Drawing(
        chart, Markup(plot.draw(chart, salt)), plot.legend(chart)
    )  # Matplotlib escapes the text that it draws


def _run_line(run: StoredRun) -> str:
    parts = [
        f"lab: {run.info['lab']}" if run.info.get("lab") else "",
        re.sub(r"T(\d\d:\d\d)[\d:.]*(Z|\+00:00)$", r" \1 UTC", str(run.info.get("started") or "")),
        counted(len({sample.host for sample in run.samples}), "host"),
        counted(len({sample.workload for sample in run.samples}), "point"),
        counted(len(run.samples), "sample"),
    ]
    return " · ".join(part for part in parts if part)


def _provenance(run: StoredRun) -> str:
    known = {
        name: run.info[name]
        for name in ("state", "started", "ended", "seed", "repeats")
        if run.info.get(name) is not None
    }
    if run.precision:
        known["precision"] = f"{run.precision * 100:g}%"
    for name in ("estimate", "budget"):
        if (planned := number(mapping(run.info.get(name)).get("seconds"))) is not None:
            known[name] = duration_text(planned)
    for name, seconds in mapping(run.info.get("timing")).items():
        if number(seconds) is not None:
            known[name] = round(seconds)
    return ", ".join(f"{name} {text}" for name, text in flatten({**known, **mapping(run.info.get("versions"))}).items())
