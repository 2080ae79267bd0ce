"""The search for an offered rate, on an nginx that delays its answers beyond a known ceiling."""

import json

CEILING = 700
LAB = {
    "nginx_directives": {
        "http": [f"limit_req_zone $server_port zone=ceiling:1m rate={CEILING}r/s;"],
        "server": ["limit_req zone=ceiling burst=100000;"],
    },
    "benchmark_repeats": 1,
    "benchmark_run_name": "slo",
}
PARAMS = {"rate": "peak", "p99_limit": "250ms", "duration": 3, "warmup": 1, "timeout": 1}


def test_the_peak_is_found_close_to_the_servers_ceiling(playbook):
    result = playbook("site", {**LAB, "benchmark_plan": [{"suite": "http", "case": "fixed_rate", "params": PARAMS}]})

    assert result.rc == 0, result.output
    folder = result.cwd / "results/slo"
    (sample,) = map(json.loads, (folder / "samples.jsonl").read_text().splitlines())
    assert 0.85 * CEILING <= sample["peak"]["value"] <= 1.03 * CEILING, result.output
    assert (sample["primary"], sample["resolved"]["rate"]) == ("requests", sample["peak"]["value"])
    assert "Peak searches" in (folder / "report.html").read_text()
