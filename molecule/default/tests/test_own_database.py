"""A user's my.cnf and Lua scripts, and a fixed rate during which MySQL is frozen, in one run."""

import json
import subprocess

import pytest

from testlab.system import ROOT

FILES = ROOT / "tests/fixtures/mysql"
SHORT = {"time": 1, "warmup": 0, "threads": 2}
NOTE = "it's {not} $HOME"
CASES = {
    "orders": {
        "script": f"{FILES}/orders/orders.lua",
        "script_files": [f"{FILES}/orders/cities.txt"],
        "script_options": {"customers": 500, "note": NOTE},
    },
    "lookups": {"script": f"{FILES}/orders/lookups.lua", "script_options": "--point-selects=3", "tables": 2},
    "broken": {"script": f"{FILES}/orders/broken.lua"},
}
PACED = {"rate": 200, "time": 4, "warmup": 0, "tables": 1, "table_size": 2000}
VARIABLES = {
    "storage_pools": [{"name": "data", "layout": "directory", "mount": "/data"}],
    "mysql_config_file": f"{FILES}/production/my.cnf",
    "benchmark_cases": {"sysbench": {name: {"params": {**it, **SHORT}} for name, it in CASES.items()}},
    "benchmark_plan": [
        *({"suite": "sysbench", "case": name, "stage": 2} for name in CASES),  # once the freezer has stopped asking
        {"suite": "sysbench", "case": "oltp_point_select", "params": {**PACED, "p99_limit": "200ms"}},
    ],
    "benchmark_repeats": 1,
    "benchmark_run_name": "own",
}
CLIENT = "/opt/benchlab/mysql/*/bin/mysql --socket=/run/benchlab-mysql/mysql.sock --batch --skip-column-names"
FREEZER = f"""
until {CLIENT} -e 'SHOW PROCESSLIST' | grep -q 'benchlab\\s.*benchlab_1x2000'; do sleep 0.3; done
sleep 0.5; kill -STOP $(cat /run/benchlab-mysql/pid); sleep 1; kill -CONT $(cat /run/benchlab-mysql/pid)
"""


@pytest.fixture(scope="module")
def lab(new_lab):
    return new_lab()


def sql(lab, statement):
    return lab.run(f"{CLIENT} <<'END'\n{statement}\nEND").stdout.strip()


@pytest.fixture(scope="module")
def run(playbook, lab):
    lab.run("mkdir -p /data /srv/precious/mysql && chmod -R 777 /srv/precious")
    lab.run(f"cat > /run/freezer <<'END'{FREEZER}END\nsystemd-run --unit freezer sh /run/freezer")
    return playbook("site", VARIABLES, args=["-vvv", "--diff"])


@pytest.fixture(scope="module")
def samples(run):
    file = run.cwd / "results/own/samples.jsonl"
    assert file.exists(), run.output[-6000:]
    return {it["case"]: it for it in map(json.loads, file.read_text().splitlines())}


def check(sample, name):
    return next(it for it in sample["checks"] if it["name"] == name)


def printed(run, sample):
    return (run.cwd / "results/own" / next(it for it in sample["raw"] if it.endswith("sysbench.stdout"))).read_text()


def test_the_server_runs_with_the_files_values_and_none_of_its_paths(samples, lab):
    names = "max_connections tmp_table_size table_open_cache thread_cache_size time_zone ft_boolean_syntax read_only"
    found = sql(lab, f"SELECT {', '.join(f'@@GLOBAL.{it}' for it in names.split())}, @@datadir").split("\t")
    assert found == ["300", "25165824", "1500", "80", "+01:00", '+ -><()~*:""#|', "0", "/data/benchlab/mysql/8.0-16k/"]
    assert lab.run("find /srv/precious -mindepth 1").stdout == "/srv/precious/mysql\n"


def test_what_is_set_aside_or_adjusted_is_named(run, samples):
    said = " ".join(run.output.split())
    assert "config_file.datadir - - unsupported my.cnf, line 12: the role chooses the files" in said
    assert "innodb_buffer_pool_size 209715200 268435456 unsupported MySQL adjusts the file's value" in said
    assert "mysql_config_file sets aside server_id, report_password:" in said
    assert samples["orders"]["work"]["durability"] == "innodb_flush_log_at_trx_commit"


def test_the_files_passwords_are_in_no_output_result_or_host(run, samples, lab):
    folder = run.cwd / "results/own"
    assert "report-password = (secret)" in next(folder.glob("files/*/my.cnf")).read_text()
    assert "Planted" not in run.output
    assert subprocess.run(["grep", "-rl", "Planted", folder], check=False).returncode == 1
    assert lab.run("grep -rl Planted /etc/benchlab /run/benchlab* /var/lib/benchlab", check=False).stdout == ""


def test_a_script_gets_its_files_and_options_and_the_server_agrees_with_its_count(run, samples):
    orders, lookups = samples["orders"], samples["lookups"]
    assert [check(it, "server_count")["status"] for it in (orders, lookups)] == ["passed", "passed"]
    assert f"note: {NOTE}, user: nobody" in printed(run, orders)
    assert orders["details"]["server"]["Com_insert"] >= sum(orders["details"]["transactions"].values()) // 2
    assert lookups["metrics"]["queries"]["value"] == pytest.approx(3 * lookups["metrics"]["transactions"]["value"])
    stored = {it.name for it in (run.cwd / "results/own/files").glob("*/*")}
    assert stored >= {"orders.lua", "schema.lua", "cities.txt", "lookups.lua", "20-shop.cnf"}


def test_a_failed_prepare_fails_its_sample_and_no_script_leaves_a_schema(samples, lab):
    assert samples["broken"]["status"] == "failed"
    assert "The script's prepare failed" in samples["broken"]["reason"]
    assert "to database 'elsewhere'" in samples["broken"]["reason"]
    assert sql(lab, "SHOW DATABASES WHERE `Database` RLIKE 'benchlab|elsewhere'") == "benchlab_1x2000"


def test_a_frozen_second_shows_in_the_latency_of_all_that_fell_due_meanwhile(samples):
    """A quarter of them. In a closed loop, only one transaction of each thread would have waited."""
    paced = samples["oltp_point_select"]
    assert paced["primary"] == "latency_p99"
    assert paced["metrics"]["latency_p90"]["value"] > 0.3
    assert check(paced, "p99_limit")["status"] == "suspect"
    assert check(paced, "offered_rate")["observed"] == pytest.approx(1, abs=0.3)
