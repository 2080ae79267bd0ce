"""The decision in sentences: what to buy, how firm that is, and what could change it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ..core.display import counted
from ..lock.weights import weights_text
from ..stats import firmness
from ..stats.ranking import MAX_LEFT_OUT, Ranking
from ..stats.score import Ratio
from . import words
from .analysis import Analysis
from .decision import Area, Decision
from .differences import accepted_sentences
from .labels import WorkloadLabels
from .money import ValueForMoney
from .variants import VariantRanking

MOST_CAVEATS = 5
_RULED_OUT_EXPLAINED = 2  # more would crowd out the other caveats
CONFIRM = (
    "The best of many is partly the luckiest, so its lead is likely to be smaller than this. "
    "Confirm it with a new run before you rely on it:"
)
_COSTS = {"total_cost": "total cost", "price": "price"}  # the first that is known of all decides


class FrontPage(NamedTuple):
    """`caveats` are those of the first screen, and `further_caveats` all the others."""

    recommendation: str
    firmness: str
    caveats: list[str]
    further_caveats: list[str]


def front_page(analysis: Analysis, decision: Decision) -> FrontPage:
    caveats = [*_doubts(analysis, decision), *analysis.caveats]
    firm = " ".join(_firmness(decision, analysis.labels))
    return FrontPage(recommendation(decision), firm, caveats[:MOST_CAVEATS], caveats[MOST_CAVEATS:])


def area_name(area: Area, labels: WorkloadLabels) -> str:
    return labels.case(*area) if len(area) > 1 and area[1] else labels.suite(area[0])


def deciding_cost(decision: Decision) -> tuple[str, ValueForMoney] | None:
    known = decision.values
    return next(((name, known[key]) for key, name in _COSTS.items() if key in known and known[key].ranks), None)


def recommendation(decision: Decision) -> str:
    ranking = decision.ranking
    if not ranking.eligible:
        return "No winner: no server was shown to meet every requirement."
    if not ranking.shares:
        return f"No winner: no point is comparable on all servers. The main cause: {_causes(ranking)[0]}."
    if not ranking.representative:
        return f"No winner: {words.share(ranking.left_out_share)} of the weight is not comparable on all servers."
    if len(ranking.eligible) == 1:
        return f"Buy {ranking.winner}: it is the only server that meets every requirement."
    return _for_a_winner(decision, ranking.winner) if ranking.winner else _for_a_tie(decision)


def _for_a_winner(decision: Decision, winner: str) -> str:
    ranking = decision.ranking
    second = list(ranking.ranks)[1]
    among = " of those that meet the requirements" if decision.unmet else ""
    lead = _lead(ranking.ratio(winner, second), second)
    cost = deciding_cost(decision)
    if cost is None:
        return f"Buy {winner}: it performs best{among}, {lead}."
    name, value = cost
    best = [server for server, rank in value.ranks.items() if rank == 1]
    if best == [winner]:
        return f"Buy {winner}: it performs best{among}, {lead}, and gives most for its {name}."
    if winner in best:
        return f"Buy {winner}: it performs best{among}, {lead}, and none gives clearly more for its {name}."
    more = ranking.ratio(best[0], winner).times(value.costs[winner] / value.costs[best[0]])
    return (
        f"Buy {winner} for performance, {lead}; "
        f"or {best[0]} for value, {words.change(more.centre)} per {name} against {winner}."
    )


def _for_a_tie(decision: Decision) -> str:
    first, cost = decision.ranking.first, deciding_cost(decision)
    tie = f"{words.names(first)} cannot be told apart"
    behind = ", ahead of the rest" if len(first) < len(decision.ranking.ranks) else ""
    if cost is None:
        return f"No sole winner: {tie}{behind}, so let price and terms decide."
    name, value = cost
    cheapest = [server for server in first if value.costs[server] == min(map(value.costs.__getitem__, first))]
    if len(cheapest) > 1:
        return f"No sole winner: {tie}{behind}, and {words.names(cheapest)} cost the same."
    if not _close(decision.ranking, cheapest[0]):
        return f"No winner yet: {tie}, but the measurements are too uncertain to let the {name} decide."
    return f"Buy {cheapest[0]} for its lower {name}: {tie} in performance{behind}."


def _close(ranking: Ranking, name: str) -> bool:
    """Whether a side that shares first place is at least estimated to be within the margin of the best."""
    return ranking.ratio(ranking.first[0], name).centre < 1 + ranking.margin or name == ranking.first[0]


def _lead(ratio: Ratio, over: str) -> str:
    return f"{words.change(ratio.centre)} against {over} ({words.change_span(ratio.interval)})"


def _firmness(decision: Decision, labels: WorkloadLabels) -> Iterator[str]:
    ranking = decision.ranking
    if decision.tipping_points:
        it = decision.tipping_points[0]
        yield (
            f"{it.rival} would draw level if the weight of {area_name(it.area, labels)} "
            f"went from {it.weight:g} to {words.digits(it.needed)}."
        )
    elif ranking.winner and len(ranking.ranks) > 1:
        yield "No change of a single weight would put another server first."
    if ranking.shares:
        points, suspect = counted(len(ranking.shares), "point"), words.share(decision.suspect_share)
        left_out = f", which leaves out {words.share(ranking.left_out_share)} of the weight" if ranking.left_out else ""
        accidental = "an unknown part" if decision.accidental_share is None else words.share(decision.accidental_share)
        yield f"The score is made of {points}{left_out}."
        yield f"Of it, {suspect} rests on suspect samples and {accidental} on accidental differences."


def _requirements(decision: Decision) -> Iterator[str]:
    if len(decision.unmet) > _RULED_OUT_EXPLAINED:
        yield f"{words.names(list(decision.unmet))} are ruled out by requirements that they were not shown to meet."
    else:
        for name, (first, *others) in decision.unmet.items():
            more = f", and by {len(others):,} more" if others else ""
            yield f"{name} is ruled out by {first.subject.partition(': ')[2]} ({first.detail.rstrip('.')}){more}."
    if decision.untested:
        yield f"A requirement was not tested: no measured point is selected by {words.names(decision.untested)}."


def _doubts(analysis: Analysis, decision: Decision) -> Iterator[str]:
    """What could change the decision."""
    ranking = decision.ranking
    yield from _requirements(decision)
    if differing := [name for name, found in decision.accidents.items() if found]:
        names = list(dict.fromkeys(it.name for found in decision.accidents.values() for it in found))
        sides = f"{ranking.baseline} and {words.names(differing)}"
        yield f"More than the hardware differed between {sides}: {words.listing(names)}."
    if ranking.left_out:
        limit = "" if ranking.representative else f" A winner needs {1 - MAX_LEFT_OUT:.0%} of the weight to count."
        yield f"Left out of the score: {words.listing(_causes(ranking), 2)}.{limit}"
    if ranking.winner and decision.suspect_share:
        first = firmness.without_suspect_points(ranking).first
        if first != [ranking.winner]:
            outcome = f"first place goes to {words.names(first)}" if first else "nothing is left to compare"
            yield f"Without the points that have suspect samples, {outcome}."
    given = [name for name, cost in decision.costs.items() if cost.watts and name not in decision.metered]
    if given and decision.metered:
        yield f"The watts of {words.names(given)} were given, and the others' measured under the benchmark's load."
    for fixed in analysis.fixed_weights:
        if fixed != analysis.asked_weights:
            yield f"These are not the weights that were fixed before the results ({weights_text(fixed)})."
    yield from accepted_sentences(it for contest in analysis.contests for it in analysis.differences(contest) or [])


def _causes(ranking: Ranking) -> list[str]:
    """Why points were left out, the weightiest cause first."""
    shares: dict[str, float] = defaultdict(float)
    for it in ranking.left_out:
        shares[it.cause + (f" on {words.names(list(it.sides))}" if it.sides else "")] += it.share
    return [f"{it} ({words.share(shares[it])} of the weight)" for it in sorted(shares, key=lambda it: -shares[it])]


def variants_headline(variants: VariantRanking, named_host: bool) -> str:
    ranking, best = variants.ranking, variants.best
    host = f" on {variants.system.label}" if named_host else ""
    if best is None:
        return f"No variant is named the best{host}: {words.share(ranking.left_out_share)} of the weight was left out."
    others = [name for name in ranking.first if name != best]
    if best == ranking.baseline and others:
        return f"Keep {best}{host}: it cannot be told apart from {words.names(others, most=3)}."
    if best == ranking.baseline:
        return f"Keep {best}{host}: it is the best, {_lead(ranking.ratio(best, ranking.order[1]), ranking.order[1])}."
    level = f", and cannot be told apart from {words.names(others, most=3)}" if others else ""
    return f"{best} is the best{host}, {_lead(ranking.ratio(best, ranking.baseline), ranking.baseline)}{level}."
