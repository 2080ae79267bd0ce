"""The search for an offered rate, against servers whose limits are known."""

import math
from dataclasses import asdict, replace

import pytest

from plugins.plugin_utils.contract import peak
from plugins.plugin_utils.contract.point import Point
from plugins.plugin_utils.contract.suite import Metric
from plugins.plugin_utils.run.search import MOST_RATE_PILOTS, Peak, Pilot, advance

CAPACITIES = [round(1500 * 1.37**step) for step in range(24)]  # up to two million a second


def queue(capacity, idle_p99=0.001):
    """One queue with random arrivals, whose p99 grows as 1 / (1 - utilisation)."""

    def pilot(rate):
        p99 = idle_p99 / (1 - rate / capacity) if rate < capacity else 5.0
        return Pilot(rate, min(rate, capacity), p99, kept_rate=capacity >= 0.99 * rate, offered=True)

    return pilot


def search(server, first=16000, p99_limit=None, most=math.inf, room=MOST_RATE_PILOTS):
    pilots = []
    while True:
        found = advance(pilots, first, p99_limit, lambda load: "Add a client." if load > most else None, room)
        if isinstance(found, Peak):
            return found, [it.load for it in pilots]
        pilots.append(server(found))


@pytest.mark.parametrize("capacity", CAPACITIES)
def test_the_highest_rate_within_the_limit_is_found_to_three_percent(capacity):
    found, _loads = search(queue(capacity), p99_limit=0.005)

    assert 0.8 * capacity / 1.03 <= found.value <= 0.8 * capacity
    assert (found.ended, found.reached) == ("p99_limit", True)


@pytest.mark.parametrize("capacity", CAPACITIES)
def test_without_a_limit_it_is_the_highest_rate_that_is_kept_up(capacity):
    found, loads = search(queue(capacity))

    assert capacity / 1.03 <= found.value <= capacity / 0.99
    assert (found.ended, found.reached, len(loads) <= 12) == ("plateau", True, True)


@pytest.mark.parametrize("unlucky", range(9))
@pytest.mark.parametrize("mishap", [{"p99": 1.0}, {"throughput": None}, {"kept_rate": False}])
def test_one_hiccup_does_not_cap_the_search(unlucky, mishap):
    turns = iter(range(99))

    def server(rate):
        return replace(queue(400_000)(rate), **(mishap if next(turns) == unlucky else {}))

    found, _loads = search(server, p99_limit=0.005)

    assert 320_000 / 1.125 <= found.value <= 320_000


@pytest.mark.parametrize("collapsed", [20_000, 100])
def test_a_server_that_collapses_under_overload_is_not_taken_at_its_worst(collapsed):
    def server(rate):
        return queue(50_000 if rate <= 50_000 else collapsed)(rate)

    assert 50_000 / 1.03 <= search(server)[0].value <= 50_000


def test_a_tool_that_gives_up_far_above_the_peak_does_not_hide_it():
    def server(rate):
        return Pilot(rate, None, problem="Its queue is full.") if rate > 40_000 else queue(30_000)(rate)

    found, _loads = search(server, p99_limit=0.005)

    assert (24_000 / 1.03 <= found.value <= 24_000, found.reached) == (True, True)


@pytest.mark.parametrize(("held_from", "ended"), [(20_000, "client"), (60_000, "p99_limit")])
def test_a_client_is_blamed_only_if_it_gave_out_at_the_peak(held_from, ended):
    def server(rate):
        return replace(queue(30_000)(rate), held=("client", "Add one.") if rate > held_from else None)

    found, _loads = search(server, p99_limit=0.005)

    assert (found.ended, found.reached) == (ended, ended != "client")
    assert found.reason.endswith("Add one.") == (ended == "client")


def test_a_limit_that_no_rate_meets_is_said():
    found, loads = search(queue(30_000), p99_limit=0.0005)

    assert (loads[-1], found.reached, found.reason) == (1, False, "No load was low enough. At 1, p99 passed 0.5 ms.")


def test_the_most_that_the_clients_can_offer_is_tried_and_named():
    found, loads = search(queue(10**6), most=100_000)

    assert (loads, found.ended, found.reached) == ([16_000, 64_000, 100_000], "tool", False)
    assert found.reason.endswith("Add a client.")


@pytest.mark.parametrize("room", [2, 5])
def test_a_search_that_runs_out_of_pilots_does_not_claim_the_peak(room):
    found, loads = search(queue(900_000), p99_limit=0.002, room=room)

    assert (len(loads), found.ended, found.reached) == (room, "pilots", False)


@pytest.mark.parametrize(("reached", "slack", "kept"), [(995, 0, True), (980, 0, False), (980, 15, True)])
def test_a_stored_pilot_is_known_by_its_check(reached, slack, kept):
    record = {
        "pilot": {"value": 1000},
        "status": "valid" if kept else "suspect",
        "reason": None,
        "primary": "requests",
        "metrics": {"requests": {"value": reached, "better": "higher"}},
        "checks": [asdict(peak.rate_check(reached, 1000, "Lower it.", slack))],
    }

    assert (Pilot.of(record).offered, Pilot.of(record).kept_rate) == (True, kept)


@pytest.mark.parametrize(
    ("p99", "longest", "status"),
    [(0.004, 1, "passed"), (0.006, 1, "suspect"), (None, 0.004, "passed"), (None, None, "suspect")],
)
def test_a_repeat_is_held_against_the_limit(p99, longest, status):
    latencies = [Metric(it, "s", "lower") for it in (p99, longest)]

    assert peak.limit_checks(Point("http", "fixed_rate", options={"p99_limit": "5ms"}), *latencies)[0].status == status
    assert peak.limit_checks(Point("http", "fixed_rate"), *latencies) == []
