"""Why one side of a comparison is slower: the largest factor, each side's limit, and what differs that bears on it."""

from __future__ import annotations

import math
import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from ..lock.sorting import Difference
from ..results.sample import identity
from ..stats import factors
from ..stats.factors import Factor, Split
from ..stats.pairing import Contest
from ..stats.points import MeasuredPoint, unlike_work
from ..stats.verdicts import Comparison
from . import makers, words
from .differences import may_affect

CPU_LIMITS = ("server CPU", "one core")
# Each factor's title, its unit, and how the slower side falls short in it.
FACTORS = {
    factors.BUSY: ("Busy CPUs", "1", "fewer CPUs were busy"),
    factors.CLOCK: ("Clock", "Hz", "its clock was lower"),
    factors.IPC: ("IPC", "1", "it ran fewer instructions in a cycle"),
    factors.INSTRUCTIONS: ("Instructions an operation", "1", "each operation took more instructions"),
    factors.CYCLES: ("Cycles an operation", "1", "each operation took more cycles"),
    factors.TIME: ("CPU time an operation", "s", "each operation took more CPU time"),
}
_SERVICE = r"(nginx|mysql)\.(?!workers|worker_cpus|cpus|ports|location|configuration)"
_CODE = rf"{_SERVICE}|software\.|storage\.|network\.|kernel\.(sysctl|queue|boot_arg)|hardware\.cpu\.(arch|mitig)"
_PIPELINE = r"hardware\.(cpu\.(model|caches|threads)|memory|numa\.node0)|kernel\.(thp|huge|smt)|.*(placement|numa_)"
_CLOCK = r"hardware\.(cpu\.(model|max_mega|frequency)|firmware\.settings)|kernel\.(cpu_|tuned|boot_arg\..*(state|idle))"
_CPUS = r"limits\.cpu_quota|hardware\.cpu\.(cores|threads|sockets|usable)|kernel\.(smt|boot_arg\.(isol|nosmt|maxcpus))"
_WORKERS = r"(nginx|mysql)\.(workers|worker_cpus|cpus|instances|placement)|network\..*(irq|channels|rps)"
_WRITING = r"mysql\.(innodb_(flush|io|double|buffer_pool_size)|sync)"
_BEARS_ON = {
    factors.BUSY: f"{_CPUS}|{_WORKERS}",
    factors.CLOCK: _CLOCK,
    factors.IPC: _PIPELINE,
    factors.INSTRUCTIONS: _CODE,
    factors.CYCLES: f"{_PIPELINE}|{_CODE}",
    factors.TIME: f"{_CLOCK}|{_PIPELINE}|{_CODE}",
    "drive": rf"hardware\.drives|storage\.|kernel\.(queue|iosched)|{_WRITING}",
    "link": r"hardware\.(nics|drives)|network\.",
}


@dataclass
class Explanation:
    """`differences` are those between the contest's hosts."""

    contest: Contest
    comparison: Comparison
    split: Split | None
    differences: list[Difference]

    @property
    def points(self) -> tuple[MeasuredPoint, MeasuredPoint]:
        return self.comparison.baseline, self.comparison.candidate

    @property
    def names(self) -> tuple[str, str]:
        if self.contest.kind != "variants":
            return self.contest.baseline.label, self.contest.candidate.label
        baseline, candidate = (words.settings(point.workload.variant) or "no variant" for point in self.points)
        return baseline, candidate

    @property
    def slower(self) -> int | None:
        """0 for the baseline and 1 for the candidate. Without a verdict there is nothing to explain."""
        return {"better": 0, "worse": 1}.get(self.comparison.verdict)

    @cached_property
    def limits(self) -> list[str | None]:
        """What was saturated in most of each side's repeats."""
        return [Counter(it.limit for it in point.usable).most_common(1)[0][0] for point in self.points]

    @property
    def largest(self) -> Factor | None:
        return self.split.largest if self.split and self.slower is not None else None

    @property
    def cause(self) -> str | None:
        """A factor is a cause only on a side that ran out of CPU. Elsewhere, idle CPUs just wait for something else."""
        limit = None if self.slower is None else self.limits[self.slower]
        if limit in CPU_LIMITS:
            return self.largest and self.largest.name
        return limit if limit in _BEARS_ON else None

    @property
    def mode(self) -> str | None:
        """The mode that holds over half of the slower side's extra CPU time."""
        if self.slower is None or not (self.split and self.largest and self.largest.name != factors.BUSY):
            return None
        extra = {mode: times[self.slower] - times[1 - self.slower] for mode, times in self.split.modes.items()}
        return next((mode for mode in extra if extra[mode] > sum(extra.values()) / 2 > 0), None)

    @cached_property
    def bearing(self) -> list[Difference]:
        """What differs between the sides, and can move the cause or the largest factor."""
        subject = self.cause or (self.largest and self.largest.name)
        if not subject:
            return []
        if self.contest.kind == "variants":
            ours, theirs = (point.workload.variant for point in self.points)
            varied = (name for name in theirs if identity(ours.get(name)) != identity(theirs[name]))
            return [
                Difference("varied", name, words.plain(ours.get(name)), words.plain(theirs[name])) for name in varied
            ]
        related = (it for it in self.differences if re.match(_BEARS_ON[subject], it.name))
        return [it for it in related if may_affect(it.name, self.comparison.baseline)]

    @cached_property
    def sentence(self) -> str:
        if self.slower is None:
            return ""
        name, limit, finding = self.names[self.slower], self.limits[self.slower], self._finding()
        if self.cause and limit not in CPU_LIMITS:
            return f"{name} is slower, and its likely limit was the {limit}, not the processor."
        if not finding:
            return f"{name} is slower, but no factor stands out from its noise." if self.split else ""
        if self.cause:
            return f"{name} is slower {'mainly' if self._dominates() else 'partly'} because {finding}."
        return f"On {name}, {finding}. Its CPUs were not saturated, so that may be an effect and not the cause."

    def _finding(self) -> str:
        factor, slower = self.largest, self.slower
        if factor is None or slower is None:
            return ""
        _title, unit, shortfall = FACTORS[factor.name]
        values = [words.quantity(value, unit) for value in (factor.baseline, factor.candidate)]
        mode = f", and most of the extra time is {self.mode} time" if self.mode else ""
        return f"{shortfall} ({values[slower]} against {values[1 - slower]}){mode}"

    def _dominates(self) -> bool:
        return bool(self.split and self.largest and math.log(self.largest.gain) / math.log(self.split.gain) > 0.5)


def explain(contest: Contest, differences: list[Difference]) -> list[Explanation]:
    """For each comparison of like work."""
    kinds = {makers.architecture(side) for side in (contest.baseline, contest.candidate)}
    alike = contest.kind == "variants" or (len(kinds) == 1 and None not in kinds)
    return [
        Explanation(contest, it, factors.split(it.baseline, it.candidate, it.gain, alike), differences)
        for it in contest.comparisons
        if it.gain and not (it.baseline.flaw or it.candidate.flaw or unlike_work(it.baseline.work, it.candidate.work))
    ]
