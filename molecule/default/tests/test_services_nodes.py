"""MySQL 8.4 on Debian 13, an instance for each NUMA node, with the redo logs apart and the load on the server.

The two nodes are synthetic: a folder mounted over the container's own view of /sys/devices/system/node.
"""

import json
import re

import pytest

from plugins.module_utils.mysql.loading import FAILURE
from plugins.module_utils.mysql.settling import HURRY
from plugins.plugin_utils.mysql.instance import RECORDED
from plugins.plugin_utils.suites.sysbench.suite import script
from tests.fixtures.services.hooked import HookedMysql

TWO_NODES = """
mkdir -p /run/nodes/node0 /run/nodes/node1 /data /redo && cd /run/nodes && echo 0-1 > online
for node in 0 1; do
    echo $node > node$node/cpulist
    echo "Node $node MemTotal: 1048576 kB" > node$node/meminfo
done
mount --bind /run/nodes /sys/devices/system/node
"""
VARIABLES = {
    "storage_pools": [{"name": name, "layout": "directory", "mount": f"/{name}"} for name in ("data", "redo")],
    "mysql_series": 8.4,
    "mysql_instances": "per_node",
    "mysql_cpus": "all",
    "mysql_redo_pool": "redo",
    "mysql_buffer_pool": "32M",
    "mysql_durability": "relaxed",
    "mysql_settings": {
        "sql-mode": "no_zero_date,strict_trans_tables",
        "long_query_time": 0.5,
        "sort_buffer_size": "1M",
    },
    "nginx_profile": "stock",
    "benchmark_repeats": 1,
    "benchmark_run_name": "nodes",
}
SYSBENCH = {"time": 1, "warmup": 0, "tables": 2, "data_size": "0.25x", "threads": "1x"}
CASES = ("oltp_point_select", "oltp_read_only", "oltp_write_only", "oltp_update_index")
PLAN = [
    *({"suite": "sysbench", "case": case, "params": SYSBENCH} for case in CASES),
    *(
        {"suite": "wrk", "case": case, "params": {"duration": 1, "warmup": 0, "connections": 6, "body": "3k"}}
        for case in ("new_connection", "https_keepalive")
    ),
]


@pytest.fixture(scope="module")
def lab(new_lab):
    lab = new_lab(clients=0, release="13", mysql=["8.4"], limits={"sut1": {"cpus": "0-1"}})
    lab.run(TWO_NODES)
    return lab


@pytest.fixture(scope="module")
def samples(playbook):
    result = playbook("site", {**VARIABLES, "benchmark_plan": PLAN})
    assert result.rc == 0, result.output
    return [json.loads(line) for line in (result.cwd / "results/nodes/samples.jsonl").read_text().splitlines()]


def test_every_case_runs_and_the_server_counts_the_same(samples):
    assert len(samples) == len(PLAN)
    for sample in samples:
        assert sample["status"] in ("valid", "suspect"), sample["reason"]
        assert {it["name"]: it["status"] for it in sample["checks"]}["server_count"] == "passed"
        assert sample["work"]["load"] == "local"


def test_both_instances_are_loaded_and_summed(samples):
    (sample,) = (it for it in samples if it["case"] == "oltp_write_only")
    counts = sample["details"]["transactions"]
    assert sorted(counts) == ["sysbench-node0 on sut1", "sysbench-node1 on sut1"]
    assert sample["details"]["server"]["Com_commit"] == sum(counts.values())
    assert sample["work"]["durability"] == "innodb_flush_log_at_trx_commit, sync_binlog"


def test_loading_survives_threads_that_log_in_at_one_moment(samples, lab):
    socket = "/run/benchlab-mysql-node0/mysql.sock"
    lab.run("cat > /run/fill.lua", stdin=script("fill", "seed"))
    lab.run(f"/opt/benchlab/mysql/*/bin/mysql -S {socket} -e 'CREATE DATABASE benchlab_4x10'")
    login = f"--db-driver=mysql --mysql-socket={socket} --mysql-user=root --mysql-db=benchlab_4x10"
    fill = f"sysbench /run/fill.lua {login} --tables=4 --table-size=10 --threads=4 --time=15 fill"
    lab.run(fill.removesuffix("fill") + "create")

    assert not FAILURE.search(lab.run(f"for attempt in $(seq 50); do {fill}; done").stdout)
    assert FAILURE.search(lab.run(fill.replace(socket, "/run/absent.sock"), check=False).stdout)


@pytest.mark.parametrize("node", [0, 1])
def test_an_instance_keeps_to_its_node(samples, lab, node):
    run = f"/run/benchlab-mysql-node{node}"
    assert lab.run(f"grep Cpus_allowed_list /proc/$(cat {run}/pid)/status").stdout.split()[1] == str(node)
    query = "SELECT LEFT(@@version, 3), @@innodb_buffer_pool_size >> 20, @@innodb_flush_method, @@bind_address"
    shown = lab.run(f"/opt/benchlab/mysql/*/bin/mysql -S {run}/mysql.sock -BNe '{query}'").stdout
    assert shown.split() == ["8.4", "16", "O_DIRECT", "127.0.0.1"]
    assert "#ib_redo" in lab.run(f"ls /redo/benchlab/mysql/8.4-16k-node{node}-*/#innodb_redo").stdout


@pytest.fixture(scope="module")
def mysql(samples, lab):
    return HookedMysql(lab, "benchlab-mysql-node0")


def shape(mysql, schema):
    """The rows, the next id, and the secondary index's identity, which changes when it is built again."""
    rows = f"SELECT COUNT(*), MAX(id) FROM {schema}.sbtest1"
    table = f"information_schema.innodb_tables t USING (table_id) WHERE t.name = '{schema}/sbtest1' AND i.name = 'k_1'"
    count, last, index = mysql.sql(f"{rows}; SELECT index_id FROM information_schema.innodb_indexes i JOIN {table}")
    definition = " ".join(mysql.sql(f"SHOW CREATE TABLE {schema}.sbtest1"))
    return int(count), int(last), int(re.search(r"AUTO_INCREMENT=(\d+)", definition)[1]), index


def test_uniform_writes_leave_roomy_tables_as_they_were_and_split_packed_ones(mysql):
    roomy, packed = mysql.prepare(1, 18000), mysql.prepare(1, 18000, "none", roomy=False, index_fill=100)
    before = shape(mysql, "benchlab_1x18000_roomy")
    mysql.prepare(1, 18000)
    for suffix in ("_roomy", ""):
        mysql.write("oltp_write_only", 1, 18000, 400, suffix)
    mysql.call("settle")

    (dirty,) = mysql.sql("SELECT count FROM information_schema.innodb_metrics WHERE name = 'buffer_pool_pages_dirty'")
    assert int(dirty) <= 50
    after = mysql.prepare(1, 18000)
    assert (after["restored"], after["leaf_pages"]) == (False, pytest.approx(roomy["leaf_pages"], abs=1))
    assert shape(mysql, "benchlab_1x18000_roomy") == before
    split = mysql.prepare(1, 18000, "none", roomy=False, index_fill=100)
    assert split["leaf_pages"]["index"] > 1.3 * packed["leaf_pages"]["index"]


@pytest.mark.parametrize("rebuilt", [False, True])
def test_appended_rows_go_and_an_index_of_another_shape_is_built_again(mysql, rebuilt):
    schema = "benchlab_1x18000_roomy"
    loaded = mysql.prepare(1, 18000)["leaf_pages"]
    before = shape(mysql, schema)
    mysql.sql(f"INSERT INTO {schema}.sbtest1 (k, c, pad) SELECT id, c, pad FROM {schema}.sbtest1 WHERE id % 9 = 0")
    if rebuilt:
        mysql.sql(f"UPDATE {schema}.sbtest1 SET k = 20000 + id")  # in order, which packs the pages

    assert mysql.prepare(1, 18000)["leaf_pages"] == pytest.approx(loaded, abs=2)
    after = shape(mysql, schema)
    assert (after[:3], after[3] != before[3]) == ((18000, 18000, 18001), rebuilt)


def test_a_load_goes_on_where_it_stopped(mysql):
    schema = "benchlab_2x3000_roomy"
    mysql.prepare(2, 3000, "none")
    mysql.sql(
        f"DELETE FROM {schema}.sbtest1 WHERE id > 700; DROP INDEX k_1 ON {schema}.sbtest1; DROP TABLE {schema}.sbtest2"
    )
    mysql.lab.run(f"rm '{mysql.place['datadir']}/#benchlab/{schema}/state.json'")

    mysql.prepare(2, 3000, "none")
    counts = "; ".join(f"SELECT COUNT(DISTINCT c), MAX(id) FROM {schema}.sbtest{number}" for number in (1, 2))
    assert mysql.sql(counts) == ["3000"] * 4  # so the second instalment did not repeat the first one's values


def test_equal_commands_that_start_together_ask_for_other_rows(mysql, lab):
    drawing = "function thread_init() end function event() print('ROW', sysbench.rand.uniform(1, 1e9)) end"
    lab.run("cat > /run/draw.lua", stdin=f"sysbench.cmdline.options = {{}} {drawing}\n{script('seed', 'start')}")
    draw = "sysbench /run/draw.lua --events=1 --start-after=1 run"
    output = lab.run(f"for n in 1 2 3 4; do {draw} > /run/drawn-$n & done; wait; cat /run/drawn-*").stdout
    assert len(set(re.findall(r"ROW\s+(\d+)", output))) == 4


def test_hurrying_raises_the_capacity_and_puts_it_back(mysql):
    shown = "SELECT @@innodb_io_capacity, @@innodb_io_capacity_max"
    during_and_after = mysql.sql(f"{HURRY.replace('DO SLEEP(1)', shown)}; {shown}")
    assert during_and_after == ["200000", "200000", "4000", "8000"]


def test_the_hooks_touch_no_recorded_variable_but_the_capacities(mysql):
    """Under `stock`, any other would read back as set by hand, and spoil the sample."""
    touched = mysql.sql("SELECT variable_name FROM performance_schema.variables_info WHERE variable_source = 'DYNAMIC'")
    assert "innodb_fill_factor" in touched
    assert set(touched) & set(RECORDED) <= {"innodb_io_capacity", "innodb_io_capacity_max"}
