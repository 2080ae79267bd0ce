from collections import defaultdict

import pytest

from plugins.plugin_utils.contract.point import Point
from plugins.plugin_utils.run import progress, samples, schedule
from plugins.plugin_utils.run.decisions import Decisions
from plugins.plugin_utils.run.folder import RunFolder
from plugins.plugin_utils.run.search import MOST_PILOTS
from plugins.plugin_utils.run.state import Run

POINT = Point("wrk", "keepalive", repeats=10)
SEARCHED = Point("wrk", "keepalive", {"connections": "peak"}, repeats=2, peak="connections")


def record(point, repeat, value, status="valid", **more):
    metrics = {"requests": {"value": value, "unit": "1/s", "better": "higher"}}
    body = {"status": status, "reason": None, "primary": "requests", "metrics": metrics, "operations": value}
    return {**samples.heading("sut1", point, repeat, "pilot" in more), **body, **more}


def measured(decisions, values):
    """The repeats that a run takes, if these are their values."""
    taken = []
    for step in schedule.build({"sut1": [POINT]}, {"sut1": []}, 0):
        if decisions.is_due(step):
            taken.append(step.repeat)
            decisions.note(record(POINT, step.repeat, values[step.repeat - 1]))
    return taken


@pytest.mark.parametrize(
    ("precision", "values", "count"),
    [
        (0.02, [100, 100.5, 99.5, 100, 100.2], 5),
        (0.02, [100, 120, 80, 110, 90, *[100] * 5], 10),  # calm later repeats change nothing: it is decided once
        (None, [100] * 10, 10),
    ],
)
def test_the_first_five_repeats_decide_how_many_follow(precision, values, count):
    assert measured(Decisions(precision), values) == list(range(1, count + 1))


def test_later_repeats_wait_for_a_missing_one_of_the_first_five():
    decisions, sixth = Decisions(0.02), schedule.Step(POINT, 6, ("sut1",), remote=False)
    for repeat in (1, 2, 4, 5):
        decisions.note(record(POINT, repeat, 100))

    assert (decisions.is_due(sixth), decisions.may_need(sixth)) == (False, True)


def test_a_rejected_repeat_adds_nothing_to_the_spread():
    decisions = Decisions(0.02)
    for repeat, status in enumerate(["valid", "invalid", "valid", "failed", "suspect"], 1):
        decisions.note(record(POINT, repeat, 100, status))

    assert decisions.first_values[POINT.key] == {1: 100, 2: None, 3: 100, 4: None, 5: 100}


def test_pilots_come_before_the_first_repeat():
    steps = schedule.build({"sut1": [SEARCHED]}, {"sut1": []}, 0)

    assert [(it.pilot, it.repeat) for it in steps[MOST_PILOTS - 1 :]] == [(True, MOST_PILOTS), (False, 1), (False, 2)]


@pytest.mark.parametrize("repeated", [False, True])
def test_a_resumed_run_carries_on_with_the_search_or_keeps_its_value(tmp_path, repeated):
    folder, decisions = RunFolder(tmp_path / "run"), defaultdict(Decisions)
    folder.create()
    for number, load in enumerate([8, 16], 1):
        folder.append(record(SEARCHED, number, 100, pilot={"parameter": "connections", "value": load}), {})
    if repeated:
        found = {"parameter": "connections", "value": 8, "ended": "plateau", "reason": "", "reached": True}
        folder.append(record(SEARCHED, 1, 100, peak=found), {})
    with (folder.path / "pilots.jsonl").open("a") as killed:
        killed.write('{"format": 1, "ho')

    folder.mend()
    first, *_rest = schedule.build({"sut1": [SEARCHED]}, {"sut1": []}, 0, folder.replay(decisions))

    assert (first.pilot, first.repeat) == ((False, 2) if repeated else (True, 3))
    assert decisions["sut1"].is_due(first)
    assert [it.value for it in decisions["sut1"].peaks.values()] == [8] * repeated
    assert len(folder.statuses()) == repeated


def test_a_profile_follows_the_last_repeat_decides_nothing_and_is_not_taken_twice(tmp_path):
    point, folder, decisions = Point("fio", "x", repeats=7), RunFolder(tmp_path / "run"), Decisions(0.02)
    *repeats, profile = schedule.build({"sut1": [point]}, {"sut1": []}, 0, profiles=True)
    assert ([it.counts for it in repeats], profile.counts, decisions.is_due(profile)) == ([True] * 7, False, True)

    folder.create()
    folder.append({**samples.heading("sut1", point, profile.repeat), **samples.failed("no"), "profile": {}}, {})
    done = folder.replay({"sut1": decisions})

    assert (folder.statuses(), decisions) == ({}, Decisions(0.02))
    assert schedule.build({"sut1": [point]}, {"sut1": []}, 0, done, profiles=True) == repeats


@pytest.mark.parametrize(("repeats_due", "shown"), [(True, "2/2"), (False, "1/1")])
def test_progress_counts_profiles_only_in_a_run_of_nothing_else(tmp_path, repeats_due, shown):
    steps = schedule.build({"sut1": [Point("fio", "x", repeats=2)]}, {"sut1": []}, 0, profiles=True)
    run = Run("run", RunFolder(tmp_path), 0, True, 60, steps, spending=[{}] * 5)

    at = progress.position(run, "sut1", [repeats_due, repeats_due, True], 2, 0)

    assert f"{at.done}/{at.total}" == shown
