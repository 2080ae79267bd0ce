from itertools import product

import pytest

from plugins.module_utils.suites.fio_command import command
from plugins.plugin_utils.benchmark import catalogue
from plugins.plugin_utils.benchmark.experiments import at_length
from plugins.plugin_utils.core.errors import DoesNotFit, LabError
from plugins.plugin_utils.core.fields import Fields
from plugins.plugin_utils.suites.fio.jobs import lay_out
from plugins.plugin_utils.suites.fio.suite import SUITE

GIB = 2**30
WITH_FIO = [
    it for it in catalogue.experiment_names() if "fio" in {e["suite"] for e in catalogue.experiment(it)["plan"]}
]


@pytest.mark.parametrize("case", sorted(catalogue.cases("fio").keys() - {"job_file", "command_line"}))
@pytest.mark.parametrize("layout", ["raid0", "raw"])
def test_every_case_stays_within_what_is_filled(point, server, case, layout):
    laid = lay_out(point(case, numjobs=3, background="direct_write"), server(layout))
    for job in laid.jobs:
        end = job["offset_increment"] * (job["numjobs"] - 1) + job["size"] / len(job["filename"])
        assert all(end <= laid.needs[name] for name in job["filename"])


@pytest.mark.parametrize(
    ("params", "words"),
    [
        ({"direct": True, "buffered": True}, "direct and buffered"),
        ({"direct": "0", "buffered": "off"}, "direct and buffered"),
        ({"ioengine": "libaio", "fixedbufs": True}, "fixedbufs needs ioengine: io_uring"),
        ({"hipri": True, "direct": False}, "hipri polls for direct"),
        ({"bs": 2300}, "multiples of 512 bytes"),
        ({"rwmixread": 50}, "rwmixread has no effect"),
        ({"queues": "shared", "cores": 2}, "both place the jobs"),
        ({"section": "a"}, "section names a job"),
        ({"case": "job_file"}, "needs the parameter job_file"),
        ({"case": "job_file", "job_file": "absent.fio"}, "absent.fio cannot be read"),
    ],
)
def test_contradictions_are_refused(point, params, words):
    with pytest.raises(LabError, match=words):
        point(**params)


@pytest.mark.parametrize(
    ("name", "value"),
    [("bs", "2G"), ("bs", 0), ("size", "4k"), ("size", "101%"), ("size", "0x"), ("runtime", 0), ("rw", "erase")],
)
def test_values_that_cannot_work_are_refused(name, value):
    with pytest.raises(ValueError, match=str(value)):
        SUITE.PARAMS[name](value)


@pytest.mark.parametrize(
    ("name", "typed", "canonical"),
    [
        ("bs", "4KiB", "4k"),
        ("size", "1024m", "1G"),
        ("size", "2X", "2x"),
        ("size", "50 %", "50%"),
        ("runtime", "5m", "300s"),
        ("rate", "100MB/s", "100M"),
        ("numjobs", "4", 4),
        ("cores", "2", 2),
    ],
)
def test_typed_forms_name_one_point(name, typed, canonical):
    assert SUITE.PARAMS[name](typed) == SUITE.PARAMS[name](canonical) == canonical


def test_what_is_declared_overrules_the_case(point, server):
    job = lay_out(point("randread_4k_ceiling", buffered=True, ioengine="psync"), server()).jobs[0]
    assert (job["direct"], job["iodepth"], job.keys() & {"buffered", "fixedbufs"}) == (False, 1, set())
    assert lay_out(point(ioengine="psync", iodepth=64), server()).jobs[0]["iodepth"] == 64


@pytest.mark.parametrize(
    ("size", "layout", "needed"),
    [
        ("2x", "raid0", 32),
        ("50%", "raid0", 90),
        ("100%", "raw", 100),
        ("8G/drive", "raid0", 16),
        ("8G/drive", "raw", 8),
    ],
)
def test_sizes_scale_with_the_host(point, server, size, layout, needed):
    most = lay_out(point(size=size), server(layout, 1 if layout == "raw" else 2)).working_set
    assert needed * GIB - GIB // 16 < most <= needed * GIB


def test_a_raw_pool_is_measured_one_drive_or_all_at_once(point, server):
    every = lay_out(point(numjobs="cores"), server("raw", 3))
    assert ([job["filename"] for job in every.jobs], every.threads) == ([["SERIAL0"], ["SERIAL1"], ["SERIAL2"]], 12)
    assert list(lay_out(point(drives=1), server("raw", 3)).needs) == ["SERIAL0"]


@pytest.mark.parametrize(
    ("params", "layout", "words"),
    [
        ({"drives": 1}, "raid0", "Only a raw pool"),
        ({"drives": 3}, "raw", "3 drives are needed"),
        ({"size": "150G"}, "raw", "can take"),
        ({"size": "100G", "background": "direct_write"}, "raid0", "can take"),
        ({"size": "1M", "bs": "1M", "numjobs": 2}, "raid0", "too small"),
        ({"volume": "logs"}, "raid0", "no volume"),
        ({"queues": "shared"}, "raid0", "show their hardware queues"),
    ],
)
def test_what_the_host_cannot_run_does_not_fit(point, server, params, layout, words):
    with pytest.raises(DoesNotFit, match=words):
        lay_out(point(**params), server(layout))


@pytest.mark.parametrize(("use", "cpus"), [("shared", "0-1"), ("separate", "0,2")])
def test_jobs_are_placed_by_queue_on_cores_of_their_own(point, server, use, cpus):
    laid = lay_out(point(queues=use, numjobs=2), server("raw", queues=[[0, 4, 1, 5], [2, 6, 3, 7]]))
    assert [job["cpus_allowed"] for job in laid.jobs] == [cpus]


def test_a_queue_for_each_cpu_cannot_be_shared(point, server):
    with pytest.raises(DoesNotFit, match="No 2 CPUs share"):
        lay_out(point(queues="shared", numjobs=2), server(queues=[[cpu] for cpu in range(8)]))


def test_a_colon_in_a_path_does_not_split_it():
    argv = command([{"name": "a", "filename": ["f"]}], {"directory": "/mnt/a:b", "devices": {}}, {})
    assert {r"--directory=/mnt/a\:b", "--filename=f", "--allow_file_create=0"} <= set(argv)


@pytest.mark.parametrize("length", ["quick", "full"])
@pytest.mark.parametrize("name", WITH_FIO)
def test_every_experiments_fio_points_fit_a_raw_pool_of_100_gib_drives(point, server, name, length):
    host, left_out = server("raw", queues=[[0, 4, 1, 5], [2, 6, 3, 7]]), []
    entries = [at_length(Fields(entry), length, None) for entry in catalogue.experiment(name)["plan"]]
    for entry in (it for it in entries if it["suite"] == "fio"):
        for values in product(*entry["sweep"].values()):
            declared = {**entry["params"], **dict(zip(entry["sweep"], values))}
            params = {name: 1 if value == "peak" else value for name, value in declared.items()}
            try:
                lay_out(point(entry["case"], **params), host)
            except DoesNotFit:
                left_out.append(params["size"])
    assert set(left_out) <= {"200G/drive"}
