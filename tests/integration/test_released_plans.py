"""`verify` must be able to tell a reworked experiment from a changed inventory, whichever experiment a lock holds."""

import json
import subprocess
import sys

import pytest

from plugins.plugin_utils.benchmark.expansion import expand
from plugins.plugin_utils.core.variables import Variables, overlaid
from plugins.plugin_utils.lab import DesiredHost
from plugins.plugin_utils.lock.entry import plan_of
from plugins.plugin_utils.lock.revisions import with_experiments_of
from tests.fixtures.upgrade import check_out

POOLS = [
    {"name": "data", "layout": "directory", "mount": "/data"},
    {"name": "data", "layout": "raid0", "drives": {"count": 2}, "mount": "/data", "disposable": True},
]
# Run in the release's own tree.
LOCKED_PLANS = """
import json, sys
from plugins.plugin_utils.benchmark.expansion import expand
from plugins.plugin_utils.core.variables import Variables, overlaid
from plugins.plugin_utils.lab import DesiredHost
from plugins.plugin_utils.lock.entry import plan_of

def plan(given):
    values = Variables(given).data
    lab_under = lambda variant: DesiredHost.resolve(Variables({**values, **overlaid(values, variant)})).lab
    return plan_of(expand(Variables(given), lab_under).points, 0)

print(json.dumps([plan(given) for given in json.load(sys.stdin)]))
"""


def former_plan(revision, given):
    values = Variables(given).data

    def lab_under(variant):
        return DesiredHost.resolve(Variables({**values, **overlaid(values, variant)})).lab

    return plan_of(expand(Variables(with_experiments_of(revision, given)), lab_under).points, 0)


@pytest.mark.parametrize(("commit", "revision"), [("6b63f7f", 1)])
def test_the_kept_experiments_give_the_plans_that_the_release_locked(commit, revision, tmp_path):
    check_out(commit, tmp_path / "poc")
    inventories = [
        {"benchmark_experiment": path.stem, "benchmark_length": length, "storage_pools": [pool]}
        for path in sorted((tmp_path / "poc/roles/benchmark/data/experiments").glob("*.yml"))
        for length in ("quick", "full")
        for pool in POOLS
    ]
    command, given = [sys.executable, "-c", LOCKED_PLANS], json.dumps(inventories)
    done = subprocess.run(command, cwd=tmp_path / "poc", input=given, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert inventories
    for inventory, locked in zip(inventories, json.loads(done.stdout), strict=True):
        assert former_plan(revision, inventory) == locked, inventory
