"""A secret in every variable that takes free text, through every playbook that prints or stores anything."""

import json

import pytest

from tests.fixtures.secrets import Vaulted, arguments, leaks, planted


@pytest.fixture(scope="module")
def lab(new_lab):
    return new_lab()


def test_they_reach_the_host_and_nothing_else_and_still_compare(lab, playbook, tmp_path):
    outputs = []

    def play(name, variables, *more, rc=0, **extra):
        address = {"sut1": {"lab_address": "{{ shop_address }}"}}
        given = {**variables, **extra, "shop_address": Vaulted(lab.connection("sut1")["ansible_host"])}
        given["lock_entry"] = "{{ shop_entry if 'lab_servers' in group_names else 'client' }}"
        run = playbook(
            name,
            host_vars=address,
            args=[*arguments(tmp_path, {**given, "shop_entry": variables["lock_entry"]}), "-v", *more],
        )
        outputs.append(run.output)
        assert (run.rc != 0) == bool(rc), run.output
        return run.output

    same, other, lock = planted(), planted(directive="zq7server2"), {"lock_file": "lab.lock.yml"}
    play("provision", same, "--check", "--diff")
    play("site", same, "--diff")
    assert "zq7server1" in lab.run("cat /etc/benchlab/nginx*/*.conf /etc/benchlab/nginx*.conf", check=False).stdout
    (first,) = (playbook.cwd / "results").iterdir()
    play("site", same, benchmark_extend=str(first), benchmark_repeats=2)
    assert len((first / "samples.jsonl").read_text().splitlines()) == 6
    for name in ("lock", "verify", "capture", "doctor"):
        play(name, same, **lock, doctor_output="doctor")
    play("pack", same, pack_run=str(first))
    play("pack", same, pack_run=str(first), pack_mask=True)

    play("site", other, benchmark_run_name="other")
    assert "nginx.directives" in play("verify", other, rc=2, **lock)
    play("compare", same, compare_baseline=str(first), compare_candidate="results/other")

    comparison = json.loads((playbook.cwd / "results/comparison/comparison.json").read_text())
    assert len(comparison["comparisons"]) == 3
    assert any(it["name"].startswith("nginx.directives") for it in comparison["differences"])
    assert leaks(playbook.cwd, *outputs) == []
    address = lab.connection("sut1")["ansible_host"]
    assert [path for path in first.rglob("*") if path.is_file() and address in path.read_text()] == []
