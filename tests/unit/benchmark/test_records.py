import json

import pytest

from plugins.module_utils.measure.secret_transport import conceal, reveal
from plugins.plugin_utils.contract.point import Point
from plugins.plugin_utils.core.errors import LabError
from plugins.plugin_utils.core.host import Host
from plugins.plugin_utils.run import jobs, samples, variants
from plugins.plugin_utils.run.folder import RunFolder, file_name
from plugins.plugin_utils.run.state import HostState, InForce

POINT = Point("fio", "randread_4k", {"iodepth": 1})


def setting(name, wanted, status="applied", observed=None):
    return {"role": "kernel", "name": name, "wanted": wanted, "observed": observed, "status": status, "reason": "why"}


@pytest.fixture
def folder(tmp_path):
    made = RunFolder(tmp_path / "run")
    made.create()
    made.append({**samples.heading("sut1", POINT, 1), "status": "valid"}, {"raw/a/out": "text"})
    return made


def test_a_run_folder_is_never_overwritten(folder):
    with pytest.raises(LabError, match="exists"):
        folder.create()


@pytest.mark.parametrize(("cut", "repeats"), [(0, [1, 2]), (1, [1, 2]), (20, [1])])
def test_only_a_half_written_line_is_dropped(folder, cut, repeats):
    line = json.dumps({**samples.heading("sut1", POINT, 2), "status": "valid"}) + "\n"
    with (folder.path / "samples.jsonl").open("a") as stream:
        stream.write(line[: len(line) - cut])
    folder.mend()
    folder.append({**samples.heading("sut1", POINT, 3), "status": "valid"}, {})
    assert list(folder.statuses()) == [("sut1", POINT.key, repeat) for repeat in [*repeats, 3]]


def test_host_names_cannot_leave_the_folder_or_collide():
    names = [file_name(name) for name in ("../x", "a/b", "a:b", "a_b", "..")]
    assert len(set(names)) == 5
    assert not any("/" in name or name.startswith(".") for name in names)


def test_a_variable_whose_settings_are_all_unsupported_has_no_effect():
    under = [setting("scheduler", "bfq", "unsupported"), setting("thp", "never")]
    governs = {"kernel_io_scheduler": variants.governed(under, without=under[1:])}
    assert variants.effect(under, governs)[0].startswith("kernel_io_scheduler cannot take effect here")


def test_a_profile_that_applies_in_part_is_measured_as_suspect():
    under = [setting("governor", "performance", "unsupported"), setting("thp", "never")]
    problem, gaps = variants.effect(under, {"kernel_profile": variants.governed(under, without=[])})
    assert (problem, gaps, variants.completeness(gaps).status) == (None, ["kernel governor"], "suspect")


@pytest.mark.parametrize(
    ("variant", "local", "statuses"),
    [
        ({"network_mtu": 9000}, True, ["suspect"]),
        ({"network_mtu": 9000}, False, ["passed"]),
        ({"nginx_cpus": 1}, True, []),
    ],
)
def test_a_nic_is_varied_in_vain_under_local_load(variant, local, statuses):
    assert [check.status for check in variants.nic_in_path(variant, local)] == statuses


def test_a_setting_that_moved_invalidates_the_sample():
    before = [setting("thp", "never", observed="never")]
    check = variants.steadiness(before, [setting("thp", "never", "drifted", "always")])
    assert (check.status, check.observed) == ("invalid", ["kernel thp: always"])
    assert variants.steadiness(before, before).status == "passed"


def test_a_resync_that_ends_is_no_change_of_settings():
    syncing = [setting("data.sync", "idle", "kernel_managed", "resync")]
    assert variants.steadiness(syncing, [setting("data.sync", "idle", observed="idle")]).status == "passed"


def test_a_failure_quotes_the_tool():
    command = {"rc": 1, "timed_out": False, "stdout": "", "stderr": "No space left on device\n"}
    answers = {"sut1": {"load": {"commands": {"fio": command}}}}
    assert jobs.failure(answers) == "fio on sut1 exited with 1: No space left on device"
    command["rc"] = 0
    assert jobs.failure(answers) is None


def test_a_sealed_secret_is_hidden_and_comes_back():
    sealed = conceal("pässword", "key", "login")
    assert "pässword".encode().hex() != sealed != conceal("pässword", "other", "login")
    assert reveal(sealed, "key", "login") == "pässword"


def test_a_slow_answer_does_not_move_a_hosts_clock():
    member = HostState(Host("sut1", {}), {}, InForce())
    member.note_clock(1100, now=1000)
    member.note_clock(1101 - 30, now=1001)
    assert member.clock_ahead == pytest.approx(100, abs=5)
