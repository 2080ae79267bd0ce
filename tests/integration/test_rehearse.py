"""`rehearse` as users run it. The hosts have documentation addresses, and their ssh would leave a mark."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from ansible.parsing.vault import VaultLib, VaultSecret

from tests.fixtures.report.schemas import violations

ROOT = Path(__file__).parents[2]
HOSTS = """
lab_servers:
  hosts:
    sut1: {ansible_host: sut1.example.com, lab_portrait: {cores: 16, drives: 2}}
    sut2: {ansible_host: 192.0.2.11, lab_portrait: {cores: 16, drives: 1}}
  vars:
    storage_pools: [{name: data, drives: {count: 2}, layout: raid0, mount: /data}]
    benchmark_plan: [{suite: wrk, case: keepalive}]
    nginx_directives: {server: ["add_header X-Shop {{ shop }};"]}
lab_clients:
  hosts:
    load1: {ansible_host: 192.0.2.20}
"""
CLIENT = '{"lab_portrait": {"cores": 8}}'


@pytest.fixture
def run(tmp_path):
    witness = tmp_path / "ssh"
    witness.write_text(f"#!/bin/sh\ntouch {tmp_path}/contacted\nexit 255\n")
    witness.chmod(0o755)

    def playbook(inventory, *args, name="rehearse"):
        done = subprocess.run(
            [Path(sys.executable).parent / "ansible-playbook", f"benchlab.poc.{name}", "-i", inventory, *args],
            env={**os.environ, "ANSIBLE_CONFIG": str(ROOT / "ansible.cfg"), "ANSIBLE_SSH_EXECUTABLE": str(witness)},
            cwd=tmp_path,
            input="",
            capture_output=True,
            text=True,
            check=False,
        )
        assert (tmp_path / "contacted").exists() == (name != "rehearse")
        return done.returncode, " ".join((done.stdout + done.stderr).split())

    return playbook


@pytest.fixture
def inventory(tmp_path):
    folder = tmp_path / "inventory"
    (folder / "group_vars").mkdir(parents=True)
    (folder / "hosts.yml").write_text(HOSTS)
    (folder / "group_vars/all.yml").write_text("shop: plain")
    return folder


def test_the_example_is_rehearsed_without_contact(run, tmp_path):
    rc, output = run(ROOT / "inventories/examples/rehearsal")
    assert rc == 0, output
    assert "WARNING" not in output
    document = json.loads((tmp_path / "rehearsal/rehearsal.json").read_text())
    assert violations("rehearsal", document) == []
    assert [it for host in document["hosts"].values() for it in host["refusals"] + host["skipped"]] == []
    server = document["hosts"]["two_sockets"]
    assert len(server["pools"]["data"]["drives"]) == 10
    assert 3600 < server["seconds"] <= document["seconds"] <= 8 * 3600
    assert server["bytes_written"] > 2**40
    assert {host for point in server["points"] for host in point["commands"]} == {"two_sockets", "load1", "load2"}
    assert "192 cores, 384 CPUs, 8 nodes" in output
    assert "http://192.0.2.10:" in (tmp_path / "rehearsal/rehearsal.txt").read_text()


def test_a_refusal_is_a_result_and_a_secret_stays_out(run, inventory, tmp_path):
    (tmp_path / "password").write_text("key")
    sealed = VaultLib().encrypt("tangerine", VaultSecret(b"key")).decode()
    (inventory / "group_vars/all.yml").write_text(f"shop: !vault {json.dumps(sealed)}")
    (inventory / "group_vars/lab_clients.yml").write_text(CLIENT)
    rc, output = run(inventory, "--vault-password-file=password", "-e", "rehearse_output=out", "-vv")
    assert rc == 0, output
    data, account = ((tmp_path / "out" / name).read_text() for name in ("rehearsal.json", "rehearsal.txt"))
    hosts = json.loads(data)["hosts"]
    assert [len(hosts[name]["points"]) for name in ("sut1", "sut2")] == [1, 0]
    assert 'REFUSED: Pool "data" needs 2 drives' in output
    assert "stands for the address of sut1.example.com" in output
    assert "add_header X-Shop vault-" in data
    assert "tangerine" not in output + data + account


def test_a_host_without_a_portrait_is_named(run, inventory, tmp_path):
    rc, output = run(inventory)
    assert rc != 0
    assert "load1: It has no lab_portrait" in output
    assert not (tmp_path / "rehearsal").exists()


def test_the_mark_shows_a_playbook_that_does_make_contact(run, inventory):
    assert run(inventory, "--limit=load1", name="doctor")[0] != 0
