"""Load at a fixed rate: the search on an nginx with a known ceiling, and a site file without clients."""

import json

CEILING = 300
LAB = {
    "nginx_directives": {
        "http": [f"limit_req_zone $server_port zone=ceiling:1m rate={CEILING}r/s;"],
        "server": ["limit_req zone=ceiling burst=100000;"],
    },
    "benchmark_repeats": 1,
    "benchmark_run_name": "slo",
}
SHOP = 'server { listen 80; server_name shop.example; location = /api/items { return 200 "[]"; } }\n'
# nginx goes on counting the requests that were given up, so there are too few connections for any to time out.
PARAMS = {"rate": "peak", "p99_limit": "800ms", "connections": 256, "duration": 4, "warmup": 1, "timeout": 2}


def test_the_peak_is_found_close_to_the_servers_ceiling(playbook):
    result = playbook("site", {**LAB, "benchmark_plan": [{"suite": "http", "case": "fixed_rate", "params": PARAMS}]})

    assert result.rc == 0, result.output
    folder = result.cwd / "results/slo"
    (sample,) = map(json.loads, (folder / "samples.jsonl").read_text().splitlines())
    assert 0.85 * CEILING <= sample["peak"]["value"] <= 1.03 * CEILING, result.output
    assert (sample["primary"], sample["resolved"]["rate"]) == ("requests", sample["peak"]["value"])
    assert "Peak searches" in (folder / "report.html").read_text()


def test_a_customers_site_is_loaded_from_the_server_itself(playbook):
    (playbook.cwd / "shop.conf").write_text(SHOP)
    request = {"path": "/api/items", "headers": {"Accept": "application/json"}, "duration": 2, "warmup": 1}
    entry = {"suite": "http", "case": "fixed_rate", "params": {**request, "rate": "0.2k"}}
    lab = {"nginx_site_file": str(playbook.cwd / "shop.conf"), "benchmark_repeats": 1, "benchmark_run_name": "shop"}

    plan = [{**entry, "sweep": {"keepalive": [True, False]}}]
    result = playbook("site", {**lab, "benchmark_plan": plan}, clients=False)

    assert result.rc == 0, result.output
    samples = [json.loads(line) for line in (playbook.cwd / "results/shop/samples.jsonl").read_text().splitlines()]
    assert [(it["details"]["due"], it["details"]["unanswered"]) for it in samples] == [(400, 0)] * 2
    assert all(it["status"] in ("valid", "suspect") and it["details"]["statuses"].keys() == {"200"} for it in samples)
