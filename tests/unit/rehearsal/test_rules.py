"""The property test's rules object to commands such as the first release gave on large servers."""

import shlex

import pytest

from tests.fixtures.rehearsal.rules import RULES, Scene
from tests.fixtures.rehearsal.shapes import LabShape

SHAPE = LabShape(192, 2, 8, 1536, 10, 3500, clients=3)
FIO = "fio --name=a --ioengine=libaio --rw=randread --bs=4k --direct=1 --filename=a"
OLTP = "sysbench --mysql-port=13306 --tables=8 --table-size=1000000"


@pytest.fixture(scope="module")
def document():
    return SHAPE.rehearse("vendor_poc", "full")


@pytest.mark.parametrize(
    ("suite", "host", "command", "fault"),
    [
        ("fio", "sut1", f"{FIO} --numjobs=192 --size=10m --offset_increment=10m", "MiB of a fio job: 10,"),
        ("fio", "sut1", f"{FIO} --numjobs=4 --size=2560m --offset_increment=2560m", "reaches on a drive: 1,024,"),
        ("fio", "sut1", f"{FIO} --numjobs=4608 --size=1g", "fio's jobs: 4,608,"),
        ("fio", "sut1", f"{FIO} --numjobs=2000 --size=1g", "fio's open files"),
        ("wrk", "load1", "wrk --threads=1 --connections=683", "wrk's threads: 1,"),
        ("wrk", "load1", "wrk --threads=64 --connections=683", "connections that wrk drops: 43,"),
        ("wrk", "load1", "wrk --threads=64 --connections=640", "connections of a client: 0,"),
        ("wrk", "load1", "prlimit --nofile=200000: wrk --threads=50 --connections=100000", "from one address"),
        ("sysbench", "load1", f"{OLTP} --threads=1536", "rows for each thread: 5,208,"),
        ("sysbench", "load1", f"{OLTP} --threads=4096", "threads of one sysbench"),
        ("sysbench", "load1", f"{OLTP} --threads=20000", "connections to MySQL"),
        ("memory", "sut1", "latency size=4194304 node=local cpus=0", "bytes of an array"),
        ("cpu", "sut1", "taskset --cpu-list 384 sysbench cpu run", "highest CPU"),
    ],
)
def test_a_bad_command_is_found(document, suite, host, command, fault):
    point = {"suite": suite, "case": "own", "params": {}, "variant": {}, "resolved": {"drives": list(range(10))}}
    scene = Scene(SHAPE, document, {**point, "commands": {host: [shlex.split(command)]}}, full=True)
    assert fault in " ".join(found for rule in RULES for found in rule(scene))
