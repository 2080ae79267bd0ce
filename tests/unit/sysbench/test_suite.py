from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plugins.plugin_utils.contract import load
from plugins.plugin_utils.core.errors import DoesNotFit, LabError
from plugins.plugin_utils.suites.sysbench import output, processes
from plugins.plugin_utils.suites.sysbench.sizing import Sizing
from plugins.plugin_utils.suites.sysbench.suite import SUITE
from tests.fixtures.services import contexts

OUTPUTS = contexts.captured("sysbench")
RESULTS = [load.result(name, text) for name, text in OUTPUTS.items()]
QUERIES = sum(result[kind] for result in RESULTS for kind in ("reads", "writes", "other"))


def context(params=None, case="oltp_read_write", **more):
    return contexts.context("sysbench", case, params, **more)


def parsed(outputs=OUTPUTS, served=QUERIES, threads=4, **prepared):
    growth = {**dict.fromkeys(output.COUNTERS, 0), "Com_select": served}
    growth |= {"Innodb_buffer_pool_read_requests": 1000, "Innodb_buffer_pool_reads": 50}
    point = replace(context({"threads": threads}), prepared=prepared)
    return SUITE.parse(point, SUITE.workload(point), contexts.raw("sysbench", outputs, growth))


def test_the_histogram_holds_every_transaction():
    for text, result in zip(OUTPUTS.values(), RESULTS):
        bins = output.histogram(text)
        assert sum(count for _seconds, count in bins) == result["events"]
        assert sum(seconds * count for seconds, count in bins) == pytest.approx(result["latency_sum"], rel=0.02)


def test_clients_are_summed():
    outcome = parsed()
    values = {name: metric.value for name, metric in outcome.metrics.items()}
    assert values["transactions"] == pytest.approx(sum(it["events"] / it["time_total"] for it in RESULTS))
    assert values["queries"] == pytest.approx(20 * values["transactions"], rel=0.01)
    assert values["latency_p50"] < values["latency_p95"] <= values["latency_max"]
    assert values["buffer_pool_hit_rate"] == 0.95
    assert (outcome.tool["version"], contexts.statuses(outcome)) == ("1.0.20", {})


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ('"errors":0', '"errors":90', {"retries": "suspect"}),
        ('"reconnects":0', '"reconnects":1', {"reconnects": "invalid"}),
    ],
)
def test_errors_that_sysbench_passes_over_are_caught(old, new, expected):
    assert contexts.statuses(parsed({name: text.replace(old, new) for name, text in OUTPUTS.items()})) == expected


def test_counts_that_contradict_each_other_are_caught():
    assert contexts.statuses(parsed(served=QUERIES - 1)) == {"server_count": "invalid"}
    assert contexts.statuses(parsed(threads=64)) == {"littles_law": "suspect"}


def test_a_sample_that_starts_on_anothers_undo_is_suspect():
    start = {"node0": {"unpurged_transactions": 20}, "node1": {"unpurged_transactions": 90_000}}
    assert contexts.statuses(parsed(start=start)) == {"purged": "suspect"}


def test_data_is_sized_from_the_buffer_pool_and_divided_among_instances():
    params = {"data_size": "2X", "tables": 4}
    one, two = (
        Sizing.of(context(params, mysql_buffer_pool="30G", mysql_instances=it)) for it in ("single", "per_node")
    )
    assert (one.rows, two.rows) == (2**26, 2**25)
    assert one.total_rows == two.total_rows


@given(st.integers(1, 300), st.integers(1, 5), st.integers(1, 8))
def test_threads_are_dealt_evenly_to_equal_clients_and_to_instances(threads, loaders, instances):
    dealt = processes.assignments(threads, instances, [8] * loaders)
    for totals in ([sum(row) for row in dealt], [sum(column) for column in zip(*dealt)]):
        assert sum(totals) == threads
        assert max(totals) - min(totals) <= 1


def test_commands_are_the_same_each_time_and_hold_no_password():
    workload, again = (SUITE.workload(context(mysql_instances="per_node")) for _ in range(2))
    commands = [command for it in workload.loads.values() for command in (*it.commands, *it.warmup)]
    assert (workload, len(commands)) == (again, 8)
    assert not any("password" in argument for command in commands for argument in command.argv)


def test_durability_sets_only_writes_apart():
    def work(case):
        return [SUITE.workload(context(case=case, mysql_durability=it)).work for it in ("full", "relaxed")]

    (full, relaxed), reads = work("oltp_insert"), work("oltp_point_select")
    assert (full != relaxed, reads[0] == reads[1]) == (True, True)


@pytest.mark.parametrize(("size", "comparable"), [("2x", False), ("20G", True)])
def test_profiles_are_compared_only_on_equal_data(size, comparable):
    variants = [{"mysql_profile": profile} for profile in ("stock", "tuned")]
    stock, tuned = (SUITE.workload(context({"data_size": size}, variant=it, **it)).work for it in variants)
    assert (stock == tuned) is comparable


@pytest.mark.parametrize(
    ("point", "message"),
    [
        (context({"threads": 200}, mysql_profile="stock"), "max_connections of 202, and MySQL has 151"),
        (context({"threads": 128, "tables": 16}, mysql_profile="stock"), "max_prepared_stmt_count of 18688"),
        (context({"data_size": "700G", "rand_type": "pareto"}), "on MySQL's pool"),
        (context({"threads": 1}, mysql_instances="per_node"), "cannot load 2 instances"),
        (context({"data_size": "1M", "tables": 100}), "would have 43 rows"),
        (context(variant={"mysql_instances": "per_node"}, mysql_instances="per_node", mysql_cpus=2), "one NUMA node"),
    ],
)
def test_a_point_that_cannot_run_is_refused_beforehand(point, message):
    with pytest.raises(DoesNotFit, match=message):
        SUITE.fit(point)


@pytest.mark.parametrize("case", ["oltp_read_only", "oltp_read_write", "oltp_insert"])
def test_large_data_needs_no_room_for_a_copy(case):
    point = context({"data_size": "700G"}, case)
    assert SUITE.fit(point) == [point.point]


@pytest.mark.parametrize("other", [{"table_size": 1000}, {"size_per_cpu": "64M"}])
def test_two_sizes_contradict_each_other(other):
    with pytest.raises(LabError, match="Keep one"):
        SUITE.validate(context({"data_size": "2x", **other}).point, None)
