"""fio runs each job as it was written and as the suite maps it, and must issue the very same I/Os.

Files stand for drives. Those of the pool are longer than they need be, as an earlier point may leave them.
"""

import random
import re
import shlex
from collections import Counter
from dataclasses import replace

import pytest

from plugins.module_utils.suites.fio_command import report
from plugins.plugin_utils.benchmark import catalogue
from plugins.plugin_utils.contract.point import Point
from plugins.plugin_utils.contract.suite import SampleContext
from plugins.plugin_utils.core.host import Drive, Host, Pool
from plugins.plugin_utils.core.plan import Lab
from plugins.plugin_utils.suites.fio.jobs import lay_out
from plugins.plugin_utils.suites.fio.suite import SUITE

MIB = 2**20
TOP, DRIVE = "/var/tmp/fio-meaning", 8 * MIB
EACH_IO = ["--write_lat_log=io", "--log_offset=1", "--randrepeat=1"]
COMMANDS = [
    "-name=t -rw=write -bs=4k -size=256k -numjobs=10",
    "--name t --rw write --ioengine sync --fdatasync 64 --directory d --size 230000 --bs 2300",
    "--size=1m --name=a --name=global --bs=8k --name=b --rw=randread",
    "--name=a --filename=x --directory=d --size=1m --name=b --directory=d --filename=x --size=512k",
    "--name=a --size=1m --numj=2 --iodepth_l=1 --readw=randrw --rwmixw=20 --direct=1 --buffered=0",
    "--name=a --size=1MiB --bs=4KiB",
    "--kb_base=1000 --name=a --size=1m --bs=4k --name=b --size=1MiB --bs=4KiB",
    "--name=a --size=1m --loops=3 --rw=randwrite --percentile_list=50:99 --verify=0",
    "--name=a --size=4m --io_size=512k --rw=randread --norandommap --ioengine=libaio --direct=1 --iodepth=4",
    "--name=a --size=1m --io_limit=3m --ioengine=posixaio",
    "--name=a --size=4m --number_ios=77 --ioengine=mmap",
    "--name=a --filesize=64k --nrfiles=20 --openfiles=3 --file_service_type=sequential",
    "--name=a --filesize=1m --nrfiles=3 --size=1500k",
    "--name=a --filesize=16k-256k --nrfiles=8",
    "--name=a --size=1008k --nrfiles=7",
    "--name=a --size=2m --rw=read:8k",
    "--name=a --size=1m --rw=read:-8k --filename=back",
    "--name=a --size=1m --rw=randread:8",
    "--name=a --size=2m --bssplit=4k/50:16k/30:64k/ --rw=randrw",
    "--name=a --size=2m --bsrange=1k-16k,8k-32k --rw=rw",
    "--name=a --size=1m --rw=randwrite --verify=crc32c --verify_fatal=1",
    "--name=a --size=1m --rw=write --verify=pattern --verify_pattern=0xabcd --verify_backlog=16",
    "--name=a --size=512k --filename=x:y --offset=64k --offset_increment=256k --numjobs=3",
    "--name=a --size=256k --numjobs=2 --nrfiles=2 '--filename_format=f.$filenum.$jobnum' --startdelay=100ms",
    "--name=a --size=1m --zonemode=strided --zonesize=64k --zoneskip=64k --io_size=256k",
    "--name=a --filename=${DEV} --rw=randread --bs=64k",
    "--name=a --filename=${DEV} --size=25% --offset_increment=25% --numjobs=4 --bs=16k",
    "--name=a --filename=${DEV} --offset=50% --bs=16k",
    "--name=a --filename=${DEV} --filesize=6m --offset_increment=1m --numjobs=3 --bs=64k --rw=write",
    "--name=a --filename=${DEV}:${OTHER} --size=2m --bs=16k --name=b --filename=${OTHER} --io_size=1m",
]
FILES = [
    "[global]\nfilename=g\nsize=2m\n[a]\nfilename=h\ndirectory=d",
    "[global]\nbs=16k\ndirect=1\nrw=rw\nsize=1m\n[a]\nbs=,8k\nbuffered=1\n[a]\nrwmixread=90",
    "[global]\nsize=768k\n[a]\nnumjobs=$ncpus\n[global]\nbs=8k ; for the next\n[b c]",
    "[fill]\nfilename=f\nrw=write\nsize=3m\nbs=64k\n[half]\nstonewall\nfilename=f\nsize=50%\n[all]\nstonewall\nfilename=f",
    "[global]\nfilename=f\nsize=1m\nverify=md5\n[w]\nrw=write\ndo_verify=0\n[r]\nwait_for=w\nrw=read",
]


def drawn(seed):
    choose = random.Random(seed).choice
    groups = (
        ("--rw=read", "--rw=write", "--rw=randread", "--rw=randwrite", "--rw=randrw", "--rw=rw"),
        ("--size=768k", "--size=1152k", "--filesize=512k", "--filesize=512k --size=300k", "--filesize=1m --size=50%"),
        ("", "--bs=12k", "--bs=4k,16k", "--bsrange=4k-32k"),
        ("", "--numjobs=2", "--numjobs=3 --offset_increment=64k"),
        ("", "--nrfiles=3", "--filename=x", "--filename=x:y"),
        ("", "--offset=128k"),
        ("", "", "--loops=2", "--io_size=200k", "--number_ios=20"),
    )
    return " ".join(["--name=a", *filter(None, map(choose, groups))])


def server(raw, cpus):
    drives = tuple(Drive(f"sd{letter}", letter, 2 * DRIVE) for letter in "ab")
    devices = [{"identity": it.identity, "size": DRIVE, "path": f"{TOP}/pool/{it.identity}"} for it in drives]
    on_drives = Pool("data", "raw", drives=drives, details={"lab": "lab", "raw": devices})
    pool = on_drives if raw else Pool("data", "directory", mounts={"data": f"{TOP}/pool"}, size=2**30)
    cores, nodes = [{"node": 0, "cpus": [cpu]} for cpu in range(cpus)], [{"id": 0, "memory": 2**30}]
    limits = {"cpu_quota": None, "open_files": 4096, "io_uring": False}
    system = {"cores": cores, "nodes": nodes, "memory": 2**30, "memory_limit": None, "caches": [], "limits": limits}
    return Host("sut1", {"system": {**system, "kernel": "6.1"}}, pools={"data": pool})


def issued(lab, folder, command):
    """Each job's I/Os as direction, length and offset, and the totals of fio's own report."""
    done = lab.run(f"mkdir -p {folder} && cd {folder} && {command} && grep -H . io_lat.*.log && rm io_*.log")
    jobs = {}
    for job, fields in re.findall(r"^io_lat\.(\d+)\.log:\d+, \d+, (\d+, \d+, \d+)", done.stdout, re.MULTILINE):
        jobs.setdefault(job, Counter())[fields] += 1
    totals = Counter()
    for job in report(done.stdout)["jobs"]:
        totals.update({(way, key): job[way][key] for way in ("read", "write") for key in ("total_ios", "io_bytes")})
    return [sorted(it.items()) for it in jobs.values()], totals


def as_mapped(lab, case, value, variables):
    host = server(bool(variables), int(lab.run("getconf _NPROCESSORS_CONF").stdout))
    declared = {case: SUITE.PARAMS[case](value), **variables}
    defaults = {name: SUITE.PARAMS[name](it) for name, it in catalogue.cases("fio")[case]["params"].items()}
    point = Point("fio", case, declared, {}, {**defaults, **declared, "pool": "data"})
    SUITE.validate(point, Lab("lab"))
    jobs, totals = [], Counter()
    for part in SUITE.fit(SampleContext(point, host, (host,))):
        context = SampleContext(part, host, (host,))
        prepared = SUITE.expected_preparation(context)
        folder, skips = prepared["located"]["directory"] or f"{TOP}/pool", re.search(r"rw=\w+:", value)
        needs = lay_out(part, host).needs
        lengths = {name: DRIVE if variables else size + (0 if skips else MIB) for name, size in needs.items()}
        make = " && ".join(f"truncate -s '>{size}' {shlex.quote(name)}" for name, size in lengths.items())
        lab.run(f"mkdir -p {folder} && cd {folder} && {make}")
        before = lab.run(f"find {TOP}/pool -type f -printf '%p %s\\n' | sort").stdout
        load = SUITE.workload(replace(context, prepared=prepared)).loads["sut1"]
        argv = [word for word in load.commands[0].argv if word not in ("--log_avg_msec=500", "--randrepeat=0")]
        argv[argv.index("fio") + 1 : argv.index("fio") + 1] = EACH_IO
        first = [f"{shlex.join(it.argv)} >/dev/null && " for it in load.warmup]
        own, counted = issued(lab, f"{TOP}/sample", "".join(first) + shlex.join(argv))
        assert lab.run(f"find {TOP}/pool -type f -printf '%p %s\\n' | sort").stdout == before
        jobs, totals = jobs + own, totals + counted
    return jobs, totals


@pytest.fixture
def folder(lab):
    lab.run(f"rm -rf {TOP} && mkdir -p {TOP}/written/d && cd {TOP}/written && truncate -s {DRIVE} DEV OTHER")
    yield f"{TOP}/written"
    lab.run(f"rm -rf {TOP}")


@pytest.mark.parametrize("typed", [*COMMANDS, *map(drawn, range(40))])
def test_a_command(lab, folder, typed):
    variables = {name: f"/dev/{name.lower()}" for name in ("DEV", "OTHER") if f"${{{name}}}" in typed}
    jobs, totals = issued(lab, folder, f"DEV=DEV OTHER=OTHER && fio --output-format=json {' '.join(EACH_IO)} {typed}")
    mapped, counted = as_mapped(lab, "command_line", f"fio {typed}", variables)
    assert +totals
    assert counted == +totals
    assert sorted(mapped) == sorted(jobs)


def test_a_file_that_ends_within_a_block_gets_that_block_too(lab, folder):
    typed = "--name=a --size=1000k --nrfiles=7"
    _jobs, totals = issued(lab, folder, f"fio --output-format=json {' '.join(EACH_IO)} {typed}")
    _mapped, counted = as_mapped(lab, "command_line", f"fio {typed}", {})
    assert 0 <= counted["read", "total_ios"] - totals["read", "total_ios"] <= 7


@pytest.mark.parametrize("text", FILES)
def test_a_job_file(lab, folder, tmp_path, text):
    (tmp_path / "own.fio").write_text(text)
    lab.run(f"cat > {folder}/own.fio", stdin=text)
    jobs, totals = issued(lab, folder, f"fio --output-format=json {' '.join(EACH_IO)} own.fio")
    mapped, counted = as_mapped(lab, "job_file", str(tmp_path / "own.fio"), {})
    assert +totals
    assert counted == +totals
    assert sorted(mapped) == sorted(jobs)
