"""One run of the network suite. sut1 is sound and has two clients; sut2 has a smaller MTU, and admits only SSH."""

import json

import pytest

FIREWALL = """nft add table inet guard
nft add chain inet guard input '{ type filter hook input priority 0; policy drop; }'
nft add rule inet guard input meta l4proto icmp drop
nft add rule inet guard input ct state established accept
nft add rule inet guard input iif lo accept
nft add rule inet guard input tcp dport 22 accept"""
LAB = {
    "benchmark_repeats": 1,
    "benchmark_run_name": "network",
    "benchmark_plan": [
        {"suite": "network", "case": "throughput", "params": {"streams": 2, "duration": 2}},
        {"suite": "network", "case": "latency", "params": {"duration": 2}},
    ],
}


@pytest.fixture(scope="module")
def lab(new_lab):
    lab = new_lab(servers=2, clients=2, limits={"sut2": {"capability": "NET_ADMIN"}})
    lab.run(f"set -e\nip link set eth0 mtu 1400\n{FIREWALL}", "sut2")
    lab.disconnect()  # the open connection has agreed on segments that no longer fit
    return lab


@pytest.fixture(scope="module")
def folder(playbook):
    result = playbook("site", LAB, host_vars={"sut2": {"lab_load_clients": ["load2"]}})
    assert result.rc == 0, result.output
    return result.cwd / "results/network"


@pytest.fixture(scope="module")
def samples(folder):
    found = map(json.loads, (folder / "samples.jsonl").read_text().splitlines())
    return {(it["host"], it["case"]): it for it in found}


def values(sample):
    return {name: metric["value"] for name, metric in sample["metrics"].items()}


def checks(sample):
    return {it["name"]: it for it in sample["checks"]}


def test_both_clients_send_and_receive_and_the_servers_nic_counted_it(folder, samples):
    sample = samples["sut1", "throughput"]
    found, counted = values(sample), checks(sample)["nic_counters"]

    assert found["bandwidth"] == min(found["bandwidth_to_server"], found["bandwidth_from_server"])
    assert list(sample["details"]["by_client"]) == ["load1", "load2"]
    assert counted["status"] == "passed", counted
    for way, counter in (("to_server", "rx_bytes"), ("from_server", "tx_bytes")):
        reports = [json.loads(it.read_text()) for it in folder.glob(f"raw/{sample['id']}/*/{way}-*.stdout")]
        received = sum(it["end"]["sum_received"]["bytes"] for it in reports)
        assert len(reports) == 2
        assert received <= counted["observed"][counter] < 1.2 * received + 2**24


def test_round_trips_have_percentiles_and_a_packet_each(samples):
    sample = samples["sut1", "latency"]
    found, counted = values(sample), checks(sample)["nic_counters"]
    trips = sum(it["round_trips"] for it in sample["details"]["by_client"].values())

    assert 0 < found["latency_min"] <= found["latency_p50"] <= found["latency_p99"] <= found["latency_max"]
    assert counted["status"] == "passed", counted
    assert counted["observed"]["rx_packets"] >= trips


@pytest.mark.parametrize("case", ["throughput", "latency"])
def test_the_mtu_is_proved_without_icmp_and_the_smaller_side_is_named(samples, case):
    sound, small = samples["sut1", case], samples["sut2", case]

    assert (values(sound)["path_mtu"], checks(sound)["path_mtu"]["status"]) == (1500, "passed")
    assert (values(small)["path_mtu"], checks(small)["path_mtu"]["status"]) == (1400, "suspect")
    assert "Set network_mtu: 1500 on sut2" in checks(small)["path_mtu"]["advice"]


def test_the_report_has_the_finding_and_no_server_is_left(folder, lab):
    assert "Set network_mtu: 1500 on sut2" in (folder / "report.html").read_text()
    assert lab.run("ss -Hltn 'sport >= 15300 and sport <= 15332'").stdout == ""
