"""Shipped experiments from one command to a report, on the Docker lab's own inventory."""

import pytest


def test_nginx_sendfile(playbook, experiment):
    samples, report = experiment(playbook, "nginx_sendfile")

    segments = {
        (it["variant"]["nginx_sendfile"], it["variant"]["nginx_tcp_nopush"]): it["metrics"]["segments_per_request"][
            "value"
        ]
        for it in samples
    }
    assert segments == pytest.approx({(False, False): 2, (False, True): 2, (True, False): 4, (True, True): 2}, abs=0.6)
    assert "What do sendfile and tcp_nopush do" in report


def test_direct_vs_buffered(playbook, experiment):
    samples, _report = experiment(playbook, "direct_vs_buffered")

    assert {sample["work"]["direct"] for sample in samples} == {False, True}
    assert {it["status"] for sample in samples for it in sample["checks"] if it["name"] == "cache"} == {"passed"}
