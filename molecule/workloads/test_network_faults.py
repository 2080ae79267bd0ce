"""Faults on the way between a server and its client, which the network suite must name; and its lock."""

import json
import re

import pytest

# Ahead of the input hook, where provision would put its own rules first.
LOSS = """nft add table inet fault
nft add chain inet fault early '{ type filter hook prerouting priority 0; }'
nft add rule inet fault early tcp dport 15300-15332 numgen inc mod 25 == 24 drop"""
BRIEF = {"suite": "network", "params": {"duration": 2}}


@pytest.fixture(scope="module")
def lab(new_lab):
    return new_lab(limits={name: {"capability": "NET_ADMIN"} for name in ("sut1", "load1")})


@pytest.fixture(autouse=True)
def mended(lab):
    yield
    for name in lab.hosts:
        lab.run("ip link set eth0 mtu 1500; nft flush ruleset", name)


def measured(playbook, name, *plan):
    result = playbook("site", {"benchmark_repeats": 1, "benchmark_run_name": name, "benchmark_plan": list(plan)})
    lines = (result.cwd / "results" / name / "samples.jsonl").read_text().splitlines()
    return result, [json.loads(line) for line in lines]


def test_jumbo_frames_that_the_switch_drops_fail_the_sample_with_the_size_that_passes(playbook, lab):
    for name in lab.hosts:  # the bridge between them stays at 1500
        lab.run("ip link set eth0 mtu 9000", name)

    result, (sample,) = measured(playbook, "jumbo", {**BRIEF, "case": "throughput"})

    assert (result.rc != 0, sample["status"]) == (True, "failed")
    assert "Packets of 9000 bytes" in sample["reason"]
    assert "The largest that passes has 1500." in sample["reason"]


def test_lost_packets_show_as_retransmits(playbook, lab):
    lab.run(f"set -e\n{LOSS}")
    upload = {"suite": "network", "case": "throughput", "params": {"duration": 2, "direction": "to_server"}}

    _result, samples = measured(playbook, "loss", upload, {**BRIEF, "case": "latency"})

    assert len(samples) == 2
    for sample in samples:
        assert {it["name"]: it["status"] for it in sample["checks"]}["retransmits"] == "suspect", sample["reason"]


def test_a_lock_holds_the_versions_of_both_tools(playbook):
    plan = {"benchmark_plan": [{**BRIEF, "case": "throughput"}]}

    assert playbook("provision", plan).rc == 0
    locked = playbook("lock", plan)
    verified = playbook("verify", {**plan, "lock_file": "lab.lock.yml"})

    assert (locked.rc, verified.rc) == (0, 0), locked.output + verified.output
    text = (locked.cwd / "lab.lock.yml").read_text()
    assert re.search(r"^ +iperf3: .?3\.", text, re.MULTILINE), text
    assert re.search(r"^ +python3: .?3\.", text, re.MULTILINE), text
