import pytest
from hypothesis import given
from hypothesis import strategies as st

from plugins.plugin_utils.contract.suite import SampleContext
from plugins.plugin_utils.core.errors import DoesNotFit, LabError
from plugins.plugin_utils.suites.fio import jobfile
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


@pytest.fixture
def from_text(tmp_path, point):
    def make(text, **params):
        (tmp_path / "own.fio").write_text(text)
        return point("job_file", job_file=str(tmp_path / "own.fio"), **params)

    return make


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
        "filename=/dev/nvme0n1",
        "filename=../up",
        "filename=a:b",
        "filename=..",
        "directory=/etc",
        "opendir=.",
        "filename_format=../$jobname",
        "write_bw_log=x",
        "read_iolog=x",
        "mem=mmap:x",
        "ioscheduler=bfq",
        "size=$mb_memory*2",
        "bs=${BS}",
        "rw=randtrim",
        "unlink=1",
        "[../b]",
        "[a]",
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
        ("[global]\ndirect=1\n[a]\nbuffered=1", "direct and buffered"),
        ("[a]\nruntime=5\n[b]\nruntime=6", "one runtime"),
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


def test_a_plain_job_file_keeps_the_first_method(from_text, server):
    host = server()
    assert SUITE.method(SampleContext(from_text("[a]\nrw=randrw\nrwmixwrite=20\nnumjobs=4"), host, (host,))) == 1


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


@given(st.sampled_from(sorted(jobfile.FORMS)), st.text())
def test_any_value_is_refused_or_plain(option, value):
    try:
        stages = jobfile.parse(f"[a]\n{option}={value}", "own.fio")
    except LabError:
        return
    for job in (job for stage in stages for job in stage):
        assert not set("$`'\"") & set("".join(map(str, job.values())))
        assert "/" not in job.get("filename", "") + job["name"]
