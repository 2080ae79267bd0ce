"""A fresh host is rehearsed as it will be once provisioned."""

import json

import pytest

from plugins.plugin_utils.benchmark import catalogue
from plugins.plugin_utils.contract.suite import Suite
from plugins.plugin_utils.portrait.reading import portrait
from plugins.plugin_utils.rehearsal import text
from tests.fixtures.portrait.hosts import SyntheticServer
from tests.fixtures.rehearsal.commands import fio_jobs, launches
from tests.fixtures.rehearsal.labs import rehearse
from tests.fixtures.report.schemas import violations

SERVER = portrait({"cores": 16, "memory": "64G", "drives": {"count": 4, "size": "1000G"}})
CLIENT = portrait({"cores": 8, "drives": 0})
POOL = {"name": "data", "drives": {"transport": "nvme"}, "layout": "raid0", "mount": "/data"}
READS = {"suite": "fio", "case": "randread_4k"}
REQUESTS = {"suite": "wrk", "case": "keepalive"}


def rehearsed(*plan, clients=(), client_variables=None, **variables):
    given = {"storage_pools": [POOL], "benchmark_plan": list(plan), **variables}
    document = rehearse(SERVER, given, clients, client_variables)
    assert violations("rehearsal", document) == []
    return document


def server(*plan, **more):
    return rehearsed(*plan, **more)["hosts"]["sut1"]


def test_each_host_gets_the_packages_of_its_own_work():
    hosts = rehearsed(READS, REQUESTS, clients=[CLIENT])["hosts"]
    assert {"fio", "nginx"} <= set(hosts["sut1"]["packages"])
    assert "wrk" not in hosts["sut1"]["packages"]
    assert hosts["load1"]["packages"] == ["wrk"]
    assert [list(point["commands"]) for point in hosts["sut1"]["points"]] == [["sut1"], ["load1"]]


def test_a_raw_pool_that_is_not_built_gives_its_future_partitions():
    found = server(READS, storage_pools=[{"name": "data", "drives": {"transport": "nvme"}, "layout": "raw"}])
    [fio] = launches(found["points"][0])
    drives = [f"/dev/{drive['name']}p1" for drive in found["pools"]["data"]["drives"]]
    assert len(drives) == 4
    assert sorted(job.options["filename"] for job in fio_jobs(fio)) == sorted(drives)


def test_a_client_has_the_ports_that_its_profile_will_give_it():
    crowd = {**REQUESTS, "params": {"connections": 32000}}  # stock Linux has 28,232 ports
    assert "port" in " ".join(server(crowd, clients=[CLIENT])["refusals"])
    assert server(crowd, clients=[CLIENT], client_variables={"kernel_profile": "throughput"})["refusals"] == []


@pytest.mark.parametrize("disposable", [False, True])
def test_only_a_disposable_pool_is_rebuilt_for_a_variant(disposable):
    layouts = {**READS, "vary": {"pool.layout": ["raid0", "raid10"]}}
    found = server(layouts, storage_pools=[{**POOL, "disposable": disposable}], benchmark_skip_unfit=True)
    assert len(found["points"]) == 1 + disposable
    assert ["set disposable: true" in it["reason"] for it in found["skipped"]] == [True] * (not disposable)


def test_a_refused_host_measures_nothing_and_says_why():
    document = rehearsed(READS, storage_pools=[{**POOL, "drives": {"count": 6}}])
    found = document["hosts"]["sut1"]
    assert (found["points"], found["seconds"]) == ([], 0)
    assert 'REFUSED: Pool "data" needs 6 drives, and 4 can be used' in text.summary(document)


def test_a_captured_drive_that_holds_data_is_refused_and_with_its_token_named_as_erased(tmp_path):
    machine = SyntheticServer(tmp_path)
    with machine.path("/dev/nvme0n1").open("r+b") as drive:
        drive.write(b"somebody's data")
    captured, variables = machine.portrait(), {"storage_pools": [POOL]}
    refusals = rehearse(captured, variables)["hosts"]["sut1"]["refusals"]
    tokens = json.loads(refusals[-1].partition("storage_wipe: ")[2])
    assert "nvme0n1" in refusals[0]
    assert "Would erase nvme0n1" in text.summary(rehearse(captured, {**variables, "storage_wipe": tokens}))


def test_a_refused_client_refuses_its_server():
    hosts = rehearsed(REQUESTS, clients=[CLIENT], client_variables={"kernel_sysctl": {"vm.nr_hugepages": 10**6}})[
        "hosts"
    ]
    assert "would set aside" in hosts["load1"]["refusals"][0]
    assert "load1 would be refused" in hosts["sut1"]["refusals"][0]


def test_the_budget_drops_the_last_stage_or_refuses():
    plan = [{**REQUESTS, "params": {"duration": "60s"}}, {**REQUESTS, "params": {"duration": "600s"}, "stage": 2}]
    whole, cut, none = (server(*plan, benchmark_budget=budget) for budget in ("3h", "1h", "5m"))
    assert [len(it["points"]) for it in (whole, cut, none)] == [2, 1, 0]
    assert whole["seconds"] > 10 * 660 > 3600 > cut["seconds"] > 10 * 60
    assert "benchmark_budget" in cut["skipped"][0]["reason"]
    assert "benchmark_budget" in none["refusals"][0]


def test_a_new_array_synchronises_before_the_run_or_within_it():
    pools = [{**POOL, "layout": "raid6"}]
    before, within = (server(READS, storage_pools=pools, storage_wait_for_sync=wait) for wait in (True, False))
    assert before["sync_seconds"] > 600
    assert within["sync_seconds"] == 0
    assert within["seconds"] == pytest.approx(before["seconds"] + before["sync_seconds"], abs=2)


def test_a_peak_shows_the_commands_where_its_search_starts():
    document = rehearsed({**REQUESTS, "params": {"connections": "peak"}}, clients=[CLIENT])
    [point] = document["hosts"]["sut1"]["points"]
    assert point["params"] == {"connections": "peak"}
    assert launches(point)[0].number("connections") == point["resolved"]["connections"]
    assert "where the search for the peak starts" in text.account(document)


def test_a_boot_argument_is_said_to_need_a_reboot_and_to_change_the_hardware():
    notes = " ".join(server(READS, kernel_boot_args=["nosmt"])["notes"])
    assert "until it is rebooted for nosmt" in notes
    assert "does not show what nosmt will do" in notes


def test_nics_are_planned_on_a_host_that_has_yet_to_get_ethtool():
    debian = portrait({"distribution": "debian 12"})
    usual, excessive = (rehearse(debian, {"network_channels": count}, [CLIENT])["hosts"]["sut1"] for count in (8, 4000))
    assert (usual["packages"], usual["refusals"]) == (["ethtool"], [])
    assert "cannot be 4000" in excessive["refusals"][0]


def test_a_suite_that_does_not_foresee_its_preparation_is_timed_without_commands(monkeypatch):
    monkeypatch.setattr(type(catalogue.suite("fio")), "expected_preparation", Suite.expected_preparation)
    found = server(READS)
    assert [point["commands"] for point in found["points"]] == [{}]
    assert found["seconds"] > 10 * 30
    assert "commands of fio depend on its preparation" in found["notes"][0]


def test_a_password_in_a_setting_is_left_out():
    directives = {"server": ["proxy_set_header Authorization hunter2;"]}
    plan = {"suite": "sysbench", "case": "oltp_point_select", "vary": {"mysql_settings.report_password": ["hunter2"]}}
    document = rehearsed(REQUESTS, plan, nginx_directives=directives)
    assert len(document["hosts"]["sut1"]["points"]) == 2
    assert "hunter2" not in json.dumps(document) + text.account(document)
