"""Portraits of real hosts: taking one changes nothing, and it plans as the host itself does."""

import json

import pytest
import yaml

from plugins.plugin_utils.portrait.reader import READER
from plugins.plugin_utils.portrait.reading import portrait
from tests.fixtures.portrait.planning import planned
from tests.fixtures.report.schemas import violations

LAB = {
    "storage_pools": [{"name": "data", "layout": "directory", "mount": "/data"}],
    "kernel_profile": "throughput",
    "nginx_profile": "tuned",
    "mysql_profile": "tuned",
    "mysql_buffer_pool": "256M",
    "mysql_redo_capacity": "64M",
    "benchmark_plan": [{"suite": "wrk", "case": "keepalive"}],
}
EVERYTHING = (
    "find /data /etc /home /opt /run/benchlab* /srv /usr/local /var/lib -printf '%p %T@\\n' 2>/dev/null | sort; "
    "systemctl list-units --plain --no-legend --type=service,timer,mount | grep -v 'user[-@/]'"
)
PLANT = r"""
sed -i 's/^http {/&\n    proxy_set_header X-Partner hunter1;/' /etc/benchlab/nginx/nginx.conf
echo 'report_password = hunter2' >>/etc/benchlab/mysql/benchlab-mysql.cnf
echo 'Environment=PROXY_LOGIN=hunter3' >>/etc/systemd/system/benchlab-nginx.service
echo '//files/share /mnt/share cifs username=u,password=hunter4 0 0' >>/etc/fstab
echo 'URIs: https://u:hunter5@mirror.example/apt' >/etc/apt/sources.list.d/benchlab-mysql.sources
touch /srv/hunter6
"""


@pytest.fixture(scope="module")
def lab(new_lab):
    return new_lab()


def inspecting(name):
    """The tasks that take a portrait, and store beside it what the real planners make of the host."""
    stored = {"content": "{{ real | to_json }}", "dest": f"{{{{ playbook_dir }}}}/{name}/real.json"}
    return [
        {"benchlab.poc.capture": {}, "vars": {"capture_output": name}},
        {"benchlab.poc.plan": {"intent": "inspect"}, "register": "real"},
        {"ansible.builtin.copy": stored, "delegate_to": "localhost", "become": False},
    ]


@pytest.fixture(scope="module")
def fresh(lab, playbook):
    """The folder of the portraits of a lab without any variable, and whether taking them changed the server."""
    before = lab.run(EVERYTHING).stdout
    checked = playbook("capture", check=True, args=["--limit", "sut1"])
    assert (checked.rc, (checked.cwd / "portraits").exists()) == (0, False), checked.output
    done = playbook("capture")
    assert (done.rc, done.changed) == (0, 0), done.output
    return done.cwd / "portraits", before, lab.run(EVERYTHING).stdout


@pytest.fixture(scope="module")
def stages(fresh, playbook):
    provision = {"ansible.builtin.import_role": {"name": "benchlab.poc.lab"}}
    path = fresh[0].parent / "stages.yml"
    masked = {"benchlab.poc.capture": {}, "vars": {"capture_output": "masked", "capture_mask": True}}
    tasks = [*inspecting("fresh"), provision, *inspecting("provisioned"), masked]
    path.write_text(yaml.safe_dump([{"hosts": "sut1", "gather_facts": False, "tasks": tasks}]))
    done = playbook(path, LAB)
    assert done.rc == 0, done.output
    return done.cwd


def outcome(data):
    """Free space moves between two readings."""
    found = {key: data[key] for key in ("settings", "refusals", "pending")}
    found |= {key: data["host"][key] for key in ("pools", "services", "tools", "address", "clients")}
    return json.loads(json.dumps(found), object_hook=lambda it: {key: it[key] for key in it if key != "free"})


def rehearsed(lab, path):
    variables = {**lab.inventory()["all"]["vars"], **LAB}
    address, client = (lab.hosts[name]["address"] for name in ("sut1", "load1"))
    return outcome(planned(portrait(path), variables, address, {"load1": client}).to_data())


def real(stages, name):
    return outcome(json.loads((stages / name / "real.json").read_text()))


def vendor_runs(lab, folder, command, name):
    lab.run(f"cat >/tmp/{READER}", stdin=(folder / READER).read_text())
    done = lab.run(f"cd /tmp && {command}")
    (folder / name).write_text(lab.run("cat /tmp/*.portrait.json && rm /tmp/*.portrait.json").stdout)
    return done, folder / name


def test_a_capture_changes_nothing_and_needs_no_variable(fresh):
    folder, before, after = fresh
    assert after == before
    for name in ("sut1", "load1"):
        assert violations("portrait", json.loads((folder / f"{name}.portrait.json").read_text())) == []
        assert portrait(folder / f"{name}.portrait.json").call_seconds > 0


def test_a_fresh_host_plans_as_its_portrait_does(lab, fresh, stages):
    expected = real(stages, "fresh")
    assert expected["pending"]
    assert rehearsed(lab, stages / "fresh/sut1.portrait.json") == expected
    assert rehearsed(lab, fresh[0] / "sut1.portrait.json") == expected


def test_a_provisioned_host_plans_as_its_portrait_does(lab, fresh, stages):
    expected = real(stages, "provisioned")
    assert (expected["pending"], set(expected["services"])) == ([], {"mysql", "nginx"})
    assert rehearsed(lab, stages / "provisioned/sut1.portrait.json") == expected
    assert rehearsed(lab, vendor_runs(lab, fresh[0], f"python3 -IS {READER}", "vendor.json")[1]) == expected


def test_the_reader_says_when_it_is_not_root(lab, fresh, stages):
    done, path = vendor_runs(lab, fresh[0], f"runuser -u lab -- python3 {READER}", "user.json")
    assert "not root" in done.stderr
    assert "without root" in portrait(path).caveats[0]


def test_no_secret_or_name_leaves_the_host(lab, fresh, stages):
    lab.run(PLANT)
    password = lab.run("sed -n 's/^mysql-password=//p' /etc/benchlab/mysql/sysbench.cnf").stdout.strip()
    plain = vendor_runs(lab, fresh[0], f"python3 {READER}", "plain.json")[1].read_text()
    assert [it for it in ("hunter", password, "PRIVATE KEY") if it in plain] == []

    names = [lab.run("hostname").stdout.strip(), *(it["address"] for it in lab.hosts.values())]
    names += lab.run("cat /sys/class/net/eth0/address").stdout.split()
    assert all(name in plain for name in names)
    by_vendor = vendor_runs(lab, fresh[0], f"python3 {READER} --mask", "masked.json")[1]
    for path in (stages / "masked/sut1.portrait.json", by_vendor):
        assert [name for name in names if name in path.read_text()] == []
        masked, expected = rehearsed(lab, path), real(stages, "provisioned")
        assert (masked["refusals"], masked["services"]) == ([], expected["services"])
