import json
import re

import pytest

from plugins.plugin_utils.contract import load
from plugins.plugin_utils.core.errors import LabError
from plugins.plugin_utils.suites.wrk.suite import SUITE
from tests.fixtures.services import contexts

OUTPUTS = contexts.captured("wrk")
RESULTS = [load.result(name, text) for name, text in OUTPUTS.items()]
REQUESTS = sum(result["requests"] for result in RESULTS)


def parsed(outputs=OUTPUTS, served=REQUESTS + 1, **gauge):
    context = contexts.context("wrk", "keepalive", {"connections": 32})
    growth = {"requests": served, "InSegs": REQUESTS, "OutSegs": REQUESTS, "RetransSegs": 0}
    return SUITE.parse(context, SUITE.workload(context), contexts.raw("wrk", outputs, growth, **gauge))


def altered(errors=None, **changes):
    result = {**RESULTS[0], **changes, "errors": {**RESULTS[0]["errors"], **(errors or {})}}
    return {**OUTPUTS, "load1": f"RESULT {json.dumps(result)}\n"}


def test_rates_are_summed_and_agree_with_wrks_own_rounded_ones():
    outcome = parsed()
    printed = sum(float(re.search(r"Requests/sec:\s+(\S+)", text)[1]) for text in OUTPUTS.values())
    assert outcome.metrics["requests"].value == pytest.approx(printed, abs=0.02)
    assert outcome.metrics["segments_per_request"].value == 2
    assert contexts.statuses(outcome) == {}


def test_percentiles_come_from_the_merged_answers_without_wrks_made_up_ones():
    answers = sorted(row[0] for result in RESULTS for row in result["histogram"] for _answer in range(row[1]))
    assert len(answers) == REQUESTS < sum(row[2] for result in RESULTS for row in result["histogram"])
    metrics = parsed().metrics
    assert metrics["latency_p99"].value == pytest.approx(answers[-(REQUESTS // 100) - 1] / 1e6)
    assert metrics["latency_p99"].value < metrics["corrected_latency_p99"].value


def test_a_percentile_that_too_few_requests_back_is_unknown():
    metrics = load.percentiles([(0.001, 999)], 0.001, ["p99", "p99_9"])
    assert [metric.value for metric in metrics.values()] == [0.001, None]


def test_timeouts_cut_off_the_percentiles_that_they_fall_in():
    outcome = parsed(altered({"timeout": 50}, requests=RESULTS[0]["requests"] + 50), REQUESTS + 51)
    known = [name for name, metric in outcome.metrics.items() if name.startswith("latency") and metric.value]
    assert known == ["latency_p50", "latency_p90", "latency_p95", "latency_p99"]
    assert contexts.statuses(outcome) == {"timeouts": "suspect"}


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({"outputs": altered({"status": 1})}, {"error_answers": "invalid"}),
        ({"outputs": altered({"read": 1})}, {"socket_errors": "suspect"}),
        ({"outputs": altered({"connect": 500})}, {"socket_errors": "invalid"}),
        ({"outputs": altered({"connect": 4})}, {"socket_errors": "invalid"}),  # an eighth of the load has ended
        ({"served": REQUESTS}, {"server_count": "invalid"}),
        ({"served": REQUESTS - 500, "gauged_at": 100.1}, {}),
        ({"served": 1, "gauged_at": 9999}, {"server_count": "invalid"}),
        ({"served": REQUESTS // 2, "exact": False}, {}),
        ({"served": REQUESTS * 2}, {"server_count": "suspect"}),
    ],
)
def test_lies_are_caught(arguments, expected):
    assert contexts.statuses(parsed(**arguments)) == expected


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"outputs": altered(requests=0)}, "no answer at all"),
        ({"outputs": altered(histogram=[])}, "does not add up"),
        ({"outputs": {"load1": "unable to connect"}}, "printed no result"),
        ({"pids": [8]}, "nginx restarted"),
    ],
)
def test_no_valid_work_fails_the_sample(arguments, message):
    with pytest.raises(LabError, match=message):
        parsed(**arguments)


def test_a_local_load_keeps_off_the_services_cores():
    workload = SUITE.workload(contexts.context("wrk", "https_new_connection", {"certificate": "rsa"}, clients=0))
    (command,) = workload.loads["sut1"].commands
    assert sorted({*command.cpus, *workload.cpus}) == list(range(32))
    assert len(command.cpus) == len(workload.cpus) == 16
    assert {"--header=Connection: close", "https://127.0.0.1:18081/small/1024"} <= set(command.argv)
