"""The weights of the score: the inventory's, and those that a lock fixed before any result existed."""

from __future__ import annotations

from collections.abc import Mapping

from ..core.errors import LabError
from ..core.fields import Fields
from .file import lock_path, read_lock
from .weight_form import read_weights as read_weights

VARIABLES = ("compare_weights", "report_weights")  # the first that is set counts


def declared_weights(variables: Fields) -> dict[str, float]:
    return next(filter(None, (read_weights(variables, name) for name in VARIABLES)), {})


def locked_weights(variables: Fields) -> dict[str, float] | None:
    """Those in `lock_file`; None when no lock is named, or it holds none."""
    path = lock_path(variables)
    return read_lock(path).weights if path else None


def weights_in_force(variables: Fields) -> dict[str, float]:
    return declared_weights(variables) or locked_weights(variables) or {}


def agreed_weights(by_server: Mapping[str, dict[str, float]]) -> dict[str, float]:
    """A lock has one set of weights, since all servers are scored alike."""
    servers = sorted(by_server)
    for other in servers[1:]:
        if by_server[other] != by_server[servers[0]]:
            raise LabError(
                f"The weights are {weights_text(by_server[servers[0]])} on {servers[0]}, but "
                f"{weights_text(by_server[other])} on {other}, so no lock was written. "
                "Set them once for all servers, in group_vars/lab_servers.yml."
            )
    return by_server[servers[0]] if servers else {}


def departure(variables: Fields, locked: Mapping[str, float] | None) -> str | None:
    """How the inventory's weights differ from the lock's. An inventory without any takes the lock's."""
    declared = declared_weights(variables)
    if not declared or declared == locked:
        return None
    return (
        f"The weights are {weights_text(declared)} here, but {weights_text(locked)} in the lock. A run takes those of "
        "the inventory. Remove them from it, or write the lock again before anything is measured."
    )


def weights_text(weights: Mapping[str, float] | None) -> str:
    return " ".join(f"{name}={weights[name]:.12g}" for name in sorted(weights)) if weights else "none"
