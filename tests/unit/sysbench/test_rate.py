"""sysbench-frozen.txt is of 200 a second with mysqld stopped for a second, and sysbench-overflow.txt of 50,000."""

from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plugins.plugin_utils.contract import peak
from plugins.plugin_utils.core.errors import DoesNotFit, LabError
from plugins.plugin_utils.suites.sysbench import output, processes
from plugins.plugin_utils.suites.sysbench.sizing import Sizing
from plugins.plugin_utils.suites.sysbench.suite import SUITE
from tests.fixtures.services import contexts

FROZEN, OVERFLOW = (
    Path(contexts.__file__).with_name(f"sysbench-{name}.txt").read_text() for name in ("frozen", "overflow")
)
SPLIT = contexts.context("sysbench", "oltp_point_select", mysql_instances="per_node")


def context(searched=None, variables=None, **params):
    found = contexts.context("sysbench", "oltp_point_select", params, **(variables or {}))
    return replace(found, point=replace(found.point, peak=searched))


def parsed(point, text):
    growth = {**dict.fromkeys(output.COUNTERS, 0), "Com_select": 758}
    return SUITE.parse(point, SUITE.workload(point), contexts.raw("sysbench", {"load1": text}, growth))


@settings(deadline=None)
@given(st.integers(1, 3_000_000), st.integers(2, 1500))
def test_the_processes_rates_add_up_and_none_is_unlimited(rate, threads):
    point = replace(SPLIT, point=SPLIT.point.with_values({"rate": rate, "threads": threads}))
    try:
        SUITE.fit(point)
    except DoesNotFit:
        assert rate < threads or rate > processes.MOST_RATE * threads
        return
    rates = [it.rate for own in processes.deal(point, Sizing.of(point)).values() for it in own]
    assert sum(rates) == rate
    assert 0 < min(rates) <= max(rates) <= processes.MOST_RATE


def test_the_warm_up_has_the_rate_too():
    load = SUITE.workload(context(rate=2000)).loads["load1"]
    assert ["--rate=1000" in it.argv for it in (*load.warmup, *load.commands)] == [True, True]


def test_threads_follow_the_server_and_its_limits_unless_they_are_given():
    def threads(**more):
        return Sizing.of(context(rate=2000, **more)).threads

    assert threads() == 4 * len(context().server.services["mysql"].cpus)
    assert threads(variables={"mysql_settings": {"max_connections": 50}}) == 48
    assert threads(threads=3) == 3


def test_a_freeze_reaches_the_percentiles_and_the_latency_is_the_result():
    outcome = parsed(context(rate=200, time=4), FROZEN)
    assert outcome.primary == "latency_p99"
    assert outcome.metrics["latency_p90"].value > 0.5
    assert "littles_law" not in {it.name for it in outcome.checks}


@pytest.mark.parametrize(
    ("params", "waiting", "expected"),
    [
        ({"rate": 200}, 0, {}),
        ({"rate": 200, "threads": 32}, 35, {"offered_rate": "suspect"}),
        ({"rate": 300}, 0, {"offered_rate": "suspect"}),
        ({"rate": 300, "threads": 2}, 0, {"offered_rate": "suspect", "enough_threads": "suspect"}),
    ],
)
def test_only_chance_excuses_a_lower_rate(params, waiting, expected):
    text = FROZEN.replace('"queue_length":35', f'"queue_length":{waiting}')
    assert contexts.statuses(parsed(context(time=4, **params), text)) == expected


def test_a_repeat_is_held_against_the_limit_but_a_closed_loop_does_not_see_it():
    def limited(point):
        return replace(point, point=peak.marked(point.point.with_values({"p99_limit": "0.2s"}), SUITE))

    assert contexts.statuses(parsed(limited(context(rate=180, time=4)), FROZEN)) == {"p99_limit": "suspect"}
    assert limited(context(threads=1)).point.key == context(threads=1).point.key


def test_an_overflow_is_an_answer_in_a_search_and_a_failure_at_a_given_rate():
    outcome = parsed(context("rate", rate=50_000), OVERFLOW)
    assert (round(outcome.operations), contexts.statuses(outcome)) == (73, {"offered_rate": "suspect"})
    with pytest.raises(LabError, match="served 73 of the 50,000 a second"):
        parsed(context(rate=50_000), OVERFLOW)


def test_threads_are_not_searched_at_a_fixed_rate():
    with pytest.raises(LabError, match="Set rate to peak"):
        SUITE.validate(context("threads", rate=5).point, None)
