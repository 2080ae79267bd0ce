"""Lays out a flame graph: a box for each frame, as wide as its share of the samples, above its caller."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ...module_utils.instruments.folding import KERNEL
from . import words
from .profiles import Profile, Stack, is_beyond_chance

NARROWEST = 0.005  # of the width
MOST_BOXES = 400
MOST_ROWS = 48
STEPS = 4  # shades of each colour in a difference


class Box(NamedTuple):
    """`left` and `width` are percentages. `tone` is a class of the page's style sheet."""

    name: str
    row: int
    left: float
    width: float
    tone: str
    about: str


class FlameGraph(NamedTuple):
    title: str
    subtitle: str
    boxes: list[Box]

    @property
    def rows(self) -> int:
        return 1 + max(box.row for box in self.boxes)


class _Frame(NamedTuple):
    path: Stack
    before: int  # samples to its left
    samples: int


def flame_graph(title: str, profile: Profile) -> FlameGraph:
    def box(frame: _Frame) -> Box:
        share = frame.samples / profile.total
        time = f", {words.quantity(share * profile.seconds, 's')} an operation" if profile.seconds else ""
        tone = "process" if len(frame.path) == 1 else "kernel" if frame.path[-1].endswith(KERNEL) else "user"
        return _box(frame, profile, tone, f"{share:.1%}{time}")

    subtitle = f"{profile.total:,} samples; the kernel's functions are blue"
    return FlameGraph(title, subtitle, [box(frame) for frame in _frames(profile)])


def difference(names: tuple[str, str], profiles: tuple[Profile, Profile]) -> FlameGraph | None:
    """The graph of the side whose operations take longer, shaded by how much of each frame's time the other saves."""
    if not all(profile.stacks and profile.seconds for profile in profiles):
        return None
    (_name, quick), (name, slow) = ordered = sorted(zip(names, profiles), key=lambda it: it[1].seconds or 0)
    totals = _totals(quick)

    def box(frame: _Frame) -> Box:
        theirs, ours = quick.time_of(totals[frame.path]), slow.time_of(frame.samples)
        differs = is_beyond_chance(quick, totals[frame.path], slow, frame.samples)
        step = round(STEPS * (ours - theirs) / max(ours, theirs)) if differs else 0
        tone = f"more{step}" if step > 0 else f"less{-step}" if step else "same"
        return _box(frame, slow, tone, f"{words.quantity(ours, 's')} against {words.quantity(theirs, 's')}")

    subtitle = f"the stacks of {name}: red takes longer than on {ordered[0][0]}, green less long, and grey may be alike"
    return FlameGraph("The difference", subtitle, [box(frame) for frame in _frames(slow)])


def _box(frame: _Frame, profile: Profile, tone: str, about: str) -> Box:
    left, width = (round(100 * samples / profile.total, 2) for samples in (frame.before, frame.samples))
    return Box(frame.path[-1].removesuffix(KERNEL), len(frame.path) - 1, left, width, tone, about)


def _totals(profile: Profile) -> Counter[Stack]:
    totals: Counter[Stack] = Counter()
    for stack, count in profile.stacks.items():
        for depth in range(1, min(len(stack), MOST_ROWS) + 1):
            totals[stack[:depth]] += count
    return totals


def _frames(profile: Profile) -> list[_Frame]:
    """The widest frames. A caller is never narrower than its callees, so none of them floats."""
    callees: dict[Stack, list[tuple[Stack, int]]] = defaultdict(list)
    for path, count in sorted(_totals(profile).items()):
        callees[path[:-1]].append((path, count))

    def above(caller: Stack, before: int) -> Iterator[_Frame]:
        for path, count in callees[caller]:
            if count >= NARROWEST * profile.total or not caller:
                yield _Frame(path, before, count)
                yield from above(path, before)
            before += count

    return sorted(above((), 0), key=lambda frame: (-frame.samples, len(frame.path)))[:MOST_BOXES]
