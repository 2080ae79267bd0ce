import pytest

from plugins.plugin_utils.contract.point import Point
from plugins.plugin_utils.core.errors import LabError
from plugins.plugin_utils.core.variables import Variables
from plugins.plugin_utils.lock.accepted import idle, read_accepted
from plugins.plugin_utils.lock.entry import LockEntry, entry_of, plan_of
from plugins.plugin_utils.lock.sorting import differences
from plugins.plugin_utils.lock.text import differences_table
from tests.fixtures.record.synthetic import setting

UNKNOWN = {"value": None, "reason": "this host does not offer it"}


def host(*settings, cores=32, **parts):
    return entry_of({"hardware": {"cpu": {"cores": cores}}, "settings": list(settings), **parts})


def kinds(one, other, accepted=None):
    return {it.name: it.kind for it in differences(one, other, accepted or {})}


def pool(size, observed=..., status="applied"):
    return setting("mysql", "pool", size, observed, status, "derived")


def fio(package, version):
    return {"packages": {"fio": package}, "tools": {"fio": version}}


def test_all_four_kinds_with_the_accidental_first():
    one = host(pool(100), software={"distribution": "debian 12"}, as_found={"cpu_governor": "performance"})
    other = host(pool(200), cores=64, software={"distribution": "rhel 9"}, as_found={"cpu_governor": "powersave"})
    assert differences(one, other, {"software.distribution": "They support only RHEL."}) == [
        ("accidental", "kernel.cpu_governor", "performance", "powersave", ""),
        ("accepted", "software.distribution", "debian 12", "rhel 9", "They support only RHEL."),
        ("derived", "mysql.pool", "100", "200", ""),
        ("hardware", "hardware.cpu.cores", "32", "64", ""),
    ]


@pytest.mark.parametrize(
    ("other", "kind"),
    [
        (host(pool(200)), "accidental"),
        (host(pool(104)), "derived"),
        (host(pool(200, 150, "drifted"), cores=64), "accidental"),
        (host(setting("mysql", "pool", 200), cores=64), "accidental"),
        (host(), "derived"),
    ],
    ids=["same hardware", "nearly the same memory", "drifted", "pinned by hand", "not needed there"],
)
def test_a_derived_value_is_excused_only_by_the_hardware(other, kind):
    assert kinds(host(pool(100)), other)["mysql.pool"] == kind


def test_what_follows_from_a_changed_setting_is_not_named_again():
    one, other = (host(setting("mysql", "share", share), pool(share * 10)) for share in (25, 70))
    assert kinds(one, other) == {"mysql.share": "accidental", "mysql.pool": "derived"}


def test_a_value_is_the_same_whether_it_was_declared_or_found():
    declared = host(setting("kernel", "thp", "never"), as_found={"thp": "never"})
    assert kinds(declared, host(as_found={"thp": "never"})) == {}
    assert kinds(declared, host(as_found={"thp": "always"})) == {"kernel.thp": "accidental"}


@pytest.mark.parametrize(
    ("wanted", "found", "kind"),
    [("never", UNKNOWN, "derived"), ("never", "always", "accidental"), ("madvise", UNKNOWN, "accidental")],
)
def test_a_setting_that_one_side_cannot_have(wanted, found, kind):
    lacking = host(setting("kernel", "thp", wanted, None, "unsupported"), as_found={"thp": found})
    assert kinds(host(setting("kernel", "thp", "never")), lacking) == {"kernel.thp": kind}
    assert kinds(lacking, lacking) == {}


def test_a_default_is_compared_by_what_it_came_to():
    one, other = (host(setting("mysql", "flush", "default", it)) for it in ("fsync", "O_DIRECT"))
    assert kinds(one, other) == {"mysql.flush": "accidental"}


def test_another_package_is_named_once_but_accepting_it_hides_no_other_version():
    one, other = host(software=fio("3.33-3", "3.33")), host(software=fio("3.35-1.el9", "3.35"))
    assert kinds(one, other) == {"software.packages.fio": "accidental"}
    assert kinds(one, other, {"software.packages.*": "RHEL"}) == {
        "software.tools.fio": "accidental",
        "software.packages.fio": "accepted",
    }


def test_another_mount_option_is_named_once_and_seen_even_if_nobody_declared_it():
    def mounted(declared, live):
        settings = [setting("storage", f"data.{key}_options", declared) for key in ("mount", "fstab")]
        return host(*settings, storage={"data": {"live_options": live}})

    assert kinds(mounted([], "rw"), mounted(["noatime"], "noatime rw")) == {"storage.data.mount_options": "accidental"}
    assert kinds(mounted([], "rw"), mounted([], "rw sync")) == {"storage.data.live_options": "accidental"}


def test_the_progress_of_a_sync_is_no_difference():
    syncing = host(setting("storage", "data.sync", "idle", "resync at 12%", "kernel_managed"))
    assert syncing == host(setting("storage", "data.sync", "idle"))


def test_unknown_is_not_taken_for_equal_to_a_value():
    (found,) = differences(host(software={"firewall": "none"}), host(software={"firewall": UNKNOWN}), {})
    assert (found.kind, found.reason) == ("accidental", "it could not be read on one side")


def test_a_plan_shows_only_the_options_that_differ():
    def plan(runtime, *cases):
        return LockEntry(
            benchmark=plan_of([Point("fio", it, options={"bs": "4k", "runtime": runtime}) for it in cases], 0)
        )

    assert [it[1:4] for it in differences(plan("30s", "a", "b"), plan("5s", "a"), {})] == [
        ("benchmark.fio a", "runtime=30s", "runtime=5s"),
        ("benchmark.fio b", "planned", "absent"),
    ]


def test_the_table_keeps_in_view_where_long_values_part():
    table = differences_table(differences(*(host(setting("x", "y", "same " * 30 + end)) for end in ("one", "two")), {}))
    assert "same one" in table
    assert "same two" in table


@pytest.mark.parametrize("given", [{"software.kernel": None}, {"software.kernel": True}, {"a": " "}, ["a"]])
def test_accepting_takes_a_reason(given):
    with pytest.raises(LabError, match="lock_accepted"):
        read_accepted(Variables({"lock_accepted": given}))


def test_a_pattern_that_names_nothing_is_pointed_out():
    assert idle({"distribution": "x", "software.*": "x"}, ["software.distribution"]) == [
        'lock_accepted: "distribution" names nothing that is compared. Did you mean "software.distribution"?'
    ]


def limited(**changes):
    usual = {"cpu_quota": None, "memory_limit": None, "open_files": 524288, "local_ports": 28232, "io_uring": True}
    return host(limits=usual | changes)


@pytest.mark.parametrize(
    ("name", "value", "kind"),
    [
        ("cpu_quota", 0.5, "accidental"),
        ("io_uring", False, "accidental"),
        ("memory_limit", 2**30, "hardware"),
        ("open_files", 4096, "derived"),
        ("local_ports", 64512, "derived"),
    ],
)
def test_a_limit_on_one_side_is_a_difference(name, value, kind):
    assert kinds(limited(), limited(**{name: value})) == {f"limits.{name}": kind}


def test_a_side_that_recorded_no_limits_fails_nothing_but_a_quota_is_shown():
    assert kinds(host(), limited(io_uring=False)) == {}
    assert [it[:4] for it in differences(host(), limited(cpu_quota=0.5), {})] == [
        ("hardware", "limits.cpu_quota", "unknown", "0.5")
    ]
