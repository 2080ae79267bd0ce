"""The RHEL family's path with the real DNF: synthetic packages are gathered, and installed into a scratch folder."""

import os
from functools import partial

import pytest

from plugins.module_utils.packages import install
from plugins.module_utils.packages.common import SupplyError, run
from plugins.module_utils.packages.dnf import Dnf
from plugins.plugin_utils.bundle.contents import BundleContents
from plugins.plugin_utils.bundle.gather import Order
from plugins.plugin_utils.core.variables import Variables
from testlab.system import require

PLATFORM = "rocky-9-aarch64"
SYNTHETIC = [
    ("tool", 1, "Epoch: 3\nRequires: library = 1\nRecommends: manual"),
    ("tool", 2, "Epoch: 3\nRequires: library = 2\nRecommends: manual"),
    ("library", 1, ""),
    ("library", 2, ""),
    ("manual", 1, ""),
]


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    # The plugins have no program of their own to look for, so they come whenever DNF does.
    require({"dnf": "dnf-plugins-core", "dnf-3": "dnf", "createrepo_c": "createrepo-c", "rpmbuild": "rpm"})
    folder = tmp_path_factory.mktemp("rpms")
    for name, version, more in SYNTHETIC:
        (folder / "it.spec").write_text(
            f"Name: {name}\nVersion: {version}\nRelease: 1.el9\nSummary: Synthetic\nLicense: none\nBuildArch: noarch\n"
            f"{more}\n%description\n%files\n"
        )
        run(["rpmbuild", "-bb", f"--define=_topdir {folder}", f"--define=_dbpath {folder}/db", folder / "it.spec"])
    run(["createrepo_c", folder / "RPMS"])
    (folder / "it.repo").write_text(f"[synthetic]\nbaseurl=file://{folder}/RPMS\n")
    declared = {
        "bundle_distribution": "rocky",
        "bundle_release": 9,
        "bundle_architecture": "aarch64",
        "bundle_repositories": str(folder / "it.repo"),
        "bundle_output": str(folder / "bundle"),
    }
    requests = [(["tool"], {}), (["tool"], {"tool": "1-1.el9"})]
    return Order.read(Variables(declared), []).fill(BundleContents(requests, [], []))


def test_each_version_comes_with_its_dependencies(bundle):
    offers = bundle.offers(PLATFORM)
    assert offers["tool"] == offers["library"] == ["1-1.el9", "2-1.el9"]


@pytest.mark.skipif(os.geteuid() != 0, reason="DNF installs only as root")
def test_a_locked_version_is_installed_or_named(bundle, tmp_path, monkeypatch):
    root = tmp_path / "root"
    elsewhere = [f"--installroot={root}", "--releasever=9", "--nogpgcheck"]
    monkeypatch.setattr(install, "Dnf", lambda options=(), where="": Dnf([*options, *elsewhere], where))
    from_bundle = partial(install.with_dnf, tmp_path, bundle.folder / PLATFORM, ["tool"], dry_run=False)

    def installed():
        return sorted(run(["rpm", f"--root={root}", "--query", "--all"]).split())

    from_bundle({})
    assert installed() == ["library-2-1.el9.noarch", "tool-2-1.el9.noarch"]
    from_bundle({"tool": "1-1.el9"})
    assert installed() == ["library-1-1.el9.noarch", "tool-1-1.el9.noarch"]
    with pytest.raises(SupplyError, match=r"tool 9-1\.el9; the bundle can supply"):
        from_bundle({"tool": "9-1.el9"})
