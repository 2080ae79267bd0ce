"""Run the manual's command blocks as they are written, in a folder that stands for a fresh checkout."""

import os
import re
import secrets
import subprocess

import pytest
import yaml

from testlab import guard
from testlab.docker import DockerLab
from testlab.play import PROGRAMS, environment, resolve_inventory
from testlab.system import ROOT

NOT_CHECKED_OUT = ("results", "bundle", "portraits", "rehearsal")


class Checkout:
    def __init__(self, folder):
        self.folder, self.lab_name = folder, f"manual-{secrets.token_hex(3)}"
        for path in (path for path in ROOT.iterdir() if path.name not in NOT_CHECKED_OUT):
            (folder / path.name).symlink_to(path)

    def blocks(self, page, language="sh"):
        return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.MULTILINE | re.DOTALL)

    def run(self, block):
        settings = {name: it for name, it in environment().items() if not name.startswith(("ANSIBLE_", "MAKE"))}
        settings.update(PATH=f"{PROGRAMS}:{os.environ['PATH']}", TESTLAB_NAME=self.lab_name)
        done = subprocess.run(
            ["bash", "-ec", block], cwd=self.folder, env=settings, input="", text=True,
            stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
        )  # fmt: skip
        assert done.returncode == 0, f"{block}\n{done.stdout}"
        return done.stdout

    def write_hosts(self, path, inventory, lab, names):
        """`names` gives the lab's host for each of the inventory's. The guard sees the result, as for any playbook."""
        for group in inventory.values():
            group["hosts"] = {
                name: {**(own or {}), **lab.connection(names[name])}
                for name, own in group["hosts"].items()
                if name in names
            }
        (self.folder / path).write_text(yaml.safe_dump({**inventory, "all": {"vars": lab.inventory()["all"]["vars"]}}))
        guard.check(resolve_inventory(self.folder / path), {name: lab.connection(it) for name, it in names.items()})


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    made = Checkout(tmp_path_factory.mktemp("checkout"))
    yield made
    DockerLab(made.lab_name).down()
