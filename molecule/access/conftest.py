"""Packages that the images lack, for hosts that have no route to a mirror."""

import subprocess

import pytest

from plugins.plugin_utils.supply import debian
from plugins.plugin_utils.supply.platforms import Platform

INSTALL = """set -e; mkdir /srv/added; tar -xC /srv/added; export DEBIAN_FRONTEND=noninteractive
echo 'deb [trusted=yes] file:/srv/added ./' > /etc/apt/sources.list.d/added.list
apt-get update; apt-get install --yes --no-install-recommends "$@"
rm -r /srv/added /etc/apt/sources.list.d/added.list"""


@pytest.fixture(scope="session")
def install(tmp_path_factory):
    """`install(lab, "ufw")` adds Debian 12's packages to the lab's first server."""

    def add(lab, *names):
        folder = tmp_path_factory.mktemp("packages")
        target = Platform("debian", "12", Platform.control_node()[0].architecture)
        debian.gather(target, debian.own_repositories(target), [(names, {})], folder)
        packed = subprocess.run(["tar", "-cC", folder, "."], capture_output=True, check=True).stdout
        done = subprocess.run(
            [*lab.ssh_command(), f"set -- {' '.join(names)}; {INSTALL}"], input=packed, capture_output=True, check=False
        )
        assert done.returncode == 0, (done.stdout + done.stderr).decode()

    return add
