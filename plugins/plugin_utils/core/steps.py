"""From every role's plan to the one thing to do next."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from .errors import LabError
from .plan import Plan

MOST_PASSES = 4  # a role may need several: install, then configure what can only then be observed
MOST_IN_BRIEF = 6


@dataclass(frozen=True)
class RoleStep:
    """One run of a role's task file."""

    role: str
    tasks: str
    actions: list[str]
    apply: dict[str, Any]


def refusals(plans: Mapping[str, Plan[Any]]) -> list[str]:
    """Every refusal, and the blockers that no earlier role's work can clear."""
    found: list[str] = []
    work_before = False
    for plan in plans.values():
        found += plan.refusals + ([] if work_before else plan.blockers)
        work_before = work_before or bool(plan.actions or plan.packages)
    return list(dict.fromkeys(found))


def pending(plans: Mapping[str, Plan[Any]], tasks: str) -> list[RoleStep]:
    """The steps that remain, in order. All roles' packages come first, in one transaction."""
    steps = [RoleStep(role, tasks, [*plan.actions, *plan.updates], plan.apply) for role, plan in plans.items()]
    steps = [step for step in steps if step.actions]
    packages = sorted({package for plan in plans.values() for package in plan.packages})
    if packages:
        steps.insert(0, RoleStep("lab", "packages", [f"install {', '.join(packages)}"], {"packages": packages}))
    return steps


def check_progress(step: RoleStep, done: Sequence[Mapping[str, Any]]) -> None:
    """Refuse to go round in circles when a change does not read back."""
    earlier = [past["actions"] for past in done if past["role"] == step.role]
    repeated = bool(done) and done[-1]["role"] == step.role and done[-1]["actions"] == step.actions
    if repeated or len(earlier) >= MOST_PASSES:
        raise LabError(
            f"The {step.role} role made these changes, but they do not read back: {'; '.join(step.actions)}."
        )


def in_brief(actions: Sequence[str]) -> str:
    """On one line, with the files counted."""
    files = [it for it in actions if re.fullmatch(r"write /\S+", it)]
    if len(files) > 1:
        actions = [f"write {len(files)} files", *(it for it in actions if it not in files)]
    more = [f"and {len(actions) - MOST_IN_BRIEF} more"] if actions[MOST_IN_BRIEF:] else []
    return "; ".join([*actions[:MOST_IN_BRIEF], *more])
