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


@given(st.sampled_from(sorted(jobfile.FORMS)), st.text())
def test_any_value_is_refused_or_plain(option, value):
    try:
        stages = jobfile.parse(f"[a]\n{option}={value}", "own.fio")
    except LabError:
        return
    for job in (job for stage in stages for job in stage):
        assert not set("$`'\"") & set("".join(map(str, job.values())))
        assert "/" not in job.get("filename", "") + job["name"]
