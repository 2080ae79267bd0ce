"""Gathering a bundle with the real APT, from a repository of synthetic packages."""

import hashlib
import json
import shutil
import subprocess

import pytest

from plugins.module_utils.packages import apt, dnf
from plugins.plugin_utils.bundle.contents import BundleContents, contents
from plugins.plugin_utils.bundle.gather import Order
from plugins.plugin_utils.core.errors import LabError
from plugins.plugin_utils.core.variables import Variables
from plugins.plugin_utils.supply import debian
from plugins.plugin_utils.supply.archives import Archive
from plugins.plugin_utils.supply.manifest import Bundle
from plugins.plugin_utils.supply.packages import Pins
from plugins.plugin_utils.supply.platforms import Platform

needs_apt = pytest.mark.skipif(not shutil.which("apt-get"), reason="gathers with this machine's APT")
SYNTHETIC = [
    ("tool", "1:1.0", "amd64", "Depends: tool-data (= 1:1.0), libx\nRecommends: manual\n"),
    ("tool", "1:2.0", "amd64", "Depends: tool-data (= 1:2.0), libx\nRecommends: manual\n"),
    ("tool", "1:2.0", "arm64", "Depends: tool-data (= 1:2.0)\n"),
    ("tool-data", "1:1.0", "all", "Source: tool\n"),
    ("tool-data", "1:2.0", "all", "Source: tool\n"),
    ("libx", "3", "amd64", "Source: x++\n"),
    ("x-bin", "3", "amd64", "Source: x++\nPriority: required\nDepends: libx (= 3)\n"),
    ("x-doc", "3", "all", "Source: x++\nPriority: optional\n"),
    ("manual", "1", "all", "Priority: standard\n"),
]


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    folder, index = tmp_path_factory.mktemp("repository"), []
    for number, (name, version, architecture, more) in enumerate(SYNTHETIC):
        body = f"{name} {version} {architecture}".encode()  # APT downloads without opening it
        (folder / f"{number}.deb").write_bytes(body)
        index.append(
            f"Package: {name}\nVersion: {version}\nArchitecture: {architecture}\n{more}Filename: ./{number}.deb\n"
            f"Size: {len(body)}\nSHA256: {hashlib.sha256(body).hexdigest()}\nDescription: synthetic\n"
        )
    (folder / "Packages").write_text("\n".join(index))
    return f"deb [trusted=yes arch=amd64,arm64] file:{folder} ./"


@pytest.fixture
def gather(repository, tmp_path):
    inventory = tmp_path / "inventory"
    inventory.mkdir()

    def fill(versions=None, names=("tool",), archives=(), **given):
        declared = {"bundle_distribution": "Debian", "bundle_release": 12, "bundle_repositories": repository}
        order = Order.read(Variables({**declared, "bundle_output": str(tmp_path / "out"), **given}), [inventory])
        return order.fill(BundleContents([(list(names), versions or {})], list(archives), []))

    return fill


@needs_apt
def test_dependencies_come_along_with_what_a_host_must_upgrade_beside_them(gather):
    bundle = gather()
    assert bundle.offers("debian-12-x86_64") == {
        "libx": ["3"],
        "tool": ["1:2.0"],
        "tool-data": ["1:2.0"],
        "x-bin": ["3"],
    }
    assert bundle.checked("debian-12-x86_64/tool_2.0_amd64.deb").read_text() == "tool 1:2.0 amd64"
    assert Bundle.read(bundle.folder) == bundle == gather()
    subprocess.run(["sha256sum", "--check", "--quiet", "SHA256SUMS"], cwd=bundle.folder, check=True)


@needs_apt
def test_a_lock_replaces_its_platform_and_leaves_the_rest(gather):
    gather(bundle_architecture="arm64")
    notes = gather().folder / "debian-12-x86_64/notes.txt"
    notes.write_text("mine")
    bundle = gather({"tool": "1:1.0"})
    assert bundle.offers("debian-12-x86_64")["tool-data"] == ["1:1.0"]
    assert bundle.checked("debian-12-aarch64/tool_2.0_arm64.deb").read_text() == "tool 1:2.0 arm64"
    assert not list(notes.parent.glob("*_2.0_*")) and notes.read_text() == "mine"


@needs_apt
def test_what_cannot_be_had_is_named_and_the_bundle_stays(gather):
    before = gather()
    with pytest.raises(LabError) as refusal:
        gather({"tool": "1:1.5"}, ["tool", "nothing"])
    for words in ("no package nothing", "tool 1:1.5", "1:2.0, 1:1.0", "lab_lock_except"):
        assert words in str(refusal.value)
    assert Bundle.read(before.folder) == before
    assert sorted(path.name for path in before.folder.iterdir()) == ["SHA256SUMS", "bundle.json", "debian-12-x86_64"]


@needs_apt
def test_an_archive_is_found_by_checksum_and_mended(gather, tmp_path):
    (tmp_path / "my sql.tar.gz").write_text("build")
    archive = Archive("mysql_archives", hashlib.sha256(b"build").hexdigest(), str(tmp_path / "my sql.tar.gz"))
    bundle = gather(archives=[archive])
    bundle.archive(archive.sha256).write_text("damaged")
    with pytest.raises(LabError, match="does not have the checksum"):
        bundle.checked(bundle.under("archives")[0])
    assert gather(archives=[archive]).archive(archive.sha256).read_text() == "build"


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"bundle_distribution": None}, "bundle_distribution: this is required"),
        ({"bundle_distribution": "debain"}, '"debian"'),
        ({"bundle_release": "24.04"}, "release of debian"),
        ({"bundle_architecture": "i386"}, "bundle_architecture"),
        ({"bundle_repositories": ["https://example.org/debian"]}, "line of sources.list"),
        ({"bundle_distribution": "rocky", "bundle_release": 9}, r"\.repo file"),
        ({"bundle_packages": ["--force"]}, "a package's name"),
    ],
)
def test_bad_variables_are_named(gather, given, words):
    with pytest.raises(LabError, match=words):
        gather(**given)


def test_a_folder_that_is_no_bundle_is_left_alone(gather, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/thesis").write_text("mine")
    with pytest.raises(LabError, match="neither empty nor a bundle"):
        gather()
    with pytest.raises(LabError, match="inside the inventory"):
        gather(bundle_output=str(tmp_path / "inventory/bundle"))


@pytest.mark.parametrize(
    ("manifest", "words"),
    [
        ({"format": 2}, "newer benchlab.poc"),
        ({"format": 1, "platforms": {}}, "damaged"),
        ({"format": 1, "platforms": {}, "files": {"archives/../../x": ""}}, "outside the bundle"),
    ],
)
def test_a_manifest_that_cannot_be_trusted_is_refused(tmp_path, manifest, words):
    (tmp_path / "bundle.json").write_text(json.dumps(manifest))
    with pytest.raises(LabError, match=words):
        Bundle.read(tmp_path)


def test_other_vendors_repositories_are_not_taken_for_the_mirror():
    listing = "http://vendor/ bookworm\nhttp://m/ bookworm\nhttp://m/ bookworm-updates\nhttp://s/ bookworm-security\n"
    assert debian.mirrors(listing, "bookworm") == {"": "http://m/", "-updates": "http://m/", "-security": "http://s/"}


@pytest.mark.parametrize(
    ("distribution", "release", "packages", "archives"),
    [
        ("debian", "13", {"wrk", "linux-perf", "libaio1t64", "nginx", "ethtool", "mdadm"}, 0),
        ("ubuntu", "22.04", {"wrk", "linux-tools-common", "mysql-server-core-8.0", "libaio1"}, 0),
        ("rocky", "9", {"luajit-devel", "perf", "mysql-server", "policycoreutils-python-utils"}, 1),
    ],
)
def test_each_distribution_gets_its_own_names(distribution, release, packages, archives):
    wanted = contents(Platform(distribution, release, "x86_64"), [], [(Variables({}), Pins("debian 12", {"fio": "1"}))])
    names, versions = wanted.requests[-1]
    assert packages <= set(names) and not versions and not any("{" in name for name in names)
    assert len(wanted.archives) == archives
    assert "made on debian 12" in wanted.remarks[-1]
    assert ("uname -r" in wanted.remarks[0]) == (distribution == "ubuntu")


def test_a_simulation_is_read_with_upgrades_and_removals():
    text = (
        "Remv old [1]\nInst libc6 [2.36-9] (2.36-10 Debian:12 [amd64]) [libc-bin:amd64 ]\nInst a:i386 (1:2 x [i386])\n"
    )
    assert apt.parse_simulation(text) == ({"libc6": "2.36-10", "a": "1:2"}, ["old"])


def test_dnf_lists_each_version_once():
    assert dnf.parse_offers("fio 3.35-1.el9\n\nfio 3.35-1.el9\nfio 3.27-8.el9\n") == {
        "fio": ["3.35-1.el9", "3.27-8.el9"]
    }


@pytest.mark.parametrize("killed", [False, True])
def test_the_hosts_own_service_policy_comes_back(tmp_path, killed):
    policy = tmp_path / "policy-rc.d"
    policy.write_text("mine")
    if killed:
        policy.rename(tmp_path / "policy-rc.d.benchlab")
        policy.write_text(apt.START_NOTHING)
    with apt.services_held(policy):
        assert subprocess.run([policy], check=False).returncode == 101
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
