import json
import time
from dataclasses import replace

import pytest
from ansible.errors import AnsibleConnectionFailure

from plugins.plugin_utils.core.errors import LabError
from plugins.plugin_utils.run.sampler import Sampler, measure_locally
from plugins.plugin_utils.run.search import MOST_PILOTS, Peak

GONE = AnsibleConnectionFailure("no route to host")
READY = {"answer": {"hook": {"start": {}}}}
CRASHED = {"answer": {"error": "sysbench crashed"}}


def part(name, index=0):
    return lambda host: getattr(Sampler(host, index), name)()


def armed(start_at):
    return {"answer": {"start_at": start_at, "sealed": {}}}


def loaded(late=0.0):
    return {"answer": {"load": {"commands": {}, "files": {}, "late": late, "before": {}}}}


def read_clock(channel):
    channel.do(lambda host: host.reach("lease") and None, {})


def test_a_client_starts_at_the_servers_moment_whatever_their_clocks_say(lab):
    lab, moment = lab(), time.time() + 30
    lab.server.ahead, lab.client.ahead = 3600, -500
    read_clock(lab.client)

    lab.server.do(part("arm"), armed(moment + 3600))
    lab.client.do(part("load"), loaded())

    assert lab.client.calls[-1]["job"]["start_at"] == pytest.approx(moment - 500, abs=2)


def test_a_sample_is_dated_by_the_control_nodes_clock(lab):
    lab = lab(clients=0)
    lab.server.ahead = 86400 * 400

    lab.server.do(part("local"), {"answer": {"error": "no", "window": {"started": time.time() + lab.server.ahead}}})

    assert lab.samples[0].started[:4] in {time.strftime("%Y", time.gmtime(time.time() - it)) for it in (0, 60)}


def test_a_client_that_came_late_is_given_more_time(lab):
    lab = lab()
    read_clock(lab.client)
    lab.server.do(part("arm"), armed(time.time() + 5))
    lab.client.do(part("load"), loaded(late=20))

    lab.server.do(part("arm", 1), armed(time.time()))

    first, second = (call["job"]["lead"] for call in lab.server.calls)
    assert second > first + 20


@pytest.mark.parametrize(("taken", "room"), [([1.0] * 8, 1.0), ([1.0, 1.6, 1.0, 1.0], 2.2), ([1.6, *[1.0] * 12], 1.0)])
def test_an_irregular_client_gets_more_room_while_it_is_so(lab, taken, room):
    client = lab().client.own
    for seconds in taken:
        client.note_approach(seconds)

    assert client.approach == pytest.approx(room, abs=0.01)


@pytest.mark.parametrize("reply", [GONE, {"refused": "Another run is measuring here."}], ids=["gone", "taken over"])
def test_a_lost_client_leaves_its_samples_to_be_resumed(lab, reply):
    lab = lab()
    lab.server.do(part("arm"), armed(time.time()))

    lab.client.do(part("load"), reply)
    lab.server.do(part("collect"))
    lab.server.do(part("arm", 1))
    lab.client.do(part("load", 1))

    assert (lab.samples, bool(lab.client.own.lost), lab.server.own.lost) == ([], True, None)
    assert ["load generator load1 is not in the run" in line for line in lab.server.said] == [True, True]


def test_a_module_that_fails_on_a_client_fails_the_sample_and_keeps_the_client(lab):
    lab = lab()
    lab.server.do(part("arm"), armed(time.time()))

    lab.client.do(part("load"), LabError("No space left on device"))
    lab.server.do(part("collect"), {"answer": {"window": {}, "gauge": {}}})

    assert [(it.status, it.reason) for it in lab.samples] == [("failed", "load1: No space left on device")]
    assert lab.client.own.lost is None


def test_a_server_that_cannot_be_armed_gets_no_load(lab):
    lab = lab()

    lab.server.do(part("arm"), {"answer": {"error": "The recorder did not start."}})
    lab.client.do(part("load"))
    lab.server.do(part("collect"))

    assert [(it.status, it.reason) for it in lab.samples] == [("failed", "The recorder did not start.")]


def test_a_lost_server_stores_nothing_and_is_not_called_again(lab):
    lab = lab(clients=0)

    lab.server.do(part("local"), GONE)
    lab.server.do(part("local", 1))

    assert (lab.samples, lab.server.own.lost) == ([], "The connection was lost: no route to host")


def test_a_failed_preparation_fails_its_sample_unmeasured_and_is_tried_again(lab):
    lab = lab("sysbench", "oltp_read_only", clients=0)

    lab.server.do(part("local"), {"answer": {"error": "The pool is too full."}})
    lab.server.do(part("local", 1), READY, CRASHED)

    assert [call["part"] for call in lab.server.calls] == ["hook", "hook", "load"]
    assert [it.reason for it in lab.samples] == ["The pool is too full.", "sut1: sysbench crashed"]


def test_a_long_preparation_shows_its_progress_under_a_longer_lease(lab):
    lab = lab("sysbench", "oltp_read_only", clients=0)

    lab.server.do(part("local"), {"answer": {"hook": {"progress": "loading: 40%"}}}, READY, CRASHED)

    assert lab.server.said[0] == "sut1: loading: 40%"
    assert [call["hold"]["seconds"] > 3600 for call in lab.server.calls] == [True, True, False]
    assert {call["module"] for call in lab.server.calls} == {"benchlab.poc.measure_sysbench"}


def test_a_server_measures_the_point_as_its_own_plan_has_it(lab):
    lab = lab(clients=0)
    own = lab.server.own
    (point,) = own.selection.points
    own.selection.points = [replace(point, options={**point.options, "connections": 7})]
    lab.state.keep(own)

    lab.server.do(part("local"), CRASHED)

    assert "--connections=7" in lab.server.calls[0]["job"]["commands"][0]["argv"]


def test_what_a_write_sample_leaves_running_is_awaited(lab):
    lab = lab("sysbench", "oltp_read_write", clients=0)

    lab.server.do(part("local"), READY, CRASHED, {"answer": {"hook": {"progress": "purging"}}}, READY)

    assert [call["part"] for call in lab.server.calls] == ["hook", "load", "hook", "hook"]
    assert (len(lab.samples), lab.server.said[-1]) == (1, "sut1: purging")


def test_pilots_are_stored_apart_and_spare_ones_are_passed_over(lab):
    lab = lab(clients=0, peak="connections")
    key = lab.server.own.selection.points[0].key

    lab.server.do(part("local"), CRASHED)
    own = lab.server.own
    own.decisions.peaks[key] = Peak(256, "plateau", "", reached=True)
    lab.state.keep(own)
    lab.server.do(lambda host: measure_locally(host, range(1, MOST_PILOTS + 1)), CRASHED)

    (pilot,) = map(json.loads, (lab.folder.path / "pilots.jsonl").read_text().splitlines())
    first, second = (call["job"]["commands"][0]["argv"] for call in lab.server.calls)
    assert (f"--connections={pilot['pilot']['value']}" in first, "--connections=256" in second) == (True, True)
    assert [(it.workload.params, it.repeat) for it in lab.samples] == [({"connections": "peak"}, 1)]
