"""doctor, lock, verify and pack on real hosts."""

import json
from pathlib import Path

from tests.fixtures.report.schemas import run_folder_violations

POINT = {"suite": "fio", "case": "randread_4k", "pool": "data", "params": {"runtime": 1, "ramp_time": 0, "size": "8M"}}
LAB = {
    "storage_pools": [{"name": "data", "layout": "directory", "mount": "/data"}],
    "benchmark_plan": [POINT],
    "benchmark_repeats": 1,
    "benchmark_run_name": "audited",
    "compare_weights": {"fio": 2},
}
EVERY_FILE = "find /etc /opt /srv /usr/local /var/lib /data -type f -printf '%p %T@\\n' 2>/dev/null | sort"
ANOTHER_FIO = "sed -i '/^Package: fio$/,/^$/s/^Version: .*/&+other/' /var/lib/dpkg/status"


def test_from_a_fresh_host_to_a_packed_run(new_lab, playbook_on):
    lab = new_lab(servers=1, clients=0)
    play, fresh = playbook_on(lab), lab.run(EVERY_FILE).stdout

    examined = play("doctor", variables={**LAB, "doctor_output": "records"})
    record = json.loads((examined.cwd / "records/sut1.json").read_text())
    assert examined.rc == 0, examined.output
    assert "Not checked:" in examined.output
    assert record["software"]["tools"]["fio"] == lab.run("fio --version").stdout.strip().removeprefix("fio-")
    assert lab.run(EVERY_FILE).stdout == fresh

    assert play("site", variables=LAB).rc == 0
    assert run_folder_violations(examined.cwd / "results/audited") == []
    assert json.loads((examined.cwd / "results/audited/run.json").read_text())["weights"] == {"fio": 2}

    locked = play("lock", variables=LAB)
    text = (locked.cwd / "lab.lock.yml").read_text()
    assert (locked.changed, play("lock", variables=LAB).changed) == (1, 0)
    assert "\nweights:\n  fio: 2\n" in text
    assert "sut1" not in text
    assert lab.hosts["sut1"]["address"] not in text

    lab.run(ANOTHER_FIO)
    changed = {**LAB, "lock_file": "lab.lock.yml", "benchmark_repeats": 2, "compare_weights": {"fio": 3}}
    refused = play("verify", variables=changed)
    assert refused.rc != 0
    assert "2 accidental, 0 accepted, 0 derived, 0 hardware" in refused.output
    assert "software.packages.fio is " in refused.output
    assert "is repeats=1 in the lock, but repeats=2 here" in refused.output
    reasons = {"software.packages.*": "Rebuilt by the vendor.", "benchmark.*": "A longer loan."}
    accepted = play("verify", variables={**changed, "lock_accepted": reasons})
    assert accepted.rc == 0, accepted.output
    assert "Rebuilt by the vendor." in accepted.output
    assert "The weights are fio=3 here, but fio=2 in the lock" in " ".join(accepted.output.split())

    assert play("pack", variables={"pack_run": "results/audited", "pack_mask": True}).rc == 0
    (archive,) = Path(accepted.cwd, "results").glob("run-*-masked.tar.gz")
    arrival = play("unpack", variables={"pack_archive": str(archive), "pack_destination": "in"})
    (folder,) = (arrival.cwd / "in").iterdir()
    files = [path for path in folder.rglob("*") if path.is_file()]
    assert run_folder_violations(folder) == []
    assert [path for path in files if "sut1" in f"{path.relative_to(arrival.cwd)} {path.read_text()}"] == []
    assert any(path.name == "server1.json" for path in files)
