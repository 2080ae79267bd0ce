"""The tally, on what vegeta 12.13 recorded at 100 requests a second with 4 workers for 4 s.

In each recording, a server on loopback or vegeta itself was stopped for a second. The dying one was then killed.
"""

import csv
import json
import tracemalloc
from pathlib import Path

import pytest

from plugins.module_utils.suites.vegeta_tally import SECOND, TICK, tally

FIXTURES = Path(__file__).parents[2] / "fixtures/vegeta"


def rows(name):
    return list(csv.reader((FIXTURES / f"{name}.csv").read_text().splitlines()))


def seconds(bins):
    return [time / SECOND for time, count in bins for _request in range(count)]


def test_every_latency_is_that_from_the_due_time_less_at_most_a_tick():
    recorded = rows("frozen-server")
    start = min(int(it[0]) - (int(it[8]) + 1) * 10**7 for it in recorded)
    exact = sorted((int(it[0]) + int(it[2]) - start - (int(it[8]) + 1) * 10**7) / SECOND for it in recorded)

    found = seconds(tally(recorded, 100, 4, 0, 4, int)["latencies"])

    assert found == pytest.approx(exact, rel=0.006, abs=1.5 * TICK / SECOND)
    assert sum(it > 0.5 for it in found) >= 50
    assert sum(int(it[2]) > 0.5 * SECOND for it in recorded) == 4  # by vegeta's own timer


@pytest.mark.parametrize(("name", "least", "most"), [("frozen-server", 0.9, 1.1), ("frozen-client", 0, 0.2)])
def test_a_punctual_generator_would_still_have_waited_for_the_server(name, least, most):
    found = tally(rows(name), 100, 4, 0, 4, int)

    assert seconds(found["latencies"])[-5] > 0.9
    assert least < seconds(found["punctual"])[-5] < most


def test_only_the_window_is_timed_and_the_load_stops_after_its_last_request():
    seen, stops = [], []

    found = tally(
        (seen.append(it) or it for it in rows("frozen-server")), 100, 4, 3, 1, lambda: stops.append(len(seen))
    )

    assert (found["due"], len(seconds(found["latencies"])), found["statuses"], stops) == (100, 100, {"200": 400}, [400])
    assert found["latency_max"] < 0.5 * SECOND


def test_errors_are_counted_by_cause_without_the_url():
    found = tally(rows("dying-server"), 100, 4, 0, 4, int)

    assert found["errors"] == {"timed out": 12, "connection reset by peer": 4, "connection refused": 242}
    assert len(seconds(found["latencies"])) == 142
    assert "hunter2" not in json.dumps(found)


def test_memory_does_not_grow_with_the_requests():
    made_up = ([str(n * 333_333), "200", str(n % 977 * 1000), "", "", "", "", "", str(n)] for n in range(9000))
    tracemalloc.start()
    found = tally(made_up, 3000, 500, 0, 3, int)
    _now, most = tracemalloc.get_traced_memory()
    tracemalloc.stop()

    assert (len(seconds(found["latencies"])), most < 1 << 19) == (9000, True)
