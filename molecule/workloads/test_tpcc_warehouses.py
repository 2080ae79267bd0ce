"""TPC-C's warehouses through an interrupted load, a reset and a stranger's edit; then two instances and two clients."""

import json

import pytest

from plugins.module_utils.suites.tpcc_sql import TABLES
from tests.fixtures.tpcc.hooked import HookedWarehouses

TWO_NODES = """
mkdir -p /run/nodes/node0 /run/nodes/node1 && cd /run/nodes && echo 0-1 > online
for node in 0 1; do echo $node > node$node/cpulist; echo "Node $node MemTotal: 1048576 kB" > node$node/meminfo; done
mount --bind /run/nodes /sys/devices/system/node
"""
# Conditions 2, 4 and 9 of TPC-C's clause 3.3.2. On MySQL, go-tpc's own check runs for longer than any test can wait.
CONSISTENT_DISTRICTS = """
SELECT COUNT(*) FROM district
WHERE d_next_o_id - 1 = (SELECT MAX(no_o_id) FROM new_order WHERE no_w_id = d_w_id AND no_d_id = d_id)
AND (SELECT SUM(o_ol_cnt) FROM orders WHERE o_w_id = d_w_id AND o_d_id = d_id)
    = (SELECT COUNT(*) FROM order_line WHERE ol_w_id = d_w_id AND ol_d_id = d_id)
AND d_ytd = (SELECT SUM(h_amount) FROM history WHERE h_w_id = d_w_id AND h_d_id = d_id)"""
VARIABLES = {
    "storage_pools": [{"name": "data", "layout": "directory", "mount": "/data"}],
    "mysql_buffer_pool": "512M",
    "mysql_durability": "relaxed",
    "benchmark_repeats": 1,
}


def plan(**params):
    return [{"suite": "tpcc", "case": "standard", "params": {"time": 3, "warmup": 1, **params}}]


@pytest.fixture(scope="module")
def mysql(new_lab, playbook_on):
    lab = new_lab(clients=0)
    settings = {"sql_generate_invisible_primary_key": "ON"}
    provisioned = playbook_on(lab)("provision", {**VARIABLES, "mysql_settings": settings, "benchmark_plan": plan()})
    assert provisioned.rc == 0, provisioned.output
    return HookedWarehouses(lab, "benchlab-mysql", warehouses=3)


def checksums(mysql):
    """MySQL's own, of every row."""
    return mysql.sql(f"USE {mysql.schema}; CHECKSUM TABLE {', '.join(TABLES)}")


def test_a_load_goes_on_where_it_stopped(mysql):
    assert mysql.once("prepare", instalment=0.5) == {"progress": "loading warehouses into MySQL: 2 of 3"}
    seeded = mysql.sql(f"SELECT w_name FROM {mysql.schema}.warehouse")
    copying = f"{mysql.client} -S {mysql.socket} -e 'SHOW PROCESSLIST' | grep -q 'INSERT INTO stock SELECT'"
    mysql.kill_during("prepare", copying)
    assert mysql.sql(f"SELECT COUNT(DISTINCT s_w_id) FROM {mysql.schema}.stock") == ["2"]

    _ready, said = mysql.until_done("prepare")

    assert said[0] == "loading warehouses into MySQL: 3 of 3"
    assert mysql.sql(f"SELECT w_name FROM {mysql.schema}.warehouse") == [seeded[0]] * 3


def test_a_reset_puts_every_row_back(mysql):
    mysql.until_done("prepare")
    loaded = checksums(mysql)
    mysql.go_tpc("run --count 600 --threads 3 --ignore-error")
    assert not set(checksums(mysql)[1::2]) & set(loaded[1::2])
    assert mysql.sql(f"USE {mysql.schema}; {CONSISTENT_DISTRICTS}") == ["30"]

    assert "with 1 of its warehouses to go" in mysql.once("settle", instalment=0.05)["progress"]
    mysql.until_done("prepare")

    assert checksums(mysql) == loaded


def test_warehouses_that_something_else_changed_are_loaded_again(mysql):
    mysql.sql(f"UPDATE {mysql.schema}.stock SET s_quantity = 0 WHERE s_i_id = 7")

    said = mysql.once("prepare")

    assert said == {"progress": "loading the warehouses again, since something else changed stock"}
    assert mysql.schema not in mysql.sql("SHOW DATABASES")


def test_a_load_that_fails_says_why_and_leaves_no_account(mysql):
    mysql.sql("SET GLOBAL max_allowed_packet = 16384")

    assert "go-tpc could not load benchlab_tpcc_3: exec statement error" in mysql.failure("prepare")
    assert mysql.sql("SELECT COUNT(*) FROM mysql.user WHERE user = 'benchlab_tpcc'") == ["0"]


def test_two_instances_of_8_4_from_two_clients(new_lab, playbook_on):
    lab = new_lab(clients=2, release="13", mysql=["8.4"], limits={"sut1": {"cpus": "0-1"}})
    lab.run(TWO_NODES)
    variables = {**VARIABLES, "mysql_series": "8.4", "mysql_instances": "per_node", "mysql_cpus": "all"}
    variables |= {"benchmark_run_name": "nodes", "benchmark_plan": plan(warehouses="1x", threads=4)}
    playbook = playbook_on(lab)

    result = playbook("site", variables)

    assert result.rc == 0, result.output
    sample = json.loads((result.cwd / "results/nodes/samples.jsonl").read_text())
    assert sample["status"] in ("valid", "suspect"), sample["reason"]
    assert sorted(sample["details"]["new_orders"]) == [f"go-tpc-node{n} on load{c}" for n in (0, 1) for c in (1, 2)]
    assert (sample["resolved"]["warehouses"], len(sample["details"]["start"])) == (2, 2)
    removed = playbook("teardown", variables, extra_vars={"storage_confirm": "data"})
    assert removed.rc == 0, removed.output
    assert "data" not in lab.run("ls /").stdout.split()
