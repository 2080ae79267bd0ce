import json
from pathlib import Path

import pytest

from plugins.plugin_utils.benchmark import catalogue
from plugins.plugin_utils.contract.point import Point
from plugins.plugin_utils.contract.suite import SampleContext
from plugins.plugin_utils.core.host import Drive, Host, Pool
from plugins.plugin_utils.core.plan import Lab
from plugins.plugin_utils.run import samples
from plugins.plugin_utils.suites.fio.suite import SUITE

FIXTURES = Path(__file__).parents[2] / "fixtures/fio"
GIB = 2**30
LIMITS = {"cpu_quota": None, "open_files": 524288, "local_ports": 28232, "io_uring": True}


@pytest.fixture
def point():
    """A point as the plan's expansion makes it, validated."""

    def make(case="randread_4k", **params):
        inherited, declared = (
            {name: {**SUITE.named_params(it), **SUITE.PARAMS}[name](value) for name, value in it.items()}
            for it in (catalogue.cases("fio")[case]["params"], params)
        )
        made = Point("fio", case, declared, {}, {**inherited, **declared, "pool": "data"})
        SUITE.validate(made, Lab("lab"))
        return made

    return make


@pytest.fixture
def from_text(tmp_path, point):
    def make(text, **params):
        (tmp_path / "own.fio").write_text(text)
        return point("job_file", job_file=str(tmp_path / "own.fio"), **params)

    return make


@pytest.fixture
def server():
    """By default four cores of two threads and 16 GiB, with a pool on drives of 100 GiB."""

    def make(layout="raid0", drives=2, queues=None, cores=4, size=100 * GIB, memory=16 * GIB):
        members = tuple(Drive(f"nvme{n}n1", f"SERIAL{n}", size) for n in range(drives))
        details = {"lab": "lab", "raw": [], "queues": {drive.name: queues or [] for drive in members}}
        mounts = {} if layout == "raw" else {"data": "/data"}
        pool = Pool("data", layout, None, mounts, members, drives * size, drives * size, details)
        system = {
            "cores": [{"node": 0, "cpus": [cpu, cpu + cores]} for cpu in range(cores)],
            "nodes": [{"id": 0, "memory": memory}],
            "memory": memory,
            "memory_limit": None,
            "caches": [],
            "limits": dict(LIMITS),
            "kernel": "6.8.0-45-generic",
        }
        return Host("sut1", {"system": system}, pools={"data": pool})

    return make


class Recording(dict):
    """What a container answered for one sample of real fio. Tests alter it to stand for what they cannot stage."""

    def __init__(self, name, point):
        super().__init__(json.loads((FIXTURES / f"{name}.json").read_text()))
        self.point = point(self["case"], **self["params"])
        self.pool = Pool("data", "directory", mounts={"data": "/data"})
        self.load = self["answer"]["load"]
        self.fio = self.load["commands"]["fio"]

    @property
    def report(self):
        return json.loads(self.fio["stdout"][self.fio["stdout"].index("{") :])

    def on_drives(self, layout, **read):
        """Pretend that the pool has these drives, each of which moved so many times what fio claims."""
        claimed = {way: sum(job[way]["io_bytes"] for job in self.report["jobs"]) for way in ("read", "write")}
        drives = tuple(Drive(name, name, GIB) for name in read)
        self.pool = Pool("data", layout, mounts={"data": "/data"}, drives=drives)
        self["prepared"]["located"]["drives"] = list(read)
        self["answer"]["gauge"] = {
            moment: {"moved": {it: {way: int(n * read[it] * done) for way, n in claimed.items()} for it in read}}
            for moment, done in (("before", 0), ("after", 1))
        }

    def sample(self):
        host = Host("sut1", {"system": {"limits": LIMITS, **self["system"]}}, pools={"data": self.pool})
        context = SampleContext(self.point, host, (host,), self["prepared"])
        return samples.measured(context, SUITE.workload(context), {"sut1": self["answer"]}, [])

    def flagged(self):
        checks = self.sample()["checks"]
        return {check["name"]: check["status"] for check in checks if check["status"] in ("suspect", "invalid")}


@pytest.fixture
def recording(point):
    return lambda name="mixed_two_jobs": Recording(name, point)
