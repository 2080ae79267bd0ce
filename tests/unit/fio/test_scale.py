"""Points on big pools: their jobs, their data, their costs, and what a rehearsal takes for granted."""

from dataclasses import replace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from plugins.plugin_utils.contract.suite import SampleContext
from plugins.plugin_utils.core.errors import DoesNotFit
from plugins.plugin_utils.suites.fio import scale
from plugins.plugin_utils.suites.fio.jobs import lay_out
from plugins.plugin_utils.suites.fio.suite import SUITE

GIB = 2**30
THIRTY_TB = 30 * 10**12


def on(host, point):
    return SampleContext(point, host, (host,))


def rehearsed(host, point):
    context = on(host, point)
    return SUITE.workload(replace(context, prepared=SUITE.expected_preparation(context))).loads["sut1"].commands[0]


@pytest.mark.parametrize("layout", ["raid0", "raw"])
@pytest.mark.parametrize(
    ("numjobs", "cores", "threads"), [("4/drive", 192, 96), ("4/drive", 47, 47), ("4/drive", 1, 1), ("64/pool", 4, 64)]
)
def test_jobs_follow_the_drives_up_to_the_cores(point, server, layout, numjobs, cores, threads):
    laid = lay_out(point(numjobs=numjobs, size="8G/drive"), server(layout, 24, cores=cores))
    assert (laid.threads, laid.working_set) == (threads, 24 * 8 * GIB)


@pytest.mark.parametrize("layout", ["raid0", "raw"])
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], deadline=None, max_examples=40)
@given(jobs=st.integers(1, 600), drives=st.integers(1, 24))
def test_any_number_of_jobs_shares_out_the_same_data_without_overlap(point, server, layout, jobs, drives):
    host = server(layout, drives)
    laid = lay_out(point(numjobs=f"{jobs}/pool"), host)
    assert (laid.threads, laid.needs) == (jobs, lay_out(point(), host).needs)
    assert sorted(name for job in laid.jobs for name in job["filename"]) == sorted(laid.needs)
    for job in laid.jobs:
        assert job["size"] == job["offset_increment"] * len(job["filename"])
        assert 0 <= laid.needs[job["filename"][0]] - job["offset_increment"] * job["numjobs"] < 4096 * job["numjobs"]


def test_up_to_16_jobs_have_files_of_their_own_and_one_job_writes_them_in_turn(point, server):
    assert [(len(it["filename"]), it["numjobs"]) for it in lay_out(point(numjobs=16), server()).jobs] == [(1, 1)] * 16
    (alone,) = lay_out(point("write_1m", size="16G"), server()).jobs
    assert (len(alone["filename"]), alone["file_service_type"]) == (16, "roundrobin:1024")


def test_a_job_for_each_core_on_each_drive_stays_within_what_fio_takes(point, server):
    host = server("raw", 24, cores=192)
    assert lay_out(point(numjobs="cores", background="direct_write"), host).threads == 24 * 169 + 24
    with pytest.raises(DoesNotFit, match="4,608 jobs, and fio takes 4,096"):
        SUITE.fit(on(host, point(numjobs=192)))


def test_many_jobs_get_their_open_files_or_are_refused(point, server):
    host, many = server(), point("read_latency", numjobs=2000)
    command = rehearsed(host, many)
    assert (command.argv[:3], command.threads) == (["prlimit", "--nofile=6064:", "fio"], 2000)
    assert rehearsed(host, point()).argv[0] == "fio"
    host.limits["open_files"] = 4096
    with pytest.raises(DoesNotFit, match="hard limit is 4,096"):
        SUITE.fit(on(host, many))


def test_one_of_many_clones_tells_that_they_have_started(point, server):
    sections = " ".join(rehearsed(server(), point(numjobs=64, size="64M")).argv).split(" --name=")[1:]
    many, last = (set(section.split()) for section in sections)
    assert many - last == {"--numjobs=63", "--new_group=1"}
    assert last - many == {"--numjobs=1", f"--offset={63 * 2**20}", "--exec_prerun=true"}


def test_buffers_must_fit_in_the_memory(point, server):
    with pytest.raises(DoesNotFit, match="buffers take 32,768 MiB"):
        SUITE.fit(on(server(), point("read_1m", numjobs=32, iodepth=1024)))


def test_twice_a_memory_larger_than_the_pool_is_refused_or_bounded(point, server):
    host = server(memory=6144 * GIB)
    with pytest.raises(DoesNotFit, match="max_size"):
        lay_out(point(size="2x"), host)
    assert lay_out(point(size="2x", max_size="50%"), host).working_set == 90 * GIB


def test_a_small_memory_does_not_shrink_the_data_below_its_floor(point, server):
    bounds = [{"min_size": "64G/drive"}, {"min_size": "64G/drive", "max_size": "50%"}, {"min_size": "1G"}]
    assert [lay_out(point(size="2x", **it), server()).working_set // GIB for it in bounds] == [128, 90, 32]


@pytest.mark.parametrize("layout", ["raw", "raid0", "raid6", "raid10", "lvm_linear"])
@pytest.mark.parametrize("drives", [4, 24])
def test_huge_drives_are_preconditioned_in_twice_the_fill_time(point, server, layout, drives):
    bounded = point(size="90%", max_fill_time="30m", precondition=True)
    costs = [it for it in SUITE.costs(on(server(layout, drives, size=THIRTY_TB), bounded)) if it.lasts == "run"]
    assert sum(it.seconds for it in costs) == pytest.approx(3600, rel=0.01)


def test_points_on_the_same_data_share_its_costs(point, server):
    def once(case, **params):
        return {it for it in SUITE.costs(on(server(), point(case, precondition=True, **params))) if it.lasts == "run"}

    assert once("randread_4k", numjobs=40) == once("commit_4k")
    assert sorted((it.kind, it.written) for it in once("commit_4k")) == [
        ("filling", 10 * GIB),
        ("preconditioning", 10 * GIB),
    ]


def test_samples_write_what_their_rate_or_the_drives_allow(point, server):
    def written(case, **params):
        return sum(it.written for it in SUITE.costs(on(server(), point(case, **params))) if it.lasts == "sample")

    assert [written("read_1m"), written("write_1m", rate="1G")] == [0, 35 * GIB]
    assert written("write_1m") == 35 * 2 * scale.NVME_RATE


def test_every_sample_in_a_steady_state_costs_a_round_and_a_pilot_none(point, server):
    steady = on(server(), point("randwrite_4k", steady_state=True, round_time=100))
    rounds = {it.lasts: round(it.seconds / 100) for it in SUITE.costs(steady) if it.kind == "preconditioning"}
    assert (rounds, SUITE.preparation(steady).every_time) == ({"run": 9, "sample": 1}, True)
    assert not SUITE.pilot(steady.point).options["steady_state"]


@pytest.mark.parametrize(("times", "seconds"), [({}, 13), ({"runtime": 2, "ramp_time": 0}, 3)])
def test_a_pilot_is_short_and_needs_no_other_preparation(point, server, times, seconds):
    whole = point(precondition=True, **times)
    pilot = SUITE.pilot(whole.with_values({"iodepth": 4, "numjobs": 7}))
    assert pilot.seconds == seconds
    assert SUITE.preparation(on(server(), pilot)) == SUITE.preparation(on(server(), whole))


@pytest.mark.parametrize(
    ("case", "params", "parameter", "first"),
    [
        ("randread_4k", {"numjobs": "8/drive"}, "iodepth", 2),
        ("read_1m", {}, "iodepth", 1),
        ("randread_4k", {}, "numjobs", 10),
        ("randread_4k", {}, "rate_iops", 1024),
    ],
)
def test_the_search_starts_with_a_light_load_on_each_drive(point, server, case, params, parameter, first):
    assert SUITE.first_load(on(server(drives=10, cores=192), point(case, **params)), parameter) == first


@pytest.mark.parametrize(
    ("layout", "kernel", "allowed", "engine"),
    [
        ("raid0", "6.8.0-45-generic", True, "io_uring"),
        ("raid0", "5.15.0-122-generic", True, "libaio"),
        ("raw", "5.15.0-122-generic", True, "io_uring"),
        ("raw", "5.14.0-427.el9.x86_64", False, "libaio"),
    ],
)
def test_a_rehearsal_expects_the_engine_that_the_host_will_get(point, server, layout, kernel, allowed, engine):
    host = server(layout)
    host.system["kernel"], host.limits["io_uring"] = kernel, allowed
    assert f"--ioengine={engine}" in rehearsed(host, point()).argv


@pytest.mark.parametrize(
    ("case", "params", "method"),
    [
        ("randread_4k", {}, 1),
        ("randread_4k", {"numjobs": 4, "size": "64M"}, 1),
        ("randread_4k", {"numjobs": 4}, 2),
        ("commit_4k", {}, 2),
        ("write_1m", {"fsync": 8}, 2),
        ("randwrite_4k", {"precondition": True}, 2),
    ],
)
def test_only_what_is_measured_differently_has_the_second_method(point, server, case, params, method):
    assert SUITE.method(on(server(), point(case, **params))) == method
