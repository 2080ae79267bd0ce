"""Secrets from Ansible Vault, in the playbooks that need no host. molecule/manual has those that do."""

import json

import pytest

from tests.fixtures.report.synthetic import host_record, repeats, write_run
from tests.fixtures.secrets import Vaulted, arguments, leaks, planted

HOSTS = "lab_servers: {hosts: {sut1: {lab_portrait: {distribution: ubuntu 24.04, cores: 16, memory: 64G}}}}"


@pytest.fixture
def run(play, tmp_path_factory):
    inputs = tmp_path_factory.mktemp("inputs")
    (inputs / "hosts.yml").write_text(HOSTS)
    return lambda name, variables, *more: play(name, "-i", inputs / "hosts.yml", *arguments(inputs, variables), *more)


def test_a_rehearsal_shows_none_even_when_verbose(run, tmp_path):
    rc, output = run("rehearse", {**planted(), "kernel_boot_args": {"site": Vaulted("zq7boot1")}}, "-vv")
    assert rc == 0, output
    assert len(json.loads(next(tmp_path.rglob("rehearsal.json")).read_text())["hosts"]["sut1"]["points"]) == 3
    assert leaks(tmp_path, output) == []


def test_an_error_shows_none(run, tmp_path):
    wrong = {name: Vaulted(f"zq7 {name}1\tx") for name in ("kernel_thp", "nginx_workers", "report_title", "lab_name")}
    rc, output = run("validate", {**wrong, "benchmark_plan": [{"suite": "fio", "case": Vaulted("zq7case1")}]})
    assert rc != 0
    assert [name for name in wrong if f"{name}: " not in output] == []
    assert leaks(tmp_path, output) == []


def test_what_an_earlier_release_stored_stays_out_of_the_report_and_the_masked_archive(run, tmp_path_factory, tmp_path):
    record, line = host_record("sut1"), planted()["nginx_directives"]["server"][0]
    record["settings"] += [
        {"role": "nginx", "name": "directives", "wanted": [line], "observed": [line], "status": "applied"}
    ]
    stored = write_run(tmp_path_factory.mktemp("runs") / "acme-monday", repeats(9), {"run": "acme-monday"}, [record])
    places = {"report_run": str(stored), "report_output": "out", "pack_run": str(stored), "pack_archive": "."}

    results = [run(name, {**planted(), **places, "pack_mask": True}) for name in ("report", "pack")]

    assert [rc for rc, _output in results] == [0, 0], results
    assert leaks(tmp_path, *(output for _rc, output in results)) == []
    assert "acme" not in next(tmp_path.glob("*.tar.gz")).name
