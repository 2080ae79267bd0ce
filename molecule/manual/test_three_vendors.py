"""Every command block of docs/three-vendors.md, with the example inventory changed in hosts, drives and sizes."""

import json

import yaml

PLACES = {"home": "home", "vendor-a": "vendor_a", "vendor-b": "vendor_b", "vendor-c": "vendor_c"}  # folder: server
SMALL = {
    "storage_pools": [{"name": "data", "layout": "directory", "mount": "/data"}],
    "mysql_buffer_pool": "256M",
    "benchmark_length": "quick",
    "benchmark_repeats": 1,
}


def adapt(checkout, lab):
    lab.docker("cp", f"{lab.container('sut1')}:/srv/packages", checkout.folder)  # the mirror may have moved on
    mirror = {"bundle_extra_repositories": f"deb [trusted=yes] file:{checkout.folder}/packages ./"}
    for number, (place, server) in enumerate(PLACES.items(), 1):
        shared = checkout.folder / place / "group_vars/lab_servers.yml"
        shared.write_text(yaml.safe_dump({**yaml.safe_load(shared.read_text()), **SMALL, **mirror}))
        hosts = {"lab_servers": {"hosts": {server: {}}}, "lab_clients": {"hosts": {"load": {}}}}
        checkout.write_hosts(f"{place}/hosts.yml", hosts, lab, {server: f"sut{number}", "load": "load1"})


def test_from_three_loans_to_one_comparison(checkout, new_lab):
    copy, at_home, at_a_vendor, hand_back, compare, pack = checkout.blocks("docs/three-vendors.md")
    checkout.run(copy)
    adapt(checkout, new_lab(image="bare", servers=len(PLACES)))

    assert "report_prices names vendor_a, vendor_b, vendor_c" in checkout.run(at_home)
    for vendor in list(PLACES)[1:]:
        assert "0 accidental" in checkout.run((at_a_vendor + hand_back).replace("vendor-b", vendor))
    checkout.run(compare + pack)

    results = checkout.folder / "results"
    comparison = json.loads((results / "comparison/comparison.json").read_text())
    assert (len(comparison["comparisons"]), comparison["differences"]) == (40, [])
    assert "fewer than 5 repeats" in comparison["decision"]["recommendation"]
    summary = (results / "comparison/summary.md").read_text()
    assert all(price in summary for price in ("18,400", "16,900", "21,300"))
    (archive,) = results.glob("*.tar.gz")
    assert "vendor" not in archive.name
