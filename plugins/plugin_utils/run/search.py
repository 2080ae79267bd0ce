"""The rule that finds a peak: which load the next pilot sample gets, and which one the repeats do."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from ..contract.peak import OFFERED
from ..contract.suite import Check, judged
from ..results.harness import harness_limit
from ..results.model import USABLE

MOST_PILOTS = 10
USUAL_PILOTS = 5  # for the estimate
RISE = 1.05  # a smaller gain from twice the load is no rise
NEAR_BEST = 0.98  # the repeats get the lowest load that gave so much of the best throughput
FINE_ENOUGH = 8  # halving the gap to a load that is too high ends at an eighth of the load

MOST_RATE_PILOTS = 16
USUAL_RATE_PILOTS = 9
STRIDE = 4  # the factor between offered rates, until one is good and another too high
CLOSE = 1.03  # the search for an offered rate ends when those two are no further apart
DOUBT_AFTER = 3  # so many good pilots in a row suggest that the one above them met a hiccup

Obstacle = Callable[[int], "str | None"]  # why the hosts cannot run a load, if they cannot


@dataclass(frozen=True)
class Pilot:
    """`throughput` is None for one that counts for nothing, and `problem` then says why.

    `held` is what set its pace, with the advice, where that was not the server. Its load was `offered` if it came
    at a fixed rate, however the server answered.
    """

    load: int
    throughput: float | None
    p99: float | None = None
    kept_rate: bool = True
    held: tuple[str, str] | None = None
    problem: str = ""
    offered: bool = False

    @classmethod
    def of(cls, record: Mapping[str, Any]) -> Pilot:
        faults = {it["name"] for it in record.get("checks", ()) if it["status"] in ("suspect", "invalid")}
        usable = record["status"] in USABLE
        bounds = (record["metrics"].get(name, {}).get("value") for name in ("latency_p99", "latency_max"))
        return cls(
            load=record["pilot"]["value"],
            throughput=_throughput(record) if usable else None,
            p99=next((it for it in bounds if it is not None), None),
            kept_rate=not faults & {"rate", OFFERED},
            held=harness_limit(dict(record), None),
            problem=record["reason"] or "It gave no throughput.",
            offered=any(it["name"] == OFFERED for it in record.get("checks", ())),
        )


def _throughput(record: Mapping[str, Any]) -> float | None:
    primary = record["metrics"][record["primary"]]
    return record.get("operations") or (primary["value"] if primary["better"] == "higher" else None)


@dataclass(frozen=True)
class Peak:
    """The load of the repeats, and how the search `ended`. It is `reached` if the server is what ended it."""

    value: int
    ended: str
    reason: str
    reached: bool

    def check(self) -> Check:
        return judged("peak_reached", not self.reached, self.ended, "the server gives out first", self.reason)


def most_pilots(parameter: str | None) -> int:
    """How many the schedule keeps room for."""
    return MOST_RATE_PILOTS if parameter == "rate" else MOST_PILOTS


def usual_pilots(parameter: str | None) -> int:
    return USUAL_RATE_PILOTS if parameter == "rate" else USUAL_PILOTS


def advance(
    pilots: Sequence[Pilot], first: int, p99_limit: float | None, obstacle: Obstacle, room: int = MOST_PILOTS
) -> int | Peak:
    """The next pilot's load, or the peak. The same pilots always give the same answer."""
    if not pilots:
        return first
    if any(it.offered for it in pilots):
        return _advance_rate(pilots, p99_limit, obstacle, len(pilots) < room)
    last, spare = pilots[-1], len(pilots) < MOST_PILOTS
    if spare and last.throughput is None and [it.load for it in pilots].count(last.load) == 1:
        return last.load  # one mishap does not end a search
    ordered = sorted({it.load: it for it in pilots}.values(), key=lambda it: it.load)
    good = list(takewhile(lambda it: _too_high(it, p99_limit) is None, ordered))
    beyond = ordered[len(good)] if len(good) < len(ordered) else None
    lower = ordered[0].load // 2
    if spare and lower and (not good or _falls(good)) and not obstacle(lower):
        return lower
    if not good:
        ended, reason = _too_high(ordered[0], p99_limit) or ("", "")
        return Peak(ordered[0].load, ended, f"No load was low enough. {reason}", reached=False)
    higher = _higher(good, beyond, obstacle)
    if spare and higher and _flat_steps(good) < 2:
        return higher
    return _peak(good, _too_high(beyond, p99_limit) if beyond else None, None if higher else obstacle)


def _too_high(pilot: Pilot, p99_limit: float | None) -> tuple[str, str] | None:
    if pilot.throughput is None:
        return "tool", f"The pilots at {pilot.load:,} did not count: {pilot.problem}"
    if p99_limit and (pilot.p99 is None or pilot.p99 > p99_limit):
        return "p99_limit", f"At {pilot.load:,}, p99 passed {p99_limit * 1000:g} ms."
    return None if pilot.kept_rate else ("plateau", f"A rate of {pilot.load:,} was not kept up.")


def _rates(good: Sequence[Pilot]) -> list[float]:
    return [it.throughput or 0.0 for it in good]


def _flat_steps(good: Sequence[Pilot]) -> int:
    """How many times the load has doubled since throughput last rose."""
    knee = next(it for it, rate in zip(good, _rates(good)) if rate * RISE >= max(_rates(good)))
    return (good[-1].load // knee.load).bit_length() - 1


def _falls(good: Sequence[Pilot]) -> bool:
    """Whether the search began beyond the peak, where more load only gets in its own way."""
    lowest, *others = _rates(good)
    return len(others) > 1 and lowest > RISE * max(others)


def _higher(good: Sequence[Pilot], beyond: Pilot | None, obstacle: Obstacle) -> int | None:
    """Twice the highest good load, or half the way to one that is too high, or the most that the hosts can run."""
    top = good[-1].load
    gap = beyond.load - top if beyond else 2 * top
    if beyond and (beyond.throughput is None or _flat_steps(good)):
        return None
    while gap > max(1, top // FINE_ENOUGH):
        gap //= 2
        if not obstacle(top + gap):
            return top + gap
    return None


def _peak(good: Sequence[Pilot], too_high: tuple[str, str] | None, obstacle: Obstacle | None) -> Peak:
    top, near = good[-1].load, [it for it, rate in zip(good, _rates(good)) if rate * RISE >= max(_rates(good))]
    # Busy threads of the tool were not the limit if more of them, at ease, got no further.
    near = [it for it in near if not (it.held and it.held[0] == "tool")] or near
    chosen = next(it for it, rate in zip(near, _rates(near)) if rate >= NEAR_BEST * max(_rates(near)))
    if held := next((it.held for it in near if it.held), None):
        return Peak(chosen.load, *held, reached=False)
    if _flat_steps(good):
        return Peak(chosen.load, "plateau", f"Throughput rose no further, up to {top:,}.", reached=True)
    if too_high:
        return Peak(chosen.load, *too_high, reached=too_high[0] != "tool")
    rising = f"Throughput was still rising at {top:,}"
    if obstacle:
        return Peak(chosen.load, "tool", f"{rising}, and no more can be run: {obstacle(2 * top)}", reached=False)
    advice = "Raise another load parameter, or sweep higher values."
    return Peak(chosen.load, "pilots", f"{rising}, after {MOST_PILOTS} pilots. {advice}", reached=False)


def _advance_rate(pilots: Sequence[Pilot], p99_limit: float | None, obstacle: Obstacle, spare: bool) -> int | Peak:
    """An offered rate has no plateau: the answer is the highest that is served, so the search closes in on that."""
    ordered = sorted({it.load: it for it in pilots}.values(), key=lambda it: it.load)
    good = list(takewhile(lambda it: _too_high(it, p99_limit) is None, ordered))
    top = good[-1].load if good else 0
    if len(good) == len(ordered):
        higher = range(top + 1, STRIDE * top + 1)
        most = top + bisect_left(higher, True, key=lambda load: bool(obstacle(load)))
        if most == top:
            reason = f"A rate of {top:,} was served, and no more can be run: {obstacle(top + 1)}"
            return Peak(top, "tool", reason, reached=False)
        reason = f"A rate of {top:,} was still served after {len(pilots)} pilots. Sweep higher rates."
        return most if spare else Peak(top, "pilots", reason, reached=False)
    beyond = ordered[len(good)]
    between = _between(top, beyond)
    if spare and _is_doubtful(beyond, pilots, p99_limit, last_word=between is None):
        return beyond.load
    if spare and between and not obstacle(between):
        return between
    ended, reason = _too_high(beyond, p99_limit) or ("", "")
    if beyond.held and beyond.throughput is not None:
        ended, reason = beyond.held[0], f"{reason} {beyond.held[1]}"
    if not good:
        return Peak(beyond.load, ended, f"No load was low enough. {reason}", reached=False)
    if ended in ("plateau", "p99_limit") and between and beyond.load > top + top // FINE_ENOUGH:
        reason = f"After {len(pilots)} pilots, the peak lies between {top:,} and {beyond.load:,}. Sweep those rates."
        return Peak(top, "pilots", reason, reached=False)
    return Peak(top, ended, reason, reached=ended in ("plateau", "p99_limit"))


def _is_doubtful(beyond: Pilot, pilots: Sequence[Pilot], p99_limit: float | None, last_word: bool) -> bool:
    """Whether the lowest rate that was too high may only have met a hiccup, since no pilot near it agrees."""
    near = [it for it in pilots if beyond.load <= it.load <= beyond.load + beyond.load // FINE_ENOUGH]
    good_since = takewhile(lambda it: _too_high(it, p99_limit) is None, reversed(pilots))
    return len(near) == 1 and (last_word or len(list(good_since)) >= DOUBT_AFTER)


def _between(top: int, beyond: Pilot) -> int | None:
    """The next rate above the highest good one, which is 0 if there is none. None once the two are close enough."""
    if beyond.load <= max(top + 1, top * CLOSE):
        return None
    guess = (top * beyond.load) ** 0.5 or beyond.load / STRIDE
    # What an overloaded server got done is about the most that it can, unless it collapsed.
    if beyond.throughput and not beyond.kept_rate and beyond.throughput > beyond.load / STRIDE**2:
        near = (beyond.throughput * factor for factor in (CLOSE**-0.5, CLOSE**0.4))
        guess = next((it for it in near if top * CLOSE**0.5 < it < beyond.load / CLOSE), guess)
    return min(max(round(float(f"{guess:.3g}")), top + 1), beyond.load - 1)
