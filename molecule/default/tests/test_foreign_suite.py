"""A suite from a second collection, with a server of its own, behind a firewall. The tests run in order."""

import json
from dataclasses import replace

import pytest

from testlab.system import ROOT

COLLECTIONS = ROOT / "tests/fixtures/collections"
FIREWALL = """nft add table inet guard
nft add chain inet guard input '{ type filter hook input priority 0; policy drop; }'
nft add rule inet guard input ct state established,related accept
nft add rule inet guard input iif lo accept
nft add rule inet guard input tcp dport 22 accept"""
UPLOAD = {"suite": "acme.bench.iperf", "case": "upload", "params": {"seconds": 1}}
NAP = {"suite": "acme.bench.nap", "case": "second", "stage": 2}
ALONE = {"benchmark_repeats": 1, "lab_load_clients": []}
LAB = {
    "benchmark_repeats": 1,
    "benchmark_cases": {"acme.bench.iperf": {"brief": {"params": {"seconds": 2}}}},
    "benchmark_plan": [{**UPLOAD, "sweep": {"streams": [1, 2]}}, {"suite": "acme.bench.iperf", "case": "brief"}],
}


@pytest.fixture(scope="module")
def lab(new_lab):
    lab = new_lab(limits={"sut1": {"capability": "NET_ADMIN"}})
    lab.run(f"set -e\n{FIREWALL}")
    return lab


@pytest.fixture(scope="module")
def playbook(lab, playbook_on):
    return replace(playbook_on(lab), collections=COLLECTIONS)


def samples_in(folder):
    return [json.loads(line) for line in (folder / "samples.jsonl").read_text().splitlines()]


def test_its_package_is_planned_for_a_client_that_lacks_it(playbook, lab):
    lab.run("mv /usr/bin/iperf3 /root", "load1")
    planned = playbook("provision", LAB, check=True)
    lab.run("mv /root/iperf3 /usr/bin", "load1")

    assert "load1: lab: install iperf3" in planned.output, planned.output


@pytest.fixture(scope="module")
def folder(playbook):
    result = playbook("site", {**LAB, "benchmark_run_name": "foreign"})
    assert result.rc == 0, result.output
    return result.cwd / "results/foreign"


def test_it_is_measured_from_the_client_with_checks_and_counters(folder):
    samples = samples_in(folder)

    assert sorted(it["case"] for it in samples) == ["brief", "upload", "upload"]
    for sample in samples:
        checks = {it["name"]: it["status"] for it in sample["checks"]}
        assert sample["status"] in ("valid", "suspect"), sample["reason"]
        assert {"retransmits", "counters", "generator_cpu", "clients_on_time", "settings_unchanged"} <= checks.keys()
        (neighbours,) = (it for it in sample["checks"] if it["name"] == "neighbours")
        assert "Other processes" not in neighbours["advice"], "the suite's own server is no neighbour"
        assert sample["counters"]["context-switches"]["value"] > 0
        assert sample["metrics"]["bandwidth"]["value"] > 0
        assert [it["host"] for it in sample["commands"]] == sample["clients"] == ["load1"]
    assert [it["work"].get("case") for it in samples if it["case"] == "brief"] == ["seconds=2"]


def test_the_report_and_the_hosts_records_know_it(folder):
    summary = json.loads((folder / "summary.json").read_text())

    assert "acme.bench.iperf" in (folder / "report.html").read_text()
    assert [it["suite"] for it in summary["best_throughput"] if it["case"] == "upload"] == ["acme.bench.iperf"]
    for host in ("sut1", "load1"):
        software = json.loads((folder / f"hosts/{host}.json").read_text())["software"]
        assert software["packages"]["iperf3"].startswith(software["tools"]["iperf3"])


def test_its_server_is_gone_and_its_port_is_open_to_the_client_alone(folder, lab):
    rules = [line for line in lab.run("nft list ruleset").stdout.splitlines() if "15201" in line]

    assert lab.run("pgrep iperf3", check=False).stdout == ""
    assert [f"saddr {lab.hosts['load1']['address']} " in rule for rule in rules] == [True]


def test_without_a_client_it_runs_on_the_server_and_a_server_that_dies_is_named(folder, playbook, lab):
    plan = [{**UPLOAD, "params": {"seconds": 60}}, {**UPLOAD, "stage": 2}]
    running = playbook.start("site", {**ALONE, "benchmark_plan": plan, "benchmark_run_name": "alone"})
    lab.run("until pgrep -f '^iperf3 --json'; do sleep 0.05; done", timeout=300)
    user = lab.run("ps -o user= -p $(pgrep -f 'iperf3 --serve[r]')").stdout.strip()
    lab.run("systemctl kill --signal=KILL benchlab-server")
    running.wait()

    killed, whole = samples_in(playbook.cwd / "results/alone")
    assert (user, killed["status"], whole["work"]["load"]) == ("nobody", "failed", "local")
    assert "iperf3 ended during the sample" in killed["reason"]
    assert whole["status"] in ("valid", "suspect"), whole["reason"]
    assert "15201" not in lab.run("nft list ruleset").stdout, "no client needs the port any more"


def test_a_port_that_another_program_has_is_named_and_a_suite_with_a_hook_still_runs(folder, playbook, lab):
    lab.run("systemd-run --unit=other --socket-property=ListenStream=15201 true")
    result = playbook("benchmark", {**ALONE, "benchmark_plan": [UPLOAD, NAP], "benchmark_run_name": "taken"})
    lab.run("systemctl stop other.socket")

    sample, nap = samples_in(playbook.cwd / "results/taken")
    assert (result.rc != 0, sample["status"]) == (True, "failed")
    assert "needs port 15201, on which another program listens" in sample["reason"]
    assert nap["metrics"]["slept"]["value"] >= 0.99


def test_teardown_closes_its_port_even_without_the_plan(folder, playbook, lab):
    assert playbook("provision", LAB).rc == 0
    assert "15201" in lab.run("nft list ruleset").stdout

    removed = playbook("teardown")

    assert removed.rc == 0, removed.output
    assert "15201" not in lab.run("nft list ruleset").stdout
    assert lab.run("ls /var/lib/benchlab /etc/systemd/system | grep benchmark", check=False).stdout == ""
