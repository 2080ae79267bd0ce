import json
import re
from dataclasses import replace

import pytest

from plugins.plugin_utils.core.errors import LabError
from plugins.plugin_utils.suites.tpcc import output
from plugins.plugin_utils.suites.tpcc.suite import SUITE
from tests.fixtures.services import contexts
from tests.fixtures.tpcc.captured import captured


def parsed(raw, **prepared):
    params = {"warehouses": 2, "threads": len(raw.loads), "time": 8}
    context = replace(contexts.context("tpcc", "standard", params), prepared=prepared)
    return SUITE.parse(context, SUITE.workload(context), raw)


def command(raw, host="load1"):
    return raw.loads[host]["commands"]["go-tpc"]


def printed(raw, host, operation="NEW_ORDER"):
    """go-tpc's own summary of a transaction, and its own tpmC."""
    summary, total = (json.loads(line.partition(" ")[2]) for line in command(raw, host)["stdout"].splitlines()[-2:])
    return {**next(it for it in summary if it["Operation"] == operation), **total[0]}


def test_clients_are_summed():
    raw = captured("two-clients")
    rows, outcome = [printed(raw, host) for host in raw.loads], parsed(raw)
    values = {name: metric.value for name, metric in outcome.metrics.items()}

    assert values["tpmC"] == pytest.approx(sum(float(it["tpmC"]) for it in rows), rel=0.01)
    assert values["transactions"] == pytest.approx(sum(outcome.details["transactions"].values()) / 8, rel=0.05)
    assert values["latency_p90"] == max(float(it["90th(ms)"]) for it in rows) / 1000
    assert values["latency_mean"] == pytest.approx(sum(float(it["Avg(ms)"]) for it in rows) / 2000, rel=0.1)
    assert all(values[f"{kind}_latency_mean"] for kind in ("payment", "order_status", "delivery", "stock_level"))
    assert (outcome.tool, contexts.statuses(outcome)) == ({"name": "go-tpc", "version": "1.0.12"}, {})


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("frozen", {"stalls": "suspect"}),
        ("killed-session", {"reconnects": "invalid"}),
        ("refused-payments", {"errors": "invalid", "mix": "invalid"}),
    ],
)
def test_staged_failures_are_caught(name, expected):
    assert contexts.statuses(parsed(captured(name))).items() >= expected.items()


def test_the_servers_error_is_named():
    outcome = parsed(captured("refused-payments"))

    assert "MySQL raised ER_SIGNAL_EXCEPTION." in next(it.advice for it in outcome.checks if it.name == "errors")
    assert outcome.metrics["payment_latency_mean"].value is None


def test_failures_over_locks_are_only_suspect():
    raw = captured("refused-payments")
    raw.gauge["after"]["counters"]["lock_deadlocks"] += int(printed(raw, "load1", "PAYMENT_ERR")["Count"])

    statuses = contexts.statuses(parsed(raw))

    assert (statuses["deadlocks"], "errors" in statuses) == ("suspect", False)


def test_a_second_without_a_line_keeps_its_place():
    orders = output.summary("go-tpc", command(captured("frozen"))["stdout"]).orders

    assert [second for second, count in enumerate(orders, 1) if not count] == [5]


@pytest.mark.parametrize(
    ("counter", "change", "expected"),
    [
        ("Com_begin", -20, {"server_count": "invalid"}),
        ("Com_begin", 500, {"server_count": "suspect"}),
        ("orders", -5, {"orders_stored": "invalid"}),
        ("orders", 100, {"orders_stored": "suspect"}),
        ("unbalanced", 1, {"consistent": "invalid"}),
        ("Innodb_row_lock_time", 9000, {"row_locks": "suspect"}),
    ],
)
def test_the_server_must_agree(counter, change, expected):
    raw = captured("two-clients")
    raw.gauge["after"]["counters"][counter] += change

    assert contexts.statuses(parsed(raw)) == expected


def test_rollbacks_explain_only_one_order_in_a_hundred():
    raw = captured("two-clients")
    raw.gauge["after"]["counters"]["orders"] -= 50
    raw.gauge["after"]["counters"]["Com_rollback"] += 50

    assert contexts.statuses(parsed(raw)) == {"orders_stored": "invalid"}


def test_a_late_end_is_suspect():
    raw = captured("two-clients")
    *lines, last = command(raw)["stdout"].splitlines()
    time, _, text = last.partition(" ")
    command(raw)["stdout"] = "\n".join([*lines, f"{float(time) + 2:.2f} {text}"])

    assert contexts.statuses(parsed(raw)) == {"ended_in_time": "suspect"}


@pytest.mark.parametrize(("unpurged", "pages", "name"), [(5000, 1000, "purged"), (0, 1100, "same_pages")])
def test_the_starting_state_is_judged(unpurged, pages, name):
    state = {"unpurged_transactions": unpurged, "leaf_pages": {"stock": pages}, "loaded_leaf_pages": {"stock": 1000}}

    assert contexts.statuses(parsed(captured("two-clients"), start={"benchlab-mysql": state})) == {name: "suspect"}


def test_a_percentile_at_go_tpcs_floor_is_unknown():
    raw = captured("frozen")
    command(raw)["stdout"] = re.sub(r'"50th\(ms\)":"[\d.]+"', '"50th(ms)":"1.0"', command(raw)["stdout"])

    metrics = parsed(raw).metrics

    assert (metrics["latency_p50"].value, metrics["order_status_latency_p99"].value) == (None, None)
    assert "1 ms or less" in metrics["latency_p50"].reason
    assert "takes 100 transactions" in metrics["order_status_latency_p99"].reason


def test_a_go_tpc_that_does_not_know_an_option_is_quoted():
    with pytest.raises(LabError, match=r"no New-Order transaction.*unknown flag: --output"):
        output.summary("go-tpc", "7.00 started\n7.01 unknown flag: --output\n")
