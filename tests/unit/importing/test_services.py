"""The text of sysbench and wrk as other people send it."""

import pytest

from tests.fixtures.reported.other_versions import SYSBENCH_0_4, SYSBENCH_1_1, WRK2
from tests.fixtures.reported.sent import captured, collected, findings, only, value, without_command

READ_WRITE, WRK = captured("sysbench_read_write"), captured("wrk_keepalive")


def test_sysbench_with_its_command():
    sample = only(READ_WRITE)
    figures = [value(sample, it) for it in ("transactions", "queries", "latency_mean", "latency_p95")]
    assert figures == pytest.approx([337.96, 6759.13, 6.00753 / 1018, 0.0089])
    data = {"tables": 2, "table_size": 2000, "db_driver": "mysql", "rand_type": "special"}
    assert sample["params"] == {"threads": 2, "script": "oltp_read_write", **data}
    assert (sample["work"], findings(sample)) == ({"seconds": 3.0103, "load": "local"}, {})


@pytest.mark.parametrize("script", ["point_select", "read_only", "read_write", "write_only"])
def test_the_statements_tell_the_script(script):
    sample = only(without_command(captured(f"sysbench_{script}")))
    assert sample["params"] == {"threads": 2, "script": f"oltp_{script}"}


@pytest.mark.parametrize(
    ("text", "case", "metric", "figure", "threads"),
    [
        (captured("sysbench_cpu"), "cpu primes", "events", 1190.58, 1),
        (captured("sysbench_memory"), "sysbench memory", "bandwidth", 2074.24 * 2**20, 1),
        (captured("sysbench_fileio"), "sysbench fileio", "iops", 28358.82 + 18905.88, 1),
        (SYSBENCH_0_4, "sysbench oltp_read_write", "transactions", 1000, 8),
        (SYSBENCH_1_1, "sysbench oltp_point_select", "transactions", 50000, 32),
    ],
    ids=["cpu", "memory", "fileio", "0.4", "1.1"],
)
def test_sysbenchs_other_tests_and_versions(text, case, metric, figure, threads):
    sample = only(text)
    assert (f"{sample['suite']} {sample['case']}", sample["primary"]) == (case, metric)
    assert (value(sample), sample["params"]["threads"]) == (pytest.approx(figure), threads)


def test_wrk():
    sample = only(WRK)
    figures = [value(sample, it) for it in ("requests", "bandwidth", "latency_mean", "latency_p50", "latency_p99")]
    assert figures == pytest.approx([8147.5, 8.84 * 2**20, 716.35e-6, 354e-6, 4.25e-3])
    assert (sample["case"], sample["params"]["connections"], findings(sample)) == ("keepalive", 4, {})
    assert only(WRK.replace("-t1", '-H "Connection: Close" -t1'))["case"] == "new_connection"
    assert "keepalive" not in only(without_command(WRK))["params"]


def test_wrk2():
    sample = only(WRK2)
    assert (sample["case"], sample["params"]["rate"], sample["seconds"]) == ("https_keepalive", "fixed", 60)
    assert [value(sample, it) for it in ("latency_p99", "latency_p99_9")] == [0.003, 0.008]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (captured("wrk_not_found"), {"error_answers": "invalid"}),
        (WRK2, {"socket_errors": "suspect", "timeouts": "suspect"}),
        (WRK.replace("8147.50", "9147.50"), {"arithmetic": "invalid"}),
        (WRK.replace("716.35us", "71.35us"), {"littles_law": "suspect"}),
        (SYSBENCH_0_4, {"retries": "suspect"}),
        (SYSBENCH_1_1.replace("reconnects:                          0", "reconnects: 4"), {"reconnects": "invalid"}),
        (READ_WRITE.replace("(337.96", "(437.96"), {"arithmetic": "invalid"}),
        (READ_WRITE.replace("6007.53", "1007.53"), {"littles_law": "suspect"}),
        (READ_WRITE.replace("SQL stat", "[ 3s ] thds: 2 tps: 0.00 qps: 0.00\nSQL stat"), {"stalls": "suspect"}),
        (captured("sysbench_read_only").replace("oltp_read_only", "oltp_read_write"), {"statement_mix": "suspect"}),
        (captured("sysbench_rate"), {}),
    ],
    ids=lambda it: "-".join(it) if isinstance(it, dict) else "",
)
def test_checks(text, expected):
    assert findings(only(text)) == expected


def test_a_run_that_failed_is_named_and_the_next_is_read():
    found = collected(captured("sysbench_refused") + READ_WRITE)
    assert [value(it) for it in found.samples] == [337.96]
    assert found.losses[0].startswith("sent.txt, line 2: sysbench failed: unable to connect")


@pytest.mark.parametrize(("text", "start"), [(READ_WRITE, "Number of"), (WRK, "1 threads")], ids=["sysbench", "wrk"])
def test_wherever_an_output_is_cut_no_figure_is_wrong(text, start):
    whole = only(text)
    for end in range(text.index(start), len(text), 3):
        found = collected(text[:end])
        assert found.samples or "cut short" in found.losses[0], end
        for sample in found.samples:
            for name in sample["metrics"]:
                assert value(sample, name) == pytest.approx(value(whole, name), rel=0.001), end
