"""Whether nginx's answers under load were the ones that the point asks for."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ...contract import load
from ...contract.suite import Check, judged

SHORTEST_SHARE = 0.5  # of the probed answer's length; a page may vary, and a redirect in its place is far shorter


@dataclass(frozen=True)
class Scripted:
    """What wrk_own.lua saw. `pipeline` requests go in one write; `statuses` are counted only where it has a hook."""

    pipeline: int = 1
    delays: bool = False
    statuses: Mapping[int, int] | None = None

    @classmethod
    def of(cls, outputs: Sequence[str]) -> Scripted:
        records: list[dict[str, Any]] = [it for output in outputs for it in load.records("SCRIPT", output)[-1:]]
        if not records:
            return cls()
        statuses = Counter[int]()
        for record in records:
            statuses.update({int(status): count for status, count in (record["statuses"] or {}).items()})
        return cls(records[0]["pipeline"], records[0]["delays"], dict(sorted(statuses.items())) or None)


def status_check(expected: Sequence[int], requests: int, from_400: int, statuses: Mapping[int, int] | None) -> Check:
    """Without `statuses`, wrk tells only how many answers had a status from 400 up."""
    wanted = " or ".join(map(str, expected))
    if statuses is not None:
        others = {status: count for status, count in statuses.items() if status not in expected}
        wrong, said = sum(others.values()), f"nginx answered with {' and '.join(map(str, others))}, not only {wanted}"
    elif min(expected) >= 400:
        wrong, said = requests - from_400, f"nginx answered with a status below 400, not only {wanted}"
    else:
        wrong, said = from_400, "nginx answered with errors"
    advice = f"{said}, which wrk counts as work done. See journalctl --unit benchlab-nginx."
    return judged("error_answers", wrong > 0, wrong, 0, advice, "invalid")


def length_check(probed: int, requests: int, received: int) -> Check:
    """Finds what the status cannot, where wrk does not count it: a login that expired, and led to redirects."""
    mean, least = round(received / requests), int(SHORTEST_SHARE * probed)
    advice = (
        f"The answers had {mean:,} bytes on average, and the one before the load had {probed:,}. "
        "The site may have turned to redirects or to another page. Request it by hand."
    )
    return judged("answer_length", mean < least, mean, least, advice)
