"""Once there are samples there is a report, so an option that does not apply to them becomes a note in it."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

from ..benchmark import catalogue
from ..contract.point import assignments
from ..core.display import some
from ..core.spelling import nearest, one_slip_apart
from ..results.model import WorkloadKey
from ..results.sample import includes
from ..stats.pairing import System
from ..stats.weights import Weights, shares
from .caveats import Caveat, Concern
from .money import unmatched
from .options import Options


class Applicable(NamedTuple):
    """`wrong_baselines` are the notes that also fail a gate, which was meant to hold against something else."""

    options: Options
    caveats: list[Caveat]
    wrong_baselines: list[str]


def applicable(options: Options, baselines: list[System], servers: list[System]) -> Applicable:
    """`baselines` are those of the `servers` that may be the baseline."""
    details: list[str] = []
    wrong: list[str] = []
    for amounts in (options.prices, options.watts):
        if names := unmatched(amounts, servers):
            verb = "was" if len(names) == 1 else "were"
            details.append(f"{amounts.variable} names {some(names)}, which {verb} not measured.")
    if baselines and options.baseline_host not in (None, *(it.host for it in baselines)):
        note = f"{options.role}_baseline_host names {options.baseline_host}, which has no samples here."
        (wrong if len(baselines) > 1 else details).append(f"{note} The baseline is {baselines[0].label}.")
        options = replace(options, baseline_host=None)
    variants = [workload.variant for server in servers for workload in server.points]
    if variants and not any(includes(it, options.baseline_variant) for it in variants):
        note = f"No point has the report_baseline_variant {assignments(options.baseline_variant)}, so it is not used."
        (wrong if any(variants) else details).append(note)
        options = replace(options, baseline_variant={})
    caveats = [*(Caveat(Concern.FAIRNESS, it) for it in wrong), *(Caveat(Concern.DETAIL, it) for it in details)]
    return Applicable(options, caveats, wrong)


def usable_weights(weights: Weights, workloads: set[WorkloadKey], variable: str) -> tuple[dict[str, float], list[str]]:
    """Those that can count, and a note on each of the others."""
    measured = sorted({name for it in workloads for name in (it.suite, f"{it.suite}.{it.case}")})
    suites = {*(it.suite for it in workloads), *catalogue.suite_names()}
    usable, notes = {}, []
    for name, weight in weights.items():
        is_known = name in suites or name.rpartition(".")[0] in suites
        if name in measured or (is_known and not any(one_slip_apart(name, other) for other in measured)):
            usable[name] = weight
        else:
            guess = "".join(f' Did you mean "{it}"?' for it in nearest(name, measured, 1, 0.7))
            notes.append(f'{variable}: "{name}" was not measured, so its weight is not used.{guess}')
    if workloads and not shares(workloads, usable):
        return {}, [*notes, f"{variable}: all that was measured has the weight 0, so everything weighs the same."]
    return usable, notes
