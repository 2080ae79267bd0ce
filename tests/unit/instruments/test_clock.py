"""The wall clock is stepped for this process alone, by patching it."""

import os
import threading
import time

import pytest

from plugins.module_utils.instruments import clock
from plugins.module_utils.instruments.clock import ClockWatch, SteadyClock
from plugins.module_utils.measure import load, processes, recorder, server
from plugins.module_utils.measure.dispatch import Hooks

HOUR = 3600


@pytest.fixture
def step(monkeypatch):
    def by(seconds):
        before = time.time
        monkeypatch.setattr(time, "time", lambda: before() + seconds)

    return by


def test_a_run_keeps_its_clock_through_a_step_and_the_next_run_sets_its_own(tmp_path, step):
    first = SteadyClock.of_run("one", tmp_path)
    step(-HOUR)
    assert SteadyClock.of_run("one", tmp_path) == first
    assert SteadyClock.of_run("two", tmp_path).offset == pytest.approx(first.offset - HOUR, abs=0.01)


def test_a_step_that_is_taken_back_is_seen(step, monkeypatch):
    looks, real = threading.Semaphore(0), clock.wall_offset
    monkeypatch.setattr(clock, "INTERVAL", 0.01)
    watch = ClockWatch()
    step(5)
    monkeypatch.setattr(clock, "wall_offset", lambda: (real(), looks.release())[0])
    assert looks.acquire(timeout=60)
    step(-5)
    assert watch.step() == pytest.approx(5, abs=0.01)


@pytest.mark.parametrize("seconds", [0, HOUR, -HOUR])
def test_a_step_under_the_load_is_recorded_and_moves_no_duration(tmp_path, monkeypatch, step, seconds):
    for module in (load, processes):
        monkeypatch.setattr(module, "RUN_DIR", tmp_path)
    monkeypatch.setattr(server, "stop_servers", lambda: None)
    monkeypatch.setattr(load, "_await_cue", lambda *_given: step(seconds))  # once the commands run
    steady = SteadyClock()
    job = {
        **dict.fromkeys(("workspace", "before", "gauge", "seconds")),
        **{
            "servers": [],
            "files": {},
            "instruments": {},
            "collect": [],
            "warmup_commands": [],
            "delay": 0,
            "deadline": 60,
        },
        "commands": [{"name": "tool", "argv": ["sh", "-c", "sleep 0.3; exit 1"], "cpus": []}],
        "start_at": steady.now(),
    }
    answer = load.run(job, Hooks([]), {}, steady)
    tool = answer["load"]["commands"]["tool"]
    assert answer["window"]["clock_step"] == pytest.approx(seconds, abs=0.01)
    assert (0.3 <= tool["seconds"] < 60, 0 <= answer["window"]["seconds"] < 60) == (True, True)
    assert not tool["timed_out"]


def test_a_step_while_the_recorder_waits_does_not_move_its_window(tmp_path, step):
    steps = [0, HOUR]

    def gauge(_request):
        step(steps.pop(0))
        return {}

    call = {"hook": "gauge", "arguments": {}}
    job = {"instruments": {}, "gauge": call, "warmup": 1, "lead": 0.3, "delay": 0, "seconds": 0.1}
    result, (reader, writer), steady = {}, os.pipe(), SteadyClock()
    recorder._measure(job, Hooks([gauge]), tmp_path, writer, result, steady)
    os.close(writer)
    with os.fdopen(reader) as pipe:
        start = float(pipe.read())
    assert start <= result["window"]["started"] < start + 60
    assert steady.now() >= start + 0.1
    assert result["window"]["clock_step"] == pytest.approx(HOUR, abs=0.01)


@pytest.mark.parametrize(("ready", "woken", "late"), [(99, 100.001, 0), (99, 102, 2), (100.02, 100.02, 0.02)])
def test_a_client_is_late_also_when_it_is_held_up_while_it_waits(monkeypatch, ready, woken, late):
    moments = iter([ready, ready, woken])
    monkeypatch.setattr(SteadyClock, "now", lambda _clock: next(moments))
    monkeypatch.setattr(time, "sleep", lambda _seconds: None)
    assert load._await_start(100, SteadyClock()) == pytest.approx(late)
