"""The http suite on synthetic hosts, with tallies of real recordings."""

import csv
import json
from dataclasses import replace
from pathlib import Path

import pytest

from plugins.module_utils.suites.vegeta_tally import tally
from plugins.plugin_utils.contract.suite import Raw
from plugins.plugin_utils.core.errors import DoesNotFit, LabError
from plugins.plugin_utils.nginx.desired import Nginx
from plugins.plugin_utils.suites.http import sizing
from plugins.plugin_utils.suites.http.suite import SUITE
from tests.fixtures.services import contexts
from tests.fixtures.services.synthetic import host, resolved


def lab(params, server=128, clients=(128,), limits=None, **variables):
    """`server` and `clients` are numbers of CPUs, and `limits` those of each client."""
    sut = host(nodes=1, cores=server // 2, clients=len(clients))
    sut = replace(sut, services=resolved(Nginx, **variables).plan(sut).services)
    loaders = tuple(host(nodes=1, cores=cpus // 2, name=name) for name, cpus in zip(sut.clients, clients))
    for loader in loaders:
        loader.limits.update(limits or {})
    return replace(contexts.context("http", "fixed_rate", params), server=sut, loaders=loaders or (sut,))


def tallied(name, **changes):
    text = (Path(__file__).parents[2] / f"fixtures/vegeta/{name}.csv").read_text()
    return {**tally(csv.reader(text.splitlines()), 100, 4, 0, 4, int), **changes}


def parsed(*tallies, params=None, peak=None, surplus=0, overflows=0):
    times = {"duration": len(tallies[0]["answers"]), "warmup": 0}
    context = lab({"rate": 100 * len(tallies), **times, **(params or {})}, clients=[2] * len(tallies))
    context = replace(context, point=replace(context.point, peak=peak))
    outputs = {it.name: f"RESULT {json.dumps(own)}\n" for it, own in zip(context.loaders, tallies)}
    served = sum(sum(it["statuses"].values()) for it in tallies) + 1 + surplus
    raw = contexts.raw("vegeta-1", outputs, {"requests": served, "RetransSegs": 0, "ListenOverflows": overflows})
    proof = {"answer": {"tls": None}, "version": "12.13.0"}
    loads = {name: {**it, "before": proof} for name, it in raw.loads.items()}
    return SUITE.parse(context, SUITE.workload(context), Raw(loads, raw.windows, raw.gauge))


QUICK = [(200_000, 400)]
STEADY = tallied("frozen-server", latencies=QUICK, punctual=QUICK, answers=[100] * 4, latency_max=200_000)


def test_percentiles_are_read_from_all_clients_requests_together():
    alone, pooled = parsed(tallied("frozen-server")), parsed(tallied("frozen-server"), STEADY, STEADY, STEADY)

    assert alone.metrics["latency_p90"].value > 0.5 > 0.1 > pooled.metrics["latency_p90"].value
    assert pooled.metrics["latency_p99"].value > 0.8  # the mean of the four clients' own would be a quarter second
    assert pooled.metrics["requests"].value == pytest.approx(400, abs=1)


def test_a_fixed_rate_is_judged_by_its_tail_and_a_peak_by_its_rate():
    assert (parsed(STEADY).primary, parsed(STEADY, peak="rate").primary) == ("latency_p99", "requests")


@pytest.mark.parametrize(
    ("changes", "arguments", "expected"),
    [
        ({}, {}, {}),
        ({}, {"params": {"p99_limit": "1ms"}}, {}),
        ({}, {"params": {"p99_limit": "100us"}}, {"p99_limit": "suspect"}),
        ({"statuses": {"200": 399, "302": 1}}, {}, {"error_answers": "invalid"}),
        ({"statuses": {"200": 399, "302": 1}}, {"params": {"path": "/", "status": [200, 302]}}, {}),
        ({"answers": [95] * 4}, {}, {"offered_rate": "suspect"}),
        ({"answers": [100, 100, 100, 85]}, {}, {}),
        ({"answers": [100, 0, 200, 100]}, {}, {"stalls": "suspect"}),
        ({"due": 410}, {}, {"timeouts": "suspect"}),
        ({"due": 401, "errors": {"EOF": 1}}, {}, {"socket_errors": "invalid"}),
        ({"fastest": 400_000_000}, {}, {"enough_connections": "suspect"}),
        ({}, {"overflows": 3}, {"listen_queue": "suspect"}),
        ({}, {"surplus": -50}, {"server_count": "invalid"}),
        ({}, {"surplus": 50}, {"server_count": "suspect"}),
    ],
)
def test_lies_are_caught(changes, arguments, expected):
    assert contexts.statuses(parsed({**STEADY, **changes}, **arguments)) == expected


def test_a_frozen_client_is_named_and_a_frozen_server_is_not_blamed_on_it():
    pacing = {
        name: next(it for it in parsed(STEADY, tallied(name)).checks if it.name == "pacing")
        for name in ("frozen-client", "frozen-server")
    }

    assert [it.status for it in pacing.values()] == ["suspect", "passed"]
    assert "load2" in pacing["frozen-client"].advice


def test_requests_without_an_answer_cut_off_the_percentiles_that_they_fall_in():
    metrics = parsed({**STEADY, "due": 410}).metrics

    assert [name for name, it in metrics.items() if it.value] == [
        "requests",
        *(f"latency_p{it}" for it in (50, 90, 95)),
    ]
    assert metrics["latency_p99"].reason == "10 of 410 requests got no answer within the timeout."


def test_no_answer_at_all_fails_the_sample():
    with pytest.raises(LabError, match=r"no answer at all \(connection refused\)"):
        parsed({**STEADY, "statuses": {}, "errors": {"connection refused": 400}})


@pytest.mark.parametrize(
    ("params", "scene", "processes", "connections"),
    [
        ({"rate": 1000}, {}, [1], 64),
        ({"rate": 1}, {"clients": (8, 8)}, [1, 0], 64),
        ({"rate": "100k", "p99_limit": "5ms"}, {}, [40], 1000),
        ({"rate": 900_001}, {"clients": (128, 32)}, [64, 16], 17_600),  # half of the larger client's ports
        ({"rate": "500k"}, {"limits": {"open_files": 128}}, [64], 4096),
        ({"rate": "50k"}, {"limits": {"cpu_quota": 1.5}}, [1], 2500),
        ({"rate": "50k", "connections": 3}, {}, [3], 3),
        ({"rate": "500k"}, {"server": 4, "nginx_profile": "stock"}, [64], 1504),
    ],
)
def test_the_rate_and_the_connections_are_divided_without_loss(params, scene, processes, connections):
    context = lab(params, **scene)
    SUITE.fit(context)
    attacks = sizing.attacks_of(context).values()

    assert [len(own) for own in attacks] == processes
    assert sum(it.rate for own in attacks for it in own) == context.options["rate"]
    assert sum(it.connections for own in attacks for it in own) == connections
    assert min(min(it) for own in attacks for it in own) >= 1  # to vegeta, 0 means no limit


@pytest.mark.parametrize(
    ("scene", "message"),
    [
        ({}, "local ports"),
        ({"server": 2}, "nginx's workers"),
        ({"limits": {"local_ports": 64000, "open_files": 1024}}, "may open 1,024"),
    ],
)
def test_more_connections_than_a_host_can_hold_are_refused(scene, message):
    with pytest.raises(DoesNotFit, match=message):
        SUITE.fit(lab({"connections": 30_000}, **scene))


@pytest.mark.parametrize("typed", [50000, 50000.0, "50000", " 50k ", "50K/s", "50,000", "50 000 rps", "0.05M"])
def test_a_rate_is_read_as_people_write_it(typed):
    assert SUITE.PARAMS["rate"](typed) == 50_000


@pytest.mark.parametrize("typed", [0, -5, 0.5, "50.000", "1,5k", "5m", "100/min", True, None, "1000M"])
def test_a_rate_that_could_be_misread_is_refused(typed):
    with pytest.raises(ValueError, match="requests a second"):
        SUITE.PARAMS["rate"](typed)


def test_a_limit_beyond_the_timeout_is_refused():
    with pytest.raises(LabError, match="Raise timeout"):
        SUITE.validate(lab({"p99_limit": "5s"}).point, None)


def test_a_secret_is_only_in_secret_files():
    load = SUITE.workload(lab({"path": "/a?token=hunter2", "headers": {"Cookie": "hunter3"}})).loads["load1"]

    assert "hunter" not in repr(replace(load, secret_files={}))
    assert json.loads(load.secret_files["target.json"])["header"]["Cookie"] == ["hunter3"]
    assert json.loads(load.secret_files["target.json"])["url"].endswith("/a?token=hunter2")


def test_a_local_load_keeps_off_the_services_cores():
    workload = SUITE.workload(lab({"rate": "1M"}, clients=()))

    assert not {cpu for it in workload.loads["sut1"].commands for cpu in it.cpus} & set(workload.cpus)
    assert len(workload.loads["sut1"].commands) == 32
