import time

import pytest
from ansible.errors import AnsibleConnectionFailure

from plugins.plugin_utils.run.decisions import Decisions
from plugins.plugin_utils.run.participant import Participant
from plugins.plugin_utils.run.sampler import Sampler

GONE = AnsibleConnectionFailure("no route to host")
VARIANT = {"nginx_sendfile": False}


def last_plan(lab, status="applied", identity="first boot"):
    host = lab.server.own.host.to_data()
    host["observed"]["system"]["identity"] = identity
    setting = {"role": "nginx", "name": "sendfile", "wanted": False, "observed": status != "applied", "status": status}
    return {"host": host, "settings": [setting], "refusals": [], "pending": []}


@pytest.fixture
def switching(lab):
    lab = lab(clients=0, variant=VARIANT)
    assert lab.server.do(lambda host: host.announce(0), {}) == {"variant": VARIANT}
    return lab


def test_a_variant_is_journalled_before_the_switch_and_only_once(switching):
    switching.server.do(lambda host: host.settle(last_plan(switching)))

    assert [call["variant"] for call in switching.server.calls] == [VARIANT]
    assert switching.server.do(lambda host: host.announce(1)) == {}
    assert switching.server.do(lambda host: host.announce(None)) == {"variant": {}}


@pytest.mark.parametrize(("ending", "words"), [(None, "did not finish"), ("drifted", "nginx sendfile is drifted")])
def test_nothing_is_measured_under_a_variant_that_did_not_take_effect(switching, ending, words):
    if ending:
        switching.server.do(lambda host: host.settle(last_plan(switching, ending)))

    switching.server.do(lambda host: Sampler(host, 0).local())

    assert [(it.status, words in it.reason) for it in switching.samples] == [("failed", True)]


@pytest.mark.parametrize(("reply", "lost"), [({}, False), (GONE, True)])
def test_a_failed_switch_is_told_from_a_lost_host(switching, reply, lost):
    switching.server.do(lambda host: host.settle(None, "nginx rejects it."), reply)

    assert (switching.server.own.in_force.problem, bool(switching.server.own.lost)) == ("nginx rejects it.", lost)


def test_the_clock_is_read_anew_after_a_reboot(switching):
    switching.server.ahead = -3600

    switching.server.do(lambda host: host.settle(last_plan(switching, identity="second boot")), {})

    assert switching.server.own.clock_ahead == pytest.approx(time.time() - 3600 - time.monotonic(), abs=2)


def test_the_lease_is_given_up_even_if_cleaning_up_fails(lab):
    lab = lab(clients=0)

    lab.server.do(Participant.leave, {"answer": {"error": "read-only"}}, {})

    assert [call["module"] for call in lab.server.calls] == ["benchlab.poc.measure_wrk", "lease"]
    assert lab.server.said == ["sut1: could not clean up: read-only"]


def test_no_switch_is_made_for_repeats_that_are_not_needed(lab):
    lab = lab(clients=0, variant=VARIANT, repeats=10)
    own = lab.server.own
    own.decisions = Decisions(0.02, first_values={own.selection.points[0].key: dict.fromkeys(range(1, 6), 100.0)})
    lab.state.keep(own)

    assert lab.server.do(lambda host: host.announce(5)) == {}
    assert lab.server.do(lambda host: host.announce(4), {}) == {"variant": VARIANT}
