"""The network suite's plans, and its verdicts on iperf3's real reports between synthetic NICs."""

import json
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest

from plugins.module_utils.suites.network_link import COUNTERS
from plugins.plugin_utils.benchmark import catalogue
from plugins.plugin_utils.contract.point import Point
from plugins.plugin_utils.contract.suite import Raw, SampleContext
from plugins.plugin_utils.core.errors import DoesNotFit, LabError
from plugins.plugin_utils.results.harness import harness_limit
from plugins.plugin_utils.suites.network import streams, throughput
from plugins.plugin_utils.suites.network.suite import SUITE
from tests.fixtures.plans import select
from tests.fixtures.rehearsal.commands import launches
from tests.fixtures.rehearsal.shapes import LabShape
from tests.fixtures.services.contexts import statuses
from tests.fixtures.services.synthetic import host

REPORTS = {it.stem: it.read_text() for it in Path(__file__).parents[2].glob("fixtures/iperf3/*.json")}
UPLOAD, DOWNLOAD = REPORTS["3.12-to_server"], REPORTS["3.9-from_server"]
FRAMED = 1538 / 1448  # at an MTU of 1500, with timestamps


def received(report):
    return json.loads(report)["end"]["sum_received"]


BYTES, RATE = received(UPLOAD)["bytes"], received(UPLOAD)["bits_per_second"] / 8


def context(case="throughput", server_cores=2, client_cores=(2,), **params):
    typed = {**catalogue.cases("network")[case]["params"], "duration": 3, **params}
    server = host(nodes=1, cores=server_cores, clients=len(client_cores))
    loaders = tuple(host(nodes=1, cores=cores, name=name) for name, cores in zip(server.clients, client_cores))
    options = {name: SUITE.PARAMS[name](it) for name, it in typed.items()}
    return SampleContext(Point("network", case, params, {}, options), server, loaders)


def port(speed=None, active=True, **counters):
    return {"speed": speed, "active": active, "counters": dict.fromkeys((*COUNTERS, "carrier_changes"), 0) | counters}


def parsed(chosen, reports, ports=None, client_speed=None, mtus=(1500, 1500), proved=1500, late=None):
    """`reports` has the output for each start of a command's name, and `ports` the server's NICs after the load."""
    workload, ports = SUITE.workload(chosen), ports or {"eth0": port(rx_bytes=int(BYTES * 1.05))}
    link = {"name": "ens1", "mtu": mtus[1], "ports": {"ens1": port(client_speed)}}
    loads = {
        name: {
            "before": {"mtu": proved, "payload": proved - 52, "link": link},
            "late": (late or {}).get(name, 0),
            "commands": {it.name: {"started": 9, "stdout": reports.get(it.name.split("-")[0])} for it in load.commands},
        }
        for name, load in workload.loads.items()
    }
    unused = {name: port(it["speed"], it["active"]) for name, it in ports.items()}
    gauge = {
        when: dict.fromkeys(loads, {"name": "bond0", "mtu": mtus[0], "ports": it})  # noqa: RUF024
        for when, it in (("before", unused), ("after", ports))
    }
    return SUITE.parse(chosen, workload, Raw(loads, {}, gauge))


def upload(report=UPLOAD, params=None, **arguments):
    return parsed(context(direction="to_server", **(params or {})), {"to_server": report}, **arguments)


def advice(outcome):
    return " ".join(check.advice for check in outcome.checks if check.status in ("suspect", "invalid"))


@pytest.mark.parametrize("name", ["3.9-from_server", "3.12-to_server", "3.18-to_server"])
def test_the_figures_are_iperf3s_own_in_every_version(name):
    (version, way), report = name.split("-"), json.loads(REPORTS[name])

    outcome = parsed(context(direction=way), {way: f"warning: on the same stream\n{REPORTS[name]}"})

    assert outcome.metrics["bandwidth"].value * 8 == pytest.approx(report["end"]["sum_received"]["bits_per_second"])
    assert outcome.details["retransmitted_segments"] == report["end"]["sum_sent"]["retransmits"]
    assert sum(outcome.series["bandwidth"]["values"]) == pytest.approx(report["end"]["sum_sent"]["bytes"], rel=0.02)
    assert (outcome.tool["version"], len(outcome.series["bandwidth"]["values"])) == (version, 3)


def test_both_directions_are_as_good_as_the_slower():
    counted = port(rx_bytes=BYTES, tx_bytes=received(DOWNLOAD)["bytes"])
    outcome = parsed(context(), {"to_server": UPLOAD, "from_server": DOWNLOAD}, {"eth0": counted})

    ways = [outcome.metrics[f"bandwidth_{way}"].value for way in streams.DIRECTIONS]
    assert ways == pytest.approx([RATE, received(DOWNLOAD)["bits_per_second"] / 8])
    assert (outcome.metrics["bandwidth"].value, statuses(outcome)) == (min(ways), {})


def test_clients_that_took_turns_do_not_add_up():
    chosen = context(client_cores=(2, 2), direction="to_server")

    together = parsed(chosen, {"to_server": UPLOAD})
    in_turn = parsed(chosen, {"to_server": UPLOAD}, late={"load2": received(UPLOAD)["seconds"]})

    assert [it.metrics["bandwidth"].value for it in (together, in_turn)] == pytest.approx([2 * RATE, RATE])
    assert ("streams_together" in statuses(together), statuses(in_turn)["streams_together"]) == (False, "suspect")


def test_a_long_interval_is_spread_over_its_seconds():
    intervals = [{"start": 0, "end": 2.5, "bytes": 50}, {"start": 2.5, "end": 2.5, "bytes": 0}]
    assert throughput._by_second([*intervals, {"start": 2.5, "end": 3, "bytes": 1}], 3) == [20, 20, 11]


def altered(part, **values):
    report = json.loads(UPLOAD)
    report["end"][part].update(values)
    return json.dumps(report)


def full(share=1.0, **more):
    """A port that the upload fills to `share`."""
    return port(RATE * FRAMED / share, **{"rx_bytes": BYTES, **more})


@pytest.mark.parametrize(
    ("arguments", "expected", "words"),
    [
        ({"ports": {"eth0": full()}}, {}, ""),
        ({"ports": {"eth0": full(1.05)}}, {"line_rate": "invalid"}, "another way"),
        ({"ports": {"eth0": full(0.7)}}, {"line_rate": "suspect"}, "to_server reached"),
        ({"ports": {"eth0": full(0.25)}, "params": {"streams": 1}}, {}, ""),
        ({"ports": {"eth0": full(0.25)}, "client_speed": RATE * FRAMED}, {}, ""),
        ({"ports": {"a": full(), "b": full(rx_bytes=0)}}, {"line_rate": "suspect"}, "a 100%, b 0%. A bond"),
        ({"ports": {"a": full(), "b": full(rx_bytes=0, active=False)}}, {}, ""),
        ({"ports": {"eth0": port(rx_bytes=BYTES // 10)}}, {"nic_counters": "invalid"}, "another interface"),
        ({"ports": {"eth0": port(rx_bytes=BYTES * 3 // 4)}}, {}, ""),  # a driver's counters lag
        ({"ports": {"eth0": port(rx_bytes=BYTES * 5 // 4)}}, {"nic_counters": "suspect"}, "other traffic"),
        ({"ports": {"eth0": port(rx_bytes=BYTES, tx_bytes=BYTES // 4)}}, {"nic_counters": "suspect"}, "other traffic"),
        ({"ports": {"eth0": port(rx_bytes=BYTES, rx_errors=1)}}, {"nic_errors": "suspect"}, "the cable"),
        ({"ports": {"eth0": port(rx_bytes=BYTES, carrier_changes=2)}}, {"nic_errors": "suspect"}, "lost its link"),
        ({"report": altered("sum_sent", retransmits=BYTES // 1448 // 49)}, {"retransmits": "suspect"}, "2.0% of"),
        ({"mtus": (9000, 1500)}, {"path_mtu": "suspect"}, "Set network_mtu: 9000 on load1,"),
        ({"mtus": (9000, 1500), "params": {"mtu": 1500}}, {}, ""),
        ({"params": {"mtu": 9000}}, {"path_mtu": "suspect"}, "on load1 and sut1,"),
        ({"proved": 1450}, {"path_mtu": "suspect"}, "A route, a tunnel"),
    ],
)
def test_faults_are_caught(arguments, expected, words):
    outcome = upload(**arguments)
    assert statuses(outcome) == expected
    assert words in advice(outcome)


def test_the_share_of_the_line_rate_counts_headers_and_is_unknown_on_a_virtual_nic():
    assert upload(ports={"eth0": full(0.9)}).metrics["line_rate_share"].value == pytest.approx(0.9)
    assert upload().metrics["line_rate_share"].value is None


@pytest.mark.parametrize(
    ("report", "message"),
    [(REPORTS["3.12-refused"], "iperf3 on load1 failed: .*unable to"), (altered("sum_received", bytes=0), "nothing")],
    ids=["refused", "empty"],
)
def test_no_valid_work_fails_the_sample(report, message):
    with pytest.raises(LabError, match=message):
        upload(report)


def round_trips(packets=2000, retransmits=0):
    result = {"histogram": [[2e-5, 980], [1e-3, 20]], "series": [330, 340, 330], "seconds": 3.0, "own_time": 1e-6}
    output = f"RESULT {json.dumps({**result, 'retransmits': retransmits, 'python': '3.6.8'})}\n"
    counted = port(rx_packets=packets, tx_packets=packets)
    return parsed(context("latency", client_cores=(2, 2)), {"ping_pong": output}, {"eth0": counted})


def test_round_trips_are_pooled_and_a_percentile_needs_enough_of_them():
    outcome = round_trips()
    found = [outcome.metrics[f"latency_{it}"].value for it in ("p50", "p95", "p99", "p99_9", "p99_99")]

    assert found == [2e-5, 2e-5, 1e-3, 1e-3, None]
    assert (outcome.operations, statuses(outcome)) == (pytest.approx(2000 / 3), {})
    assert statuses(round_trips(packets=100)) == {"nic_counters": "invalid"}
    assert statuses(round_trips(packets=100_000)) == {"nic_counters": "suspect"}
    assert statuses(round_trips(retransmits=2)) == {"retransmits": "suspect"}


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({}, {"load1": 1}),
        ({"server_cores": 192, "client_cores": (64,)}, {"load1": 16}),
        ({"server_cores": 192, "client_cores": (96, 32), "direction": "to_server"}, {"load1": 24, "load2": 8}),
        ({"server_cores": 192, "client_cores": (64,), "cores": 8}, {"load1": 2}),
        ({"client_cores": (64, 2, 2)}, {"load1": 1, "load2": 1, "load3": 1}),
        ({"client_cores": (2, 2), "streams": 1}, {"load1": 1}),
        ({"client_cores": (2, 2), "streams": 2048}, {"load1": 1024, "load2": 1024}),
    ],
)
def test_streams_suit_the_hosts_and_each_process_has_a_server_on_an_open_port(arguments, expected):
    chosen = context(**arguments)
    pairs, servers = streams.pairs(chosen), SUITE.servers(chosen)

    for way in streams.directions(chosen):
        assert sum((Counter({it.client: it.streams}) for it in pairs if it.direction == way), Counter()) == expected
    assert [it.ports for it in servers] == [(port,) for port in SUITE.PORTS[: len(pairs) + 1]]
    assert max(it.streams for it in pairs) <= 128
    assert all(load.before and load.commands for load in SUITE.workload(chosen).loads.values())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [({"streams": 2049}, "2,048 streams"), ({"client_cores": (2,) * 17}, "17 clients"), ({"cores": 3}, "3 physical")],
)
def test_what_the_hosts_cannot_run_does_not_fit(arguments, message):
    with pytest.raises(DoesNotFit, match=message):
        SUITE.fit(context(**arguments))


@pytest.mark.parametrize(
    ("case", "params", "message"),
    [
        ("latency", {"streams": 4}, "latency takes no streams"),
        ("throughput", {"size": "1k"}, "throughput takes no size"),
        ("throughput", {"measure": "latency"}, "Choose the other case"),
        ("throughput", {"direction": "to-server"}, 'Did you mean "to_server"'),
        ("throughput", {"streams": 0}, "out of range"),
        ("throughput", {"duration": "25h"}, "at most 24h"),
        ("latency", {"size": "1M"}, "1 byte to 64k"),
        ("latency", {"mtu": "jumbo"}, "not a whole number"),
        ("throughput", {}, "Add a host to lab_clients"),
    ],
)
def test_a_bad_plan_is_refused_before_any_host_is_contacted(case, params, message):
    with pytest.raises(LabError, match=message):
        select(benchmark_plan=[{"suite": "network", "case": case, "params": params}])


def test_vendor_poc_starts_with_the_network_or_says_why_not():
    shape = LabShape(192, 2, 8, 1536, 10, 3500, clients=3)
    driven, alone = (it.rehearse("vendor_poc", "full")["hosts"] for it in (shape, replace(shape, clients=0)))

    points = [it for it in driven["sut1"]["points"] if it["stage"] == 1]
    assert [(it["suite"], len(launches(it))) for it in points] == [("network", 32), ("network", 32), ("network", 3)]
    assert all("iperf3" in it["packages"] for it in driven.values())
    assert [it["suite"] for it in alone["sut1"]["skipped"] if "lab_clients" in it["reason"]] == ["network"] * 3
    assert "iperf3" not in alone["sut1"]["packages"]


def test_a_full_link_is_this_suites_result_and_no_limit_of_the_harness():
    record = {"limit": {"resource": "link"}, "work": {"load": "remote"}}

    assert harness_limit(record, None).resource == "link"
    assert harness_limit({**record, "details": upload().details}, None) is None
