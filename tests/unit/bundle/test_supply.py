"""What a lock and a bundle do to a host's plan."""

from pathlib import Path

import pytest

from plugins.plugin_utils.core.errors import LabError
from plugins.plugin_utils.core.host import Host
from plugins.plugin_utils.core.plan import Plan
from plugins.plugin_utils.core.variables import Variables
from plugins.plugin_utils.lab import Inspection
from plugins.plugin_utils.mysql.source import MysqlSource
from plugins.plugin_utils.supply.manifest import Bundle
from plugins.plugin_utils.supply.packages import Pins, Supply

PINS = Pins("debian 12", {"fio": "3.33-3", "wrk": "4.1.0-3"})
BUNDLE = Bundle(Path("/b"), {}, {"debian-12-x86_64": [{"name": "fio", "version": "3.33-3", "file": "f.deb"}]})


def inspect(supply, wanted=(), release="12", correct=True, **installed):
    system = {"os": {"id": "debian", "family": "debian", "release": release, "name": f"Debian {release}"}}
    host = Host("sut1", {"system": {**system, "arch": "x86_64"}, "packages": {"fio": None, "wrk": None, **installed}})
    return Inspection(host, {"benchmark": Plan(packages=list(wanted))}).supplied(supply, correct)


def test_without_a_lock_or_bundle_the_step_is_plain():
    assert inspect(Supply(None, Pins()), ["fio"]).steps[0].apply == {"packages": ["fio"]}


def test_a_package_at_another_version_is_replaced_but_not_by_a_role_alone():
    (step,) = inspect(Supply(BUNDLE, PINS), fio="3.33-4").steps
    assert step.actions == ["install fio 3.33-3 from the bundle"]
    assert step.apply["supply"] == {"versions": PINS.versions, "repository": "/b/debian-12-x86_64"}
    assert not inspect(Supply(BUNDLE, PINS), fio="3.33-4", correct=False).steps
    assert not inspect(Supply(BUNDLE, PINS), fio="3.33-3").steps


def test_what_the_bundle_lacks_is_refused_before_any_change():
    refusals = " ".join(inspect(Supply(BUNDLE, PINS), ["wrk", "nginx"]).to_data()["refusals"])
    assert "no package nginx" in refusals and "wrk 4.1.0-3" in refusals
    (refusal,) = inspect(Supply(BUNDLE, PINS), ["fio"], release="13").to_data()["refusals"]
    assert "debian-13-x86_64" in refusal and "debian-12-x86_64" in refusal


def test_another_distribution_is_told_which_versions_it_cannot_have():
    other = inspect(Supply(None, PINS), ["wrk"], release="13", fio="3.39-1")
    assert other.steps[0].apply == {"packages": ["wrk"]}
    assert "fio 3.33-3, wrk 4.1.0-3" in other.supply.remark(other.host)


def test_exceptions_leave_the_pins():
    entry = {"software": {"distribution": "debian 12", "packages": PINS.versions}}
    assert Pins.of(entry, Variables({"lab_lock_except": "wrk"})).versions == {"fio": "3.33-3"}


def test_mysql_comes_from_the_bundles_copy(tmp_path):
    with pytest.raises(LabError, match=r"lab_bundle: .* is not a bundle"):
        MysqlSource.read(Variables({"lab_bundle": str(tmp_path)}))
    Bundle(tmp_path, {"archives/m.tar.gz": "a" * 64}).write()
    archives = {"8.0": {"x86_64": {"path": "/at/home.tar.gz", "sha256": "A" * 64}}}
    moved = MysqlSource.read(Variables({"lab_bundle": str(tmp_path), "mysql_archives": archives}))
    assert moved.archives["x86_64"].path == str(tmp_path / "archives/m.tar.gz")
