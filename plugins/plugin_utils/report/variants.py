"""Ranks the variants that a host ran, and gives the best as inventory lines, with the run that would confirm it."""

from __future__ import annotations

import math
import re
import shlex
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import yaml

from ..results.model import Record, WorkloadKey
from ..results.sample import identity
from ..stats.pairing import System, variants_in_order
from ..stats.points import MeasuredPoint
from ..stats.ranking import Ranking
from ..stats.weights import Weights
from . import words
from .options import Options

_POOLS = "storage_pools"


@dataclass
class VariantRanking:
    """`variants` are by the names that `ranking` has for them, the baseline first."""

    system: System
    variants: dict[str, Record]
    ranking: Ranking

    @cached_property
    def best(self) -> str | None:
        """There is no reason to leave the baseline for a variant that cannot be told from it."""
        first = self.ranking.first if self.ranking.representative else []
        return self.ranking.baseline if self.ranking.baseline in first else next(iter(first), None)

    @property
    def inventory_lines(self) -> str | None:
        return inventory_lines(self.variants[self.best]) if self.best else None

    @cached_property
    def confirming_command(self) -> str | None:
        """A new run of the best against the baseline and the next best. Of two variants, none was picked among many."""
        if self.best in (None, self.ranking.baseline) or len(self.variants) < 3:
            return None
        rivals = [self.variants[name] for name in dict.fromkeys((self.ranking.baseline, *self.ranking.order[:2]))]
        plan = [entry for variant in rivals for entry in _entries(list(self.ranking.shares), variant)]
        overrides = {"benchmark_experiment": "", "benchmark_run_name": "", "benchmark_plan": _joined(plan)}
        return f"ansible-playbook benchlab.poc.site -i INVENTORY -e {shlex.quote(_yaml(overrides, True).strip())}"


def rank_variants(system: System, weights: Weights, options: Options) -> Iterator[VariantRanking]:
    """One ranking for each set of variants that ran side by side, over all the cases that ran that set."""
    by_case: dict[tuple[Any, ...], list[WorkloadKey]] = defaultdict(list)
    for workload in system.points:
        by_case[workload.suite, workload.case, frozenset(workload.variant)].append(workload)
    by_set: dict[frozenset[str], list[WorkloadKey]] = defaultdict(list)
    for workloads in by_case.values():
        by_set[frozenset(it.key[3] for it in workloads)] += workloads
    for workloads in (workloads for keys, workloads in by_set.items() if len(keys) > 1):
        variants = variants_in_order(system, workloads, options.baseline_variant)
        names = _names(variants)
        sides: dict[str, dict[WorkloadKey, MeasuredPoint]] = {name: {} for name in names.values()}
        for it in workloads:
            sides[names[it.key[3]]][replace(it, key=(*it.key[:3], "{}"), variant={})] = system.points[it]
        ranking = Ranking(sides, weights, options.margin)
        ranking = ranking if ranking.planned else replace(ranking, weights={})  # they are about other work
        if ranking.shares:
            yield VariantRanking(system, {names[key]: variant for key, variant in variants.items()}, ranking)


def _names(variants: dict[str, Record]) -> dict[str, str]:
    """Each by the variables that tell it from the others."""
    first = next(iter(variants.values()))
    telling = [name for name in first if len({identity(variant[name]) for variant in variants.values()}) > 1]
    names = {key: words.settings(variant, telling) for key, variant in variants.items()}
    return names if len(set(names.values())) == len(names) else {key: key for key in variants}


def inventory_lines(variant: Record) -> str:
    """A variant that sets one key of a mapping or of a pool says so, since pasting it whole would drop the others."""
    whole: Record = {}
    parts: dict[str, Record] = defaultdict(dict)
    pools: dict[str, Record] = {}
    for path, value in sorted(variant.items()):
        name, _dot, key = path.partition(".")
        if name == _POOLS and "." in key:
            pool, _dot, key = key.partition(".")
            pools.setdefault(pool, {"name": pool})[key] = value
        elif key:
            parts[name][key] = value
        else:
            whole[name] = value
    blocks = [_yaml(whole)] if whole else []
    blocks += [f"# Add to the keys that {name} has:\n{_yaml({name: keys})}" for name, keys in parts.items()]
    blocks += [f"# Change in the pool that you have:\n{_yaml({_POOLS: list(pools.values())})}"] if pools else []
    return "".join(blocks).rstrip()


def _entries(workloads: list[WorkloadKey], variant: Record) -> Iterator[Record]:
    """Plan entries for these points under one variant. The points of a full sweep share an entry."""
    groups: dict[tuple[Any, ...], list[Record]] = defaultdict(list)
    for it in workloads:
        groups[it.suite, it.case, it.params.get("pool"), frozenset(it.params)].append(it.params)
    vary = {name: [value] for name, value in variant.items()}
    for (suite, case, pool, _keys), points in groups.items():
        full = math.prod(map(len, _axes(points).values())) == len(points)
        for axes in map(_axes, [points] if full else ([point] for point in points)):
            params = {name: values[0] for name, values in axes.items() if len(values) == 1 and name != "pool"}
            sweep = {name: values for name, values in axes.items() if len(values) > 1}
            entry = {"suite": suite, "case": case, "pool": pool, "params": params, "sweep": sweep, "vary": vary}
            yield {key: value for key, value in entry.items() if value}


def _axes(points: list[Record]) -> dict[str, list[Any]]:
    return {name: list({identity(point[name]): point[name] for point in points}.values()) for name in points[0]}


def _joined(plan: list[Record]) -> list[Record]:
    """Entries that differ in one varied variable only become one."""
    groups: dict[str, list[Record]] = defaultdict(list)
    for entry in plan:
        groups[identity({**entry, "vary": None})].append(entry)
    joined = []
    for entries in groups.values():
        axes = _axes([{name: values[0] for name, values in entry["vary"].items()} for entry in entries])
        joined += [{**entries[0], "vary": axes}] if math.prod(map(len, axes.values())) == len(entries) else entries
    return joined


class _AnsibleDumper(yaml.SafeDumper):
    """Writes text so that Ansible does not take it for a template."""

    def ignore_aliases(self, data: Any) -> bool:
        return True

    def choose_scalar_style(self) -> str:
        """Double quotes, since the shell's command puts single ones around it all."""
        return str(super().choose_scalar_style()).replace("'", '"')

    def represent_text(self, text: str) -> yaml.ScalarNode:
        if re.search(r"\{[{%#]", text):
            return self.represent_scalar("!unsafe", text, style='"')
        return self.represent_scalar("tag:yaml.org,2002:str", text, style=None if text.isprintable() else '"')


_AnsibleDumper.add_representer(str, _AnsibleDumper.represent_text)


def _yaml(document: Record, one_line: bool = False) -> str:
    return yaml.dump(document, Dumper=_AnsibleDumper, default_flow_style=one_line, sort_keys=False, width=math.inf)
