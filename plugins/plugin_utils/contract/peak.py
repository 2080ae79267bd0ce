"""`peak` as the value of a load parameter. A suite never sees the word: it gets the point at one load after another."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from ..core import forms
from ..core.errors import DoesNotFit, LabError
from ..core.forms import Form
from .point import Point
from .suite import Check, Metric, Suite, judged

PEAK, LIMIT = "peak", "p99_limit"
OFFERED = "offered_rate"  # the check by which the search knows a load that comes at a fixed rate
RATE_KEPT = 0.99
MOST_RATE = 10**8


def plan_forms(suite: Suite, typed: Iterable[str] = ()) -> dict[str, Form[Any]]:
    """The suite's parameters as a plan may give them."""
    searchable = {name: _or_peak(suite.PARAMS[name]) for name in suite.LOAD_PARAMS if name in suite.PARAMS}
    return {**({LIMIT: latency} if searchable else {}), **suite.named_params(typed), **suite.PARAMS, **searchable}


def _or_peak(form: Form[Any]) -> Form[Any]:
    def read(value: Any) -> Any:
        try:
            return PEAK if str(value).strip().lower() == PEAK else form(value)
        except ValueError as error:
            raise ValueError(f"{error} {PEAK} searches for the best value.") from error

    return read


def latency(value: Any) -> str:
    """The form of `p99_limit`. A suite that has it among its own PARAMS sees the limit, with or without a search."""
    if str(value).strip()[-1:].isdigit() or forms.seconds(value) < 1e-6:
        raise ValueError(f"{forms.shown(value)} is not a latency. Write it with its unit, like 5ms or 250us.")
    return forms.seconds_label(value)


def rate(value: Any) -> int:
    """The form of an offered rate: 2000, 2,000/s or 2k."""
    typed = re.sub(r"(?<=\d)[,_ ](?=\d{3}\b)", "", str(value).strip())
    found = re.fullmatch(r"(\d+(?:\.\d{1,2}(?= ?[kK])|\.\d+(?= ?M)|\.0)?) ?([kKM]?) ?(?:/s|rps)?", typed)
    count = round(float(found[1]) * {"": 1, "k": 10**3, "m": 10**6}[found[2].lower()]) if found else 0
    if not 1 <= count <= MOST_RATE:
        raise ValueError(f"{forms.shown(value)} is not a number of requests a second, such as 2000 or 50k.")
    return count


def marked(point: Point, suite: Suite) -> Point:
    """The point with the parameter that is searched, if any. One without a search has no use for a limit."""
    searched = [name for name in suite.LOAD_PARAMS if point.options.get(name) == PEAK]
    if len(searched) > 1:
        raise LabError(f"{' and '.join(searched)} are both {PEAK}. One is searched at a time: fix the other.")
    return replace(point, peak=searched[0]) if searched else _without_limit(point, suite)


def p99_limit(point: Point) -> float | None:
    return forms.seconds(point.options[LIMIT]) if LIMIT in point.options else None


def rate_check(reached: float, offered: float, advice: str, slack: float = 0.0) -> Check:
    """Whether an offered rate was kept up with. `slack` is the rate that may be missing by chance or by rounding."""
    least = RATE_KEPT - slack / offered
    advice = f"{reached:,.0f} of the {offered:,.0f} a second were served, so a queue grew. {advice}"
    return judged(OFFERED, reached / offered < least, reached / offered, round(least, 4), advice)


def limit_checks(point: Point, p99: Metric, longest: Metric) -> list[Check]:
    """A repeat is longer than the pilots, and may miss the limit that they met. No check without a limit."""
    limit, seen = p99_limit(point), longest.value if p99.value is None else p99.value
    if limit is None:
        return []
    advice = f"p99 passed {limit * 1000:g} ms, so this rate was not served within the limit. Quote a lower one."
    return [judged(LIMIT, seen is None or seen > limit, seen, limit, advice)]


def at_load(point: Point, suite: Suite, load: int = 1) -> Point:
    """The point as its suite sees it."""
    if point.peak is None:
        return point
    try:
        return _without_limit(point, suite).with_values({point.peak: suite.PARAMS[point.peak](load)})
    except ValueError as error:
        raise DoesNotFit(f"{point.peak}: {error}") from error


def searched_again(fitted: Point, declared: Point) -> Point:
    """Undo `at_load` on one of the points that a suite's `fit` has made of the `declared` one."""
    if declared.peak is None:
        return fitted
    searching = {name: declared.options[name] for name in (declared.peak, LIMIT) if name in declared.options}
    params = {**declared.params, **_apart(fitted.params, declared.peak)}
    return replace(fitted, params=params, options={**fitted.options, **searching}, case_params=declared.case_params)


def _without_limit(point: Point, suite: Suite) -> Point:
    if LIMIT in suite.PARAMS or LIMIT not in point.options or (suite.OFFERS_RATE and "rate" in point.options):
        return point
    params, options, own = (_apart(it, LIMIT) for it in (point.params, point.options, point.case_params))
    return replace(point, params=params, options=options, case_params=own)


def _apart(values: Mapping[str, Any], name: str) -> dict[str, Any]:
    return {key: value for key, value in values.items() if key != name}
