"""The tpcc suite from an inventory alone, with a sample in which every Payment fails while go-tpc exits with 0."""

import json
import re
from types import SimpleNamespace

import pytest

HONEST, BROKEN = 2, 3  # each sample's threads
SQL = "/opt/benchlab/mysql/*/bin/mysql -S /run/benchlab-mysql/mysql.sock -BN"
REFUSE_PAYMENTS = (
    "USE benchlab_tpcc_2; CREATE TRIGGER refuse BEFORE INSERT ON history FOR EACH ROW SIGNAL SQLSTATE '45000'"
)


def entry(threads, **params):
    params = {"warehouses": 2, "threads": threads, "time": 3, "warmup": 0, **params}
    return {"suite": "tpcc", "case": "standard", "params": params, "stage": threads}


@pytest.fixture(scope="module")
def lab(new_lab):
    return new_lab()


@pytest.fixture(scope="module")
def run(lab, playbook_on):
    def command_line_with(threads):
        find = f"pgrep --list-full -f '^go-tpc .*--threads={threads} '"
        return lab.run(f"until {find}; do sleep 0.05; done", "load1", timeout=900).stdout

    variables = {
        "storage_pools": [{"name": "data", "layout": "directory", "mount": "/data"}],
        "mysql_buffer_pool": "512M",
        "benchmark_repeats": 1,
        "benchmark_run_name": "tpcc",
        "benchmark_plan": [entry(HONEST), entry(BROKEN, warmup=2, time=4)],
    }
    running = playbook_on(lab).start("site", variables, args=["-vvv"])
    try:
        listed = [command_line_with(HONEST), command_line_with(BROKEN)]
        lab.run(SQL, stdin=REFUSE_PAYMENTS)
    finally:
        result = running.wait()
    folder = result.cwd / "results/tpcc"
    samples = map(json.loads, (folder / "samples.jsonl").read_text().splitlines())
    return SimpleNamespace(
        output=result.output,
        folder=folder,
        samples={it["params"]["threads"]: it for it in samples},
        passwords=[re.search(r"--password=(\w+)", it)[1] for it in listed],
    )


def checks(sample):
    return {it["name"]: it for it in sample["checks"]}


def test_the_server_has_what_go_tpc_counts(run):
    sample = run.samples[HONEST]
    counts, server = sample["details"]["transactions"], sample["details"]["server"]

    assert sample["status"] in ("valid", "suspect"), sample["reason"]
    assert (sample["primary"], sample["tool"]) == ("tpmC", {"name": "go-tpc", "version": "1.0.12"})
    assert {checks(sample)[it]["status"] for it in ("server_count", "orders_stored", "mix", "consistent")} == {"passed"}
    assert 0 < server["orders"] <= counts["new_order"] + HONEST
    assert sample["metrics"]["payment_latency_mean"]["value"] > 0


def test_failing_payments_are_caught(run):
    sample = run.samples[BROKEN]

    assert sample["status"] == "invalid"
    assert checks(sample)["errors"]["status"] == "invalid"
    assert "ER_SIGNAL_EXCEPTION" in sample["reason"]


def test_the_warehouses_are_loaded_once_and_left_as_loaded(run, lab):
    query = "USE benchlab_tpcc_2; SELECT COUNT(*), MAX(o_id) FROM orders; SELECT SUM(s_order_cnt) FROM stock"

    assert len(re.findall(r"^sut1: loading warehouses into MySQL: 2 of 2$", run.output, re.MULTILINE)) == 1
    assert lab.run(SQL, stdin=query).stdout.split() == ["60000", "3000", "0"]


def test_a_password_lasts_for_one_sample_and_is_kept_nowhere(run, lab):
    kept = run.output.encode() + b"".join(it.read_bytes() for it in run.folder.rglob("*") if it.is_file())
    lasting = lab.run("cut -d= -f2 /etc/benchlab/mysql/sysbench.cnf").stdout.strip()

    assert len({*run.passwords, lasting}) == 3
    assert not [it for it in run.passwords if it.encode() in kept]
    assert lab.run(SQL, stdin="SELECT user FROM mysql.user WHERE user LIKE 'benchlab%'").stdout.split() == ["benchlab"]
    for host in ("sut1", "load1"):
        assert not lab.run(f"grep -rlsF -e {' -e '.join(run.passwords)} /run/benchlab /tmp", host, check=False).stdout


def test_the_report_says_that_it_is_not_tpc_c(run):
    page = (run.folder / "report.html").read_text()

    assert "derived from TPC-C, and its results are not comparable with audited" in page
    assert re.search(r"tpmC.*?[\d.]+k?/min", page, re.DOTALL)
