import pytest

from plugins.plugin_utils.contract.suite import SampleContext
from plugins.plugin_utils.core.errors import DoesNotFit, LabError
from plugins.plugin_utils.suites.fio.jobs import lay_out
from plugins.plugin_utils.suites.fio.suite import SUITE

MIB = 2**20
TWO_STAGES = """
; a comment
[global]
ioengine=libaio
direct=1
size=8m
runtime=7
time_based

[reads]
readwrite=randread  # another
numjobs=2
nrfiles=2
randrepeat=0
[background log]
rw=write
filename=log
offset=1m

[writes]
stonewall
rw=randwrite
"""


def test_each_stage_is_a_point_and_every_file_is_filled(from_text, server):
    host = server()
    first, second = SUITE.fit(SampleContext(from_text(TWO_STAGES, iodepth=4), host, (host,)))
    assert [it.params["section"] for it in (first, second)] == ["reads", "writes"]
    laid = lay_out(first, host)
    assert [(job["name"], job["rw"], job["iodepth"]) for job in laid.jobs] == [
        ("reads", "randread", 4),
        ("background_log", "write", 4),
    ]
    clones = {f"reads.{clone}.{file}.fio-data": 4 * MIB for clone in (0, 1) for file in (0, 1)}
    assert laid.needs == {**clones, "log.fio-data": 9 * MIB}
    assert (laid.runtime, laid.jobs[0]["randrepeat"]) == (7, "0")


@pytest.mark.parametrize(
    "line",
    [
        "exec_prerun=true",
        "exec_postrun = true",
        "include other.fio",
        "ioengine=exec",
        "ioengine=external:engine.so",
        "ioengine=net",
        "opendir=.",
        "read_iolog=x",
        "mem=mmap:x",
        "ioscheduler=bfq",
        "bs=${BS}",
        "ioengine=sg",
        "ioengine=io_uring_cmd",
        "ioengine=./engine.so",
        "iomem=mmaphuge:/etc/x",
        "buffer_pattern='/etc/hostname'",
        "verify_pattern=0x01'x'",
        "cgroup=x",
        "profile=act",
        "file_append=1",
        "filename=/dev/null",
        "include /etc/hostname",
        "include own.fio",
        "numjobs=$ncpus/0",
        "nice=1 --exec_prerun=true",
        "[b",
    ],
)
def test_what_leaves_the_pool_or_runs_something_is_refused_by_line(from_text, line):
    with pytest.raises(LabError, match=r"own\.fio, line 3: "):
        from_text(f"[a]\nrw=read\n{line}\n")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "no job to measure"),
        ("[background]\nrw=write", "no job to measure"),
        ("rw=read\n[a]", "outside any"),
        ("[a]\ndirect=1\nbuffered=1", "line 3: buffered: direct and buffered"),
        ("[a]\nrate=1m\nrate_iops=5", "line 1: rate and rate_iops"),
        ("[a]\ndirect=1\nbs=4KiB", "line 1: .*4KiB is 4000"),
        ("[a]\nverify=md5", "no earlier job writes"),
        ("[a]\nwait_for=b\n[b]", "line 1: wait_for"),
        ("[a]\ndirectory=/dev\nfilename_format=sd$jobnum", "would be the devices"),
        ("[a]\niodepht=4", "iodepth"),
    ],
)
def test_a_file_that_cannot_be_measured_is_refused(from_text, text, words):
    with pytest.raises(LabError, match=words):
        from_text(text)


def test_on_a_raw_pool_jobs_run_on_its_drives_and_name_no_file(from_text, server):
    assert lay_out(from_text("[a]\nsize=1g"), server("raw")).jobs[0]["filename"] == ["SERIAL0", "SERIAL1"]
    with pytest.raises(DoesNotFit, match="names files"):
        lay_out(from_text("[a]\nfilename=x"), server("raw"))


@pytest.mark.parametrize(
    ("text", "params", "kept", "gone"),
    [
        ("[a]\nrw=randrw\nrwmixread=80\nrwmixwrite=20", {"rwmixread": 10}, {"rwmixread": 10}, "rwmixwrite"),
        ("[global]\nrwmixwrite=50\n[a]\nrw=randrw\nrwmixread=95", {}, {"rwmixread": 95}, "rwmixwrite"),
        ("[global]\nrwmixread=95\n[a]\nrw=randrw\nrwmixwrite=40", {}, {"rwmixread": 60}, "rwmixwrite"),
        ("[a]\nbssplit=4k/50:64k/50", {"bs": "8k"}, {"bs": "8k"}, "bssplit"),
        ("[a]\nbsrange=4k-64k", {"bs": "8k"}, {"bs": "8k"}, "bsrange"),
        ("[a]\nrate=1m", {"rate_iops": 50}, {"rate_iops": 50}, "rate"),
        ("[a]\nrw=write\nfsync=1", {"fdatasync": 1}, {"fdatasync": 1}, "fsync"),
        ("[a]\nnuma_cpu_nodes=0", {"cores": 1}, {"cpus_allowed": "0"}, "numa_cpu_nodes"),
    ],
)
def test_of_options_that_set_one_thing_the_last_word_counts(from_text, server, text, params, kept, gone):
    point, host = from_text(text, **params), server()
    (job,) = lay_out(point, host).jobs
    assert (kept.items() <= job.items(), gone in job) == (True, False)
    assert SUITE.method(SampleContext(point, host, (host,))) == 2


@pytest.mark.parametrize(
    ("lines", "params", "method", "seconds", "ramp"),
    [
        ("rw=randrw\nrwmixwrite=20\nnumjobs=4", {}, 1, 30, 5),
        ("runtime=9", {"size": "1G"}, 1, 9, 5),
        ("size=1g\nruntime=9\ntime_based\nramp_time=2", {}, 1, 9, 2),
        ("size=1g", {"runtime": 9, "ramp_time": 0}, 1, 9, 0),
        ("size=1g\nruntime=9\ntime_based", {}, 3, 9, 0),
        ("size=1GiB", {"runtime": 9, "ramp_time": 0}, 3, 9, 0),
        ("size=1g", {}, 3, None, 0),
        ("size=1g\nruntime=9", {}, 3, None, 0),
        ("size=1g\ntime_based", {}, 3, None, 0),
        ("size=1g", {"runtime": 9, "time_based": False}, 3, None, 0),
    ],
)
def test_a_size_ends_a_job_as_in_fio_and_that_is_another_method(
    from_text, server, lines, params, method, seconds, ramp
):
    point, host = from_text(f"[a]\n{lines}", **params), server()
    laid = lay_out(point, host)
    assert (SUITE.method(SampleContext(point, host, (host,))), laid.window, laid.ramp_time) == (method, seconds, ramp)


@pytest.mark.parametrize(
    ("lines", "size", "each", "reached"),
    [
        ("size=100%", 4 * 102368, 102368, 4 * 102368),
        ("size=1g", 1024, 256, 1024),
        ("size=1g\noffset=1g\nnumjobs=2\noffset_increment=2g", 1024, 3328, 2048),
    ],
)
def test_on_four_raw_drives_what_is_recorded_is_what_is_reached(from_text, server, lines, size, each, reached):
    laid = lay_out(from_text(f"[a]\n{lines}"), server("raw", 4))
    assert (laid.jobs[0]["size"], laid.working_set) == (size * MIB, reached * MIB)
    assert list(laid.needs.values()) == [each * MIB] * 4


@pytest.mark.parametrize(("lines", "awaited"), [("rw=write\nend_fsync=0", True), ("rw=write", False)])
def test_writes_left_in_the_page_cache_are_awaited(from_text, server, lines, awaited):
    host = server()
    assert bool(SUITE.settling(SampleContext(from_text(f"[a]\n{lines}"), host, (host,)))) is awaited
