"""The decision's tables, and its chart."""

from __future__ import annotations

from collections import defaultdict

from ..core.display import counted
from ..results.model import WorkloadKey
from ..stats.ranking import Ranking
from ..stats.score import Ratio
from ..stats.weights import weight_of
from . import words
from .cells import Cell, Row, Table
from .decision import Area, Decision
from .figures import Axis, Chart, ChartMark, Line
from .labels import WorkloadLabels
from .money import ValueForMoney
from .recommendation import area_name, deciding_cost

_MOST_AREAS_DRAWN = 9
_MOST_SIDE_BY_SIDE = 8
_PER = {"price": "Per price", "energy": "Per kWh", "total_cost": "Per total cost"}


def ranking_table(ranking: Ranking, what: str, decision: Decision | None = None) -> Table:
    """Scores are against the baseline. With a decision, the score per cost stands beside them."""
    name, value = (decision and deciding_cost(decision)) or ("cost", None)
    rows: list[Row] = [
        [
            Cell(_rank(ranking.ranks, side), "" if side in ranking.ranks else "name warn"),
            Cell(side, "strong better" if side == ranking.winner else "strong"),
            *_against(ranking.ratio(side, ranking.baseline), side == ranking.baseline),
            _value(value, side, ranked=False),
        ]
        for side in ranking.order
    ]
    figures = ["Score", "95% interval", f"Score per {name}"]
    return Table.of(["Rank", what, *figures], rows, figures)


def _rank(ranks: dict[str, int], side: str) -> str:
    if side not in ranks:
        return "ruled out"
    return f"{ranks[side]}{'=' if list(ranks.values()).count(ranks[side]) > 1 else ''}"


def _against(ratio: Ratio, is_baseline: bool) -> Row:
    if is_baseline:
        return [Cell("baseline", "quiet"), ""]
    return [Cell(words.change(ratio.centre), "strong"), words.change_span(ratio.interval)]


def _value(value: ValueForMoney | None, side: str, ranked: bool = True) -> Cell:
    if value is None or side not in value.ratios:
        return Cell(words.UNKNOWN)
    ratio = value.ratios[side]
    remarks = ["" if side == value.reference else words.change_span(ratio.interval)]
    remarks += [f"rank {_rank(value.ranks, side)}"] if side in value.ranks else []
    text = "baseline" if side == value.reference else words.change(ratio.centre)
    style = "strong" if value.ranks.get(side) == 1 else "quiet" if side == value.reference else ""
    return Cell(text, style, "\n".join(filter(None, remarks)) if ranked else "")


def money_table(decision: Decision) -> Table:
    def values(name: str) -> list[Cell]:
        return [_value(decision.values.get(measure), name) for measure in _PER]

    def costs(name: str) -> list[Cell]:
        price, watts, *rest = (Cell(words.amount(amount)) for amount in decision.costs[name])
        source = "measured" if name in decision.metered else "given" if decision.costs[name].watts else ""
        return [price, watts._replace(remark=source if decision.metered else ""), *rest]

    rows: list[Row] = [[Cell(name, "name"), *costs(name), *values(name)] for name in decision.ranking.order]
    figures = ["Price", "Watts", "kWh", "Energy cost", "Total cost", *_PER.values()]
    table = Table.of(["Server", *figures], rows, figures)
    return table if len(table.headers) > 1 else Table([])


def pairs_table(ranking: Ranking) -> Table:
    order = ranking.order
    rows: list[Row] = [
        [Cell(name, "name"), Cell(other, "name"), *_pair(ranking, name, other)]
        for place, name in enumerate(order)
        for other in order[place + 1 :]
    ]
    return Table.of(["Server", "Against", "Score", "95% interval", "Verdict"], rows, ["Score", "95% interval"])


def pair_verdict(ranking: Ranking, name: str, other: str) -> str:
    ratio = ranking.ratio(name, other)
    if ranking.leads(name, other):
        return "better"
    if ranking.leads(other, name):
        return "worse"
    return "equivalent" if max(ratio.interval[1], 1 / ratio.interval[0]) <= 1 + ranking.margin else "inconclusive"


def _pair(ranking: Ranking, name: str, other: str) -> Row:
    verdict = pair_verdict(ranking, name, other)
    return [*_against(ranking.ratio(name, other), False), Cell(verdict, f"verdict {verdict}")]


def areas_tables(decision: Decision, labels: WorkloadLabels) -> list[Table]:
    """Each suite, followed by its cases if it has several."""
    cases, rows = decision.areas(2), []
    for suite, workloads in decision.areas(1).items():
        own = {area: points for area, points in cases.items() if area[:1] == suite}
        parts = {suite: workloads, **(own if len(own) > 1 else {})}
        rows += [(area, points, decision.ratios_over(points)) for area, points in parts.items()]
    others = [name for name in decision.ranking.order if name != decision.ranking.baseline]
    tables = []
    for start in range(0, len(others), _MOST_SIDE_BY_SIDE - 2):
        names = others[start : start + _MOST_SIDE_BY_SIDE - 2]
        cells = [_area(decision, labels, *row[:2]) + [_spanned(row[2][name]) for name in names] for row in rows]
        tables.append(Table.of(["Area", "Weight", "Share", *names], cells, ["Weight", "Share", *names]))
    return tables


def _area(decision: Decision, labels: WorkloadLabels, area: Area, workloads: list[WorkloadKey]) -> list[Cell]:
    remark = f"{'.'.join(area)}, {counted(len(workloads), 'point')}"
    return [
        Cell(area_name(area, labels), "strong" if len(area) == 1 else "indented", remark),
        Cell(f"{weight_of(decision.ranking.weights, *area):g}"),
        Cell(words.share(decision.share(workloads))),
    ]


def _spanned(ratio: Ratio) -> Cell:
    tone = "better" if ratio.interval[0] > 1 else "worse" if ratio.interval[1] < 1 else ""
    return Cell(words.change(ratio.centre), tone, words.change_span(ratio.interval))


def tipping_table(decision: Decision, labels: WorkloadLabels) -> Table:
    rows: list[Row] = [
        [
            Cell(area_name(it.area, labels), remark=".".join(it.area)),
            f"{it.weight:g}",
            words.digits(it.needed),
            it.rival,
        ]
        for it in decision.tipping_points
    ]
    return Table.of(["The weight of", "Is", "Would have to be", "To draw level"], rows, ["Is", "Would have to be"])


def left_out_table(ranking: Ranking, labels: WorkloadLabels) -> Table:
    groups = defaultdict(list)
    for it in ranking.left_out:
        groups[it.workload.key[:2], it.cause, it.sides].append(it.share)
    rows: list[Row] = [
        [
            Cell(area_name(area, labels), remark=" ".join(area)),
            str(len(shares)) if area[1] else "",
            words.share(sum(shares)),
            cause,
            ", ".join(sides) or "all",
        ]
        for (area, cause, sides), shares in groups.items()
    ]
    return Table.of(["Case", "Points", "Weight", "Why", "On"], rows, ["Points", "Weight"])


def areas_chart(decision: Decision, labels: WorkloadLabels) -> Chart:
    """By suite, or by case where there is only one. The weightiest are drawn, after the whole score."""
    ranking = decision.ranking
    areas = decision.areas(1 if len(decision.areas(1)) > 1 else 2)
    drawn = (
        sorted(areas, key=lambda area: -round(decision.share(areas[area]), 9))[:_MOST_AREAS_DRAWN]
        if len(areas) > 1
        else []
    )
    columns = [{name: ranking.ratio(name, ranking.baseline) for name in ranking.order}]
    columns += [decision.ratios_over(areas[area]) for area in drawn]
    names = ["Overall", *(area_name(area, labels) for area in drawn)]
    lines = [Line(name, [ChartMark(x, *it[name]) for x, it in enumerate(columns)]) for name in ranking.order]
    more = f"; the {len(drawn)} weightiest of {len(areas)} areas" if 0 < len(drawn) < len(areas) else ""
    x = Axis("", ticks={float(place): name for place, name in enumerate(names)})
    return Chart("areas", "By area", f"against {ranking.baseline}; higher is better{more}", x, Axis(""), lines)
