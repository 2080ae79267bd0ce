"""Real output of https_new_connection, taken with a CPU quota on the client's container and then on the server's."""

import json
from pathlib import Path

import pytest

from plugins.module_utils.suites.wrk import TCP_COUNTERS, tcp_counters
from plugins.module_utils.system.probe import Probe
from plugins.plugin_utils.contract import load
from plugins.plugin_utils.suites.wrk.suite import SUITE
from tests.fixtures.services import contexts


def parsed(capped="client", case="https_new_connection", overflows=0, **changes):
    result = load.result("wrk", Path(contexts.__file__).with_name(f"wrk-handshakes-capped-{capped}.txt").read_text())
    result = {**result, **changes}
    context = contexts.context("wrk", case, {"connections": 32}, clients=1)
    growth = {**dict.fromkeys(TCP_COUNTERS, 0), "requests": result["requests"] + 1, "ListenOverflows": overflows}
    raw = contexts.raw("wrk", {"load1": f"RESULT {json.dumps(result)}"}, growth)
    return SUITE.parse(context, SUITE.workload(context), raw)


def test_waiting_for_a_slow_servers_handshakes_is_told_from_work():
    assert parsed("client").details["polling"]["load1"] < 0.1
    assert parsed("server").details["polling"]["load1"] > 0.5


@pytest.mark.parametrize("arguments", [{"case": "new_connection"}, {"reads": None}])
def test_no_polling_is_assumed_without_tls_or_without_a_count_of_reads(arguments):
    assert parsed("server", **arguments).details["polling"] == {"load1": 0}


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({}, {}),
        ({"time_wait": 20_000}, {"client_ports": "suspect"}),
        ({"time_wait": 20_000, "time_wait_reuse": 1}, {}),
        ({"overflows": 20}, {"listen_queue": "suspect"}),
    ],
)
def test_a_shortage_of_ports_or_of_backlog_is_flagged(arguments, expected):
    assert contexts.statuses(parsed(**arguments)) == expected


def test_connections_that_stay_open_may_each_be_dropped_once():
    flagged = ["listen_queue" in contexts.statuses(parsed(case="https_keepalive", overflows=it)) for it in (32, 33)]
    assert flagged == [False, True]


def test_the_kernels_counters_are_found():
    assert tcp_counters(Probe()).keys() == set(TCP_COUNTERS)
