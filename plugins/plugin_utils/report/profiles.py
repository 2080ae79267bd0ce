"""A point's stacks, what they lack, and the functions in which two sides spend most unlike time."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from ...module_utils.instruments.folding import KERNEL, NO_SYMBOL, RARE
from ..core.documents import decode
from ..results.model import StoredProfile, StoredRun, WorkloadKey
from ..stats.pairing import System
from . import words

Stack = tuple[str, ...]
FUNCTIONS_LISTED = 8
NOTICEABLE = 0.2  # of the samples
SHORTEST_WHOLE_STACK = 3  # frames in user space
SURE = 3  # standard errors
LEAST_CHANGE = 0.01  # of the larger side's time for an operation


class Function(NamedTuple):
    """A program's function has the time of its system calls too. A kernel's function has only its own."""

    name: str
    in_kernel: bool


class FunctionChange(NamedTuple):
    """Seconds for each operation."""

    function: Function
    baseline: float
    candidate: float


@dataclass
class Profile:
    """Without `stacks`, `problem` says why.

    The stacks give shares of `seconds`, the CPU time of an operation. That is the repeats': one sample's is too noisy.
    """

    stored: StoredProfile
    stacks: Counter[Stack]
    problem: str = ""
    seconds: float | None = None

    @cached_property
    def total(self) -> int:
        return sum(self.stacks.values())

    @cached_property
    def by_function(self) -> Counter[Function]:
        counts: Counter[Function] = Counter()
        for (process, *frames), count in self.stacks.items():
            own = [frame for frame in frames if not frame.endswith(KERNEL)]
            counts[Function(own[-1] if own else f"[{process}]", False)] += count
            if frames and frames[-1].endswith(KERNEL) and frames[-1] != NO_SYMBOL:
                counts[Function(frames[-1].removesuffix(KERNEL), True)] += count
        return counts

    def time_of(self, samples: int) -> float:
        """The seconds of each operation that so many samples stand for."""
        return samples * (self.seconds or 0) / self.total

    def notes(self) -> Iterator[str]:
        if not self.stacks:
            yield f"There are no stacks: {self.problem.rstrip('.')}."
            return
        if self.stored.event == "cpu-clock":
            yield "Sampled by the CPU clock, for want of a cycle counter: code that runs with interrupts off is missed."
        shares: Counter[str] = Counter()
        for (_process, *frames), count in self.stacks.items():
            own = [frame for frame in frames if not frame.endswith(KERNEL) and frame != RARE]
            leaf = frames[-1] if frames else ""
            shares["kernel"] += count * (leaf == NO_SYMBOL)
            shares["unnamed"] += count * (own[-1:] == [leaf] and leaf.startswith("["))
            shares["short"] += count * (0 < len(own) < SHORTEST_WHOLE_STACK)
        if shares["kernel"] > NOTICEABLE * self.total:
            yield "The kernel's symbols are missing: kernel.kptr_restrict hides them, or a container lacks CAP_SYSLOG."
        if shares["unnamed"] > NOTICEABLE * self.total:
            yield "Symbols are missing, so a file's name in brackets stands for them. Install its debug symbols."
        if shares["short"] > NOTICEABLE * self.total:
            yield "Callers are missing from the stacks of programs that were built without frame pointers."


def stored_profiles(server: System) -> dict[WorkloadKey, tuple[StoredRun, StoredProfile]]:
    """Of several runs, the last that has stacks stands for the server."""
    found = [(day.run, it) for day in server.by_run for it in day.run.profiles if it.sample.host == day.host]
    return {it.sample.workload: (run, it) for run, it in sorted(found, key=lambda pair: bool(pair[1].stacks))}


def read_profile(run: StoredRun, stored: StoredProfile, seconds: float | None) -> Profile:
    if stored.sample.status in ("failed", "invalid") or not stored.stacks:
        return Profile(stored, Counter(), stored.reason or stored.sample.reason or "no reason was recorded")
    file = (run.folder / stored.stacks).resolve()
    if not (file.is_relative_to(run.folder.resolve()) and file.is_file()):
        return Profile(stored, Counter(), f"{stored.stacks} is not in the run folder")
    stacks: Counter[Stack] = Counter()
    text = words.printable(decode(file.read_bytes(), "replace"))
    for stack, count in re.findall(r"^(.+) ([1-9]\d{0,11}) *$", text, re.MULTILINE):
        stacks[tuple(stack.split(";"))] += int(count)
    return Profile(stored, stacks, "" if stacks else f"{stored.stacks} holds none", seconds)


def is_beyond_chance(one: Profile, ones: int, other: Profile, others: int) -> bool:
    """Whether two counts of samples stand for unlike times. Each count is taken to be Poisson."""
    error = math.hypot(one.time_of(1) * math.sqrt(ones + 1), other.time_of(1) * math.sqrt(others + 1))
    return abs(one.time_of(ones) - other.time_of(others)) > SURE * error


def changed_functions(baseline: Profile, candidate: Profile) -> list[FunctionChange]:
    """The largest changes in time for each operation, of those that the chance of sampling does not explain."""
    if not (baseline.stacks and candidate.stacks and baseline.seconds and candidate.seconds):
        return []
    least, changes = LEAST_CHANGE * max(baseline.seconds, candidate.seconds), []
    for function in sorted({*baseline.by_function, *candidate.by_function}):
        before, after = baseline.by_function[function], candidate.by_function[function]
        change = FunctionChange(function, baseline.time_of(before), candidate.time_of(after))
        if abs(change.candidate - change.baseline) > least and is_beyond_chance(baseline, before, candidate, after):
            changes.append(change)
    return sorted(changes, key=lambda it: -abs(it.candidate - it.baseline))[:FUNCTIONS_LISTED]
