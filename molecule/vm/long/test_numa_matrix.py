"""The memory suite on the guest's two NUMA nodes."""

import json


def test_every_pair_of_nodes_is_measured_with_its_pages_on_the_right_node(playbook):
    params = {"duration": 1, "size": "16M", "cpu_node": "each", "memory_node": "each"}
    plan = [{"suite": "memory", "case": case, "params": params} for case in ("triad", "latency")]
    variables = {"benchmark_plan": plan, "benchmark_repeats": 1, "benchmark_run_name": "numa"}
    # The guest is shared, and a test before this one may have left a reboot pending.
    done = playbook("site", variables={**variables, "benchmark_allow_drift": True})
    assert done.rc == 0, done.output
    folder = done.cwd / "results" / "numa"
    samples = [json.loads(line) for line in (folder / "samples.jsonl").read_text().splitlines()]

    pairs = sorted((it["params"]["cpu_node"], it["params"]["memory_node"]) for it in samples)
    assert pairs == sorted([(0, 0), (0, 1), (1, 0), (1, 1)] * 2)
    for sample in samples:
        checks = {check["name"]: check["observed"] for check in sample["checks"]}
        assert (checks["result"], checks["memory_node"]) == (True, 1)
    assert len({(it["params"]["cpu_node"], it["resolved"]["cpus"]) for it in samples}) == 2
    assert "CPU node against memory node" in (folder / "report.html").read_text()
