"""Reported figures beside the nearest measured points."""

import json
import shlex

import pytest

from plugins.plugin_utils.report.reported import claim_record, claims_of, claims_table
from plugins.plugin_utils.results.reader import read_run
from plugins.plugin_utils.stats.pairing import systems_of
from tests.fixtures.report.synthetic import metric, repeats, sample, write_run
from tests.fixtures.reported.sent import as_text, captured, collected, without_command

RANDREAD = captured("fio_randread")  # 124,378 a second, from 2 jobs at a depth of 32


@pytest.fixture
def claims(tmp_path):
    def of(text, measured, side="sut1"):
        reported = read_run(write_run(tmp_path / "sent", collected(text).samples))
        assert reported.reported
        return claims_of([(side, reported)], systems_of(read_run(write_run(tmp_path / "ours", measured))))

    return of


def row(claim):
    table = claims_table([claim])
    return dict(zip(table.headers, (cell.text for cell in table.rows[0])))


def point(centre, case="randread_4k", host="sut1", **params):
    resolved = {"threads": params.get("numjobs", 1), "size": 2**34}
    work = {"engine": "io_uring", "seconds": 30}
    return repeats(centre, host=host, case=case, params=params, resolved=resolved, work=work)


def test_the_nearest_point_of_a_sweep_and_what_differs(claims):
    sweep = [it for depth in (1, 16, 256) for it in point(depth * 6250, iodepth=depth, numjobs=2)]
    (claim,) = claims(RANDREAD, sweep + point(5, "randwrite_4k", iodepth=32, numjobs=2))
    shown = row(claim)
    assert shown["Reported"] == "124k/s (reported, unchecked)"
    assert shown["Nearest point"] == "fio randread_4k iodepth=16 numjobs=2"
    assert (shown["Measured"], shown["Reported vs measured"]) == ("100k/s", "+24.4%")
    differs = [
        "iodepth 32, ours 16",
        "ioengine libaio, ours io_uring",
        "size 16 MiB, ours 16 GiB",
        "seconds 1, ours 30",
    ]
    assert shown["Differs"].split(";\n") == differs
    assert shown["Checks"] == "suspect: It ran for only 1 s."
    record = json.loads(json.dumps(claim_record(claim)))
    assert (record["ratio"], record["nearest"]["params"]["iodepth"]) == (pytest.approx(1.243779), 16)
    assert record["differences"][0] == {"name": "iodepth", "reported": 32, "measured": 16}


def test_a_depth_that_the_engine_cannot_keep_counts_as_1(claims):
    (claim,) = claims(captured("fio_psync_depth"), point(1000, iodepth=1) + point(9000, iodepth=64))
    assert row(claim)["Nearest point"] == "fio randread_4k iodepth=1"
    assert "iodepth was 64, but psync kept no such queue." in row(claim)["Checks"]


def test_what_the_output_does_not_say_is_not_taken_as_equal(claims):
    (claim,) = claims(without_command(as_text("fio_randread")), point(1000))
    assert row(claim)["Differs"].endswith("not stated: direct, size")


def test_our_run_of_the_vendors_own_command_is_found_by_its_arguments(claims):
    argv = shlex.split(
        "fio --name=t --ioengine=libaio --rw=randread --bs=4k --direct=1 --iodepth=32 --name=u --rw=write"
    )
    own = {
        "resolved": {"threads": 2, "iodepth": 1, "size": 2**24},
        "commands": [{"argv": argv}],
        "work": {"seconds": 1},
    }
    (claim,) = claims(RANDREAD, point(1000) + repeats(2000, case="command_line", **own))
    assert (row(claim)["Measured"], row(claim)["Differs"]) == ("2.00k/s", "nothing that shows")


def test_no_change_is_given_for_unlike_work_or_a_disproved_figure(claims):
    (claim,) = claims(RANDREAD, point(1000, "randwrite_4k"))
    assert (claim.ratio, row(claim)["Reported vs measured"]) == (None, "unlike work")
    (claim,) = claims(as_text("fio_randread").replace("IOPS=124k", "IOPS=174k"), point(1000))
    assert claim.ratio is None
    assert row(claim)["Checks"].startswith("invalid: It states 174,000 a second")


@pytest.mark.parametrize(
    ("side", "hosts", "expected"),
    [("hpe", ("dell", "hpe"), ["hpe"]), ("mail", ("dell", "hpe"), ["dell"]), ("mail", ("a", "b"), ["a", "b"])],
)
def test_a_claim_goes_by_its_side_then_by_its_host_and_else_beside_all(claims, side, hosts, expected):
    found = claims(RANDREAD, [it for host in hosts for it in point(1000, host=host)], side)
    assert [claim.system.label for claim in found] == expected


def test_claims_stand_without_a_point_or_a_figure(claims):
    found = claims(captured("fio_failed") + captured("wrk_keepalive"), [])
    assert [row(it)["Reported"] for it in found] == ["no figure", "8.15k/s (reported, unchecked)"]
    assert [claim_record(it)["nearest"] for it in found] == [None, None]
    (claim,) = claims(captured("sysbench_memory"), point(1000))
    assert row(claim)["Nearest point"] == "none like it was measured"


def test_sysbench_and_wrk_find_their_points(claims):
    def ours(suite, case, primary, resolved, **more):
        metrics = {primary: metric(1000), **more}
        return sample(
            suite=suite, case=case, primary=primary, metrics=metrics, resolved=resolved, work={"load": "remote"}
        )

    measured = [
        *(ours("sysbench", it, "transactions", {"total_threads": 2}) for it in ("oltp_insert", "oltp_read_write")),
        *(ours("wrk", it, "requests", {}, bandwidth=metric(65536e3, "B/s")) for it in ("https_keepalive", "keepalive")),
    ]
    sql, web = map(row, claims(captured("sysbench_read_write") + captured("wrk_keepalive"), measured))
    assert (sql["Nearest point"], web["Nearest point"]) == ("sysbench oltp_read_write", "wrk keepalive")
    assert "rand_type special, ours uniform;\nload local, ours remote" in sql["Differs"]
    assert "answer_size 1.111 KiB, ours 64 KiB;\nconnections 4, ours 64" in web["Differs"]
