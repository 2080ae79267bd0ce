"""The manual's inventory for a customer's workload, as it is printed."""

import re
import shutil

import yaml

from plugins.plugin_utils.core.roledata import COLLECTION
from plugins.plugin_utils.portrait.reading import portrait
from tests.fixtures.plans import POOL
from tests.fixtures.rehearsal.labs import rehearse

FIXTURES = COLLECTION / "tests/fixtures"
SERVER = portrait({"distribution": "rocky 9", "cores": 192, "memory": "1536G", "drives": {"count": 4, "size": "3500G"}})
CLIENT = portrait({"cores": 64, "drives": 0})


def test_every_entry_is_rehearsed_and_no_path_of_the_customers_reaches_a_command(tmp_path, monkeypatch):
    customer = tmp_path / "customer"
    for folder in ("site", "mysql/production", "mysql/orders"):
        shutil.copytree(FIXTURES / folder, customer, dirs_exist_ok=True)
    (customer / "my.cnf").rename(customer / "production.cnf")
    (customer / "database.fio").write_text("[pages]\nfilename=/var/lib/db/ibdata1\nrw=randread\nsize=10G\n")
    (customer / "score.sh").write_text("#!/bin/sh\n")
    monkeypatch.chdir(tmp_path)
    page = (COLLECTION / "docs/own-workload.md").read_text()
    variables = yaml.safe_load(re.search(r"```yaml\n(.*?)```", page, re.DOTALL)[1])

    hosts = rehearse(SERVER, {**variables, "storage_pools": [POOL]}, [CLIENT])["hosts"]

    assert [host["refusals"] for host in hosts.values()] == [[], []]
    points = hosts["sut1"]["points"]
    assert sorted(it["case"] for it in points) == sorted(it["case"] for it in variables["benchmark_plan"])
    assert all(it["commands"] and "/var/lib/db" not in str(it["commands"]) for it in points)
