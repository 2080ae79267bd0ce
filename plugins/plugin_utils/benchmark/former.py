"""The plan that an inventory gave with the shipped experiments of an earlier release."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..contract.point import Point
from ..core.errors import LabError
from ..core.plan import Lab
from ..core.variables import Variables
from ..lock.revisions import with_experiments_of
from .expansion import LabUnder, expand


def former_points(revision: int, variables: Variables, lab_under: LabUnder) -> list[Point]:
    """`revision` is the lock's. Raises LabError if this inventory could not have run those experiments."""
    unfit: list[Mapping[str, Any]] = []

    def tolerant(variant: Mapping[str, Any]) -> Lab:
        try:
            return lab_under(variant)
        except LabError:  # a shipped experiment leaves such a variant out, but its file would be refused whole
            unfit.append(variant)
            return lab_under({})

    selection = expand(Variables(with_experiments_of(revision, variables.data)), tolerant)
    return [point for point in selection.points if point.variant not in unfit]
