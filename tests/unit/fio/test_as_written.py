"""Pasted commands, and what becomes of the paths, variables and times of the user's own jobs."""

import re
from dataclasses import replace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from plugins.plugin_utils.contract.suite import SampleContext
from plugins.plugin_utils.core.errors import DoesNotFit, LabError
from plugins.plugin_utils.suites.fio import options, output, script
from plugins.plugin_utils.suites.fio.jobs import lay_out
from plugins.plugin_utils.suites.fio.suite import SUITE
from tests.fixtures.plans import select

MIB, GIB = 2**20, 2**30
PLAIN = "fio --name=t --rw=randread --bs=8k --size=1G --direct=1"


@pytest.fixture
def pasted(point):
    return lambda line, **params: point("command_line", command_line=line, **params)


def context(point, host):
    made = SampleContext(point, host, (host,))
    return replace(made, prepared=SUITE.expected_preparation(made))


def workload(point, host):
    return SUITE.workload(context(point, host))


def argv(point, host):
    return workload(point, host).loads["sut1"].commands[0].argv


@pytest.mark.parametrize(
    "line",
    [
        "fio -name=t -rw=randread -bs=8k -size=1G -direct=1",
        "--name t --readwrite randread --blocksize 8k --size 1024m --buffered 0",
        "[me@box ~]$ sudo /usr/bin/fio --name='t' \\\r\n\t--rw=randread --bs=8k \\\n --size=1G --direct=1 &\n",
        "# the customer's\nfio --name=t \\ --rw=randread \\--bs=8k --size=1G --direct=1 --buffered=0 # and so on",
        "fio \u2013name=\u201ct\u201d \u2014rw=randread\u00a0--bs=8k --size=1G --direct=1",
        "B=8k fio --name=t --rw=randread --bs=$B --size=1G --direct=1 --directory=$TEST_DIR > out.txt 2>&1",
        "fio --name=t --readw=randread --bs=(2*4k) --siz=1G --direct=1 --group_reporting --eta-newline=1 | tee out",
        "fio --section=t --size=1G --name=u --rw=write --name=t --rw=randread --bs=8k --direct=1 --readonly",
    ],
)
def test_however_it_is_pasted_it_is_the_same_command(pasted, server, line):
    def spelt_alike(words):
        return sorted(word.replace("8192", "8k") for word in words)

    assert spelt_alike(argv(pasted(line), server())) == spelt_alike(argv(pasted(PLAIN), server()))
    assert SUITE.PARAMS["command_line"](pasted(line).params["command_line"]) == pasted(line).params["command_line"]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (f"{PLAIN} --exec_pre=true", "--exec_pre=true: exec_prerun runs a program"),
        (f"{PLAIN} -ioeng=external:x.so", "not an engine"),
        (f"{PLAIN} --client=other", "reaches other hosts"),
        (f"{PLAIN} --ioscheduler none", "set kernel_io_scheduler"),
        (f"{PLAIN} --file=x", "could be file_append"),
        (f"{PLAIN} --iodpeth=4", 'Did you mean "iodepth"'),
        (f"{PLAIN} && true", "runs another command"),
        (f"{PLAIN} --numjobs=$(true)", "runs another command"),
        (f"{PLAIN} --iodepth=$DEPTH", "Set DEPTH under params"),
        (f"{PLAIN} --rw=write --readonly", "readonly contradicts"),
        (f"{PLAIN} --filename=device name", '"name" is no option'),
        (f"{PLAIN} --name='u", "no closing quotation"),
        (f"taskset -c 0 {PLAIN}", "must start with fio"),
        ("fio --size=1G", "Add a --name=NAME"),
    ],
)
def test_a_refusal_names_the_word_and_the_way_out(pasted, line, words):
    with pytest.raises(LabError, match=re.escape(words)):
        pasted(line)


def test_a_parameter_rescues_what_cannot_run_here(pasted, server):
    point = pasted(f"{PLAIN} --ioengine=windowsaio --filename=/dev/sdb", ioengine="libaio", filename="data")
    assert {"--ioengine=libaio", "--filename=data.fio-data"} <= set(argv(point, server()))


def test_a_command_names_job_files_which_include_others(pasted, server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.fio").write_text("[a]\ninclude shape.inc\n")
    (tmp_path / "shape.inc").write_text("size=1g\ntime_based\n")
    point = pasted("fio --runtime 12 a.fio")
    assert [(it.name, it.path) for it in SUITE.user_files(point)] == [
        ("job_file", str(tmp_path / "a.fio")),
        ("job_file_2", str(tmp_path / "shape.inc")),
    ]
    first = workload(point, server())
    (tmp_path / "shape.inc").write_text("size=2g\ntime_based\n")
    assert (first.seconds, first.work != workload(point, server()).work) == (12, True)


def test_variables_are_parameters_that_can_be_swept(server):
    entry = {"suite": "fio", "case": "command_line", "params": {"command_line": f"{PLAIN} --iodepth=${{depth}}"}}
    points = select(benchmark_plan=[{**entry, "sweep": {"DEPTH": [2, 16]}}]).points
    assert [lay_out(point, server()).jobs[0]["iodepth"] for point in points] == [2, 16]
    with pytest.raises(LabError, match=r"DEPHT gives .* no job uses that"):
        select(benchmark_plan=[{**entry, "sweep": {"DEPTH": [2], "DEPHT": [2]}}])


def test_keywords_are_those_of_the_server(from_text, server):
    (job,) = lay_out(from_text("[a]\nnumjobs=$ncpus/2\nsize=$mb_memory*1024"), server(cores=6)).jobs
    assert (job["numjobs"], job["size"]) == (6, 16 * MIB)


@pytest.mark.parametrize(
    "words",
    [
        "--name=t --filename=/dev/sda",
        "--name=t --directory=/dev --filename=sda",
        "--name=t --filename=/tmp/../dev/sda",
        "--name=/dev/sda",
    ],
)
def test_a_device_is_one_drive_of_a_raw_pool_and_nothing_elsewhere(pasted, server, words):
    point, host = pasted(f"fio --rw=write {words}"), server("raw", 3)
    laid = lay_out(point, host)
    assert [it for it in argv(point, host) if "/" in it] == ["--filename=/dev/nvme0n1"]
    assert (laid.needs, laid.place["drives"]) == ({"SERIAL0": 100 * GIB - 32 * MIB}, ["SERIAL0"])
    assert "fio command_line: /dev/sda is mapped to the pool's partition on nvme0n1 (SERIAL0)." in SUITE.notes(
        context(point, host)
    )
    with pytest.raises(DoesNotFit, match=r"names the device /dev/sda.*Choose a raw pool"):
        lay_out(point, server())


def test_a_whole_drive_of_an_odd_size_fits(pasted, server):
    laid = lay_out(pasted("fio --name=t --filename=/dev/sda"), server("raw", size=100 * GIB + 4096))
    assert laid.needs == {"SERIAL0": 100 * GIB - 32 * MIB}


def test_with_drives_a_job_runs_on_each_of_its_share(pasted, server):
    line = "fio --size=1G --name=a --filename=/dev/sda --name=b --filename=/dev/sdb"
    found = [(job["name"], *job["filename"]) for job in lay_out(pasted(line, drives="all"), server("raw", 5)).jobs]
    assert found == [("a+0", "SERIAL0"), ("a+1", "SERIAL2"), ("b+0", "SERIAL1"), ("b+1", "SERIAL3")]
    with pytest.raises(DoesNotFit, match="name 2 devices"):
        lay_out(pasted(line), server("raw", 1))


@pytest.mark.parametrize(
    ("words", "refusal"),
    [
        ("--filesize=200G", "can take"),
        ("--offset=99G --size=2G", "can take"),
        ("--offset_increment=60G --numjobs=3", "Lower offset"),
        ("--cpus_allowed=2,8-9", "no CPU 8"),
    ],
)
def test_what_the_host_cannot_hold_is_refused(pasted, server, words, refusal):
    with pytest.raises(DoesNotFit, match=refusal):
        SUITE.fit(SampleContext(pasted(f"fio --name=t --filename=/dev/sda {words}"), server("raw"), ()))


@pytest.mark.parametrize(("typed", "size"), [("6k", 6144), ("5G", GIB)])
def test_a_bound_cuts_only_what_exceeds_it(pasted, server, typed, size):
    (job,) = lay_out(pasted(f"fio --name=t --filesize={typed}", max_size="1G"), server()).jobs
    assert job["filesize"] == str(size)


def test_files_are_shared_only_where_they_were(from_text, server):
    jobs = ("filename=/x/f", "directory=/x\nfilename=f", "filename=/y/f", "filename=/x/a b", "filename=/x/a_b")
    laid = lay_out(from_text("[global]\nsize=1m\n" + "".join(f"[j]\n{it}\n" for it in jobs)), server())
    names = [job["filename"][0].removesuffix(".fio-data") for job in laid.jobs]
    assert names == ["f", "f", "dir2-f", "a_b", "a_b-2"]
    assert len({job["name"] for job in laid.jobs}) == 5


PIECES = st.sampled_from(["/", "..", "dev", "sda", ":", "\\", "$jobnum", "$", "'", "`", " ", "-", "x", "0", "1m", "%"])


@given(st.sampled_from(sorted(script.FORMS) + [*script.PATHS] * 30), *[st.lists(PIECES).map("".join) | st.text()] * 2)
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], deadline=None, max_examples=400)
def test_whatever_a_job_says_fio_gets_only_names_in_the_pool(from_text, server, option, value, name):
    for host in (server(), server("raw")):
        try:
            points = SUITE.fit(SampleContext(from_text(f"[j{name}]\nsize=1m\n{option}={value}"), host, ()))
        except LabError:
            continue
        for key, _equals, given_value in (word.partition("=") for word in argv(points[0], host)[3:]):
            if key in ("--name", "--write_iops_log"):
                assert re.fullmatch(r"\w[\w.+-]*", given_value)
            elif key in ("--filename", "--filename_format"):
                own = r"/dev/nvme[01]n1|(\$jobnum|\$filenum|[\w.+-])+\.fio-data"
                assert all(re.fullmatch(own, it) for it in given_value.split(":"))
            elif key == "--directory":
                assert given_value == "/data/benchlab/fio"
            else:
                assert not set("$`'") & set(given_value)


def test_no_name_that_passes_could_be_short_for_one_that_must_not():
    """A fio that lacks an option takes its name for the start of another."""
    always_known = {"verify", "mem", "rw", "size", "filename", "directory", "name"}
    unsafe = [*options.WHY_REFUSED, *(name for name in options.WHY_SET_ASIDE if "log" in name)]
    assert [name for name in script.FORMS.keys() - always_known if any(it.startswith(name) for it in unsafe)] == []


def test_options_for_output_are_named_and_never_reach_fio(pasted, server):
    point = pasted(f"{PLAIN} --output=/x/out --write_lat_log=/x/log --percentile_list=50 --gtod_reduce=1")
    assert not re.search("/x/|percentile_list|gtod", " ".join(argv(point, server())))
    said = " ".join(SUITE.notes(context(point, server())))
    assert "output, write_lat_log, percentile_list" in said
    assert "every I/O is timed: gtod_reduce" in said


@pytest.mark.parametrize(
    ("params", "word", "seconds"),
    [
        ({"verify": 0}, "--verify=0", 30),
        ({"filesize": "2G"}, f"--filesize={2 * GIB}", 30),
        ({"loops": 2}, "--loops=2", None),
        ({"startdelay": 3}, "--startdelay=3000ms", 30),
        ({"cpus_allowed": "0-1"}, "--cpus_allowed=0-1", 30),
        ({"latency_target": "1ms"}, "--latency_target=1ms", None),
        ({"direct": 1, "buffered": 0}, "--direct=1", 30),
        ({"bs": 2300, "buffered": True}, "--bs=2300", 30),
        ({"percentile_list": "50:99", "write_lat_log": "x"}, "--lat_percentiles=1", 30),
    ],
)
def test_a_case_takes_fios_other_options(point, server, params, word, seconds):
    made = point(**params)
    assert (word in argv(made, server()), workload(made, server()).seconds) == (True, seconds)


def test_the_estimate_and_the_deadline_follow_the_work(pasted, server):
    small, large, paced = (pasted(f"{PLAIN} {more}") for more in ("", "--size=50G --loops=4", "--rate=100k"))
    assert SUITE.seconds(large) > 100 * SUITE.seconds(small)
    assert GIB / 102400 <= SUITE.seconds(paced) < workload(paced, server()).deadline
    assert workload(large, server()).deadline > 10 * SUITE.seconds(large)


def test_what_is_trimmed_is_filled_again_before_each_sample(pasted, server):
    point = pasted("fio --name=t --filename=/dev/sda --rw=randtrim --size=1G")
    preparation = SUITE.preparation(context(point, server("raw")))
    assert (preparation.every_time, preparation.call.arguments["trims"]) == (True, True)


def test_rates_of_jobs_that_ran_one_after_another_are_not_added_up(recording):
    (first,) = recording().report["jobs"]
    seconds = max(first[way]["runtime"] for way in output.WAYS) / 1000
    jobs = [{"name": "a", "rw": "randrw", "ioengine": "psync", "startdelay": delay} for delay in (0, seconds)]
    found, span = output.figures(jobs, [first, first], None)
    assert span == pytest.approx(2 * seconds)
    assert found["iops"].value == pytest.approx(first["read"]["iops"] + first["write"]["iops"], rel=0.01)
