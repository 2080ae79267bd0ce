"""Every command block of the README. The tests are steps of one story, and run in this order."""

import json

import yaml

from testlab.docker import DockerLab


def test_the_demo_says_which_to_buy_in_under_100_lines(checkout):
    output = checkout.run(checkout.blocks("README.md")[0])

    first, second = sorted((checkout.folder / "results").iterdir())
    demo = output[
        output.index("testlab play") : output.index("\n", output.index(f"benchmark_extend=results/{first.name}"))
    ]
    assert len(demo.splitlines()) < 100, demo
    assert "TASK [" not in output
    assert "\x1b" not in output
    assert f"Report: {second}/report.html" in output
    assert json.loads((first / "summary.json").read_text())["decision"]["winner"] == "sut1"


def test_the_example_for_real_servers(checkout, new_lab):
    DockerLab(checkout.lab_name).down()
    _demo, on_real_servers = checkout.blocks("README.md")
    (inventory,) = map(yaml.safe_load, checkout.blocks("README.md", "yaml"))
    variables = inventory["lab_servers"]["vars"]
    variables.update(
        storage_pools=[{"name": "data", "layout": "directory", "mount": "/data"}], benchmark_length="quick"
    )
    checkout.write_hosts("mylab.yml", inventory, new_lab(clients=0), {"sut1.example.com": "sut1"})

    output = checkout.run(on_real_servers)

    assert "+ sut1.example.com: " in output
    assert "(6 samples: " in output
