"""The decision and the variants' rankings, as summary.json and comparison.json hold them."""

from __future__ import annotations

from ..results.model import Record
from ..stats.ranking import Ranking
from ..stats.score import Ratio
from .analysis import Analysis
from .decision import Decision
from .money import MEASURES, ValueForMoney
from .recommendation import front_page
from .standings import pair_verdict
from .variants import VariantRanking


def decision_record(analysis: Analysis) -> Record | None:
    decision = analysis.decision
    if decision is None:
        return None
    ranking, front = decision.ranking, front_page(analysis, decision)
    order = ranking.order
    return {
        **_ranking(ranking),
        "ranking": [{**_standing(ranking, name), **_server(decision, name)} for name in order],
        "recommendation": front.recommendation,
        "caveats": front.caveats,
        "pairs": [
            {"name": one, "against": other, **_score(ranking.ratio(one, other))}
            | {"verdict": pair_verdict(ranking, one, other)}
            for place, one in enumerate(order)
            for other in order[place + 1 :]
        ],
        "weights": dict(ranking.weights),
        "areas": [
            {
                "area": ".".join(area),
                "share": decision.share(workloads),
                "scores": {name: _score(ratio) for name, ratio in decision.ratios_over(workloads).items()},
            }
            for depth in (1, 2)
            for area, workloads in decision.areas(depth).items()
        ],
        "tipping_points": [{**it._asdict(), "area": ".".join(it.area)} for it in decision.tipping_points],
        "suspect_share": decision.suspect_share,
        "accidental_share": decision.accidental_share,
        "years": analysis.options.years,
        "energy_price": analysis.options.energy_price,
    }


def variants_record(variants: VariantRanking) -> Record:
    ranking = variants.ranking
    return {
        "host": variants.system.label,
        **_ranking(ranking),
        "ranking": [{**_standing(ranking, name), "variant": variants.variants[name]} for name in ranking.order],
        "best": variants.best,
        "inventory_lines": variants.inventory_lines,
        "confirming_command": variants.confirming_command,
    }


def _ranking(ranking: Ranking) -> Record:
    left_out = [
        {**it.workload.as_record(), "share": it.share, "cause": it.cause, "sides": it.sides} for it in ranking.left_out
    ]
    return {
        "winner": ranking.winner,
        "baseline": ranking.baseline,
        "left_out_share": ranking.left_out_share,
        "left_out": left_out,
    }


def _standing(ranking: Ranking, name: str) -> Record:
    return {"name": name, "rank": ranking.ranks.get(name), **_score(ranking.ratio(name, ranking.baseline))}


def _server(decision: Decision, name: str) -> Record:
    unmet = [condition._asdict() for condition in decision.unmet.get(name, [])]
    values = {f"per_{measure}": _value(decision.values.get(measure), name) for measure in MEASURES}
    return {"unmet": unmet, **decision.costs[name]._asdict(), "watts_measured": name in decision.metered, **values}


def _value(value: ValueForMoney | None, name: str) -> Record | None:
    if value is None or name not in value.ratios:
        return None
    return {**_score(value.ratios[name]), "rank": value.ranks.get(name), "against": value.reference}


def _score(ratio: Ratio) -> Record:
    return {"score": ratio.centre, "interval": ratio.interval}
