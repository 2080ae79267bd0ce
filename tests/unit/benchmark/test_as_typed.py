"""A user's own plan: the tools' spelling of parameters, and the quick length."""

import pytest

from plugins.plugin_utils.core.errors import LabError
from plugins.plugin_utils.lock import revisions
from tests.fixtures.plans import select

FIO, OLTP = {"suite": "fio", "case": "randread_4k"}, {"suite": "sysbench", "case": "oltp_read_only"}


def points(*plan, **given):
    return select(benchmark_plan=list(plan), **given).points


@pytest.mark.parametrize("spelling", ["table-size", "--table-size"])
@pytest.mark.parametrize("axis", ["params", "sweep"])
def test_a_parameter_may_be_spelt_as_its_tool_spells_it(spelling, axis):
    assert points({**OLTP, axis: {spelling: 20000}}) == points({**OLTP, axis: {"table_size": 20000}})


def test_both_spellings_together_are_refused():
    with pytest.raises(LabError, match="table_size is given twice"):
        points({**OLTP, "params": {"table-size": 20000, "table_size": 30000}})


@pytest.mark.parametrize(
    ("entry", "params"),
    [
        (FIO, {"runtime": "2s", "ramp_time": "0s", "size": "64M"}),
        (
            {**FIO, "params": {"runtime": "5m", "ramp_time": 0, "size": "50%"}},
            {"runtime": "2s", "ramp_time": "0s", "size": "64M"},
        ),
        ({**FIO, "params": {"runtime": "1s", "size": "8M"}}, {"runtime": "1s", "ramp_time": "0s", "size": "8M"}),
        ({**FIO, "sweep": {"runtime": ["60s"]}}, {"runtime": "60s", "ramp_time": "0s", "size": "64M"}),
        (OLTP, {"time": "3s", "warmup": "1s", "table_size": 10000}),
        ({**OLTP, "params": {"data_size": "2x"}}, {"time": "3s", "warmup": "1s", "data_size": "64M"}),
    ],
)
def test_quick_cuts_what_is_longer_and_leaves_what_is_shorter_or_swept(entry, params):
    (point,) = points({**entry, "repeats": 20}, benchmark_length="quick")
    assert (point.params, point.repeats) == (params, 2)


def test_quick_keeps_benchmark_repeats_and_joins_what_it_made_equal():
    entries = [{**FIO, "params": {"runtime": it}} for it in ("30s", "60s")]
    assert [it.repeats for it in points(*entries, benchmark_length="quick", benchmark_repeats=5)] == [5]


def test_quick_does_not_hide_a_mistake_in_what_it_replaces():
    with pytest.raises(LabError, match="not a duration"):
        points({**FIO, "params": {"runtime": "long"}}, benchmark_length="quick")


def test_a_run_or_lock_from_before_keeps_its_own_plan_at_full_length():
    given = {"benchmark_plan": [FIO, {"experiment": "scheduler"}], "benchmark_length": "quick"}
    own, *included = select(**revisions.with_experiments_of(3, given)).points
    assert (own.params, own.repeats, {it.repeats for it in included}) == ({}, 10, {2})
