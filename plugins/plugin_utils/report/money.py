"""What each server costs to buy and to run, and the score that it gives for that."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from ..results.model import mapping
from ..stats.pairing import System
from ..stats.ranking import Ranking
from ..stats.score import Ratio
from .options import Amounts, Options

HOURS_A_YEAR = 8766  # with leap days
MEASURES = ("price", "energy", "total_cost")


class ServerCost(NamedTuple):
    """`energy` is in kWh over the years given. What cannot be worked out is None."""

    price: float | None
    watts: float | None
    energy: float | None
    energy_cost: float | None
    total_cost: float | None


class ValueForMoney(NamedTuple):
    """Score per cost against that of `reference`. There are ranks only if every eligible server's cost is known."""

    reference: str
    costs: dict[str, float]
    ratios: dict[str, Ratio]
    ranks: dict[str, int]


def cost_of(price: float | None, watts: float | None, options: Options) -> ServerCost:
    energy = watts * HOURS_A_YEAR * options.years / 1000 if watts else None
    energy_cost = energy * options.energy_price if energy and options.energy_price is not None else None
    return ServerCost(
        price, watts, energy, energy_cost, price + energy_cost if price and energy_cost is not None else None
    )


def values_for_money(ranking: Ranking, costs: Mapping[str, ServerCost]) -> dict[str, ValueForMoney]:
    """By measure, for those that are known of two servers or more."""
    values = {}
    for measure in MEASURES:
        known = {name: amount for name in ranking.scores if (amount := getattr(costs[name], measure))}
        if len(known) > 1:
            reference = next(iter(known))
            ratios = {name: ranking.ratio(name, reference).times(known[reference] / known[name]) for name in known}
            eligible = {name: known[name] for name in ranking.eligible if name in known}
            ranks = ranking.ranks_per(eligible) if len(eligible) == len(ranking.eligible) else {}
            values[measure] = ValueForMoney(reference, known, ratios, ranks)
    return values


def amounts_by_server(amounts: Amounts, servers: list[System]) -> dict[str, float]:
    """Each server's price or power, by its label.

    What was written for `report` does not count under a name that several of the compared runs use.
    """
    names = {server.label: _names(server) for server in servers}
    usable = {
        name: amount
        for name, amount in amounts.by_name.items()
        if not amounts.inherited or sum(name in known for known in names.values()) == 1
    }
    return {label: usable[name] for label, known in names.items() for name in reversed(known) if name in usable}


def unmatched(amounts: Amounts, servers: list[System]) -> list[str]:
    """The names in the list that are no server's."""
    return [name for name in amounts.by_name if name not in _known_names(servers)]


def _names(server: System) -> list[str]:
    """The names under which a server's figure may be given, the most specific first."""
    days = server.by_run
    return [server.label, server.side, *(day.run.folder.name for day in days), *(day.host for day in days)]


def _known_names(servers: list[System]) -> set[str]:
    runs = [day.run for server in servers for day in server.by_run]
    unmeasured = (str(host) for run in runs for host in (*run.records, *mapping(run.info.get("lost"))))
    return {name for server in servers for name in _names(server)}.union(unmeasured)
