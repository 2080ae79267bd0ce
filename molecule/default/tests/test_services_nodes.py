"""MySQL 8.4 on Debian 13, an instance for each NUMA node, with the redo logs apart and the load on the server.

The two nodes are synthetic: a folder mounted over the container's own view of /sys/devices/system/node.
"""

import json

import pytest

from plugins.module_utils.mysql.dataset import FAILURE
from plugins.plugin_utils.suites.sysbench.suite import script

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
    lab.run("cat > /run/fill.lua", stdin=script("sysbench_fill.lua"))
    lab.run(f"/opt/benchlab/mysql/*/bin/mysql -S {socket} -e 'CREATE DATABASE benchlab_4x10'")
    login = f"--db-driver=mysql --mysql-socket={socket} --mysql-user=root --mysql-db=benchlab_4x10"
    fill = f"sysbench /run/fill.lua {login} --tables=4 --table-size=10 --threads=4 --time=15 fill"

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
